"""Install the tables, views and macros that the files in `schemas/` and `sql/` define."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb
from xxhash import xxh3_64_hexdigest

from biowarehouse.store.connection import Connection, relation_names, rows, value
from biowarehouse.store.format import DEFINITIONS, FORMAT_VERSION
from biowarehouse.store.parts import USER_PREFIX, Part
from biowarehouse.store.quoting import identifier, literal

_TABLE = re.compile(r"CREATE TABLE ([\w.]+) \((.*?)\n\);", re.DOTALL)
_TABLE_COLUMN = re.compile(r'^    "?(\w+)"? .*  -- (.*)', re.MULTILINE)
_VIEW_COLUMN = re.compile(r"^    (?:\S.* AS )?(\w+),?  -- (.*)", re.MULTILINE)

# A join holds in memory the side that the planner thinks smaller, and it thinks that each filter keeps a fifth of the
# rows. With true sizes it would hold all records to leave out the superseded, or all passages to find one document's.
_PLANNED_SIZES = {
    "superseded": "SELECT 1",
    "papers": "SELECT 1 + sum(n_rows) // 125 FROM meta.parts WHERE table_name = 'records'",
    "passages": "SELECT sum(n_bytes) FROM meta.parts WHERE table_name = 'passages'",
}


@cache
def read(folder: str) -> dict[str, str]:
    """The SQL files of a folder, by name."""
    return {file.stem: file.read_text("utf-8") for file in sorted((DEFINITIONS / folder).glob("*.sql"))}


@cache
def digest() -> str:
    files = [read(name) for name in ("schemas", "sql/views", "sql/macros", "sql/resolve")]
    return xxh3_64_hexdigest(repr([FORMAT_VERSION, files]).encode())


def are_installed(db: Connection) -> bool:
    """Whether the catalog has this release's format, views and macros."""
    return value(db, "SELECT definitions FROM warehouse.meta.format") == digest()


def stored_tables() -> list[str]:
    return [name for name in read("schemas") if name != "catalog"]


def summary(text: str) -> str:
    """A file's opening comment."""
    return text.partition("\n")[0].removeprefix("-- ")


def create(db: Connection) -> None:
    db.execute(read("schemas")["catalog"])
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
    for table in stored_tables():
        db.execute(read("schemas")[table].replace("CREATE TABLE", "CREATE OR REPLACE TABLE"))
        list_parts(db, table)
    comments = {
        name: dict(_TABLE_COLUMN.findall(body))
        for text in read("schemas").values()
        for name, body in _TABLE.findall(text)
    }
    theirs = _users_objects(db) if installed else set()
    files = read("sql/views") | read("sql/macros")
    uses = {name: _names_in(text) & files.keys() - {name} for name, text in files.items()}
    built_on_theirs = set(theirs)
    for name in TopologicalSorter({name: sorted(used) for name, used in uses.items()}).static_order():
        if name in theirs:
            db.execute(f"DELETE FROM meta.builtins WHERE name = {literal(name)}")
            continue
        if uses[name] & built_on_theirs:
            built_on_theirs.add(name)
        with if_it_fits(db) if name in built_on_theirs else nullcontext():
            _install_object(db, name, files, comments)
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


def _names_in(text: str) -> set[str]:
    """What a definition selects from, or calls."""
    code = re.sub(r"-- .*|'[^']*'", "", text)
    return set(re.findall(r"(?:FROM|JOIN) ([\w.]+)", code) + re.findall(r"([\w.]+)\(", code))


def _install_object(db: Connection, name: str, files: dict[str, str], comments: dict[str, dict[str, str]]) -> None:
    text = files[name]
    kind = "VIEW" if name in read("sql/views") else "MACRO TABLE" if ") AS TABLE" in text else "MACRO"
    db.execute(f"""{text}
        COMMENT ON {kind} {name} IS {literal(summary(text))};
        DELETE FROM meta.builtins WHERE name = {literal(name)};
        INSERT INTO meta.builtins VALUES ({literal(name)}, {literal(summary(text))})""")
    # A column keeps the comment that it has where it comes from, unless the view gives its own.
    comments[name] = {}
    for source in sorted(_names_in(text)):
        comments[name] |= comments.get(source.replace("stored.", "shape."), {}) | comments.get(source, {})
    comments[name] |= dict(_VIEW_COLUMN.findall(text))
    if kind == "VIEW" and "." not in name:
        described = [found for found in db.view(name).columns if found in comments[name]]
        db.execute(";".join(f'COMMENT ON COLUMN {name}."{c}" IS {literal(comments[name][c])}' for c in described))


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
