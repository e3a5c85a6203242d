"""PubMed: the records of a search or a list, or NLM's baseline and updates."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from biowarehouse.fetching import citations, datasets, ledger, selection
from biowarehouse.fetching.options import Options
from biowarehouse.fetching.transfer import Transfer, chunks, counted
from biowarehouse.formats.pubmed import file_sequence
from biowarehouse.remote import pubmed_files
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
_OLDER = "SELECT pmid FROM stored.current_records WHERE kind = 'citation' AND sequence BETWEEN 1 AND ? ORDER BY pmid"


def fetch_pubmed(transfer: Transfer, options: Options) -> None:
    with transfer.downloads("pubmed") as downloads:
        (_fetch_files if options.all else _fetch_records)(transfer, options, downloads)


def _fetch_records(transfer: Transfer, options: Options, downloads: Path) -> None:
    eutils = EUtilities(transfer.client)
    wanted, term = selection.select(transfer, eutils, options)
    pmids = wanted if options.refresh else citations.not_loaded(transfer, wanted)
    if len(pmids) < len(wanted):
        transfer.remark(f"Already loaded: {counted(len(wanted) - len(pmids), 'record')}.")
    size, seconds = len(pmids) * citations.BYTES_A_RECORD, len(pmids) / IDS_A_REQUEST / eutils.rate
    if not len(pmids) or not transfer.goes_ahead(counted(len(pmids), "PubMed record"), size, seconds=seconds):
        return
    absent: list[int] = []
    for at in range(0, len(pmids), RECORDS_A_BATCH):
        files, unsent = citations.download(transfer, eutils, pmids[at : at + RECORDS_A_BATCH].tolist(), downloads)
        transfer.load(files, "pubmed")
        transfer.note_done(at + RECORDS_A_BATCH, len(pmids), "records")
        absent += unsent
    if absent:
        transfer.remark("PMIDs that PubMed did not send", absent)
    selection.record_search(transfer, "pubmed", term)


def _fetch_files(transfer: Transfer, options: Options, downloads: Path) -> None:
    baseline, updates = pubmed_files.current_files(transfer.client)
    datasets.ensure(transfer, "mesh")
    wanted = (baseline + updates)[: options.limit]
    new = _not_loaded(transfer, wanted)
    if len(new) < len(wanted):
        transfer.remark(f"Already loaded: {counted(len(wanted) - len(new), 'file')}.")
    if new:
        span = new[0].name if len(new) == 1 else f"{new[0].name} to {new[-1].name}"
        if not transfer.goes_ahead(f"{counted(len(new), 'PubMed file')}, {span}", sum(file.size for file in new)):
            return

    def one(file: NumberedFile) -> tuple[Path, ledger.Row]:
        remote = RemoteFile(file.url, published_md5(transfer.client, file.url))
        path = download(transfer.client, remote, downloads / file.name)
        return path, ledger.release_row("pubmed", file.name.partition(".")[0], remote, path)

    for number, batch in enumerate(chunks(new, FILES_A_BATCH), 1):
        done = transfer.each("Downloading PubMed files", one, batch, pubmed_files.THREADS)
        failed = [] if transfer.load([path for path, _ in done], "pubmed") else _not_loaded(transfer, batch)
        rows = [row for file, (_, row) in zip(batch, done, strict=True) if file not in failed]
        ledger.append(transfer, "pubmed", "releases", rows)
        transfer.note_done(number * FILES_A_BATCH, len(new), "files")
    # Only the first update shows that the listing had the whole baseline, and not a part of it.
    is_whole = [file.number for file in baseline + updates[:1]] == list(range(1, len(baseline) + 2))
    if is_whole and not transfer.report.is_dry_run and not transfer.report.failures:
        _delete_older(transfer, baseline, downloads)


def _not_loaded(transfer: Transfer, files: Sequence[NumberedFile]) -> list[NumberedFile]:
    loaded = set(map(file_sequence, column(transfer.current().db, _LOADED_FILES)))
    return [file for file in files if file_sequence(file.name) not in loaded]


def _delete_older(transfer: Transfer, baseline: Sequence[NumberedFile], downloads: Path) -> None:
    """A new baseline replaces everything. What only earlier years' files have, NLM has deleted."""
    if _not_loaded(transfer, baseline):
        return
    path = downloads / replace(baseline[0], number=0).name.removesuffix(".gz")  # Its place is just before the first.
    pmids = column(transfer.current().db, _OLDER, file_sequence(path.name) - 1)
    if pmids:
        blocks = ("".join(f"<PMID>{pmid}</PMID>" for pmid in some) for some in chunks(pmids, 10_000))
        deletions = "".join(f"<DeleteCitation>{block}</DeleteCitation>\n" for block in blocks)
        path.write_text(f"<PubmedArticleSet>\n{deletions}</PubmedArticleSet>\n")
        transfer.load([path], "pubmed")
        transfer.remark("Removed, since the new baseline lacks them", pmids)
