"""Copy parts into larger ones, a row group at a time. Rows keep their order, and memory stays flat."""

from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from biowarehouse.errors import WarehouseError
from biowarehouse.store.changes import Change
from biowarehouse.store.parts import Part, write_part
from biowarehouse.store.storage_rules import storage_rules

_ROW_GROUP_BYTES = 16 << 20  # In memory.
_MAX_THREADS = 4


def merge_groups(root: Path, groups: list[list[Part]], unwanted: NDArray[np.int64], workspace: Path) -> Change:
    """Make one part of each group, without the rows whose compaction key is in the sorted array `unwanted`."""
    key, stopped = storage_rules().compaction.key, Event()

    def kept_rows(group: list[Part]) -> Iterator[pa.Table]:
        for part in group:
            if not part.is_whole(root):
                # The merged part would get a checksum of its own, which would hide the damage.
                raise WarehouseError(f"Cannot merge {part.path}, which is missing or damaged. Run `check`.")
            with pq.ParquetFile(root / part.path) as file:
                for number in range(file.num_row_groups):
                    if stopped.is_set():
                        raise CancelledError
                    table = file.read_row_group(number, use_threads=False)
                    dropped = _is_unwanted(table, key, unwanted)
                    yield table.filter(~dropped) if dropped.any() else table

    def merge(group: list[Part]) -> Change:
        if len(group) == 1:
            with pq.ParquetFile(root / group[0].path) as file:
                if not _is_unwanted(file.read([key]), key, unwanted).any():
                    return Change()
        merged = write_part(workspace, group[0].table_name, _row_groups(kept_rows(group)))
        return Change(parts=merged, replaces=[part.path for part in group])

    change = Change()
    with ThreadPoolExecutor(min(pa.cpu_count(), _MAX_THREADS)) as pool:
        try:
            for done in pool.map(merge, groups):
                change.extend(done)
        finally:
            stopped.set()
    pa.default_memory_pool().release_unused()  # An ingest goes on after this.
    return change


def among(keys: NDArray[np.int64], sorted_keys: NDArray[np.int64]) -> NDArray[np.bool_]:
    """As `np.isin`, but by binary search, so that a large second array is not sorted again for each row group."""
    if not len(sorted_keys):
        return np.zeros(len(keys), bool)
    return sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys


def _is_unwanted(table: pa.Table, key: str, unwanted: NDArray[np.int64]) -> NDArray[np.bool_]:
    return among(table[key].to_numpy(), unwanted) if key in table.column_names else np.zeros(len(table), bool)


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    size = 0
    for table in tables:
        waiting.append(table)
        size += table.nbytes
        if size >= _ROW_GROUP_BYTES:
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.concat_tables(waiting)
