"""Read the user's list of PMCIDs and PMIDs."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from biowarehouse.errors import FormatError, SettingError
from biowarehouse.fetch.options import FileOrItems
from biowarehouse.fetch.transfer import Transfer
from biowarehouse.formats import identifiers, tables
from biowarehouse.formats.streams import members

_HEADERS = {"pmcid": "PMC", "pmc": "PMC", "accessionid": "PMC", "pmid": "PMID", "pubmedid": "PMID"}
_ID = re.compile(r"(?i)\s*(?:pmc:)?(PMC|PMID|pubmed)?:?\s*(\d+(?:\.\d+)?)\s*")


def read(transfer: Transfer, given: FileOrItems, database: str) -> list[tuple[str, int]]:
    """Each identifier once, in order, as its kind (PMC or PMID) and its number."""
    listed: dict[tuple[str, int], None] = {}
    for place, cell, kind in _cells(given, database):
        if not cell:
            transfer.skip("Rows without an identifier", [place])
            continue
        parts = _ID.fullmatch(cell)
        number = identifiers.pmcid(parts[2]) if parts else None
        if not parts or not number:
            raise FormatError(f"{place}: {cell[:60]!r} is not a PMCID or a PMID. Correct or remove it.")
        kind = ("PMC" if parts[1].upper() == "PMC" else "PMID") if parts[1] else kind
        if kind is None and database == "pmc":
            raise FormatError(
                f"{place}: {cell} could be a PMCID or a PMID. Write PMC{cell} or PMID:{cell}, "
                "or start the file with a line that says pmcid or pmid."
            )
        if kind == "PMC" and database == "pubmed":
            raise FormatError(f"{place}: {cell} is a PMCID. Use fetch pmc, which brings its PubMed record too.")
        if (key := (kind or "PMID", int(number[3:]))) in listed:
            transfer.skip("Repeats in the list", [cell])
        listed[key] = None
    if not listed:
        raise SettingError("The list has no identifiers.")
    return list(listed)


def _cells(given: FileOrItems, database: str) -> Iterator[tuple[str, str, str | None]]:
    """Each identifier's place and text, and the kind that its column's header gives it. A row may have none."""
    if not isinstance(given, str | PathLike):
        yield from ((f"Item {number}", str(item), None) for number, item in enumerate(given, 1))
        return
    path = Path(given).expanduser()
    try:
        with path.open("rb") as file:
            _, member = next(members(path, file), ("", FormatError("the archive is empty")))
            if isinstance(member, FormatError):
                raise member
            lines = [(line, cells) for line, cells in tables.rows(member) if not cells[0].startswith("#")]
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from error
    for at, (_, header) in enumerate(lines[:10]):
        kinds = {_HEADERS[key]: i for i, key in enumerate(map(tables.column_key, header)) if key in _HEADERS}
        if kinds:
            preferred = sorted(kinds.items(), key=lambda pair: (pair[0] == "PMC") != (database == "pmc"))
            for line, cells in lines[at + 1 :]:
                filled = [(cells[i], kind) for kind, i in preferred if cells[i:] and cells[i] not in ("", "NA")]
                yield (f"{path}, line {line}", *filled[0]) if filled else (f"{path}, line {line}", "", None)
            return
    for line, cells in lines:
        yield from ((f"{path}, line {line}", cell, None) for cell in cells if cell)
