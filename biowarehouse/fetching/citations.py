"""PubMed records by PMID, as files to ingest."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from biowarehouse.fetching.transfer import Transfer, chunks
from biowarehouse.remote.eutils import IDS_A_REQUEST, THREADS, EUtilities
from biowarehouse.remote.search import Ids
from biowarehouse.store.folder import replacing

BYTES_A_RECORD = 12_000  # With its references, as EFetch sends it.

_OWN_PMID = re.compile(rb"<(?:MedlineCitation|BookDocument)\b[^>]*>\s*<PMID\b[^>]*>\s*(\d+)")
_LACKING = "SELECT pmid FROM pmids WHERE 'pubmed:' || pmid NOT IN (SELECT doc_id FROM documents) ORDER BY place"


def not_loaded(transfer: Transfer, pmids: Ids | Sequence[int]) -> Ids:
    db = transfer.current().db
    db.register("pmids", pa.table({"pmid": pa.array(pmids, pa.int64()), "place": np.arange(len(pmids))}))
    return db.sql(_LACKING).fetchnumpy()["pmid"]


def download(
    transfer: Transfer, eutils: EUtilities, pmids: Sequence[int], folder: Path
) -> tuple[list[Path], list[int]]:
    """The files, and the PMIDs that PubMed did not send. A file that an interrupted fetch left serves again."""

    def one(some: Sequence[int]) -> tuple[Path, set[int]]:
        path = folder / f"records-{xxh3_64_hexdigest(repr(some).encode())}.xml"
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(eutils.records(some))
        return path, set(map(int, _OWN_PMID.findall(path.read_bytes())))

    done = transfer.each("Downloading PubMed records", one, chunks(list(pmids), IDS_A_REQUEST), THREADS)
    received = {pmid for _, found in done for pmid in found}
    return [path for path, found in done if found], [pmid for pmid in pmids if pmid not in received]
