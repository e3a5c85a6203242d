"""Drop a run, a view, a table or a set by its name."""

from contextlib import suppress
from pkgutil import resolve_name

from biowarehouse.errors import SettingError, WarehouseError, unknown
from biowarehouse.jobs import registry, runs
from biowarehouse.store.changes import Change, run_key, run_workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import column, relation_names, value
from biowarehouse.store.folder import is_held
from biowarehouse.store.quoting import identifier
from biowarehouse.store.snapshot import Snapshot


def drop(snapshot: Snapshot, name: str) -> str:
    """`name` may be qualified, as in run:micro, where several things share it. Returns the qualified name."""
    db, folder = snapshot.db, snapshot.folder
    owners = {part.owner for part in snapshot.parts() if part.owner}
    owners |= {run_key(run["run"]) for run in runs.all_runs(snapshot).values()}
    builtin = set(column(db, "SELECT name FROM meta.builtins"))
    own = {f"view:{found}" for found in relation_names(db) if found not in builtin and f"table:{found}" not in owners}
    matches = sorted(key for key in owners | own if name.lower() in (key.lower(), key.lower().partition(":")[2]))
    if not matches:
        if name.lower() in builtin:
            raise SettingError(f"{name!r} is built in, and cannot be dropped.")
        raise unknown("name", name, sorted(key.partition(":")[2] for key in owners | own))
    if len(matches) > 1:
        raise SettingError(f"{name!r} could be {' or '.join(matches)}. Give one of those.")

    kind, _, name = matches[0].partition(":")
    if kind == "view":
        is_table = value(db, "SELECT count(*) FROM duckdb_tables() WHERE table_name = ? AND schema_name = 'main'", name)
        snapshot.edit(lambda: db.execute(f"DROP {'TABLE' if is_table else 'VIEW'} warehouse.main.{identifier(name)}"))
        return f"table:{name}" if is_table else matches[0]
    if kind == "run" and is_held(run_workspace(folder, name)):
        raise SettingError(f"A job is at work on {name!r}. Stop it, or wait for it.")
    if kind == "run" and (dependents := _dependents(snapshot, name)):
        raise SettingError(
            f"Cannot drop {name!r}: {', '.join(dependents)} cannot predict without it. Drop those first."
        )
    snapshot.release()  # Or this reader would keep the files alive.
    commit(folder, Change(drop=[{"owner": matches[0]}], drop_runs=[name] if kind == "run" else []))
    return matches[0]


def _dependents(snapshot: Snapshot, name: str) -> list[str]:
    """The trained runs that need the named one."""
    dependents = []
    for run in runs.all_runs(snapshot).values():
        declared = registry.of_run(run["model"]).required_runs
        if declared and run["status"] == "done" and not run["trained_run"]:
            with suppress(WarehouseError):  # A model that is damaged cannot predict in any case.
                if name in resolve_name(f"biowarehouse.jobs.{declared}")(snapshot, run):
                    dependents.append(f"run {run['run']!r}")
    return sorted(dependents)
