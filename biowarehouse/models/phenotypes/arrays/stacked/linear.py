"""Stage 3: one linear model over several blocks of features, solved for every trait at once.

The loss is the squared hinge. A feature's prior variance grows with its relevance, which is how well it separates the
trait by itself. So "motile" is penalised less than the place names around it. Time and memory follow the number of
nonzero features, never the square of the number of species.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels, base_rates
from biowarehouse.models.phenotypes.arrays.kernels import gram_product
from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants

OWN_TEXT, LINEAGE = "own text", "lineage"
"""The names of two blocks. A block of pooled texts is named for its rank."""

_RELEVANCE_BLOCKS = (OWN_TEXT, "genus")  # The texts in which a feature's relevance is measured.
_SIMD_LANES = 8  # The traits are padded to a multiple of this, which the kernel handles fastest.
_LINE_SEARCH_STEPS = 2


@dataclass(frozen=True)
class Block:
    """The species' features are `members @ features`, so that the species of a pool can share one row."""

    members: csr_array
    features: csc_array
    variance: float = 1.0  # The mean prior variance of its weights.
    is_text: bool = True  # The blocks of texts all have the same columns.

    @cached_property
    def _occurrences(self) -> csr_array:
        """Features by rows, with a 1 for each nonzero value."""
        features = self.features
        return csc_array((np.ones_like(features.data), features.indices, features.indptr), features.shape).T

    @cached_property
    def _shares(self) -> Array:
        """Each feature's share of the sum of the species' squared values."""
        squares = self.features.power(2).T @ self.members.sum(axis=0)
        return squares / (squares.sum() + 1e-12)

    def log_odds_ratios(self, labels: Labels, smoothing: float) -> Array:
        """Features by traits: how much commoner each is among positive species than among negative ones."""
        n_labelled = self.members.T @ (labels != UNKNOWN).astype(np.float32)
        damping = 1 / np.sqrt(n_labelled.clip(min=1))  # The species of one pool are not independent evidence.
        rates = base_rates(labels).astype(np.float32)
        positive, negative = (
            self._occurrences @ (self.members.T @ (labels == label).astype(np.float32) * damping / rate) + smoothing
            for label, rate in ((1, rates), (0, 1 - rates))
        )
        positive /= negative
        return np.log(positive, out=positive)

    def prior(self, relevance: Array) -> "Prior":
        if self.is_text:
            return Prior(self, relevance, self.variance / (self._shares @ relevance).clip(min=1e-6))
        return Prior(self, np.ones((self.features.shape[1], relevance.shape[1]), np.float32), self.variance)


@dataclass(frozen=True)
class Prior:
    """The variances of a block's weights are `relevance * scale`, features by traits."""

    block: Block
    relevance: Array
    scale: Array | float

    def gram(self, vectors: Array) -> Array:
        """For each trait, the block's Gram matrix (species by species) times that trait's column of `vectors`."""
        members, features = self.block.members, self.block.features
        matrix = features.indptr, features.indices, features.data
        return members @ gram_product(*matrix, self.relevance, members.T @ vectors * self.scale)

    def weights(self, duals: Array) -> Array:
        return self.relevance * (self.block.features.T @ (self.block.members.T @ duals * self.scale))


@dataclass(frozen=True)
class Solution:
    priors: dict[str, Prior]
    duals: Array  # Species by padded traits.
    n_traits: int

    def parts(self) -> dict[str, Array]:
        """What each block adds to the score, as species by traits."""
        return {name: prior.gram(self.duals)[:, : self.n_traits] for name, prior in self.priors.items()}

    def weights(self) -> Iterator[tuple[str, Array]]:
        """Each block's name, and its weights as features by traits. One is in memory at a time."""
        return ((name, prior.weights(self.duals)[:, : self.n_traits]) for name, prior in self.priors.items())


def feature_relevance(blocks: dict[str, Block], labels: Labels, smoothing: float) -> Array:
    """Features by traits."""
    return np.abs(sum(blocks[name].log_odds_ratios(labels, smoothing) for name in _RELEVANCE_BLOCKS if name in blocks))


def solve(blocks: dict[str, Block], labels: Labels, constants: StackedConstants) -> Solution:
    """Polak-Ribière conjugate gradients on the dual variables, preconditioned by the Gram matrix."""
    n_traits = labels.shape[1]
    labels = np.pad(labels, ((0, 0), (0, -n_traits % _SIMD_LANES)), constant_values=UNKNOWN)
    relevance = feature_relevance(blocks, labels, constants.relevance_smoothing)
    priors = {name: block.prior(relevance) for name, block in blocks.items()}
    targets = (labels == 1).astype(np.float32)
    signs = targets - (labels == 0)
    rates = base_rates(labels).astype(np.float32)
    penalty = constants.linear_penalty / (4 * rates * (1 - rates)) ** constants.rarity_exponent
    scores = np.tile(rates, (len(labels), 1))
    previous_gradient: Array
    # `score_direction` is how the scores change as the duals move along `direction`.
    duals, direction, score_direction, previous_gradient = (np.zeros_like(scores) for _ in range(4))
    previous_norm: Array = np.full(labels.shape[1], np.inf, np.float32)

    def hinge_residuals(trial_scores: Array) -> tuple[Array, Array]:
        is_in_margin = (trial_scores - targets) * signs < 0
        return (trial_scores - targets) * is_in_margin, is_in_margin

    for _ in range(constants.solver_steps):
        gradient = hinge_residuals(scores)[0] + penalty * duals
        gram_gradient = sum(prior.gram(gradient) for prior in priors.values())
        norm = _dot(gradient, gram_gradient)
        momentum = ((norm - _dot(previous_gradient, gram_gradient)) / (previous_norm + 1e-20)).clip(min=0)
        direction, score_direction = momentum * direction - gradient, momentum * score_direction - gram_gradient
        previous_gradient, previous_norm = gradient, norm
        step, penalty_curvature = np.zeros_like(norm), penalty * _dot(direction, score_direction)
        for _ in range(_LINE_SEARCH_STEPS):  # Newton's method.
            residuals, is_in_margin = hinge_residuals(scores + step * score_direction)
            slope = _dot(residuals + penalty * duals, score_direction) + step * penalty_curvature
            step -= slope / (_dot(score_direction * is_in_margin, score_direction) + np.abs(penalty_curvature) + 1e-20)
        duals += step * direction
        scores += step * score_direction
    return Solution(priors, duals, n_traits)


def _dot(first: Array, second: Array | int) -> Array:
    """For each trait."""
    return np.einsum("ij,ij->j", first, second)
