"""Thin Prefect tasks over the stages."""
