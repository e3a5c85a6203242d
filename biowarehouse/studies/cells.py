"""Expand a grid's blocks into cells. A block has one for each combination of the axes that it mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import duckdb

from biowarehouse.errors import SettingError, unknown
from biowarehouse.models.registry import find_model
from biowarehouse.settings import default_of, spelled
from biowarehouse.store.connection import Connection, column
from biowarehouse.store.quoting import literal
from biowarehouse.studies.grid import Grid, is_axis, label

MAX_CELLS = 10_000

_REFERENCE = re.compile(r"\$\{(\w+)(?:\.(\w+))?(:quoted)?\}")

Chosen = dict[str, Any]
"""The entry chosen for each axis that the template has mentioned so far."""
Expanded = Iterator[tuple[Any, Chosen]]


@dataclass(frozen=True)
class Recipe:
    """A request whose settings may be other recipes, which stand for their runs' names."""

    model: str | None
    predict: "Recipe | str | None"
    view: str
    where: str | None
    settings: tuple[tuple[str, Any], ...]

    def inputs(self) -> list["Recipe"]:
        return [value for value in (self.predict, *dict(self.settings).values()) if isinstance(value, Recipe)]

    def with_inputs(self) -> Iterator["Recipe"]:
        """This recipe and all that it depends on, each after its own inputs."""
        for needed in self.inputs():
            yield from needed.with_inputs()
        yield self

    def first_run(self) -> str:
        """The existing run that a chain of predictions starts from."""
        return self.predict.first_run() if isinstance(self.predict, Recipe) else str(self.predict)

    def trained_model(self) -> str:
        return self.model or (self.predict.trained_model() if isinstance(self.predict, Recipe) else "")


@dataclass(frozen=True)
class Cell:
    """One run of the grid. `role` is its block's name, and `factors` has its entry of each axis."""

    role: str
    factors: dict[str, Any]
    recipe: Recipe
    is_evaluated: bool


def expand(grid: Grid, db: Connection) -> list[Cell]:
    expander, cells = _Expander(grid, db), []
    for role, block in grid.cells.items():
        for filled, chosen in expander.fill(block, {}, (role,)):
            factors = {axis: label(entry) for axis, entry in chosen.items()} | filled.get("factors", {})
            cells.append(Cell(role, factors, _recipe(filled), bool(filled.get("evaluate"))))
            if len(cells) > MAX_CELLS:
                raise SettingError(f"The grid has over {MAX_CELLS:,} cells. Shorten its lists.")
    return cells


def _recipe(block: dict[str, Any]) -> Recipe:
    settings, defaults = block.get("settings", {}), {}
    if "model" in block:
        defaults = {field.name: default_of(field) for field in fields(find_model(str(block["model"])).settings)}
    for key, value in settings.items():
        if isinstance(value, dict) or (isinstance(value, list) and not isinstance(defaults.get(key), tuple | list)):
            raise SettingError(f"Setting {key} has several values. List them under [values], and write ${{NAME}} here.")
    settings = {  # Defaults are dropped, so that stating one does not make a second run.
        key: tuple(value) if isinstance(value, list) else value
        for key, value in settings.items()
        if key not in defaults or spelled(value) != spelled(defaults[key])
    }
    where = str(block.get("where", "")) or None
    return Recipe(block.get("model"), block.get("predict"), str(block["view"]), where, tuple(sorted(settings.items())))


class _Expander:
    """Each method yields a filled template with the axes' entries that led to it. `path` detects cycles."""

    def __init__(self, grid: Grid, db: Connection) -> None:
        self._values, self._blocks = grid.values, grid.inputs | grid.cells
        self._query = cache(lambda sql: column(db, "FROM query(?)", sql))

    def fill(self, template: Any, chosen: Chosen, path: tuple[str, ...]) -> Expanded:
        if isinstance(template, dict) and template:
            (key, first), *rest = template.items()
            for value, so_far in self.fill(first, chosen, path):
                for others, more in self.fill(dict(rest), so_far, path):
                    yield {key: value} | others, more
        elif isinstance(template, str) and (match := _REFERENCE.search(template)):
            for value, so_far in self._resolve(match[1], match[2], chosen, path):
                if match[0] == template and not match[3]:
                    yield value, so_far
                    continue
                if isinstance(value, Recipe):
                    raise SettingError(f"{match[0]} stands for a run, so it must be a whole setting: {template!r}.")
                text = template[: match.start()] + (literal(str(value)) if match[3] else str(value))
                yield from ((f"{text}{tail}", more) for tail, more in self.fill(template[match.end() :], so_far, path))
        else:
            yield template, chosen

    def _resolve(self, name: str, key: str | None, chosen: Chosen, path: tuple[str, ...]) -> Expanded:
        if (step := f"{name}.{key}" if key else name) in path:
            raise SettingError(f"${{{step}}} is defined by itself: {' > '.join((*path, step))}.")
        path += (step,)
        if name in self._blocks:
            yield from ((_recipe(block), more) for block, more in self.fill(self._blocks[name], chosen, path))
            return
        if name not in self._values:
            raise unknown("value", name, [*self._values, *self._blocks])
        for entry, more in self._entries(name, chosen, path):
            if key and not (isinstance(entry, dict) and key in entry):
                raise SettingError(f"${{{step}}} is used, but {label(entry)!r} of {name} has no {key}.")
            yield from self.fill(entry[key] if key else label(entry), more, path)

    def _entries(self, name: str, chosen: Chosen, path: tuple[str, ...]) -> Expanded:
        value = self._values[name]
        if name in chosen:
            yield chosen[name], chosen
        elif isinstance(value, list):
            yield from ((entry, chosen | {name: entry}) for entry in value)
        elif isinstance(value, dict) and value.keys() & {"each", "one"}:
            for sql, more in self.fill(value.get("each") or value["one"], chosen, path):
                try:
                    entries = [entry for entry in self._query(sql) if entry is not None]
                except duckdb.Error as error:
                    raise SettingError(f"The query for the value {name} fails: {error}") from error
                if is_axis(value):
                    yield from ((entry, more | {name: entry}) for entry in entries)
                elif entries:
                    yield entries[0], more
        else:
            yield value, chosen
