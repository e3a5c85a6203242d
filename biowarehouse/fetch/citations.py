"""PubMed records by PMID, as files to ingest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from biowarehouse import sql_files
from biowarehouse.fetch.services.client import ServiceError
from biowarehouse.fetch.services.eutils import IDS_PER_REQUEST, THREADS, EUtilities
from biowarehouse.fetch.services.search import Ids
from biowarehouse.fetch.transfer import Transfer, chunks
from biowarehouse.store.folder import replacing

BYTES_PER_RECORD = 12_000  # With its references, as EFetch sends it.

_OWN_PMID = re.compile(rb"<(?:MedlineCitation|BookDocument)\b[^>]*>\s*<PMID\b[^>]*>\s*(\d+)")


@dataclass(frozen=True)
class Downloaded:
    files: list[Path]
    failed: set[int]  # The PMIDs whose requests failed.


def not_loaded(transfer: Transfer, pmids: Ids | Sequence[int]) -> Ids:
    db = transfer.current().db
    db.register("pmids", pa.table({"pmid": pa.array(pmids, pa.int64()), "place": np.arange(len(pmids))}))
    return db.sql(sql_files.load(__file__, "pmids_not_loaded")).fetchnumpy()["pmid"]


def download(transfer: Transfer, eutils: EUtilities, pmids: Sequence[int], folder: Path) -> Downloaded:
    """Download records, and report those that fail or that PubMed lacks. An interrupted fetch's files are reused."""
    failed: set[int] = set()

    def download_page(page: Sequence[int]) -> dict[Path, set[int]]:
        """Each file with its PMIDs. A failing page is halved, since a single record may be the cause."""
        path = folder / f"records-{xxh3_64_hexdigest(repr(page).encode())}.xml"
        if not path.exists():
            content = eutils.record_pages.isolate(partial(eutils.records, page))
            if isinstance(content, ServiceError):
                if len(page) > 1:
                    return download_page(page[: len(page) // 2]) | download_page(page[len(page) // 2 :])
                failed.add(page[0])
                transfer.fail(f"PMID {page[0]}", content)
                return {}
            with replacing(path) as draft:
                draft.write_bytes(content)
        if received := set(map(int, _OWN_PMID.findall(path.read_bytes()))):
            return {path: received}
        path.unlink()  # Or the next fetch would reuse an empty answer.
        return {}

    pages = transfer.map_in_threads(
        "Downloading PubMed records", download_page, chunks(list(pmids), IDS_PER_REQUEST), THREADS
    )
    files = {path: received for page in pages for path, received in page.items()}
    answered = failed.union(*files.values())
    transfer.skip("PMIDs that PubMed did not send", [pmid for pmid in pmids if pmid not in answered])
    return Downloaded(list(files), failed)
