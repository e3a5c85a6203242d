"""OBO ontologies. Only the tags that we use are read, so a fault in any other cannot lose a term."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from biowarehouse.errors import FormatError

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(EXACT|BROAD|NARROW|RELATED)?')
_TRAILING = re.compile(r"(?<!\\)(?: ! .*| \{[\w:/.#-]+=.*\}\s*)$")
_OLD_SYNONYMS = {f"{scope.lower()}_synonym": scope for scope in ("EXACT", "BROAD", "NARROW", "RELATED")}
_LINKS = ("is_a", "relationship", "intersection_of")
# Links that are not plain parents: a general class inclusion (GCI) holds only in a context, and all_only or a
# cardinality of 0 means "only" or "none", where an ordinary link means "some".
_CONDITION = re.compile(
    r"""(?x) [^!{]*+ \{ (?: (?: "(?:[^"\\]|\\.)*+" | [^"}] )*? , )? \s*
    (?: gci_(?:relation|filler|predicate) \s*= | all_only \s*=\s* "?true | (?:maxC|c)ardinality \s*=\s* "?0\b )"""
)
_TERMS_PER_BATCH = 20_000

Stanza = dict[str, list[str]]


class OboFile(NamedTuple):
    terms: pa.Table
    unused: Counter[str]  # What was left out on purpose, by its description.
    problems: list[str]


def is_obo(head: str) -> bool:
    return bool(re.match(r"\s*(?:!.*\s+)*format-version:", head) or re.search(r"(?m)^\[Term\]\s+id:", head))


def read_terms(lines: Iterable[str], ontology: str, schema: pa.Schema) -> OboFile:
    """`ontology` names the ontology, and `schema` is that of the table `ontology_terms`."""
    stanzas, unused, problems = _stanzas(lines), Counter[str](), []
    header = _tags(next(stanzas)[2])
    terms: dict[str, str] = defaultdict(str)  # Kept as text: parsed, NCBITaxon's terms would take gigabytes.
    for line, kind, stanza_lines in stanzas:
        if kind.lower() != "[term]":
            unused[f"{kind[:20]} stanzas, which are no terms"] += 1
        elif ids := _words(_tags(text for text in stanza_lines if text.startswith("id"))["id"]):
            unconditional = [text for text in stanza_lines if not (text.startswith(_LINKS) and _CONDITION.match(text))]
            unused["links that hold only under a condition"] += len(stanza_lines) - len(unconditional)
            terms[ids[0][0]] += "\n".join(
                [*unconditional, ""]
            )  # The format lets a term be spread over several stanzas.
        else:
            problems.append(f"line {line}: a term without an id; add one, or remove the term")
    if not terms:
        raise FormatError(problems[0] if problems else "it has no [Term] stanza, so it is not an OBO ontology")
    unused["imports of other ontologies, which can be loaded beside it"] = len(header["import"])
    shared = {"ontology": ontology, "release": _release(header)}
    namespace = next(iter(header["default-namespace"]), None)
    rows = (shared | _term(key, _tags(text.split("\n")), namespace) for key, text in terms.items())
    batches = [pa.Table.from_pylist(batch, schema) for batch in iter(lambda: list(islice(rows, _TERMS_PER_BATCH)), [])]
    return OboFile(pa.concat_tables(batches), +unused, problems)


def _stanzas(lines: Iterable[str]) -> Iterator[tuple[int, str, list[str]]]:
    """The line number, heading and lines of each stanza, the header first."""
    start, kind, stanza_lines = 1, "header", list[str]()
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("["):
            yield start, kind, stanza_lines
            start, kind, stanza_lines = number, line.partition("!")[0].strip(), []
        elif line:
            stanza_lines.append(line)
    yield start, kind, stanza_lines


def _tags(lines: Iterable[str]) -> Stanza:
    stanza: Stanza = defaultdict(list)
    for line in lines:
        tag, _, value = line.partition(":")
        stanza[tag.rstrip()].append(value.strip())
    return stanza


def _release(header: Stanza) -> str | None:
    if match := re.search(r"\d{4}-\d\d-\d\d", " ".join(header["data-version"])):
        return match[0]
    match = re.search(r"(\d\d):(\d\d):(\d{4})", " ".join(header["date"]))
    return f"{match[3]}-{match[2]}-{match[1]}" if match else None


def _words(values: list[str]) -> list[list[str]]:
    """Each value's words, before its modifiers and its comment."""
    return [words for value in values if (words := value.partition("!")[0].partition("{")[0].split())]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "ntW" else match[1], text) if "\\" in text else text


def _term(concept_id: str, stanza: Stanza, namespace: str | None) -> dict[str, Any]:
    def first_words(tag: str) -> list[str]:
        return list(dict.fromkeys(words[0] for words in _words(stanza[tag])))

    synonyms = [
        {"text": _unescaped(match[1]), "scope": match[2] or _OLD_SYNONYMS.get(tag, "RELATED")}
        for tag in ("synonym", *_OLD_SYNONYMS)
        for match in map(_QUOTED.match, stanza.get(tag, ()))
        if match
    ]
    replacements = first_words("replaced_by")
    return {
        "concept_id": concept_id,
        "name": next((_unescaped(_TRAILING.sub("", name)) for name in stanza["name"]), None),
        "namespace": next(iter(first_words("namespace")), namespace),
        "obsolete": "true" in first_words("is_obsolete"),
        "definition": next((_unescaped(match[1]) for match in map(_QUOTED.match, stanza["def"]) if match), None),
        "synonyms": synonyms,
        "parents": first_words("is_a"),
        "genus": [words[0] for words in _words(stanza["intersection_of"]) if len(words) == 1],
        "part_of": [words[-1] for words in _words(stanza["relationship"]) if words[0] in ("part_of", "BFO:0000050")],
        "alt_ids": first_words("alt_id"),
        "replaced_by": replacements[0] if len(replacements) == 1 else None,
    }
