"""Stage 4: the features by which the second trees score a candidate among the others of its document."""

from typing import NamedTuple

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, HashIndex, Ints, group_numbers, hash_rows, kernel
from biowarehouse.models.tagging.arrays.matching.matches import MAX_PIECES
from biowarehouse.models.tagging.arrays.matching.morphology import CONTENT
from biowarehouse.models.tagging.arrays.ranking.candidates import Candidates
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.lexicon import Lexicon
from biowarehouse.models.tagging.arrays.ranking.overlaps import APART, RELATIONS, neighbours, relation
from biowarehouse.models.tagging.arrays.ranking.specificity import specificity_features
from biowarehouse.models.tagging.arrays.ranking.trees import TreeInputs, feature_matrix, sigmoid

_N_RELATIONS = len(RELATIONS)
_NO_WORD = 1000  # The count of a name's padding, so that it is never the least.


class Screened(NamedTuple):
    """The candidates that passed screening."""

    rows: Ints  # Among all the candidates.
    candidates: Candidates
    inputs: TreeInputs  # For the reranker, whose prior is the screening score.


def pass_screening(
    candidates: Candidates, screening: TreeInputs, log_odds: Array, lexicon: Lexicon, constants: TaggerConstants
) -> Screened:
    """`log_odds` are the screening scores. A candidate keeps its screening features, and gains more."""
    rows = np.flatnonzero(log_odds > constants.min_screening_log_odds)
    passed, probability = candidates.take(rows), sigmoid(log_odds[rows])
    features = (
        _overlap_features(passed, probability)
        | _repetition_features(passed, probability)
        | _name_word_features(passed, lexicon)
        | specificity_features(passed, lexicon, constants.rarity_smoothing)
    )
    matrix = np.concatenate([screening.features[rows], feature_matrix(features)], axis=1)
    return Screened(rows, passed, TreeInputs(matrix, log_odds[rows]))


def _overlap_features(c: Candidates, probability: Array) -> dict[str, Array]:
    """The best score among the nearby candidates in each relation to this one, and its margin over them."""
    # Documents are moved apart, so that no score depends on which come together in a batch.
    of_any, of_own = _best_nearby(c.first + MAX_PIECES * c.document, c.word_bits, c.concept, probability)
    return {
        "screening_probability": probability,
        **{f"best_{name}": best for name, best in zip(RELATIONS, of_any, strict=True)},
        **{f"best_{name}_of_concept": best for name, best in zip(RELATIONS, of_own, strict=True)},
        **{f"margin_{RELATIONS[overlap]}": probability - of_any[overlap] for overlap in range(APART)},
    }


def _repetition_features(c: Candidates, probability: Array) -> dict[str, Array]:
    """The scores of the same concept or the same words elsewhere, and of all the other candidates around."""
    features: dict[str, Array] = {}
    repeated = {"concept": [c.concept], "surface": [c.concept, c.surface], "bag": [c.bag]}
    for name, columns in repeated.items():
        group = group_numbers(c.document, *columns)
        size = features[f"n_same_{name}"] = np.bincount(group)[group]
        features[f"best_same_{name}"] = _best_of_other_kinds(group, np.arange(len(c)), probability)
        features[f"mean_same_{name}"] = np.bincount(group, probability)[group] / size
    extents = {"document": c.document, "sentence": c.pieces.sentence[c.first]}
    for name, extent in extents.items():
        group = group_numbers(extent, c.concept)
        features[f"best_other_wording_in_{name}"] = _best_of_other_kinds(group, c.bag, probability)
    for name, extent in extents.items():
        group = group_numbers(extent)
        sum_of_others = np.bincount(group, probability)[group] - probability
        features[f"mean_in_{name}"] = sum_of_others / np.bincount(group)[group]
    return features


def _name_word_features(c: Candidates, lexicon: Lexicon) -> dict[str, Array]:
    """Whether the words of the concept's name occur nearby, though the candidate may lack them."""
    features, words = {}, lexicon.concepts.rarest_words[c.concept]
    content = np.flatnonzero(c.analysis.role == CONTENT)
    for name, extent in {"document": c.pieces.document, "sentence": c.pieces.sentence}.items():
        wanted = hash_rows(np.repeat(extent[c.first], words.shape[1]), words.ravel())
        index = HashIndex.of(wanted)
        occurrences = index.find(hash_rows(extent[content], c.analysis.root[content]))
        totals = np.bincount(occurrences + 1, minlength=len(wanted) + 1)[1:]  # Words that no name has are at -1.
        counts = np.where(words != 0, totals[index.find(wanted)].reshape(words.shape), _NO_WORD)
        features[f"least_name_word_count_in_{name}"] = counts.min(axis=1)
        features[f"name_words_missing_from_{name}"] = (counts == 0).sum(axis=1)
    return features


@kernel
def _best_nearby(first: Ints, word_bits: Ints, concept: Ints, probability: Array) -> tuple[Array, Array]:
    """By relation and candidate, the best score among its neighbours; and among those with its concept."""
    of_any, of_own = np.zeros((2, _N_RELATIONS, len(first)), np.float32)
    for i in range(len(first)):
        low, high = neighbours(first, i)
        for j in range(low, high):
            if j != i:
                where = relation(first[i], word_bits[i], first[j], word_bits[j])
                of_any[where, i] = max(of_any[where, i], probability[j])
                if concept[i] == concept[j]:
                    of_own[where, i] = max(of_own[where, i], probability[j])
    return of_any, of_own


@kernel
def _best_of_other_kinds(group: Ints, kind: Ints, probability: Array) -> Array:
    """The best score in each candidate's group, among the candidates whose kind differs from its own."""
    best, runner_up, best_of_others = np.zeros((3, len(group)), np.float32)
    best_kind = np.full(len(group), -1, np.int64)
    for i, g in enumerate(group):
        if probability[i] > best[g]:
            best[g], best_kind[g] = probability[i], kind[i]
    for i, g in enumerate(group):
        if kind[i] != best_kind[g]:
            runner_up[g] = max(runner_up[g], probability[i])
    for i, g in enumerate(group):
        best_of_others[i] = runner_up[g] if kind[i] == best_kind[g] else best[g]
    return best_of_others
