"""Queries kept in .sql files, in the folder `sql` beside the module that runs them."""

from functools import cache
from pathlib import Path


@cache
def load(module_file: str, name: str) -> str:
    """The text of a query, without its final semicolon. Pass `__file__`, and give values as `$name` parameters."""
    return (Path(module_file).with_name("sql") / f"{name}.sql").read_text("utf-8").rstrip().removesuffix(";")
