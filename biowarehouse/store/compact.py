"""Merge small parts, and leave out obsolete rows. `schemas/storage.toml` says of which tables, and which rows."""

from collections.abc import Container, Iterable, Iterator

from biowarehouse.store import declarations
from biowarehouse.store.changes import workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import limit_memory, rows
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import Part
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.store.storage_rules import storage_rules

_MERGED_BYTES = 96 << 20
_SMALL_BYTES = _MERGED_BYTES // 4


def compact(folder: Folder) -> None:
    """Also empties the caches, and deletes every retired part that no reader holds."""
    with folder.locked():
        folder.trim_cache(0)
    rules = storage_rules().compaction
    _merge(folder, rules.tables, obsolete_keys=declarations.read("sql/compact")[rules.obsolete_keys])


def merge_if_crowded(snapshot: Snapshot) -> None:
    """Merge the small parts of each table that has too many. Every row is kept."""
    limits = storage_rules().compaction.max_small_parts
    small = f"SELECT table_name, count(*) FROM meta.parts WHERE owner IS NULL AND n_bytes < {_SMALL_BYTES} GROUP BY ALL"
    if crowded := [table for table, n in rows(snapshot.db, small) if n > limits.get(table, n)]:
        snapshot.release()  # Otherwise this reader would keep the small parts on disk.
        _merge(snapshot.folder, crowded, below_bytes=_SMALL_BYTES)
        snapshot.refresh()


def _merge(
    folder: Folder,
    tables: Container[str],
    obsolete_keys: str = "SELECT 0 WHERE false",
    below_bytes: float = float("inf"),
) -> None:
    """Merge those of the tables' parts that have no owner, as one commit. `obsolete_keys` is a query."""
    from biowarehouse.store.merge import merge_groups  # It loads Arrow.

    with workspace(folder) as scratch:
        with Snapshot(folder) as snapshot:
            limit_memory(snapshot.db)
            unwanted = snapshot.db.sql(f"FROM ({obsolete_keys}\n) AS obsolete (key) ORDER BY key").fetchnumpy()["key"]
            shared = [part for part in snapshot.parts() if not part.owner and part.n_bytes < below_bytes]
            layouts = dict.fromkeys((part.table_name, part.columns) for part in shared if part.table_name in tables)
            groups = [
                group for key in layouts for group in _groups(p for p in shared if (p.table_name, p.columns) == key)
            ]
            change = merge_groups(folder.root, groups, unwanted, scratch)
        commit(folder, change, scratch)


def _groups(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """Group consecutive parts: those written one after another tend to hold neighbouring identifiers."""
    group: list[Part] = []
    for part in parts:
        if group and sum(member.n_bytes for member in group) + part.n_bytes > _MERGED_BYTES:
            yield group
            group = []
        group.append(part)
    if group:
        yield group
