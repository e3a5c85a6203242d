"""The views `stored.<table>`, each of which reads the Parquet parts that the catalog lists for its table."""

from pathlib import Path

from biowarehouse import sql_files
from biowarehouse.store.connection import Connection, relation_names, rows, value
from biowarehouse.store.parts import USER_PREFIX, Part
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.storage_rules import storage_rules


def record_folder(db: Connection, root: Path) -> None:
    """Tell the views how to find their parts: see "Moving a warehouse" in docs/storage.md."""
    # CREATE MACRO takes no parameters.
    db.execute(sql_files.load(__file__, "files_macro").replace("$last_folder", literal(f"{root}/")))


def from_clause(db: Connection, table: str, parts: list[Part], planned_rows: int | None = None) -> str:
    """What to put after FROM to read some parts of a stored table. The planner is told to expect `planned_rows`.

    A column that was added to the table after a part was written is null in that part's rows.
    """
    if not parts:
        return f"shape.{identifier(table)}"
    planned_rows = planned_rows or sum(part.n_rows for part in parts)
    if table.startswith(USER_PREFIX):
        return _read_parquet(parts, planned_rows, by_name=True)
    shape = db.table(f"shape.{identifier(table)}")
    by_columns: dict[str, list[Part]] = {}
    for part in parts:
        by_columns.setdefault(part.columns or ",".join(shape.columns), []).append(part)
    if list(by_columns) == [",".join(shape.columns)]:
        return _read_parquet(parts, planned_rows)
    # No column is named, since DuckDB would then refuse any macro over the table with a parameter of that name.
    selections = [f"FROM shape.{identifier(table)} WHERE false"]
    for group in by_columns.values():
        group_rows = 1 + planned_rows * sum(part.n_rows for part in group) // sum(part.n_rows for part in parts)
        selections.append(f"FROM {_read_parquet(group, group_rows)}")
    return f"({' UNION ALL BY NAME '.join(selections)})"


def _read_parquet(parts: list[Part], planned_rows: int, *, by_name: bool = False) -> str:
    paths = literal(",".join(part.path for part in parts))
    options = f"hive_partitioning = false, union_by_name = {by_name}, explicit_cardinality = {planned_rows}"
    return f"read_parquet(stored.files({paths}), {options})"


def refresh_view(db: Connection, table: str) -> None:
    """Make `stored.<table>` read the parts that the catalog now lists. A user's table also gets a public view."""
    parts = [Part(*row) for row in rows(db, f"FROM meta.parts WHERE table_name = {literal(table)} ORDER BY rowid")]
    name, is_users = f"stored.{identifier(table)}", table.startswith(USER_PREFIX)
    public = identifier(table.removeprefix(USER_PREFIX))
    if parts or not is_users:
        estimate = storage_rules().planned_rows.get(table)
        planned_rows = value(db, estimate) if estimate else None
        db.execute(f"CREATE OR REPLACE VIEW {name} AS FROM {from_clause(db, table, parts, planned_rows)}")
    else:
        db.execute(f"DROP VIEW IF EXISTS {name}")
    if is_users and not is_replaced(db, table):
        db.execute(f"CREATE OR REPLACE VIEW {public} AS FROM {name}" if parts else f"DROP VIEW IF EXISTS {public}")


def is_replaced(db: Connection, table: str) -> bool:
    """Whether a user's own table or view has the name under which an ingested table is shown."""
    name = table.removeprefix(USER_PREFIX).lower()
    ours = "FROM duckdb_views() WHERE schema_name = 'main' AND lower(view_name) = ? AND sql LIKE ?"
    return name in map(str.lower, relation_names(db)) and not value(db, ours, name, f'%SELECT * FROM %."{table}";%')
