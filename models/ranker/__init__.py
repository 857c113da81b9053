"""Fills program templates with likely numbers, executes them all, and ranks them."""
