"""Run a user's SQL: queries on the current snapshot, writes as commits, and jobs once the statement has ended."""

import json
import re
import secrets
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

import duckdb
from duckdb import StatementType
from duckdb.sqltypes import VARCHAR

from biowarehouse.errors import SettingError, WarehouseError
from biowarehouse.jobs.requests import Queue
from biowarehouse.jobs.stems import supply_stemmer
from biowarehouse.progress import Reporter
from biowarehouse.store import definitions
from biowarehouse.store.quoting import identifier
from biowarehouse.store.snapshot import Snapshot

Parameters = Sequence[object] | Mapping[str, object] | None
Relation = duckdb.DuckDBPyRelation

_TASKS = ("train", "predict", "evaluate")
_STORES_ITS_TEXT = re.compile(r"create (or replace )?(temp(orary)? )?(recursive )?(view|macro|function)\b|prepare\b")
_TRANSACTION = re.compile(r"(?i)\b(begin|start)\b.*\b(commit|end|rollback|abort)\b", re.DOTALL)


def execute(snapshot: Snapshot, sql: str, parameters: Parameters, reporter: Reporter) -> Relation | None:
    """Run each statement in turn. Returns the rows of the last, which alone takes the parameters."""
    statements = snapshot.db.extract_statements(sql)
    if controls := " ".join(s.query for s in statements if s.type == StatementType.TRANSACTION):
        if not _TRANSACTION.search(controls):
            raise SettingError("Give a whole transaction, from BEGIN to COMMIT, at once. Each statement commits alone.")
        snapshot.edit(lambda: snapshot.db.execute(sql, parameters).fetchall())
        return None
    result = None
    for number, statement in enumerate(statements, 1):
        snapshot.refresh()
        supply_stemmer(snapshot.db)
        result = _statement(snapshot, statement, parameters if number == len(statements) else None, reporter)
    return result


def _statement(snapshot: Snapshot, statement: Any, parameters: Parameters, reporter: Reporter) -> Relation | None:
    calls = _job_calls(statement.query)
    if calls:
        result = _with_jobs(snapshot, statement, calls, parameters, reporter)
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
    if not re.search("|".join(_TASKS), sql, re.IGNORECASE):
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
        if word in _TASKS and after.startswith("(") and before not in (".", "table", "into", "as", "with", "exists")
    ]


def _with_jobs(
    snapshot: Snapshot, statement: Any, calls: list[int], parameters: Parameters, reporter: Reporter
) -> Relation | None:
    """The calls are renamed to functions that exist only now, under a secret name. So no view can reach them."""
    from biowarehouse.jobs.runner import run_all

    db, secret, raw = snapshot.db, f"job_{secrets.token_hex(8)}_", statement.query.encode()
    sql = secret.join(raw[start:end].decode() for start, end in pairwise([0, *calls, len(raw)]))
    with ExitStack() as stack:
        queue = Queue(stack.enter_context(Snapshot(snapshot.folder)))
        enqueue = _Enqueue(queue)
        options: dict[str, Any] = {"null_handling": "special", "side_effects": True}
        db.create_function(secret, enqueue, [VARCHAR] * 4, VARCHAR, **options)
        stack.callback(db.remove_function, secret)
        for task in _TASKS:
            signature = re.findall(rf"MACRO {task}\((.*)\) AS", definitions.read("sql/macros")[task])[0]
            first, second = [*re.findall(r"(?:^|, )(\w+)", signature)[:-1], "NULL"][:2]
            body = f"{secret}('{task}', {first}::VARCHAR, {second}::VARCHAR, to_json(settings)::VARCHAR)"
            db.execute(f"CREATE TEMP MACRO {secret}{task}({signature}) AS {body}")
            stack.callback(db.execute, f"DROP MACRO {secret}{task}")
        try:
            result = _run(snapshot, sql, parameters)
            result = result if result is None else result.materialize()
        except duckdb.Error as error:
            raise enqueue.error or type(error)(str(error).replace(secret, "")) from None
    if statement.type != StatementType.EXPLAIN:
        run_all(snapshot.folder, queue.requests, reporter)
        snapshot.refresh()
    if result is not None and any(secret in name for name in result.columns):
        names = (f"#{i} AS {identifier(name.replace(secret, ''))}" for i, name in enumerate(result.columns, 1))
        return result.select(", ".join(names))
    return result


class _Enqueue:
    """Called on DuckDB's threads, perhaps many times for one request. It only checks and queues."""

    def __init__(self, queue: Queue) -> None:
        self._queue, self._lock = queue, threading.Lock()
        self._names: dict[tuple[str | None, ...], str] = {}
        self.error: WarehouseError | None = None

    def __call__(self, task: str, first: str | None, second: str | None, settings: str | None) -> str:
        with self._lock:
            if (key := (task, first, second, settings)) not in self._names:
                try:
                    self._names[key] = self._add(task, first or "NULL", second or "NULL", json.loads(settings or "{}"))
                except WarehouseError as error:
                    self.error = error  # DuckDB would bury it in its own.
                    raise
            return self._names[key]

    def _add(self, task: str, first: str, second: str, settings: object) -> str:
        if not isinstance(settings, dict):
            raise SettingError(f"Give settings as a struct, such as {{'dim': 300}}, not as {settings!r}.")
        given = {name: value for name, value in settings.items() if value is not None}
        if task == "evaluate":
            return self._queue.evaluate(first, given)
        where, name = (str(given.pop(key)) if key in given else None for key in ("where", "name"))
        return (self._queue.train if task == "train" else self._queue.predict)(first, second, where, name, given)
