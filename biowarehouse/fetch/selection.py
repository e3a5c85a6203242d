"""Which papers a user means: those of a search, or of a list."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import product

import numpy as np

from biowarehouse import sql_files
from biowarehouse.errors import SettingError, unknown
from biowarehouse.fetch import id_lists, ledger, prerequisites
from biowarehouse.fetch.options import FileOrItems
from biowarehouse.fetch.services.addresses import EUTILS, without_credentials
from biowarehouse.fetch.services.client import ServiceError
from biowarehouse.fetch.services.eutils import IDS_PER_REQUEST, EUtilities
from biowarehouse.fetch.services.search import Clause, Ids, Search, list_hits, term_of
from biowarehouse.fetch.sources.literature import PaperSource
from biowarehouse.fetch.sources.releases import Mesh
from biowarehouse.fetch.transfer import Transfer, chunks, counted
from biowarehouse.query.subsets import look_up_mesh
from biowarehouse.store.connection import column, rows

HEADINGS_PER_SEARCH = 200

Heading = tuple[str | None, str]
"""A MeSH term's identifier, if it has one, and its name."""


@dataclass(frozen=True)
class Selection:
    ids: Ids  # In the source's database.
    terms: Sequence[str] = ()  # The searches that gave them.
    listed_pmids: Sequence[int] = ()  # For PMC, the papers that a list gave by PMID.
    is_lower_bound: bool = False  # For a dry run that has no MeSH to find the narrower terms in.


def select(source: PaperSource, transfer: Transfer, eutils: EUtilities) -> Selection:
    """Resolve a search or a list to identifiers. MeSH is fetched first if none is loaded."""
    if source.ids is not None:
        listed = _select_listed(source, transfer, eutils, source.ids)
        prerequisites.ensure(transfer, Mesh(), is_needed=False)
        return listed
    if source.subset:
        valid = column(transfer.current().db, "SELECT DISTINCT subset FROM subset_descriptors ORDER BY 1")
        if source.subset not in valid:
            raise SettingError(f"{unknown('built-in subset', source.subset, valid)} For other terms, use --mesh.")
    # PubMed's search includes the narrower MeSH terms. PMC's is not documented to, so we name each of them.
    needs_tree = source.key == "pmc" and bool(source.subset or source.mesh)
    has_mesh = prerequisites.ensure(transfer, Mesh(), is_needed=needs_tree)
    searches = _searches(source, transfer, has_mesh)
    terms = list(map(term_of, searches))
    shown = f"{textwrap.shorten(terms[0], 300)}{f', in {len(terms)} searches' if terms[1:] else ''}"
    transfer.reporter.note(f"Searching for {shown}")
    with transfer.progress("Searching") as progress:
        listing = list_hits(eutils, source.key, searches, source.limit, progress)
    for term, error in listing.failures:
        transfer.fail(f"The search {term}", error)
    lacks_tree = needs_tree and not has_mesh
    hits = f"{'at least ' * (listing.is_lower_bound or lacks_tree)}{counted(listing.count, 'hit')}"
    taken = f"; {len(listing.ids):,} taken" if len(listing.ids) < listing.count else ""
    transfer.remark(f"The search has {hits}{taken}.")
    if lacks_tree:
        transfer.remark("Papers under narrower MeSH terms are not counted yet. For their size, run fetch mesh first.")
    if listing.unused_terms:
        transfer.remark("MeSH terms that NCBI has no paper under", listing.unused_terms)
    return Selection(listing.ids, () if listing.failures else terms, is_lower_bound=lacks_tree)


def release_rows(source: str, terms: Sequence[str]) -> list[ledger.Row]:
    """The rows of `releases` that record searches."""
    row = {"source": source, "release": f"{datetime.now(UTC):%Y-%m-%d}", "address": without_credentials(EUTILS.url())}
    return [row | {"query": term} for term in terms]


def _searches(source: PaperSource, transfer: Transfer, has_mesh: bool) -> list[Search]:
    """Searches whose hits together are the papers that meet every option. After Baćac (2017), section 3.2."""
    db, groups = transfer.current().db, []
    if source.subset:
        groups.append(rows(db, sql_files.load(__file__, "subset_headings"), subset=source.subset))
    if source.mesh:
        groups.append(look_up_mesh(db, source.mesh) if has_mesh else [(None, term) for term in source.mesh])
    if source.key == "pmc" and has_mesh:
        narrower = sql_files.load(__file__, "narrower_headings")
        groups = [[*group, *rows(db, narrower, roots=[ui or name for ui, name in group])] for group in groups]
    are_valid = has_mesh or not source.mesh  # Without MeSH, only NCBI can notice a misspelt term.
    alternatives = [_heading_clauses(group, may_be_unused=are_valid) for group in groups]
    if source.query:
        alternatives.append([Clause(source.query)])
    alternatives += [[Clause(condition)] for condition in source.search_filters()]
    return list(product(*alternatives))


def _heading_clauses(headings: Sequence[Heading], may_be_unused: bool) -> list[Clause]:
    quoted = ((ui or "D", '"{}"'.format(name.replace('"', " "))) for ui, name in headings)
    terms = dict.fromkeys(f"{name}[{'Supplementary Concept' if ui[0] == 'C' else 'MeSH'}]" for ui, name in quoted)
    return [Clause(" OR ".join(some), may_be_unused) for some in chunks(list(terms), HEADINGS_PER_SEARCH)]


def _select_listed(source: PaperSource, transfer: Transfer, eutils: EUtilities, given: FileOrItems) -> Selection:
    wanted = transfer.within_limit(id_lists.read(transfer, given, source.key), source.limit, "identifier")
    pmids = [number for kind, number in wanted if kind == "PMID"]
    if source.key == "pubmed":
        return Selection(np.array(pmids, np.int64))
    ids = [number for kind, number in wanted if kind == "PMC"] + _in_pmc(transfer, eutils, pmids)
    if n_repeats := len(ids) - len(set(ids)):
        transfer.remark(f"Listed by both PMCID and PMID: {counted(n_repeats, 'article')}.")
    return Selection(np.array(list(dict.fromkeys(ids)), np.int64), listed_pmids=pmids)


def _in_pmc(transfer: Transfer, eutils: EUtilities, pmids: Sequence[int]) -> list[int]:
    """The numbers of the PMCIDs of those papers that PMC has."""
    ids, n_absent = [], 0
    pending = chunks(pmids, IDS_PER_REQUEST)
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
