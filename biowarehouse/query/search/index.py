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
    fields: Array

    def where(self, is_kept: Array) -> "Occurrences":
        return Occurrences(*(array[is_kept] for array in self))


class Index:
    """`plain_texts` are the sorted records of the documents that are no articles. Their text counts as an abstract."""

    def __init__(self, segments: list[Segment], plain_texts: Array) -> None:
        self.segments = segments
        self.records, self.n_passages = self._joined("documents", "record"), self._joined("documents", "n_passages")
        self.first_passages = np.cumsum(self.n_passages) - self.n_passages
        self.document_of = np.repeat(np.arange(len(self.records), dtype=np.int32), self.n_passages)
        self.kinds = self._joined("passages", "kind")
        self._is_plain_text = among(self.records, plain_texts)
        self._starts = np.concatenate(
            [np.empty(0, np.int64)]
            + [each.passages["start"] + np.int64(number << _SEGMENT_BITS) for number, each in enumerate(segments)]
        )
        # Where two segments hold a record, only the first counts.
        self._sorted_records, self._first_copies = np.unique(self.records, return_index=True)

    @cached_property
    def passage_lengths(self) -> Array:
        return self._joined("passages", "n_words")

    @cached_property
    def field_lengths(self) -> Array:
        """Documents by fields."""
        title, abstract, body = (self._joined("documents", field) for field in ("title", "abstract", "body"))
        return np.column_stack([title, abstract + body * self._is_plain_text, body * ~self._is_plain_text])

    def has_record(self, sorted_records: Array) -> Array:
        """Whether each document is one of these."""
        chosen = np.zeros(len(self.records), bool)
        chosen[self._first_copies] = among(self._sorted_records, sorted_records)
        return chosen

    def find(self, words: Words) -> Occurrences:
        """A phrase occurs at its first term."""
        positions = _merged([self._sequence(spelling) for spelling in words.spellings])
        passages = np.searchsorted(self._starts, positions, "right") - 1
        documents, fields = self.document_of[passages], self.kinds[passages].clip(max=BODY)
        fields[(fields == BODY) & self._is_plain_text[documents]] = ABSTRACT
        found = Occurrences(positions, passages, documents, fields)
        return found if words.tag == "tw" else found.where(np.isin(fields, TEXT_TAGS[words.tag]))

    def _sequence(self, terms: tuple[Term, ...]) -> Array:
        # Long terms come first, since they tend to be rare, and one that is absent ends the search.
        first, *others = sorted(range(len(terms)), key=lambda at: -len(terms[at].text))
        starts = self._positions(terms[first]) - first
        for at in others:
            if len(starts):
                starts = starts[among(starts + at, self._positions(terms[at]))]
        return starts

    def _positions(self, term: Term) -> Array:
        by_segment = [np.empty(0, np.int64)]
        for number, segment in enumerate(self.segments):
            try:
                by_segment.append(_merged(segment.positions(term)) + np.int64(number << _SEGMENT_BITS))
            except DAMAGE as error:
                raise DamagedSegmentError(segment) from error
        return np.concatenate(by_segment)

    def _joined(self, table: str, column: str) -> Array:
        return np.concatenate([np.empty(0, np.int32), *(getattr(each, table)[column] for each in self.segments)])


def _merged(arrays: list[Array]) -> Array:
    """Sorted arrays as one."""
    return arrays[0] if len(arrays) == 1 else np.sort(np.concatenate([np.empty(0, np.int32), *arrays]))
