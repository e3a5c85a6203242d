"""Rows of `metrics`, from probabilities and true labels. Both are documents by labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from biowarehouse.models.validation import Array, auc, average_precision, calibration_error

Row = dict[str, Any]

_AVERAGED = {"average_precision": "mean_average_precision", "auc": "mean_auc", "f1": "macro_f1"}


def quality(probabilities: Array, truth: Array, labels: list[str]) -> Iterator[Row]:
    """A document is called by its likeliest label, or for a yes-or-no column by a probability of at least a half."""
    is_yes_or_no = len(labels) == 1
    calls = probabilities >= 0.5 if is_yes_or_no else probabilities.argmax(axis=1)[:, None] == np.arange(len(labels))
    by_label = list(map(_of_label, probabilities.T, calls.T, truth.T))
    for label, figures in zip(labels, by_label, strict=True):
        yield from ({"metric": metric, "subject": label, "value": value} for metric, value in figures.items())
    yield {"metric": "documents", "value": len(truth)}
    yield {"metric": "accuracy", "value": (calls == truth).all(axis=1).mean()}
    if is_yes_or_no:
        by_label.append(_of_label(1 - probabilities[:, 0], ~calls[:, 0], ~truth[:, 0]))
    for metric, name in _AVERAGED.items():
        if metric == "f1" or not is_yes_or_no:
            values = [figures[metric] for figures in by_label if not np.isnan(figures[metric])]
            yield {"metric": name, "value": _ratio(sum(values), len(values))}


def screening(probabilities: Array, truth: Array, labels: list[str], recall: float) -> Iterator[Row]:
    """For each label, the highest threshold that reaches the recall, its precision, and the share below it."""
    for label, scores, is_positive in zip(labels, probabilities.T, truth.T, strict=True):
        if is_positive.any():
            threshold = -np.quantile(-scores[is_positive], recall, method="inverted_cdf")
            kept = scores >= threshold
            figures = {"threshold": threshold, "precision": is_positive[kept].mean(), "skipped": 1 - kept.mean()}
            for name, value in figures.items():
                yield {"metric": f"{name}_at_recall_{100 * recall:g}", "subject": label, "value": value}


def _of_label(probabilities: Array, calls: Array, truth: Array) -> dict[str, float]:
    hits = (calls & truth).sum()
    return {
        "positives": truth.sum(),
        "average_precision": average_precision(probabilities, truth),
        "auc": auc(probabilities, truth),
        "precision": _ratio(hits, calls.sum()),
        "recall": _ratio(hits, truth.sum()),
        "f1": _ratio(2 * hits, calls.sum() + truth.sum()),
        "brier": np.mean((probabilities - truth) ** 2),
        "calibration_error": calibration_error(probabilities, truth),
    }


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan
