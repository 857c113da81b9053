"""Training models, here or on a machine that shares no disk."""
