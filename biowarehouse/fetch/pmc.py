"""PMC: full text from the open bucket, with the PubMed records that carry its MeSH headings."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from biowarehouse import sql_files
from biowarehouse.fetch import citations, ledger, pmc_plan, prerequisites, selection
from biowarehouse.fetch.pmc_articles import ArticleLoader
from biowarehouse.fetch.services import bucket
from biowarehouse.fetch.services.addresses import PMC, without_credentials
from biowarehouse.fetch.services.client import ServiceError
from biowarehouse.fetch.services.eutils import EUtilities
from biowarehouse.fetch.services.files import RemoteFile, download
from biowarehouse.fetch.source import Step
from biowarehouse.fetch.sources.literature import Pmc
from biowarehouse.fetch.sources.releases import Mesh
from biowarehouse.fetch.transfer import Transfer, counted
from biowarehouse.store.connection import column

ARTICLES_PER_BATCH = 5_000

# Typical sizes, for estimates.
_BYTES_PER_TEXT = 120_000
_BYTES_PER_VISIT = citations.BYTES_PER_RECORD + 2_000
_INVENTORY_BYTES_PER_ARTICLE = 28


def plan_selection(source: Pmc, transfer: Transfer, downloads: Path) -> Iterator[Step]:
    """The articles of a search or a list."""
    eutils = EUtilities(transfer.client)
    selected = selection.select(source, transfer, eutils)
    pmc_plan.want_ids(transfer.current().db, selected.ids)
    releases = selection.release_rows("pmc", selected.terms)
    yield from _plan_articles(source, transfer, eutils, downloads, releases, is_lower_bound=selected.is_lower_bound)
    if selected.listed_pmids and not source.dry_run:
        query = sql_files.load(__file__, "pmids_without_full_text")
        lacking = column(transfer.current().db, query, pmids=selected.listed_pmids)
        transfer.skip("Listed PMIDs that are left without full text", lacking)


def plan_inventory(source: Pmc, transfer: Transfer, downloads: Path) -> Iterator[Step]:
    """The whole bucket: first its inventory, and then the articles that are new or have changed."""
    eutils = EUtilities(transfer.client)
    made, files = bucket.newest_inventory(transfer.client, transfer.remark)
    prerequisites.ensure(transfer, Mesh(), is_needed=False)

    def read_inventory() -> None:
        pmc_plan.want_inventory(transfer, _download_inventory(transfer, files, downloads), source.limit)

    size = sum(file.size or 0 for file in files)
    yield Step(f"PMC's inventory of {made}", size, read_inventory)
    if source.dry_run:
        count = min(source.limit or size, size // _INVENTORY_BYTES_PER_ARTICLE)
        description = f"whichever of roughly {counted(count, 'PMC article')} are not loaded, at most"
        yield Step(description, count * (_BYTES_PER_TEXT + _BYTES_PER_VISIT))
    else:
        release = {"source": "pmc", "release": made, "address": without_credentials(PMC.url())}
        yield from _plan_articles(source, transfer, eutils, downloads, [release])


def _plan_articles(
    source: Pmc,
    transfer: Transfer,
    eutils: EUtilities,
    downloads: Path,
    releases: Sequence[ledger.Row],
    is_lower_bound: bool = False,
) -> Iterator[Step]:
    """The wanted articles that need a visit. `releases` are the rows to record once they have been fetched."""
    plan = downloads / "plan.parquet"
    counts = pmc_plan.write_plan(transfer.current().db, source, plan)
    if n_loaded := counts.wanted - counts.texts - counts.excluded:
        transfer.remark(f"Already loaded: {counted(n_loaded, 'article')}.")
    if counts.excluded:
        transfer.remark(f"Under another licence, as an earlier fetch found: {counted(counts.excluded, 'article')}.")

    def fetch_articles() -> None:
        loader, n_done = ArticleLoader(transfer, eutils, source, downloads), 0
        with pq.ParquetFile(plan) as planned:
            for batch in planned.iter_batches(ARTICLES_PER_BATCH):
                if articles := [article for article in batch.to_pylist() if not article["is_excluded"]]:
                    loader.fetch(articles)
                    n_done += len(articles)
                    transfer.note_done(n_done, counts.visits, "articles")
        loader.remark_on_loaded()
        ledger.append(transfer, "pmc", "releases", releases)

    if counts.visits:
        description = f"{counted(counts.texts, 'PMC article')} and up to {counted(counts.visits, 'PubMed record')}"
        n_bytes = counts.texts * _BYTES_PER_TEXT + counts.visits * _BYTES_PER_VISIT
        yield Step(f"{description}, or more" if is_lower_bound else description, n_bytes, fetch_articles)
    plan.unlink()


def _download_inventory(transfer: Transfer, files: Sequence[RemoteFile], downloads: Path) -> list[Path]:
    isolation = bucket.failure_isolation(transfer.client)

    def try_download(number: int) -> Path | None:
        target = downloads / f"inventory-{number}.csv.gz"
        path = isolation.isolate(partial(download, transfer.client, files[number], target))
        if isinstance(path, ServiceError):
            transfer.fail(target.name, path)
            return None
        return path

    paths = transfer.map_in_threads("Downloading the inventory", try_download, range(len(files)), bucket.THREADS)
    return [path for path in paths if path]
