"""Learn a classifier: for each fold and label, a blend of logistic regression and naive Bayes."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import LogisticRegression

from biowarehouse.models.documents.arrays.classifier import NO_FOLD, Classifier, features, scores_by_fold
from biowarehouse.models.documents.arrays.constants import Constants
from biowarehouse.models.documents.arrays.counts import NO_KEY, STEM_MARK, Counts, hashes_of, look_up
from biowarehouse.models.validation import FOLDS, Array, platt_targets, stratified_folds

# With few examples, held-out scores may by chance fall as the label rises. The order must survive calibration.
_LEAST_SLOPE = 0.01


def copy_groups(keys: Array) -> Array:
    """A number for each document, shared by those that are linked by a key of `Counts.keys`."""
    documents, kinds = np.nonzero(keys != NO_KEY)
    _, firsts, shared = np.unique(keys[documents, kinds], return_index=True, return_inverse=True)
    links = sparse.coo_array((np.ones(len(documents)), (documents, documents[firsts][shared])), (len(keys),) * 2)
    return connected_components(links, directed=False)[1]


def fit(
    read: Counts,
    is_example: Array,
    classes: Array,
    labels: list[str],
    constants: Constants,
    seed: int,
    progress: Callable[[float], None],
) -> Classifier:
    """`classes` has a number for each example. The other documents that were read only show how common terms are."""
    idf = 1 + np.log((1 + len(read.doc_ids)) / (1 + read.document_frequencies().clip(min=1)))
    examples = read.rows(is_example)
    frequencies = examples.document_frequencies()
    n_terms = min(constants.most_terms, constants.most_weights // len(labels), int(np.count_nonzero(frequencies)))
    commonest = np.argsort(-frequencies, kind="stable")[:n_terms]
    weighted = read.hashes[np.sort(commonest)]
    rows = features(examples, idf, weighted, constants.title_weight)

    keys = examples.keys(constants.least_terms_of_a_copy)
    membership = classes[:, None] == np.arange(classes.max() + 1)
    folds = stratified_folds(membership, copy_groups(keys), seed) + 1
    weights = np.zeros((FOLDS + 1, rows.shape[1], len(labels)), np.float32)
    intercepts = np.zeros((FOLDS + 1, len(labels)))
    for fold in range(1, FOLDS + 1):
        learn = partial(_blend, rows[folds != fold], constants)
        for label in range(len(labels)):
            weights[fold, :, label], intercepts[fold, label] = learn(membership[folds != fold, label])
        progress(fold / FOLDS)
    # Unlike a sixth model of all examples, their mean has the scale on which the held-out scores are calibrated.
    weights[NO_FOLD], intercepts[NO_FOLD] = weights[1:].mean(axis=0), intercepts[1:].mean(axis=0)
    held_out = scores_by_fold(rows, folds, weights, intercepts)
    slopes, shifts = np.transpose([_platt(held_out[:, i], membership[:, i]) for i in range(len(labels))])
    weights *= slopes

    documents, kinds = np.nonzero(keys != NO_KEY)
    distinct_keys, firsts = np.unique(keys[documents, kinds], return_index=True)
    order = np.argsort(doc_ids := hashes_of(examples.doc_ids))
    return Classifier(
        labels=labels,
        constants=constants,
        hashes=read.hashes,
        idf=idf,
        weighted=weighted,
        weights=weights,
        intercepts=intercepts * slopes + shifts,
        keys=distinct_keys,
        key_folds=folds[documents[firsts]],
        examples=doc_ids[order],
        example_classes=classes[order],
    )


def telling_words(classifier: Classifier, read: Counts, count: int) -> list[str]:
    """The words that most raise the probability of the first label."""
    words = np.array([not term.endswith(STEM_MARK) for term in read.terms])
    in_text = classifier.weights[NO_FOLD, : len(classifier.weighted), 0]
    weights = look_up(classifier.weighted, in_text, read.hashes[words], 0)
    best = np.argsort(-weights)[:count]
    return list(read.terms[words][best[weights[best] > 0]])


def _blend(rows: sparse.csr_array, constants: Constants, truth: Array) -> tuple[Array, float]:
    """Weights and an intercept. Both sides count equally in each learner, whose scores are scaled to one spread."""
    if truth.all() or not truth.any():
        return np.zeros(rows.shape[1]), 0.0
    regression = LogisticRegression(
        C=constants.inverse_penalty, class_weight="balanced", solver="liblinear", dual=True, tol=0.01, random_state=0
    )
    regression.set_params(max_iter=1000).fit(rows, truth)
    sums = np.array([rows.T @ (side / side.mean() / 2) for side in (truth, ~truth)]) + constants.smoothing
    likelihoods = np.log(sums / sums.sum(axis=1, keepdims=True))
    bayes_share = constants.even_examples / (constants.even_examples + min(truth.sum(), (~truth).sum()))
    logistic, bayes = regression.coef_[0], likelihoods[0] - likelihoods[1]
    logistic_scale, bayes_scale = (
        share / (np.std(rows @ weights) + 1e-9)
        for share, weights in ((1 - bayes_share, logistic), (bayes_share, bayes))
    )
    return logistic_scale * logistic + bayes_scale * bayes, logistic_scale * regression.intercept_[0]


def _platt(scores: Array, truth: Array) -> tuple[float, float]:
    """The slope and shift that turn held-out scores into log odds."""
    mean, spread, targets = scores.mean(), scores.std() + 1e-9, platt_targets(truth)
    # A target between 0 and 1 is one weighted example of each side.
    standardised, sides = np.tile((scores - mean) / spread, 2)[:, None], np.repeat([True, False], len(scores))
    fitted = LogisticRegression(C=100).fit(standardised, sides, np.concatenate([targets, 1 - targets]))
    slope, shift = fitted.coef_[0, 0], fitted.intercept_[0]
    if slope < _LEAST_SLOPE:
        slope, shift = _LEAST_SLOPE, np.log(targets.mean() / (1 - targets.mean()))
    return slope / spread, shift - slope * mean / spread
