"""Give types to columns of text, only where that loses nothing and guesses nothing."""

import re

from biowarehouse.formats.tables import LINE
from biowarehouse.store.connection import Connection, rows, value
from biowarehouse.store.quoting import identifier, literal

_MISSING = "('na', 'n/a', 'nan', 'null', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!', '#null!')"
# For each spelling, its pattern and its value. None has leading zeros: 007 is a code.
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

# Each of these finds a cell that casts doubt on its column's reading.
_LONGEST = "FROM {} ORDER BY length(cell) DESC, cell LIMIT 1"
# 1.10 as an id is not 1.1. But 562.0 is 562, as pandas writes it.
_RESPELLED = r"SELECT min(cell) FROM {} WHERE regexp_matches(cell, '\.0*[1-9]\d*0$')"
# Both 1.1 and 1.10, in a column with no sign that it holds measurements.
_MERGED = r"""SELECT min(longest) FILTER (is_merged) FROM (
        SELECT max(cell) AS longest, min(cell) <> longest AND NOT regexp_matches(longest, '\.0*$') AS is_merged,
            bool_and(regexp_full_match(cell, '[1-9][\d.]*')) AS is_plain
        FROM {} GROUP BY try_cast(cell AS DOUBLE)
    ) HAVING bool_and(is_plain)"""
# A workbook's true numbers never end so.
_PADDED = "SELECT min(cell) FROM {} WHERE cell LIKE '%.%0'"
# 1.200 beside 950: as decimals, they would be 1.2 and 950, or 1.200 and 950.000.
_UNEVEN = "SELECT min(cell) FILTER (cell LIKE '%.%0') FROM {} HAVING bool_or(cell NOT LIKE '%.%')"


def _readings(cell: str) -> dict[str, str]:
    """Each way to read a cell, as SQL that is null where it does not apply."""

    def where(pattern: str, reading: str, text: str = cell) -> str:
        return f"CASE WHEN regexp_full_match({text}, {literal(pattern)}) THEN {reading.format(text)} END"

    # With a true minus sign, and the no-break spaces that group digits in some languages.
    number = rf"regexp_replace(replace({cell}, '−', '-'), '[\xa0\x{{202f}}](\d{{3}})', '\1', 'g')"
    readings = {way: where(pattern, reading, number) for way, (pattern, reading) in _NUMBERS.items()}
    readings["truth"] = where("(?i)true|false", "try_cast({} AS BOOLEAN)")
    readings["time"] = where(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?", "try_cast({} AS TIMESTAMP)")
    return readings | {way: where(r".*\d{4}.*", f"try_strptime({{}}, {forms})::DATE") for way, forms in _DATES.items()}


def typed_columns(db: Connection, source: str, names: list[str], separator: str) -> tuple[str, list[str]]:
    """A select list for the text columns of `source`, and a note on each that might have had another type.

    `separator` is the file's, or empty for a workbook.
    """
    cells = {
        name: f"(SELECT {LINE}, {identifier(name)} AS cell FROM {source} "
        f"WHERE lower({identifier(name)}) NOT IN {_MISSING})"
        for name in names
    }
    fitting = {name: _fitting(db, cells[name]) for name in names}
    has_points = any(ways[:1] == ["point"] and "dotted" not in ways for ways in fitting.values())
    columns, notes = [], []
    for name, ways in fitting.items():
        doubts = []
        if ways[:2] in (["comma", "thousands"], ["day first", "month first"]):
            doubts.append(_LONGEST)
        elif ways[:1] == ["point"]:
            doubts.append(_RESPELLED if _IS_IDENTIFIER(name) else _MERGED)
            if "dotted" in ways and not has_points:
                doubts.append({",": _UNEVEN, "": _PADDED}.get(separator, _LONGEST))
        example = next(filter(None, (value(db, query.format(cells[name])) for query in doubts)), None)
        if example:
            notes.append(f"column {name!r} is kept as text, as values like {example!r} can be read in two ways")
        elif not ways and (odd := _odd_cell(db, cells[name])):
            notes.append(f"column {name!r} is kept as text, as {odd}")
        column = identifier(name)
        columns.append(f"{_readings(column)[ways[0]]} AS {column}" if ways and not example else column)
    return ", ".join(columns), notes


def _odd_cell(db: Connection, cells: str) -> str | None:
    """In a column that is mostly numbers or dates, the first cell that cannot be read as most of them are."""
    readings = list(_readings("cell").values())
    shares = ", ".join(f"count({reading}) / count(*)" for reading in readings)
    share, reading = max(zip(rows(db, f"SELECT {shares} FROM (FROM {cells} LIMIT 100)")[0], readings, strict=True))
    if not share >= 0.5:  # An empty column gives NaN.
        return None
    line, cell = rows(db, f"SELECT {LINE}, cell FROM {cells} WHERE ({reading}) IS NULL ORDER BY 1 LIMIT 1")[0]
    return f"line {line} has {cell[:40]!r}"


def _fitting(db: Connection, cells: str) -> list[str]:
    """The ways in which every cell can be read."""
    readings = _readings("cell")
    for sample in (f"(FROM {cells} LIMIT 100)", cells):  # Most readings fail at once.
        if readings:
            tests = ", ".join(f"bool_and({reading} IS NOT NULL)" for reading in readings.values())
            fits = rows(db, f"SELECT {tests} FROM {sample}")[0]
            readings = {way: reading for (way, reading), fit in zip(readings.items(), fits, strict=True) if fit}
    return list(readings)
