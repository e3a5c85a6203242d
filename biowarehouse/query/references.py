"""Find, without binding it, which of the user's views and macros a piece of SQL uses, and which files they read."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from glob import glob

import duckdb

from biowarehouse.query.tokens import Token, TokenScanner, calls, tokenize, word_at
from biowarehouse.store.connection import Connection, column, rows

_TAKE_SQL_AS_TEXT = {"query", "query_table", "sample_corpus", "json_execute_serialized_sql"}
_FILE_READER = re.compile(r"read_(csv|json|ndjson|parquet|text|blob|xlsx|duckdb)\w*|parquet_\w+|sniff_csv|glob")


@dataclass
class SqlText:
    """A statement, or a definition with the database and schema that hold it."""

    sql: str
    home: tuple[str, str] | None = None  # The database and the schema.

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.sql)

    @property
    def strings(self) -> list[str]:
        return [token.text for token in self.tokens if token.is_string]


class UserDefinitions:
    """The views and macros that a connection can see, other than the built-in ones. Each list is read once.

    The queries name the system's functions in full and call no others, since a user's macro can hide any.
    """

    def __init__(self, db: Connection) -> None:
        self.db = db

    @cached_property
    def views(self) -> dict[str, list[SqlText]]:
        return self._list_users_own("view_name, sql", "duckdb_views")

    @cached_property
    def macros(self) -> dict[str, list[SqlText]]:
        return self._list_users_own("function_name, macro_definition", "duckdb_functions")

    @cached_property
    def _built_in(self) -> set[tuple[str, str]]:
        return set(rows(self.db, "SELECT name, comment FROM warehouse.meta.builtins"))

    def _list_users_own(self, columns: str, listing: str) -> dict[str, list[SqlText]]:
        by_name = defaultdict(list)
        query = f"SELECT database_name, schema_name, comment, {columns} FROM system.main.{listing}() WHERE NOT internal"
        for database, schema, comment, name, sql in rows(self.db, query):
            if sql and not (database == "warehouse" and (schema == "stored" or (name, comment) in self._built_in)):
                by_name[name.lower()].append(SqlText(sql, (database.lower(), schema.lower())))
        return dict(by_name)

    def with_dependencies(
        self, texts: Iterable[SqlText], given: Iterable[str] = (), *, scalar: bool = True
    ) -> list[SqlText]:
        """The texts, and the definition of everything that they may use. `given` holds their parameters' strings.

        Without `scalar`, only the macros in a FROM clause are followed, which spares most queries the list of macros.
        """
        reached, seen, strings, takes_text = list(texts), set(), list(given), False
        for text in reached:
            tokens, more = text.tokens, []
            called = dict(calls(tokens))
            for at, token in enumerate(tokens):
                name, before = token.text.lower(), word_at(tokens, at - 1)
                if at in called:
                    more += self.macros.get(name, []) if scalar or before in ("from", "join") else []
                elif name and before not in ("as", "select", "where", "by", "="):
                    more += self.views.get(name, [])
            if not takes_text and (takes_text := not _TAKE_SQL_AS_TEXT.isdisjoint(called.values())):
                strings += self.variables()
            strings += text.strings
            while takes_text and strings:
                more.append(SqlText(strings.pop()))
            for used in more:
                if (key := (used.sql, used.home)) not in seen:
                    seen.add(key)
                    reached.append(used)
        return reached

    def variables(self) -> list[str]:
        return [text for text in column(self.db, "SELECT value FROM system.main.duckdb_variables()") if text]

    def files(self, text: SqlText) -> Iterator[str]:
        """The paths and patterns that a text reads."""
        tokens = text.tokens
        for at, name in calls(tokens):
            if _FILE_READER.fullmatch(name) and word_at(tokens, at - 1) in ("from", "join", ",", "call", "pivot"):
                yield from self._paths(text, at + 2)
        for at, token in enumerate(tokens[:-1], 1):
            if token.word in ("from", "join", ",", "(", "pivot", "unpivot", "summarize") and tokens[at].text:
                path = ".".join(TokenScanner(tokens, at).take_dotted())
                if re.search(r"\.[A-Za-z]\w+$", path) and len(path) < 4096 and _matches_a_file(path):
                    yield path

    def _paths(self, text: SqlText, start: int) -> list[str]:
        """The value of a file reader's first argument, which DuckDB requires to be constant."""
        scanner = TokenScanner(text.tokens, start)
        argument = scanner.take_until(",")
        words = {token.word for token in argument}
        if words - {"", "[", "]", ","} and words.isdisjoint("?$") and scanner.at < len(text.tokens):
            expression = text.sql.encode()[argument[0].start : text.tokens[scanner.at].start].decode()
            # It may be a macro's parameter. Parsed and bound first, it fails without aborting an open transaction.
            with suppress(duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException):
                return strings_in(self.db.sql(self.db.extract_statements(f"SELECT {expression}")[0]).fetchall())
        return [token.text for token in argument if token.is_string]


def strings_in(values: object) -> list[str]:
    if isinstance(values, str | os.PathLike):
        return [os.fspath(values)]
    if isinstance(values, Mapping):
        values = list(values.values())
    return [text for item in values for text in strings_in(item)] if isinstance(values, list | tuple) else []


def is_pipe(path: str) -> bool:
    """Whether it can be read only once: a pipe, a socket or a device."""
    path = os.path.expanduser(path)  # noqa: PTH111 Any string may come here, and os.path takes any.
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112, PTH113


def _matches_a_file(pattern: str) -> bool:
    return "\0" not in pattern and bool(glob(os.path.expanduser(pattern)))  # noqa: PTH111, PTH207
