"""The learned parts. They need neither Prefect, DuckDB nor Great Expectations."""
