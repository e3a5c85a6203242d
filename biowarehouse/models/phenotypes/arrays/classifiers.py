"""Classifiers of dense vectors. Each fits one trait, and returns plain arrays and held-out scores."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from biowarehouse.models.phenotypes.arrays import linear_svm
from biowarehouse.models.phenotypes.arrays.forest import Binned
from biowarehouse.models.phenotypes.arrays.metrics import best_of
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, batches
from biowarehouse.models.phenotypes.settings import PooledSettings
from biowarehouse.models.trees import Trees
from biowarehouse.models.validation import FOLDS

COSTS, GAMMAS = linear_svm.powers_of_two(-5, 15), linear_svm.powers_of_two(-15, 5)

_MOST_KERNEL_CELLS = 1 << 24


class Classifier(NamedTuple):
    fit: Callable[[Array, Array, Array, PooledSettings], tuple[Arrays, Array]]
    """Takes vectors, their labels, their inner folds and the settings."""
    score: Callable[[Arrays, Array], Array]


def _splits(truth: Array, folds: Array) -> Iterator[tuple[Array, Array]]:
    """The rows outside and inside each fold, where those outside hold both labels."""
    for fold in np.unique(folds):
        if len(np.unique(truth[folds != fold])) == 2:
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _held_out(
    grow: Callable[[Array], Arrays], score: Callable[[Arrays, Array], Array], vectors: Array, truth: Array, folds: Array
) -> Array:
    scores = np.full(len(truth), np.nan)
    for rows, tested in _splits(truth, folds):
        scores[tested] = score(grow(rows), vectors[tested])
    return scores


def _fit_forest(vectors: Array, truth: Array, folds: Array, settings: PooledSettings) -> tuple[Arrays, Array]:
    grow = partial(Binned(vectors).grow, truth=truth, seed=settings.seed)
    # These forests only calibrate, so together they get only as many trees as the final one.
    held_out = _held_out(partial(grow, n_trees=settings.trees // FOLDS), _score_forest, vectors, truth, folds)
    return grow(np.arange(len(truth)), n_trees=settings.trees), held_out


def _score_forest(model: Arrays, vectors: Array) -> Array:
    """The log odds of the trees' mean vote, which is kept between 0.01 and 0.99."""
    return logit(0.01 + 0.98 * _sum_leaves(model, vectors) / len(model["roots"]))


def _sum_leaves(model: Arrays, vectors: Array) -> Array:
    """A few thousand rows at a time, since Ctrl-C cannot stop a kernel."""
    trees = Trees(**model)
    return np.concatenate([trees.sum_leaves(vectors[rows]) for rows in batches(np.ones(len(vectors)), 4096)])


def _fit_lightgbm(vectors: Array, truth: Array, folds: Array, settings: PooledSettings) -> tuple[Arrays, Array]:
    import lightgbm

    options = {"objective": "binary", "learning_rate": min(0.3, 15 / settings.trees), "num_leaves": 15}
    options |= {"min_data_in_leaf": min(20, max(2, len(truth) // 20)), "feature_fraction": 0.3, "max_bin": 63}
    options |= {"seed": settings.seed, "num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1}

    def grow(rows: Array) -> Arrays:
        booster = lightgbm.train(options, lightgbm.Dataset(vectors[rows], truth[rows]), settings.trees)
        return Trees.from_lightgbm(booster)._asdict()

    return grow(np.arange(len(truth))), _held_out(grow, _sum_leaves, vectors, truth, folds)


def _scaling(vectors: Array) -> Arrays:
    """Standardise, to a mean length of 1. Otherwise the sums of long texts would put every grid out of range."""
    spread = vectors.std(axis=0)
    return {"centre": vectors.mean(axis=0), "spread": np.where(spread > 0, spread, 1) * np.sqrt(len(spread))}


def _scaled(model: Arrays, vectors: Array) -> Array:
    return ((vectors - model["centre"]) / model["spread"]).astype(np.float64)


def _fit_linear(vectors: Array, truth: Array, folds: Array, _: PooledSettings) -> tuple[Arrays, Array]:
    model = _scaling(vectors)
    weights, cost, held_out = linear_svm.search(csr_array(_scaled(model, vectors)), truth, folds, COSTS)
    return model | {"weights": weights, "cost": np.array(cost)}, held_out


def _score_linear(model: Arrays, vectors: Array) -> Array:
    return _scaled(model, vectors) @ model["weights"][:-1] + model["weights"][-1]


def _rbf_path(points: Array, truth: Array, gamma: float, costs: list[float]) -> Iterator[Arrays]:
    """An SVM for each C. Once no coefficient reaches C, larger ones give the same SVM."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    is_small = len(points) ** 2 <= _MOST_KERNEL_CELLS
    given = rbf_kernel(points, gamma=gamma) if is_small else points
    svm: Any = None
    for cost in costs:
        if svm is None or np.abs(svm.dual_coef_).max() >= svm.C:
            svm = SVC(C=cost, kernel="precomputed" if is_small else "rbf", gamma=gamma).fit(given, truth)
        yield {"support": svm.support_, "coefficients": svm.dual_coef_[0], "intercept": svm.intercept_}


def _fit_rbf(vectors: Array, truth: Array, folds: Array, _: PooledSettings) -> tuple[Arrays, Array]:
    from sklearn.metrics.pairwise import rbf_kernel

    model = _scaling(vectors)
    points = _scaled(model, vectors)
    held_out = np.full((len(GAMMAS), len(COSTS), len(truth)), np.nan)
    for rows, tested in _splits(truth, folds):
        for scores, gamma in zip(held_out, GAMMAS, strict=True):
            similarities = rbf_kernel(points[tested], points[rows], gamma)
            for i, svm in enumerate(_rbf_path(points[rows], truth[rows], gamma, COSTS)):
                scores[i, tested] = similarities[:, svm["support"]] @ svm["coefficients"] + svm["intercept"]
    by_gamma, by_cost = divmod(best_of(held_out.reshape(-1, len(truth)), truth, folds), len(COSTS))
    (svm,) = _rbf_path(points, truth, GAMMAS[by_gamma], [COSTS[by_cost]])
    chosen = {"support": points[svm["support"]], "gamma": np.array(GAMMAS[by_gamma]), "cost": np.array(COSTS[by_cost])}
    return model | svm | chosen, held_out[by_gamma, by_cost]


def _score_rbf(model: Arrays, vectors: Array) -> Array:
    from sklearn.metrics.pairwise import rbf_kernel

    support, points = model["support"], _scaled(model, vectors)
    chunks = batches(np.full(len(points), len(support)), _MOST_KERNEL_CELLS)
    sums = [rbf_kernel(points[rows], support, float(model["gamma"])) @ model["coefficients"] for rows in chunks]
    return np.concatenate(sums) + model["intercept"]


CLASSIFIERS = {
    "forest": Classifier(_fit_forest, _score_forest),
    "linear-svm": Classifier(_fit_linear, _score_linear),
    "rbf-svm": Classifier(_fit_rbf, _score_rbf),
    "lightgbm": Classifier(_fit_lightgbm, _sum_leaves),
}
