"""Screening with scikit-learn: python sklearn_screening.py SHEET.csv OUTPUT.csv

SHEET has the columns id, title, abstract and label, which is empty for the papers to rank.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

ASREVIEW_ALPHA = 3.822

FEATURES = {
    "default tf-idf": {},
    "stop words": {"stop_words": "english"},
    "stop words, sublinear": {"stop_words": "english", "sublinear_tf": True},
}


def naive_bayes(known, labels, new, alpha=1.0, weights=None):
    return MultinomialNB(alpha=alpha).fit(known, labels, weights).predict_joint_log_proba(new) @ [-1, 1]


def balanced_bayes(known, labels, new):
    return naive_bayes(known, labels, new, ASREVIEW_ALPHA, compute_sample_weight("balanced", labels))


def svm(known, labels, new, **settings):
    return LinearSVC(random_state=0, **settings).fit(known, labels).decision_function(new)


LEARNERS = {
    "naive Bayes, defaults": naive_bayes,
    "naive Bayes, balanced": balanced_bayes,
    "SVM, defaults": svm,
    "SVM, balanced": lambda *data: svm(*data, class_weight="balanced"),
    "SVM, balanced, C 0.1": lambda *data: svm(*data, class_weight="balanced", C=0.1),
}


def tfidf(papers, features):
    return TfidfVectorizer(**FEATURES[features]).fit_transform(f"{p['title']} {p['abstract']}" for p in papers)


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
        papers = list(csv.DictReader(file))
    matrix, labels = tfidf(papers, "stop words"), np.array([paper["label"] for paper in papers])
    scores = balanced_bayes(matrix[labels != ""], labels[labels != ""] == "1", matrix)
    with Path(sys.argv[2]).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows((papers[row]["id"], scores[row]) for row in np.argsort(-scores))
