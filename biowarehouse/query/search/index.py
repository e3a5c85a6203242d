"""Several segments as one index, whose documents, passages and positions are numbered throughout."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

import numpy as np

from biowarehouse.query.search.segments import Array, Segment
from biowarehouse.query.search.syntax import Term, Words
from biowarehouse.query.search.tags import ABSTRACT, TEXT_TAGS
from biowarehouse.store.merge import among

_SEGMENT_BITS = 32  # A position in the index is its segment's number, shifted by this, plus that in the segment.


class Occurrences(NamedTuple):
    """Arrays with an item for each occurrence, in the order of the positions."""

    positions: Array
    documents: Array
    fields: Array

    def where(self, is_kept: Array) -> "Occurrences":
        return Occurrences(*(array[is_kept] for array in self))


class Index:
    """`plain_texts` are the sorted records of the documents that are no articles. Their text counts as an abstract.

    Arrays with an item for each passage are made only on demand, since a search for documents needs none.
    """

    def __init__(self, segments: list[Segment], plain_texts: Array) -> None:
        self.segments = segments
        self.records, self.parts, self.n_passages = (
            self._joined("documents", column) for column in ("record", "part", "n_passages")
        )
        self.first_passages = np.cumsum(self.n_passages) - self.n_passages
        self._is_plain_text = among(self.records, plain_texts)
        self._first_documents = np.cumsum([0, *(len(each.documents["record"]) for each in segments)])
        self._by_record = np.argsort(self.records, kind="stable")
        self._sorted_records = self.records[self._by_record]

    @cached_property
    def document_of(self) -> Array:
        """For each passage."""
        return np.repeat(np.arange(len(self.records), dtype=np.int32), self.n_passages)

    @cached_property
    def passage_lengths(self) -> Array:
        return self._joined("passages", "n_words")

    @cached_property
    def field_lengths(self) -> Array:
        """Fields by documents."""
        title, abstract, body = (self._joined("documents", field) for field in ("title", "abstract", "body"))
        return np.array([title, abstract + body * self._is_plain_text, body * ~self._is_plain_text])

    def has_record(self, sorted_records: Array) -> Array:
        """Whether each document is one of these. Where two segments hold a record, only the first counts."""
        chosen = np.zeros(len(self.records), bool)
        if np.array_equal(sorted_records, self._sorted_records):
            return ~chosen
        places = np.searchsorted(self._sorted_records, sorted_records[among(sorted_records, self._sorted_records)])
        chosen[self._by_record[places]] = True
        return chosen

    def documents_at(self, passages: Array) -> Array:
        return np.searchsorted(self.first_passages, passages, "right") - 1

    def passages_of(self, found: Occurrences) -> Array:
        return _concatenated(
            segment.passages_at(positions) + self.first_passages[first]
            for segment, first, positions in self._by_segment(found)
        )

    def passage_kinds(self, found: Occurrences) -> Array:
        return _concatenated(
            segment.passages["kind"][segment.passages_at(positions)]
            for segment, _, positions in self._by_segment(found)
        )

    def find(self, words: Words) -> Occurrences:
        """A phrase occurs at its first term."""
        return self.find_each([words], map)[words]

    def find_each(self, wanted: Iterable[Words], mapper: Callable[..., Iterator[Any]]) -> dict[Words, Occurrences]:
        """`mapper` is `map`, or that of a pool of threads."""
        wanted = list(dict.fromkeys(wanted))
        pieces = mapper(lambda task: self._in_segment(*task), product(wanted, range(len(self.segments))))
        return {words: self._in_fields(words, islice(pieces, len(self.segments))) for words in wanted}

    def _in_segment(self, words: Words, number: int) -> Occurrences:
        segment, first = self.segments[number], self._first_documents[number]
        with segment.checked():
            positions = _merged([_sequence(segment, spelling) for spelling in words.spellings])
        documents, fields = segment.locate(positions)
        return Occurrences(positions + np.int64(number << _SEGMENT_BITS), documents + first, fields)

    def _in_fields(self, words: Words, pieces: Iterable[Occurrences]) -> Occurrences:
        by_segment = [Occurrences(*(np.empty(0, kind) for kind in (np.int64, np.int64, np.int8))), *pieces]
        found = Occurrences(*map(np.concatenate, zip(*by_segment, strict=True)))
        if self._is_plain_text.any():
            np.minimum(found.fields, ABSTRACT, out=found.fields, where=self._is_plain_text[found.documents])
        return found if words.tag == "tw" else found.where(np.isin(found.fields, TEXT_TAGS[words.tag]))

    def _by_segment(self, found: Occurrences) -> Iterator[tuple[Segment, int, Array]]:
        """Each segment that has some of them, its first document, and their positions within it."""
        bounds = np.searchsorted(found.positions, np.arange(len(self.segments) + 1) << _SEGMENT_BITS)
        for segment, first, (start, end) in zip(self.segments, self._first_documents, pairwise(bounds), strict=False):
            if start < end:
                yield segment, first, found.positions[start:end].astype(np.int32)

    def _joined(self, table: str, column: str) -> Array:
        return _concatenated(getattr(each, table)[column] for each in self.segments)


def _sequence(segment: Segment, terms: tuple[Term, ...]) -> Array:
    """Where the terms stand side by side. Long ones come first, since they tend to be rare or absent."""
    first, *others = sorted(range(len(terms)), key=lambda at: -len(terms[at].text))
    starts = _merged(segment.positions(terms[first])) - first
    for at in others:
        if len(starts):
            starts = starts[among(starts + at, _merged(segment.positions(terms[at])))]
    return starts


def _merged(arrays: list[Array]) -> Array:
    """Sorted arrays as one. A stable sort merges sorted runs, and so is the quickest."""
    return arrays[0] if len(arrays) == 1 else np.sort(_concatenated(arrays), kind="stable")


def _concatenated(arrays: Iterable[Array]) -> Array:
    return np.concatenate([np.empty(0, np.int32), *arrays])
