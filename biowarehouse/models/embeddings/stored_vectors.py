"""Convert word vectors between arrays and the `embeddings` table. A term's rank is its row, by falling frequency."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from biowarehouse.errors import SettingError, require_extra
from biowarehouse.formats.vectors import Batch
from biowarehouse.runs import run_table
from biowarehouse.store.changes import run_key
from biowarehouse.store.snapshot import Snapshot

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

ROWS_PER_GROUP = 1 << 15


def vector_column(vectors: NDArray[np.floating[Any]]) -> pa.ListArray:
    offsets = np.arange(len(vectors) + 1, dtype=np.int32) * vectors.shape[1]
    return pa.ListArray.from_arrays(offsets, np.ascontiguousarray(vectors, np.float32).ravel())


def vector_matrix(column: pa.ChunkedArray) -> NDArray[np.float32]:
    return column.combine_chunks().flatten().to_numpy().reshape(len(column), -1)


def embedding_table(run: str, first_rank: int, vocabulary: pa.Table, vectors: NDArray[np.float32]) -> pa.Table:
    """`vocabulary` has the columns word, form, count and spellings."""
    ranks = np.arange(first_rank, first_rank + len(vectors), dtype=np.int32)
    columns = {name: vocabulary[name] for name in ("word", "form", "count", "spellings")}
    return pa.table({"run": pa.repeat(run, len(ranks)), "rank": ranks} | columns | {"vector": vector_column(vectors)})


class StoredVectors:
    """The word vectors of one finished run, read from its Parquet file as they are needed."""

    def __init__(self, snapshot: Snapshot, name: str) -> None:
        self.run = run_table.finished(snapshot, name)
        parts = [part for part in snapshot.parts("embeddings") if part.owner == run_key(self.run["run"])]
        if not parts:
            raise SettingError(f"Run {name!r} has no word vectors. Name a word2vec, glove or ingested run.")
        self._path = snapshot.folder.root / parts[0].path
        self.count = parts[0].n_rows
        self.dim, self.profile = map(run_table.settings_of(self.run).get, ("dim", "profile"))

    @cached_property
    def has_counts(self) -> bool:
        """Whether the terms' frequencies are known. Ingested vectors come without them."""
        return not self.column("count").null_count

    @property
    def ignores_case(self) -> bool:
        """Whether to retry a missing word in lower case, as is needed when we did not count the corpus ourselves."""
        return not self.has_counts

    def column(self, name: str) -> pa.ChunkedArray:
        return pq.ParquetFile(self._path).read([name])[name]

    def batches(self) -> Iterator[Batch]:
        """Terms and vectors, by rank."""
        with pq.ParquetFile(self._path) as file:
            for group in range(file.num_row_groups):
                table = file.read_row_group(group, ["word", "vector"])
                yield table["word"].to_pylist(), vector_matrix(table["vector"])

    def take(self, ranks: NDArray[np.integer[Any]]) -> NDArray[np.float32]:
        """The vectors of some ranks. The others are never all in memory at once."""
        taken, start = np.empty((len(ranks), self.dim), np.float32), 0
        for _, vectors in self.batches():
            here = (ranks >= start) & (ranks < start + len(vectors))
            taken[here] = vectors[ranks[here] - start]
            start += len(vectors)
        return taken

    def keyed_vectors(self) -> "KeyedVectors":
        require_extra("gensim", "gensim")
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.dim)
        keyed.vectors = self.take(np.arange(self.count))
        keyed.index_to_key = self.column("word").to_pylist()
        keyed.key_to_index = {word: i for i, word in enumerate(keyed.index_to_key)}
        if self.has_counts:
            keyed.expandos["count"] = self.column("count").to_numpy().copy()
        return keyed
