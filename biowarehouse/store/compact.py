"""Merge the literature's small parts, and leave out the records that others have replaced."""

from collections.abc import Container, Iterable, Iterator

from biowarehouse.store.changes import workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import limit_memory, rows
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import Part
from biowarehouse.store.snapshot import Snapshot

# How many small parts a table may have, since a query opens each. Most queries read records several times.
MOST_PARTS = {"records": 64, "indexed_terms": 64, "passages": 1000, "ingest_log": 1000, "id_links": 1000}
_MERGED_BYTES = 96 << 20
_SMALL_BYTES = _MERGED_BYTES // 4
_NO_RECORDS = "SELECT 0 WHERE false"
# Deletions are not listed as superseded, so they are kept. So is one record of each of NLM's numbered files:
# sql/resolve/superseded.sql must be able to see which have been loaded.
_REPLACED = """FROM stored.superseded EXCEPT
    SELECT min(record) FROM stored.records WHERE sequence > 0
    GROUP BY sequence HAVING bool_and(record IN (FROM stored.superseded))"""


def compact(folder: Folder) -> None:
    """Also empties the caches, and frees every dead part that no reader holds."""
    with folder.locked():
        folder.trim_cache(0)
    rewrite(folder, _REPLACED)


def merge_if_crowded(snapshot: Snapshot) -> None:
    small = f"SELECT table_name, count(*) FROM meta.parts WHERE owner IS NULL AND n_bytes < {_SMALL_BYTES} GROUP BY ALL"
    if crowded := [table for table, n in rows(snapshot.db, small) if n > MOST_PARTS.get(table, n)]:
        snapshot.release()  # Or this reader would keep the small parts on disk.
        rewrite(snapshot.folder, _NO_RECORDS, crowded, _SMALL_BYTES)
        snapshot.refresh()


def rewrite(
    folder: Folder,
    unwanted: str,
    tables: Container[str] = ("records", "passages", "ingest_log", "id_links"),
    largest: float = float("inf"),
) -> None:
    """Merge the tables' shared parts, as one commit. `unwanted` is a query for the records to leave out."""
    from biowarehouse.store.merge import merge_groups  # It loads Arrow.

    with workspace(folder) as scratch:
        with Snapshot(folder) as snapshot:
            limit_memory(snapshot.db)
            records = snapshot.db.sql(f"FROM ({unwanted}) AS found (record) ORDER BY record").fetchnumpy()["record"]
            shared = [part for part in snapshot.parts() if not part.owner and part.n_bytes < largest]
            layouts = dict.fromkeys((part.table_name, part.columns) for part in shared if part.table_name in tables)
            groups = [
                group for key in layouts for group in _groups(p for p in shared if (p.table_name, p.columns) == key)
            ]
            change = merge_groups(folder.root, groups, records, scratch)
        commit(folder, change, scratch)


def _groups(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """Neighbours in time, which tend to be neighbours in identifiers."""
    group: list[Part] = []
    for part in parts:
        if group and sum(member.n_bytes for member in group) + part.n_bytes > _MERGED_BYTES:
            yield group
            group = []
        group.append(part)
    if group:
        yield group
