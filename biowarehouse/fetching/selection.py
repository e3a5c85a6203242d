"""Which papers a user means: those of a search, or of a list."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

import numpy as np

from biowarehouse.errors import FormatError, SettingError, unknown
from biowarehouse.fetching import datasets, ledger
from biowarehouse.fetching.options import Listed, Options
from biowarehouse.fetching.transfer import Transfer, chunks, counted
from biowarehouse.formats import identifiers, tables
from biowarehouse.formats.streams import members
from biowarehouse.jobs.subsets import look_up_mesh
from biowarehouse.remote.addresses import address, public
from biowarehouse.remote.eutils import IDS_A_REQUEST, EUtilities
from biowarehouse.remote.search import Ids, all_ids
from biowarehouse.store.connection import column, rows

_IN_BUCKET = "(open_access[Filter] OR author_manuscript[Filter])"
_HEADERS = {"pmcid": "PMC", "pmc": "PMC", "accessionid": "PMC", "pmid": "PMID", "pubmedid": "PMID"}
_ID = re.compile(r"(?i)\s*(?:pmc:)?(PMC|PMID|pubmed)?:?\s*(\d+(?:\.\d+)?)\s*")


def select(transfer: Transfer, eutils: EUtilities, options: Options) -> tuple[Ids, str | None]:
    """The ids in the source's database, and the search that gave them. MeSH is fetched if none is loaded."""
    if options.ids is not None:
        ids = _listed(transfer, eutils, options.source, options.ids)[: options.limit]
        datasets.ensure(transfer, "mesh")
        return ids, None
    term = _search_term(transfer, options)
    transfer.reporter.note(f"Searching for {term}")
    with transfer.waiting("Searching") as progress:
        ids, count = all_ids(eutils, options.source, term, options.limit, transfer.reporter.note, progress)
    transfer.remark(f"The search has {counted(count, 'hit')}{f'; {len(ids):,} taken' if len(ids) < count else ''}.")
    return ids, term


def record_search(transfer: Transfer, source: str, term: str | None) -> None:
    if term and not transfer.report.is_dry_run:
        row = {"source": source, "release": f"{datetime.now(UTC):%Y-%m-%d}", "query": term}
        ledger.append(transfer, source, "releases", [row | {"address": public(address("eutils"))}])


def _search_term(transfer: Transfer, options: Options) -> str:
    """In the form of Baćac (2017), section 3.2. Whatever is given must all hold."""
    groups = []
    if options.subset:
        valid = column(transfer.current().db, "SELECT DISTINCT subset FROM subset_descriptors ORDER BY 1")
        if options.subset not in valid:
            raise SettingError(f"{unknown('built-in subset', options.subset, valid)} For other terms, use --mesh.")
    has_mesh = datasets.ensure(transfer, "mesh")
    db = transfer.current().db
    if options.subset:  # By their present names, which are the ones that the service knows.
        listed = """SELECT ui, coalesce(now.name, subset_descriptors.name)
            FROM subset_descriptors LEFT JOIN mesh_descriptors AS now USING (ui) WHERE subset = ? ORDER BY ui"""
        groups.append(_headings(rows(db, listed, options.subset)))
    if options.mesh and has_mesh:
        groups.append(_headings(look_up_mesh(db, options.mesh)))
    elif options.mesh:
        groups.append(_headings([(None, term) for term in options.mesh]))
    groups += [options.query] if options.query else []
    if codes := options.license_codes():
        filters = (
            "author_manuscript" if code == "TDM" else f"{code.lower().replace(' ', '_')}_license" for code in codes
        )
        groups.append(" OR ".join(f"{name}[Filter]" for name in filters))
    return " AND ".join([f"({group})" for group in groups] + [_IN_BUCKET] * (options.source == "pmc"))


def _headings(found: list[tuple[str | None, str]]) -> str:
    quoted = ((ui or "D", '"{}"'.format(name.replace('"', " "))) for ui, name in found)
    return " OR ".join(f"{name}[{'Supplementary Concept' if ui[0] == 'C' else 'MeSH'}]" for ui, name in quoted)


def _listed(transfer: Transfer, eutils: EUtilities, database: str, given: Listed) -> Ids:
    """In the order of the list, each once. For PMC, any that are given by PMID come last."""
    found: dict[str, dict[int, None]] = {"PMC": {}, "PMID": {}}
    for place, cell, kind in _cells(given, database):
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
        found[kind or "PMID"][int(number[3:])] = None
    if not any(found.values()):
        raise SettingError("The list has no identifiers.")
    if database == "pubmed":
        return np.array(list(found["PMID"]), np.int64)
    in_pmc = [hit for some in chunks(list(found["PMID"]), IDS_A_REQUEST) for hit in eutils.by_pmid("pmc", some)]
    if len(in_pmc) < len(found["PMID"]):
        transfer.remark(f"PMIDs that have no article in PMC: {len(found['PMID']) - len(in_pmc):,}.")
    return np.array(list(found["PMC"] | dict.fromkeys(in_pmc)), np.int64)


def _cells(given: Listed, database: str) -> Iterator[tuple[str, str, str | None]]:
    """Each identifier's place and text, and the kind that its column's header gives it."""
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
                yield from ((f"{path}, line {line}", *pair) for pair in filled[:1])
            return
    for line, cells in lines:
        yield from ((f"{path}, line {line}", cell, None) for cell in cells if cell)
