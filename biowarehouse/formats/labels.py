"""Tables of phenotype labels, long or wide, as rows of yes or no. A recipe maps their columns and values."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.errors import FormatError, SettingError, unknown
from biowarehouse.formats.tables import LINE, column_key

T = TypeVar("T")
Reading = Callable[[str], bool | None]

TAXON_COLUMNS = (
    *("taxid", "ncbitaxid", "ncbiid", "taxonid", "taxonomyid", "speciestaxid"),
    *("species", "speciesname", "scientificname", "organism", "organismname", "orgname", "taxon", "name"),
)
MAX_CLASSES = 30

_RECIPES = Path(__file__).with_name("label_recipes")
_YES = frozenset({"1", "1.0", "yes", "y", "true", "t", "+", "positive", "pos", "present"})
_NO = frozenset({"0", "0.0", "no", "n", "false", "f", "negative", "neg", "absent"})
_UNKNOWN = frozenset(
    {"", "?", "na", "n/a", "n.a", "#n/a", "nan", "nd", "n.d", "n/d", "nt", "nr", "null", "unk", "unknown", "missing"}
    | {f"not {done}" for done in ("indicated", "determined", "tested", "reported", "known", "available")}
    | {"undetermined", "untested", "no data"}
)
_DESCRIPTIVE = {
    *TAXON_COLUMNS,
    "domain",
    "kingdom",
    "phylum",
    "class",
    "order",
    "family",
    "genus",
    "strain",
    "origin",
}
_NUMBER = r"(\d+(?:\.\d+)?)"


@dataclass(frozen=True)
class Trait:
    """How one column becomes labels. Values that it does not list are unknown."""

    column: str
    name: str
    yes: Sequence[str] = ()
    no: Sequence[str] = ()
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Each is set against the rest.
    yes_range: Sequence[float] = ()
    no_range: Sequence[float] = ()

    def readings(self) -> dict[str, Reading]:
        if self.classes:
            known = {value.lower() for values in self.classes.values() for value in values}
            return {f"{self.name}={key}": _among(values, known) for key, values in self.classes.items()}
        return {self.name: self._by_range if self.yes_range else _among(self.yes, self.no)}

    def _by_range(self, cell: str) -> bool | None:
        """A range, such as 25-30, counts only if both of its ends lie on one side."""
        found = re.fullmatch(rf"{_NUMBER}(?: ?- ?{_NUMBER})? ?%?", cell)
        ends = [float(end) for end in found.groups() if end] if found else []
        for verdict, (low, high) in ((True, self.yes_range), (False, self.no_range)):
            if ends and all(low <= end <= high for end in ends):
                return verdict
        return None


def _among(yes: Iterable[str], no: Iterable[str]) -> Reading:
    return (dict.fromkeys(map(str.lower, no), False) | dict.fromkeys(map(str.lower, yes), True)).get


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
    traits: Sequence[Trait] = ()


def _built(kind: type[T], given: Mapping[str, Any]) -> T:
    valid = [found.name for found in fields(kind)]  # type: ignore[arg-type]
    for key in given.keys() - valid:
        raise unknown("key in the recipe", key, valid)
    listed = {"signature", "taxon", "columns", "yes", "no", "unknown"}
    return kind(**{key: [value] if key in listed and isinstance(value, str) else value for key, value in given.items()})


def load_recipe(name: str) -> Recipe:
    """A bundled recipe by its name, or a TOML file."""
    bundled = {file.stem: file for file in sorted(_RECIPES.glob("*.toml"))}
    file = bundled.get(name.lower(), Path(name))
    if not file.is_file():
        raise unknown("recipe", name, [*bundled, "or the path of a TOML file"])
    try:
        given = tomllib.loads(file.read_text("utf-8-sig"))
        return _built(Recipe, given | {"traits": [_built(Trait, trait) for trait in given.get("traits", [])]})
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise SettingError(f"The recipe {file} is not valid: {error}") from error


def recipe_for(header: set[str], options: Mapping[str, str]) -> Recipe:
    """The recipe named in the options, else the bundled one that fits the header; then the other options."""
    fitting = (load_recipe(file.stem) for file in sorted(_RECIPES.glob("*.toml")))
    recipe = next((found for found in fitting if set(map(column_key, found.signature)) <= header), Recipe())
    recipe = load_recipe(options["recipe"]) if "recipe" in options else recipe
    given: dict[str, Any] = {
        key: value if key in ("trait", "value") else [part.strip() for part in value.split(",")]
        for key, value in options.items()
        if key != "recipe"
    }
    return replace(recipe, **given)


def is_labels(header: set[str]) -> bool:
    is_long = bool(header & set(TAXON_COLUMNS)) and {"trait", "value"} <= header
    return is_long or (len(header) > 2 and bool(recipe_for(header, {}).signature))


class LabelTable:
    """A table of text cells, with its line numbers, read by a recipe."""

    def __init__(self, table: pa.Table, recipe: Recipe) -> None:
        self._recipe, self.notes = recipe, list[str]()
        self._names = {column_key(name): name for name in reversed(table.column_names[1:])}
        for name, wanted in recipe.where.items():
            table = table.filter(pc.equal(pc.utf8_lower(table[self._column(name)]), wanted.lower()))
        self._table = table.append_column("__taxon__", self._taxa(table))

    def _column(self, name: str) -> str:
        if column_key(name) not in self._names:
            raise FormatError(
                f"no column named {name!r}; the file has {', '.join(reversed(self._names.values()))[:400]}"
            )
        return self._names[column_key(name)]

    def _taxa(self, table: pa.Table) -> pa.ChunkedArray:
        """Each row's tax id or, where that is empty, its name."""
        if self._recipe.taxon:
            return pc.binary_join_element_wise(*(table[self._column(name)] for name in self._recipe.taxon), " ")
        found = [table[self._names[key]] for key in TAXON_COLUMNS if key in self._names]
        if not found:
            raise FormatError(
                "no column named tax_id, species or name; say which names the species: --set taxon=COLUMN"
            )
        missing = pa.array(_UNKNOWN)
        return pc.coalesce(*(pc.if_else(pc.is_in(pc.utf8_lower(cells), missing), None, cells) for cells in found))

    def _groups(self) -> dict[str, pa.Table]:
        """For each column of a wide table, or each trait of a long one, its rows with their `__cell__`."""
        recipe, table = self._recipe, self._table
        extras = [name for key, name in self._names.items() if key == "origin"]

        def cells(rows: pa.Table, column: str) -> pa.Table:
            return rows.select([LINE, "__taxon__", *extras]).append_column("__cell__", _folded(rows[column]))

        if recipe.trait or {"trait", "value"} <= self._names.keys():
            traits, values = self._column(recipe.trait or "trait"), self._column(recipe.value or "value")
            rows = cells(table, values)
            # Spellings of a trait that differ only in case or form are one trait, under the commonest.
            keys = _folded(table[traits])
            spelled = Counter(zip(keys.to_pylist(), table[traits].to_pylist(), strict=True))
            names = dict(sorted(filter(all, spelled), key=lambda pair: (spelled[pair], pair)))
            return {name: rows.filter(pc.equal(keys, key)) for key, name in sorted(names.items())}
        chosen = [self._column(name) for name in (*recipe.columns, *(trait.column for trait in recipe.traits))]
        skipped = _DESCRIPTIVE | set(map(column_key, recipe.taxon))
        others = [name for name in table.column_names[1:-1] if column_key(name) not in skipped]
        return {name: cells(table, name) for name in chosen or others}

    def labels(self, label_set: str) -> Iterator[pa.Table]:
        """Rows of `label_rows`."""
        for name, rows in self._groups().items():
            values = pc.unique(rows["__cell__"]).drop_null()
            mapped = [trait for trait in self._recipe.traits if column_key(trait.column) == column_key(name)]
            readings = {} if self._recipe.traits else self._by_content(name, values.to_pylist(), rows)
            for trait, read in (readings | {key: read for t in mapped for key, read in t.readings().items()}).items():
                verdicts = pa.array(map(read, values.to_pylist()), pa.bool_()).take(
                    pc.index_in(rows["__cell__"], values)
                )
                known = rows.append_column("__value__", verdicts).filter(verdicts.is_valid())
                if (taxa := known["__taxon__"]).null_count:
                    raise FormatError(
                        f"line {known[LINE].filter(taxa.is_null())[0]}: a label without a species; add it"
                    )
                origins = known[self._names["origin"]] if "origin" in self._names else pa.nulls(len(known), pa.string())
                columns = {"label_set": label_set, "taxon": taxa, "trait": trait, "value": known["__value__"]}
                columns |= {"origin": origins, "agreement": float(self._recipe.agreement)}
                yield pa.table(
                    {k: pa.repeat(v, len(known)) if isinstance(v, str | float) else v for k, v in columns.items()}
                )

    def _by_content(self, name: str, values: list[str], rows: pa.Table) -> dict[str, Reading]:
        yes, no, blank = (
            {value.lower() for value in given} for given in (self._recipe.yes, self._recipe.no, self._recipe.unknown)
        )
        yes, no, blank = yes | _YES - no - blank, no | _NO - yes - blank, blank | _UNKNOWN - yes - no
        stated = set(values) - blank
        others = stated - yes - no
        if not others:
            return {name: _among(yes, no)}
        is_measured = all(map(_is_number, stated))
        if others & {"-", "−", "–"} or (others != stated and not is_measured and len(stated) <= MAX_CLASSES):
            odd = min(others, key=lambda value: (value not in "-−–", value))
            line = rows[LINE].filter(pc.equal(rows["__cell__"], odd))[0]
            raise FormatError(
                f"line {line}: {odd!r} under {name!r} could mean yes, no or unknown; "
                f"say which with --as labels and --set no={odd}, --set yes={odd} or --set unknown={odd}"
            )
        if len(stated) > MAX_CLASSES or is_measured:
            self.notes.append(f"{name!r} is left out, as it holds numbers or free text; a recipe can map it")
            return {}
        classes: dict[str, list[str]] = {}
        for value in sorted(stated):
            for part in re.split(r"\s*[;|]\s*", value):
                classes.setdefault(part, []).append(value)
        self.notes.append(f"{name!r} becomes a trait for each of {', '.join(classes)}")
        return Trait(name, name, classes=classes).readings()


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", cell))


def _folded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_rtrim(pc.utf8_trim_whitespace(pc.utf8_lower(pc.utf8_normalize(cells, "NFKC"))), ".")
