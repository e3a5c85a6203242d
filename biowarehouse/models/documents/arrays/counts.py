"""Count the terms of documents. A term is known by its 64-bit hash, so batches need no common vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from xxhash import xxh3_64_intdigest

from biowarehouse.models.validation import Array
from biowarehouse.text.stop_words import STOP_WORDS
from biowarehouse.text.terms import stems_of, terms_of

STEM_MARK = "*"
NO_KEY = 0


@dataclass(frozen=True)
class Texts:
    doc_ids: list[str]
    titles: list[str]
    bodies: list[str]  # Whatever is read beside the title.


@dataclass(frozen=True)
class Counts:
    """Documents by terms. The terms are in the order of their hashes, so no sum depends on the other documents."""

    doc_ids: list[str]
    terms: Array
    hashes: Array
    titles: sparse.csr_array
    bodies: sparse.csr_array

    @classmethod
    def of(cls, texts: Texts) -> Self:
        """Only the documents that have some term."""
        split = pc.utf8_split_whitespace(pa.array(texts.titles + texts.bodies, pa.large_string()))
        words = split.flatten().dictionary_encode()
        terms_by_word = list(map(_terms_of_word, words.dictionary.to_pylist()))
        listed = [term for terms in terms_by_word for term in terms]
        hashes, firsts, columns = np.unique(hashes_of(listed), return_index=True, return_inverse=True)
        word_terms = _ones(columns, np.cumsum([0, *map(len, terms_by_word)]), len(hashes))
        counts = _ones(words.indices.to_numpy(), split.offsets.to_numpy(), len(terms_by_word)) @ word_terms
        counts.sort_indices()
        n_documents = len(texts.doc_ids)
        kept = np.flatnonzero(np.diff(counts.indptr).reshape(2, n_documents).any(axis=0))
        terms = np.array(listed, object)[firsts]
        return cls([texts.doc_ids[row] for row in kept], terms, hashes, counts[kept], counts[kept + n_documents])

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        """In the order of doc_id, so that nothing depends on the order in which documents are stored."""
        hashes, firsts = np.unique(np.concatenate([batch.hashes for batch in batches]), return_index=True)
        doc_ids = [doc_id for batch in batches for doc_id in batch.doc_ids]
        order = np.array(sorted(range(len(doc_ids)), key=doc_ids.__getitem__), np.intp)
        columns = [np.searchsorted(hashes, batch.hashes).astype(np.int32) for batch in batches]

        def stacked(blocks: list[sparse.csr_array]) -> sparse.csr_array:
            widened = [
                sparse.csr_array((block.data, moved[block.indices], block.indptr), (block.shape[0], len(hashes)))
                for block, moved in zip(blocks, columns, strict=True)
            ]
            return sparse.vstack(widened, format="csr")[order]

        terms = np.concatenate([batch.terms for batch in batches])[firsts]
        titles, bodies = stacked([batch.titles for batch in batches]), stacked([batch.bodies for batch in batches])
        return cls(sorted(doc_ids), terms, hashes, titles, bodies)

    def rows(self, chosen: Array) -> Self:
        doc_ids = [self.doc_ids[row] for row in np.flatnonzero(chosen)]
        return type(self)(doc_ids, self.terms, self.hashes, self.titles[chosen], self.bodies[chosen])

    def document_frequencies(self) -> Array:
        return np.bincount((self.titles + self.bodies).indices, minlength=len(self.hashes))

    def keys(self, least_terms: int) -> Array:
        """For each document, hashes of its doc_id, its whole text, its title and its body. Copies share one.

        A title or a body with fewer terms may be the same by chance, as "Editorial" is, and has `NO_KEY`.
        """
        parts = [self.titles, self.bodies]
        sums = [part.astype(np.uint64) @ self.hashes for part in parts]
        own = [np.where(np.diff(p.indptr) >= least_terms, s, NO_KEY) for p, s in zip(parts, sums, strict=True)]
        return np.column_stack([hashes_of(self.doc_ids), sums[0] + sums[1], *own])


def hashes_of(strings: Sequence[str]) -> Array:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64, len(strings))


def look_up(keys: Array, values: Array, wanted: Array, missing: float) -> Array:
    """The value of each wanted key. `keys` is sorted, and not empty."""
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], missing)


@lru_cache(1 << 17)
def _terms_of_word(word: str) -> list[str]:
    """Each part of the word, and its stem. Numbers and single letters say little about a topic."""
    parts = [term for term in terms_of(word) if len(term) > 1 and term not in STOP_WORDS and not term[0].isdigit()]
    return parts + [stem + STEM_MARK for stem in stems_of(parts)]


def _ones(columns: Array, bounds: Array, width: int) -> sparse.csr_array:
    entries = (np.ones(len(columns), np.float32), columns.astype(np.int32), bounds.astype(np.int32))
    return sparse.csr_array(entries, (len(bounds) - 1, width))
