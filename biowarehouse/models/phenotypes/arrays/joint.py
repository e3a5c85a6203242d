"""One linear model over several blocks of features, solved for every trait at once.

The loss is the squared hinge. A feature's prior variance grows with how well it separates the trait on its
own, so "motile" is not drowned by the place names around it. Time and memory follow the number of nonzero
features, never the square of the number of species.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels
from biowarehouse.models.phenotypes.arrays.kernels import gram_product
from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.phenotypes.arrays.taxonomy import base_rates

_PENALTY, _RARITY_POWER = 5.0, 0.3  # The penalty for a balanced trait, and how it rises for a rare one.
_SMOOTHING = 4.0  # Added to both sides of a feature's odds.
_WITNESSES = 2  # The first blocks, which decide how well a feature separates a trait.
_STEPS = 10
_LANES = 8


@dataclass(frozen=True)
class Block:
    """Species' features are `members @ features`: the species of a genus share one row.

    Screened blocks have the same columns, and come first.
    """

    members: csr_array
    features: csc_array
    variance: float
    is_screened: bool = True

    @cached_property
    def _occurrences(self) -> csr_array:
        """Features by rows, with a 1 for each value."""
        features = self.features
        return csc_array((np.ones_like(features.data), features.indices, features.indptr), features.shape).T

    @cached_property
    def _shares(self) -> Array:
        """Each feature's share of the species' squared values."""
        mass = self.features.power(2).T @ self.members.sum(axis=0)
        return mass / (mass.sum() + 1e-12)

    def log_odds(self, labels: Labels) -> Array:
        """Features by traits: how much commoner each is among positive species than among negative ones."""
        sizes = self.members.T @ (labels != UNKNOWN).astype(np.float32)
        worth, rates = 1 / np.sqrt(sizes.clip(min=1)), base_rates(labels).astype(np.float32)  # Congeners count less.
        positive, negative = (
            self._occurrences @ (self.members.T @ (labels == label).astype(np.float32) * worth / rate) + _SMOOTHING
            for label, rate in ((1, rates), (0, 1 - rates))
        )
        positive /= negative
        return np.log(positive, out=positive)

    def prior(self, relevance: Array) -> "Prior":
        """A screened block's variances follow the features' relevance, and average its `variance`."""
        if self.is_screened:
            return Prior(self, relevance, self.variance / (self._shares @ relevance).clip(min=1e-6))
        return Prior(self, np.ones((self.features.shape[1], relevance.shape[1]), np.float32), self.variance)


@dataclass(frozen=True)
class Prior:
    """The variances of a block's weights are `relevance * scale`, features by traits."""

    block: Block
    relevance: Array
    scale: Array | float

    def gram(self, vectors: Array) -> Array:
        members, features = self.block.members, self.block.features
        matrix = features.indptr, features.indices, features.data
        return members @ gram_product(*matrix, self.relevance, members.T @ vectors * self.scale)

    def weights(self, duals: Array) -> Array:
        return self.relevance * (self.block.features.T @ (self.block.members.T @ duals * self.scale))


@dataclass(frozen=True)
class Solution:
    priors: list[Prior]
    duals: Array
    n_traits: int

    def parts(self) -> Array:
        """Species by traits by blocks: what each block adds to the score."""
        return np.dstack([prior.gram(self.duals) for prior in self.priors])[:, : self.n_traits]

    def weights(self) -> Iterator[Array]:
        """For each block, features by traits."""
        return (prior.weights(self.duals)[:, : self.n_traits] for prior in self.priors)


def solve(blocks: list[Block], labels: Labels) -> Solution:
    """Conjugate gradients, preconditioned by the Gram matrix. A few steps rank as well as the optimum."""
    n_traits = labels.shape[1]
    labels = np.pad(labels, ((0, 0), (0, -n_traits % _LANES)), constant_values=UNKNOWN)  # Whole SIMD vectors.
    relevance = np.abs(sum(block.log_odds(labels) for block in blocks[:_WITNESSES]))
    priors = [block.prior(relevance) for block in blocks]
    targets = (labels == 1).astype(np.float32)
    signs = targets - (labels == 0)
    rates = base_rates(labels).astype(np.float32)
    scores, penalty = np.tile(rates, (len(labels), 1)), _PENALTY / (4 * rates * (1 - rates)) ** _RARITY_POWER
    previous: Array
    duals, direction, moves, previous = (np.zeros_like(scores) for _ in range(4))
    previous_size: Array = np.full(labels.shape[1], np.inf, np.float32)

    def errors(at: Array) -> tuple[Array, Array]:
        is_short = (at - targets) * signs < 0
        return (at - targets) * is_short, is_short

    for _ in range(_STEPS):
        gradient = errors(scores)[0] + penalty * duals
        effect = sum(prior.gram(gradient) for prior in priors)
        size = _dot(gradient, effect)
        momentum = ((size - _dot(previous, effect)) / (previous_size + 1e-20)).clip(min=0)
        direction, moves = momentum * direction - gradient, momentum * moves - effect
        previous, previous_size = gradient, size
        step, stiffness = np.zeros_like(size), penalty * _dot(direction, moves)
        for _ in range(2):  # Newton's method along the direction.
            missed, is_short = errors(scores + step * moves)
            slope = _dot(missed + penalty * duals, moves) + step * stiffness
            step -= slope / (_dot(moves * is_short, moves) + np.abs(stiffness) + 1e-20)
        duals += step * direction
        scores += step * moves
    return Solution(priors, duals, n_traits)


def _dot(first: Array, second: Array | int) -> Array:
    return np.einsum("ij,ij->j", first, second)
