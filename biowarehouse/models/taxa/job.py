"""Find the taxa that a corpus mentions."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.models.taxa.arrays import corpus, finder
from biowarehouse.models.taxa.settings import TaxonFinderSettings
from biowarehouse.models.taxa.species_texts import require_free_source, write_species_texts
from biowarehouse.runs import run_table
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.passages import passage_batches
from biowarehouse.store.connection import column, rows, value
from biowarehouse.store.quoting import file_literal

_WORDS_PER_WORKER = 2_000_000  # Fewer are done before another process has started.
_ROWS_PER_BATCH = 1 << 17


def train(job: Job, settings: TaxonFinderSettings) -> None:
    _find(job, settings, None)


def predict(job: Job, trained: run_table.Run, settings: TaxonFinderSettings) -> None:
    """The trained run's corpus helps to settle abbreviated names."""
    _find(job, settings, trained["run"])


def _find(job: Job, settings: TaxonFinderSettings, trained_run: str | None) -> None:
    require_free_source(job)
    job.depends_on("SELECT max(release) FROM stored.taxon_nodes")
    lexicon_file, drafts_file = job.workspace / "lexicon.arrow", job.workspace / "drafts.parquet"
    try:
        _write_lexicon(job, lexicon_file)
        _write_drafts(job, lexicon_file, drafts_file)
        _settle(job, lexicon_file, drafts_file, trained_run)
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


def _write_lexicon(job: Job, file: Path) -> None:
    """The workers map this file into memory."""
    if not value(job.db, "FROM stored.taxon_nodes LIMIT 1"):
        raise SettingError("No taxonomy is loaded, so there are no names to find. Ingest NCBI's taxdump.tar.gz.")
    parts = [job.snapshot.root / part.path for part in job.snapshot.parts("taxon_lexicon")]
    if parts:
        table = pq.ParquetFile(parts[0], read_dictionary=["kind", "rank", "domain", "order"]).read()
    else:
        table = job.db.sql("FROM stored.taxon_lexicon").to_arrow_table()
    with pa.ipc.new_file(str(file), table.schema) as writer:
        writer.write_table(table.unify_dictionaries().combine_chunks())


def _write_drafts(job: Job, lexicon_file: Path, file: Path) -> None:
    """The mentions as each document alone gives them."""
    n_words = value(job.db, f"SELECT sum(n_words) FROM {DOCUMENTS}") or 1
    count = min(job.executor.cores(), 1 + n_words // _WORDS_PER_WORKER)

    def batches() -> Iterator[pa.Table]:
        done = 0
        for batch in passage_batches(job, finder.PASSAGE_COLUMNS):
            yield batch.combine_chunks()
            progress((done := done + int(batch["n_words"].to_numpy().sum())) / n_words)

    with (
        job.executor.workers(count, finder.__name__) as workers,
        job.reporter.bar("Finding taxa") as progress,
        pq.ParquetWriter(file, finder.SCHEMA) as writer,
    ):
        for table in workers.map(partial(finder.find_in_batch, lexicon_file), batches()):
            writer.write_table(table)


def _settle(job: Job, lexicon_file: Path, drafts_file: Path, trained_run: str | None) -> None:
    """Make the table `found_mentions`."""
    drafts = f"FROM read_parquet({file_literal(drafts_file)}, hive_partitioning = false, file_row_number = true)"
    job.db.execute(f"CREATE TEMP VIEW drafts AS {drafts}")
    undecided = column(job.db, "SELECT DISTINCT unlisted_name FROM temp.drafts WHERE is_undecided")
    spelled = rows(job.db, sql_files.load(__file__, "spelled_binomials"), trained_run=trained_run) if undecided else []
    answers = list(corpus.settled(finder.opened(lexicon_file)[0], undecided, spelled)) if undecided else []
    names, tax_ids, full_names = zip(*answers, strict=True) if answers else ((), (), ())
    columns = {
        "abbreviated": pa.array(names, pa.string()),
        "settled_id": pa.array(tax_ids, pa.int64()),
        "full_name": pa.array(full_names, pa.string()),
    }
    job.db.register("settled_names", pa.table(columns))
    job.db.execute(sql_files.load(__file__, "found_mentions"))
