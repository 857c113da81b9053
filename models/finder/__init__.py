"""Binds a name to the figures of a filing. It is our own, and runs without torch."""
