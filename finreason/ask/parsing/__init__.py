"""Reads a question once: what is measured, when, by which definition, and how it is to be shown."""
