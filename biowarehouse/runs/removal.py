"""Drop a run, a view, a table or a set by its name."""

from biowarehouse.errors import SettingError, unknown
from biowarehouse.runs import run_table
from biowarehouse.store.changes import Change, run_key, run_workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import column, relation_names, value
from biowarehouse.store.folder import is_held
from biowarehouse.store.parts import USER_PREFIX
from biowarehouse.store.quoting import identifier
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.store.stored_views import is_replaced

_IS_TABLE = "FROM duckdb_tables() SELECT count(*) WHERE table_name = ? AND schema_name = 'main'"


def drop(snapshot: Snapshot, name: str) -> str:
    """`name` may be qualified, as in run:micro, where several things share it. Returns the qualified name."""
    qualified = _qualified(snapshot, name)
    kind, _, name = qualified.partition(":")
    if kind == "view":
        kind = "table" if value(snapshot.db, _IS_TABLE, name) else "view"
        snapshot.edit(lambda: snapshot.db.execute(f"DROP {kind} warehouse.main.{identifier(name)}"))
        return f"{kind}:{name}"
    if kind == "run":
        _require_unneeded(snapshot, name)
    snapshot.release()  # Otherwise this reader would keep the files on disk.
    commit(snapshot.folder, Change(drop=[{"owner": qualified}], drop_runs=[name] if kind == "run" else []))
    return qualified


def _qualified(snapshot: Snapshot, name: str) -> str:
    db, parts = snapshot.db, snapshot.parts()
    owners = {part.owner for part in parts if part.owner} | {
        run_key(run) for run in column(db, "SELECT run FROM meta.runs")
    }
    builtin = set(column(db, "SELECT name FROM meta.builtins"))
    ingested_views = {
        part.table_name.removeprefix(USER_PREFIX) for part in parts if part.table_name.startswith(USER_PREFIX)
    }
    ingested_views = {view for view in ingested_views if not is_replaced(db, USER_PREFIX + view)}
    known = owners | {f"view:{view}" for view in relation_names(db) if view not in builtin | ingested_views}
    matches = sorted(key for key in known if name.lower() in (key.lower(), key.lower().partition(":")[2]))
    if len(matches) > 1:
        raise SettingError(f"{name!r} could be {' or '.join(matches)}. Give one of those.")
    if matches:
        return matches[0]
    if name.lower() in builtin:
        raise SettingError(f"{name!r} is built in, and cannot be dropped.")
    if writers := sorted({str(part.owner) for part in parts if part.table_name.lower() == USER_PREFIX + name.lower()}):
        raise SettingError(f"{name!r} shows the rows of {', '.join(writers)}. Drop those instead.")
    raise unknown("name", name, sorted(key.partition(":")[2] for key in known))


def _require_unneeded(snapshot: Snapshot, name: str) -> None:
    if is_held(run_workspace(snapshot.folder, name)):
        raise SettingError(f"A job is at work on {name!r}. Stop it, or wait for it.")
    every_run = run_table.all_runs(snapshot).values()
    dependents = [run for run in every_run if name.lower() in map(str.lower, run["required_runs"] or ())]
    if trained := ", ".join(f"run {run['run']!r}" for run in dependents if run["status"] == "done"):
        raise SettingError(f"Cannot drop {name!r}: {trained} cannot predict without it. Drop that first.")
    if running := ", ".join(repr(run["run"]) for run in dependents if run["status"] == "running"):
        raise SettingError(f"Cannot drop {name!r}: the job {running} is using it. Stop that, or wait for it.")
