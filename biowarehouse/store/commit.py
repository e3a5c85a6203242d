"""Commit by changing a copy of the catalog and renaming it into place. Readers keep the one they opened."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from biowarehouse.errors import CatalogBusyError, RejectedError, WarehouseError
from biowarehouse.store import definitions
from biowarehouse.store.changes import Change, hand_over, pending_changes, run_workspace
from biowarehouse.store.connection import (
    Connection,
    attach,
    column,
    connect,
    detach,
    limit_memory,
    require_known_format,
    rows,
    value,
)
from biowarehouse.store.folder import Folder, is_held, remove, sync
from biowarehouse.store.inputs import edited_names, mark_stale
from biowarehouse.store.parts import Part
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.resolve import Difference, add_parts, resolve
from biowarehouse.store.sweep import listed_files, retire, sweep

Edit = Callable[[Path], None]
"""Given the copy of the catalog, changes the user's own objects in it."""

_NEW_CATALOG = "STORAGE_VERSION 'v1.4.0', BLOCK_SIZE 16384"  # For 1.4 clients, and a small file to copy.


def commit(folder: Folder, change: Change | None = None, source: Path | None = None, edit: Edit | None = None) -> None:
    """Publish a change whose files are in the workspace `source`, and any that are waiting."""
    with folder.locked():
        if change:
            hand_over(folder, change, source)
        try:
            _publish(folder, edit)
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
    """Deal with whatever a crash, a move, an upgrade or another client has left; but never wait.

    `db` reads the current catalog, if it can be read.
    """
    with suppress(OSError, WarehouseError, duckdb.Error):  # Read-only, full or in use: the catalog as it is will do.
        abandoned = any(not is_held(path) for path in folder.staging.glob("*")) or (db and _dead_runs(db, folder))
        if abandoned or not _is_stamped(folder) or any(folder.pending.glob("[0-9]*")):
            with folder.locked(wait=False):
                _publish(folder, None)


def _stamp(folder: Folder) -> str:
    return json.dumps([str(folder.root), folder.identity(), definitions.digest()])


def _is_stamped(folder: Folder) -> bool:
    """Whether this release made the last change to the catalog, and in this folder."""
    return folder.stamp.exists() and folder.stamp.read_text() == _stamp(folder)


def _dead_runs(db: Connection, folder: Folder) -> list[str]:
    running = column(db, "SELECT run FROM meta.runs WHERE status = 'running'")
    return [run for run in running if not is_held(run_workspace(folder, run))]


def _publish(folder: Folder, edit: Edit | None) -> None:
    folder.require_unused()
    changes = pending_changes(folder)
    with closing(connect(folder.root)) as db, _original(db, folder) as original:
        listed = listed_files(db) if original else []
        try:
            now_listed = _write_draft(db, folder, original, changes, edit)
            if original:
                retire(folder, listed)
        except BaseException:
            with suppress(OSError):  # On a full disk, the next attempt needs the room.
                _remove_draft(folder)
                sweep(folder, listed)
            raise
        folder.draft.replace(folder.catalog)
        sync(folder.root)
    for name in changes:
        (folder.pending / name).unlink()
    sweep(folder, now_listed)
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


def _write_draft(
    db: Connection, folder: Folder, original: BinaryIO | None, changes: dict[str, Change], edit: Edit | None
) -> list[str]:
    """Make the next catalog. Returns the files that it needs."""
    _remove_draft(folder)
    if original:
        with folder.draft.open("wb") as target:
            shutil.copyfileobj(original, target, 1 << 20)
        shutil.copymode(folder.catalog, folder.draft)
    if edit:
        edit(folder.draft)
    limit_memory(db)
    attach(db, folder.draft, "READ_WRITE" if original else _NEW_CATALOG)
    db.execute("BEGIN")
    if not original:
        definitions.create(db)
    try:
        changed = _update(db, folder, changes)
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        for name in list(changes)[-1:]:  # Trying it again would block every later commit.
            (folder.pending / name).unlink()
        raise RejectedError(
            f"Nothing was stored, because a built-in view or macro has been replaced or dropped: {error}\n"
            "Restore its columns, or drop your replacement, and run the command again."
        ) from error
    db.execute("COMMIT")
    new_runs = {row["run"] for change in changes.values() for row in change.runs}
    # Outside the transaction, which a broken view would abort.
    changed |= edited_names(db) if edit else set()
    mark_stale(db, changed if _is_stamped(folder) else None, new_runs)
    listed = listed_files(db)
    db.execute("CHECKPOINT warehouse")
    detach(db)
    sync(folder.draft)
    return listed


def _update(db: Connection, folder: Folder, changes: dict[str, Change]) -> set[str]:
    """Apply the changes and all that follows from them. Returns the stored tables that changed."""
    definitions.point_at(db, folder.root)
    applied = value(db, "SELECT applied FROM meta.format")
    difference, merged = Difference(), set()
    for change in (change for name, change in changes.items() if name not in applied):
        added, removed = _apply(db, change)
        if change.replaces and sum(part.n_rows for part in added) == sum(part.n_rows for part in removed):
            merged |= {part.table_name for part in added}
        else:
            difference.added += added
            difference.removed += removed
    db.execute(f"UPDATE meta.format SET applied = [{', '.join(map(literal, changes))}]")
    # Only now: it reads the parts, and a repair has just forgotten the damaged ones.
    difference.is_upgrade = definitions.install(db)
    for table in sorted(merged | difference.tables):
        definitions.list_parts(db, table)
    changed = resolve(db, folder, difference)
    for run in _dead_runs(db, folder):
        reason = "Its process ended before it finished."
        db.execute("UPDATE meta.runs SET status = 'interrupted', reason = ? WHERE run = ?", [reason, run])
    return changed


def _apply(db: Connection, change: Change) -> tuple[list[Part], list[Part]]:
    """Returns the parts that it adds, and those that it removes."""
    if change.replaces and not set(change.replaces) <= set(column(db, "SELECT path FROM meta.parts")):
        return [], []
    conditions = [
        " AND ".join(f"{identifier(name)} = {literal(wanted)}" for name, wanted in values.items())
        for values in change.drop
    ]
    if change.replaces:
        conditions.append(f"path IN ({', '.join(map(literal, change.replaces))})")
    removed = [Part(*row) for one in conditions for row in rows(db, f"DELETE FROM meta.parts WHERE {one} RETURNING *")]
    add_parts(db, change.parts)
    for run in change.drop_runs:  # A later run of that name did not make its predictions.
        db.execute("UPDATE meta.runs SET trained_run = trained_run || ' (dropped)' WHERE trained_run = ?", [run])
    for run in change.drop_runs + [row["run"] for row in change.runs]:
        db.execute(f"DELETE FROM meta.runs WHERE lower(run) = lower({literal(run)})")
    for row in change.runs:
        names, marks = ", ".join(map(identifier, row)), ", ".join("?" * len(row))
        db.execute(f"INSERT INTO meta.runs ({names}) VALUES ({marks})", list(row.values()))
    return change.parts, removed
