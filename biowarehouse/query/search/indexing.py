"""Turn passages, whose words are already cut, into the contents of a segment."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from biowarehouse.query.search.segments import KINDS, SENTENCE_GAP, Array, Contents
from biowarehouse.query.search.tags import FIELDS
from biowarehouse.text.terms import stems_of, terms_of

COLUMNS = ["record", "kind", "n_words", "words"]
SEGMENT_WORDS = 1 << 25
"""A segment ends with the table that takes it past this many words. Writing it takes 35 bytes of memory for each."""


def segments_of(tables: Iterable[pa.Table]) -> Iterator[Contents]:
    """The tables have `part` and `COLUMNS`, with `words` dictionary-encoded. A record's passages are together."""
    waiting: list[pa.RecordBatch] = []
    n_words = 0
    for batch in (batch for table in tables for batch in table.to_batches() if len(batch)):
        if n_words >= SEGMENT_WORDS:
            # The last record of those waiting may go on in this batch.
            n_rest = int((batch["record"].to_numpy() == waiting[-1]["record"][-1].as_py()).sum())
            waiting += [batch[:n_rest]] * bool(n_rest)
            if not len(batch := batch[n_rest:]):
                continue
            yield _contents(waiting)
            waiting, n_words = [], 0
        waiting.append(batch)
        n_words += int(batch["n_words"].to_numpy().sum())
    if waiting:
        yield _contents(waiting)


def _contents(batches: list[pa.RecordBatch]) -> Contents:
    words = [batch["words"].flatten().flatten() for batch in batches]
    spellings = pa.concat_arrays([of_batch.dictionary for of_batch in words]).dictionary_encode()
    vocabulary, terms_of_words = _vocabulary(spellings.dictionary.to_pylist())

    term_ids, positions, passage_starts, n_spellings, position = [], [], [], 0, 0
    for batch, of_batch in zip(batches, words, strict=True):
        word_ids = spellings.indices[n_spellings : n_spellings + len(of_batch.dictionary)]
        terms = terms_of_words.take(word_ids).take(of_batch.indices)
        n_spellings += len(of_batch.dictionary)
        first_terms = terms.offsets.to_numpy()[_offsets(batch["words"].flatten())]  # Of each sentence, then the end.
        gaps = position + SENTENCE_GAP * np.arange(len(first_terms), dtype=np.int32)
        term_ids.append(terms.values.to_numpy())
        positions.append(np.arange(len(terms.values), dtype=np.int32) + np.repeat(gaps[:-1], np.diff(first_terms)))
        passage_starts.append((first_terms + gaps)[_offsets(batch["words"])[:-1]])
        position = first_terms[-1] + gaps[-1]

    passages = pa.Table.from_batches([batch.drop_columns("words") for batch in batches])
    kinds = pc.index_in(passages["kind"], pa.array(KINDS)).to_numpy().astype(np.int8)
    n_words = passages["n_words"].to_numpy()
    records, starts = passages["record"].to_numpy(), np.concatenate(passage_starts).astype(np.int32)
    fields = kinds.clip(max=FIELDS[-1])
    return Contents(
        _documents(records, passages["part"].to_numpy(), fields, n_words),
        _stretches(records, fields, starts),
        pa.table({"start": starts, "n_words": n_words, "kind": kinds}),
        vocabulary.append_column("positions", _positions_by_term(term_ids, positions, len(vocabulary))),
    )


def _offsets(lists: pa.ListArray) -> Array:
    """Where each list starts among the flattened values, and then where the last ends."""
    offsets = lists.offsets.to_numpy()
    return offsets - offsets[0]


def _vocabulary(words: list[str]) -> tuple[pa.Table, pa.ListArray]:
    """The stems and terms, sorted, and each word's terms as rows of that table."""
    listed: list[str] = []
    offsets = [0]
    for word in words:
        listed += terms_of(word)
        offsets.append(len(listed))
    terms = pa.array(listed, pa.string()).dictionary_encode()
    table = pa.table({"stem": pa.array(stems_of(terms.dictionary.to_pylist()), pa.string()), "term": terms.dictionary})
    order = pc.sort_indices(table, [("stem", "ascending"), ("term", "ascending")]).to_numpy()
    rows = np.argsort(order).astype(np.int32)[terms.indices.to_numpy()]
    return table.take(order), pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), rows)


def _positions_by_term(term_ids: list[Array], positions: list[Array], n_terms: int) -> pa.ListArray:
    """Transposing a sparse matrix is a counting sort, which takes a fifth of the time of numpy's."""
    for arrays in (term_ids, positions):
        arrays[:] = [np.concatenate(arrays)]  # In place, to free the pieces.
    bounds = np.array([0, len(positions[0])], np.int32)
    by_term = csr_array((positions[0], term_ids[0], bounds), (1, n_terms)).tocsc()
    return pa.ListArray.from_arrays(by_term.indptr, by_term.data)


def _stretches(records: Array, fields: Array, starts: Array) -> pa.Table:
    begins_document = np.diff(records, prepend=-1) != 0
    firsts = np.flatnonzero(begins_document | (np.diff(fields, prepend=-1) != 0))
    documents = np.cumsum(begins_document, dtype=np.int32)[firsts] - 1
    return pa.table({"start": starts[firsts], "document": documents, "field": fields[firsts]})


def _documents(records: Array, parts: Array, fields: Array, n_words: Array) -> pa.Table:
    firsts = np.flatnonzero(np.diff(records, prepend=-1))
    lengths = (np.add.reduceat(np.where(fields == field, n_words, 0), firsts).astype(np.int32) for field in FIELDS)
    columns = {
        "record": records[firsts],
        "part": parts[firsts],
        "n_passages": np.diff(firsts, append=len(records)).astype(np.int32),
    }
    return pa.table(columns | dict(zip(("title", "abstract", "body"), lengths, strict=True)))
