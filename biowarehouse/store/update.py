"""Bring the draft catalog up to date: apply migrations and changes, then renew the views and resolved tables."""

from biowarehouse.store import definitions, migrations, stored_views
from biowarehouse.store.changes import Arrivals, Change, run_workspace
from biowarehouse.store.connection import Connection, column, format_version, rows, value
from biowarehouse.store.folder import Folder, is_held
from biowarehouse.store.format import FORMAT_VERSION
from biowarehouse.store.parts import MODELS, Part
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.resolve import Difference, add_parts, resolve


def update(db: Connection, arrivals: Arrivals, changes: dict[str, Change]) -> set[str]:
    """Returns the stored tables that changed."""
    folder, applied = arrivals.folder, value(db, "SELECT applied FROM meta.format")
    stored_views.record_folder(db, folder.root)
    difference, merged, first = Difference(), set(), format_version(db)
    for version in range(first, FORMAT_VERSION + 1):
        if version > first:
            db.execute("COMMIT; BEGIN")  # DuckDB cannot alter a table whose rows the transaction has changed.
            migrations.migrate_catalog(db, folder.root, version)
        # Work that an older release left waiting is applied to the format that it was made for.
        due = [
            change for name, change in changes.items() if name not in applied and max(change.format, first) == version
        ]
        for change in due:
            added, removed = _apply(db, change)
            if change.replaces and sum(part.n_rows for part in added) == sum(part.n_rows for part in removed):
                merged |= {part.table_name for part in added}
            else:
                difference.added += added
                difference.removed += removed
    db.execute(f"UPDATE meta.format SET n_commits = n_commits + 1, applied = [{', '.join(map(literal, changes))}]")
    if not folder.is_stand_in:
        migrations.migrate_models(db, arrivals)
    # After the changes, because creating views opens the parts, and a repair's change unlists the damaged ones.
    difference.is_upgrade = definitions.install(db)
    for table in sorted((merged | difference.tables) - {MODELS}):
        stored_views.refresh_view(db, table)
    changed = resolve(db, arrivals, difference)
    for run in [] if folder.is_stand_in else dead_runs(db, folder):
        reason = "Its process ended before it finished."
        db.execute("UPDATE meta.runs SET status = 'interrupted', reason = ? WHERE run = ?", [reason, run])
    return changed


def dead_runs(db: Connection, folder: Folder) -> list[str]:
    """The runs that are listed as running, but whose process has ended."""
    running = column(db, "SELECT run FROM warehouse.meta.runs WHERE status = 'running'")
    return [run for run in running if not is_held(run_workspace(folder, run))]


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
