"""Finds the facts and the numbers on a page that a question is about."""
