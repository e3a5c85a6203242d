"""Give types to columns of text, only where that loses nothing and guesses nothing."""

from biowarehouse.store.connection import Connection, rows
from biowarehouse.store.quoting import identifier, literal

_MISSING = "('na', 'n/a', '#n/a', 'nan', 'null')"
_WHOLE = r"[+-]?(0|[1-9]\d{0,17})"  # No leading zeros: 007 is a code.
_DATES = {
    "year first": ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"],
    "named month": [f"%d{s}%{m}{s}%Y" for s in " -" for m in "bB"] + ["%b %d, %Y", "%B %d, %Y"],
    "day first": ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"],
    "month first": ["%m/%d/%Y", "%m-%d-%Y"],
}


def _readings(cell: str) -> dict[str, str]:
    """Each way to read a cell, as SQL that is null where it does not apply."""

    def where(pattern: str, reading: str) -> str:
        return f"CASE WHEN regexp_full_match({cell}, {literal(pattern)}) THEN {reading} END"

    point = r"[+-]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][+-]\d+)?|[+-]?\d(\.\d+)?[eE]\d+"
    return {
        "whole": where(_WHOLE, f"try_cast({cell} AS BIGINT)"),
        "point": where(point, f"try_cast({cell} AS DOUBLE)"),
        "comma": where(r"[+-]?(0|[1-9]\d{0,14})(,\d+)?", f"try_cast(replace({cell}, ',', '.') AS DOUBLE)"),
        "thousands": where(r"[+-]?(0|[1-9]\d{0,2}(,\d{3})*)(\.\d+)?", f"try_cast(replace({cell}, ',', '') AS DOUBLE)"),
        "truth": where("(?i)true|false", f"try_cast({cell} AS BOOLEAN)"),
        "time": where(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?", f"try_cast({cell} AS TIMESTAMP)"),
    } | {name: where(r".*\d{4}.*", f"try_strptime({cell}, {formats})::DATE") for name, formats in _DATES.items()}


def typed_columns(db: Connection, source: str, names: list[str]) -> tuple[str, list[str]]:
    """A select list for the text columns of `source`, and a note on each column left as text for ambiguity."""
    columns, notes = [], []
    for name in names:
        column = identifier(name)
        cells = f"(SELECT {column} AS cell FROM {source} WHERE lower({column}) NOT IN {_MISSING})"
        fitting = list(_readings("cell"))
        for sample in (f"(FROM {cells} LIMIT 100)", cells):  # Most readings fail at once.
            if fitting:
                tests = ", ".join(f"bool_and({_readings('cell')[way]} IS NOT NULL)" for way in fitting)
                fits = rows(db, f"SELECT {tests} FROM {sample}")[0]
                fitting = [way for way, fit in zip(fitting, fits, strict=True) if fit]
        if fitting in (["comma", "thousands"], ["day first", "month first"]):
            example = rows(db, f"FROM {cells} ORDER BY length(cell) DESC LIMIT 1")[0][0]
            notes.append(f"column {name!r} is kept as text, as values like {example!r} can be read in two ways")
            fitting = []
        columns.append(f"{_readings(column)[fitting[0]]} AS {column}" if fitting else column)
    return ", ".join(columns), notes
