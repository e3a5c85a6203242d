"""What a job needs from the `Warehouse` object that starts it: its folder, models, executor and functions."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import duckdb

from biowarehouse.parallel.executor import Executor
from biowarehouse.progress import Reporter
from biowarehouse.runs.model import Model
from biowarehouse.store.connection import Connection
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot


@dataclass(frozen=True)
class SqlFunction:
    """A user's Python function, with the other arguments of DuckDB's `create_function`."""

    name: str
    function: Callable[..., Any]
    arguments: Mapping[str, Any]

    def define(self, db: Connection) -> None:
        db.create_function(self.name, self.function, **self.arguments)


@dataclass(frozen=True)
class Context:
    folder: Folder
    reporter: Reporter
    find_model: Callable[[str], Model]
    supply_built_ins: Callable[[Snapshot, Reporter], None]  # Defines our own Python functions, such as search's.
    executor: Executor = field(default_factory=Executor)
    functions: dict[str, SqlFunction] = field(default_factory=dict)

    def snapshot(self) -> Snapshot:
        """A connection of our own that has the user's functions, since a view or a condition may call them."""
        return self.with_functions(Snapshot(self.folder))

    def with_functions(self, snapshot: Snapshot) -> Snapshot:
        self.supply_built_ins(snapshot, self.reporter)
        for function in self.functions.values():
            with suppress(duckdb.CatalogException):  # A macro has taken its name since, and hides it in any case.
                function.define(snapshot.db)
        return snapshot

    def needs_functions(self, query: str) -> bool:
        """Whether a query calls one of the user's functions, so that no other process could run it."""
        if not self.functions:
            return False
        with Snapshot(self.folder) as plain:
            try:
                plain.db.execute("DESCRIBE FROM query(?)", [query])
            except duckdb.CatalogException:
                return True
        return False
