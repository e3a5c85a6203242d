"""Write a relation to a file for people or programs."""

from pathlib import Path

from duckdb import DuckDBPyRelation

from biowarehouse.store.quoting import identifier, literal

_OPTIONS = {
    "csv": "FORMAT csv, HEADER",
    "tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    "json": "FORMAT json, ARRAY true",
    "parquet": "FORMAT parquet, COMPRESSION zstd",
}
_FORMULA = r"^[=+\-@\t\r].*[\pL(]|^=."


def write_rows(result: DuckDBPyRelation, format: str, path: Path) -> None:
    """CSV is what spreadsheets open, so there an apostrophe keeps text that looks like a formula from running."""
    if format == "csv":
        cells = (
            f"if(regexp_matches(#{i}, {literal(_FORMULA)}, 's'), '''' || #{i}, #{i})"
            if str(kind) == "VARCHAR"
            else f"#{i}"
            for i, kind in enumerate(result.types, 1)
        )
        result = result.select(
            ", ".join(f"{cell} AS {identifier(name)}" for cell, name in zip(cells, result.columns, strict=True))
        )
    result.query("result_to_write", f"COPY result_to_write TO {literal(path)} ({_OPTIONS[format]}, USE_TMP_FILE false)")
