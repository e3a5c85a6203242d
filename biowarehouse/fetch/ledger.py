"""Record what has been fetched, so that it can be cited and is not fetched again."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from biowarehouse.fetch.services.addresses import without_credentials
from biowarehouse.fetch.services.files import RemoteFile, md5_of
from biowarehouse.fetch.transfer import Transfer
from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.parts import Part, finished, new_file, write_part
from biowarehouse.store.schema import arrow_schema
from biowarehouse.store.snapshot import Snapshot

Row = Mapping[str, object]

_SMALL_BYTES = 1 << 22


def release_row(source: str, release: str | None, file: RemoteFile, path: Path) -> Row:
    """The row of `releases` for a file that is still on disk."""
    identity = {"checksum": file.md5 or md5_of(path), "n_bytes": path.stat().st_size, "stamp": file.stamp}
    return {"source": source, "release": release, "address": without_credentials(file.url)} | identity


def append(transfer: Transfer, source: str, table: str, rows: Sequence[Row]) -> None:
    """Add rows, merged with the source's last part while that is small. The caller holds the source's downloads."""
    if rows:
        tag, snapshot = f"fetch {source}", transfer.current()
        small = [part for part in snapshot.parts(table) if part.source == tag and part.n_bytes < _SMALL_BYTES]
        new = _table(table, rows)
        old = [pq.ParquetFile(transfer.folder.root / part.path).read() for part in small]
        old = [_with_schema(rows, new.schema) for rows in old]
        change = Change(replaces=[part.path for part in small])
        _commit(snapshot, table, pa.concat_tables([*old, new]), {"source": tag}, change)


def write_log(transfer: Transfer, source: str) -> None:
    """Store what has been skipped or has failed since the last call."""
    entries, transfer.unlogged = transfer.unlogged, []
    if not transfer.report.is_dry_run:
        rows = [
            {"source": source, "item": item, "status": status, "reason": reason, "fetched": transfer.started}
            for item, status, reason in entries
        ]
        append(transfer, source, "fetch_log", rows)


def set_source(transfer: Transfer, parts: Sequence[Part], source: str) -> None:
    """Record another path as the file that these parts came from. Their rows stay as they are."""
    transfer.snapshot.release()
    with workspace(transfer.folder) as scratch:
        change = Change(replaces=[part.path for part in parts])
        for part in parts:
            file = transfer.folder.root / part.path
            if part.table_name == "readings":  # Its one row repeats the path.
                row = pq.ParquetFile(file).read().to_pylist()[0] | dict.fromkeys(("source", "place", "path"), source)
                (copy,) = write_part(scratch, "readings", [_table("readings", [row])])
            else:
                copy = finished(shutil.copyfile(file, new_file(scratch)), part.table_name, part.n_rows)
            change.parts.append(replace(copy, owner=part.owner, source=source, source_digest=part.source_digest))
        commit(transfer.folder, change, scratch)


def drop_owner(transfer: Transfer, owner: str) -> None:
    transfer.snapshot.release()
    commit(transfer.folder, Change(drop=[{"owner": owner}]))


def record_release(transfer: Transfer, row: Row, data: Part, outdated: Sequence[str] = ()) -> None:
    """Store a release's row under the owner and source of its data, so that the two are dropped together.

    The `outdated` owners go in the same commit.
    """
    snapshot, tags = transfer.current(), {key: getattr(data, key) for key in ("owner", "source", "source_digest")}
    dropped = [{"owner": owner} for owner in outdated] + [{"owner": tags["owner"], "table_name": "releases"}]
    _commit(snapshot, "releases", _table("releases", [row]), tags, Change(drop=dropped))


def _commit(snapshot: Snapshot, table: str, rows: pa.Table, tags: Mapping[str, Any], change: Change) -> None:
    snapshot.release()
    with workspace(snapshot.folder) as scratch:
        change.parts += [replace(part, **tags) for part in write_part(scratch, table, [rows])]
        commit(snapshot.folder, change, scratch)


def _with_schema(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """A column that an older part lacks is null."""
    columns = [rows[name] if name in rows.column_names else pa.nulls(len(rows)) for name in schema.names]
    return pa.table(columns, schema.names).cast(schema)


def _table(table: str, rows: Sequence[Row]) -> pa.Table:
    now = datetime.now(UTC).replace(tzinfo=None)
    return pa.Table.from_pylist([{"fetched": now, **row} for row in rows], arrow_schema(table))
