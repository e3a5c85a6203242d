"""Decide from a statement's text, and the definitions that it names, what it will do. Nothing is bound or tried.

A write that is mistaken for a query runs on a read-only catalog, so it fails with an error and is not silently lost.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

import duckdb
from duckdb import StatementType

from biowarehouse.errors import SettingError
from biowarehouse.query.references import SqlText, is_pipe, strings_in
from biowarehouse.query.scope import KINDS, WAREHOUSE, Scope
from biowarehouse.query.statements import Statement, parse
from biowarehouse.query.tokens import Name, Tokens, TokenScanner, calls, tokenize, word_at
from biowarehouse.store.connection import rows

_MODIFIERS = ("or replace", "local", "global", "persistent", "unique", "recursive", "materialized")
_KIND_PHRASES = ("macro table", "function table", "function", "column", "trigger", "secret", "database", *KINDS)
_CHANGING_ROWS = {"insert", "update", "delete", "truncate", "merge", "copy"}


@dataclass(frozen=True)
class Effect:
    writes: bool = False  # It changes the warehouse's objects or rows.
    uses_sequence: bool = False  # It may call nextval or setval on one of the warehouse's sequences.
    needs_writable: bool = False  # It changes nothing that we can see, yet DuckDB refuses it on a read-only catalog.
    reads_pipe: bool = False
    has_rows: bool = False  # It returns rows of its own, rather than DuckDB's Count or Success.


def effect_of(statement: Statement, scope: Scope) -> Effect:
    if statement.type == StatementType.INVALID:
        return Effect()
    scanner, runs = statement.past_explain()
    texts: list[SqlText] = [statement]
    if scanner.take("execute") and (prepared := _prepared(scanner.take_name(), scope)):
        texts.append(prepared)
        scanner = TokenScanner(prepared.tokens)
    tokens = scanner.tokens[scanner.at :]
    head = word_at(tokens, 0)
    if runs:
        _refuse_detaching_the_warehouse(TokenScanner(tokens))

    given = strings_in(statement.parameters)
    defines = only_defines(tokens)
    reads_pipe = _reads_pipe(statement, texts, given, scope, defines)
    if head == "prepare":
        return Effect()

    tables = [(verb, table) for verb, name in _changed_tables(tokens) if (table := scope.find("table", name))]
    writes = any(table.home and table.home[0] == WAREHOUSE for _, table in tables)
    writes = writes or WAREHOUSE in _changed_databases(TokenScanner(tokens), scope)
    texts += [table for verb, table in tables if verb not in ("delete", "truncate")]  # For their defaults.
    uses_sequence = _uses_sequence(texts, given, scope)
    has_rows = any(
        getattr(text, "type", None) == StatementType.SELECT or any(token.word == "returning" for token in text.tokens)
        for text in texts
    )
    if not runs or (defines and not writes):
        return Effect(needs_writable=writes or uses_sequence, reads_pipe=reads_pipe, has_rows=has_rows)
    return Effect(writes, uses_sequence and not defines, False, reads_pipe, has_rows)


def _prepared(name: Name, scope: Scope) -> Statement | None:
    listed = rows(scope.db, "SELECT name, statement FROM system.main.duckdb_prepared_statements()")
    return next((parse(scope.db, sql)[0] for prepared, sql in listed if (prepared.lower(),) == name), None)


def _changed_tables(tokens: Tokens) -> Iterator[tuple[str, Name]]:
    """The verb and the target of each change of rows, also within or after a WITH clause."""
    for at, token in enumerate(tokens):
        if token.word not in _CHANGING_ROWS or (at and word_at(tokens, at - 1) not in ("(", ")")):
            continue
        scanner = TokenScanner(tokens, at)
        scanner.take("insert or replace", "insert or ignore", token.word)
        has_preposition = scanner.take("into", "from")
        if bool(has_preposition) != (token.word in ("insert", "merge", "delete")):
            continue  # It is a column's name, or COPY FROM DATABASE.
        scanner.take("table")
        name = scanner.take_name()
        scanner.take_brackets()
        if name and (token.word != "copy" or scanner.word == "from"):
            yield token.word, name


def _take_kind(scanner: TokenScanner) -> tuple[str, bool]:
    """The kind of object that a definition concerns, and whether it is declared temporary."""
    is_temporary = False
    while modifier := scanner.take(*_MODIFIERS, "temp", "temporary"):
        is_temporary |= modifier.startswith("temp")
    kind = scanner.take(*_KIND_PHRASES).replace("function", "macro").removesuffix(" table")
    scanner.take("if not exists", "if exists")
    return kind, is_temporary


def _changed_databases(scanner: TokenScanner, scope: Scope) -> Iterator[str]:
    """The databases whose definitions a statement changes."""
    if scanner.take("import database", "pragma import_database"):
        yield scope.search_path[0][0]
    elif scanner.take("copy from database", "pragma copy_database"):
        yield [token.text.lower() for token in scanner.tokens[scanner.at :] if token.text and token.word != "to"][1]
    elif verb := scanner.take("create", "drop", "alter", "comment on"):
        kind, is_temporary = _take_kind(scanner)
        if is_temporary or kind in ("secret", "database"):
            return
        if not kind:  # One that a later DuckDB has added.
            yield scope.search_path[0][0]
        elif kind == "trigger" or (verb, kind) == ("create", "index"):
            scanner.take_until("on")
            scanner.take("on")
            yield from _database_of("table", scanner.take_name(), scope)
        elif (verb, kind) == ("create", "schema"):
            name = scanner.take_name()
            yield name[0] if len(name) > 1 else scope.search_path[0][0]
        elif verb == "create":
            yield scope.database_for_new(scanner.take_name())
        else:
            while name := scanner.take_name():
                yield from _database_of(kind, name, scope)
                if not scanner.take(","):
                    break


def _database_of(kind: str, name: Name, scope: Scope) -> Iterator[str]:
    if kind == "column":
        kind, name = "table", name[:-1]
    elif kind == "schema":
        name = (*name, name[-1])
    if name and (target := scope.find(kind, name)) and target.home:
        yield target.home[0]


def only_defines(tokens: Tokens) -> bool:
    """Whether the statement binds its expressions without computing them."""
    scanner = TokenScanner(tokens)
    if not scanner.take("create"):
        return scanner.word in ("describe", "desc", "show", "prepare")
    kind, _ = _take_kind(scanner)
    scanner.take_until("as")
    return kind in ("view", "macro") or (kind == "table" and scanner.word != "as")


def _uses_sequence(texts: list[SqlText], given: list[str], scope: Scope) -> bool:
    if all(database != WAREHOUSE for database, *_ in scope.objects("sequence")):
        return False
    for text in scope.with_dependencies(texts, given):
        for at, function in calls(text.tokens):
            if function in ("nextval", "setval"):
                argument = TokenScanner(text.tokens, at + 2).take_until(",")
                if len(argument) != 1 or not argument[0].is_string:
                    return True
                if name := TokenScanner(tokenize(argument[0].text)).take_name():
                    sequence = scope.find("sequence", name, text.home)
                    if sequence and sequence.home and sequence.home[0] == WAREHOUSE:
                        return True
    return False


def _reads_pipe(statement: Statement, texts: list[SqlText], given: list[str], scope: Scope, defines: bool) -> bool:
    """Whether it reads a pipe. Binding consumes a pipe's first rows, so what DuckDB binds twice is refused."""
    reached = scope.with_dependencies(texts, given, scalar=False)
    pipe = next((path for text in reached for path in scope.files(text) if is_pipe(path)), None)
    pivots = statement.type == StatementType.MULTI and word_at(statement.tokens, 0) != "alter"
    if pipe and (pivots or (defines and statement.type != StatementType.SELECT)):
        raise SettingError(
            f"{pipe} can be read only once, and a view, a macro, PREPARE or PIVOT would lose its first rows. "
            "Read it into a table first, with CREATE TEMP TABLE ... AS."
        )
    if pipe or statement.type != StatementType.SELECT:
        return bool(pipe)
    strings = [*given, *(string for text in reached for string in text.strings)]
    if any(function == "getvariable" for text in reached for _, function in calls(text.tokens)):
        strings += scope.variables()
    return any(map(is_pipe, set(strings)))


def _refuse_detaching_the_warehouse(scanner: TokenScanner) -> None:
    name: Name = ()
    if scanner.take("detach database", "detach", "alter database"):
        scanner.take("if exists")
        name = scanner.take_name()
    elif scanner.take("attach or replace"):
        scanner.take("database")
        path = scanner.take_until("as", "(")
        name = scanner.take_name() if scanner.take("as") else (PurePath(path[0].text).name.partition(".")[0].lower(),)
    if name == (WAREHOUSE,):
        raise duckdb.BinderException(
            'Binder Error: Cannot detach, rename or replace the database "warehouse". Close the warehouse instead.'
        )
