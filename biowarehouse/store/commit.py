"""Commit by changing a copy of the catalog and renaming it into place. Readers keep the one they opened."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from biowarehouse.errors import CatalogBusyError, CatalogError, RejectedError, WarehouseError
from biowarehouse.store import declarations, definitions
from biowarehouse.store.changes import Arrivals, Change, hand_over, pending_changes
from biowarehouse.store.connection import Connection, attach, connect, detach, limit_memory, require_known_format
from biowarehouse.store.folder import Folder, Published, remove, sync
from biowarehouse.store.inventory import Inventory
from biowarehouse.store.parts import file_digest
from biowarehouse.store.quarantine import keep, new_quarantine_folder
from biowarehouse.store.spare import require_fit, require_readable
from biowarehouse.store.sweep import needed_by_readers, record_retired, sweep, watch_for_readers
from biowarehouse.store.update import dead_runs, update

Edit = Callable[[Path], None]
"""Given the copy of the catalog, changes the user's own objects in it."""

_NEW_CATALOG = "STORAGE_VERSION 'v1.4.0', BLOCK_SIZE 16384"  # For 1.4 clients, and a small file to copy.


def commit(folder: Folder, change: Change | None = None, source: Path | None = None, edit: Edit | None = None) -> None:
    """Publish a change whose files are in the workspace `source`, and any that are pending."""
    with folder.locked():
        folder.require_catalog_or_unused()
        if change:
            hand_over(folder, change, source)
        try:
            publish(folder, edit)
        except (CatalogBusyError, OSError, duckdb.IOException, duckdb.TransactionException) as error:
            if not change:
                raise
            kept = "The finished work is kept: the next command will publish it."
            if isinstance(error, CatalogBusyError):
                raise CatalogBusyError(f"{error} {kept}") from error
            raise WarehouseError(
                f"Cannot commit: {error}\nFree some disk space, or run `check` if a part cannot be read. {kept}"
            ) from error


def catch_up(folder: Folder, db: Connection | None) -> None:
    """Commit if a crash, a move, an upgrade or another client calls for it. Never waits for the lock or deletes.

    `db` reads the current catalog, if it can be read.
    """
    try:
        if not is_stamped(folder) or any(folder.pending.glob("[0-9]*")) or (db and dead_runs(db, folder)):
            with folder.locked(wait=False):
                folder.require_catalog_or_unused()
                publish(folder, deletes=False)
    except CatalogError:
        raise
    except (OSError, WarehouseError, duckdb.Error):  # Read-only, full or in use: the catalog as it is will do.
        return


def is_stamped(folder: Folder) -> bool:
    """Whether this release made the last change to the catalog, and in this folder."""
    try:
        return folder.stamp.read_text() == _stamp(folder)
    except OSError:
        return False


def _stamp(folder: Folder) -> str:
    return json.dumps([str(folder.root), folder.identity(), declarations.digest()])


def publish(folder: Folder, edit: Edit | None = None, *, deletes: bool = True, checks_fit: bool = True) -> None:
    """Replace the catalog by one that has the pending changes and the edit. The caller holds the lock."""
    changes, was_stamped = pending_changes(folder), is_stamped(folder)
    with closing(connect(folder.root)) as db, _original(db, folder) as original, Arrivals(folder) as arrivals:
        before = Inventory()
        try:
            _remove_draft(folder)
            if original:
                _copy_to_draft(db, folder, original)
                before = Inventory.of(db, "original")
                if checks_fit and not was_stamped and (spare := require_fit(folder, before)) and spare.follows(before):
                    # An older copy has been put back, and the spare may have the last copy of a user's tables.
                    keep(folder, [str(folder.spare.relative_to(folder.root))], new_quarantine_folder(folder))
            if edit:
                edit(folder.draft)
            after = _write_draft(db, arrivals, changes, before if original else None, is_edited=bool(edit))
            if original:
                watch_for_readers(folder, before.listed)
        except BaseException:
            with suppress(OSError, duckdb.Error):  # On a full disk, the next attempt needs the room.
                _remove_draft(folder)
                arrivals.take_back()
                if deletes and was_stamped and original and not edit:
                    sweep(folder, Inventory.of(db, "original"))
            raise
        folder.draft.replace(folder.catalog)
        sync(folder.root)
        folder.spare_draft.replace(folder.spare)
        sync(folder.data)
    for done in [*(folder.pending / name for name in changes), *folder.arriving.glob("*.json")]:
        done.unlink()
    if deletes:
        sweep(folder, after)
    else:
        needed_by_readers(folder)
    folder.stamp.write_text(_stamp(folder))


@contextmanager
def _original(db: Connection, folder: Folder) -> Iterator[BinaryIO | None]:
    """Attach and open the catalog, if there is one yet, and keep outside writers away until the block ends."""
    if not folder.catalog.exists():
        yield None
        return
    attach(db, folder.catalog, name="original")
    require_known_format(db, folder.catalog, "original")
    if folder.wal.exists():  # A client crashed. Its log would not fit a replaced catalog, so it is folded in.
        detach(db, "original")
        attach(db, folder.catalog, "READ_WRITE", "original")
        db.execute("CHECKPOINT original")
        detach(db, "original")
        attach(db, folder.catalog, name="original")
    with folder.catalog.open("rb") as original:  # Closing any descriptor of the file would drop DuckDB's lock.
        yield original


def _remove_draft(folder: Folder) -> None:
    for path in folder.work.glob(f"{folder.draft.name}*"):
        remove(path)


def _copy_to_draft(db: Connection, folder: Folder, original: BinaryIO) -> None:
    with folder.draft.open("wb") as target:
        shutil.copyfileobj(original, target, 1 << 20)
    shutil.copymode(folder.catalog, folder.draft)
    if folder.spare.exists() and file_digest(folder.spare) != file_digest(folder.draft):
        require_readable(db, folder, "original")  # Damage must not be copied over the spare.


def _write_draft(
    db: Connection, arrivals: Arrivals, changes: dict[str, Change], before: Inventory | None, *, is_edited: bool
) -> Inventory:
    """Finish the next catalog and its spare. `before` is None for a new warehouse."""
    folder = arrivals.folder
    limit_memory(db)
    attach(db, folder.draft, "READ_WRITE" if before else _NEW_CATALOG)
    db.execute("BEGIN")
    if not before:
        definitions.create(db)
    try:
        changed = update(db, arrivals, changes)
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        for name in list(changes)[-1:]:  # Trying it again would block every later commit.
            (folder.pending / name).unlink()
        raise RejectedError(
            f"Nothing was stored, because a built-in view or macro has been replaced or dropped: {error}\n"
            "Restore its columns, or drop your replacement, and run the command again."
        ) from error
    after = record_retired(db, folder, arrivals.all_announced() | (before.listed if before else set()))
    db.execute("COMMIT")
    new_runs = {row["run"]: change.read_commit for change in changes.values() for row in change.runs}
    latest = before.n_commits if before and len(changes) == 1 else -1
    overtaken = {run for run, read_commit in new_runs.items() if read_commit != latest}
    if folder.review:  # Outside the transaction, which a broken view would abort.
        folder.review(
            db, Published(changed, set(new_runs), overtaken, is_edited, has_unknown_changes=not is_stamped(folder))
        )
    db.execute("CHECKPOINT warehouse")
    detach(db)
    shutil.copy(folder.draft, folder.spare_draft)
    sync(folder.draft)
    sync(folder.spare_draft)
    folder.data.mkdir(exist_ok=True)
    return after
