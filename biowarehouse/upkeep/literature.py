"""Work out which documents of the literature are lost with damaged parts, and which input files restore them."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from biowarehouse import sql_files
from biowarehouse.store import stored_views
from biowarehouse.store.changes import Change
from biowarehouse.store.connection import rows
from biowarehouse.store.merge import merge_groups
from biowarehouse.store.parts import Part, write_part
from biowarehouse.store.schema import arrow_schema
from biowarehouse.store.snapshot import Snapshot

TABLES = ("records", "passages", "id_links", "ingest_log")
"""The literature is those parts of these tables that have no owner."""

_FILES_SHOWN = 10
_REMOVED = "`check --repair` removed records of this file that a damaged part held; ingest or fetch it again"


@dataclass(frozen=True)
class LiteratureLoss:
    incomplete: NDArray[np.int64]  # The records of which something is left, sorted.
    n_documents: int
    files: dict[str, str]  # The kind of each file that restores them, by path.
    whole_parts: list[Part]

    def __str__(self) -> str:
        paths = list(self.files)
        more = f" and {len(paths) - _FILES_SHOWN:,} more (after the repair, ingest_log lists them as failed)"
        named = ", ".join(paths[:_FILES_SHOWN]) + more * (len(paths) > _FILES_SHOWN)
        what = f"{self.n_documents:,} documents" if self.n_documents else "the rows that it held"
        return f"removes {what}" + (f", which come back when you ingest {named} again" if paths else "")

    def change(self, root: Path, workspace: Path) -> Change:
        """Take out what is left of the documents, and log their files so that ingest does not skip them."""
        holders = [[part] for part in self.whole_parts if part.table_name in ("records", "passages")]
        change = merge_groups(root, holders, self.incomplete, workspace)
        logged = {"status": "failed", "reason": _REMOVED, "n_records": 0, "load_time": time.time_ns()}
        log = [logged | {"path": path, "kind": kind} for path, kind in self.files.items()]
        change.parts += write_part(workspace, "ingest_log", [pa.Table.from_pylist(log, arrow_schema("ingest_log"))])
        return change


def literature_loss(snapshot: Snapshot, damaged: list[Part]) -> LiteratureLoss:
    """`damaged` are the literature's damaged parts. The snapshot is left with temporary tables."""
    db = snapshot.db
    whole = [part for part in snapshot.parts() if part.table_name in TABLES and not part.owner and part not in damaged]
    for table in TABLES:
        source = stored_views.from_clause(db, table, [part for part in whole if part.table_name == table])
        db.execute(f"CREATE TEMP VIEW whole_{table} AS FROM {source}")
    db.execute(f"CREATE TEMP TABLE incomplete_records AS {sql_files.load(__file__, 'incomplete_records')}")
    incomplete = db.sql("SELECT record, origin IS NOT NULL AS has_record FROM incomplete_records").fetchnumpy()
    lost = {table: sum(part.n_rows for part in damaged if part.table_name == table) for table in TABLES}
    files = rows(
        db,
        sql_files.load(__file__, "files_to_ingest_again"),
        records_are_lost=bool(lost["records"]),
        links_are_lost=bool(lost["id_links"]),
    )
    n_documents = int(incomplete["has_record"].sum()) + lost["records"]
    return LiteratureLoss(np.asarray(incomplete["record"]), n_documents, dict(files), whole)
