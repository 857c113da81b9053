"""Chooses among the executed readings of a question, or declines."""
