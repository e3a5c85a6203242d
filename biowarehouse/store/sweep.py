"""Delete the files that commits have retired, once no reader needs them. No other file is ever deleted."""

import fcntl
import json
import os
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from biowarehouse.store.changes import pending_changes
from biowarehouse.store.connection import Connection
from biowarehouse.store.folder import Folder, is_held, remove, sync
from biowarehouse.store.inventory import Inventory
from biowarehouse.store.quoting import literal


def record_retired(db: Connection, folder: Folder, once_ours: set[str]) -> Inventory:
    """Record as retired those of `once_ours`, the paths listed or journalled so far, that the draft lacks."""
    now = Inventory.of(db)
    retired = frozenset(path for path in (once_ours | now.retired) - now.listed if (folder.root / path).exists())
    if retired != now.retired:
        paths = ", ".join(map(literal, retired))
        db.execute(f"DELETE FROM meta.retired; INSERT INTO meta.retired SELECT unnest([{paths}]::VARCHAR[])")
    return replace(now, retired=retired)


def watch_for_readers(folder: Folder, listed: frozenset[str]) -> None:
    """Link to the catalog before it is replaced, so that a sweep can see whether anyone still reads it."""
    link = folder.retired / secrets.token_hex(8)
    link.with_suffix(".json").write_text(json.dumps(list(listed)))
    sync(link.with_suffix(".json"))
    with suppress(PermissionError):  # No hard links on this file system, so readers go unseen.
        link.hardlink_to(folder.catalog)


def sweep(folder: Folder, inventory: Inventory) -> None:
    """Delete retired files that no reader needs, and what killed jobs left in `.work`.

    `inventory` is the current catalog's. The caller holds the lock.
    """
    needed = inventory.listed | needed_by_readers(folder)
    needed |= {part.path for change in pending_changes(folder).values() for part in change.parts}
    for path in inventory.retired - needed:
        folder.delete_stored(path)
    if folder.staging == folder.staging.resolve():
        for abandoned in [path for path in folder.staging.glob("*") if not is_held(path)]:
            remove(abandoned)
    for unfinished in folder.pending.glob(".*.json"):
        remove(unfinished)


def needed_by_readers(folder: Folder) -> set[str]:
    """The files of the replaced catalogs that someone still has open. Links to the others are deleted."""
    needed = set()
    for listing in folder.retired.glob("?" * 16 + ".json"):
        catalog = listing.with_suffix("")
        if catalog.exists() and not catalog.samefile(folder.catalog) and _has_reader(catalog):
            needed.update(json.loads(listing.read_text()))
        else:
            catalog.unlink(missing_ok=True)
            listing.unlink()
    return needed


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
