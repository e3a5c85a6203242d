"""Rows of the `runs` table."""

import json
import platform
import sys
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from biowarehouse import __version__
from biowarehouse.errors import SettingError, WarehouseError, unknown
from biowarehouse.store import names
from biowarehouse.store.changes import pending_changes, run_workspace
from biowarehouse.store.connection import dicts
from biowarehouse.store.folder import is_held
from biowarehouse.store.snapshot import Snapshot

Run = dict[str, Any]

_LIBRARIES = {name: name for name in ("duckdb", "numpy", "numba", "gensim", "nltk", "lightgbm", "torch")} | {
    "sklearn": "scikit-learn"
}


def new_row(name: str, model: str) -> Run:
    started = datetime.now(UTC).replace(tzinfo=None).isoformat(timespec="milliseconds")
    return {
        "run": name,
        "model": model,
        "status": "running",
        "stale": False,
        "started": started,
        "versions": json.dumps(versions()),
    }


def versions() -> dict[str, str]:
    used = {package: version(package) for module, package in _LIBRARIES.items() if module in sys.modules}
    return {"biowarehouse": __version__, "python": platform.python_version()} | used


def all_runs(snapshot: Snapshot) -> dict[str, Run]:
    """By name in lower case: some file systems would take two names that differ only in case for one."""
    return {row["run"].lower(): row for row in dicts(snapshot.db, "FROM meta.runs")}


def finished(snapshot: Snapshot, name: str) -> Run:
    runs = all_runs(snapshot)
    run = runs.get(name.lower())
    if run is None:
        raise unknown("run", name, sorted(row["run"] for row in runs.values()))
    if run["status"] != "done":
        raise WarehouseError(f"Run {name!r} has no results: its status is {run['status']}. {run['reason'] or ''}")
    names.require_valid(run["run"])
    return run


def settings_of(run: Run) -> Any:
    return json.loads(run["settings"])


def require_free(snapshot: Snapshot, name: str, *, is_ours: bool = False) -> None:
    """The name of a run that failed is free again. `is_ours` says that the caller holds the name's workspace."""
    names.require_valid(name)
    waiting = [row for change in pending_changes(snapshot.folder).values() for row in change.runs]
    run = (all_runs(snapshot) | {row["run"].lower(): row for row in waiting}).get(name.lower())
    if (run and run["status"] == "done") or (not is_ours and is_held(run_workspace(snapshot.folder, name))):
        raise SettingError(f"A run named {name!r} exists. Choose another name, or drop it first.")
