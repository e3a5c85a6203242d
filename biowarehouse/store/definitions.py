"""Install the tables, views and macros that the files in `schemas/` and `sql/` define."""

from collections.abc import Container, Iterator
from contextlib import contextmanager, nullcontext, suppress
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb

from biowarehouse.store.connection import Connection, relation_names, rows, value
from biowarehouse.store.declarations import Definition, definitions_in, digest, parse, read, stored_tables
from biowarehouse.store.format import FORMAT_VERSION
from biowarehouse.store.parts import USER_PREFIX, Part
from biowarehouse.store.quoting import identifier, literal

__all__ = ["digest", "read", "stored_tables"]

# A join holds in memory the side that the planner thinks smaller, and it thinks that each filter keeps a fifth of the
# rows. With true sizes it would hold all records to leave out the superseded, or all passages to find one document's.
_PLANNED_SIZES = {
    "superseded": "SELECT 1",
    "papers": "SELECT 1 + sum(n_rows) // 125 FROM meta.parts WHERE table_name = 'records'",
    "passages": "SELECT sum(n_bytes) FROM meta.parts WHERE table_name = 'passages'",
}


def are_installed(db: Connection) -> bool:
    """Whether the catalog has this release's format, views and macros."""
    return value(db, "SELECT definitions FROM warehouse.meta.format") == digest()


def create(db: Connection) -> None:
    db.execute(parse(read("schemas")["catalog"]).create)
    db.execute(f"INSERT INTO meta.format VALUES ({FORMAT_VERSION}, NULL, [], uuid(), 0)")


def point_at(db: Connection, root: Path) -> None:
    """Tell the views how to find their parts: see "Moving a warehouse" in docs/storage.md."""
    db.execute(rf"""
        CREATE OR REPLACE MACRO stored.files(listed) AS list_transform(
            string_split(listed, ','),
            lambda path: regexp_replace(
                coalesce(
                    getvariable('biowarehouse_root') || '/',
                    getvariable('root') || '/',
                    CASE WHEN ends_with(current_setting('temp_directory'), 'warehouse.duckdb.tmp')
                        THEN left(current_setting('temp_directory'), -20) END,
                    {literal(f"{root}/")}
                ),
                '([*?\[])', '[\1]', 'g'
            ) || path
        )""")


def source(db: Connection, table: str, parts: list[Part], size: int | None = None) -> str:
    """For a FROM clause: some parts of a stored table. `size` is the number of rows that the planner is to expect.

    A column that was added to the table after a part was written is null in that part's rows.
    """
    if not parts:
        return f"shape.{identifier(table)}"
    size = size or sum(part.n_rows for part in parts)
    if table.startswith(USER_PREFIX):
        return _scan(parts, size, by_name=True)
    shape = db.table(f"shape.{identifier(table)}")
    by_columns: dict[str, list[Part]] = {}
    for part in parts:
        by_columns.setdefault(part.columns or ",".join(shape.columns), []).append(part)
    if list(by_columns) == [",".join(shape.columns)]:
        return _scan(parts, size)
    selections = []
    for columns, group in by_columns.items():
        cells = (
            identifier(name) if name in columns.split(",") else f"NULL::{kind} AS {identifier(name)}"
            for name, kind in zip(shape.columns, shape.types, strict=True)
        )
        share = 1 + size * sum(part.n_rows for part in group) // sum(part.n_rows for part in parts)
        selections.append(f"SELECT {', '.join(cells)} FROM {_scan(group, share)}")
    return f"({' UNION ALL '.join(selections)})"


def _scan(parts: list[Part], size: int, *, by_name: bool = False) -> str:
    paths = literal(",".join(part.path for part in parts))
    options = f"hive_partitioning = false, union_by_name = {by_name}, explicit_cardinality = {size}"
    return f"read_parquet(stored.files({paths}), {options})"


def list_parts(db: Connection, table: str) -> None:
    """Make `stored.<table>` read the parts that the catalog now lists."""
    parts = [Part(*row) for row in rows(db, f"FROM meta.parts WHERE table_name = {literal(table)} ORDER BY rowid")]
    name, is_users = f"stored.{identifier(table)}", table.startswith(USER_PREFIX)
    public = identifier(table.removeprefix(USER_PREFIX))
    if parts or not is_users:
        size = value(db, _PLANNED_SIZES[table]) if table in _PLANNED_SIZES else None
        db.execute(f"CREATE OR REPLACE VIEW {name} AS FROM {source(db, table, parts, size)}")
    else:
        db.execute(f"DROP VIEW IF EXISTS {name}")
    if is_users and not is_replaced(db, table):
        db.execute(f"CREATE OR REPLACE VIEW {public} AS FROM {name}" if parts else f"DROP VIEW IF EXISTS {public}")


def is_replaced(db: Connection, table: str) -> bool:
    """Whether a user's own table or view has the name under which an ingested table is shown."""
    name = table.removeprefix(USER_PREFIX).lower()
    ours = "FROM duckdb_views() WHERE schema_name = 'main' AND lower(view_name) = ? AND sql LIKE ?"
    return name in map(str.lower, relation_names(db)) and not value(db, ours, name, f'%SELECT * FROM %."{table}";%')


def install(db: Connection) -> bool:
    """Bring the built-in objects up to date. One that a user has replaced, or named first, stays theirs.

    Returns whether they took the place of another release's.
    """
    installed = value(db, "SELECT definitions FROM meta.format")
    if installed == digest() and _has_every_view(db):
        return False
    schemas = definitions_in("schemas")
    for table in stored_tables():
        db.execute(schemas[table].create.replace("CREATE TABLE", "CREATE OR REPLACE TABLE"))
        list_parts(db, table)
    users_objects = _users_objects(db) if installed else set()
    built_ins = _in_dependency_order(definitions_in("sql/views") | definitions_in("sql/macros"))
    created = _create_built_ins(db, built_ins, users_objects)
    _record_built_ins(db, created, users_objects)
    _comment_on_columns(db, created, _column_comments(schemas, built_ins))
    db.execute(f"UPDATE meta.format SET definitions = {literal(digest())}")
    return installed not in (None, digest())


@contextmanager
def if_it_fits(db: Connection) -> Iterator[None]:
    """Skip a step of an upgrade that needs a column which a user's replacement lacks. What there was stays."""
    db.execute("COMMIT")  # An error would abort the transaction, which is there only for speed.
    with suppress(duckdb.CatalogException, duckdb.BinderException):
        yield
    db.execute("BEGIN")


def _has_every_view(db: Connection) -> bool:
    """Dropping one's replacement of a built-in view brings the built-in one back."""
    return {name for name in read("sql/views") if "." not in name} <= set(map(str.lower, relation_names(db)))


def _in_dependency_order(built_ins: dict[str, Definition]) -> dict[str, Definition]:
    order = TopologicalSorter({name: definition.uses for name, definition in built_ins.items()}).static_order()
    return {name: built_ins[name] for name in order if name in built_ins}


def _create_built_ins(
    db: Connection, built_ins: dict[str, Definition], users_objects: set[str]
) -> dict[str, Definition]:
    """Returns those that it created: all but the user's, and those that no longer fit one of the user's."""
    created, built_on_users = {}, set(users_objects)
    for name, definition in built_ins.items():
        if name in users_objects:
            continue
        if built_on_users.intersection(definition.uses):
            built_on_users.add(name)
        with if_it_fits(db) if name in built_on_users else nullcontext():
            db.execute(f"{definition.create}COMMENT ON {definition.kind} {name} IS {literal(definition.comment)}")
            created[name] = definition
    return created


def _record_built_ins(db: Connection, created: dict[str, Definition], users_objects: set[str]) -> None:
    """A later release tells a built-in from a user's replacement by the comment that is recorded here."""
    db.execute(f"DELETE FROM meta.builtins WHERE name IN ({', '.join(map(literal, [*created, *users_objects]))})")
    new_rows = (f"({literal(name)}, {literal(definition.comment)})" for name, definition in created.items())
    db.execute(f"INSERT INTO meta.builtins VALUES {', '.join(new_rows)}")


def _column_comments(schemas: dict[str, Definition], built_ins: dict[str, Definition]) -> dict[str, dict[str, str]]:
    """By table, view or macro, then by column. `built_ins` is in dependency order.

    A column without a comment of its own inherits that of its namesake in what the view uses: the last, if several.
    """
    comments = {
        table.replace("shape.", "stored."): columns
        for schema in schemas.values()
        for table, columns in schema.column_comments.items()
    }
    for name, definition in built_ins.items():
        inherited = {column: text for used in definition.uses for column, text in comments[used].items()}
        comments[name] = inherited | definition.column_comments.get(name, {})
    return comments


def _comment_on_columns(db: Connection, views: Container[str], comments: dict[str, dict[str, str]]) -> None:
    public = "FROM duckdb_columns() WHERE database_name = 'warehouse' AND schema_name = 'main'"
    statements = [
        f"COMMENT ON COLUMN {view}.{identifier(column)} IS {literal(comments[view][column])}"
        for view, column in rows(db, f"SELECT table_name, column_name {public}")
        if view in views and column in comments[view]
    ]
    db.execute(";".join(statements))


def _users_objects(db: Connection) -> set[str]:
    found = rows(
        db,
        """FROM (
            SELECT database_name, schema_name, view_name AS name, comment FROM duckdb_views()
            UNION ALL SELECT database_name, schema_name, table_name, comment FROM duckdb_tables()
            UNION ALL SELECT database_name, schema_name, function_name, comment FROM duckdb_functions()
        ) ANTI JOIN meta.builtins USING (name, comment)
        SELECT lower(name) WHERE database_name = 'warehouse' AND schema_name = 'main'""",
    )
    return {name for (name,) in found}
