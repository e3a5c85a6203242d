"""Immutable Parquet parts. Workers write them, so nothing here needs DuckDB."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from xxhash import xxh3_128

from biowarehouse.store.folder import sync
from biowarehouse.store.format import FORMAT_VERSION
from biowarehouse.store.storage_rules import storage_rules

if TYPE_CHECKING:
    import pyarrow as pa

USER_PREFIX = "user:"
"""Begins the stored name of a table that a user has ingested, or that a model declares for itself."""
MODELS = "models"
"""In place of a table's name, for the files of saved models."""


@dataclass(frozen=True)
class Part:
    """A row of `meta.parts`."""

    table_name: str
    path: str
    n_rows: int
    n_bytes: int
    checksum: str
    owner: str | None = None
    source: str | None = None
    source_digest: str | None = None
    columns: str | None = None
    format: int = FORMAT_VERSION

    def is_whole(self, root: Path) -> bool:
        """Whether its file exists and matches its checksum."""
        return (root / self.path).is_file() and file_digest(root / self.path) == self.checksum


def file_digest(path: Path) -> str:
    digest = xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 16):
            digest.update(block)
    return digest.hexdigest()


def new_file(workspace: Path) -> Path:
    return workspace / f"{secrets.token_hex(8)}.parquet"


def finished(file: Path, table: str, n_rows: int, columns: Iterable[str] = ()) -> Part:
    """Sync a Parquet file in a workspace, and describe the part that it will be once committed."""
    sync(file)
    folder, names = ("user", None) if table.startswith(USER_PREFIX) else (table, ",".join(columns))
    return Part(table, f"data/{folder}/{file.name}", n_rows, file.stat().st_size, file_digest(file), columns=names)


def write_part(workspace: Path, table: str, batches: "Iterable[pa.Table]") -> list[Part]:
    """Write batches as one part, with a row group for each; or none, if there are no rows."""
    import pyarrow.parquet as pq

    remaining = (batch for batch in batches if batch.num_rows)
    first = next(remaining, None)
    if first is None:
        return []
    file, n_rows = new_file(workspace), 0
    leaves = [leaf for column in first.schema for leaf in _leaves(column.name, column.type)]
    encodings = storage_rules().columns
    uncompressed = tuple(f"{name}." for name in encodings.uncompressed_lists)
    with pq.ParquetWriter(
        file,
        first.schema,
        compression={leaf: "none" if leaf.startswith(uncompressed) else "zstd" for leaf in leaves},
        use_dictionary=[leaf for leaf in leaves if leaf.partition(".")[0] not in encodings.without_dictionary],
        dictionary_pagesize_limit=1 << 28,
        write_statistics=[leaf for leaf in leaves if leaf in encodings.with_statistics],
        store_schema=False,
    ) as writer:
        for batch in chain([first], remaining):
            writer.write_table(batch)
            n_rows += batch.num_rows
    return [finished(file, table, n_rows, first.column_names)]


def write_empty_part(workspace: Path, table: str, schema: "pa.Schema") -> Part:
    """Write a part without rows, which is the only record of the columns of a user's empty table."""
    import pyarrow.parquet as pq

    pq.write_table(schema.empty_table(), file := new_file(workspace), store_schema=False)
    return finished(file, table, 0, schema.names)


def _leaves(path: str, kind: "pa.DataType") -> list[str]:
    """The Parquet paths of a column's leaf columns: one, unless its type has a struct in it."""
    if hasattr(kind, "value_field"):
        return _leaves(f"{path}.list.element", kind.value_type)
    return [leaf for i in range(kind.num_fields) for leaf in _leaves(f"{path}.{kind[i].name}", kind[i].type)] or [path]
