"""What a report is made of. A figure is one query, and a function that draws only its rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from string import Template
from typing import Any

from biowarehouse import sql_files
from biowarehouse.store.quoting import literal

Row = dict[str, Any]

_LONGEST_TEXT = 400


@dataclass(frozen=True)
class Drawing:
    macro: str  # In templates/drawings.html.
    content: object


@dataclass(frozen=True)
class Figure:
    title: str
    sql: str
    draw: Callable[[list[Row]], Drawing]
    note: str = ""
    width: float = 1 / 2  # Of the page. Figures grow to fill their row.
    limit: int | None = None  # The query's LIMIT, where reaching it leaves out rows that a reader would expect.


@dataclass(frozen=True)
class Group:
    """Sets of figures, of which the reader picks one to see. A group with one unnamed choice has no picker."""

    title: str
    choices: dict[str, Sequence[Figure]]
    note: str = ""


def always(*figures: Figure) -> Group:
    return Group("", {"": figures})


def query(name: str, **values: str | int | list[str]) -> str:
    """A file of sql/, as text that runs as it stands. Each $name is a value's literal, or else another file."""
    template = Template(sql_files.load(__file__, name))
    parts = {key: _as_sql(values[key]) if key in values else query(key, **values) for key in template.get_identifiers()}
    return template.substitute(parts).strip()


def _as_sql(given: str | int | Iterable[str]) -> str:
    if isinstance(given, int):
        return str(given)
    return literal(given) if isinstance(given, str) else ", ".join(map(literal, given))


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)


def number(cell: Any) -> float | None:
    """A value that can be plotted: a finite float, or else None."""
    return round(float(f"{cell:.9g}"), 300) if cell is not None and abs(cell) < 1e300 else None


def shown(cell: Any, column: str = "") -> str:
    """A value as people read it. Years and identifiers have no separators."""
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int):
        return str(cell) if column.endswith(("year", "id")) else f"{cell:,}"
    if is_number(cell):
        size = abs(cell := float(cell))
        is_extreme = 0 < size < 1e-4 or size >= 1e15
        return format(cell, ".1e" if is_extreme else ",.0f" if size >= 1000 else ".4f" if 0 < size < 0.001 else ".3f")
    if isinstance(cell, dict):
        cell = [f"{key}={shown(inner)}" for key, inner in cell.items()]
    text = ", ".join(map(shown, cell)) if isinstance(cell, list | tuple) else str(cell)
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def table(rows: list[Row]) -> Drawing:
    def style(cells: list[object]) -> str:
        return "n" if any(map(is_number, cells)) else "long" if max(len(shown(cell)) for cell in cells) > 80 else ""

    return Drawing("table", {"styles": {name: style([row[name] for row in rows]) for name in rows[0]}, "rows": rows})


def tiles(rows: list[Row]) -> Drawing:
    """The first row's counts, except those that are zero."""
    return Drawing("tiles", {name: count for name, count in rows[0].items() if count})
