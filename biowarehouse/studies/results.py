"""Compute a study's tables from its runs, and store them as views in one commit."""

from dataclasses import replace
from typing import Any

import duckdb
import pyarrow as pa

from biowarehouse.errors import SettingError
from biowarehouse.progress import Reporter
from biowarehouse.store import names
from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import Connection
from biowarehouse.store.parts import USER_PREFIX
from biowarehouse.store.quoting import identifier
from biowarehouse.store.resolve import copy_part
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.studies.grid import is_axis
from biowarehouse.studies.plan import Plan
from biowarehouse.studies.statistics import tested

_OWN_COLUMNS = {"run", "role", "metric", "subject", "split", "unit", "value"}
_AXES = ("x", "y", "series", "facet", "low", "high")
_TABLES = pa.schema(
    (name, pa.int32() if name == "position" else pa.string())
    for name in ("study", "question", "position", "view_name", "title", "sql", "test", "chart", *_AXES)
)
_RUNS = pa.schema(
    [*((name, pa.string()) for name in ("study", "run", "role")), ("factors", pa.map_(pa.string(), pa.string()))]
)
_MEASURES = """
CREATE TEMP TABLE figures AS
SELECT cells.*, metric, subject, split, value FROM cells JOIN metrics USING (run) WHERE fold IS NULL AND epoch IS NULL;
CREATE TEMP TABLE units AS FROM cells JOIN unit_metrics USING (run)"""
_OVER_SEEDS = """CREATE OR REPLACE TEMP TABLE units AS
SELECT * EXCLUDE (run, seed, value), min(run) AS run, avg(value) AS value FROM units GROUP BY ALL"""


def _owner(plan: Plan) -> str:
    return f"study:{plan.name}"


def _view_name(plan: Plan, table: str) -> str:
    return f"study_{names.from_text(plan.name)}_{names.from_text(table)[:24]}".lower()


def _axes(plan: Plan) -> list[str]:
    """Even those that no cell has, so that a table's query holds however the grid is cut down."""
    fixed = (name for block in plan.grid.cells.values() for name in block.get("factors", {}))
    return list(dict.fromkeys([*(name for name, value in plan.grid.values.items() if is_axis(value)), *fixed]))


def require_storable(plan: Plan, snapshot: Snapshot) -> None:
    if taken := _OWN_COLUMNS.intersection(map(str.lower, _axes(plan))):
        raise SettingError(f"An axis cannot be called {min(taken)}, which is a column of the results. Rename it.")
    ours = {part.table_name for part in snapshot.parts() if part.owner == _owner(plan)}
    for table in plan.grid.tables:
        if USER_PREFIX + (view := _view_name(plan, table)) not in ours:
            names.require_no_relation(snapshot.db, view)


def store(plan: Plan, snapshot: Snapshot, reporter: Reporter) -> list[str]:
    """Replace what the study stored before. Returns the views' names. `snapshot` is left with temporary tables."""
    snapshot.refresh()
    cells = [(cell, plan.done[cell.recipe]) for cell in plan.cells if cell.recipe in plan.done]
    columns = {"run": [run for _, run in cells], "role": [cell.role for cell, _ in cells]}
    factors = {axis: _column([cell.factors.get(axis) for cell, _ in cells]) for axis in _axes(plan)}
    snapshot.db.register("cells", pa.table(columns | factors))
    snapshot.db.execute(_MEASURES)
    if "seed" in factors:
        snapshot.db.execute(_OVER_SEEDS)

    tables: dict[str, pa.Table] = {}
    listed: list[dict[str, Any]] = []
    for name, table in plan.grid.tables.items():
        if len(rows := _rows(snapshot.db, name, table)):
            tables[USER_PREFIX + (view := _view_name(plan, name))] = rows
            about = {"study": plan.name, "question": plan.grid.question, "position": len(listed) + 1, "view_name": view}
            listed.append({"title": name} | {key: str(text).strip() for key, text in table.items()} | about)
        else:
            reporter.note(f"The table {name} has no rows with this grid, so it is left out.")
    placed = [
        {"study": plan.name, "run": run, "role": cell.role, "factors": {k: str(v) for k, v in cell.factors.items()}}
        for cell, run in cells
    ]
    tables |= {"study_tables": pa.Table.from_pylist(listed, _TABLES), "study_runs": pa.Table.from_pylist(placed, _RUNS)}
    with workspace(snapshot.folder) as scratch:
        parts = []
        for name, rows in tables.items():
            snapshot.db.register("stored_rows", rows)
            parts += copy_part(snapshot.db, scratch, name, "FROM stored_rows")
        change = Change(parts=[replace(part, owner=_owner(plan)) for part in parts], drop=[{"owner": _owner(plan)}])
        commit(snapshot.folder, change, scratch)
    return [str(row["view_name"]) for row in listed]


def _column(entries: list[Any]) -> pa.Array:
    kinds = set(map(type, entries)) - {type(None)}
    if kinds and kinds <= {int, float}:
        return pa.array(entries)
    return pa.array([None if entry is None else str(entry) for entry in entries], pa.string())


def _rows(db: Connection, name: str, table: dict[str, str]) -> pa.Table:
    """A later table may select from this one, by its name."""
    try:
        rows = db.sql("FROM query(?)", params=[table["sql"]]).to_arrow_table()
        db.register(name, rows)
        if "test" in table and len(rows):
            db.register(name, rows := tested(table["test"], rows))
    except (duckdb.ProgrammingError, duckdb.DataError, pa.ArrowInvalid, SettingError) as error:
        raise SettingError(f"The table {name} fails. Mend it and run again; the runs are kept. {error}") from error
    for key in _AXES:
        if len(rows) and key in table and table[key] not in rows.column_names:
            raise SettingError(f"The table {name} has no column {identifier(str(table[key]))} for its chart's {key}.")
    return rows
