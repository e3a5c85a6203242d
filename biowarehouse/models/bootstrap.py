"""Bootstrap over documents: keep each document's counts, and derive a resample's metrics from their weighted sums."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Scorer = Callable[[Floats], dict[str, Floats]]
"""Computes each metric for several resamples at once.

Its argument has a row for each resample and a column for each document: how many times that document was drawn.
"""

_RESAMPLES_AT_ONCE = 100
_UNIT_METRICS = ("craft_f1", "exact_f1", "token_f1", "top2_token_f1", "jaccard")


class ConfusionCounts:
    """For each document and class, the number of gold labels, of predictions, and of true positives."""

    def __init__(self, documents: Sequence[tuple[Iterable[Hashable], Iterable[Hashable], Iterable[Hashable]]]) -> None:
        columns: dict[Hashable, int] = defaultdict(count().__next__)
        cells = [
            [(row, columns[label]) for row, document in enumerate(documents) for label in document[kind]]
            for kind in range(3)
        ]
        self.classes = list(columns)
        self._counts = [
            csr_array(
                (np.ones(len(places)), np.array(places, np.intp).reshape(-1, 2).T),
                (len(documents), len(columns)),
            )
            for places in cells
        ]

    def summed(self, weights: Floats) -> list[Floats]:
        """The three counts, each as a matrix of resamples by classes."""
        return [weights @ counts for counts in self._counts]


def ratio(part: Floats, whole: Floats) -> Floats:
    """NaN where it is undefined."""
    return np.divide(part, whole, out=np.full(whole.shape, np.nan), where=whole > 0)


def weighted_mean(values: Floats, weights: Floats | NDArray[np.bool_]) -> Floats:
    return ratio(np.nansum(values * weights, axis=1), weights.sum(axis=1, dtype=np.float64))


def precision_recall_f1(prefix: str, gold: Floats, predicted: Floats, true_positives: Floats) -> dict[str, Floats]:
    return {
        f"{prefix}_precision": ratio(true_positives, predicted),
        f"{prefix}_recall": ratio(true_positives, gold),
        f"{prefix}_f1": ratio(2 * true_positives, gold + predicted),
    }


def bootstrap_metrics(scorer: Scorer, n_documents: int, resamples: int = 0, seed: int = 1) -> dict[str, float | None]:
    """Each metric, or None if it is undefined; and as `<metric>_low` and `_high`, its 95% percentile interval.

    One document gives no intervals.
    """
    metrics = {name: float(values[0]) for name, values in scorer(np.ones((1, n_documents))).items()}
    if resamples and n_documents > 1:
        random, chances = np.random.default_rng(seed), np.full(n_documents, 1 / n_documents)
        sizes = np.diff([*range(0, resamples, _RESAMPLES_AT_ONCE), resamples])
        batches = [scorer(random.multinomial(n_documents, chances, size).astype(np.float64)) for size in sizes]
        for name in batches[0]:
            values = np.concatenate([batch[name] for batch in batches])
            if len(defined := values[~np.isnan(values)]):
                metrics[f"{name}_low"], metrics[f"{name}_high"] = np.quantile(defined, [0.025, 0.975]).tolist()
    return {name: None if np.isnan(value) else value for name, value in metrics.items()}


def unit_metrics(scorer: Scorer, units: Sequence[str]) -> Iterator[dict[str, object]]:
    """Rows of `unit_metrics`: the main metrics of each document alone. `units` has the documents' names."""
    for start in range(0, len(units), _RESAMPLES_AT_ONCE):
        names = units[start : start + _RESAMPLES_AT_ONCE]
        for metric, values in scorer(np.eye(len(names), len(units), start)).items():
            for unit, value in zip(names, values.tolist(), strict=True):
                if metric in _UNIT_METRICS and not np.isnan(value):
                    yield {"metric": metric, "unit": unit, "value": value}
