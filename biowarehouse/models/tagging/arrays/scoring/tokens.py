"""The token protocol of Manda et al. (2020)."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from biowarehouse.models.bootstrap import ConfusionCounts, Floats, Scorer, ratio, weighted_mean
from biowarehouse.models.tagging.arrays.iob import OUTSIDE
from biowarehouse.models.tagging.arrays.ontology import Ontology

Tags = Sequence[str]


def token_scorer(documents: Sequence[tuple[Tags, Tags, Tags | None]], ontology: Ontology) -> Scorer:
    """`token_f1`, `jaccard` and, given second-best tags, `top2_token_f1`, from each document's gold and predicted tags.

    Tokens that are correctly tagged O are left out. F1 is the mean of the tags' F1, weighted by support. The O tokens
    that remain are all wrong, so O contributes 0. Jaccard is the mean overlap of the two concepts' ancestors.
    """

    @cache
    def jaccard(gold: str, predicted: str) -> float:
        if OUTSIDE in (gold, predicted):
            return 0
        a, b = (ontology.ancestors(tag[2:]).keys() for tag in (gold, predicted))
        return len(a & b) / len(a | b)

    best_pairs = [_scored_pairs(gold, first) for gold, first, _ in documents]
    counts_by_metric = {"token_f1": _confusion_counts(best_pairs)}
    if any(second is not None for *_, second in documents):
        counts_by_metric["top2_token_f1"] = _confusion_counts(
            [
                _scored_pairs(gold, [g if g == s else f for g, f, s in zip(gold, first, second or first, strict=True)])
                for gold, first, second in documents
            ]
        )
    overlaps = np.array([sum(jaccard(*pair) for pair in pairs) for pairs in best_pairs], np.float64)
    sizes = np.array([len(pairs) for pairs in best_pairs], np.float64)

    def score(weights: Floats) -> dict[str, Floats]:
        metrics = {"jaccard": ratio(weights @ overlaps, weights @ sizes)}
        for name, counts_by_class in counts_by_metric.items():
            gold, predicted, true_positives = counts_by_class.summed(weights)
            metrics[name] = weighted_mean(ratio(2 * true_positives, gold + predicted), gold)
        return metrics

    return score


def _scored_pairs(gold: Tags, predicted: Tags) -> list[tuple[str, str]]:
    return [pair for pair in zip(gold, predicted, strict=True) if pair != (OUTSIDE, OUTSIDE)]


def _confusion_counts(documents: Sequence[Sequence[tuple[str, str]]]) -> ConfusionCounts:
    return ConfusionCounts(
        [([g for g, _ in pairs], [p for _, p in pairs], [g for g, p in pairs if g == p]) for pairs in documents]
    )
