"""Encode a job's documents as ids in a file. Memory grows with the vocabulary and the documents, not with the text."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from biowarehouse.errors import EmptySubsetError
from biowarehouse.models.embeddings.arrays.corpus import SENTENCE_END, Corpus
from biowarehouse.models.embeddings.stored_vectors import StoredVectors
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.passages import selected_passages
from biowarehouse.text.profiles import PROFILES

_CHUNK_WORDS = 1 << 20
_SPAN = np.dtype([("digest", "u8"), ("passage", "i4"), ("document", "i8"), ("start", "i8"), ("length", "i8")])


@dataclass(frozen=True)
class Words:
    """The documents' words as written, as a file of int32 positions in `vocabulary`. Id 0 ends a sentence."""

    path: Path
    vocabulary: list[str]
    counts: NDArray[np.int64]
    spans: NDArray[np.void]  # Where each document lies in the file, in an order that depends only on their text.

    def read(self, spans: NDArray[np.void]) -> NDArray[np.int32]:
        with self.path.open("rb") as file:
            places = spans[["start", "length"]].tolist()
            return np.frombuffer(b"".join(os.pread(file.fileno(), 4 * n, 4 * at) for at, n in places), np.int32)

    def chunks(self) -> Iterator[NDArray[np.void]]:
        """The spans of whole documents, about a million words at a time."""
        firsts = np.flatnonzero(np.diff(self.spans["document"], prepend=-1))
        before = (np.cumsum(self.spans["length"]) - self.spans["length"])[firsts] // _CHUNK_WORDS
        yield from np.split(self.spans, firsts[1:][np.diff(before) > 0])


def read_words(job: Job) -> Words:
    """A span's `document` is the document's position among those of the job, when they are sorted by record."""
    selected = job.db.sql(f"SELECT record, digest FROM {DOCUMENTS} ORDER BY record").fetchnumpy()
    ids: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    counts = np.zeros(1, np.int64)
    spans, written, path = [np.empty(0, _SPAN)], 0, job.workspace / "words"
    with path.open("wb") as file:
        for table in selected_passages(job, ["record", "passage", "words"]):
            documents = np.searchsorted(selected["record"], table["record"].to_numpy())
            passages, words = table["passage"].to_numpy(), table["words"].combine_chunks()
            sentences = words.flatten()
            tokens = sentences.flatten()
            batch_ids = tokens.indices.to_numpy()
            batch_counts = np.bincount(batch_ids, minlength=len(tokens.dictionary))
            used = np.flatnonzero(batch_counts)
            corpus_ids = np.zeros(len(batch_counts), np.int32)
            corpus_ids[used] = np.fromiter(map(ids.__getitem__, tokens.dictionary.take(used).to_pylist()), np.int32)
            if len(ids) > len(counts):
                counts = np.pad(counts, (0, len(ids)))
            counts[corpus_ids[used]] += batch_counts[used]

            sentence_ends = np.cumsum(sentences.value_lengths().to_numpy())
            np.insert(corpus_ids[batch_ids], sentence_ends, 0).tofile(file)

            edges = np.concatenate([[0], sentence_ends + np.arange(1, len(sentences) + 1)])
            passage_edges = edges[np.concatenate([[0], np.cumsum(words.value_lengths().to_numpy())])]
            first = np.flatnonzero(np.diff(documents, prepend=-1))
            bounds = passage_edges[np.append(first, len(documents))]
            keys = (selected["digest"][documents[first]], passages[first], documents[first])
            spans.append(np.rec.fromarrays([*keys, written + bounds[:-1], np.diff(bounds)], _SPAN))
            written += edges[-1]
    joined = np.concatenate(spans)
    return Words(path, list(ids), counts[: len(ids)], joined[np.lexsort((joined["passage"], joined["digest"]))])


def _terms_by_word(words: Words, profile: str) -> pa.ListArray:
    """For each word of the vocabulary, the terms that the profile makes of it."""
    return pa.array([[], *map(PROFILES[profile], words.vocabulary[1:])], pa.list_(pa.string()))


def vector_ranks(words: Words, stored: StoredVectors) -> pa.ListArray:
    """For each word, the ranks of its terms in a run. Terms without a vector are left out."""
    terms = stored.column("word").combine_chunks()
    terms_by_word = _terms_by_word(words, stored.profile)
    ranks = pc.index_in(terms_by_word.values, terms)
    if stored.ignores_case:
        ranks = pc.coalesce(ranks, pc.index_in(pc.utf8_lower(terms_by_word.values), pc.utf8_lower(terms)))
    return _without_nulls(terms_by_word, ranks)


def _without_nulls(lists: pa.ListArray, values: pa.Array) -> pa.ListArray:
    """The lists with their elements replaced by `values`, less those that are null."""
    kept = np.concatenate([[0], np.cumsum(values.is_valid().to_numpy(zero_copy_only=False))])
    return pa.ListArray.from_arrays(kept[lists.offsets.to_numpy()].astype(np.int32), values.drop_null())


def encode(job: Job, profile: str, min_count: int) -> tuple[Corpus, pa.Table]:
    """The documents in a shuffled order, and their vocabulary: word, form, count and spellings, by rank."""
    words = read_words(job)
    lists = _terms_by_word(words, profile)
    encoded = lists.values.dictionary_encode()
    word_of_term, term, terms = pc.list_parent_indices(lists).to_numpy(), encoded.indices.to_numpy(), encoded.dictionary
    counts = np.bincount(term, words.counts[word_of_term], len(terms)).astype(np.int64)
    kept = np.flatnonzero(counts >= min_count)
    if not len(kept):
        raise EmptySubsetError(
            f"No term occurs {min_count} times in these documents. Lower min_count, or choose a larger view."
        )
    # Break ties by hash. In alphabetical order, neighbouring ranks would be related words, and bias the matched AUC.
    hashes = np.array([xxh3_64_intdigest(text.encode()) for text in terms.take(kept).to_pylist()], np.uint64)
    order = kept[np.lexsort((hashes, -counts[kept]))]
    ranks = np.full(len(terms), -1, np.int32)
    ranks[order] = np.arange(len(order))
    rank = ranks[term]

    ranked = _without_nulls(lists, pa.array(rank, mask=rank < 0))
    ranked = pa.concat_arrays([pa.array([[SENTENCE_END]], ranked.type), ranked[1:]])
    path = job.workspace / "terms"
    with path.open("wb") as file:
        for spans in words.chunks():
            ranked.take(words.read(spans)).flatten().to_numpy().tofile(file)
    words.path.unlink()

    spellings = pa.table(
        {"rank": rank, "count": words.counts[word_of_term], "spelling": pa.array(words.vocabulary).take(word_of_term)}
    )
    spellings = spellings.filter(rank >= 0).sort_by(
        [("rank", "ascending"), ("count", "descending"), ("spelling", "descending")]
    )
    starts = np.searchsorted(spellings["rank"].to_numpy(), np.arange(len(order) + 1)).astype(np.int32)
    column = spellings["spelling"].combine_chunks()
    vocabulary = {"word": terms.take(order), "form": column.take(starts[:-1]), "count": counts[order]}
    return Corpus(path, counts[order]), pa.table(vocabulary | {"spellings": pa.ListArray.from_arrays(starts, column)})
