"""Export runs' results as tables, with names, lineage, evidence and settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from duckdb import DuckDBPyRelation

from biowarehouse.errors import SettingError
from biowarehouse.jobs import outputs, runs
from biowarehouse.store import definitions
from biowarehouse.store.changes import run_key
from biowarehouse.store.files import write_rows
from biowarehouse.store.folder import replacing
from biowarehouse.store.quoting import literal
from biowarehouse.store.snapshot import Snapshot

# A run's results are the first of these that it has.
_RESULTS = ("phenotype_predictions", "mentions", "taxon_mentions", "embeddings", "document_embeddings")
_WITH_TRAINED = "list_contains(getvariable('runs'), run) OR list_contains(getvariable('trained'), run)"
_SHEET_ROWS = 1_048_575
_CELL_CHARS = 32_767


def export_tables(snapshot: Snapshot, names: Sequence[str], output: Path, format: str) -> None:
    """DuckDB files and workbooks have a table for each kind of result, `metrics` and `runs`. The rest have one."""
    db, found = snapshot.db, [runs.finished(snapshot, name) for name in names]
    for variable, key in (("runs", "run"), ("trained", "trained_run")):
        db.execute(f"SET VARIABLE {variable} = [{', '.join(literal(run[key] or '') for run in found)}]")
    tables = {table: definitions.read("sql/exports")[table] for table in (_results_of(snapshot, run) for run in found)}
    if format in ("duckdb", "xlsx"):
        tables |= {table: f"FROM {table} WHERE {_WITH_TRAINED} ORDER BY ALL" for table in ("metrics", "runs")}
    elif len(tables) > 1:
        raise SettingError(
            f"These runs hold {' and '.join(tables)}, which need a table each. Export to .duckdb or .xlsx."
        )

    with replacing(output) as draft:
        if format == "duckdb":
            db.execute(f"ATTACH {literal(draft)} AS exported (TYPE duckdb, STORAGE_VERSION 'v1.4.0')")
            try:
                for table, query in tables.items():
                    db.execute(f"CREATE TABLE exported.{table} AS {query}")
                    outputs.mark_table(db, table)
            finally:
                db.execute("DETACH exported")
        elif format == "xlsx":
            _write_workbook({table: db.sql(query) for table, query in tables.items()}, draft)
        else:
            settings = {
                run["run"]: runs.all_runs(snapshot).get((run["trained_run"] or "").lower(), run) for run in found
            }
            cases = " ".join(f"WHEN {literal(name)} THEN {literal(run['settings'])}" for name, run in settings.items())
            write_rows(
                db.sql(f"SELECT *, CASE run {cases} END AS settings FROM ({tables.popitem()[1]})"), format, draft
            )


def _results_of(snapshot: Snapshot, run: runs.Run) -> str:
    stored = {part.table_name for part in snapshot.parts() if part.owner == run_key(run["run"])}
    for table in _RESULTS:
        if table in stored:
            return table
    raise SettingError(f"Run {run['run']!r} has no rows of results. Predict with it, and export that run.")


def _write_workbook(sheets: Mapping[str, DuckDBPyRelation], path: Path) -> None:
    from xlsxwriter import Workbook

    plain = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with Workbook(path, plain | {"constant_memory": True}) as book:
        for name, relation in sheets.items():
            cells = (
                f"#{i}"
                if kind.id in ("boolean", "integer", "bigint", "float", "double")
                else f"left(#{i}::VARCHAR, {_CELL_CHARS})"
                for i, kind in enumerate(relation.types, 1)
            )
            rows = relation.select(", ".join(cells)).limit(_SHEET_ROWS + 1).materialize()
            if len(rows) > _SHEET_ROWS:
                raise SettingError(
                    f"{name} has more rows than a worksheet's {_SHEET_ROWS:,}. Export to .parquet or .csv."
                )
            sheet = book.add_worksheet(name)
            sheet.add_write_handler(str, lambda sheet, row, column, text, *_: sheet.write_string(row, column, text))
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, relation.columns, book.add_format({"bold": True}))
            for number, row in enumerate(rows.iter_rows(), 1):
                sheet.write_row(number, 0, row)
    outputs.mark_archive(path)
