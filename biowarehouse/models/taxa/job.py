"""Find the taxa that a corpus mentions."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.models.taxa.arrays import finder
from biowarehouse.models.taxa.settings import TaxonFinderSettings
from biowarehouse.models.taxa.species_texts import require_free_source, write_species_texts
from biowarehouse.parallel.workers import Workers
from biowarehouse.runs import run_table
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.passages import passage_batches
from biowarehouse.store.connection import column, rows, value
from biowarehouse.store.quoting import file_literal

_WORDS_PER_WORKER = 2_000_000  # Fewer are done before another process has started.
_WORDS_PER_BATCH = 600_000
_ROWS_PER_BATCH = 1 << 17


def train(job: Job, settings: TaxonFinderSettings) -> None:
    _find(job, settings, None)


def predict(job: Job, trained: run_table.Run, settings: TaxonFinderSettings) -> None:
    """The trained run's corpus helps to settle abbreviated names."""
    _find(job, settings, trained["run"])


def _find(job: Job, settings: TaxonFinderSettings, trained_run: str | None) -> None:
    require_free_source(job)
    job.depends_on("SELECT max(release) FROM stored.taxon_nodes")
    if not (parts := job.snapshot.parts("taxon_lexicon")):
        raise SettingError("No taxonomy is loaded, so there are no names to find. Ingest NCBI's taxdump.tar.gz.")
    lexicon_file, n_words = (
        job.snapshot.root / parts[0].path,
        value(job.db, f"SELECT sum(n_words) FROM {DOCUMENTS}") or 1,
    )
    try:
        with job.executor.workers(
            min(job.executor.cores(), 1 + n_words // _WORDS_PER_WORKER), finder.__name__
        ) as workers:
            _write_drafts(job, workers, lexicon_file, n_words)
            _settle(job, workers, lexicon_file, trained_run)
    finally:
        finder.close()
    if not value(job.db, "FROM temp.found_mentions"):
        job.reporter.note("No document names a taxon, so no species gets a text.")
        return
    job.write("taxon_mentions", _found_mentions(job))
    if settings.most_passages:
        write_species_texts(job, "FROM temp.found_mentions", settings.most_passages)


def _found_mentions(job: Job) -> Iterator[pa.RecordBatch]:
    """A generator, since `Job.write` makes queries of its own before it reads the first batch."""
    yield from job.db.sql("FROM temp.found_mentions").to_arrow_reader(_ROWS_PER_BATCH)


def _write_drafts(job: Job, workers: Workers, lexicon_file: Path, n_words: int) -> None:
    """Make the view `drafts`, of the mentions as each document alone gives them."""

    def batches() -> Iterator[pa.Table]:
        done = 0
        for batch in passage_batches(job, finder.PASSAGE_COLUMNS, _WORDS_PER_BATCH):
            yield pa.table(pa.concat_batches(batch.to_batches()))  # A slice would be pickled with all of its buffers.
            progress((done := done + int(batch["n_words"].to_numpy().sum())) / n_words)

    file = job.workspace / "drafts.parquet"
    with job.reporter.bar("Finding taxa") as progress, pq.ParquetWriter(file, finder.SCHEMA) as writer:
        for table in workers.map(partial(finder.find_in_batch, lexicon_file), batches()):
            writer.write_table(table)
    drafts = f"FROM read_parquet({file_literal(file)}, hive_partitioning = false, file_row_number = true)"
    job.db.execute(f"CREATE TEMP VIEW drafts AS {drafts}")


def _settle(job: Job, workers: Workers, lexicon_file: Path, trained_run: str | None) -> None:
    """Make the table `found_mentions`."""
    undecided = column(job.db, "SELECT DISTINCT unlisted_name FROM temp.drafts WHERE is_undecided")
    spelled = rows(job.db, sql_files.load(__file__, "spelled_binomials"), trained_run=trained_run) if undecided else []
    answers = workers.submit(finder.settle, lexicon_file, undecided, spelled).result() if undecided else []
    names, tax_ids, full_names = zip(*answers, strict=True) if answers else ((), (), ())
    columns = {
        "abbreviated": pa.array(names, pa.string()),
        "settled_id": pa.array(tax_ids, pa.int64()),
        "full_name": pa.array(full_names, pa.string()),
    }
    job.db.register("settled_names", pa.table(columns))
    job.db.execute(sql_files.load(__file__, "found_mentions"))
