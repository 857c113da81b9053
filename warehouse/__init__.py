"""Data in and results out: sources, quality checks, Parquet parts and DuckDB views."""
