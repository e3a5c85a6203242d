"""Which papers a user means: those of a search, or of a list."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import product
from os import PathLike
from pathlib import Path
from typing import TypeVar

import numpy as np

from biowarehouse.errors import FormatError, SettingError, unknown
from biowarehouse.fetching import datasets, ledger
from biowarehouse.fetching.options import Listed, Options
from biowarehouse.fetching.transfer import Transfer, chunks, counted
from biowarehouse.formats import identifiers, tables
from biowarehouse.formats.streams import members
from biowarehouse.jobs.subsets import look_up_mesh
from biowarehouse.remote.addresses import address, public
from biowarehouse.remote.client import ServiceError
from biowarehouse.remote.eutils import IDS_A_REQUEST, EUtilities
from biowarehouse.remote.search import Clause, Ids, Search, list_hits, term_of
from biowarehouse.store.connection import column, rows

T = TypeVar("T")

HEADINGS_A_SEARCH = 200

_IN_BUCKET = "open_access[Filter] OR author_manuscript[Filter]"
_HEADERS = {"pmcid": "PMC", "pmc": "PMC", "accessionid": "PMC", "pmid": "PMID", "pubmedid": "PMID"}
_ID = re.compile(r"(?i)\s*(?:pmc:)?(PMC|PMID|pubmed)?:?\s*(\d+(?:\.\d+)?)\s*")
_NARROWER = """SELECT ui, name FROM stored.mesh WHERE list_has_any(ancestors, ?::VARCHAR[]) ORDER BY ui, name"""

Heading = tuple[str | None, str]
"""A MeSH term's identifier, if it has one, and its name."""


@dataclass(frozen=True)
class Selection:
    ids: Ids  # In the source's database.
    terms: Sequence[str] = ()  # The searches that gave them.
    listed_pmids: Sequence[int] = ()  # For PMC, the papers that a list gave by PMID.
    is_lower_bound: bool = False  # For a dry run that has no MeSH to find the narrower terms in.


def select(transfer: Transfer, eutils: EUtilities, options: Options) -> Selection:
    """MeSH is fetched if none is loaded."""
    if options.ids is not None:
        listed = _listed(transfer, eutils, options, options.ids)
        datasets.ensure(transfer, "mesh", is_needed=False)
        return listed
    if options.subset:
        valid = column(transfer.current().db, "SELECT DISTINCT subset FROM subset_descriptors ORDER BY 1")
        if options.subset not in valid:
            raise SettingError(f"{unknown('built-in subset', options.subset, valid)} For other terms, use --mesh.")
    # PubMed's search includes the narrower MeSH terms. PMC's is not documented to, so we name each of them.
    needs_tree = options.source == "pmc" and bool(options.subset or options.mesh)
    has_mesh = datasets.ensure(transfer, "mesh", is_needed=needs_tree)
    searches = _searches(transfer, options, has_mesh)
    terms = list(map(term_of, searches))
    shown = f"{textwrap.shorten(terms[0], 300)}{f', in {len(terms)} searches' if terms[1:] else ''}"
    transfer.reporter.note(f"Searching for {shown}")
    with transfer.waiting("Searching") as progress:
        listing = list_hits(eutils, options.source, searches, options.limit, progress)
    for term, error in listing.failures:
        transfer.fail(f"The search {term}", error)
    lacks_tree = needs_tree and not has_mesh
    hits = f"{'at least ' * (listing.is_lower_bound or lacks_tree)}{counted(listing.count, 'hit')}"
    taken = f"; {len(listing.ids):,} taken" if len(listing.ids) < listing.count else ""
    transfer.remark(f"The search has {hits}{taken}.")
    if lacks_tree:
        transfer.remark("Papers under narrower MeSH terms are not counted yet. For their size, run fetch mesh first.")
    if listing.unused_terms:
        transfer.remark("MeSH terms that PMC has no article under", listing.unused_terms)
    return Selection(listing.ids, () if listing.failures else terms, is_lower_bound=lacks_tree)


def first(transfer: Transfer, items: Sequence[T], limit: int | None, noun: str) -> Sequence[T]:
    """The items within `--limit`. The report counts the others."""
    if limit and len(items) > limit:
        transfer.remark(f"Beyond --limit: {counted(len(items) - limit, noun)}.")
    return items[:limit]


def record_searches(transfer: Transfer, source: str, terms: Sequence[str]) -> None:
    row = {"source": source, "release": f"{datetime.now(UTC):%Y-%m-%d}", "address": public(address("eutils"))}
    ledger.append(transfer, source, "releases", [row | {"query": term} for term in terms])


def _searches(transfer: Transfer, options: Options, has_mesh: bool) -> list[Search]:
    """Searches whose hits together are the papers that meet every option. After Baćac (2017), section 3.2."""
    db, groups = transfer.current().db, []
    if options.subset:  # By their present names, which are the ones that the service knows.
        listed = """SELECT ui, coalesce(now.name, subset_descriptors.name)
            FROM subset_descriptors LEFT JOIN mesh_descriptors AS now USING (ui) WHERE subset = ? ORDER BY ui"""
        groups.append(rows(db, listed, options.subset))
    if options.mesh:
        groups.append(look_up_mesh(db, options.mesh) if has_mesh else [(None, term) for term in options.mesh])
    is_expanded = options.source == "pmc" and has_mesh
    if is_expanded:
        groups = [[*group, *rows(db, _NARROWER, [ui or name for ui, name in group])] for group in groups]
    alternatives = [_heading_clauses(group, may_be_unused=is_expanded) for group in groups]
    if options.query:
        alternatives.append([Clause(options.query)])
    if codes := options.license_codes():
        filters = (
            "author_manuscript" if code == "TDM" else f"{code.lower().replace(' ', '_')}_license" for code in codes
        )
        alternatives.append([Clause(" OR ".join(f"{name}[Filter]" for name in filters))])
    if options.source == "pmc":
        alternatives.append([Clause(_IN_BUCKET)])
    return list(product(*alternatives))


def _heading_clauses(headings: Sequence[Heading], may_be_unused: bool) -> list[Clause]:
    quoted = ((ui or "D", '"{}"'.format(name.replace('"', " "))) for ui, name in headings)
    terms = dict.fromkeys(f"{name}[{'Supplementary Concept' if ui[0] == 'C' else 'MeSH'}]" for ui, name in quoted)
    return [Clause(" OR ".join(some), may_be_unused) for some in chunks(list(terms), HEADINGS_A_SEARCH)]


def _listed(transfer: Transfer, eutils: EUtilities, options: Options, given: Listed) -> Selection:
    """The first papers of a list, each once."""
    database = options.source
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
    wanted = first(transfer, list(listed), options.limit, "identifier")
    pmids = [number for kind, number in wanted if kind == "PMID"]
    if database == "pubmed":
        return Selection(np.array(pmids, np.int64))
    ids = [number for kind, number in wanted if kind == "PMC"] + _in_pmc(transfer, eutils, pmids)
    if n_repeats := len(ids) - len(set(ids)):
        transfer.remark(f"Listed by both PMCID and PMID: {counted(n_repeats, 'article')}.")
    return Selection(np.array(list(dict.fromkeys(ids)), np.int64), listed_pmids=pmids)


def _in_pmc(transfer: Transfer, eutils: EUtilities, pmids: Sequence[int]) -> list[int]:
    """The numbers of the PMCIDs of those papers that PMC has."""
    ids, n_absent = [], 0
    pending = chunks(pmids, IDS_A_REQUEST)
    while pending:
        page = pending.pop(0)
        hits = eutils.searches.isolate(partial(eutils.by_pmid, "pmc", page))
        if not isinstance(hits, ServiceError):
            ids += sorted(hits)
            n_absent += max(0, len(page) - len(hits))
        elif len(page) > 1:  # A single PMID may be the cause.
            pending[:0] = [page[: len(page) // 2], page[len(page) // 2 :]]
        else:
            transfer.fail(f"PMID {page[0]}", hits)
    if n_absent:
        transfer.remark(f"PMIDs that have no article in PMC: {n_absent:,}.")
    return ids


def _cells(given: Listed, database: str) -> Iterator[tuple[str, str, str | None]]:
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
