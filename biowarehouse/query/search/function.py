"""Let SQL call the searcher. The public macros read `search_hits`, which a connection of ours replaces."""

import threading
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from biowarehouse import sql_files
from biowarehouse.errors import WarehouseError
from biowarehouse.store.connection import Connection, configure

if TYPE_CHECKING:
    from biowarehouse.query.search.searcher import Searcher

SEARCH_MACROS = {"search", "search_documents", "similar", "search_hits"}

_HIT = """STRUCT(
    doc_id VARCHAR, passage INTEGER, score DOUBLE, pmid BIGINT, year INTEGER, title VARCHAR,
    section_type VARCHAR, text VARCHAR
)"""


def supply_search(
    db: Connection,
    root: Callable[[], Path],
    note: Callable[[str], None] = lambda _: None,
    user: Connection | None = None,
) -> None:
    """Define it for the `user`'s connection to the same database, or else for `db`. `root` gives the parts' folder."""
    function = _SearchFunction(db.cursor(), root, note)
    options: dict[str, Any] = {"type": "arrow", "null_handling": "special", "side_effects": True}
    parameters: list[Any] = [db.sqltype(name) for name in ("VARCHAR", "VARCHAR[]", "BIGINT", "VARCHAR[]")]
    answer = db.sqltype(f"STRUCT(problem VARCHAR, hits {_HIT}[])")
    db.create_function("biowarehouse_search", function.answer_each, parameters, answer, **options)
    (user or db).execute(sql_files.load(__file__, "hits_macro"))


class _SearchFunction:
    """It is called while its caller's query runs, so it reads the same catalog through a connection of its own."""

    def __init__(self, db: Connection, root: Callable[[], Path], note: Callable[[str], None]) -> None:
        self._db, self._root, self._note, self._lock = db, root, note, threading.Lock()
        self._searcher: Searcher | None = None

    def answer_each(self, tasks: Any, asked: Any, ks: Any, within: Any) -> Any:
        """The arguments and the result are Arrow arrays, with an item for each call."""
        import pyarrow as pa

        from biowarehouse.query.search.searcher import Searcher

        with self._lock:
            if not self._searcher or self._searcher.root != self._root():
                self._searcher = Searcher(self._db, self._root(), self._note)
                configure(self._db, self._root()).execute("USE warehouse.main")
                self._no_hits = self._db.sql(f"SELECT unnest(NULL::{_HIT}) WHERE false").to_arrow_table()
            problems, tables = [], []
            for task, given, k, doc_ids in zip(
                *(array.to_pylist() for array in (tasks, asked, ks, within)), strict=True
            ):
                problem, table, given = None, self._no_hits, [value for value in given or () if value is not None]
                try:
                    if given or task == "similar":
                        table = self._searcher.answer(task, given, k, doc_ids)
                except (WarehouseError, duckdb.Error, OSError) as error:
                    problem = str(error)  # If it were raised, DuckDB would add a traceback to its message.
                problems.append(problem)
                tables.append(pa.concat_tables([self._no_hits, table], promote_options="default"))
        hits = pa.concat_tables(table.select(self._no_hits.column_names) for table in tables)
        ends = pa.array(accumulate(map(len, tables), initial=0), pa.int32())
        rows = pa.StructArray.from_arrays([column.combine_chunks() for column in hits.columns], hits.column_names)
        lists = pa.ListArray.from_arrays(ends, rows)
        return pa.StructArray.from_arrays([pa.array(problems, pa.string()), lists], ["problem", "hits"])
