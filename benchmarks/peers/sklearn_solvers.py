"""The `biowarehouse` command, with scikit-learn's forest and linear SVM in place of ours. It needs threads=1.

The forests stay in memory, so the peer is spared the time to save them, and its runs cannot predict.
"""

import runpy

import numpy as np
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import LinearSVC

from biowarehouse.models.phenotypes.arrays import classifiers, linear_svm
from biowarehouse.models.validation import FOLDS

FORESTS = []


def fit_forest(vectors, truth, folds, settings):
    def grow(rows, n_trees):
        FORESTS.append(RandomForestClassifier(n_trees, random_state=settings.seed).fit(vectors[rows], truth[rows]))
        return {"number": np.array(len(FORESTS) - 1)}

    held_out = np.full(len(truth), np.nan)
    for fold in np.unique(folds):
        held_out[folds == fold] = score_forest(grow(folds != fold, settings.trees // FOLDS), vectors[folds == fold])
    return grow(slice(None), settings.trees), held_out


def score_forest(model, vectors):
    return logit(0.01 + 0.98 * FORESTS[model["number"]].predict_proba(vectors)[:, 1])


def cost_path(features, truth, rows, costs, tolerance):
    """With our tolerance, which is looser than scikit-learn's default."""
    chosen = features[rows]
    for cost in costs:
        svm = LinearSVC(C=cost, tol=tolerance, random_state=1).fit(chosen, truth[rows])
        yield np.append(svm.coef_[0], svm.intercept_)


if __name__ == "__main__":
    classifiers.CLASSIFIERS["forest"] = classifiers.Classifier(fit_forest, score_forest)
    linear_svm.cost_path = cost_path
    runpy.run_module("biowarehouse", run_name="__main__")
