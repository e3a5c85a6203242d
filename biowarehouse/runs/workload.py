"""The size of what a run would read, from which a model estimates its time."""

from dataclasses import dataclass

from biowarehouse.runs.staleness import documents_query
from biowarehouse.store.connection import Connection, rows


@dataclass(frozen=True)
class Workload:
    db: Connection
    selection: str  # The query for the view's rows.
    n_documents: int
    million_words: float

    @classmethod
    def of(cls, db: Connection, selection: str) -> "Workload":
        sizes = f"SELECT count(*), coalesce(sum(n_words), 0) FROM ({documents_query(selection)})"
        ((n_documents, n_words),) = rows(db, "FROM query(?)", sizes)
        return cls(db, selection, n_documents, n_words / 1e6)
