"""Tables that are computed once, at commit, rather than in every query."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import astuple, dataclass, field
from pathlib import Path

from biowarehouse.store import definitions
from biowarehouse.store.changes import Arrivals
from biowarehouse.store.connection import Connection, value
from biowarehouse.store.parts import Part, finished, new_file
from biowarehouse.store.quoting import file_literal, literal

# Each file of sql/resolve, in order, with the stored tables whose changes outdate it.
_INPUTS = {
    "superseded": {"records"},
    "indexed_terms": {"records"},
    "papers": {"records", "id_links"},
    "mesh": {"mesh_records"},
    "taxon_keys": {"taxon_nodes", "taxon_labels"},
    "taxon_matches": {"taxon_nodes", "taxon_labels", "label_rows", "species_documents"},
    "label_votes": {"taxon_nodes", "taxon_labels", "label_rows"},
    "concept_sources": {"ontology_terms"},
    "concept_ancestors": {"ontology_terms"},
}
_ROW_GROUP = 122_880
RESOLVED = frozenset(_INPUTS)

_NAMES_ONLY = """SELECT count(ui) = 0 FROM stored.mesh_records WHERE coalesce(ui, 'D') LIKE 'D%'
    GROUP BY release ORDER BY release DESC LIMIT 1"""


@dataclass
class Difference:
    """What a commit does to the stored rows. Merging parts does nothing to them."""

    added: list[Part] = field(default_factory=list)
    removed: list[Part] = field(default_factory=list)
    is_upgrade: bool = False

    @property
    def tables(self) -> set[str]:
        return {part.table_name for part in self.added + self.removed}


def copy_part(
    db: Connection, workspace: Path, table: str, query: str, row_group: int = _ROW_GROUP, *, even_if_empty: bool = False
) -> list[Part]:
    """Write a query's rows as one part; or none, if there are no rows."""
    file = new_file(workspace)
    options = f"FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, USE_TMP_FILE false, ROW_GROUP_SIZE {row_group}"
    n_rows = value(db, f"COPY ({query}\n) TO {literal(file)} ({options})")
    if not (n_rows or even_if_empty):
        file.unlink()
        return []
    return [
        finished(
            file, table, n_rows, db.sql(f"FROM read_parquet({file_literal(file)}, hive_partitioning = false)").columns
        )
    ]


def add_parts(db: Connection, parts: Iterable[Part]) -> None:
    n_columns = len(db.table("meta.parts").columns)  # Fewer, for work that an older release left waiting.
    listed = [", ".join("NULL" if v is None else literal(str(v)) for v in astuple(part)[:n_columns]) for part in parts]
    if listed:
        db.execute(f"INSERT INTO meta.parts VALUES ({'), ('.join(listed)})")


def resolve(db: Connection, arrivals: Arrivals, difference: Difference) -> set[str]:
    """Bring the resolved tables up to date. Returns the stored tables whose rows may have changed."""
    changed = difference.tables
    names_only = bool((difference.is_upgrade or changed & {"records", "mesh_records"}) and value(db, _NAMES_ONLY))
    db.execute(f"SET VARIABLE names_only = {names_only}")
    outdated = {table for table, inputs in _INPUTS.items() if changed & {*inputs, table}}
    if names_only:  # Then identifiers come from the records' headings.
        outdated.add("mesh")
    for table in _INPUTS:
        if table in outdated or difference.is_upgrade:
            with nullcontext() if table in outdated else definitions.if_it_fits(db):
                _compute(db, arrivals, table, difference)
    return changed | (RESOLVED if difference.is_upgrade else outdated)


def _compute(db: Connection, arrivals: Arrivals, table: str, difference: Difference) -> None:
    builds_on = table in ("superseded", "indexed_terms") and _offer_new_records(db, table, difference)
    # Each row group repeats the dictionary of MeSH identifiers.
    row_group = 1 << 19 if table == "indexed_terms" else _ROW_GROUP
    parts = copy_part(db, arrivals.scratch, table, definitions.read("sql/resolve")[table], row_group)
    arrivals.place(parts, arrivals.scratch)
    if not (builds_on and table == "indexed_terms"):  # That one's query gives only the rows to add.
        _forget(db, table)
    add_parts(db, parts)
    definitions.list_parts(db, table)


def _offer_new_records(db: Connection, table: str, difference: Difference) -> bool:
    """Define `new_records` and `from_scratch` for a table that can build on what it holds. Returns whether it does.

    It cannot when records have gone, except that records with an owner have no MeSH terms.
    """
    gone = {part.table_name for part in difference.removed if table == "superseded" or not part.owner}
    from_scratch = difference.is_upgrade or bool(gone & {"records", table})
    added = [part for part in {*difference.added} - {*difference.removed} if part.table_name == "records"]
    if from_scratch:
        _forget(db, table)
        definitions.list_parts(db, table)
    source = "stored.records" if from_scratch else definitions.source(db, "records", added)
    db.execute(f"CREATE OR REPLACE TEMP VIEW new_records AS FROM {source}; SET VARIABLE from_scratch = {from_scratch}")
    return not from_scratch


def _forget(db: Connection, table: str) -> None:
    db.execute(f"DELETE FROM meta.parts WHERE table_name = {literal(table)}")
