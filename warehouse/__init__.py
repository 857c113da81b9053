"""Results out: quality checks, Parquet parts and DuckDB views."""
