"""Stream the text that the classifier reads of each document, and share the work on it among processes."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import polars as pl

from biowarehouse.models.documents.arrays.counts import Texts
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.passages import passage_batches
from biowarehouse.store.connection import value

T = TypeVar("T")

_CHARACTERS_PER_BATCH = 4_000_000
_DOCUMENTS_PER_WORKER = 20_000  # Fewer are done before another process has started.


def text_batches(job: Job, text: str, opening: int, only: set[str] | None = None) -> Iterator[Texts]:
    """`text` is the setting. By default a full text is cut down to its abstract, so that it looks like a citation."""
    is_title, is_abstract = pl.col("kind") == "title", pl.col("kind") == "abstract"
    passages = pl.col("text")
    start = passages.filter(pl.col("kind") == "paragraph").str.join(" ").str.head(opening)
    body = {
        "abstract": pl.when(is_abstract.any()).then(passages.filter(is_abstract).str.join(" ")).otherwise(start),
        "none": pl.lit(""),
        "all": passages.filter(~is_title).str.join(" "),
    }[text]
    waiting = Texts([], [], [])
    n_characters = 0
    for batch in passage_batches(job, ["doc_id", "kind", "text"]):
        frame = pl.DataFrame(batch)
        if only is not None:
            frame = frame.filter(pl.Series([doc_id in only for doc_id in frame["doc_id"]], dtype=pl.Boolean))
        documents = frame.group_by("doc_id", maintain_order=True).agg(
            title=passages.filter(is_title).str.join(" "), body=body
        )
        waiting.doc_ids.extend(documents["doc_id"])
        for listed, column in ((waiting.titles, "title"), (waiting.bodies, "body")):
            listed.extend(documents[column])
            n_characters += int(documents[column].str.len_bytes().sum())
        if n_characters >= _CHARACTERS_PER_BATCH:
            yield waiting
            waiting, n_characters = Texts([], [], []), 0
    if waiting.doc_ids:
        yield waiting


def on_workers(
    job: Job, title: str, work: Callable[[Texts], T], batches: Iterator[Texts], n_documents: int = 0
) -> Iterator[T]:
    """The result for each batch, in order. Only a few batches are in memory at once."""
    total = n_documents or value(job.db, f"SELECT count(*) FROM {DOCUMENTS}")
    count = min(job.executor.cores(), 1 + total // _DOCUMENTS_PER_WORKER)

    def counted() -> Iterator[Texts]:
        done = 0
        for batch in batches:
            yield batch
            progress((done := done + len(batch.doc_ids)) / total)

    with job.executor.workers(count) as workers, job.reporter.bar(title) as progress:
        yield from workers.map(work, counted())
