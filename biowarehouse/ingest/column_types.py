"""Give types to columns of text, only where that loses nothing and guesses nothing."""

import re

from biowarehouse import sql_files
from biowarehouse.formats.tables import LINE
from biowarehouse.store.connection import Connection, rows, value
from biowarehouse.store.quoting import identifier, literal

_MISSING = "('na', 'n/a', 'nan', 'null', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!', '#null!')"
# For each format of number, its pattern and its conversion. None allows leading zeros: 007 is a code.
_NUMBERS = {
    "whole": (r"[+-]?(0|[1-9]\d{0,17})", "try_cast({} AS BIGINT)"),
    "point": (
        r"[+-]?(((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][+-]\d+)?|\d(\.\d+)?[eE]\d+|[iI]nf(inity)?)",
        "try_cast({} AS DOUBLE)",
    ),
    "comma": (r"[+-]?(0|[1-9]\d{0,14})(,\d+)?([eE][+-]\d+)?", "try_cast(replace({}, ',', '.') AS DOUBLE)"),
    "thousands": (r"[+-]?(0|[1-9]\d{0,2}(,\d{3})*)(\.\d+)?", "try_cast(replace({}, ',', '') AS DOUBLE)"),
    "dotted": (r"[+-]?(0|[1-9]\d{0,2}(\.\d{3})*)(,\d+)?", "try_cast(translate({}, ',.', '.') AS DOUBLE)"),
}
_DATES = {
    "year first": ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"],
    "named month": [f"%d{s}%{m}{s}%Y" for s in " -" for m in "bB"] + ["%b %d, %Y", "%B %d, %Y"],
    "day first": ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"],
    "month first": ["%m/%d/%Y", "%m-%d-%Y"],
}
_IS_IDENTIFIER = re.compile(r"(?i)(?<![a-z])(id|code|version|section|accession)$|(?-i:[a-z]I[Dd])$").search

# Each of these queries finds a cell that shows its column's type to be ambiguous.
_LONGEST = "SELECT cell FROM query($cells) ORDER BY length(cell) DESC, cell LIMIT 1"
# As an id, 1.10 is not 1.1. But 562.0 is 562, as pandas writes it.
_RESPELLED = r"SELECT min(cell) FROM query($cells) WHERE regexp_matches(cell, '\.0*[1-9]\d*0$')"
# A workbook's numeric cells have no trailing zeros, so this one was text.
_PADDED = "SELECT min(cell) FROM query($cells) WHERE cell LIKE '%.%0'"
# 1.200 beside 950: as decimals, they would be 1.2 and 950, or 1.200 and 950.000.
_UNEVEN = "SELECT min(cell) FILTER (cell LIKE '%.%0') FROM query($cells) HAVING bool_or(cell NOT LIKE '%.%')"


def _casts(cell: str) -> dict[str, str]:
    """For each format of number, date and so on, SQL that converts a cell, and is null if the format does not fit."""

    def where(pattern: str, cast: str, text: str = cell) -> str:
        return f"CASE WHEN regexp_full_match({text}, {literal(pattern)}) THEN {cast.format(text)} END"

    # With a true minus sign, and the no-break spaces that group digits in some languages.
    number = rf"regexp_replace(replace({cell}, '−', '-'), '[\xa0\x{{202f}}](\d{{3}})', '\1', 'g')"
    casts = {format_name: where(pattern, cast, number) for format_name, (pattern, cast) in _NUMBERS.items()}
    casts["boolean"] = where("(?i)true|false", "try_cast({} AS BOOLEAN)")
    casts["time"] = where(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?", "try_cast({} AS TIMESTAMP)")
    return casts | {
        format_name: where(r".*\d{4}.*", f"try_strptime({{}}, {forms})::DATE") for format_name, forms in _DATES.items()
    }


def typed_columns(db: Connection, source: str, names: list[str], separator: str) -> tuple[str, list[str]]:
    """A select list for the text columns of `source`, and a note on each that might have had another type.

    `separator` is the file's, or empty for a workbook.
    """
    cells = {
        name: f"(SELECT {LINE}, {identifier(name)} AS cell FROM {source} "
        f"WHERE lower({identifier(name)}) NOT IN {_MISSING})"
        for name in names
    }
    fitting = {name: _fitting_formats(db, cells[name]) for name in names}
    has_points = any(formats[:1] == ["point"] and "dotted" not in formats for formats in fitting.values())
    columns, notes = [], []
    for name, formats in fitting.items():
        ambiguity_checks = []
        if formats[:2] in (["comma", "thousands"], ["day first", "month first"]):
            ambiguity_checks.append(_LONGEST)
        elif formats[:1] == ["point"]:
            ambiguity_checks.append(_RESPELLED if _IS_IDENTIFIER(name) else sql_files.load(__file__, "merged_numbers"))
            if "dotted" in formats and not has_points:
                ambiguity_checks.append({",": _UNEVEN, "": _PADDED}.get(separator, _LONGEST))
        example = next(filter(None, (value(db, query, cells=cells[name]) for query in ambiguity_checks)), None)
        if example:
            notes.append(f"column {name!r} is kept as text, as values like {example!r} can be read in two ways")
        elif not formats and (odd := _odd_cell(db, cells[name])):
            notes.append(f"column {name!r} is kept as text, as {odd}")
        column = identifier(name)
        columns.append(f"{_casts(column)[formats[0]]} AS {column}" if formats and not example else column)
    return ", ".join(columns), notes


def _odd_cell(db: Connection, cells: str) -> str | None:
    """In a column that is mostly numbers or dates, the first cell that cannot be read as most of them are."""
    casts = list(_casts("cell").values())
    shares = ", ".join(f"count({cast}) / count(*)" for cast in casts)
    share, cast = max(zip(rows(db, f"SELECT {shares} FROM (FROM {cells} LIMIT 100)")[0], casts, strict=True))
    if not share >= 0.5:  # An empty column gives NaN.
        return None
    line, cell = rows(db, f"SELECT {LINE}, cell FROM {cells} WHERE ({cast}) IS NULL ORDER BY 1 LIMIT 1")[0]
    return f"line {line} has {cell[:40]!r}"


def _fitting_formats(db: Connection, cells: str) -> list[str]:
    """The formats that fit every cell."""
    casts = _casts("cell")
    for sample in (f"(FROM {cells} LIMIT 100)", cells):  # Most formats fail within the first rows.
        if casts:
            tests = ", ".join(f"bool_and({cast} IS NOT NULL)" for cast in casts.values())
            fits = rows(db, f"SELECT {tests} FROM {sample}")[0]
            casts = {format_name: cast for (format_name, cast), fit in zip(casts.items(), fits, strict=True) if fit}
    return list(casts)
