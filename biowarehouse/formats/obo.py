"""OBO ontologies. Only the tags that we use are read, so a fault in any other cannot lose a term."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from biowarehouse.errors import FormatError

_TEXTS = pa.list_(pa.string())
_TERMS = pa.schema(
    [(name, pa.string()) for name in ("ontology", "release", "concept_id", "name", "namespace")]
    + [("obsolete", pa.bool_()), ("definition", pa.string())]
    + [("synonyms", pa.list_(pa.struct([("text", pa.string()), ("scope", pa.string())])))]
    + [(name, _TEXTS) for name in ("parents", "genus", "part_of", "alt_ids")]
    + [("replaced_by", pa.string())]
)
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(EXACT|BROAD|NARROW|RELATED)?')
_TRAILING = re.compile(r"(?<!\\)(?: ! .*| \{[\w:]+=.*\}\s*)$")
_OLD_SYNONYMS = {f"{scope.lower()}_synonym": scope for scope in ("EXACT", "BROAD", "NARROW", "RELATED")}

Stanza = dict[str, list[str]]


def is_obo(head: str) -> bool:
    return bool(re.match(r"\s*(?:!.*\s+)*format-version:", head) or re.search(r"(?m)^\[Term\]\s+id:", head))


def read_terms(lines: Iterable[str], ontology: str) -> pa.Table:
    stanzas = _stanzas(lines)
    _, _, header = next(stanzas)
    terms: dict[str, Stanza] = {}
    for line, kind, stanza in stanzas:
        if kind == "[Term]":
            if not _words(stanza["id"]):
                raise FormatError(f"line {line}: a term without an id; add one, or remove the term")
            merged = terms.setdefault(_words(stanza["id"])[0][0], stanza)
            if merged is not stanza:  # The format lets a term be spread over several stanzas.
                for tag, values in stanza.items():
                    merged[tag] += values
    if not terms:
        raise FormatError("it has no [Term] stanza, so it is not an OBO ontology")
    shared = {"ontology": ontology, "release": _release(header)}
    namespace = next(iter(header["default-namespace"]), None)
    return pa.Table.from_pylist([shared | _term(key, stanza, namespace) for key, stanza in terms.items()], _TERMS)


def _stanzas(lines: Iterable[str]) -> Iterator[tuple[int, str, Stanza]]:
    start, kind = 1, "header"
    stanza: Stanza = defaultdict(list)
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("["):
            yield start, kind, stanza
            start, kind, stanza = number, line.partition("!")[0].strip(), defaultdict(list)
        else:
            tag, _, value = line.partition(":")
            stanza[tag].append(value.strip())
    yield start, kind, stanza


def _release(header: Stanza) -> str | None:
    if found := re.search(r"\d{4}-\d\d-\d\d", " ".join(header["data-version"])):
        return found[0]
    found = re.search(r"(\d\d):(\d\d):(\d{4})", " ".join(header["date"]))
    return f"{found[3]}-{found[2]}-{found[1]}" if found else None


def _words(values: list[str]) -> list[list[str]]:
    """Each value's words, before its modifiers and its comment."""
    return [words for value in values if (words := value.partition("!")[0].partition("{")[0].split())]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "ntW" else found[1], text) if "\\" in text else text


def _term(concept_id: str, stanza: Stanza, namespace: str | None) -> dict[str, Any]:
    def firsts(tag: str) -> list[str]:
        return list(dict.fromkeys(words[0] for words in _words(stanza[tag])))

    synonyms = [
        {"text": _unescaped(found[1]), "scope": found[2] or _OLD_SYNONYMS.get(tag, "RELATED")}
        for tag in ("synonym", *_OLD_SYNONYMS)
        for found in map(_QUOTED.match, stanza.get(tag, ()))
        if found
    ]
    replacements = firsts("replaced_by")
    return {
        "concept_id": concept_id,
        "name": next((_unescaped(_TRAILING.sub("", name)) for name in stanza["name"]), None),
        "namespace": next(iter(firsts("namespace")), namespace),
        "obsolete": "true" in firsts("is_obsolete"),
        "definition": next((_unescaped(found[1]) for found in map(_QUOTED.match, stanza["def"]) if found), None),
        "synonyms": synonyms,
        "parents": firsts("is_a"),
        "genus": [words[0] for words in _words(stanza["intersection_of"]) if len(words) == 1],
        "part_of": [words[-1] for words in _words(stanza["relationship"]) if words[0] in ("part_of", "BFO:0000050")],
        "alt_ids": firsts("alt_id"),
        "replaced_by": replacements[0] if len(replacements) == 1 else None,
    }
