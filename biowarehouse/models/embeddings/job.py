"""Train word vectors on a view, and average them over documents."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_64_hexdigest

from biowarehouse import __version__
from biowarehouse.errors import SettingError
from biowarehouse.models.embeddings.arrays.corpus import Corpus, Progress
from biowarehouse.models.embeddings.settings import GloveSettings, Word2VecSettings
from biowarehouse.models.embeddings.stored_vectors import ROWS_PER_GROUP, StoredVectors, embedding_table, vector_column
from biowarehouse.models.embeddings.words import encode, read_words, vector_ranks
from biowarehouse.parallel.executor import Executor
from biowarehouse.runs import run_table
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store.folder import held, sync

_CACHED_COUNTS = 8  # How many corpora keep their co-occurrence counts in the cache.


def train(job: Job, settings: Word2VecSettings | GloveSettings) -> None:
    if isinstance(settings, GloveSettings):
        from biowarehouse.models.embeddings.arrays import glove

        with _counts(job, settings) as folder, job.reporter.bar(f"Training {job.name}") as progress:
            vocabulary = pq.ParquetFile(folder / "vocabulary.parquet").read()
            trained = glove.train(folder / "counts", len(vocabulary), settings, progress)
    else:
        from biowarehouse.models.embeddings.arrays import word2vec

        with job.reporter.bar(f"Training {job.name}") as progress:
            corpus, vocabulary = encode(job, settings.profile, settings.min_count)
            trained = word2vec.train(corpus, settings, progress)
    job.write(
        "embeddings",
        (
            embedding_table(
                job.name, at, vocabulary.slice(at, ROWS_PER_GROUP), trained.vectors[at : at + ROWS_PER_GROUP]
            )
            for at in range(0, len(vocabulary), ROWS_PER_GROUP)
        ),
    )
    job.record_losses(trained.losses)


@contextmanager
def _counts(job: Job, settings: GloveSettings) -> Iterator[Path]:
    """A folder with the vocabulary and co-occurrence counts. It is cached, for runs that differ only in training."""
    store = job.snapshot.folder
    inputs = (__version__, job.results.fingerprint, settings.profile, settings.min_count, settings.window)
    cached = store.cache / xxh3_64_hexdigest(repr(inputs).encode())
    with ExitStack() as stack:

        def hold() -> bool:
            """Lock the cached folder against eviction, if it exists, and mark it as recently used."""
            if cached.exists():
                stack.enter_context(held(cached, fcntl.LOCK_SH))
                os.utime(cached)
            return cached.exists()

        with store.locked():
            reused = hold()
        if reused:
            job.reporter.note("Reusing the co-occurrence counts of an earlier run.")
        else:
            (fresh := job.workspace / "cached" / "counts").mkdir(parents=True)
            with job.reporter.bar("Counting co-occurrences") as progress:
                corpus, vocabulary = encode(job, settings.profile, settings.min_count)
                _count(job.executor, corpus, settings, fresh, progress)
            pq.write_table(vocabulary, fresh.parent / "vocabulary.parquet")
            for path in fresh.parent.rglob("*"):
                sync(path)
            with store.locked():
                if not hold():
                    store.cache.mkdir(exist_ok=True)
                    fresh.parent.rename(cached)
                    hold()
                store.trim_cache(_CACHED_COUNTS)
        yield cached


def _count(executor: Executor, corpus: Corpus, settings: GloveSettings, folder: Path, progress: Progress) -> None:
    """Divide the rows of the co-occurrence matrix among threads, or among the workers of a cluster."""
    from biowarehouse.models.embeddings.arrays import cooccurrence

    if not executor.cluster:
        return cooccurrence.count(corpus, settings, folder, progress)
    with executor.workers(0) as workers:
        count = partial(cooccurrence.count_share, corpus, settings, corpus.path.parent, workers.count)
        shares = workers.run([partial(count, share) for share in range(workers.count)], progress)
    return cooccurrence.join(shares, folder)


def predict(job: Job, trained: run_table.Run, _: object) -> None:
    """Each document's vector is the mean over its terms. One without any gets no row."""
    from scipy.sparse import csr_array

    stored, words = StoredVectors(job.snapshot, trained["run"]), read_words(job)
    ranks = vector_ranks(words, stored)
    used, columns = np.unique(ranks.values.to_numpy(), return_inverse=True)
    terms = csr_array((np.ones(len(columns), np.float32), columns, ranks.offsets.to_numpy()), (len(ranks), len(used)))
    vectors = stored.take(used)
    doc_ids = job.db.sql(f"SELECT doc_id FROM {DOCUMENTS} ORDER BY record").to_arrow_table()[0]

    def batches() -> Iterator[pa.Table]:
        for spans in words.chunks():
            documents, rows = np.unique(spans["document"], return_inverse=True)
            places = (np.repeat(rows, spans["length"]), ids := words.read(spans))
            bags = csr_array((np.ones(len(ids), np.float32), places), (len(documents), len(ranks))) @ terms
            with_terms = np.flatnonzero(sizes := bags.sum(axis=1))
            means = vector_column(bags[with_terms] @ vectors / sizes[with_terms, None])
            yield pa.table({"doc_id": doc_ids.take(documents[with_terms]), "vector": means})

    job.write("document_embeddings", batches())


def evaluate(job: Job, run: run_table.Run, _: object) -> None:
    from biowarehouse.models.embeddings.evaluation import measure_groups, measure_pairs

    stored = StoredVectors(job.snapshot, run["run"])
    metrics = [*measure_pairs(job, stored), *measure_groups(job, stored)]
    if not metrics:
        raise SettingError("There is nothing to measure word vectors against. Ingest word pairs or word groups first.")
    job.measure(row | {"split": "test"} for row in metrics)
