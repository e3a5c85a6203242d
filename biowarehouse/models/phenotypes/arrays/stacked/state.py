"""What a fitted `phenotype` model consists of. The fields' names are those of its saved arrays."""

from dataclasses import dataclass

from biowarehouse.models.phenotypes.arrays.deferred import BatchedWeights
from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.phenotypes.arrays.stacked.landmarks import Landmarks
from biowarehouse.models.phenotypes.arrays.stacked.lineage import LineageFeatures
from biowarehouse.models.phenotypes.arrays.stacked.pools import Pools
from biowarehouse.models.phenotypes.arrays.stacked.text_features import TextFeatures


@dataclass(frozen=True)
class RelativesState:
    """For the part of a score that comes from the species' place in the taxonomy."""

    pooled_species: Array  # Sorted tax ids of the species whose texts are in the pools.
    pools: dict[str, Pools]  # By rank.
    pool_weights: dict[str, BatchedWeights]  # By rank.
    lineage: LineageFeatures
    lineage_weights: BatchedWeights
    landmarks: Landmarks
    typical: Array  # The mean of this part of the score, for each trait.


@dataclass(frozen=True)
class StackedState:
    """The weights of features include stacking's coefficients and the name similarity."""

    text: TextFeatures
    text_weights: BatchedWeights
    relatives: RelativesState | None  # None with the setting taxonomy=no.
