"""The inner loops of the phenotype models. Sparse matrices come as their three arrays.

They are plain loops throughout: each array expression would add seconds to the first run's compilation.
"""

import numpy as np
from numba import njit

from biowarehouse.models.phenotypes.arrays.species import Array

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@kernel
def gram_product(starts: Array, rows: Array, values: Array, variances: Array, vectors: Array) -> Array:
    """X diag(variances[:, t]) X' vectors[:, t] for each trait t, in one pass over a CSC matrix X."""
    n_traits = vectors.shape[1]
    product, weights = np.zeros_like(vectors), np.empty(n_traits, np.float32)
    for feature in range(len(starts) - 1):
        weights[:] = 0
        for at in range(starts[feature], starts[feature + 1]):
            row, value = np.uint32(rows[at]), values[at]
            for t in range(n_traits):
                weights[t] += value * vectors[row, t]
        for t in range(n_traits):
            weights[t] *= variances[feature, t]
        for at in range(starts[feature], starts[feature + 1]):
            row, value = np.uint32(rows[at]), values[at]
            for t in range(n_traits):
                product[row, t] += value * weights[t]
    return product


@kernel
def sentence_sums(
    first_sentence: Array,
    first_term: Array,
    terms: Array,
    expansion: tuple[Array, Array, Array],
    per_mention: tuple[Array, Array, Array],
    weights: Array,
) -> Array:
    """Sentences by traits: the sum, over the features of each sentence's terms, of value per mention times weight.

    `expansion` is terms by features and `per_mention` is species by features, both CSR.
    """
    sums = np.zeros((len(first_term) - 1, weights.shape[1]), np.float32)
    dense = np.zeros(len(weights), np.float32)
    for species in range(len(first_sentence) - 1):
        for at in range(per_mention[0][species], per_mention[0][species + 1]):
            dense[per_mention[1][at]] = per_mention[2][at]
        for sentence in range(first_sentence[species], first_sentence[species + 1]):
            for term in terms[first_term[sentence] : first_term[sentence + 1]]:
                for at in range(expansion[0][term], expansion[0][term + 1]):
                    feature = expansion[1][at]
                    share = dense[feature] * expansion[2][at]
                    for t in range(weights.shape[1]):
                        sums[sentence, t] += share * weights[feature, t]
        for at in range(per_mention[0][species], per_mention[0][species + 1]):
            dense[per_mention[1][at]] = 0
    return sums


@kernel
def dual_coordinate_descent(
    starts: Array,
    columns: Array,
    values: Array,
    signs: Array,
    order: Array,
    cost: float,
    tolerance: float,
    duals: Array,
    weights: Array,
) -> None:
    """Dual coordinate descent for the squared hinge loss (Hsieh et al. 2008), over the rows in `order`.

    Continues from `duals` and `weights`, whose last is the intercept, and updates both.
    """
    ridge = 0.5 / cost
    curvatures = np.empty(len(signs))
    for row in order:
        curvatures[row] = 1 + ridge
        for at in range(starts[row], starts[row + 1]):
            curvatures[row] += values[at] * values[at]
    active, state = len(order), np.uint64(1)
    for _ in range(1000):
        for i in range(active - 1, 0, -1):  # Shuffle, with a linear congruential generator.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = ((state >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
            order[i], order[other] = order[other], order[i]
        worst, i, was_whole = 0.0, 0, active == len(order)
        while i < active:
            row = order[i]
            score = weights[-1]
            for at in range(starts[row], starts[row + 1]):
                score += values[at] * weights[np.uint32(columns[at])]
            gradient = signs[row] * score - 1 + ridge * duals[row]
            if duals[row] == 0 and gradient > 0:  # Shrinking: skip it until the other rows have converged.
                active -= 1
                order[i], order[active] = order[active], row
                continue
            worst = max(worst, abs(gradient))
            change = max(-gradient / curvatures[row], -duals[row])
            duals[row] += change
            weights[-1] += change * signs[row]
            for at in range(starts[row], starts[row + 1]):
                weights[np.uint32(columns[at])] += change * signs[row] * values[at]
            i += 1
        if worst < tolerance:
            if was_whole:
                return
            active = len(order)
