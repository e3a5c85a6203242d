"""PubMed: the records of a search or a list, or NLM's baseline and updates."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from biowarehouse import sql_files
from biowarehouse.fetch import citations, ledger, prerequisites, selection
from biowarehouse.fetch.services import pubmed_files
from biowarehouse.fetch.services.client import ServiceError
from biowarehouse.fetch.services.eutils import IDS_PER_REQUEST, EUtilities
from biowarehouse.fetch.services.files import RemoteFile, download, published_md5
from biowarehouse.fetch.services.pubmed_files import NumberedFile
from biowarehouse.fetch.source import Step
from biowarehouse.fetch.sources.literature import PubMed
from biowarehouse.fetch.sources.releases import Mesh
from biowarehouse.fetch.transfer import Transfer, chunks, counted
from biowarehouse.formats.pubmed import file_sequence
from biowarehouse.store.connection import column

RECORDS_PER_BATCH = 50_000
FILES_PER_BATCH = 12


def plan_records(source: PubMed, transfer: Transfer, downloads: Path) -> Iterator[Step]:
    eutils = EUtilities(transfer.client)
    selected = selection.select(source, transfer, eutils)
    pmids = selected.ids if source.refresh else citations.not_loaded(transfer, selected.ids)
    if n_loaded := len(selected.ids) - len(pmids):
        transfer.remark(f"Already loaded: {counted(n_loaded, 'record')}.")

    def fetch_records() -> None:
        for start in range(0, len(pmids), RECORDS_PER_BATCH):
            batch = pmids[start : start + RECORDS_PER_BATCH].tolist()
            transfer.load(citations.download(transfer, eutils, batch, downloads).files, "pubmed")
            transfer.note_done(start + RECORDS_PER_BATCH, len(pmids), "records")
        ledger.append(transfer, "pubmed", "releases", selection.release_rows("pubmed", selected.terms))

    if len(pmids):
        n_bytes, seconds = len(pmids) * citations.BYTES_PER_RECORD, len(pmids) / IDS_PER_REQUEST / eutils.rate
        yield Step(counted(len(pmids), "PubMed record"), n_bytes, fetch_records, seconds)


def plan_files(source: PubMed, transfer: Transfer, downloads: Path) -> Iterator[Step]:
    wanted = transfer.within_limit(pubmed_files.current_files(transfer.client, transfer.fail), source.limit, "file")
    prerequisites.ensure(transfer, Mesh(), is_needed=False)
    new = _not_loaded(transfer, wanted)
    if n_loaded := len(wanted) - len(new):
        transfer.remark(f"Already loaded: {counted(n_loaded, 'file')}.")
    if new:
        description = f"{counted(len(new), 'PubMed file')}, {' to '.join(dict.fromkeys([new[0].name, new[-1].name]))}"
        yield Step(description, sum(file.size for file in new), partial(_fetch_files, transfer, new, downloads))


def _fetch_files(transfer: Transfer, files: Sequence[NumberedFile], downloads: Path) -> None:
    isolation = pubmed_files.failure_isolation(transfer.client)

    def download_file(file: NumberedFile) -> ledger.Row:
        remote = RemoteFile(file.url, published_md5(transfer.client, file.url))
        path = download(transfer.client, remote, downloads / file.name)
        return ledger.release_row("pubmed", file.name.partition(".")[0], remote, path)

    def try_download(file: NumberedFile) -> ledger.Row | None:
        row = isolation.isolate(partial(download_file, file))
        if isinstance(row, ServiceError):  # The order of loading does not matter, so the rest can go on.
            transfer.fail(file.name, row)
            return None
        return row

    for number, batch in enumerate(chunks(files, FILES_PER_BATCH), 1):
        results = transfer.map_in_threads("Downloading PubMed files", try_download, batch, pubmed_files.THREADS)
        rows = {file: row for file, row in zip(batch, results, strict=True) if row}
        failures = transfer.load([downloads / file.name for file in rows], "pubmed")
        failed = _not_loaded(transfer, batch) if failures else []
        ledger.append(transfer, "pubmed", "releases", [row for file, row in rows.items() if file not in failed])
        transfer.note_done(number * FILES_PER_BATCH, len(files), "files")


def _not_loaded(transfer: Transfer, files: Sequence[NumberedFile]) -> list[NumberedFile]:
    loaded = set(map(file_sequence, column(transfer.current().db, sql_files.load(__file__, "loaded_pubmed_files"))))
    return [file for file in files if file_sequence(file.name) not in loaded]
