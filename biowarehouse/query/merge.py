"""Carry a transaction's changes over to a catalog that others have changed meanwhile: a three-way merge.

Three catalogs are attached: `base`, where the transaction began; `mine`, where it ended; and `warehouse`, the draft
that holds the other writers' work. Our own tables and views need no special care.
"""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import duckdb

from biowarehouse import sql_files
from biowarehouse.query.merge_rows import conflict, fill, rows_digest, stage_rows
from biowarehouse.query.tokens import Tokens, TokenScanner, tokenize, word_at
from biowarehouse.store.connection import Connection, attach, connect, rows
from biowarehouse.store.quoting import identifier, literal

K = TypeVar("K")

_UNBOUND = ("view", "macro", "macro table")  # Copied without binding: they may use the session's own objects.


class Key(NamedTuple):
    kind: str
    schema: str
    name: str  # Empty for a schema.

    def __str__(self) -> str:
        return f"{self.kind} {'.'.join(part for part in self[1:] if part).removeprefix('main.')}"

    def path(self, database: str = "warehouse") -> str:
        return ".".join(identifier(part) for part in (database, self.schema, self.name) if part)


def merge(root: Path, base: Path, mine: Path, draft: Path) -> None:
    """Raises TransactionException if both sides changed one thing, or if the result would break a constraint."""
    with closing(connect(root)) as db:
        attach(db, base, name="base")
        attach(db, mine, name="mine")
        attach(db, draft, "READ_WRITE")
        try:
            _merge(db, mine.parent)
        except (
            duckdb.CatalogException,
            duckdb.BinderException,
            duckdb.DependencyException,
            duckdb.IntegrityError,
        ) as error:
            raise conflict(f"the same objects ({error})") from error
        db.execute("CHECKPOINT warehouse")


def _merge(db: Connection, scratch: Path) -> None:
    base, mine, theirs = (_definitions(db, name, scratch) for name in ("base", "mine", "warehouse"))
    merged = _three_way(base, mine, theirs, str)
    before, after, others = (_comments(db, name) for name in ("base", "mine", "warehouse"))
    comments = _three_way(before, after, others, lambda key: str(key[0]))
    redefined = {key for key in base.keys() | mine.keys() if base.get(key) != mine.get(key)}

    def has_new_rows(key: Key, database: str) -> bool:
        return rows_digest(db, key.path("base")) != rows_digest(db, key.path(database))

    tables = [key for key in base if key.kind == "table"]
    refilled = {key for key in tables if key not in redefined and has_new_rows(key, "mine")}
    for key in tables:
        if (key in refilled and theirs.get(key) != base[key]) or (key in redefined and has_new_rows(key, "warehouse")):
            raise conflict(str(key))

    # DuckDB cannot change a row that a foreign key refers to, so such tables are all made anew from staged rows.
    rebuilt = _with_dependents(db, redefined | refilled)
    staged = {}
    for key in (key for key in rebuilt & merged.keys() if key.kind == "table"):
        if key in refilled and has_new_rows(key, "warehouse"):
            staged[key] = stage_rows(db, str(key), key.path(), (key.path("base"), key.path("mine")))
        else:
            staged[key] = stage_rows(db, str(key), key.path("mine" if key in redefined | refilled else "warehouse"))

    _drop(db, "warehouse", rebuilt & theirs.keys())
    wanted = [key for key in merged if key in rebuilt]
    for schema in (merged[key] for key in wanted if key.kind == "schema"):
        db.execute(f"CREATE SCHEMA {identifier(schema)}")
    if unbound := {key for key in wanted if key.kind in _UNBOUND}:
        schemas = {Key("schema", key.schema, "") for key in unbound}
        _drop(db, "mine_definitions", mine.keys() - unbound - schemas)
        db.execute("COPY FROM DATABASE mine_definitions TO warehouse (SCHEMA)")
    _run_until_all_succeed(
        partial(_create, db, key, merged[key]) for key in wanted if key.kind not in ("schema", *_UNBOUND)
    )
    _run_until_all_succeed(partial(fill, db, key.schema, key.name, source) for key, source in staged.items())

    present = _comments(db, "warehouse")
    for key, column in comments.keys() | present.keys():
        if key in merged and (comment := comments.get((key, column))) != present.get((key, column)):
            target = f"COLUMN {key.path()}.{identifier(column)}" if column else f"{key.kind} {key.path()}"
            db.execute(f"COMMENT ON {target} IS {'NULL' if comment is None else literal(comment)}")


def _three_way(base: dict[K, str], mine: dict[K, str], theirs: dict[K, str], name: Callable[[K], str]) -> dict[K, str]:
    merged = dict(theirs)
    for key in base | mine:
        if mine.get(key) != base.get(key):
            if theirs.get(key) != base.get(key):
                raise conflict(name(key))
            merged.pop(key, None)
            merged |= {key: mine[key]} if key in mine else {}
    return merged


def _definitions(db: Connection, database: str, scratch: Path) -> dict[Key, str]:
    """A text for each object, which differs if its definition does: the CREATE statement, or a schema's name.

    Only EXPORT gives a macro's defaults, so it is run on a copy without tables.
    """
    listed = rows(db, sql_files.load(__file__, "object_definitions"), database=database)
    statements = {Key(kind, schema.lower(), name.lower()): sql for kind, schema, name, sql in listed}
    copy, folder = f"{database}_definitions", scratch / database
    db.execute(f"ATTACH ':memory:' AS {copy}; COPY FROM DATABASE {database} TO {copy} (SCHEMA)")
    _drop(db, copy, (key for key in statements if key.kind == "table"))  # EXPORT refuses some.
    db.execute(f"EXPORT DATABASE {copy} TO {literal(folder)}")
    for statement in db.extract_statements((folder / "schema.sql").read_bytes().decode()):
        scanner = TokenScanner(tokenize(statement.query))
        if kind := scanner.take("create macro", "create type").removeprefix("create "):
            schema, name = ("main", *scanner.take_name())[-2:]
            scanner.take_brackets()
            statements[Key(kind + " table" * bool(scanner.take("as table")), schema, name)] = statement.query.strip()
    return {key: _comparable(tokenize(sql)) if key.kind in _UNBOUND else sql for key, sql in statements.items()}


def _comparable(tokens: Tokens) -> str:
    """A canonical form, since DuckDB reorders the lists of EXCLUDE, REPLACE and RENAME whenever it saves one."""
    scanner, pieces = TokenScanner(tokens), []
    while scanner.at < len(tokens):
        token, before = tokens[scanner.at], word_at(tokens, scanner.at - 1)
        scanner.at += 1
        pieces.append(repr(token[1:]))
        if token.word in ("exclude", "replace", "rename") and before in ("*", ")") and scanner.word == "(":
            items = TokenScanner(scanner.take_brackets())
            listed = [_comparable(items.take_until(","))]
            while items.take(","):
                listed.append(_comparable(items.take_until(",")))
            pieces.append(repr(sorted(listed)))
    return " ".join(pieces)


def _comments(db: Connection, database: str) -> dict[tuple[Key, str], str]:
    """The comments, by object and column."""
    listed = rows(db, sql_files.load(__file__, "object_comments"), database=database)
    return {(Key(kind, schema.lower(), name.lower()), column): text for kind, schema, name, column, text in listed}


def _with_dependents(db: Connection, keys: set[Key]) -> set[Key]:
    """The keys, plus the indexes of their tables and every table whose foreign keys lead to those."""
    links = [
        (Key(kind, schema.lower(), name.lower()), Key("table", schema.lower(), table.lower()))
        for kind, schema, name, table in rows(db, sql_files.load(__file__, "table_dependents"))
    ]
    while more := {dependent for dependent, table in links if table in keys} - keys:
        keys = keys | more
    return keys


def _create(db: Connection, key: Key, statement: str) -> None:
    """Not every definition names its schema."""
    db.execute(f"USE warehouse.{identifier(key.schema)}; {statement}")


def _drop(db: Connection, database: str, keys: Iterable[Key]) -> None:
    _run_until_all_succeed(
        partial(db.execute, f"DROP {key.kind} IF EXISTS {key.path(database)}") for key in sorted(keys)
    )


def _run_until_all_succeed(steps: Iterable[Callable[[], object]]) -> None:
    """Run steps whose dependencies are unknown. One that comes too early fails harmlessly, and is retried."""
    waiting = list(steps)
    while waiting:
        failed = []
        for step in waiting:
            try:
                step()
            except (duckdb.CatalogException, duckdb.DependencyException, duckdb.IntegrityError) as error:
                failed.append((step, error))
        if len(failed) == len(waiting):
            raise failed[0][1]
        waiting = [step for step, _ in failed]
