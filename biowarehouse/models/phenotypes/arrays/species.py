"""What the models are given: species with their lineages and sentences, and the lexicon of the sentences' terms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

RANKS = ("phylum", "class", "order", "family", "genus")
GENUS = RANKS.index("genus")

Array = NDArray[Any]
Arrays = dict[str, Array]

Lexicon = TypeVar("Lexicon")


def keys_of(names: Iterable[str]) -> NDArray[np.int64]:
    """A positive number for each name, the same in every run; 0 for an empty name."""
    return np.fromiter((xxh3_64_intdigest(name.encode()) >> 1 if name else 0 for name in names), np.int64)


def find(known: Array, wanted: Array) -> NDArray[np.intp]:
    """Each wanted value's index in the sorted `known`, or -1."""
    if not len(known):
        return np.full(wanted.shape, -1)
    places = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.where(known[places] == wanted, places, -1)


def membership(groups: Array, count: int) -> csr_array:
    """Items by groups, with a 1 at each item's group. An item of group -1 is in none."""
    items = np.flatnonzero(groups >= 0)
    places = (items.astype(np.int32), groups[items].astype(np.int32))
    return csr_array((np.ones(len(items), np.float32), places), (len(groups), count))


def bounds_of(lengths: Array) -> NDArray[np.int64]:
    """Where each of consecutive runs of these lengths starts, and then where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def ranges(starts: Array, ends: Array) -> NDArray[np.int64]:
    """The numbers of each range, one range after another."""
    bounds = bounds_of(ends - starts)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], ends - starts)


def batches(sizes: Array, most: int) -> Iterator[NDArray[np.intp]]:
    """Runs of consecutive items whose sizes add up to about `most`. With no items, there is one empty run."""
    yield from np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(bounds_of(sizes)[:-1] // most)) + 1)


@dataclass(frozen=True)
class Species(Generic[Lexicon]):
    tax_ids: NDArray[np.int64]
    lineage: NDArray[np.int64]  # A key for each of RANKS, or 0.
    first_sentence: NDArray[np.int64]  # Species i has the sentences from first_sentence[i] to [i + 1].
    sentence_ids: NDArray[np.int64]  # The caller's identifiers, by which evidence is reported.
    first_term: NDArray[np.int64]  # Sentence i has the terms from first_term[i] to [i + 1].
    terms: NDArray[np.int32]  # Rows of the lexicon.
    lexicon: Lexicon

    def __len__(self) -> int:
        return len(self.tax_ids)

    @property
    def has_text(self) -> NDArray[np.bool_]:
        return np.diff(self.first_sentence) > 0

    @property
    def text_bounds(self) -> NDArray[np.int64]:
        """Species i has the terms from text_bounds[i] to [i + 1]."""
        return self.first_term[self.first_sentence]

    @property
    def owners(self) -> NDArray[np.intp]:
        """Each sentence's species."""
        return np.repeat(np.arange(len(self)), np.diff(self.first_sentence))

    def taxon_at(self, rank: str) -> NDArray[np.int64]:
        """The key of each species' taxon of this rank, or 0."""
        return self.lineage[:, RANKS.index(rank)]

    def take(self, rows: Array) -> Self:
        sentences = ranges(self.first_sentence[:-1][rows], self.first_sentence[1:][rows])
        starts, ends = self.first_term[sentences], self.first_term[sentences + 1]
        return replace(
            self,
            tax_ids=self.tax_ids[rows],
            lineage=self.lineage[rows],
            first_sentence=bounds_of(np.diff(self.first_sentence)[rows]),
            sentence_ids=self.sentence_ids[sentences],
            first_term=bounds_of(ends - starts),
            terms=self.terms[ranges(starts, ends)],
        )

    def keep(self, is_kept: NDArray[np.bool_]) -> Self:
        """The same species, with only these sentences."""
        if is_kept.all():
            return self
        sizes = np.diff(self.first_term)
        return replace(
            self,
            first_sentence=bounds_of(is_kept)[self.first_sentence],
            sentence_ids=self.sentence_ids[is_kept],
            first_term=bounds_of(sizes[is_kept]),
            terms=self.terms[np.repeat(is_kept, sizes)],
        )

    def chunks(self, terms: int = 200_000) -> Iterator[tuple[NDArray[np.intp], Self]]:
        """The species in order, with their rows, about this many terms at a time."""
        for rows in batches(np.diff(self.text_bounds), terms):
            yield rows, self.take(rows)

    def by_sentence(self) -> Self:
        """Each sentence as if it were a species' whole text."""
        owners = self.owners
        first = np.arange(len(owners) + 1)
        return replace(self, tax_ids=self.tax_ids[owners], lineage=self.lineage[owners], first_sentence=first)

    def counts(self, n_terms: int) -> csr_array:
        """Species by terms."""
        parts = (np.ones(len(self.terms), np.float32), self.terms.copy(), self.text_bounds.astype(np.int32))
        counts = csr_array(parts, (len(self), n_terms))
        counts.sum_duplicates()
        return counts

    def recoded(self, sizes: Array, terms: Array, lexicon: Any) -> "Species[Any]":
        """The same sentences, with the i-th term of the text replaced by the next `sizes[i]` of `terms`."""
        first_term = bounds_of(sizes)[self.first_term]
        return replace(self, first_term=first_term, terms=terms.astype(np.int32), lexicon=lexicon)
