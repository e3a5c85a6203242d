"""Read the warehouse's texts about the relatives of a job's species, for the models that pool them.

Which texts are pooled for a species depends on the model and the warehouse, never on the rest of the request.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.models.phenotypes import inputs as inputs
from biowarehouse.models.phenotypes.arrays.species import Array, Species
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.staleness import documents_query
from biowarehouse.store.connection import column, value
from biowarehouse.store.quoting import identifier, literal

_RELATED = "temp.related_documents"
_TAXA = """SELECT DISTINCT coalesce("order", family, genus) AS taxon FROM lineage
    WHERE tax_id IN (SELECT unnest(?)) AND taxon IS NOT NULL ORDER BY taxon"""


def read_relatives(
    job: Job, of: Array, known: Array, sources: list[str], trained_view: str | None = None
) -> Species[Any] | None:
    """The species in the orders `of` these tax ids, but for those `known` to the model, with their texts.

    The texts are those of the `sources`, in `species_texts` or the view. The run turns stale when they change.
    """
    query = sql_files.load(__file__, "phenotype_relatives").format(
        rows=" UNION ".join(["SELECT doc_id, tax_id FROM species_texts", *_own_rows(job, trained_view)]),
        sources=", ".join(map(literal, sources)),
        taxa=", ".join(map(literal, column(job.db, _TAXA, of.tolist()))),
    )
    job.depends_on(query)
    job.db.register("known_species", pa.table({"tax_id": known}))
    job.db.execute(
        f"CREATE TEMP TABLE {_RELATED} AS FROM query({literal(query)}) ANTI JOIN known_species USING (tax_id)"
    )
    count = value(job.db, f"SELECT count(DISTINCT tax_id) FROM {_RELATED}")
    if not count:
        return None
    job.reporter.note(f"Further species of the warehouse whose texts are pooled with their relatives': {count:,}.")
    with _reading(job, f"FROM {_RELATED}"):
        numbered = f"SELECT doc_id, row_number() OVER (ORDER BY record) - 1 AS document FROM {DOCUMENTS}"
        return inputs.read_linked(job, f"(FROM {_RELATED} JOIN ({numbered}) USING (doc_id))", None).of(job)


def _own_rows(job: Job, view: str | None) -> list[str]:
    """A query of the documents and species of a user's view, if it can still be read."""
    if view in (None, "species_texts"):
        return []
    resolved = sql_files.load(__file__, "phenotype_view_rows").format(rows=f"FROM {identifier(str(view))}")
    try:
        job.db.sql("FROM query(?)", params=[resolved])
    except duckdb.Error:
        job.reporter.note(f"The training view {view!r} cannot be read, so relatives come from species_texts alone.")
        return []
    return [f"SELECT doc_id, tax_id FROM ({resolved})"]


@contextmanager
def _reading(job: Job, rows: str) -> Iterator[None]:
    """For a while, the documents of these rows are the job's."""
    job.db.execute(f"CREATE TEMP TABLE temp.own_documents AS FROM {DOCUMENTS}")
    job.db.execute(f"CREATE OR REPLACE TEMP TABLE {DOCUMENTS} AS {documents_query(rows)}")
    yield
    job.db.execute(f"CREATE OR REPLACE TEMP TABLE {DOCUMENTS} AS FROM temp.own_documents")
