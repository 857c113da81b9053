"""Marking stored answers against the gold."""
