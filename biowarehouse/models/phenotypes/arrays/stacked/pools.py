"""Stage 2: the pooled texts of taxa. A pool is the sum of its species' texts, each scaled to unit length."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from biowarehouse.models.phenotypes.arrays.bags import row_lengths, scale_rows
from biowarehouse.models.phenotypes.arrays.species import Array, find, membership


@dataclass(frozen=True)
class Pools:
    """The pools of all taxa of one rank."""

    taxa: Array  # Sorted.
    sums: csr_array  # Taxa by features.

    @classmethod
    def of(cls, taxon_of: Array, vectors: csr_array) -> "Pools":
        taxa = np.setdiff1d(taxon_of, [0])
        members = scale_rows(membership(find(taxa, taxon_of), len(taxa)), 1 / row_lengths(vectors))
        return cls(taxa, members.T.tocsr() @ vectors)

    def __add__(self, other: "Pools") -> "Pools":
        taxa = np.union1d(self.taxa, other.taxa)
        return Pools(taxa, self._sums_of(taxa) + other._sums_of(taxa))

    def _sums_of(self, taxa: Array) -> csr_array:
        return membership(find(self.taxa, taxa), len(self.taxa)) @ self.sums

    def vectors(self, taxon_of: Array, joining: csr_array | None = None) -> tuple[csr_array, csr_array]:
        """Two matrices whose product has a row for each species: the square root of its pool, at unit length.

        Square-root damping, so that frequent terms, such as the genus's name, do not dominate.
        A species' row of `joining` is added to its pool for it alone, and so changes no other species' row.
        """
        taxa = np.setdiff1d(taxon_of, [0])
        rows, sums = find(taxa, taxon_of), self._sums_of(taxa)
        members, roots = membership(rows, len(taxa)), sums.sqrt()
        if joining is None:
            return members, scale_rows(roots, 1 / row_lengths(roots))
        own = scale_rows(joining, (rows >= 0) / row_lengths(joining))
        # Only a species' own features change, so its pool need not be copied for it.
        before, gains = _values_at(sums, np.repeat(rows, np.diff(own.indptr)), own.indices), own.copy()
        gains.data = np.sqrt(before + own.data) - np.sqrt(before)
        lengths = np.sqrt(members @ sums.sum(axis=1, dtype=np.float64) + own.sum(axis=1, dtype=np.float64))
        scales = 1 / np.where(lengths > 0, lengths, 1)
        identity = membership(np.arange(len(rows)), len(rows))
        return scale_rows(hstack([members, identity], "csr"), scales), vstack([roots, gains], "csr")


def _values_at(matrix: csr_array, rows: Array, columns: Array) -> Array:
    """As `matrix[rows, columns]`, which may scan a whole row for each value."""
    ordered, width = matrix.sorted_indices(), np.int64(matrix.shape[1])
    places = np.repeat(np.arange(matrix.shape[0]), np.diff(ordered.indptr)) * width + ordered.indices
    return np.append(ordered.data, np.float32(0))[find(places, rows * width + columns)]
