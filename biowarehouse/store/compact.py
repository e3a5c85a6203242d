"""Merge the literature's small parts, and leave out the records that others have replaced."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import limit_memory, value
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import Part
from biowarehouse.store.quoting import file_literal
from biowarehouse.store.resolve import copy_part
from biowarehouse.store.snapshot import Snapshot

MAX_PARTS = 1000
_MERGED_BYTES = 96 << 20
_CURRENT = "record NOT IN (FROM stored.superseded)"  # Deletions are not listed there, so they are kept.
_KEEP = {"records": _CURRENT, "passages": _CURRENT, "ingest_log": "true", "id_links": "true"}
_ORDER = {"records": "doc_id", "passages": "doc_id, record, passage", "ingest_log": "path", "id_links": "pmcid"}
_OPTIONS = ", ROW_GROUP_SIZE 16384, DICTIONARY_SIZE_LIMIT 300000, WRITE_BLOOM_FILTER false"


def compact(folder: Folder) -> None:
    """Also empties the caches, and frees every dead part that no reader holds."""
    rewrite(folder, _KEEP)
    with folder.locked():
        folder.trim_cache(0)
    commit(folder)


def merge_if_crowded(snapshot: Snapshot) -> None:
    """Keep tables under `MAX_PARTS` small parts, since a query opens each."""
    small = f"FROM meta.parts WHERE owner IS NULL AND n_bytes < {_MERGED_BYTES // 4} GROUP BY table_name"
    if (value(snapshot.db, f"SELECT count(*) AS n {small} ORDER BY n DESC") or 0) > MAX_PARTS:
        rewrite(snapshot.folder, dict.fromkeys(_KEEP, "true"), largest=_MERGED_BYTES // 4)


def rewrite(folder: Folder, keep: Mapping[str, str], largest: float = float("inf")) -> None:
    """Rewrite each table's shared parts with the rows that meet its condition, as one commit."""
    with workspace(folder) as scratch:
        change = Change()
        with Snapshot(folder) as snapshot:
            limit_memory(snapshot.db)
            for table, condition in keep.items():
                parts = [part for part in snapshot.parts(table) if not part.owner and part.n_bytes < largest]
                for group in _groups(parts):
                    change.extend(_merge(snapshot, scratch, group, condition))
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


def _merge(snapshot: Snapshot, scratch: Path, group: list[Part], condition: str) -> Change:
    table = group[0].table_name
    files = ", ".join(file_literal(snapshot.folder.root / part.path) for part in group)
    kept = f"FROM read_parquet([{files}], hive_partitioning = false) WHERE {condition}"
    if len(group) == 1 and value(snapshot.db, f"SELECT count(*) {kept}") == group[0].n_rows:
        return Change()
    merged = copy_part(snapshot.db, scratch, table, f"{kept} ORDER BY {_ORDER[table]}", _OPTIONS)
    return Change(parts=merged, replaces=[part.path for part in group])
