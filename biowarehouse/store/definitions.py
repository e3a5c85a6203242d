"""Install the tables, views and macros that the files in `schemas/` and `sql/` define."""

from collections.abc import Container, Iterator
from contextlib import contextmanager, nullcontext, suppress
from graphlib import TopologicalSorter

import duckdb

from biowarehouse import sql_files
from biowarehouse.store import declarations
from biowarehouse.store.connection import Connection, column, relation_names, rows, value
from biowarehouse.store.declarations import Definition, definitions_in, parse, read, stored_tables
from biowarehouse.store.format import FORMAT_VERSION
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.stored_views import refresh_view


def are_installed(db: Connection) -> bool:
    """Whether the catalog has this release's format, views and macros."""
    return value(db, "SELECT definitions FROM warehouse.meta.format") == declarations.digest()


def create(db: Connection) -> None:
    db.execute(parse(read("schemas")["catalog"]).create)
    db.execute(f"INSERT INTO meta.format VALUES ({FORMAT_VERSION}, NULL, [], uuid(), 0)")


def install(db: Connection) -> bool:
    """Bring the built-in objects up to date. One that a user has replaced, or named first, stays theirs.

    Returns whether this was an upgrade, that is, whether another release had installed them before.
    """
    installed = value(db, "SELECT definitions FROM meta.format")
    if installed == declarations.digest() and _has_every_view(db):
        return False
    schemas = definitions_in("schemas")
    for table in stored_tables():
        db.execute(schemas[table].create.replace("CREATE TABLE", "CREATE OR REPLACE TABLE"))
        refresh_view(db, table)
    users_objects = set(column(db, sql_files.load(__file__, "users_objects"))) if installed else set()
    built_ins = _in_dependency_order(definitions_in("sql/views") | definitions_in("sql/macros"))
    created = _create_built_ins(db, built_ins, users_objects)
    _record_built_ins(db, created, users_objects)
    _comment_on_columns(db, created, _column_comments(schemas, built_ins))
    db.execute(f"UPDATE meta.format SET definitions = {literal(declarations.digest())}")
    return installed not in (None, declarations.digest())


@contextmanager
def skip_if_incompatible(db: Connection) -> Iterator[None]:
    """Skip a step of an upgrade if it needs a column that a user's replacement lacks. The older object stays."""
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
        quoted = ".".join(map(identifier, name.split(".")))  # `similar` is a keyword.
        with skip_if_incompatible(db) if name in built_on_users else nullcontext():
            db.execute(f"{definition.create}COMMENT ON {definition.kind} {quoted} IS {literal(definition.comment)}")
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
        inherited = {key: text for used in definition.uses for key, text in comments[used].items()}
        comments[name] = inherited | definition.column_comments.get(name, {})
    return comments


def _comment_on_columns(db: Connection, views: Container[str], comments: dict[str, dict[str, str]]) -> None:
    public = "FROM duckdb_columns() WHERE database_name = 'warehouse' AND schema_name = 'main'"
    statements = [
        f"COMMENT ON COLUMN {view}.{identifier(name)} IS {literal(comments[view][name])}"
        for view, name in rows(db, f"SELECT table_name, column_name {public}")
        if view in views and name in comments[view]
    ]
    db.execute(";".join(statements))
