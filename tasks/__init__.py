"""Thin Prefect tasks over the plain Python API."""
