"""PubMed: the records of a search or a list, or NLM's baseline and updates."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from biowarehouse.fetching import citations, datasets, ledger, selection
from biowarehouse.fetching.options import Options
from biowarehouse.fetching.transfer import Transfer, chunks, counted
from biowarehouse.formats.pubmed import file_sequence
from biowarehouse.remote import pubmed_files
from biowarehouse.remote.client import ServiceError
from biowarehouse.remote.eutils import IDS_A_REQUEST, EUtilities
from biowarehouse.remote.files import RemoteFile, download, published_md5
from biowarehouse.remote.pubmed_files import NumberedFile
from biowarehouse.store.connection import column

RECORDS_A_BATCH = 50_000
FILES_A_BATCH = 12

# The log, and not our own record, so that files which the user has ingested count too.
_LOADED_FILES = r"""
SELECT DISTINCT regexp_extract(coalesce(member, path), 'pubmed\d\dn\d{4}[^/]*$')
FROM stored.ingest_log
WHERE kind = 'pubmed' AND status = 'loaded'"""


def fetch_pubmed(transfer: Transfer, options: Options) -> None:
    with transfer.downloads("pubmed") as downloads:
        (_fetch_files if options.all else _fetch_records)(transfer, options, downloads)


def _fetch_records(transfer: Transfer, options: Options, downloads: Path) -> None:
    eutils = EUtilities(transfer.client)
    selected = selection.select(transfer, eutils, options)
    wanted = selected.ids
    pmids = wanted if options.refresh else citations.not_loaded(transfer, wanted)
    if len(pmids) < len(wanted):
        transfer.remark(f"Already loaded: {counted(len(wanted) - len(pmids), 'record')}.")
    size, seconds = len(pmids) * citations.BYTES_A_RECORD, len(pmids) / IDS_A_REQUEST / eutils.rate
    if not len(pmids) or not transfer.goes_ahead(counted(len(pmids), "PubMed record"), size, seconds=seconds):
        return
    for at in range(0, len(pmids), RECORDS_A_BATCH):
        records = citations.download(transfer, eutils, pmids[at : at + RECORDS_A_BATCH].tolist(), downloads)
        transfer.load(records.files, "pubmed")
        transfer.note_done(at + RECORDS_A_BATCH, len(pmids), "records")
    selection.record_searches(transfer, "pubmed", selected.terms)


def _fetch_files(transfer: Transfer, options: Options, downloads: Path) -> None:
    listed = pubmed_files.current_files(transfer.client, transfer.fail)
    wanted = selection.first(transfer, listed, options.limit, "file")
    datasets.ensure(transfer, "mesh", is_needed=False)
    new = _not_loaded(transfer, wanted)
    if len(new) < len(wanted):
        transfer.remark(f"Already loaded: {counted(len(wanted) - len(new), 'file')}.")
    span = " to ".join(dict.fromkeys(file.name for file in new[:1] + new[-1:]))
    if not new or not transfer.goes_ahead(f"{counted(len(new), 'PubMed file')}, {span}", sum(f.size for f in new)):
        return

    isolation = pubmed_files.failure_isolation(transfer.client)

    def download_file(file: NumberedFile) -> ledger.Row:
        remote = RemoteFile(file.url, published_md5(transfer.client, file.url))
        path = download(transfer.client, remote, downloads / file.name)
        return ledger.release_row("pubmed", file.name.partition(".")[0], remote, path)

    def one(file: NumberedFile) -> ledger.Row | None:
        row = isolation.isolate(partial(download_file, file))
        if isinstance(row, ServiceError):  # The order of loading does not matter, so the rest can go on.
            transfer.fail(file.name, row)
            return None
        return row

    for number, batch in enumerate(chunks(new, FILES_A_BATCH), 1):
        done = transfer.each("Downloading PubMed files", one, batch, pubmed_files.THREADS)
        rows = {file: row for file, row in zip(batch, done, strict=True) if row}
        failures = transfer.load([downloads / file.name for file in rows], "pubmed")
        failed = _not_loaded(transfer, batch) if failures else []
        ledger.append(transfer, "pubmed", "releases", [row for file, row in rows.items() if file not in failed])
        transfer.note_done(number * FILES_A_BATCH, len(new), "files")


def _not_loaded(transfer: Transfer, files: Sequence[NumberedFile]) -> list[NumberedFile]:
    loaded = set(map(file_sequence, column(transfer.current().db, _LOADED_FILES)))
    return [file for file in files if file_sequence(file.name) not in loaded]
