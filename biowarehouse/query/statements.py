"""Run a user's SQL: queries on the current snapshot, writes as commits, and jobs once the statement has ended."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import duckdb
from duckdb import StatementType

from biowarehouse.errors import SettingError
from biowarehouse.jobs import TASKS
from biowarehouse.jobs.stems import supply_stemmer
from biowarehouse.progress import Reporter
from biowarehouse.store.snapshot import Snapshot

Parameters = Sequence[object] | Mapping[str, object] | None
Relation = duckdb.DuckDBPyRelation

_STORES_ITS_TEXT = re.compile(r"create (or replace )?(temp(orary)? )?(recursive )?(view|macro|function)\b|prepare\b")
_TRANSACTION = re.compile(r"(?i)\b(begin|start)\b.*\b(commit|end|rollback|abort)\b", re.DOTALL)


def execute(snapshot: Snapshot, sql: str, parameters: Parameters, reporter: Reporter) -> Relation | None:
    """Run each statement in turn. Returns the rows of the last, which alone takes the parameters."""
    statements = snapshot.db.extract_statements(sql)
    if controls := [i for i, statement in enumerate(statements) if statement.type == StatementType.TRANSACTION]:
        if not _TRANSACTION.search(" ".join(statements[i].query for i in controls)):
            raise SettingError("Give a whole transaction, from BEGIN to COMMIT, at once. Each statement commits alone.")
        together, statements = statements[: controls[-1] + 1], statements[controls[-1] + 1 :]
        snapshot.edit(lambda: [snapshot.db.execute(statement.query).fetchall() for statement in together])
    result = None
    for number, statement in enumerate(statements, 1):
        snapshot.refresh()
        supply_stemmer(snapshot.db)
        result = _statement(snapshot, statement, parameters if number == len(statements) else None, reporter)
    return result


def _statement(snapshot: Snapshot, statement: Any, parameters: Parameters, reporter: Reporter) -> Relation | None:
    calls = _job_calls(statement.query)
    if calls:
        from biowarehouse.query.sql_jobs import run_with_jobs  # Plain queries need not load the models.

        result = run_with_jobs(snapshot, statement, calls, lambda sql: _run(snapshot, sql, parameters), reporter)
    else:
        result = _run(snapshot, statement.query, parameters)
    reports_only = (
        statement.type != StatementType.SELECT and result is not None and result.columns in (["Count"], ["Success"])
    )
    return None if reports_only else result


def _run(snapshot: Snapshot, sql: str, parameters: Parameters) -> Relation | None:
    try:
        return snapshot.db.sql(sql, params=parameters)
    except duckdb.InvalidInputException as error:
        if 'on database "warehouse" which is attached in read-only mode' not in str(error):
            raise
    return snapshot.edit(lambda: snapshot.db.sql(sql, params=parameters))


def _job_calls(sql: str) -> list[int]:
    """Where, in bytes, the statement's own text calls a job's function."""
    if not re.search("|".join(TASKS), sql, re.IGNORECASE):
        return []
    raw = sql.encode()
    tokens = [*duckdb.tokenize(sql), (len(raw), None)]
    words = [
        (start, raw[start:end].decode().lower().split()[0])
        for (start, kind), (end, _) in pairwise(tokens)
        if kind != duckdb.token_type.comment
    ]
    if _STORES_ITS_TEXT.match(" ".join(word for _, word in words[:7])):
        return []
    return [
        start
        for (_, before), (start, word), (_, after) in zip(words, words[1:], words[2:], strict=False)
        if word in TASKS and after.startswith("(") and before not in (".", "table", "into", "as", "with", "exists")
    ]
