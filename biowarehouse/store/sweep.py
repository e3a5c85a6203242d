"""Delete the files that no catalog lists: neither the current one, nor one that a reader still holds."""

import fcntl
import json
import os
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from biowarehouse.store.changes import pending_changes
from biowarehouse.store.connection import Connection, column
from biowarehouse.store.folder import Folder, is_held, remove, sync


def listed_files(db: Connection) -> list[str]:
    """The parts and model folders that a catalog needs."""
    return column(db, "SELECT path FROM meta.parts UNION ALL SELECT 'models/' || run FROM meta.runs")


def retire(folder: Folder, listed: list[str]) -> None:
    """Link to the catalog before it is replaced, so that a sweep can see whether anyone still reads it."""
    link = folder.retired / secrets.token_hex(8)
    link.with_suffix(".json").write_text(json.dumps(listed))
    sync(link.with_suffix(".json"))
    with suppress(PermissionError):  # No hard links on this file system, so readers go unseen.
        link.hardlink_to(folder.catalog)


def sweep(folder: Folder, listed: Iterable[str]) -> None:
    """`listed` is what the current catalog needs. The caller holds the lock."""
    keep = set(listed)
    for change in pending_changes(folder).values():
        keep.update([part.path for part in change.parts], (f"models/{row['run']}" for row in change.runs))
    for listing in folder.retired.glob("*.json"):
        catalog = listing.with_suffix("")
        if catalog.exists() and not catalog.samefile(folder.catalog) and _has_reader(catalog):
            keep.update(json.loads(listing.read_text()))
        else:
            catalog.unlink(missing_ok=True)
            listing.unlink()
    dead = [
        file
        for table in _children(folder.data)
        for file in _children(table)
        if re.fullmatch(r"[0-9a-f]{16}\.parquet", file.name) and f"data/{table.name}/{file.name}" not in keep
    ]
    dead += [path for path in _children(folder.models) if f"models/{path.name}" not in keep]
    dead += [path for path in _children(folder.staging) if not is_held(path)]
    for path in [*dead, *folder.pending.glob(".*.json")]:
        remove(path)


def _children(parent: Path) -> list[Path]:
    """Only what really lies in the warehouse: a link in someone else's must not lead a sweep outside."""
    return list(parent.glob("*")) if parent == parent.resolve() else []


def _has_reader(catalog: Path) -> bool:
    # DuckDB's locks belong to processes: ours are invisible to us, and opening the file to ask would drop them.
    wanted = catalog.stat()
    for descriptor in Path("/dev/fd").iterdir():
        with suppress(OSError):
            if os.path.samestat(os.fstat(int(descriptor.name)), wanted):
                return True
    try:
        with catalog.open("r+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return True
    return is_held(catalog, shared=True)
