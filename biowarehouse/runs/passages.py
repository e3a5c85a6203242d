"""Stream a job's passages straight from their parts, because SQL would decode the dictionary-encoded words."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store.merge import among

_WORDS_COLUMN = "words.list.element.list.element"
_BATCH_WORDS = 250_000
_MAX_CHUNKS = 64


def selected_passages(job: Job, columns: list[str]) -> Iterator[pa.Table]:
    """A row group at a time, with `words` dictionary-encoded. A document's passages are together and in order."""
    records = job.db.sql(f"SELECT record FROM {DOCUMENTS} ORDER BY record").fetchnumpy()["record"]
    return passages_of(
        [job.snapshot.folder.root / part.path for part in job.snapshot.parts("passages")], records, columns
    )


def passages_of(parts: list[Path], sorted_records: NDArray[np.int64], columns: list[str]) -> Iterator[pa.Table]:
    """As `selected_passages`, for these records."""
    for part in parts:
        with pq.ParquetFile(part, read_dictionary=[_WORDS_COLUMN]) as file:
            for group in range(file.num_row_groups):
                records = file.read_row_group(group, ["record"], use_threads=False)["record"].to_numpy()
                if (wanted := among(records, sorted_records)).any():
                    table = file.read_row_group(group, columns, use_threads=False)
                    yield table if wanted.all() else table.filter(wanted)


def passage_batches(job: Job, columns: list[str], n_words: int = _BATCH_WORDS) -> Iterator[pa.Table]:
    """The job's passages in batches of similar size and whole documents, with `record` and `n_words` added."""
    waiting: list[pa.Table] = []
    for table in selected_passages(job, list(dict.fromkeys(["record", *columns, "n_words"]))):
        *full, rest = _split_between_documents(pa.concat_tables([*waiting, table], promote_options="default"), n_words)
        yield from full
        waiting = [rest if len(rest["record"].chunks) < _MAX_CHUNKS else rest.combine_chunks()]
    yield from waiting


def _split_between_documents(table: pa.Table, n_words: int) -> list[pa.Table]:
    firsts = np.flatnonzero(np.diff(table["record"].to_numpy())) + 1
    batch = np.cumsum(table["n_words"].to_numpy())[firsts - 1] // n_words
    starts = [0, *firsts[np.diff(batch, prepend=0) > 0]]
    return [table[start:end] for start, end in zip(starts, [*starts[1:], len(table)], strict=True)]
