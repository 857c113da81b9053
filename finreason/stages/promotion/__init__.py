"""Who is champion: the gate, rollbacks and the nightly verdict."""
