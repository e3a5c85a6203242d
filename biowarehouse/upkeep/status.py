"""A summary of what a warehouse holds."""

from dataclasses import dataclass
from typing import Any

import duckdb

from biowarehouse.store.connection import Connection, column, dicts, value
from biowarehouse.store.quoting import identifier
from biowarehouse.store.snapshot import Snapshot

_SIZES = """
SELECT count(*) AS articles, count_if(has_full_text) AS "with full text", count_if(retracted) AS retracted,
    (SELECT count(*) FROM stored.indexing WHERE len(headings) > 0) AS "with MeSH headings",
    (SELECT count(*) FROM mesh_descriptors) AS "MeSH descriptors",
    (SELECT count(*) FROM documents) AS documents,
    (SELECT sum(n_words) FROM documents) AS tokens,
    (SELECT count(*) FROM ingest_log WHERE status = 'failed') AS "failed inputs",
    (SELECT ceil(sum(n_bytes) / 1e6)::BIGINT FROM meta.parts) AS megabytes
FROM articles"""
_CORPORA = """
SELECT view_name FROM duckdb_views()
WHERE database_name = 'warehouse' AND schema_name = 'main'
    AND (view_name LIKE '%_corpus' OR view_name NOT IN (SELECT name FROM meta.builtins))
ORDER BY view_name"""
_OUTDATED = """
SELECT kind, count(DISTINCT (path, member)) AS n_files, arg_min(gain, reader_version) AS gain,
    list(DISTINCT command ORDER BY command) AS commands
FROM outdated_files GROUP BY kind ORDER BY kind"""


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
    for view in column(db, _CORPORA):
        try:
            if "doc_id" in db.sql(f"FROM {identifier(view)}").columns:
                corpora[view] = value(db, f"SELECT count(DISTINCT doc_id) FROM {identifier(view)}")
        except duckdb.Error:
            corpora[view] = None
    return corpora


def status(snapshot: Snapshot) -> Status:
    db = snapshot.db
    return Status(
        {name: size or 0 for name, size in dicts(db, _SIZES)[0].items()},
        value(db, "SELECT nullif(max(release), 0) FROM mesh_descriptors"),
        corpus_sizes(db),
        dicts(
            db, "SELECT run, model, view_name, status, stale, n_documents, seconds, reason FROM runs ORDER BY started"
        ),
        [Outdated(**row) for row in dicts(db, _OUTDATED)],
    )
