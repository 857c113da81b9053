"""Whole tables of cited figures: a company's statements, and companies side by side."""
