"""Read a study's TOML file: its values, its blocks of runs, and its tables."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from biowarehouse.errors import FormatError, SettingError, unknown
from biowarehouse.settings import listed
from biowarehouse.store import names

_SHIPPED = Path(__file__).with_name("grids")
_BLOCK_KEYS = ("like", "model", "predict", "view", "where", "settings", "factors", "evaluate")
_TABLE_KEYS = ("title", "sql", "test", "chart", "x", "y", "series", "facet", "low", "high")
_CHOICES = {"test": ("mean", "paired", "trend"), "chart": ("line", "dot", "box", "bar")}
_MAX_EXTENDS_DEPTH = 10


@dataclass
class Grid:
    """docs/studies.md describes each section."""

    question: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    quick: dict[str, Any] = field(default_factory=dict)
    requires: dict[str, dict[str, str]] = field(default_factory=dict)
    inputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    cells: dict[str, dict[str, Any]] = field(default_factory=dict)
    tables: dict[str, dict[str, str]] = field(default_factory=dict)


def shipped() -> dict[str, str]:
    """The question of each study that comes with biowarehouse."""
    grids = {file.stem: _read(file) for file in sorted(_SHIPPED.glob("*.toml"))}
    return {name: grid.question for name, grid in grids.items() if grid.cells}


def find(name: str, folder: Path = Path()) -> Path:
    """The file of a shipped study, or a user's."""
    if name.lower().endswith(".toml"):
        return folder / Path(name).expanduser()
    if name not in [file.stem for file in _SHIPPED.glob("*.toml")]:
        raise SettingError(f"{unknown('study', name, shipped())} Or name a .toml file of your own.")
    return _SHIPPED / f"{name}.toml"


def load(name: str, quick: bool, given: Mapping[str, object]) -> tuple[str, Grid]:
    """The study's name, and its grid with the values now in force."""
    grid = _read(file := find(name))
    if not grid.cells:
        raise FormatError(f"{file} has no [cells.NAME] block, so there is nothing to run.")
    _override(grid.values, grid.quick if quick else {})
    for key, value in given.items():
        if key not in grid.values:
            raise unknown("value", key, grid.values)
        _override(grid.values, {key: _split(value) if is_axis(grid.values[key]) else value})
    return names.require_valid(file.stem), grid


def is_axis(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and "each" in value)


def label(entry: Any) -> Any:
    """What an axis's entry is called in results."""
    return entry.get("name") if isinstance(entry, dict) else entry


def _split(value: object) -> object:
    if not isinstance(value, str):
        return list(value) if isinstance(value, tuple | range) else value
    return list(map(_typed, listed(value)))


def _typed(text: str) -> object:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def _override(values: dict[str, Any], changes: Mapping[str, Any]) -> None:
    """Apply `changes`. An axis remains an axis; where its entries are tables, a bare name picks one of them."""
    for key, new in changes.items():
        if is_axis(old := values.get(key)) and not isinstance(new, dict):
            new = new if isinstance(new, list) else [new]
            tables = {label(entry): entry for entry in old if isinstance(entry, dict)} if isinstance(old, list) else {}
            for entry in new:
                if tables and not isinstance(entry, dict) and entry not in tables:
                    raise unknown(key, str(entry), map(str, tables))
            new = [entry if isinstance(entry, dict) else tables.get(entry, entry) for entry in new]
        values[key] = new


def _read(file: Path, depth: int = 0) -> Grid:
    if depth > _MAX_EXTENDS_DEPTH:
        raise FormatError(
            f"{file} extends itself, or lies more than {_MAX_EXTENDS_DEPTH} files deep. Change `extends`."
        )
    try:
        document = tomllib.loads(file.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise FormatError(f"{file} is not TOML in UTF-8: {error}") from None
    _require_keys(file, "the file", document, ["extends", *(section.name for section in fields(Grid))])
    grid = _read(find(str(document.pop("extends")), file.parent), depth + 1) if "extends" in document else Grid()
    grid.question = str(document.pop("question", grid.question))
    for section, entries in document.items():
        _require_keys(file, f"[{section}]", entries, entries)
        if section == "values":
            _override(grid.values, entries)
            grid.quick = {key: value for key, value in grid.quick.items() if key not in entries}
        else:
            getattr(grid, section).update(entries)
    if depth:  # `like` is resolved only in the outermost file, which may redefine any block.
        return grid
    for blocks in (grid.inputs, grid.cells):
        blocks |= {name: _completed(file, name, grid.inputs | grid.cells) for name in blocks}
    _validate(file, grid)
    return grid


def _completed(file: Path, name: str, blocks: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """A block, with what it lacks taken from the one that it is `like`."""
    _require_keys(file, f"block {name}", block := blocks.pop(name), _BLOCK_KEYS)
    for part in ("settings", "factors"):
        _require_keys(file, f"{part} of block {name}", block.get(part, {}), block.get(part, {}))
    if "like" not in block:
        return block
    if (like := str(block["like"])) not in blocks:
        raise FormatError(f"{file}, block {name}: {unknown('block', like, blocks)}")
    base = _completed(file, like, blocks)
    merged = base | block | {"settings": base.get("settings", {}) | block.get("settings", {})}
    return {key: value for key, value in merged.items() if key != "like"}


def _validate(file: Path, grid: Grid) -> None:
    for name, block in (grid.inputs | grid.cells).items():
        if "view" not in block or ("model" in block) == ("predict" in block):
            raise FormatError(f"{file}: block {name} needs `view`, and either `model` or `predict`.")
        if name in grid.values:
            raise FormatError(f"{file}: {name} is both a value and a block. Rename one.")
    for name, need in grid.requires.items():
        _require_keys(file, f"[requires.{name}]", need, ("sql", "remedy"), needed=("sql", "remedy"))
    for name, table in grid.tables.items():
        needed = ("sql", "x", "y") if isinstance(table, dict) and "chart" in table else ("sql",)
        _require_keys(file, f"[tables.{name}]", table, _TABLE_KEYS, needed)
        for key, choices in _CHOICES.items():
            if table.get(key, choices[0]) not in choices:
                raise FormatError(f"{file}, [tables.{name}]: {unknown(key, str(table[key]), choices)}")


def _require_keys(file: Path, place: str, table: object, valid: Collection[str], needed: Collection[str] = ()) -> None:
    if not isinstance(table, dict):
        raise FormatError(f"{file}: {place} must be a table of keys and values.")
    for key in table:
        if key not in valid:
            raise FormatError(f"{file}, {place}: {unknown('key', key, valid)}")
    for key in needed:
        if key not in table:
            raise FormatError(f"{file}: {place} needs `{key}`.")
