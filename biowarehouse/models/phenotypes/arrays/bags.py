"""Texts as weighted bags of features. A term expands into features, which are identified by hashes: their keys."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from biowarehouse.models.phenotypes.arrays.kernels import sentence_sums
from biowarehouse.models.phenotypes.arrays.species import Array, Species, bounds_of, find, keys_of, membership


@dataclass(frozen=True)
class Features:
    keys: Array  # Sorted.
    of_terms: csr_array  # Terms by features.

    @classmethod
    def from_keys(cls, keys: Array, sizes: Array) -> "Features":
        """Term i expands into the next `sizes[i]` keys."""
        distinct, columns = np.unique(keys, return_inverse=True)
        parts = (np.ones(len(keys), np.float32), columns.astype(np.int32), bounds_of(sizes).astype(np.int32))
        return cls(distinct, csr_array(parts, (len(sizes), len(distinct))))

    def among(self, keys: Array) -> csr_array:
        """Terms by the features with these sorted keys."""
        return self.of_terms @ membership(find(keys, self.keys), len(keys))


def listed_keys(lists: Iterable[list[str]]) -> tuple[Array, Array]:
    """The keys of lists of names, one list after another, and the lists' sizes."""
    sizes = []

    def names() -> Iterator[str]:
        for listed in lists:
            sizes.append(len(listed))
            yield from listed

    return keys_of(names()), np.array(sizes, np.int64)


def scale_rows(matrix: csr_array, factors: Array) -> csr_array:
    return diags_array(factors.astype(np.float32), format="csr") @ matrix


def row_lengths(matrix: csr_array) -> Array:
    """Each row's Euclidean norm; 1 for an empty row."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return np.where(lengths > 0, lengths, 1)


def fit_idf(
    species: Species[Any], lexicon: Features, min_texts: int = 1, max_features: int | None = None
) -> tuple[Array, Array]:
    """The keys of the features that at least `min_texts` texts have, and scikit-learn's smoothed idf of each."""
    texts = np.zeros(len(lexicon.keys), np.int64)
    for _, chunk in species.chunks():
        texts += np.bincount(_counts(chunk, lexicon.of_terms).indices, minlength=len(texts))
    kept = np.sort(np.argsort(-texts, kind="stable")[: np.count_nonzero(texts >= min_texts)][:max_features])
    idf = np.log((1 + species.has_text.sum()) / (1 + texts[kept])) + 1
    return lexicon.keys[kept], idf.astype(np.float32)


def _counts(species: Species[Any], of_terms: csr_array) -> csr_array:
    return species.counts(of_terms.shape[0]) @ of_terms


class TfidfVectoriser:
    """Tf-idf, scaled to unit length."""

    def __init__(self, keys: Array, idf: Array, lexicon: Features) -> None:
        self._idf, self._of_terms = idf, lexicon.among(keys)

    def weigh(self, counts: csr_array) -> csr_array:
        counts.data *= self._idf[counts.indices]
        return scale_rows(counts, 1 / row_lengths(counts))

    def vectors(self, species: Species[Any]) -> csr_array:
        """Species by features."""
        return vstack([self.weigh(_counts(chunk, self._of_terms)) for _, chunk in species.chunks()], "csr")

    def sentence_shares(self, species: Species[Any], batches: Iterable[Array]) -> Array:
        """Divide `vectors @ weights` among the sentences, each feature's part equally among its mentions.

        The weights come a batch of traits at a time.
        """
        counts = _counts(species, self._of_terms)
        per_mention = self.weigh(counts.copy()).multiply(counts.power(-1.0))
        of_terms, per_mention_parts = ((m.indptr, m.indices, m.data) for m in (self._of_terms, per_mention))
        text, shares = (species.first_sentence, species.first_term, species.terms), []
        for weights in batches:
            # The kernel checks no bounds, and the weights may come from someone else's warehouse.
            checked = np.ascontiguousarray(weights.reshape(counts.shape[1], weights.shape[1]), np.float32)
            shares.append(sentence_sums(*text, of_terms, per_mention_parts, checked))
        return np.hstack(shares)
