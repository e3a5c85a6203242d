"""Tag a job's documents with a trained neural tagger."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from biowarehouse.formats.annotated import Annotated
from biowarehouse.models.tagging.annotation_data import mention_table
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.models.tagging.arrays.neural.batches import Sentences, ranges
from biowarehouse.models.tagging.arrays.neural.tagger import PREDICTION_BATCH_WORDS, Tagger
from biowarehouse.models.tagging.document_groups import document_groups
from biowarehouse.models.tagging.ontology_data import current_ids
from biowarehouse.runs.job import Job
from biowarehouse.store.schema import arrow_schema

Texts = list[tuple[Annotated, iob.Tokens]]


def write_predictions(job: Job, tagger: Tagger) -> None:
    """Write `predicted_tags` and `mentions`, with one group of documents in memory at a time."""
    concepts = current_ids(job, tagger.vocabularies.concepts)
    # A job writes one table at a time, so the mentions wait in a file until the tags are written.
    spooled, names = job.workspace / "mentions", pa.array(iob.tag_names(concepts))

    def tag_tables() -> Iterator[pa.Table]:
        with pq.ParquetWriter(spooled, arrow_schema("mentions")) as spool:
            for texts in filter(None, document_groups(job)):
                sentences = Sentences.of(words for _, tokens in texts for words in tokens.sentence_words())
                batches = map(tagger.inputs, sentences.batches(PREDICTION_BATCH_WORDS))
                tags, probabilities = tagger.predict(batches, len(sentences.ids))
                best = names.take(tags[:, 0]).to_pylist()
                spool.write_table(pa.concat_tables(_mentions(job, set(concepts), texts, best, probabilities[:, 0])))
                yield _tag_table(texts, sentences, names.take(tags.ravel()), probabilities.ravel())

    job.write("predicted_tags", tag_tables())
    with pq.ParquetFile(spooled) as file:
        job.write("mentions", (pa.table(batch) for batch in file.iter_batches()))


def _mentions(
    job: Job, seen: set[str], texts: Texts, tags: list[str], probabilities: NDArray[np.float32]
) -> Iterator[pa.Table]:
    """A mention's score is the mean probability of its tokens' tags."""
    at = 0
    for text, tokens in texts:
        text.mentions = iob.decode(tokens, tags[at : at + len(tokens.words)])
        edges = ([at + bisect_left(tokens.starts, edge) for edge in spans[0]] for _, spans in text.mentions)
        yield mention_table(job.name, text, tokens, [float(probabilities[a:b].mean()) for a, b in edges], seen)
        at += len(tokens.words)


def _tag_table(texts: Texts, sentences: Sentences, tags: pa.Array, probabilities: NDArray[np.float32]) -> pa.Table:
    """Rows of `predicted_tags`. `tags` and `probabilities` have two entries for each token, the best first."""
    counts = np.array([len(tokens.bounds) - 1 for _, tokens in texts])
    sentence = np.repeat(np.arange(len(sentences.lengths)), 2 * sentences.lengths)
    positions = ranges(np.zeros_like(sentences.lengths), sentences.lengths)
    doc_ids = pa.array([text.doc_id for text, _ in texts])
    return pa.table(
        {
            "doc_id": doc_ids.take(np.repeat(np.arange(len(texts)), counts)[sentence]),
            "sentence": ranges(np.zeros_like(counts), counts)[sentence].astype(np.int32),
            "position": positions.repeat(2).astype(np.int32),
            "word": pa.array(sentences.vocabulary, pa.string()).take(sentences.ids.repeat(2)),
            "rank": np.tile(np.array([1, 2], np.int32), len(positions)),
            "tag": tags,
            "probability": probabilities,
        }
    )
