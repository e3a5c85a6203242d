"""Recipes: how the columns and values of a table of labels become traits."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from biowarehouse.errors import SettingError, unknown
from biowarehouse.formats.label_values import CellParser, listed_classes, parser_for
from biowarehouse.formats.tables import column_key, decode

T = TypeVar("T")

_BUNDLED = Path(__file__).with_name("label_recipes")
_NUMBER = r"(\d+(?:\.\d+)?)"


@dataclass(frozen=True)
class Trait:
    """How one column becomes labels. Values that it does not list are unknown."""

    column: str
    name: str
    yes: Sequence[str] = ()
    no: Sequence[str] = ()
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Each gives a one-versus-rest trait.
    yes_range: Sequence[float] = ()
    no_range: Sequence[float] = ()

    def parsers(self) -> dict[str, CellParser]:
        if self.classes:
            return {f"{self.name}={key}": self._by_class(values) for key, values in self.classes.items()}
        return {self.name: self._by_range if self.yes_range else parser_for(self.yes, self.no)}

    def _by_class(self, own: Sequence[str]) -> CellParser:
        known = {value.lower() for values in self.classes.values() for value in values}
        read = parser_for(own, known)

        def parse(cell: str) -> bool | None:
            answers = {read(part) for part in ([cell] if cell in known else listed_classes(cell, known))}
            return True if True in answers else False if answers == {False} else None

        return parse

    def _by_range(self, cell: str) -> bool | None:
        """A range, such as 25-30, counts only if both of its ends lie on one side."""
        match = re.fullmatch(rf"{_NUMBER}(?: ?[-–] ?{_NUMBER})? ?%?", cell)
        ends = [float(end) for end in match.groups() if end] if match else []
        for answer, (low, high) in ((True, self.yes_range), (False, self.no_range)):
            if ends and all(low <= end <= high for end in ends):
                return answer
        return None


@dataclass(frozen=True)
class Recipe:
    """See "Labels" in docs/species.md. Without `traits`, each column is read by what it holds."""

    signature: Sequence[str] = ()
    taxon: Sequence[str] = ()
    trait: str = ""
    value: str = ""
    columns: Sequence[str] = ()
    yes: Sequence[str] = ()
    no: Sequence[str] = ()
    unknown: Sequence[str] = ()
    where: Mapping[str, str] = field(default_factory=dict)
    agreement: float = 1.0
    predicted: bool = False  # Whether the whole table is a model's predictions.
    protraits_columns: Sequence[str] = ()  # Those that ProTraits can fill in a row of several sources; else all.
    traits: Sequence[Trait] = ()


def _from_toml(kind: type[T], given: Mapping[str, Any]) -> T:
    valid = [declared.name for declared in fields(kind)]  # type: ignore[arg-type]
    for key in given.keys() - valid:
        raise unknown("key in the recipe", key, valid)
    listed = {"signature", "taxon", "columns", "yes", "no", "unknown", "protraits_columns"}
    return kind(**{key: [value] if key in listed and isinstance(value, str) else value for key, value in given.items()})


def load_recipe(name: str) -> Recipe:
    """A bundled recipe by its name, or a TOML file."""
    bundled = {file.stem: file for file in sorted(_BUNDLED.glob("*.toml"))}
    file = bundled.get(name.lower(), Path(name))
    if not file.is_file():
        raise unknown("recipe", name, [*bundled, "or the path of a TOML file"])
    try:
        given = tomllib.loads(decode(file.read_bytes()))
        return _from_toml(Recipe, given | {"traits": [_from_toml(Trait, trait) for trait in given.get("traits", [])]})
    except (tomllib.TOMLDecodeError, TypeError, AttributeError, RecursionError) as error:
        raise SettingError(f"The recipe {file} is not valid: {error}") from error


def fitting_recipe(header: set[str]) -> Recipe:
    """The bundled recipe for a table with these columns, or else the plain one."""
    bundled = (load_recipe(file.stem) for file in sorted(_BUNDLED.glob("*.toml")))
    return next((recipe for recipe in bundled if set(map(column_key, recipe.signature)) <= header), Recipe())


def recipe_for(header: set[str], filename: str, options: Mapping[str, str]) -> Recipe:
    """The recipe named in the options, else the bundled one that fits the header; then the other options."""
    fitting = fitting_recipe(header)
    recipe = load_recipe(options["recipe"]) if "recipe" in options else fitting
    given: dict[str, Any] = {
        key: value if key in ("trait", "value") else [part.strip() for part in value.split(",")]
        for key, value in options.items()
        if key in ("taxon", "trait", "value", "columns", "yes", "no", "unknown")
    }
    # ProTraits' values stay predictions under another recipe, or with some of its columns cut away.
    predicted = recipe.predicted or fitting.predicted or filename.lower().startswith("protraits")
    return replace(recipe, predicted=predicted, **given)
