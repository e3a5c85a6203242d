"""For `tagger` and `dictionary`: tag a job's documents in batches, on every core, and stream the mentions to disk."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.models.tagging.arrays.matching.hashes import Array
from biowarehouse.models.tagging.arrays.matching.matches import Matches
from biowarehouse.models.tagging.arrays.matching.pieces import Passages, Pieces, split_pieces
from biowarehouse.parallel.threads import Threads
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.passages import passage_batches
from biowarehouse.store.connection import value

PASSAGE_COLUMNS = ["record", "doc_id", "start_char", "text", "n_words", "first_sentence", "sentence_starts"]


class ConceptLabels(NamedTuple):
    """For each of a model's concept numbers, the values to store with its mentions."""

    concept_id: pa.Array
    seen_in_training: pa.Array
    has_repeats: bool  # Whether several numbers stand for one concept, as when a release merges two.

    @classmethod
    def of(cls, concepts: Sequence[str], seen: Array | None = None) -> "ConceptLabels":
        ids = pa.array(concepts, pa.string())
        flags = pa.nulls(len(ids), pa.bool_()) if seen is None else pc.is_in(ids, ids.filter(seen))
        return cls(ids, flags, len(ids.unique()) < len(ids))


Matcher = tuple[Callable[[Pieces], Matches], ConceptLabels]
"""A function that finds mentions, and the labels of the concept numbers that it returns."""


def tag_documents(job: Job, matchers: Sequence[Matcher], analyse: Callable[[str], bytes]) -> None:
    """Write the matchers' mentions in the job's documents. `analyse` is as in `split_pieces`."""
    total = value(job.db, f"SELECT sum(n_words) FROM {DOCUMENTS}") or 1

    def tables(progress: Callable[[float], None]) -> Iterator[pa.Table]:
        done = 0
        for n_words, table in threads.map(partial(_tag, matchers, analyse), passage_batches(job, PASSAGE_COLUMNS)):
            progress((done := done + n_words) / total)
            yield table

    with Threads(0) as threads, job.reporter.bar(f"Tagging {job.name}") as progress:
        job.write("mentions", tables(progress))


def _tag(matchers: Sequence[Matcher], analyse: Callable[[str], bytes], batch: pa.Table) -> tuple[int, pa.Table]:
    """The number of words in a batch, and its mentions."""
    pieces = split_pieces(as_passages(batch), analyse)
    table = mention_rows(batch, pieces, [(tag(pieces), labels) for tag, labels in matchers])
    return pc.sum(batch["n_words"]).as_py(), table


def passages_of(batch: pa.Table, doc_ids: Collection[str]) -> pa.Table:
    return batch.filter(pc.is_in(batch["doc_id"], pa.array(list(doc_ids), pa.string())))


def as_passages(batch: pa.Table) -> Passages:
    """Documents are numbered from 0, in the order in which they come."""
    records = batch["record"].to_numpy()
    documents = np.cumsum(np.diff(records, prepend=records[:1]) != 0)
    texts, sentences = (pa.concat_arrays(batch[name].chunks) for name in ("text", "sentence_starts"))
    return Passages(texts, batch["start_char"].to_numpy(), documents, sentences)


def mention_rows(batch: pa.Table, pieces: Pieces, results: Collection[tuple[Matches, ConceptLabels]]) -> pa.Table:
    """Rows of `mentions`, without `run`, in reading order. Of duplicate mentions, the best-scoring one is kept."""
    n_sentences = pc.list_value_length(batch["sentence_starts"]).to_numpy()
    ends = np.cumsum(n_sentences)
    # Pieces number their sentences through the whole batch, and the table within each document.
    shifts = batch["first_sentence"].to_numpy() - (ends - n_sentences)
    tables = []
    for matches, labels in results:
        sentence = pieces.sentence[matches.first]
        passage = np.searchsorted(ends, sentence, "right")
        spans, texts = matches.spans_and_texts(pieces)
        columns = {
            "doc_id": batch["doc_id"].take(passage),
            "text": texts,
            "spans": spans,
            "sentence": (sentence + shifts[passage]).astype(np.int32),
            "score": matches.score.astype(np.float32),
            "concept_id": labels.concept_id.take(matches.concept),
            "seen_in_training": labels.seen_in_training.take(matches.concept),
        }
        tables.append(pa.table(columns))
    if len(tables) == 1 and not any(labels.has_repeats for _, labels in results):
        return tables[0]
    table = pa.concat_tables(tables)
    concept = table["concept_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    span_columns = [
        np.concatenate([getattr(matches, name) for matches, _ in results])
        for name in ("prefix_length", "covered_bits", "first")
    ]
    keys = np.stack([concept, *span_columns])
    order = np.lexsort((-table["score"].to_numpy(), *keys))
    return table.take(order[np.diff(keys[:, order], prepend=-1).any(axis=0)])
