"""Write a relation to a file for people or programs."""

import re
import secrets
from pathlib import Path

from duckdb import DuckDBPyRelation

from biowarehouse.store.quoting import identifier, literal

_OPTIONS = {
    "csv": "FORMAT csv, HEADER",
    "tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    "json": "FORMAT json, ARRAY true",
    "parquet": "FORMAT parquet, COMPRESSION zstd",
}
_FORMULA = r"(?s)^(?:[=@\t\r].|[+-].*[^\d.,%].*)"  # Neither a lone sign, nor a number.


def write_rows(result: DuckDBPyRelation, format: str, path: Path) -> None:
    """In CSV, text that looks like a formula gets a leading apostrophe, so that spreadsheets do not run it."""
    if format == "csv":
        guarded = f"if(system.main.regexp_matches(#{{0}}, {literal(_FORMULA)}), '''' || #{{0}}, #{{0}})"
        cells = ((guarded if str(kind) == "VARCHAR" else "#{0}").format(i) for i, kind in enumerate(result.types, 1))
        names = (identifier("'" * bool(re.match(_FORMULA, name)) + name) for name in result.columns)
        result = result.select(", ".join(f"{cell} AS {name}" for cell, name in zip(cells, names, strict=True)))
    name = f"result_{secrets.token_hex(8)}"  # DuckDB would prefer a user's table of the same name.
    result.query(name, f"COPY {name} TO {literal(path)} ({_OPTIONS[format]}, USE_TMP_FILE false)")
