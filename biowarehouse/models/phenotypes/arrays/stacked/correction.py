"""What stages 5 and 6 share: a ridge logistic regression that adds a correction to held-out log odds."""

import numpy as np
from scipy.special import expit

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels, has_label
from biowarehouse.models.phenotypes.arrays.logistic import INTERCEPT_PENALTY, balanced_weights, fit_logistic
from biowarehouse.models.phenotypes.arrays.species import Array


def mean_and_spread(values: Array, labels: Labels) -> tuple[Array, Array]:
    """Each column's mean and standard deviation among the labelled species."""
    of_labelled = values[has_label(labels)]
    return of_labelled.mean(axis=0), of_labelled.std(axis=0).clip(min=1e-3)


def fit_correction(scores: Array, features: Array, labels: Labels, penalty: float) -> tuple[Array, Array]:
    """The coefficients (features by traits), and the corrected scores.

    Each score is corrected as if its own label had been left out, so that later stages can learn from it. One Newton
    step from the full fit approximates that.
    """
    mean_scores, _ = mean_and_spread(scores, labels)
    mean_features, _ = mean_and_spread(features, labels)
    with_intercept = np.column_stack([features - mean_features, np.ones(len(scores))])
    penalties = np.append(np.full(features.shape[1], penalty), INTERCEPT_PENALTY)
    coefficients, leave_one_out = np.zeros((features.shape[1], labels.shape[1])), np.zeros(scores.shape)
    for trait, column in enumerate(labels.T):
        rows = column != UNKNOWN
        truth, design, offset = column[rows] == 1, with_intercept[rows], scores[rows, trait] - mean_scores[trait]
        weights = balanced_weights(truth)
        fitted = fit_logistic(design, truth, penalties, weights, offset)
        coefficients[:, trait] = fitted[:-1]

        probability = expit(offset + design @ fitted)
        curvature, centred = weights * probability * (1 - probability), design[:, :-1]
        hessian = (centred.T * curvature) @ centred + np.diag(penalties[:-1])
        leverage = np.sum(centred @ np.linalg.inv(hessian) * centred, axis=1)
        leave_one_out[rows, trait] = leverage * weights * (probability - truth) / (1 - leverage * curvature)
    return coefficients, scores + features @ coefficients + leave_one_out
