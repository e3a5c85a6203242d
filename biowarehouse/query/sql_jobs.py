"""`train`, `predict` and `evaluate` as SQL functions. They only queue; the jobs run when the statement has ended."""

import json
import secrets
import threading
from collections.abc import Callable
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

import duckdb
from duckdb import DuckDBPyRelation as Relation
from duckdb import StatementType
from duckdb.sqltypes import VARCHAR

from biowarehouse.errors import SettingError, WarehouseError
from biowarehouse.query.statements import Statement
from biowarehouse.runs import TASKS
from biowarehouse.runs.context import Context
from biowarehouse.runs.requests import Queue
from biowarehouse.runs.runner import run_all
from biowarehouse.store import declarations
from biowarehouse.store.connection import Connection
from biowarehouse.store.quoting import identifier

# The parameters of each job's macro in sql/macros that come before `settings`.
_ARGUMENTS = {"train": ("view_name", "model"), "predict": ("run_name", "view_name"), "evaluate": ("run_name", "NULL")}


def run_with_jobs(
    context: Context,
    db: Connection,
    statement: Statement,
    calls: list[int],
    run: Callable[[str], Relation | None],
) -> Relation | None:
    """Run a statement, and then the jobs that it has queued. `calls` are the byte offsets of its job functions.

    Each is renamed to a temporary macro with a random name, so that no stored view or macro can start a job.
    """
    secret, raw = f"job_{secrets.token_hex(8)}_", statement.sql.encode()
    sql = secret.join(raw[start:end].decode() for start, end in pairwise([0, *calls, len(raw)]))
    with ExitStack() as stack:
        queue = Queue(context, stack.enter_context(context.snapshot()))
        enqueue = _Enqueue(queue)
        options: dict[str, Any] = {"null_handling": "special", "side_effects": True}
        db.create_function(secret, enqueue, [VARCHAR] * 4, VARCHAR, **options)
        stack.callback(db.remove_function, secret)
        for task in TASKS:
            usage = declarations.parse(declarations.read("sql/macros")[task]).usage
            first, second = _ARGUMENTS[task]
            body = f"{secret}('{task}', {first}::VARCHAR, {second}::VARCHAR, system.main.to_json(settings)::VARCHAR)"
            db.execute(f"CREATE TEMP MACRO {secret}{usage} AS {body}")
            stack.callback(db.execute, f"DROP MACRO {secret}{task}")
        try:
            result = run(sql)
        except duckdb.Error as error:
            raise enqueue.error or type(error)(str(error).replace(secret, "")) from None
    if statement.type != StatementType.EXPLAIN:
        run_all(context, queue.requests)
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
                    self.error = error  # DuckDB would wrap it in an error of its own.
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
