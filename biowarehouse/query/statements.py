"""Split a script into statements, and run one so that DuckDB binds and executes it only once."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import duckdb
from duckdb import StatementType

from biowarehouse.query.references import SqlText
from biowarehouse.query.tokens import TokenScanner
from biowarehouse.store.connection import Connection
from biowarehouse.store.quoting import identifier

Parameters = Sequence[object] | Mapping[str, object] | None
Relation = duckdb.DuckDBPyRelation

_CONTROLS = {"begin": "begin", "start": "begin", "commit": "commit", "end": "commit"}
_CONTROLS |= {"rollback": "rollback", "abort": "rollback"}


@dataclass
class Statement(SqlText):
    type: StatementType = StatementType.INVALID  # Also where it does not parse.
    takes_parameters: bool = False
    parameters: Parameters = None

    def past_explain(self) -> tuple[TokenScanner, bool]:
        """A scanner at the statement itself, and whether that is run: EXPLAIN runs it only with ANALYZE."""
        scanner = TokenScanner(self.tokens)
        if not scanner.take("explain"):
            return scanner, True
        runs = bool(scanner.take("analyze", "analyse"))
        options = TokenScanner(self.tokens, scanner.at)
        words = [token.word for token in options.take_brackets()]
        if words and words[0] in ("analyze", "analyse", "format"):
            return options, runs or not {"analyze", "analyse"}.isdisjoint(words)
        return scanner, runs

    @property
    def control(self) -> str | None:
        """One of begin, commit and rollback, for a statement that controls a transaction."""
        scanner, runs = self.past_explain()
        return _CONTROLS.get(scanner.word) if runs and self.type != StatementType.INVALID else None


def parse(db: Connection, script: str, parameters: Parameters = None) -> list[Statement]:
    """Each statement is parsed alone, since DuckDB runs those that come before a syntax error.

    The parameters go to the last statement that takes any.
    """
    statements = []
    for statement in _split(script):
        try:
            (parsed,) = db.extract_statements(statement.sql)
            statement.type, statement.takes_parameters = parsed.type, bool(parsed.named_parameters)
        except (duckdb.Error, ValueError):  # Running it gives the error. A ValueError is a type that Python lacks.
            pass
        statements.append(statement)
    with_parameters = [each for each in statements if each.takes_parameters and each.type != StatementType.PREPARE]
    for statement in (with_parameters or statements)[-1:]:
        statement.parameters = parameters
    return statements


def _split(script: str) -> Iterator[Statement]:
    whole = Statement(script)
    ends = [token.start for token in whole.tokens if token.word == ";"]
    if not ends:
        yield from [whole] if whole.tokens else []
        return
    raw = script.encode()
    for start, end in zip([-1, *ends], [*ends, len(raw)], strict=True):
        if (statement := Statement(raw[start + 1 : end].decode().lstrip())).tokens:
            yield statement


def run(db: Connection, statement: Statement, *, lazily: bool) -> Relation | None:
    """Only a query can be lazy. Its relation is bound when it is made, and bound and run again at each reading."""
    sql, parameters = statement.sql, statement.parameters
    if lazily or statement.type != StatementType.SELECT:
        return db.sql(sql, params=parameters)
    if not parameters:
        # DuckDB runs a query at once, and keeps its rows, when a statement without rows follows it.
        return db.sql(f"{sql}\n; RESET VARIABLE biowarehouse_nothing")
    columns = [(name, kind) for name, kind, *_ in db.execute(sql, parameters).description]
    typed = (f"#{number}::{kind} AS {identifier(name)}" for number, (name, kind) in enumerate(columns, 1))
    with warnings.catch_warnings(action="ignore"):  # It recommends a relation, which would bind again.
        table = db.to_arrow_table()
    return db.from_arrow(table).select(", ".join(typed))
