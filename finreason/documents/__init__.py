"""Reads a user's report, whatever its format, into sentences, tables and facts."""
