"""The token protocol of Manda et al. (2020)."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from biowarehouse.models.tagging.arrays.iob import OUTSIDE
from biowarehouse.models.tagging.arrays.ontology import Ontology
from biowarehouse.models.tagging.arrays.tallies import Floats, Scorer, Tally, ratio, weighted_mean

Tags = Sequence[str]


def token_scorer(documents: Sequence[tuple[Tags, Tags, Tags | None]], ontology: Ontology) -> Scorer:
    """`token_f1`, `jaccard` and, with second guesses, `top2_token_f1`, from each document's gold and guessed tags.

    Tokens rightly tagged O are left out. F1 is each tag's, weighted by its support; so O, whose remaining
    tokens are all wrong, weighs in with 0. Jaccard is the mean overlap of the two concepts' ancestors.
    """

    @cache
    def jaccard(gold: str, guess: str) -> float:
        if OUTSIDE in (gold, guess):
            return 0
        a, b = (ontology.ancestors(tag[2:]).keys() for tag in (gold, guess))
        return len(a & b) / len(a | b)

    firsts = [_scored(gold, first) for gold, first, _ in documents]
    tallies = {"token_f1": _tally(firsts)}
    if any(second is not None for *_, second in documents):
        tallies["top2_token_f1"] = _tally(
            [
                _scored(gold, [g if g == s else f for g, f, s in zip(gold, first, second or first, strict=True)])
                for gold, first, second in documents
            ]
        )
    overlaps = np.array([sum(jaccard(*pair) for pair in pairs) for pairs in firsts], np.float64)
    sizes = np.array([len(pairs) for pairs in firsts], np.float64)

    def score(weights: Floats) -> dict[str, Floats]:
        metrics = {"jaccard": ratio(weights @ overlaps, weights @ sizes)}
        for name, tally in tallies.items():
            gold, predicted, right = tally.summed(weights)
            metrics[name] = weighted_mean(ratio(2 * right, gold + predicted), gold)
        return metrics

    return score


def _scored(gold: Tags, guesses: Tags) -> list[tuple[str, str]]:
    return [pair for pair in zip(gold, guesses, strict=True) if pair != (OUTSIDE, OUTSIDE)]


def _tally(documents: Sequence[Sequence[tuple[str, str]]]) -> Tally:
    return Tally(
        [([g for g, _ in pairs], [p for _, p in pairs], [g for g, p in pairs if g == p]) for pairs in documents]
    )
