"""PMC: full text from the open bucket, with the PubMed records that carry its MeSH headings."""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from biowarehouse.fetching import citations, datasets, ledger, pmc_plan, selection
from biowarehouse.fetching.options import Options
from biowarehouse.fetching.transfer import Transfer, counted
from biowarehouse.remote import bucket
from biowarehouse.remote.addresses import address, public
from biowarehouse.remote.bucket import Version
from biowarehouse.remote.client import MissingError
from biowarehouse.remote.eutils import EUtilities
from biowarehouse.remote.files import ChecksumError, download

ARTICLES_A_BATCH = 5_000

_BYTES_A_TEXT = 120_000
_BYTES_A_VISIT = citations.BYTES_A_RECORD + 2_000
_INVENTORY_BYTES_AN_ARTICLE = 28


@dataclass(frozen=True)
class _Visit:
    pmcid: str
    versions: list[Version]
    taken: Version | None = None
    path: Path | None = None  # None if that very text is loaded already.
    error: ChecksumError | MissingError | None = None


def fetch_pmc(transfer: Transfer, options: Options) -> None:
    eutils = EUtilities(transfer.client)
    with transfer.downloads("pmc") as downloads:
        plan, term, inventory = downloads / "plan.parquet", None, None
        if options.all:
            inventory, files = _download_inventory(transfer, options, downloads)
            if transfer.report.is_dry_run:
                return
            pmc_plan.want_inventory(transfer.current().db, files, options.limit)
        else:
            ids, term = selection.select(transfer, eutils, options)
            pmc_plan.want_ids(transfer.current().db, ids)
        n_wanted, n_visits, n_texts = pmc_plan.write_plan(transfer.current().db, options, plan)
        if n_texts < n_wanted:
            also = ", or under another licence" if options.all and options.license else ""
            transfer.remark(f"Already loaded{also}: {counted(n_wanted - n_texts, 'article')}.")
        what = f"{counted(n_texts, 'PMC article')} and up to {counted(n_visits, 'PubMed record')}"
        if not n_visits or not transfer.goes_ahead(what, n_texts * _BYTES_A_TEXT + n_visits * _BYTES_A_VISIT):
            return
        batches = _Batches(transfer, eutils, options, downloads)
        with pq.ParquetFile(plan) as planned:
            for number, batch in enumerate(planned.iter_batches(ARTICLES_A_BATCH), 1):
                batches.fetch(batch.to_pylist())
                transfer.note_done(number * ARTICLES_A_BATCH, n_visits, "articles")
        batches.say_left_out()
        selection.record_search(transfer, "pmc", term)
        if inventory:
            row = {"source": "pmc", "release": inventory, "address": public(address("pmc"))}
            ledger.append(transfer, "pmc", "releases", [row])


def _download_inventory(transfer: Transfer, options: Options, downloads: Path) -> tuple[str, list[Path]]:
    made, files = bucket.newest_inventory(transfer.client)
    datasets.ensure(transfer, "mesh")
    size = sum(file.size or 0 for file in files)
    if not transfer.goes_ahead(f"PMC's inventory of {made}", size):
        count = min(options.limit or size, size // _INVENTORY_BYTES_AN_ARTICLE)
        what = f"whichever of roughly {counted(count, 'PMC article')} are not loaded, at most"
        transfer.goes_ahead(what, count * (_BYTES_A_TEXT + _BYTES_A_VISIT))
        return made, []

    def one(number: int) -> Path:
        return download(transfer.client, files[number], downloads / f"inventory-{number}.csv.gz")

    return made, transfer.each("Downloading the inventory", one, range(len(files)), bucket.THREADS)


class _Batches:
    def __init__(self, transfer: Transfer, eutils: EUtilities, options: Options, downloads: Path) -> None:
        self._transfer, self._eutils, self._downloads = transfer, eutils, downloads
        self._licenses, self._refresh = options.license_codes(), options.refresh
        self._left_out: Counter[str] = Counter()  # By reason. There may be millions.
        self._examples: dict[str, list[object]] = defaultdict(list)

    def say_left_out(self) -> None:
        for reason, count in self._left_out.items():
            self._transfer.remark(reason, self._examples[reason], count)

    def _leave_out(self, reason: str, item: object) -> None:
        self._left_out[reason] += 1
        self._examples[reason] = [*self._examples[reason], item][:10]

    def fetch(self, planned: Sequence[dict[str, Any]]) -> None:
        transfer = self._transfer
        visits = transfer.each("Downloading articles", self._visit, planned, bucket.THREADS)
        for visit in visits:
            if visit.error:
                transfer.fail(visit.pmcid, visit.error)
            elif not visit.taken:
                self._leave_out("Under another licence" if visit.versions else "Not in PMC's open bucket", visit.pmcid)
        taken = [visit for visit in visits if visit.taken]
        pmids = list(dict.fromkeys(visit.taken.pmid for visit in taken if visit.taken and visit.taken.pmid))
        pmids = pmids if self._refresh else citations.not_loaded(transfer, pmids).tolist()
        records, unsent = citations.download(transfer, self._eutils, pmids, self._downloads)
        for pmid in unsent:
            self._leave_out("PMIDs that PubMed did not send", pmid)
        links = [self._write_links(taken)] if taken else []
        transfer.load([*links, *records, *(visit.path for visit in taken if visit.path)])
        transfer.report.loaded.pop("pmc-ids", None)
        seen = [_row(visit) for visit in visits if visit.versions and not visit.error]
        ledger.append(transfer, "pmc", "bucket_visits", seen)

    def _visit(self, planned: dict[str, Any], is_last_try: bool = False) -> _Visit:
        pmcid, client = planned["pmcid"], self._transfer.client
        numbers = pmc_plan.numbers_in(planned["stamp"]) if planned["stamp"] and not is_last_try else None
        versions = bucket.versions(client, pmcid, numbers)
        allowed = [version for version in versions if not self._licenses or version.license in self._licenses]
        # Numbers follow the order of processing, so a manuscript can have a higher one than the published article.
        best = max(allowed, key=lambda version: (not version.is_manuscript, version.number), default=None)
        if not best or (planned["is_loaded"] and planned["md5"] in (None, best.md5)):
            return _Visit(pmcid, versions, best)
        try:
            return _Visit(pmcid, versions, best, download(client, best.text, self._downloads / best.filename))
        except (ChecksumError, MissingError) as error:
            # It may have changed or vanished since its metadata was read.
            return _Visit(pmcid, versions, error=error) if is_last_try else self._visit(planned, is_last_try=True)

    def _write_links(self, visits: Sequence[_Visit]) -> Path:
        """In the layout of PMC's file lists. The text itself may state neither its PMID nor its retraction."""
        path = self._downloads / f"links-{visits[0].pmcid}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["AccessionID", "PMID", "DOI", "Retracted", "Article Citation"])
            for visit in visits:
                if visit.taken:
                    is_retracted = any(version.is_retracted for version in visit.versions)
                    writer.writerow([visit.pmcid, visit.taken.pmid, visit.taken.doi, "yes" * is_retracted, ""])
        return path


def _row(visit: _Visit) -> ledger.Row:
    return {
        "pmcid": visit.pmcid,
        "pmid": visit.taken and visit.taken.pmid,
        "stamp": pmc_plan.stamp_of(visit.versions),
        "licenses": [version.license for version in visit.versions],
        "md5": visit.taken and (visit.taken.md5 or ""),
    }
