"""Run one fetch, from a source's name to loaded tables."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from biowarehouse.fetch import ledger, sources
from biowarehouse.fetch.services.client import Client
from biowarehouse.fetch.transfer import FetchReport, Transfer
from biowarehouse.ingest.report import IngestError, IngestReport
from biowarehouse.progress import Reporter
from biowarehouse.store.connection import column, limit_memory
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot


class FetchError(IngestError):
    """Some files could not be downloaded or read. Everything else has been loaded; `report` says what."""

    def __str__(self) -> str:
        shown = "".join(f"\n  {failure}" for failure in self.report.failures[:10])
        return f"{len(self.report.failures):,} could not be downloaded or read; the rest is loaded:{shown}"


def fetch(
    key: str,
    folder: Folder,
    ingest: Callable[..., IngestReport],
    reporter: Reporter,
    /,
    *,
    confirm: Callable[[], bool] | None = None,
    **options: Any,
) -> FetchReport:
    """Fetch the source called `key`, with the options that its class declares.

    `confirm` is asked before a large download. Without it, nothing is asked.
    """
    source = sources.create(key, options)
    report = FetchReport(is_dry_run=source.dry_run)
    with closing(Client()) as client, Snapshot(folder) as snapshot:
        limit_memory(snapshot.db)
        transfer = Transfer(snapshot, client, reporter, ingest, source.keep, confirm, report)
        transfer.run(source)
        transfer.remark_on_skipped()
        ledger.write_log(transfer, key)
        if report.loaded and (stale := column(transfer.current().db, "SELECT run FROM meta.runs WHERE stale")):
            transfer.remark("Runs that are stale", sorted(stale))
    if report.failures:
        raise FetchError(report)
    return report
