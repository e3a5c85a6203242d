"""Find the taxa that a corpus mentions, and gather what it says about each species as a text."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.formats import documents
from biowarehouse.models.taxa.arrays.names import TaxonFinder
from biowarehouse.models.taxa.settings import TaxonFinderSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store import names
from biowarehouse.store.connection import rows, value
from biowarehouse.store.parts import write_part
from biowarehouse.store.quoting import file_literal
from biowarehouse.store.schema import arrow_schema

_ROWS_PER_BATCH = 1 << 15
_TEXTS_PER_PART = 1000


def train(job: Job, settings: TaxonFinderSettings) -> None:
    if job.name.lower() in names.RESERVED_SOURCES or value(job.db, "FROM documents WHERE source = ?", job.name):
        raise SettingError(f"Other documents have the source {job.name!r}. Give the run another name.")
    taxon_names = rows(job.db, sql_files.load(__file__, "names"))
    if not taxon_names:
        raise SettingError("No taxonomy is loaded, so there are no names to find. Ingest NCBI's taxdump.tar.gz.")
    job.depends_on("SELECT max(release) FROM stored.taxon_nodes")
    job.write("taxon_mentions", _mentions(job, TaxonFinder(taxon_names)))
    written = [part for part in job.results.change.parts if part.table_name == "taxon_mentions"]
    if written and settings.most_passages:
        # The mentions are not committed yet, so they are read from the file in the job's workspace.
        file = file_literal(job.workspace / written[0].path.rpartition("/")[2])
        mentions = f"FROM read_parquet({file}, hive_partitioning = false)"
        _write_species_texts(job, mentions, settings.most_passages)
        _note_counts(job, mentions, settings.most_passages)
    elif not written:
        job.reporter.note("No document names a taxon of the loaded taxonomy, so no species gets a text.")


def _note_counts(job: Job, mentions: str, most_passages: int) -> None:
    query = sql_files.load(__file__, "mention_counts")
    (counts,) = rows(job.db, query, mentions=mentions, most_passages=most_passages)
    n_used, n_above, n_species, n_capped, n_left_out = counts
    job.reporter.note(f"Mentions: {n_used:,} give texts for {n_species:,} species, and {n_above:,} are above species.")
    if n_capped:
        job.reporter.note(
            f"Passages left out, beyond most_passages ({most_passages:,}): {n_left_out:,}, of {n_capped:,} species."
        )


def _mentions(job: Job, finder: TaxonFinder) -> Iterator[pa.Table]:
    """Rows of `taxon_mentions`, in batches."""
    total = value(job.db, f"SELECT count(DISTINCT record) FROM stored.passages SEMI JOIN {DOCUMENTS} USING (record)")
    batches = job.db.sql(sql_files.load(__file__, "passages")).to_arrow_reader(_ROWS_PER_BATCH)
    all_passages = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    mentions = []
    with job.reporter.bar("Finding taxa") as progress:
        for done, (doc_id, group) in enumerate(groupby(all_passages, itemgetter(0)), 1):
            passages = list(group)
            for mention in finder.find([text for _, _, _, text, _, _ in passages]):
                _, number, offset, text, first_sentence, sentence_starts = passages[mention.passage]
                mentions.append(
                    {
                        "doc_id": doc_id,
                        "passage": number,
                        "sentence": first_sentence + bisect_right(sentence_starts, mention.start) - 1,
                        "start_char": offset + mention.start,
                        "end_char": offset + mention.end,
                        "text": text[mention.start : mention.end],
                        "tax_id": mention.tax_id,
                        "matched_by": mention.matched_by,
                    }
                )
            if len(mentions) >= _ROWS_PER_BATCH or done == total:
                yield pa.Table.from_pylist(mentions, arrow_schema("taxon_mentions"))
                mentions = []
            progress(done / total)


def _write_species_texts(job: Job, mentions: str, most_passages: int) -> None:
    """Store each species' text as a document. The run's name becomes their source in `species_texts`."""
    query, parameters = (
        sql_files.load(__file__, "species_texts"),
        {"mentions": mentions, "most_passages": most_passages},
    )
    for batch in job.db.sql(query, params=parameters).to_arrow_reader(_TEXTS_PER_PART):
        taxa = [str(tax_id) for tax_id in batch["species_id"].to_pylist()]
        ids = [f"{job.name}:{taxon}" for taxon in taxa]
        records = list(map(documents.verbatim, ids, batch["text"].to_pylist()))
        tables = documents.to_tables(records, arrow_schema("records"))
        tables["species_documents"] = pa.table({"doc_id": ids, "taxon": taxa, "source": [job.name] * len(ids)})
        for name, table in tables.items():
            job.add(write_part(job.workspace, name, [table]))


def predict(job: Job, _: run_table.Run, settings: TaxonFinderSettings) -> None:
    train(job, settings)


def evaluate(job: Job, run: run_table.Run, _: object) -> None:
    raise SettingError(
        f"Taxon mentions have no measure of their own. Train a phenotype model where source = '{job.name}'."
    )
