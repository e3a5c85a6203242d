"""PMC: full text from the open bucket, with the PubMed records that carry its MeSH headings."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from biowarehouse.fetching import citations, datasets, ledger, pmc_plan, selection
from biowarehouse.fetching.options import Options
from biowarehouse.fetching.transfer import Transfer, counted
from biowarehouse.remote import bucket
from biowarehouse.remote.addresses import address, public
from biowarehouse.remote.bucket import Version
from biowarehouse.remote.client import MissingError, ServiceError
from biowarehouse.remote.eutils import EUtilities
from biowarehouse.remote.files import ChecksumError, download
from biowarehouse.store.connection import column

ARTICLES_A_BATCH = 5_000

_BYTES_A_TEXT = 120_000
_BYTES_A_VISIT = citations.BYTES_A_RECORD + 2_000
_INVENTORY_BYTES_AN_ARTICLE = 28
_OTHER_LICENSE = "Under another licence"
_WITHOUT_TEXT = """
SELECT pmid FROM unnest(?::BIGINT[]) AS listed (pmid)
WHERE pmid NOT IN (SELECT pmid FROM articles WHERE has_full_text AND pmid IS NOT NULL) ORDER BY pmid"""
_WITHOUT_BODY = """
SELECT pmcid FROM stored.current_records
WHERE kind = 'full_text' AND NOT has_full_text AND pmcid IN (SELECT unnest(?::VARCHAR[])) ORDER BY pmcid"""


@dataclass
class _Visit:
    """What looking one article up in the bucket gave."""

    pmcid: str
    versions: list[Version] = field(default_factory=list)
    unread: dict[int, ServiceError] = field(default_factory=dict)  # By number, versions whose metadata failed.
    taken: Version | None = None
    path: Path | None = None  # None if that very text is loaded already.
    skipped: str | None = None  # Why no version was taken.

    @property
    def is_retracted(self) -> bool:
        return any(version.is_retracted for version in self.versions)


def fetch_pmc(transfer: Transfer, options: Options) -> None:
    eutils = EUtilities(transfer.client)
    with transfer.downloads("pmc") as downloads:
        plan, selected, inventory = downloads / "plan.parquet", None, None
        if options.all:
            inventory, files = _download_inventory(transfer, options, downloads)
            if transfer.report.is_dry_run:
                return
            pmc_plan.want_inventory(transfer, files, options.limit)
        else:
            selected = selection.select(transfer, eutils, options)
            pmc_plan.want_ids(transfer.current().db, selected.ids)
        counts = pmc_plan.write_plan(transfer.current().db, options, plan)
        if n_loaded := counts.wanted - counts.texts - counts.excluded:
            transfer.remark(f"Already loaded: {counted(n_loaded, 'article')}.")
        if counts.excluded:
            transfer.remark(f"Under another licence, as an earlier fetch found: {counted(counts.excluded, 'article')}.")
        what = f"{counted(counts.texts, 'PMC article')} and up to {counted(counts.visits, 'PubMed record')}"
        what += ", or more" if selected and selected.is_lower_bound else ""
        if counts.visits and transfer.goes_ahead(what, counts.texts * _BYTES_A_TEXT + counts.visits * _BYTES_A_VISIT):
            batches, n_done = _Batches(transfer, eutils, options, downloads), 0
            with pq.ParquetFile(plan) as planned:
                for batch in planned.iter_batches(ARTICLES_A_BATCH):
                    if articles := [article for article in batch.to_pylist() if not article["is_excluded"]]:
                        batches.fetch(articles)
                        transfer.note_done(n_done := n_done + len(articles), counts.visits, "articles")
            batches.remark_on_loaded()
            selection.record_searches(transfer, "pmc", selected.terms if selected else ())
            if inventory:
                row = {"source": "pmc", "release": inventory, "address": public(address("pmc"))}
                ledger.append(transfer, "pmc", "releases", [row])
        plan.unlink()
        if selected and selected.listed_pmids and not transfer.report.is_dry_run:
            lacking = column(transfer.current().db, _WITHOUT_TEXT, selected.listed_pmids)
            transfer.skip("Listed PMIDs that are left without full text", lacking)


def _download_inventory(transfer: Transfer, options: Options, downloads: Path) -> tuple[str, list[Path]]:
    made, files = bucket.newest_inventory(transfer.client, transfer.remark)
    datasets.ensure(transfer, "mesh", is_needed=False)
    size = sum(file.size or 0 for file in files)
    if not transfer.goes_ahead(f"PMC's inventory of {made}", size):
        count = min(options.limit or size, size // _INVENTORY_BYTES_AN_ARTICLE)
        what = f"whichever of roughly {counted(count, 'PMC article')} are not loaded, at most"
        transfer.goes_ahead(what, count * (_BYTES_A_TEXT + _BYTES_A_VISIT))
        return made, []
    isolation = bucket.failure_isolation(transfer.client)

    def one(number: int) -> Path | None:
        target = downloads / f"inventory-{number}.csv.gz"
        path = isolation.isolate(partial(download, transfer.client, files[number], target))
        if isinstance(path, ServiceError):
            transfer.fail(target.name, path)
            return None
        return path

    return made, list(filter(None, transfer.each("Downloading the inventory", one, range(len(files)), bucket.THREADS)))


class _Batches:
    def __init__(self, transfer: Transfer, eutils: EUtilities, options: Options, downloads: Path) -> None:
        self._transfer, self._eutils, self._downloads = transfer, eutils, downloads
        self._licenses, self._refresh = options.license_codes(), options.refresh
        self._isolation = bucket.failure_isolation(transfer.client)
        # If a file of the inventory failed, the others may list only some of an article's versions.
        self._trusts_inventory = not transfer.report.failures
        self._retracted: list[str] = []
        self._without_body: list[str] = []

    def remark_on_loaded(self) -> None:
        if self._retracted:
            self._transfer.remark("Loaded, but retracted and so in no built-in corpus", self._retracted)
        if self._without_body:
            self._transfer.remark("Loaded, but without a body in PMC's XML", self._without_body)

    def fetch(self, planned: Sequence[dict[str, Any]]) -> None:
        transfer = self._transfer
        visits = list(filter(None, transfer.each("Downloading articles", self._try_visit, planned, bucket.THREADS)))
        for visit in visits:
            for number, error in visit.unread.items():
                transfer.fail(f"{visit.pmcid}.{number}", error)
            if visit.skipped and not visit.unread:
                transfer.skip(visit.skipped, [visit.pmcid])
        taken = [visit for visit in visits if visit.taken]
        pmids = list(dict.fromkeys(visit.taken.pmid for visit in taken if visit.taken and visit.taken.pmid))
        pmids = pmids if self._refresh else citations.not_loaded(transfer, pmids).tolist()
        records = citations.download(transfer, self._eutils, pmids, self._downloads)
        links = [self._write_links(taken)] if taken else []
        failures = transfer.load([*links, *records.files, *(visit.path for visit in taken if visit.path)])
        transfer.report.loaded.pop("pmc-ids", None)
        unreadable = {Path(failure.path) for failure in failures}  # Not recorded, so that they are tried again.
        seen = [_row(visit) for visit in visits if visit.versions and visit.path not in unreadable]
        ledger.append(transfer, "pmc", "bucket_visits", seen)
        ledger.write_log(transfer, "pmc")
        self._retracted += [visit.pmcid for visit in taken if visit.is_retracted]
        self._without_body += column(transfer.current().db, _WITHOUT_BODY, [visit.pmcid for visit in taken])

    def _try_visit(self, planned: dict[str, Any]) -> _Visit | None:
        visit = self._isolation.isolate(partial(self._visit, planned))
        if isinstance(visit, ServiceError):
            self._transfer.fail(planned["pmcid"], visit)
            return None
        return visit

    def _visit(self, planned: dict[str, Any]) -> _Visit:
        stamp = planned["stamp"] if self._trusts_inventory else None
        try:
            return self._take_best(planned, self._look_up(planned["pmcid"], stamp))
        except (ChecksumError, MissingError):  # It may have changed or vanished since its metadata was read.
            return self._take_best(planned, self._look_up(planned["pmcid"], None))

    def _look_up(self, pmcid: str, stamp: str | None) -> _Visit:
        """Read the metadata of each version. An inventory's `stamp` saves listing them."""
        client, visit = self._transfer.client, _Visit(pmcid)
        for number in pmc_plan.numbers_in(stamp) if stamp else bucket.version_numbers(client, pmcid):
            try:
                visit.versions.append(bucket.version(client, pmcid, number))
            except MissingError:  # Versions can vanish.
                continue
            except ServiceError as error:
                visit.unread[number] = error
        if visit.unread and not visit.versions:
            raise next(iter(visit.unread.values()))
        return visit

    def _take_best(self, planned: dict[str, Any], visit: _Visit) -> _Visit:
        allowed = [version for version in visit.versions if not self._licenses or version.license in self._licenses]
        # Numbers follow the order of processing, so a manuscript can have a higher one than the published article.
        for version in sorted(allowed, key=lambda version: (version.is_manuscript, -version.number)):
            if not planned["is_loaded"] or planned["md5"] not in (None, version.md5):
                try:
                    visit.path = download(self._transfer.client, version.text, self._target(planned, version))
                except MissingError:
                    if version.lists_xml:
                        raise
                    continue
            visit.taken = version
            return visit
        if visit.versions:
            visit.skipped = "Without XML in PMC's open bucket" if allowed else _OTHER_LICENSE
        else:
            visit.skipped = pmc_plan.WITHDRAWN if planned["md5"] is not None else "Not in PMC's open bucket"
        return visit

    def _target(self, planned: dict[str, Any], version: Version) -> Path:
        """A text can change within its version. The time in its name lets ingest prefer it to the one before."""
        revised = f".revised{self._transfer.started:%Y%m%d%H%M%S%f}" if planned["is_loaded"] else ""
        return self._downloads / f"{version.pmcid}.{version.number}{revised}.xml"

    def _write_links(self, visits: Sequence[_Visit]) -> Path:
        """In the layout of PMC's file lists. The text itself may state neither its PMID nor its retraction."""
        path = self._downloads / f"links-{visits[0].pmcid}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["AccessionID", "PMID", "DOI", "Retracted", "Article Citation"])
            for visit in visits:
                if visit.taken:
                    writer.writerow([visit.pmcid, visit.taken.pmid, visit.taken.doi, "yes" * visit.is_retracted, ""])
        return path


def _row(visit: _Visit) -> ledger.Row:
    return {
        "pmcid": visit.pmcid,
        "pmid": visit.taken and visit.taken.pmid,
        "stamp": pmc_plan.stamp_of(visit.versions, list(visit.unread)),
        "licenses": [version.license for version in visit.versions],
        "md5": visit.taken and (visit.taken.md5 or ""),
    }
