"""Putting items to a system, storing its answers, and comparing results."""
