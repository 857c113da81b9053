"""Figures in sentences: which there are, what each is, and for which period."""
