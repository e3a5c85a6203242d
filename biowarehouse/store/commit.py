"""Commit by changing a copy of the catalog and renaming it into place. Readers keep the one they opened."""

import json
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import duckdb

from biowarehouse.errors import CatalogBusyError, RejectedError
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
    value,
)
from biowarehouse.store.folder import Folder, is_held, sync
from biowarehouse.store.inputs import mark_stale
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.resolve import RESOLVED, add_parts, resolve
from biowarehouse.store.sweep import sweep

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
        except CatalogBusyError as error:
            if not change:
                raise
            raise CatalogBusyError(f"{error} The finished work is kept: the next command will publish it.") from error


def catch_up(folder: Folder) -> None:
    """Deal with whatever a crash, a move, an upgrade or another client has left; but never wait."""
    with suppress(
        OSError, CatalogBusyError, RejectedError, duckdb.Error
    ):  # Read-only, full, or in use: the catalog as it stands will do.
        abandoned = any(not is_held(path) for path in folder.staging.glob("*"))
        current = folder.stamp.exists() and folder.stamp.read_text() == _stamp(folder)
        if abandoned or not current or any(folder.pending.glob("[0-9]*")):
            with folder.locked(wait=False):
                _publish(folder, None)


def _stamp(folder: Folder) -> str:
    return json.dumps([str(folder.root), folder.identity(), definitions.digest()])


def _publish(folder: Folder, edit: Edit | None) -> None:
    draft = folder.work / "draft.duckdb"
    for left in folder.work.glob("draft.duckdb*"):
        shutil.rmtree(left) if left.is_dir() else left.unlink()
    is_new = not folder.catalog.exists()
    folder.require_unused()
    try:
        edited = bool(edit) or folder.stamp.read_text() != _stamp(folder)
    except FileNotFoundError:
        edited = True

    with closing(connect(folder.root)) as db, _copied(db, folder, draft):
        if edit:
            edit(draft)
        limit_memory(db)
        attach(db, draft, _NEW_CATALOG if is_new else "READ_WRITE")
        changes = pending_changes(folder)
        db.execute("BEGIN")
        if is_new:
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
        # Outside the transaction, which a broken view would abort.
        if edited or changed:
            mark_stale(db)
        live = column(db, "SELECT path FROM meta.parts UNION ALL SELECT 'models/' || run FROM meta.runs")
        db.execute("CHECKPOINT warehouse")
        detach(db)
        sync(draft)

        # The link lets a later sweep see whether anyone still reads this catalog.
        link = folder.retired / secrets.token_hex(8)
        link.with_suffix(".json").write_text(json.dumps(live))
        with suppress(PermissionError):  # No hard links on this file system, so readers go unseen.
            link.hardlink_to(draft)
        draft.replace(folder.catalog)
        sync(folder.root)
    for name in changes:
        (folder.pending / name).unlink()
    sweep(folder, live)
    folder.stamp.write_text(_stamp(folder))


@contextmanager
def _copied(db: Connection, folder: Folder, draft: Path) -> Iterator[None]:
    """Copy the catalog, and keep outside writers away from the original until the block ends."""
    if not folder.catalog.exists():
        yield
        return
    attach(db, folder.catalog, name="original")
    require_known_format(db, folder.catalog)
    if folder.wal.exists():  # A client crashed. Its log would not fit a replaced catalog, so it is folded in.
        detach(db, "original")
        attach(db, folder.catalog, "READ_WRITE", "original")
        db.execute("CHECKPOINT original")
        detach(db, "original")
        attach(db, folder.catalog, name="original")
    with folder.catalog.open("rb") as source:  # Closing any descriptor of the file would drop DuckDB's lock.
        with draft.open("wb") as target:
            shutil.copyfileobj(source, target, 1 << 20)
        shutil.copymode(folder.catalog, draft)
        yield


def _update(db: Connection, folder: Folder, changes: dict[str, Change]) -> set[str]:
    """Apply the changes and all that follows from them. Returns the stored tables that changed."""
    definitions.point_at(db, folder.root)
    changed = set(RESOLVED) if definitions.install(db) else set()
    applied = value(db, "SELECT applied FROM meta.format")
    for name, change in changes.items():
        if name not in applied:
            changed |= _apply(db, change)
    db.execute(f"UPDATE meta.format SET applied = [{', '.join(map(literal, changes))}]")
    for table in sorted(changed):
        definitions.list_parts(db, table)
    resolve(db, folder, changed)
    for run in column(db, "SELECT run FROM meta.runs WHERE status = 'running'"):
        if not is_held(run_workspace(folder, run)):
            reason = "Its process ended before it finished."
            db.execute("UPDATE meta.runs SET status = 'interrupted', reason = ? WHERE run = ?", [reason, run])
    return changed


def _apply(db: Connection, change: Change) -> set[str]:
    if change.replaces and not set(change.replaces) <= set(column(db, "SELECT path FROM meta.parts")):
        return set()
    changed = {part.table_name for part in change.parts}
    conditions = [
        " AND ".join(f"{identifier(name)} = {literal(wanted)}" for name, wanted in values.items())
        for values in change.drop
    ]
    if change.replaces:
        conditions.append(f"path IN ({', '.join(map(literal, change.replaces))})")
    for condition in conditions:
        changed |= set(column(db, f"DELETE FROM meta.parts WHERE {condition} RETURNING table_name"))
    add_parts(db, change.parts)
    for run in change.drop_runs:  # A later run of that name did not make its predictions.
        db.execute("UPDATE meta.runs SET trained_run = trained_run || ' (dropped)' WHERE trained_run = ?", [run])
    for run in change.drop_runs + [row["run"] for row in change.runs]:
        db.execute(f"DELETE FROM meta.runs WHERE lower(run) = lower({literal(run)})")
    for row in change.runs:
        names, marks = ", ".join(map(identifier, row)), ", ".join("?" * len(row))
        db.execute(f"INSERT INTO meta.runs ({names}) VALUES ({marks})", list(row.values()))
    return changed
