"""Gather what a corpus says about each species as a text, from which the phenotype models can learn."""

import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.formats import documents
from biowarehouse.runs.job import Job
from biowarehouse.store import names
from biowarehouse.store.connection import rows, value
from biowarehouse.store.parts import write_part
from biowarehouse.store.schema import arrow_schema

_TEXTS_PER_PART = 1000


def require_free_source(job: Job) -> None:
    """The run's name becomes the texts' source in `species_texts`."""
    if job.name.lower() in names.RESERVED_SOURCES or value(job.db, "FROM documents WHERE source = ?", job.name):
        raise SettingError(f"Other documents have the source {job.name!r}. Give the run another name.")


def write_species_texts(job: Job, mentions: str, most_passages: int) -> None:
    """Store each species' text as a document. `mentions` is a query for the run's."""
    job.db.execute(sql_files.load(__file__, "species_mentions"), {"mentions": mentions})
    texts = job.db.sql(sql_files.load(__file__, "species_texts"), params={"most_passages": most_passages})
    for batch in texts.to_arrow_reader(_TEXTS_PER_PART):
        taxa = [str(tax_id) for tax_id in batch["species_id"].to_pylist()]
        ids = [f"{job.name}:{taxon}" for taxon in taxa]
        records = list(map(documents.verbatim, ids, batch["text"].to_pylist()))
        tables = documents.to_tables(records, arrow_schema("records"))
        tables["species_documents"] = pa.table({"doc_id": ids, "taxon": taxa, "source": [job.name] * len(ids)})
        for name, table in tables.items():
            job.add(write_part(job.workspace, name, [table]))
    _note_counts(job, most_passages)


def _note_counts(job: Job, most_passages: int) -> None:
    (counts,) = rows(job.db, sql_files.load(__file__, "mention_counts"), most_passages=most_passages)
    n_used, n_species, n_above, n_common, n_unlisted, n_capped, n_left_out = counts
    job.reporter.note(
        f"Mentions: {n_used:,} give texts for {n_species:,} species, {n_above:,} are above species, "
        f"{n_common:,} are common names of eukaryotes, and {n_unlisted:,} have no tax id."
    )
    if n_capped:
        job.reporter.note(
            f"Passages left out, beyond most_passages ({most_passages:,}): {n_left_out:,}, of {n_capped:,} species."
        )
