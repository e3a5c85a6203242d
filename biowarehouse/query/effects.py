"""Decide from a statement's text, and the definitions that it names, what it will do. Nothing is bound or tried.

A statement that is taken for a query runs on a read-only catalog, so a mistake here is an error and never a loss.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

import duckdb
from duckdb import StatementType

from biowarehouse.errors import SettingError
from biowarehouse.query.references import Text, is_pipe, strings_in
from biowarehouse.query.scope import KINDS, WAREHOUSE, Scope
from biowarehouse.query.statements import Statement, parse
from biowarehouse.query.tokens import Name, Reader, Tokens, calls, tokenize, word_at
from biowarehouse.store.connection import rows

_MODIFIERS = ("or replace", "local", "global", "persistent", "unique", "recursive", "materialized")
_KIND_PHRASES = ("macro table", "function table", "function", "column", "trigger", "secret", "database", *KINDS)
_CHANGING_ROWS = {"insert", "update", "delete", "truncate", "merge", "copy"}


@dataclass(frozen=True)
class Effect:
    writes: bool = False  # It changes the warehouse's objects or rows.
    draws: bool = False  # It may move one of the warehouse's sequences.
    needs_writable: bool = False  # It changes nothing that we can see, yet DuckDB refuses it on a read-only catalog.
    reads_pipe: bool = False
    has_rows: bool = False  # Its columns are the user's, whatever they are called.


def effect_of(statement: Statement, scope: Scope) -> Effect:
    if statement.type == StatementType.INVALID:
        return Effect()
    reader, runs = statement.past_explain()
    texts: list[Text] = [statement]
    if reader.take("execute") and (prepared := _prepared(reader.take_name(), scope)):
        texts.append(prepared)
        reader = Reader(prepared.tokens)
    tokens = reader.tokens[reader.at :]
    head = word_at(tokens, 0)
    if runs:
        _refuse_losing_the_warehouse(Reader(tokens))

    given = strings_in(statement.parameters)
    defines = only_defines(tokens)
    reads_pipe = _reads_pipe(statement, texts, given, scope, defines)
    if head == "prepare":
        return Effect()

    tables = [(verb, table) for verb, name in _changed_tables(tokens) if (table := scope.find("table", name))]
    writes = any(table.home and table.home[0] == WAREHOUSE for _, table in tables)
    writes = writes or WAREHOUSE in _changed_databases(Reader(tokens), scope)
    texts += [table for verb, table in tables if verb not in ("delete", "truncate")]  # For their defaults.
    draws = _draws(texts, given, scope)
    has_rows = any(
        getattr(text, "type", None) == StatementType.SELECT or any(token.word == "returning" for token in text.tokens)
        for text in texts
    )
    if not runs or (defines and not writes):
        return Effect(needs_writable=writes or draws, reads_pipe=reads_pipe, has_rows=has_rows)
    return Effect(writes, draws and not defines, False, reads_pipe, has_rows)


def _prepared(name: Name, scope: Scope) -> Statement | None:
    listed = rows(scope.db, "SELECT name, statement FROM system.main.duckdb_prepared_statements()")
    return next((parse(scope.db, sql)[0] for found, sql in listed if (found.lower(),) == name), None)


def _changed_tables(tokens: Tokens) -> Iterator[tuple[str, Name]]:
    """The verb and the target of each change of rows, also within or after a WITH clause."""
    for at, token in enumerate(tokens):
        if token.word not in _CHANGING_ROWS or (at and word_at(tokens, at - 1) not in ("(", ")")):
            continue
        reader = Reader(tokens, at)
        reader.take("insert or replace", "insert or ignore", token.word)
        has_preposition = reader.take("into", "from")
        if bool(has_preposition) != (token.word in ("insert", "merge", "delete")):
            continue  # It is a column's name, or COPY FROM DATABASE.
        reader.take("table")
        name = reader.take_name()
        reader.take_brackets()
        if name and (token.word != "copy" or reader.word == "from"):
            yield token.word, name


def _take_kind(reader: Reader) -> tuple[str, bool]:
    """The kind of object that a definition concerns, and whether it is declared temporary."""
    is_temporary = False
    while modifier := reader.take(*_MODIFIERS, "temp", "temporary"):
        is_temporary |= modifier.startswith("temp")
    kind = reader.take(*_KIND_PHRASES).replace("function", "macro").removesuffix(" table")
    reader.take("if not exists", "if exists")
    return kind, is_temporary


def _changed_databases(reader: Reader, scope: Scope) -> Iterator[str]:
    """The databases whose definitions a statement changes."""
    if reader.take("import database", "pragma import_database"):
        yield scope.search_path[0][0]
    elif reader.take("copy from database", "pragma copy_database"):
        yield [token.text.lower() for token in reader.tokens[reader.at :] if token.text and token.word != "to"][1]
    elif verb := reader.take("create", "drop", "alter", "comment on"):
        kind, is_temporary = _take_kind(reader)
        if is_temporary or kind in ("secret", "database"):
            return
        if not kind:  # One that a later DuckDB has added.
            yield scope.search_path[0][0]
        elif kind == "trigger" or (verb, kind) == ("create", "index"):
            reader.take_until("on")
            reader.take("on")
            yield from _database_of("table", reader.take_name(), scope)
        elif (verb, kind) == ("create", "schema"):
            name = reader.take_name()
            yield name[0] if len(name) > 1 else scope.search_path[0][0]
        elif verb == "create":
            yield scope.database_for_new(reader.take_name())
        else:
            while name := reader.take_name():
                yield from _database_of(kind, name, scope)
                if not reader.take(","):
                    break


def _database_of(kind: str, name: Name, scope: Scope) -> Iterator[str]:
    if kind == "column":
        kind, name = "table", name[:-1]
    elif kind == "schema":
        name = (*name, name[-1])
    if name and (found := scope.find(kind, name)) and found.home:
        yield found.home[0]


def only_defines(tokens: Tokens) -> bool:
    """Whether the statement binds its expressions without computing them."""
    reader = Reader(tokens)
    if not reader.take("create"):
        return reader.word in ("describe", "desc", "show", "prepare")
    kind, _ = _take_kind(reader)
    reader.take_until("as")
    return kind in ("view", "macro") or (kind == "table" and reader.word != "as")


def _draws(texts: list[Text], given: list[str], scope: Scope) -> bool:
    if all(database != WAREHOUSE for database, *_ in scope.objects("sequence")):
        return False
    for text in scope.reach(texts, given):
        for at, function in calls(text.tokens):
            if function in ("nextval", "setval"):
                argument = Reader(text.tokens, at + 2).take_until(",")
                if len(argument) != 1 or not argument[0].is_string:
                    return True
                if name := Reader(tokenize(argument[0].text)).take_name():
                    sequence = scope.find("sequence", name, text.home)
                    if sequence and sequence.home and sequence.home[0] == WAREHOUSE:
                        return True
    return False


def _reads_pipe(statement: Statement, texts: list[Text], given: list[str], scope: Scope, defines: bool) -> bool:
    """Binding reads the start of a pipe, so a statement that DuckDB itself binds twice is refused."""
    reached = scope.reach(texts, given, scalar=False)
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


def _refuse_losing_the_warehouse(reader: Reader) -> None:
    name: Name = ()
    if reader.take("detach database", "detach", "alter database"):
        reader.take("if exists")
        name = reader.take_name()
    elif reader.take("attach or replace"):
        reader.take("database")
        path = reader.take_until("as", "(")
        name = reader.take_name() if reader.take("as") else (PurePath(path[0].text).name.partition(".")[0].lower(),)
    if name == (WAREHOUSE,):
        raise duckdb.BinderException(
            'Binder Error: Cannot detach, rename or replace the database "warehouse". Close the warehouse instead.'
        )
