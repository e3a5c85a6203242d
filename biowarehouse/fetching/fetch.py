"""From a source's name to loaded tables."""

from collections.abc import Callable, Sequence
from contextlib import closing

from biowarehouse.errors import unknown
from biowarehouse.fetching import ledger
from biowarehouse.fetching.datasets import fetch_dataset
from biowarehouse.fetching.options import SOURCES, Listed, Options
from biowarehouse.fetching.pmc import fetch_pmc
from biowarehouse.fetching.pubmed import fetch_pubmed
from biowarehouse.fetching.species import fetch_species
from biowarehouse.fetching.transfer import FetchReport, Transfer
from biowarehouse.ingest.report import IngestError, IngestReport
from biowarehouse.progress import Reporter
from biowarehouse.remote.client import Client
from biowarehouse.store.connection import column, limit_memory
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot

_BY_SOURCE = {"pmc": fetch_pmc, "pubmed": fetch_pubmed, "species": fetch_species}


class FetchError(IngestError):
    """Some files could not be downloaded or read. Everything else has been loaded; `report` says what."""

    def __str__(self) -> str:
        shown = "".join(f"\n  {failure}" for failure in self.report.failures[:10])
        return f"{len(self.report.failures):,} could not be downloaded or read; the rest is loaded:{shown}"


def fetch(
    source: str,
    folder: Folder,
    ingest: Callable[..., IngestReport],
    reporter: Reporter,
    *,
    release: str | int | None = None,
    name: str | None = None,
    ontology: str | None = None,
    subset: str | None = None,
    mesh: str | Sequence[str] = (),
    query: str | None = None,
    ids: Listed | None = None,
    all: bool = False,
    license: str | Sequence[str] = (),
    species: Listed | None = None,
    labels: str | None = None,
    limit: int | None = None,
    refresh: bool = False,
    dry_run: bool = False,
    keep: bool = False,
    confirm: Callable[[], bool] | None = None,
    **mistaken: object,
) -> FetchReport:
    """The options are the command's; see docs/fetch.md. `ids` and `species` are a file, or the items themselves.

    `confirm` is asked before a large download. Without it, nothing is asked.
    """
    options = Options(
        source,
        release=None if release is None else str(release),
        name=name,
        ontology=ontology,
        subset=subset,
        mesh=(mesh,) if isinstance(mesh, str) else tuple(mesh),
        query=query,
        ids=ids,
        all=all,
        license=(license,) if isinstance(license, str) else tuple(license),
        species=species,
        labels=labels,
        limit=limit,
        refresh=refresh,
    )
    for option in mistaken:
        raise unknown(f"option of fetch {source}", option, [*SOURCES[source], "dry_run", "keep", "confirm"])
    report = FetchReport(is_dry_run=dry_run)
    with closing(Client()) as client, Snapshot(folder) as own:
        limit_memory(own.db)
        transfer = Transfer(own, client, reporter, ingest, keep, confirm, report)
        _BY_SOURCE.get(source, fetch_dataset)(transfer, options)
        transfer.remark_on_skipped()
        ledger.write_log(transfer, source)
        if report.loaded and (stale := column(transfer.current().db, "SELECT run FROM meta.runs WHERE stale")):
            transfer.remark("Runs that are stale", sorted(stale))
    if report.failures:
        raise FetchError(report)
    return report
