"""A summary of what a warehouse holds."""

from dataclasses import dataclass
from typing import Any

import duckdb

from biowarehouse import sql_files
from biowarehouse.store.connection import Connection, column, dicts, value
from biowarehouse.store.quoting import identifier
from biowarehouse.store.snapshot import Snapshot


@dataclass(frozen=True)
class Outdated:
    """The files of one kind that an older reader read. The view `outdated_files` lists them."""

    kind: str
    n_files: int
    gain: str  # What today's reader would add or mend.
    commands: list[str]  # What reads them again.


@dataclass(frozen=True)
class Status:
    sizes: dict[str, int]
    mesh_release: int | None
    corpora: dict[str, int | None]  # Documents in each view; None for one that does not work.
    runs: list[dict[str, Any]]
    outdated: list[Outdated]

    @property
    def mesh_coverage(self) -> float:
        """The share of articles that have MeSH headings."""
        return self.sizes["with MeSH headings"] / max(self.sizes["articles"], 1)


def corpus_sizes(db: Connection) -> dict[str, int | None]:
    corpora: dict[str, int | None] = {}
    for view in column(db, sql_files.load(__file__, "possible_corpora")):
        try:
            if "doc_id" in db.sql(f"FROM {identifier(view)}").columns:
                corpora[view] = value(db, f"SELECT count(DISTINCT doc_id) FROM {identifier(view)}")
        except duckdb.Error:
            corpora[view] = None
    return corpora


def status(snapshot: Snapshot) -> Status:
    db = snapshot.db
    return Status(
        {name: size or 0 for name, size in dicts(db, sql_files.load(__file__, "sizes"))[0].items()},
        value(db, "SELECT nullif(max(release), 0) FROM mesh_descriptors"),
        corpus_sizes(db),
        dicts(
            db, "SELECT run, model, view_name, status, stale, n_documents, seconds, reason FROM runs ORDER BY started"
        ),
        [Outdated(**row) for row in dicts(db, sql_files.load(__file__, "outdated_kinds"))],
    )
