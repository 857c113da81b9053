"""Weighs the readings of a question."""
