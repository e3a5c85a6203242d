"""Rows of `metrics` for phenotype predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from biowarehouse.models import validation
from biowarehouse.models.phenotypes.arrays import metrics
from biowarehouse.models.phenotypes.arrays.species import Arrays

Row = dict[str, Any]

_RANKINGS = {"auc": validation.auc, "average_precision": validation.average_precision}


def _row(metric: str, trait: str | None, value: float, fold: int | None = None) -> Row:
    return {"metric": metric, "subject": trait, "split": "test", "fold": fold, "value": value}


def _mean(values: list[float]) -> float:
    return np.nan if np.isnan(values).all() else float(np.nanmean(values))


def ranking_rows(traits: dict[str, Arrays], prefix: str = "") -> Iterator[Row]:
    """From each trait's score, label and fold (0 for none): each fold's figure, their mean, and the traits' mean."""
    for name, measure in _RANKINGS.items():
        metric, means = prefix + name, []
        for trait, columns in traits.items():
            folds = {int(fold): columns["fold"] == fold for fold in np.unique(columns["fold"])}
            values = {fold: measure(columns["score"][rows], columns["label"][rows]) for fold, rows in folds.items()}
            yield from (_row(metric, trait, value, fold) for fold, value in values.items() if fold)
            means.append(_mean(list(values.values())))
            yield _row(metric, trait, means[-1])
        yield _row(f"mean_{metric}", None, _mean(means))


def calibration_rows(traits: dict[str, Arrays]) -> Iterator[Row]:
    """From each trait's probability, precision, precision_of and label. A null probability is NaN."""
    for trait, columns in traits.items():
        if (rows := ~np.isnan(columns["probability"])).any():
            probabilities, truth = columns["probability"][rows], columns["label"][rows]
            hits = (columns["label"] == columns["precision_of"])[columns["precision"] > metrics.CONFIDENT]
            yield _row("brier", trait, np.mean((probabilities - truth) ** 2))
            yield _row("calibration_error", trait, validation.calibration_error(probabilities, truth))
            yield _row("confident", trait, len(hits))
            yield _row("confident_precision", trait, hits.mean() if len(hits) else np.nan)
