"""The thesis's baseline in scikit-learn: python sklearn_svm.py ROWS.json OUTPUT.json CORES

ROWS has each species' text and, for each trait, its labelled species with their labels and folds.
"""

import json
import sys
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC


def mean_auc(texts, labels, folds):
    texts, labels, folds, found = np.array(texts, object), np.array(labels), np.array(folds), []
    for fold in np.unique(folds):
        tested, tfidf = folds == fold, TfidfVectorizer(token_pattern=r"\S+")
        search = GridSearchCV(LinearSVC(), {"C": 2.0 ** np.arange(-15, 6)}, scoring="roc_auc", cv=5)
        search.fit(tfidf.fit_transform(texts[~tested]), labels[~tested])
        found.append(roc_auc_score(labels[tested], search.decision_function(tfidf.transform(texts[tested]))))
    return np.mean(found)


if __name__ == "__main__":
    given = json.loads(Path(sys.argv[1]).read_text())
    # A trait a core is faster than GridSearchCV's own n_jobs, since each fit takes milliseconds.
    aucs = Parallel(int(sys.argv[3]))(
        delayed(mean_auc)([given["texts"][str(tax_id)] for tax_id in tax_ids], labels, folds)
        for tax_ids, labels, folds in given["traits"]
    )
    Path(sys.argv[2]).write_text(json.dumps(np.mean(aucs)))
