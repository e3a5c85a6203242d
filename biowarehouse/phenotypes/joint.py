"""One linear model over several blocks of features, solved for every trait at once.

The loss is the squared hinge. A feature's prior variance grows with how well it separates the trait on its
own, so "motile" is not drowned by the place names around it. Time and memory follow the number of nonzero
features, never the square of the number of species.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from biowarehouse.phenotypes.folds import UNKNOWN, Labels
from biowarehouse.phenotypes.kernels import gram_product, relevance
from biowarehouse.phenotypes.species import Array
from biowarehouse.phenotypes.taxonomy import base_rates

_PENALTY = 5.0
_STEPS = 10
_LANES = 8


@dataclass(frozen=True)
class Block:
    """Species' features are `members @ features`: the species of a genus share one row."""

    members: csr_array
    features: csc_array
    variance: float
    is_screened: bool = True

    def variances(self, labels: Labels) -> Array:
        """Features by traits."""
        if not self.is_screened:
            return np.full((self.features.shape[1], labels.shape[1]), self.variance, np.float32)
        sizes, positive = (self.members.T @ found.astype(np.float32) for found in (labels != UNKNOWN, labels == 1))
        votes = np.hstack([sizes, positive]) / np.tile(np.sqrt(sizes.clip(min=1)), 2)  # Congeners count less.
        found = relevance(*self._matrix, votes, sizes, base_rates(labels).astype(np.float32))
        found *= self.variance
        return found

    def gram(self, variances: Array, vectors: Array) -> Array:
        return self.members @ gram_product(*self._matrix, variances, self.members.T @ vectors)

    def weights(self, variances: Array, duals: Array) -> Array:
        return variances * (self.features.T @ (self.members.T @ duals))

    @property
    def _matrix(self) -> tuple[Array, Array, Array]:
        return self.features.indptr, self.features.indices, self.features.data


@dataclass(frozen=True)
class Solution:
    blocks: list[Block]
    variances: list[Array]
    duals: Array
    n_traits: int

    def parts(self) -> Array:
        """Species by traits by blocks: what each block adds to the score."""
        found = [
            block.gram(variances, self.duals) for block, variances in zip(self.blocks, self.variances, strict=True)
        ]
        return np.stack(found, axis=-1)[:, : self.n_traits]

    def weights(self) -> list[Array]:
        """For each block, features by traits."""
        pairs = zip(self.blocks, self.variances, strict=True)
        return [block.weights(variances, self.duals)[:, : self.n_traits] for block, variances in pairs]


def solve(blocks: list[Block], labels: Labels) -> Solution:
    """Conjugate gradients, preconditioned by the Gram matrix. A few steps rank as well as the optimum."""
    n_traits = labels.shape[1]
    labels = np.pad(labels, ((0, 0), (0, -n_traits % _LANES)), constant_values=UNKNOWN)  # Whole SIMD vectors.
    variances = [block.variances(labels) for block in blocks]
    targets = (labels == 1).astype(np.float32)
    signs = targets - (labels == 0)
    scores = np.tile(base_rates(labels).astype(np.float32), (len(labels), 1))
    duals, direction, moves, previous = (np.zeros_like(scores) for _ in range(4))
    previous_size = np.full(labels.shape[1], np.inf, np.float32)

    def errors(at: Array) -> tuple[Array, Array]:
        is_short = (at - targets) * signs < 0
        return (at - targets) * is_short, is_short

    for _ in range(_STEPS):
        gradient = errors(scores)[0] + _PENALTY * duals
        effect = sum(block.gram(found, gradient) for block, found in zip(blocks, variances, strict=True))
        size = _dot(gradient, effect)
        momentum = ((size - _dot(previous, effect)) / (previous_size + 1e-20)).clip(min=0)
        direction, moves = momentum * direction - gradient, momentum * moves - effect
        previous, previous_size = gradient, size
        step, stiffness = np.zeros_like(size), _PENALTY * _dot(direction, moves)
        for _ in range(2):  # Newton's method along the direction.
            missed, is_short = errors(scores + step * moves)
            slope = _dot(missed + _PENALTY * duals, moves) + step * stiffness
            step -= slope / (_dot(moves * is_short, moves) + np.abs(stiffness) + 1e-20)
        duals += step * direction
        scores += step * moves
    return Solution(blocks, variances, duals, n_traits)


def _dot(first: Array, second: Array | int) -> Array:
    return np.einsum("ij,ij->j", first, second)
