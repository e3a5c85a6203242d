"""The taxonomy's names, which are unpacked a head at a time as a text needs them, and our own well-known ones."""

import re
from collections import Counter, defaultdict
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.models.taxa.arrays.spelling import anglicised_genus, compact, key_of, plural, singular

NAME, SYNONYM, COMMON_NAME, ACRONYM = "name", "synonym", "common name", "acronym"

_SPECIES_OF_A_WHOLE_TAXONOMY = 100_000  # Distinct epithets.
_STRAINS_OF_A_WELL_KNOWN_SPECIES = 8
_NAMES_OF_A_NOUN = 2
_CACHED = 1 << 17
# What comes before the designation in a name. For a strain, that is up to the last rank, or else the species.
_BEFORE_DESIGNATION = {
    "strain": r"^.*\b(?:substr|str|strain|serovar|serotype|biovar|pv|bv|var|f\. sp)\.? |^\S+ \S+ (?:subsp\. \S+ )?",
    "phage": r"^.* ",
}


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


class Group(NamedTuple):
    """The names that begin with one word."""

    entries: dict[str, list[Entry]]  # By key.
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
        heads = pc.run_end_encode(table["head"].combine_chunks())
        self._ends = [0, *heads.run_ends.to_numpy().tolist()]
        self._numbers = dict(zip(heads.values.to_pylist(), range(len(heads.values)), strict=True))
        self._columns = [column.combine_chunks() for column in table.drop_columns("head").columns]
        self.is_whole = pc.sum(pc.starts_with(heads.values, "epithet ")).as_py() >= _SPECIES_OF_A_WHOLE_TAXONOMY
        """Whether a species is unlikely to be absent from it."""
        self._usual: dict[str, list[tuple[str, str]]] = defaultdict(list)  # By head.
        for name, others in _well_known().items():
            for other in others:
                self._usual[key_of(other).partition(" ")[0]].append((other, name))
        self._well_known_genera = {name.partition(" ")[0] for name in _well_known()}
        # These caches are bounded by the lexicon's size, since they are asked only for heads that it has.
        self._rows, self._listed, self._group = cache(self._read), cache(self._list), cache(self._with_usual)
        self._designations, self.species_of = cache(self._by_designation), lru_cache(_CACHED)(self._species_of)
        self.named = lru_cache(_CACHED)(self._named)

    def has_head(self, word: str) -> bool:
        return word in self._numbers or word in self._usual

    def may_be_name(self, word: str) -> bool:
        """A quick test, which every word passes that is a name or begins one."""
        numbers, usual = self._numbers, self._usual
        if word in numbers or word in usual or anglicised_genus(word):
            return True
        forms = (singular(word), word[:-1]) if word[-1:] in "se" else ()
        return any(form in numbers or form in usual for form in forms) or plural(word) in numbers

    def may_be_virus(self, name: str) -> bool:
        return f"virus {compact(name[:12])[:4]}" in self._numbers

    def group(self, word: str) -> Group:
        return self._group(word) if self.has_head(word) else _NO_GROUP

    def _named(self, key: str) -> list[Entry]:
        """Those with this key. Common names and those of viruses also match in the other number."""
        exact = self._with_key(key)
        if exact and (exact[0].species_id or exact[0].is_usual or exact[0].kind != COMMON_NAME):
            return exact
        before, space, last = key.rpartition(" ")
        for form in (singular(last), last.removesuffix("s"), plural(last)):
            found = [entry for entry in self._with_key(before + space + form) if not entry.is_latin]
            # NCBI gives "tiger sharks" and "humans" to genera, but a paper means the species.
            if len(form) > 2 and found and (not exact or found[0].species_id or found[0].is_usual):
                return found
        if exact:
            return exact
        genus = None if before else anglicised_genus(last)
        microbes = (entry for entry in self._with_key(genus or "") if entry.is_prokaryote or entry.is_virus)
        return [entry._replace(kind=COMMON_NAME) for entry in microbes if entry.kind == NAME]

    def with_epithet(self, epithet: str) -> list[Entry]:
        return self._under(f"epithet {epithet}")

    def virus(self, name: str) -> list[Entry]:
        """However its words are divided: "sheep poxvirus" is Sheeppox virus."""
        key = compact(name)
        return self._keyed(f"virus {key[:4]}", key)

    def phage(self, designation: str) -> list[Entry]:
        return self._keyed("phage all", compact(designation))

    def strain(self, parent_id: int | None, designation: str) -> list[Entry]:
        """Of a species; or of a genus, as in "Synechocystis sp. PCC 6803"."""
        return self._keyed(f"strain {parent_id}", compact(designation))

    def is_well_known(self, entry: Entry) -> bool:
        if " " not in entry.label:
            return entry.label in self._well_known_genera
        return entry.label in _well_known() or (
            entry.kind == NAME and entry.n_below >= _STRAINS_OF_A_WELL_KNOWN_SPECIES
        )

    @cached_property
    def common_name_words(self) -> tuple[set[str], set[str], set[str]]:
        """The nouns in which species' common names end, the words before them, and the names of larger groups."""
        nouns: Counter[str] = Counter()
        modifiers, groups = set(), set()
        for entry in self._under("common all"):
            *before, last = entry.label.lower().replace("-", " ").split() or [""]
            if entry.species_id:
                nouns[singular(last)] += 1
                modifiers.update(before)
            else:
                groups.add(" ".join([*before, singular(last)]))
        return {noun for noun, count in nouns.items() if count >= _NAMES_OF_A_NOUN}, modifiers, groups

    def _species_of(self, genus: str) -> dict[str, Entry]:
        """By epithet."""
        entries = self.group(genus.lower()).entries
        return {key.split()[1]: named[0] for key, named in entries.items() if key.count(" ") == 1 and named[0].is_latin}

    def _with_key(self, key: str) -> list[Entry]:
        return self.group(key.partition(" ")[0]).entries.get(key, [])

    def _under(self, head: str) -> list[Entry]:
        return self._rows(head) if head in self._numbers else []

    def _keyed(self, head: str, key: str) -> list[Entry]:
        rows = self._designations(head).get(key, ()) if head in self._numbers else ()
        return [self._entries(row, row + 1)[0] for row in rows]

    def _read(self, head: str) -> list[Entry]:
        return self._entries(*self._bounds(head))

    def _bounds(self, head: str) -> list[int]:
        return self._ends[self._numbers[head] : self._numbers[head] + 2]

    def _entries(self, start: int, end: int) -> list[Entry]:
        return list(map(Entry, *(column[start:end].to_pylist() for column in self._columns)))

    def _list(self, head: str) -> dict[str, list[Entry]]:
        entries = defaultdict(list)
        for entry in self._under(head):
            is_plain = entry.is_latin and entry.label.replace(" ", "").isalpha() and " x " not in entry.label
            entries[entry.label.lower() if is_plain else key_of(entry.label)].append(entry)
        return dict(entries)

    def _with_usual(self, head: str) -> Group:
        entries = dict(self._listed(head))
        for other, name in self._usual.get(head, ()):
            key = key_of(name)
            meant = self._listed(key.partition(" ")[0]).get(key, [])
            unlisted = Entry(name, rank="species" if " " in name else "genus")
            entry = min(meant, key=lambda entry: (entry.kind != NAME, -entry.n_below), default=unlisted)
            kind = ACRONYM if re.fullmatch(r"\S*[A-Z]\S*[A-Z\d]\S*|Mtb", other) else COMMON_NAME
            usual = entry._replace(label=other if entry.tax_id or kind == ACRONYM else name, kind=kind, is_usual=True)
            entries[key_of(other)] = [usual, *entries.get(key_of(other), ())]
        return Group(entries, {key[: space.start()] for key in entries for space in re.finditer(" ", key)})

    def _by_designation(self, head: str) -> dict[str, list[int]]:
        """The rows under a head, by their compact keys."""
        (start, end), rows = self._bounds(head), defaultdict(list)
        labels = self._columns[0][start:end]
        if before := _BEFORE_DESIGNATION.get(head.partition(" ")[0]):
            labels = pc.replace_substring_regex(labels, before, "", max_replacements=1)
        for row, label in enumerate(labels.to_pylist(), start):
            for name in label.split(" = "):
                rows[compact(name)].append(row)
        return dict(rows)
