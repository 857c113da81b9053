"""Maps a row of a statement to its concept. It is our own, and needs only Python to run."""
