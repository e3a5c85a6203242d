"""Read the warehouse's texts about the relatives of a job's species, for the models that pool them.

Which texts are pooled for a species depends on the model and the warehouse, never on the rest of the request.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.models.phenotypes import inputs
from biowarehouse.models.phenotypes.arrays.learner import Learner
from biowarehouse.models.phenotypes.arrays.species import Array, Species
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.staleness import documents_query
from biowarehouse.store.connection import column, value
from biowarehouse.store.quoting import identifier, literal

_RELATED = "temp.related_documents"


def read_relatives(
    job: Job,
    learner: Learner[Any],
    species: Species[Any],
    pooled: Array,
    sources: list[str],
    trained_view: str | None = None,
) -> Species[Any] | None:
    """The other species of these species' orders, with their texts, except those that the model has `pooled` already.

    The texts are those of the `sources`, in `species_texts` or the view. The run turns stale when they change.
    """
    taxa = column(job.db, sql_files.load(__file__, "pooled_taxa"), tax_ids=species.tax_ids[species.has_text].tolist())
    # The run stores this query as a dependency, so its values are written into it.
    query = sql_files.load(__file__, "related_documents").format(
        rows=" UNION ".join(["SELECT doc_id, tax_id FROM species_texts", *_training_view_rows(job, trained_view)]),
        sources=", ".join(map(literal, sources)),
        taxa=", ".join(map(literal, taxa)),
    )
    job.depends_on(query)
    job.db.register("known_species", pa.table({"tax_id": pooled}))
    job.db.execute(
        f"CREATE TEMP TABLE {_RELATED} AS FROM query({literal(query)}) ANTI JOIN known_species USING (tax_id)"
    )
    count = value(job.db, f"SELECT count(DISTINCT tax_id) FROM {_RELATED}")
    if not count:
        return None
    job.reporter.note(f"Further species of the warehouse whose texts are pooled with their relatives': {count:,}.")
    with _reading(job, f"FROM {_RELATED}"):
        numbered = f"SELECT doc_id, row_number() OVER (ORDER BY record) - 1 AS document FROM {DOCUMENTS}"
        texts = inputs.read_linked(job, f"(FROM {_RELATED} JOIN ({numbered}) USING (doc_id))", None)
        return learner.prepare(texts.of(job))


def _training_view_rows(job: Job, view: str | None) -> list[str]:
    """A query of the documents and species of a user's view, if it can still be read."""
    if view in (None, "species_texts"):
        return []
    resolved = inputs.view_rows_query(identifier(str(view)))
    try:
        job.db.sql("FROM query(?)", params=[resolved])
    except duckdb.Error:
        job.reporter.note(f"The training view {view!r} cannot be read, so relatives come from species_texts alone.")
        return []
    return [f"SELECT doc_id, tax_id FROM ({resolved})"]


@contextmanager
def _reading(job: Job, rows: str) -> Iterator[None]:
    """Within this context, the job's documents are those of these rows."""
    job.db.execute(f"CREATE TEMP TABLE temp.own_documents AS FROM {DOCUMENTS}")
    job.db.execute(f"CREATE OR REPLACE TEMP TABLE {DOCUMENTS} AS {documents_query(rows)}")
    yield
    job.db.execute(f"CREATE OR REPLACE TEMP TABLE {DOCUMENTS} AS FROM temp.own_documents")
