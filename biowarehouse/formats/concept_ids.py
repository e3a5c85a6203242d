"""Concept identifiers as annotation files write them: in lists, as bare numbers, and as tmVar's variants."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

UNTYPED = "Concept"
"""The type of a mention that has none, in formats that need one."""

_NO_CONCEPT = re.compile(r"(?i)(?:\w+:)?(?:|-1?|none|null|nil|n/?a|cui-less)").fullmatch
# tmVar separates a variant's parts by bars: p|SUB|V|600|E. PubTator adds what else it knows after semicolons.
_VARIANT = r"tmVar:|HGVS:|RS#:|[cgmnpr]?\|[^|,;]*\||(?:SUB|DEL|INS|INDEL|DUP|FS)\||(?:[\w.]+:)?[cgmnpr]\.\S"
_IS_VARIANT = re.compile(_VARIANT).match
_NEXT_VARIANT = re.compile(r"\s*[,;]\s*(?=tmVar:|[cgmnpr]?\||[cgmnpr]\.\S|rs\d)")
_IS_IDENTIFIER = re.compile(r"-1?|(?:[A-Za-z][\w.]*:)?[A-Za-z_]*\d+|CVCL_\w+").fullmatch
_OBO_IRI = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z_]+)_(\d+)")
_SPECIES_OF_GENE = re.compile(r"\((?:Tax|Species):\d+\)")
_PREFIXES = {
    "NCBITaxon": r"(?:ncbi)?(?:tax(?:on|onomy)?|organismtaxon|(?:micro)?organism|species|genus|strain|bacteri(?:a|um))",
    "NCBIGene": r"(?:ncbi|entrez)?(?:gene|geneorgeneproduct|genomicregion|familyname|stargene)|entrez",
}


@lru_cache(maxsize=1 << 14)
def concept_ids(field: str, *hints: str | None) -> tuple[str, ...]:
    """The concepts in a field that may list several, or none.

    A bare number could be a gene's or a taxon's, so it gets a prefix from `hints`: its database, or its mention's type.
    """
    listed: list[str] = []
    prefix = _prefix(hints)
    for part in _parts(field.strip()):
        database, _, number = part.rpartition(":")
        if re.fullmatch(r"\*?[0-9]+", number) and ":" not in database:
            prefix = _known_prefix(database) or database or prefix  # NCBIGene:4313,4318 names its database once.
            listed.append(f"{prefix}:{number.lstrip('*')}" if prefix else part)
        elif not _NO_CONCEPT(part):
            listed.append(from_iri(part))
    return tuple(dict.fromkeys(listed))


def _parts(field: str) -> Iterable[str]:
    if _IS_VARIANT(field) or re.match(rf"rs\d+\s*[,;]\s*(?:{_VARIANT})", field):
        return _NEXT_VARIANT.split(field)
    parts: list[str] = []
    for part in map(str.strip, re.split("[|;]", _SPECIES_OF_GENE.sub("", field))):
        # A name may contain commas and spaces, so these separate only identifiers.
        pieces = re.split(r"[,+\s]+", part.strip(", "))
        parts += pieces if all(map(_IS_IDENTIFIER, pieces)) else [part]
    return parts


def _prefix(hints: Iterable[str | None]) -> str | None:
    given = [hint for hint in hints if hint and hint != UNTYPED]
    return next(filter(None, map(_known_prefix, given)), as_word(given[0]) if given else None)


def _known_prefix(name: str) -> str | None:
    key = re.sub("[^a-z]", "", name.lower()).removesuffix("id")
    return next((prefix for prefix, names in _PREFIXES.items() if re.fullmatch(names, key)), None)


def from_iri(concept_id: str) -> str:
    """An OBO Foundry address as the identifier that the ontology's OBO file has. Anything else stays as it is."""
    match = _OBO_IRI.fullmatch(concept_id)
    return f"{match[1]}:{match[2]}" if match else concept_id


def as_word(name: str) -> str:
    """A name with only the characters that every format allows in a type or a role."""
    return re.sub(r"[^\w-]", "_", name)


def concept_type(concept_id: str) -> str:
    """A type for formats that need one: the identifier's prefix."""
    return as_word(concept_id.partition(":")[0]) if ":" in concept_id else UNTYPED


class Spellings:
    """Finds a concept among known ones, when one side leaves out the prefix or some of a variant's details."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = set(known)
        self._by_accession: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for concept_id in self._known:
            prefix, accession = _split(concept_id)
            self._by_accession[accession].append((prefix, concept_id))

    def find(self, concept_id: str) -> str | None:
        """The one known concept that this can be. None if there is none, or several."""
        if concept_id in self._known:
            return concept_id
        prefix, accession = _split(concept_id)
        fitting = [known for other, known in self._by_accession.get(accession, ()) if not (prefix and other)]
        return fitting[0] if len(fitting) == 1 else None


def _split(concept_id: str) -> tuple[str, str]:
    """The prefix, which may be empty, and the part that identifies the concept within its database."""
    if match := re.search(r"RS#:(\d+)", concept_id):
        return "", f"rs{match[1]}"
    if match := re.search(r"HGVS:([^;]+)", concept_id):
        return "", match[1]
    prefix, _, accession = concept_id.rpartition(":")
    return prefix, accession
