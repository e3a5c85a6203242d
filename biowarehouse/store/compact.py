"""Merge the literature's small parts, and leave out the records that others have replaced."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from biowarehouse.store import definitions
from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import limit_memory, rows, value
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import Part
from biowarehouse.store.resolve import copy_part
from biowarehouse.store.snapshot import Snapshot

# How many small parts a table may have, since a query opens each. Most queries read records several times.
MOST_PARTS = {"records": 64, "indexed_terms": 64, "passages": 1000, "ingest_log": 1000, "id_links": 1000}
_MERGED_BYTES = 96 << 20
_SMALL_BYTES = _MERGED_BYTES // 4
_OPTIONS = ", ROW_GROUP_SIZE 16384, DICTIONARY_SIZE_LIMIT 300000, WRITE_BLOOM_FILTER false"
_CLEANING = {
    "records": "ANTI JOIN unwanted USING (record) ORDER BY doc_id",
    "passages": "ANTI JOIN unwanted USING (record) ORDER BY doc_id, record, passage",
}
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
        rewrite(snapshot.folder, None, crowded, _SMALL_BYTES)


def rewrite(
    folder: Folder,
    unwanted: str | None,
    tables: Iterable[str] = ("records", "passages", "ingest_log", "id_links"),
    largest: float = float("inf"),
) -> None:
    """Merge the tables' shared parts, as one commit. `unwanted` is a query for the records to leave out.

    Without one, rows keep their order: sorting costs more than the merge itself.
    """
    with workspace(folder) as scratch:
        change = Change()
        with Snapshot(folder) as snapshot:
            limit_memory(snapshot.db)
            if unwanted:
                snapshot.db.execute(f"CREATE TEMP TABLE unwanted (record BIGINT); INSERT INTO unwanted {unwanted}")
            for table in tables:
                clauses = _CLEANING.get(table, "") if unwanted else ""
                parts = [part for part in snapshot.parts(table) if not part.owner and part.n_bytes < largest]
                for group in _groups(parts):
                    change.extend(_merge(snapshot, scratch, group, clauses))
        commit(folder, change, scratch)


def _groups(parts: list[Part]) -> Iterator[list[Part]]:
    """Neighbours in time, which tend to be neighbours in identifiers."""
    group: list[Part] = []
    for part in parts:
        if group and sum(member.n_bytes for member in group) + part.n_bytes > _MERGED_BYTES:
            yield group
            group = []
        group.append(part)
    if group:
        yield group


def _merge(snapshot: Snapshot, scratch: Path, group: list[Part], clauses: str) -> Change:
    table, paths = group[0].table_name, [part.path for part in group]
    kept = f"FROM {definitions.source(table, paths)} {clauses}"
    if len(group) == 1 and value(snapshot.db, f"SELECT count(*) FROM ({kept})") == group[0].n_rows:
        return Change()
    return Change(parts=copy_part(snapshot.db, scratch, table, kept, _OPTIONS), replaces=paths)
