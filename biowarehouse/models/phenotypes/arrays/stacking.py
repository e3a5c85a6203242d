"""Learn from held-out scores how far to trust each signal: first for all traits together, then for each."""

import numpy as np
from scipy.special import expit

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels
from biowarehouse.models.phenotypes.arrays.logistic import fit_logistic
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays

_SHARED_PENALTY, _OWN_PENALTY, _CORRECTING_PENALTY = 10.0, 40.0, 120.0
_LANDMARKS, _LANDMARK_SCALE = 100, 8.0
_MOST_COMPONENTS = 128  # Of all the traits' scores, that correct each. Time grows with the square of this.
_LEAST_SLOPE = 0.1
_MOST_WEIGHT = 50  # In species of a class. Beyond it, common traits would speak for the rare ones.


def stack(parts: Array, hints: Array, labels: Labels) -> Array:
    """Traits by signals: coefficients that turn the parts, then the hints, into log odds less a constant.

    Both are species by traits by signals. The parts add up to a model's score, so they start out trusted
    alike; the hints start at nothing.
    """
    signals = np.concatenate([parts, hints], axis=2)
    scales = np.ones(signals.shape[1:])
    start = np.append(np.ones(parts.shape[2]), np.zeros(hints.shape[2]))
    problems = []
    for trait, column in enumerate(labels.T):
        rows = column != UNKNOWN
        truth, found = column[rows] == 1, signals[rows, trait].astype(np.float64)
        weights = _balancing(truth)
        found -= weights @ found / max(weights.sum(), 1)
        total = found @ start
        spread = np.sqrt(weights @ total**2 / max(weights.sum(), 1)) or 1.0
        line = np.column_stack([np.ones_like(total), total / spread])
        intercept, slope = fit_logistic(line, truth, np.array([0.01, 0.1]), weights)
        scales[trait, : parts.shape[2]] = max(slope, _LEAST_SLOPE) / spread
        found *= scales[trait]
        problems.append(
            (found, truth, weights, intercept + found @ start, _MOST_WEIGHT / max(weights.sum() / 2, _MOST_WEIGHT))
        )

    found, truth, weights, offset = (
        np.concatenate(listed)
        for listed in zip(*((x, y, w * share, at) for x, y, w, at, share in problems), strict=True)
    )
    shared = fit_logistic(found, truth, np.full(len(start), _SHARED_PENALTY), weights, offset)
    penalties = np.append(np.full(len(start), _OWN_PENALTY), 0.01)
    own = [
        fit_logistic(np.column_stack([x, np.ones(len(y))]), y, penalties, w, at + x @ shared)[:-1]
        for x, y, w, at, _ in problems
    ]
    return (start + shared + np.array(own)) * scales


def borrow(scores: Array, labels: Labels) -> tuple[Array, Array]:
    """Correct each trait's log odds by the others': what is marine is not from soil.

    Returns the matrix to multiply scores by, and these scores corrected as if each label had been left out.
    """
    centre, spread = _moments(scores, labels)
    standard = ((scores - centre) / spread)[(labels != UNKNOWN).any(axis=1)].astype(np.float64)
    # Principal components. While all are kept they only rotate the scores, which the penalty does not notice.
    components = np.linalg.eigh(standard.T @ standard)[1][:, -_MOST_COMPONENTS:] / spread[:, None]
    coefficients, corrected = _correct(scores, scores @ components, labels)
    return np.eye(labels.shape[1]) + components @ coefficients, corrected


def fit_landmarks(profiles: Array, scores: Array, labels: Labels) -> tuple[Arrays, Array]:
    """Correct log odds by nearness to some species' profiles: a kind of organism is more than a sum of its traits.

    Returns what `near_landmarks` takes, and the scores corrected as if each label had been left out.
    """
    spread = _moments(profiles, labels)[1] * np.sqrt(profiles.shape[1])
    places = profiles[np.unique(np.linspace(0, len(profiles) - 1, _LANDMARKS).astype(int))]
    # Whitened, so that the penalty is that of kernel ridge regression (Nyström's method).
    sizes, directions = np.linalg.eigh(_nearness(places, places, spread))
    whitening = _LANDMARK_SCALE * directions / np.sqrt(sizes.clip(min=1e-3))
    features = _nearness(profiles, places, spread) @ whitening
    coefficients, corrected = _correct(scores, features, labels)
    return {"places": places, "spread": spread, "weights": whitening @ coefficients}, corrected


def near_landmarks(landmarks: Arrays, profiles: Array) -> Array:
    """Species by traits: what to add to their log odds."""
    return _nearness(profiles, landmarks["places"], landmarks["spread"]) @ landmarks["weights"]


def _nearness(profiles: Array, places: Array, spread: Array) -> Array:
    first, second = (found.astype(np.float64) / spread for found in (profiles, places))
    return np.exp(2 * first @ second.T - (first**2).sum(axis=1)[:, None] - (second**2).sum(axis=1))


def _moments(scores: Array, labels: Labels) -> tuple[Array, Array]:
    tested = scores[(labels != UNKNOWN).any(axis=1)]
    return tested.mean(axis=0), tested.std(axis=0).clip(min=1e-3)


def _correct(scores: Array, features: Array, labels: Labels) -> tuple[Array, Array]:
    """Features by traits: what each adds to the log odds. And the sums, as if each label had been left out."""
    centre = _moments(scores, labels)[0]
    with_intercept = np.column_stack([features - _moments(features, labels)[0], np.ones(len(scores))])
    penalties = np.append(np.full(features.shape[1], _CORRECTING_PENALTY), 0.01)
    added, left_out = np.zeros((features.shape[1], labels.shape[1])), np.zeros(scores.shape)
    for trait, column in enumerate(labels.T):
        rows = column != UNKNOWN
        truth, found, offset = column[rows] == 1, with_intercept[rows], scores[rows, trait] - centre[trait]
        weights = _balancing(truth)
        coefficients = fit_logistic(found, truth, penalties, weights, offset)
        added[:, trait] = coefficients[:-1]
        chance = expit(offset + found @ coefficients)
        stiffness, others = weights * chance * (1 - chance), found[:, :-1]
        curvature = (others.T * stiffness) @ others + np.diag(penalties[:-1])
        leverage = np.sum(others @ np.linalg.inv(curvature) * others, axis=1)
        left_out[rows, trait] = leverage * weights * (chance - truth) / (1 - leverage * stiffness)  # A Newton step.
    return added, scores + features @ added + left_out


def _balancing(truth: Array) -> Array:
    """Weights that make each class count as much as the rarer one, as they do in an AUC."""
    sizes = np.bincount(truth, minlength=2).clip(min=1)
    return sizes.min() / sizes[truth.astype(int)]
