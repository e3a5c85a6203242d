"""Cut a view's rows into batches, keeping a document's consecutive rows together."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.store.connection import Connection

_BATCHES_WANTED = 32  # Enough to keep many cores busy. It is fixed, so that batches are the same on every machine.
_LEAST_ROWS, _MOST_ROWS = 100, 100_000
_BATCH_BYTES = 32 << 20
_DOCUMENT_BYTES = 256 << 20  # Past this, even one document's rows are divided.
_ROWS_PER_READ = 2048


def default_batch_size(n_rows: int) -> int:
    return int(np.clip(-(-n_rows // _BATCHES_WANTED), _LEAST_ROWS, _MOST_ROWS))


def doc_id_column(columns: Iterable[str]) -> str | None:
    """Its name as the view spells it, since SQL ignores case."""
    return next((name for name in columns if name.lower() == "doc_id"), None)


def batches(db: Connection, query: str, size: int) -> Iterator[pa.Table]:
    """Each has at most `size` rows, unless they are all one document's."""
    held: list[pa.RecordBatch] = []
    n_rows = n_bytes = 0
    for read in db.table_function("query", [query]).to_arrow_reader(_ROWS_PER_READ):
        held.append(read)
        n_rows, n_bytes = n_rows + len(read), n_bytes + read.nbytes
        if n_rows > size or n_bytes > _BATCH_BYTES:
            rest = pa.Table.from_batches(held)
            while end := _end_of_batch(rest, size):
                yield rest[:end]
                rest = rest[end:]
            held, n_rows, n_bytes = rest.to_batches(), len(rest), rest.nbytes
    if n_rows:
        yield pa.Table.from_batches(held)


def _end_of_batch(rows: pa.Table, size: int) -> int:
    """How many rows make the next batch; 0 if that depends on rows that are yet to be read."""
    if len(rows) <= size and rows.nbytes <= _BATCH_BYTES:
        return 0
    column = doc_id_column(rows.column_names)
    if column is None:
        return min(size, len(rows))
    ids = rows[column]
    starts = 1 + np.flatnonzero(pc.not_equal(ids[1:], ids[:-1]).fill_null(True).to_numpy())
    if not len(starts):
        return len(rows) if rows.nbytes > _DOCUMENT_BYTES else 0
    return int(starts[max(int(np.searchsorted(starts, size, "right")) - 1, 0)])
