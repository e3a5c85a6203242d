"""Look articles up in PMC's bucket, take the best version of each, and load it with its PubMed record."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from biowarehouse import sql_files
from biowarehouse.fetch import citations, ledger, pmc_plan
from biowarehouse.fetch.services import bucket
from biowarehouse.fetch.services.bucket import Version
from biowarehouse.fetch.services.client import MissingError, ServiceError
from biowarehouse.fetch.services.eutils import EUtilities
from biowarehouse.fetch.services.files import ChecksumError, download
from biowarehouse.fetch.sources.literature import Pmc
from biowarehouse.fetch.transfer import Transfer
from biowarehouse.store.connection import column

_OTHER_LICENSE = "Under another licence"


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


class ArticleLoader:
    """Fetches one batch of planned articles at a time."""

    def __init__(self, transfer: Transfer, eutils: EUtilities, source: Pmc, downloads: Path) -> None:
        self._transfer, self._eutils, self._downloads = transfer, eutils, downloads
        self._licenses, self._refresh = source.license_codes(), source.refresh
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
        visits = list(
            filter(None, transfer.map_in_threads("Downloading articles", self._try_visit, planned, bucket.THREADS))
        )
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
        without_body = sql_files.load(__file__, "articles_without_body")
        self._without_body += column(transfer.current().db, without_body, pmcids=[visit.pmcid for visit in taken])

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
        revised = f".revised{self._transfer.started:%Y%m%d%H%M%S%f}" if planned["md5"] is not None else ""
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
