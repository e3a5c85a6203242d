"""Compute a study's tables from its runs, and store them as views in one commit."""

from dataclasses import replace
from typing import Any

import duckdb
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.progress import Reporter
from biowarehouse.store import names
from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import Connection
from biowarehouse.store.parts import USER_PREFIX
from biowarehouse.store.quoting import identifier
from biowarehouse.store.resolve import copy_part
from biowarehouse.store.schema import arrow_schema
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.studies.grid import is_axis
from biowarehouse.studies.plan import Plan
from biowarehouse.studies.statistics import run_test

_RESERVED_COLUMNS = {"run", "role", "metric", "subject", "split", "unit", "value"}
_CHART_KEYS = ("x", "y", "series", "facet", "low", "high")


def _owner(plan: Plan) -> str:
    return f"study:{plan.name}"


def _view_name(plan: Plan, table: str) -> str:
    return f"study_{names.from_text(plan.name)}_{names.from_text(table)[:24]}".lower()


def _axes(plan: Plan) -> list[str]:
    """All of the grid's axes, even those that no cell has, so that a table's query also works on a reduced grid."""
    fixed = (name for block in plan.grid.cells.values() for name in block.get("factors", {}))
    return list(dict.fromkeys([*(name for name, value in plan.grid.values.items() if is_axis(value)), *fixed]))


def require_storable(plan: Plan, snapshot: Snapshot) -> None:
    if taken := _RESERVED_COLUMNS.intersection(map(str.lower, _axes(plan))):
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
    snapshot.db.execute(f"CREATE TEMP TABLE figures AS {sql_files.load(__file__, 'figures')}")
    snapshot.db.execute("CREATE TEMP TABLE units AS FROM cells JOIN unit_metrics USING (run)")
    if "seed" in factors:
        snapshot.db.execute(f"CREATE OR REPLACE TEMP TABLE units AS {sql_files.load(__file__, 'units_over_seeds')}")

    tables: dict[str, pa.Table] = {}
    table_rows: list[dict[str, Any]] = []
    for name, table in plan.grid.tables.items():
        if len(rows := _rows(snapshot.db, name, table)):
            tables[USER_PREFIX + (view := _view_name(plan, name))] = rows
            about = {
                "study": plan.name,
                "question": plan.grid.question,
                "position": len(table_rows) + 1,
                "view_name": view,
            }
            table_rows.append({"title": name} | {key: str(text).strip() for key, text in table.items()} | about)
        else:
            reporter.note(f"The table {name} has no rows with this grid, so it is left out.")
    run_rows: list[dict[str, Any]] = [
        {"study": plan.name, "run": run, "role": cell.role, "factors": {k: str(v) for k, v in cell.factors.items()}}
        for cell, run in cells
    ]
    for name, entries in (("study_tables", table_rows), ("study_runs", run_rows)):
        tables[name] = pa.Table.from_pylist(entries, arrow_schema(name))
    with workspace(snapshot.folder) as scratch:
        parts = []
        for name, rows in tables.items():
            snapshot.db.register("stored_rows", rows)
            parts += copy_part(snapshot.db, scratch, name, "FROM stored_rows")
        change = Change(parts=[replace(part, owner=_owner(plan)) for part in parts], drop=[{"owner": _owner(plan)}])
        commit(snapshot.folder, change, scratch)
    return [str(row["view_name"]) for row in table_rows]


def _column(entries: list[Any]) -> pa.Array:
    kinds = set(map(type, entries)) - {type(None)}
    if kinds and kinds <= {int, float}:
        return pa.array(entries)
    return pa.array([None if entry is None else str(entry) for entry in entries], pa.string())


def _rows(db: Connection, name: str, table: dict[str, str]) -> pa.Table:
    """Compute one table of results, and register it under its name so that later tables can select from it."""
    try:
        rows = db.sql("FROM query(?)", params=[table["sql"]]).to_arrow_table()
        db.register(name, rows)
        if "test" in table and len(rows):
            db.register(name, rows := run_test(table["test"], rows))
    except (duckdb.ProgrammingError, duckdb.DataError, pa.ArrowInvalid, SettingError) as error:
        raise SettingError(f"The table {name} fails. Mend it and run again; the runs are kept. {error}") from error
    for key in _CHART_KEYS:
        if len(rows) and key in table and table[key] not in rows.column_names:
            raise SettingError(f"The table {name} has no column {identifier(str(table[key]))} for its chart's {key}.")
    return rows
