"""Several segments as one index, whose documents, passages and positions are numbered throughout."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from biowarehouse.query.search.cache import DAMAGE
from biowarehouse.query.search.segments import Array, Segment
from biowarehouse.query.search.syntax import Term, Words
from biowarehouse.query.search.tags import ABSTRACT, BODY, TEXT_TAGS
from biowarehouse.store.merge import among

_SEGMENT_BITS = 32  # A position in the index is its segment's number, shifted by this, plus that in the segment.


class DamagedSegmentError(Exception):
    def __init__(self, segment: Segment) -> None:
        self.segment = segment


class Occurrences(NamedTuple):
    """Arrays with an item for each occurrence, in the order of the positions."""

    positions: Array
    passages: Array
    documents: Array
    kinds: Array  # Of the passages.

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
        chosen, records = np.zeros(len(self.records), bool), self.records[self._by_record]
        chosen[self._by_record] = among(records, sorted_records) & (np.diff(records, prepend=-1) != 0)
        return chosen

    def fields_of(self, found: Occurrences) -> Array:
        return np.minimum(found.kinds, np.where(self._is_plain_text[found.documents], ABSTRACT, BODY))

    def find(self, words: Words) -> Occurrences:
        """A phrase occurs at its first term."""
        by_segment = [Occurrences(*(np.empty(0, kind) for kind in (np.int64, np.int64, np.int64, np.int8)))]
        for number, (segment, first) in enumerate(zip(self.segments, self._first_documents, strict=False)):
            try:
                positions = _merged([_sequence(segment, spelling) for spelling in words.spellings])
            except DAMAGE as error:
                raise DamagedSegmentError(segment) from error
            passages, documents = segment.locate(positions)
            kinds, shifted = segment.passages["kind"][passages], positions + np.int64(number << _SEGMENT_BITS)
            by_segment.append(Occurrences(shifted, passages + self.first_passages[first], documents + first, kinds))
        found = Occurrences(*map(np.concatenate, zip(*by_segment, strict=True)))
        return found if words.tag == "tw" else found.where(np.isin(self.fields_of(found), TEXT_TAGS[words.tag]))

    def _joined(self, table: str, column: str) -> Array:
        return np.concatenate([np.empty(0, np.int32), *(getattr(each, table)[column] for each in self.segments)])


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
    return arrays[0] if len(arrays) == 1 else np.sort(np.concatenate([np.empty(0, np.int32), *arrays]), kind="stable")
