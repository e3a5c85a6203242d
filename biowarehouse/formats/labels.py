"""Tables of phenotype labels, long or wide, as rows of yes or no. A recipe maps their columns and values."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.errors import FormatError, SettingError, unknown
from biowarehouse.formats.tables import LINE, column_key, decode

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
    *("domain", "kingdom", "phylum", "class", "order", "family", "genus", "strain", "origin"),
    *(word + plural for word in ("note", "remark", "comment", "reference") for plural in ("", "s")),
}
_DASHES = frozenset("-−–")
_MAX_SURVEYED = 1000  # Values of a group. With this many, it holds numbers or free text.
_VERDICT = pa.struct([("trait", pa.string()), ("value", pa.bool_())])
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
        given = tomllib.loads(decode(file.read_bytes()))
        return _built(Recipe, given | {"traits": [_built(Trait, trait) for trait in given.get("traits", [])]})
    except (tomllib.TOMLDecodeError, TypeError, AttributeError, RecursionError) as error:
        raise SettingError(f"The recipe {file} is not valid: {error}") from error


def recipe_for(header: set[str], options: Mapping[str, str]) -> Recipe:
    """The recipe named in the options, else the bundled one that fits the header; then the other options."""
    fitting = (load_recipe(file.stem) for file in sorted(_RECIPES.glob("*.toml")))
    recipe = next((found for found in fitting if set(map(column_key, found.signature)) <= header), Recipe())
    recipe = load_recipe(options["recipe"]) if "recipe" in options else recipe
    given: dict[str, Any] = {
        key: value if key in ("trait", "value") else [part.strip() for part in value.split(",")]
        for key, value in options.items()
        if key not in ("recipe", "sheet")
    }
    return replace(recipe, **given)


def is_labels(header: set[str]) -> bool:
    is_long = bool(header & set(TAXON_COLUMNS)) and {"trait", "value"} <= header
    return is_long or (len(header) > 2 and bool(recipe_for(header, {}).signature))


class LabelTable:
    """A table of text cells, with line numbers, read by a recipe: first `survey` all of it, then take its `labels`.

    A group is a column of a wide table, or a trait of a long one.
    """

    def __init__(self, columns: Sequence[str], recipe: Recipe) -> None:
        self._recipe, self.notes = recipe, list[str]()
        self._names = {column_key(name): name for name in reversed(columns)}
        self._readings: dict[str, dict[str, Reading]] = {}  # By group, then by trait.
        self._trait_column = None
        if recipe.trait or {"trait", "value"} <= self._names.keys():
            self._trait_column = self._column(recipe.trait or "trait")
            self._cell_columns = [self._column(recipe.value or "value")]
        else:
            chosen = [self._column(name) for name in (*recipe.columns, *(trait.column for trait in recipe.traits))]
            skipped = _DESCRIPTIVE | set(map(column_key, recipe.taxon))
            self._cell_columns = [*dict.fromkeys(chosen)] or [c for c in columns if column_key(c) not in skipped]

    def _column(self, name: str) -> str:
        if column_key(name) not in self._names:
            listed = ", ".join(reversed(self._names.values()))
            raise FormatError(f"no column named {name!r}; the file has {listed[:400]}")
        return self._names[column_key(name)]

    def _taxa(self, batch: pa.RecordBatch) -> pa.Array:
        """Each row's tax id or, where that is empty, its name."""
        if self._recipe.taxon:
            return pc.binary_join_element_wise(*(batch[self._column(name)] for name in self._recipe.taxon), " ")
        found = [batch[self._names[key]] for key in TAXON_COLUMNS if key in self._names]
        if not found:
            raise FormatError(
                "no column named tax_id, species or name; say which names the species: --set taxon=COLUMN"
            )
        missing = pa.array(_UNKNOWN)
        return pc.coalesce(*(pc.if_else(pc.is_in(pc.utf8_lower(cells), missing), None, cells) for cells in found))

    def _selected(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        for name, wanted in self._recipe.where.items():
            batch = batch.filter(pc.equal(pc.utf8_lower(batch[self._column(name)]), wanted.lower()))
        return batch

    def _cells(self, batch: pa.RecordBatch) -> Iterator[tuple[list[tuple[str, str]], pa.Array]]:
        """For each column of cells: its distinct pairs of group and value, and which of them each row has, if any."""
        for name in self._cell_columns:
            groups = _folded(batch[self._trait_column]) if self._trait_column else name
            pairs = pc.binary_join_element_wise(groups, _folded(batch[name]), "\0").dictionary_encode()
            yield [pair.partition("\0")[::2] for pair in pairs.dictionary.to_pylist()], pairs.indices

    def survey(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Decide how to read each group, from the values that it has."""
        seen: dict[str, dict[str, int]] = defaultdict(dict)  # Each value with its first line.
        spelled = Counter[tuple[str, str]]()
        for batch in map(self._selected, batches):
            for pairs, which in self._cells(batch):
                lines = batch[LINE].take(pc.index_in(pa.array(range(len(pairs)), which.type), which)).to_pylist()
                for (group, value), line in zip(pairs, lines, strict=True):
                    if len(seen[group]) < _MAX_SURVEYED or value in _DASHES:
                        seen[group].setdefault(value, line)
            if self._trait_column:
                names, counts = pc.value_counts(batch[self._trait_column].drop_null()).flatten()
                spellings = zip(_folded(names).to_pylist(), names.to_pylist(), strict=True)
                spelled.update(dict(zip(spellings, counts.to_pylist(), strict=True)))
        # Spellings of a trait that differ only in case or form are one trait, under the commonest.
        commonest = dict(sorted(filter(all, spelled), key=lambda pair: (spelled[pair], pair)))
        for group, name in sorted(commonest.items()) if self._trait_column else ((c, c) for c in self._cell_columns):
            mapped = [trait for trait in self._recipe.traits if column_key(trait.column) == column_key(name)]
            readings = {} if self._recipe.traits else self._by_content(name, seen[group])
            self._readings[group] = readings | {key: read for t in mapped for key, read in t.readings().items()}

    def labels(self, label_set: str, batch: pa.RecordBatch) -> pa.Table:
        """Rows of `label_rows`."""
        batch, found, owners = self._selected(batch), [pa.array([], _VERDICT)], [pa.array([], pa.int64())]
        for pairs, which in self._cells(batch):
            listed = pa.array([self._verdicts(*pair) for pair in pairs], pa.list_(_VERDICT)).take(which)
            found.append(listed.flatten())
            owners.append(pc.list_parent_indices(listed))
        (traits, values), rows = pa.concat_arrays(found).flatten(), pa.concat_arrays(owners)
        if (taxa := self._taxa(batch).take(rows)).null_count:
            line = pc.min(batch[LINE].take(rows).filter(taxa.is_null()))
            raise FormatError(f"line {line}: a label without a species; add it")
        origins = batch[self._names["origin"]] if "origin" in self._names else pa.nulls(len(batch), pa.string())
        columns = {"label_set": pa.repeat(label_set, len(rows)), "taxon": taxa, "trait": traits, "value": values}
        agreement = pa.repeat(float(self._recipe.agreement), len(rows))
        return pa.table(columns | {"origin": origins.take(rows), "agreement": agreement})

    def _verdicts(self, group: str, value: str) -> list[tuple[str, bool]]:
        readings = self._readings.get(group, {})
        return [(trait, verdict) for trait, read in readings.items() if (verdict := read(value)) is not None]

    def _by_content(self, name: str, lines: dict[str, int]) -> dict[str, Reading]:
        """`lines` has the first line of each value."""
        yes, no, blank = (
            {value.lower() for value in given} for given in (self._recipe.yes, self._recipe.no, self._recipe.unknown)
        )
        yes, no, blank = yes | _YES - no - blank, no | _NO - yes - blank, blank | _UNKNOWN - yes - no
        stated = lines.keys() - blank
        others = stated - yes - no
        if not others:
            return {name: _among(yes, no)}
        is_measured = all(map(_is_number, stated))
        if others & _DASHES or (others != stated and not is_measured and len(stated) <= MAX_CLASSES):
            odd = min(others, key=lambda value: (value not in _DASHES, value))
            raise FormatError(
                f"line {lines[odd]}: {odd!r} under {name!r} could mean yes, no or unknown; "
                f"say which with --as labels and --set no={odd}, --set yes={odd} or --set unknown={odd}"
            )
        if len(stated) > MAX_CLASSES or is_measured:
            self.notes.append(f"{name!r} is left out, as it holds numbers or free text; a recipe can map it")
            return {}
        classes: dict[str, list[str]] = {}
        for value in sorted(stated):
            for part in filter(None, map(str.strip, re.split("[;|]", value))):
                classes.setdefault(part, []).append(value)
        self.notes.append(f"{name!r} becomes a trait for each of {', '.join(classes)}")
        return Trait(name, name, classes=classes).readings()


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", cell))


def _folded(cells: pa.Array) -> pa.Array:
    return pc.utf8_rtrim(pc.utf8_trim_whitespace(pc.utf8_lower(pc.utf8_normalize(cells, "NFKC"))), ".")
