"""The catalog, its Parquet parts, and commits."""
