"""MeSH descriptors and supplementary concepts: XML, the ASCII files, and the two layouts of tree file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa
from pygixml import XMLNode

from biowarehouse.errors import FormatError
from biowarehouse.formats.xml import text_at, texts_at

TAGS = {"DescriptorRecordSet": ("DescriptorRecord",), "SupplementalRecordSet": ("SupplementalRecord",)}

_TREE_NUMBER = r"[A-Z]\d\d(?:\.\d{3})*"
_TREE_LINE = re.compile(
    rf"(?P<name>[^;\t]+);(?P<number>{_TREE_NUMBER})"
    rf"|(?P<number2>{_TREE_NUMBER})\s+(?P<ui>D\d{{6}}(?:\d{{3}})?)\s+(?P<name2>.+)"
)

# Direct children only: a record embeds references to other descriptors.
_ui = text_at("DescriptorUI | SupplementalRecordUI")
_name = text_at("DescriptorName/String | SupplementalRecordName/String")
_tree_numbers = texts_at("TreeNumberList/TreeNumber")
_entry_terms = texts_at("ConceptList/Concept/TermList/Term/String")
_mapped_to = texts_at("HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")


class Entry(NamedTuple):
    ui: str | None
    name: str
    tree_numbers: Sequence[str]
    entry_terms: Sequence[str] = ()
    mapped_to: Sequence[str] = ()


def release_year(filename: str, head: str) -> int:
    """The year in the file's name, else in its DOCTYPE, else 0."""
    found = re.search(r"(?<!\d)((?:19|20)\d\d)", filename) or re.search(r"<!DOCTYPE[^>]*?(20\d\d)\d{4}", head)
    return int(found[1]) if found else 0


def read_entry(node: XMLNode) -> Entry:
    ui, name = _ui(node), _name(node)
    if not ui or not name:
        raise FormatError("the record lacks its identifier or its name; fetch the file again")
    terms = [term for term in _entry_terms(node) if term != name]
    return Entry(ui, name, _tree_numbers(node), terms, [target.lstrip("*") for target in _mapped_to(node)])


def is_text_release(head: str) -> bool:
    lines = [line.strip() for line in head.splitlines()[:20] if line.strip()]
    return lines[:1] == ["*NEWRECORD"] or sum(map(bool, map(_TREE_LINE.fullmatch, lines))) * 2 > len(lines)


def read_text_release(lines: Iterable[str]) -> list[Entry]:
    """Read `name;tree number` lines, `tree number, id, name` lines, or the ASCII format."""
    numbers: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    remaining = iter(lines)
    for line_number, line in enumerate(map(str.strip, remaining), 1):
        if line == "*NEWRECORD":
            return _read_ascii(remaining)
        if found := _TREE_LINE.fullmatch(line):
            name = (found["name"] or found["name2"]).strip().strip('"')
            numbers[found["ui"], name].append(found["number"] or found["number2"])
        elif line and numbers:  # Before the first entry, it is a title or a header.
            raise FormatError(f"line {line_number}: {line[:60]!r} is not a MeSH tree entry; fetch the file again")
    return [Entry(ui, name, found) for (ui, name), found in numbers.items()]


def _read_ascii(lines: Iterable[str]) -> list[Entry]:
    records: list[dict[str, list[str]]] = [defaultdict(list)]
    for line in map(str.strip, lines):
        if line == "*NEWRECORD":
            records.append(defaultdict(list))
        key, _, value = line.partition(" = ")
        if key in ("UI", "MH", "MN", "ENTRY", "PRINT ENTRY"):
            records[-1][key.removeprefix("PRINT ")].append(value.partition("|")[0])
    for number, record in enumerate(records, 1):
        if not record["UI"] or not record["MH"]:
            raise FormatError(f"record {number} lacks UI or MH; give a whole file of descriptors")
    return [Entry(record["UI"][0], record["MH"][0], record["MN"], record["ENTRY"]) for record in records]


def to_table(entries: Sequence[Entry], release: int) -> pa.Table:
    texts = pa.list_(pa.string())
    kinds = zip(Entry._fields, (pa.string(), pa.string(), texts, texts, texts), strict=True)
    columns = {name: pa.array([getattr(entry, name) for entry in entries], kind) for name, kind in kinds}
    return pa.table(columns | {"release": pa.array([release] * len(entries), pa.int32())})
