"""The taxonomy's names, which are unpacked a head at a time as a text needs them, and our own well-known ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.models.taxa.arrays.spelling import anglicised_genus, compact, key_of, plural, singular

NAME, SYNONYM, COMMON_NAME, ACRONYM = "name", "synonym", "common name", "acronym"

_EPITHETS_OF_A_WHOLE_TAXONOMY = 100_000
_STRAINS_OF_A_WELL_KNOWN_SPECIES = 8
_NAMES_OF_A_NOUN = 2
_CACHED = 1 << 17
_ACRONYM = re.compile(r"\S*[A-Z]\S*[A-Z\d]\S*|Mtb")
_KEYS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("strain", "variety", "deposit"), str),
    "virus": compact,
    "phage": lambda name: compact(name.rpartition(" ")[2]),
}
CATEGORIES = ["kind", "rank", "domain", "order"]
"""The columns that must be dictionary-encoded."""


class Entry(NamedTuple):
    """A name with its taxon: a row of `taxon_lexicon`. One without a `tax_id` is a name that the taxonomy lacks."""

    label: str
    tax_id: int | None = None
    kind: str = NAME
    rank: str = "species"
    domain: str | None = None
    order: str | None = None
    genus_id: int | None = None
    species_id: int | None = None
    n_below: int = 0
    is_usual: bool = False  # Whether `well_known.txt` gives this as the name's usual meaning.

    @property
    def is_prokaryote(self) -> bool:
        return self.domain in ("Bacteria", "Archaea")

    @property
    def is_virus(self) -> bool:
        return self.domain == "Viruses"

    @property
    def is_latin(self) -> bool:
        return self.kind in (NAME, SYNONYM) and not self.is_virus


def is_one_taxon(entries: Iterable[Entry]) -> bool:
    """Whether there are entries, and all have the same tax id."""
    return len({entry.tax_id for entry in entries}) == 1


class Group(NamedTuple):
    """The names that begin with one word."""

    rows: dict[str, list[int]]  # By key. One of our own names has none.
    prefixes: set[str]  # The keys that a longer one begins with.


_NO_GROUP = Group({}, set())


@cache
def _well_known() -> dict[str, list[str]]:
    """Each scientific name of `well_known.txt`, with the other names that usually mean it."""
    lines = files(__package__).joinpath("well_known.txt").read_text("utf-8").splitlines()
    listed: dict[str, list[str]] = defaultdict(list)
    for line in (line for line in lines if line and not line.startswith("#")):
        if "=" in line:
            name, _, others = line.partition(" = ")
            listed[name] += others.split(", ")
        else:
            genus, _, epithets = line.partition(": ")
            for epithet in epithets.split():
                listed[f"{genus} {epithet}"] += []
    return listed


class Lexicon:
    """`table` has the rows of `taxon_lexicon`, in order."""

    def __init__(self, table: pa.Table) -> None:
        table = table.unify_dictionaries().combine_chunks()
        heads = pc.run_end_encode(table["head"].chunk(0))
        self._ends = np.append(0, heads.run_ends.to_numpy()).data
        self._numbers = dict(zip(heads.values.to_pylist(), range(len(heads.values)), strict=True))
        self._labels = table["label"].chunk(0)
        self._columns = [_reader(table[name].chunk(0)) for name in Entry._fields[1:-1]]
        self.is_whole = pc.sum(pc.starts_with(heads.values, "epithet ")).as_py() >= _EPITHETS_OF_A_WHOLE_TAXONOMY
        """Whether a species is unlikely to be absent from it."""
        self._usual = {key_of(other): (other, name) for name, others in _well_known().items() for other in others}
        self._usual_keys: dict[str, list[str]] = defaultdict(list)  # By head.
        for key in self._usual:
            self._usual_keys[key.partition(" ")[0]].append(key)
            self._numbers.setdefault(key.partition(" ")[0], -1)
        self._well_known_genera = {name.partition(" ")[0] for name in _well_known()}
        # These caches are bounded by the lexicon's size, since they are asked only for what it has.
        self._entry, self._group, self._rows_by_key = cache(self._entry_at), cache(self._group_of), cache(self._by_key)
        self.named, self.species_of = lru_cache(_CACHED)(self._named), lru_cache(_CACHED)(self._species_of)
        self.with_epithet, self.strain = lru_cache(_CACHED)(self._with_epithet), lru_cache(_CACHED)(self._strain)

    def has_head(self, word: str) -> bool:
        return word in self._numbers

    def may_be_name(self, word: str) -> bool:
        """A quick test, which every word passes that is a name or begins one."""
        heads = self._numbers
        if word in heads or plural(word) in heads or anglicised_genus(word):
            return True
        return word.endswith(("s", "e")) and (word[:-1] in heads or singular(word) in heads)

    def may_be_virus(self, name: str) -> bool:
        return f"virus {compact(name[:12])[:4]}" in self._numbers

    def n_with_epithet(self, epithet: str) -> int:
        return len(self._rows(f"epithet {epithet}"))

    def group(self, word: str) -> Group:
        return self._group(word) if word in self._numbers else _NO_GROUP

    def virus(self, name: str) -> list[Entry]:
        """However its words are divided: "sheep poxvirus" is Sheeppox virus."""
        key = compact(name)
        return self._keyed(f"virus {key[:4]}", key)

    def phage(self, designation: str) -> list[Entry]:
        return self._keyed("phage all", compact(designation))

    def variety(self, species: Entry, name: str) -> list[Entry]:
        """A pathovar or the like. NCBI puts some under another species than their names say."""
        return self._keyed(f"variety {species.label.lower()}", compact(name))

    def deposit(self, designation: str) -> list[Entry]:
        """The strain with a culture collection's number, whatever its species."""
        return self._keyed("deposit all", compact(designation))

    def is_well_known(self, entry: Entry) -> bool:
        if " " not in entry.label:
            return entry.label in self._well_known_genera
        has_many_strains = entry.kind == NAME and entry.n_below >= _STRAINS_OF_A_WELL_KNOWN_SPECIES
        return has_many_strains or entry.label in _well_known()

    @cached_property
    def common_name_words(self) -> tuple[set[str], set[str], set[str]]:
        """The nouns in which species' common names end, the words before them, and the names of larger groups."""
        last_words: Counter[str] = Counter()
        modifiers, groups = set(), set()
        species_id = self._columns[Entry._fields.index("species_id") - 1]
        for row, label in self._labelled("common all"):
            *before, last = label.lower().replace("-", " ").split() or [""]
            if species_id(row):
                last_words[last] += 1
                modifiers.update(before)
            else:
                groups.add(" ".join([*before, singular(last)]))
        return {singular(word) for word, count in last_words.items() if count >= _NAMES_OF_A_NOUN}, modifiers, groups

    def _named(self, key: str) -> list[Entry]:
        """Those with this key. Common names and those of viruses also match in the other number."""
        exact, (before, space, last) = self._with_key(key), key.rpartition(" ")
        if key not in self._usual and before + space + singular(last) in self._usual:
            return self._with_key(before + space + singular(last)) + exact
        if exact and (exact[0].species_id or exact[0].is_usual or exact[0].kind != COMMON_NAME):
            return exact
        for form in (singular(last), last.removesuffix("s"), plural(last)):
            found = [entry for entry in self._with_key(before + space + form) if not entry.is_latin]
            # NCBI gives "tiger sharks" and "humans" to genera, but a paper means the species.
            if len(form) > 2 and found and (not exact or found[0].species_id or found[0].is_usual):
                return found
        if exact or before or not (genus := anglicised_genus(last)):
            return exact
        microbes = (entry for entry in self._with_key(genus) if entry.is_prokaryote or entry.is_virus)
        return [entry._replace(kind=COMMON_NAME) for entry in microbes if entry.kind == NAME]

    def _species_of(self, genus: str) -> dict[str, str]:
        """The keys of the names of two words that begin with it, by their second word."""
        return {key.partition(" ")[2]: key for key in self.group(genus.lower()).rows if key.count(" ") == 1}

    def _with_epithet(self, epithet: str, initial: str) -> list[Entry]:
        return [self._entry(row) for row, label in self._labelled(f"epithet {epithet}") if label[0] == initial]

    def _strain(self, parent_id: int | None, designation: str) -> list[Entry]:
        """Of a species; or of a genus, as in "Synechocystis sp. PCC 6803"."""
        return self._keyed(f"strain {parent_id}", compact(designation))

    def _with_key(self, key: str) -> list[Entry]:
        if key not in self._usual:
            return self._listed(key)
        other, name = self._usual[key]
        unlisted = Entry(name, rank="species" if " " in name else "genus")
        entry = min(self._listed(key_of(name)), key=lambda e: (e.kind != NAME, -e.n_below), default=unlisted)
        kind = ACRONYM if _ACRONYM.fullmatch(other) else COMMON_NAME
        label = other if entry.tax_id or kind == ACRONYM else name
        return [entry._replace(label=label, kind=kind, is_usual=True), *self._listed(key)]

    def _listed(self, key: str) -> list[Entry]:
        return list(map(self._entry, self.group(key.partition(" ")[0]).rows.get(key, ())))

    def _keyed(self, head: str, key: str) -> list[Entry]:
        return list(map(self._entry, self._rows_by_key(head).get(key, ()))) if head in self._numbers else []

    def _rows(self, head: str) -> range:
        number = self._numbers.get(head, -1)
        return range(self._ends[number], self._ends[number + 1]) if number >= 0 else range(0)

    def _labelled(self, head: str) -> Iterable[tuple[int, str]]:
        rows = self._rows(head)
        return zip(rows, self._labels[rows.start : rows.stop].to_pylist(), strict=True) if rows else ()

    def _entry_at(self, row: int) -> Entry:
        *values, n_below = (column(row) for column in self._columns)
        return Entry._make([self._labels[row].as_py(), *values, n_below or 0, False])

    def _by_key(self, head: str) -> dict[str, list[int]]:
        """The rows under a head. Those of strains have their keys as their labels."""
        key = _KEYS.get(head.partition(" ")[0], key_of) if " " in head else key_of
        rows: dict[str, list[int]] = {}
        for row, label in self._labelled(head):
            rows.setdefault(key(label), []).append(row)
        return rows

    def _group_of(self, head: str) -> Group:
        rows = {key: list[int]() for key in self._usual_keys.get(head, ())} | self._by_key(head)
        prefixes, longer = set[str](), set(rows)
        while longer := {key.rpartition(" ")[0] for key in longer if " " in key}:
            prefixes |= longer
        return Group(rows, prefixes)


def _reader(column: pa.Array) -> Callable[[int], Any]:
    """A function from a row to its value, without Arrow's scalars, which are slow. It gives None for a zero."""
    if pa.types.is_dictionary(column.type):
        values, codes = [*column.dictionary.to_pylist(), None], memoryview(column.indices.fill_null(-1).to_numpy())
        return lambda row: values[codes[row]]
    numbers = memoryview(column.fill_null(0).to_numpy())
    return lambda row: numbers[row] or None
