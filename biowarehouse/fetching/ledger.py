"""Record what has been fetched, so that it can be cited and is not fetched again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from biowarehouse.remote.addresses import public
from biowarehouse.remote.files import RemoteFile, md5_of
from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import Part, write_part
from biowarehouse.store.snapshot import Snapshot

Row = Mapping[str, object]

_SMALL_BYTES = 1 << 22


def release_row(source: str, release: str | None, file: RemoteFile, path: Path) -> Row:
    """For a file that is still on disk."""
    found = {"checksum": file.md5 or md5_of(path), "n_bytes": path.stat().st_size, "stamp": file.stamp}
    return {"source": source, "release": release, "address": public(file.url)} | found


def append(folder: Folder, source: str, table: str, rows: Sequence[Row]) -> None:
    """Add rows, merged with the source's last part while that is small. The caller holds the source's downloads."""
    if not rows:
        return
    tag = f"fetch {source}"
    with workspace(folder) as scratch:
        with Snapshot(folder) as snapshot:
            small = [part for part in snapshot.parts(table) if part.source == tag and part.n_bytes < _SMALL_BYTES]
            new = _table(snapshot, table, rows)
            old = [pq.ParquetFile(folder.root / part.path).read().cast(new.schema) for part in small]
        parts = write_part(scratch, table, [pa.concat_tables([*old, new])])
        change = Change([replace(part, source=tag) for part in parts], replaces=[part.path for part in small])
        commit(folder, change, scratch)


def record_release(folder: Folder, row: Row, data: Part, outdated: Sequence[str] = ()) -> None:
    """The row takes the tags of a part of its data, so whatever drops or replaces the one does so to the other.

    The `outdated` owners go in the same commit.
    """
    with workspace(folder) as scratch:
        with Snapshot(folder) as snapshot:
            (part,) = write_part(scratch, "releases", [_table(snapshot, "releases", [row])])
        part = replace(part, owner=data.owner, source=data.source, source_digest=data.source_digest)
        dropped = [{"owner": owner} for owner in outdated] + [{"owner": data.owner or "", "table_name": "releases"}]
        commit(folder, Change([part], dropped), scratch)


def _table(snapshot: Snapshot, table: str, rows: Sequence[Row]) -> pa.Table:
    now = datetime.now(UTC).replace(tzinfo=None)
    schema = snapshot.db.sql(f"FROM shape.{table}").to_arrow_table().schema
    return pa.Table.from_pylist([{"fetched": now, **row} for row in rows], schema)
