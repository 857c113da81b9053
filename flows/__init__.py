"""Prefect flows, one file for each button in the UI."""
