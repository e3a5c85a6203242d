"""MeSH descriptors and supplementary concepts: XML, the ASCII files, and the two layouts of tree file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa
from pygixml import XMLNode

from biowarehouse.errors import FormatError
from biowarehouse.formats.arrow_rows import table_from_tuples
from biowarehouse.formats.tables import Row
from biowarehouse.formats.xml import text_at, texts_at

TAGS = {"DescriptorRecordSet": ("DescriptorRecord",), "SupplementalRecordSet": ("SupplementalRecord",)}

_IS_TREE_NUMBER = re.compile(r"[A-Z]\d\d(?:\.\d{3})*").fullmatch
_IS_UI = re.compile(r"D\d{6}(?:\d{3})?").fullmatch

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
    match = re.search(r"(?<!\d)((?:19|20)\d\d)", filename) or re.search(r"<!DOCTYPE[^>]*?(20\d\d)\d{4}", head)
    return int(match[1]) if match else 0


def read_entry(node: XMLNode) -> Entry:
    ui, name = _ui(node), _name(node)
    if not ui or not name:
        raise FormatError("the record lacks its identifier or its name; fetch the file again")
    terms = [term for term in _entry_terms(node) if term != name]
    return Entry(ui, name, _tree_numbers(node), terms, [target.lstrip("*") for target in _mapped_to(node)])


def is_ascii(head: str) -> bool:
    return head.lstrip().startswith("*NEWRECORD")


def _tree_entry(cells: list[str]) -> tuple[str | None, str, str] | None:
    """Identifier, name and tree number, in whichever columns they are."""
    numbers = list(filter(_IS_TREE_NUMBER, cells))
    names = [cell for cell in cells if cell and cell not in numbers and not _IS_UI(cell)]
    return (next(filter(_IS_UI, cells), None), names[0], numbers[0]) if len(numbers) == 1 and names else None


def is_tree(filename: str, top: list[list[str]]) -> bool:
    """A tree file starts at A01 or has NLM's file name. A user's list of a few terms is not taken for a release."""
    entries = [entry for cells in top if len(cells) <= 3 and (entry := _tree_entry(cells))]
    if 2 * len(entries) <= len(top):
        return False
    starts = [number[:4] for _, _, number in entries[:2]] == ["A01", "A01."]
    return starts or bool(re.match(r"(?i)mtrees\d{4}|\d{4}meshtree", filename))


def read_tree(rows: Iterable[Row]) -> list[Entry]:
    """Read `name;tree number` rows, or rows of tree number, identifier and name."""
    numbers: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for line, cells in rows:
        if entry := _tree_entry(cells):
            numbers[entry[:2]].append(entry[2])
        elif numbers:  # Before the first entry, it is a title or a header.
            raise FormatError(f"line {line}: {cells} is not a name and a tree number; fetch the file again")
    if not numbers:
        raise FormatError("it holds no MeSH tree numbers; check what the file is")
    return [Entry(ui, name, tree_numbers) for (ui, name), tree_numbers in numbers.items()]


def read_ascii(lines: Iterable[str]) -> list[Entry]:
    records: list[dict[str, list[str]]] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line == "*NEWRECORD":
            records.append(defaultdict(list))
        key, _, value = line.partition(" = ")
        if key in ("UI", "MH", "MN", "ENTRY", "PRINT ENTRY"):
            if not records:
                raise FormatError(f"line {number}: no *NEWRECORD comes before it; give a whole file of descriptors")
            records[-1][key.removeprefix("PRINT ")].append(value.partition("|")[0])
    for number, record in enumerate(records, 1):
        if not record["UI"] or not record["MH"]:
            raise FormatError(f"record {number} lacks UI or MH; give a whole file of descriptors")
    return [Entry(record["UI"][0], record["MH"][0], record["MN"], record["ENTRY"]) for record in records]


def to_table(entries: Sequence[Entry], release: int, schema: pa.Schema) -> pa.Table:
    """Rows of `mesh_records`."""
    return table_from_tuples([(*entry, release) for entry in entries], schema)
