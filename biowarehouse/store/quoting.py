"""Quote strings and names for the SQL statements that cannot take parameters."""

import re
from pathlib import Path


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_literal(path: Path) -> str:
    """A path for DuckDB to read, which would otherwise take brackets and stars for a pattern."""
    return literal(re.sub(r"([*?\[])", r"[\1]", str(path)))
