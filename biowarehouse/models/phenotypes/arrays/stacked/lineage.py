"""Stage 2: an indicator feature for each taxon that a labelled species belongs to."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from biowarehouse.models.phenotypes.arrays.species import RANKS, Array, find, membership
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants


@dataclass(frozen=True)
class LineageFeatures:
    taxa: Array  # Their keys, marked with their ranks and sorted.
    rank_scales: Array  # An indicator's value at each of RANKS: the square root of its weight's prior variance.

    @classmethod
    def fit(cls, lineages: Array, constants: StackedConstants) -> "LineageFeatures":
        variances = np.array([constants.lineage_variances[rank] for rank in RANKS], np.float32)
        return cls(np.setdiff1d(_marked_with_ranks(lineages), [0]), np.sqrt(variances))

    def vectors(self, lineages: Array) -> csr_array:
        """Species by taxa, and a last column that serves as the intercept."""
        ranks = zip(_marked_with_ranks(lineages).T, self.rank_scales, strict=True)
        indicators = sum(membership(find(self.taxa, keys), len(self.taxa)) * scale for keys, scale in ranks)
        return hstack([indicators, csr_array(np.ones((len(lineages), 1), np.float32))], "csr")


def _marked_with_ranks(lineages: Array) -> Array:
    """Taxa of two ranks may share a name, and so a key: Actinobacteria is both a phylum and a class."""
    return np.where(lineages != 0, lineages ^ np.arange(len(RANKS)), 0)
