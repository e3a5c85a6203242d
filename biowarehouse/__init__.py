"""An embedded DuckDB and Parquet warehouse for mining the biomedical literature."""

__version__ = "0.1.0"
