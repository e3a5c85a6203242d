"""Export runs' results as tables, with names, lineage, evidence and settings; or a profile's traits."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.export import outputs
from biowarehouse.export.profiles import by_trait, profile_named, profile_tables
from biowarehouse.export.rows import write_rows
from biowarehouse.export.workbooks import write_workbook
from biowarehouse.models.registry import loaded_model
from biowarehouse.runs import run_table
from biowarehouse.store import declarations
from biowarehouse.store.changes import run_key
from biowarehouse.store.connection import Connection
from biowarehouse.store.folder import replacing
from biowarehouse.store.parts import USER_PREFIX
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.snapshot import Snapshot

_IS_CHOSEN_RUN = "list_contains(getvariable('runs'), run)"
_IS_CHOSEN_OR_TRAINED_RUN = f"{_IS_CHOSEN_RUN} OR list_contains(getvariable('trained'), run)"


def export_tables(snapshot: Snapshot, names: Sequence[str], output: Path, format: str) -> list[str]:
    """DuckDB files and workbooks have a table for each kind of result, `metrics` and `runs`. Others have one."""
    db, profiles = snapshot.db, {name: profile for name in names if (profile := profile_named(snapshot, name))}
    chosen = [run_table.finished(snapshot, name) for name in names if name not in profiles]
    for variable, key in (("runs", "run"), ("trained", "trained_run")):
        db.execute(f"SET VARIABLE {variable} = [{', '.join(literal(run[key] or '') for run in chosen)}]")
    has_many_tables = format in ("duckdb", "xlsx")
    if profiles:
        tables = profile_tables(db, [*profiles.values()], [run["run"] for run in chosen], has_many=has_many_tables)
        return _write(db, tables, output, format)
    tables = {
        table: query for run in chosen for table, query in _results_of(snapshot, run)[: None if has_many_tables else 1]
    }
    if has_many_tables:
        tables |= {
            table: f"FROM {table} WHERE {_IS_CHOSEN_OR_TRAINED_RUN} ORDER BY ALL" for table in ("metrics", "runs")
        }
    elif len(tables) > 1:
        raise SettingError(
            f"These runs hold {' and '.join(tables)}, which need a table each. Export to .duckdb or .xlsx."
        )
    else:
        every_run = run_table.all_runs(snapshot)
        trained = {run["run"]: every_run.get((run["trained_run"] or "").lower(), run) for run in chosen}
        cases = " ".join(f"WHEN {literal(name)} THEN {literal(run['settings'])}" for name, run in trained.items())
        tables = {table: f"SELECT *, CASE run {cases} END AS settings FROM ({rows})" for table, rows in tables.items()}
    if format == "xlsx" and "phenotype_predictions" in tables:
        predicted, keys = f"({sql_files.load(__file__, 'predicted_taxa')})", "run, name, rank, tax_id, query"
        tables["taxon_by_trait"] = by_trait(db, predicted, keys, "probability", keys)
    return _write(db, tables, output, format)


def _write(db: Connection, tables: Mapping[str, str], output: Path, format: str) -> list[str]:
    with replacing(output) as draft:
        if format == "xlsx":
            return write_workbook({table: db.sql(query) for table, query in tables.items()}, draft)
        if format == "duckdb":
            _write_database(db, tables, draft)
        else:
            write_rows(db.sql(next(iter(tables.values()))), format, draft)
    return []


def _results_of(snapshot: Snapshot, run: run_table.Run) -> list[tuple[str, str]]:
    """The name and query of each table to export, the main one first.

    A run whose model is not loaded is exported all the same, since its parts show which tables it has.
    """
    owned = [part for part in snapshot.parts() if part.owner == run_key(run["run"])]
    stored = list(dict.fromkeys(part.table_name for part in owned))
    built_in, model = declarations.read("sql/exports"), loaded_model(run["model"])
    declared = [name if name in built_in else USER_PREFIX + name for name in (model.results if model else ())]
    results = []
    for table in [name for name in declared if name in stored][:1] or stored:
        name, rows = table.removeprefix(USER_PREFIX), f"stored.{identifier(table)}"
        if table in built_in:
            results.append((table, built_in[table]))
        elif table == USER_PREFIX + run["run"] and not (model is None or model.tables):  # The run's own view.
            results.append((name, f"SELECT {literal(name)} AS run, * FROM {rows}"))
        elif table.startswith(USER_PREFIX):
            results.append((name, f"FROM {rows} WHERE {_IS_CHOSEN_RUN}"))
    if not results:
        raise SettingError(f"Run {run['run']!r} has no rows of results. Predict with it, and export that run.")
    return results


def _write_database(db: Connection, tables: Mapping[str, str], path: Path) -> None:
    db.execute(f"ATTACH {literal(path)} AS exported (TYPE duckdb, STORAGE_VERSION 'v1.4.0')")
    try:
        for table, query in tables.items():
            db.execute(f"CREATE TABLE exported.{identifier(table)} AS {query}")
            outputs.mark_table(db, table)
    finally:
        db.execute("DETACH exported")
