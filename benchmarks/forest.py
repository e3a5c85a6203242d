"""The random forest of `pooled` beside scikit-learn's, on one core: python -m benchmarks.forest WAREHOUSE

WAREHOUSE is the one named `shared` that benchmarks.survey leaves. Each forest learns every trait from half of the
species' pooled vectors, and scores the rest.
"""

import sys
import time
from itertools import groupby
from operator import itemgetter

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from biowarehouse import Warehouse
from biowarehouse.models.phenotypes.arrays.forest import Binned
from biowarehouse.models.phenotypes.arrays.kernels import sum_leaves

TREES = 100
LABELLED = """
SELECT trait, label, vector
FROM phenotype_predictions JOIN species_texts USING (tax_id) JOIN document_embeddings USING (run, doc_id)
WHERE run = ? ORDER BY trait, md5(doc_id)"""


def ours(vectors, truth, tested):
    return sum_leaves(**Binned(vectors).grow(np.arange(len(truth)), truth, TREES, 1), vectors=tested)


def peer(vectors, truth, tested):
    return RandomForestClassifier(TREES, random_state=1).fit(vectors, truth).predict_proba(tested)[:, 1]


if __name__ == "__main__":
    with Warehouse(sys.argv[1], create=False) as warehouse:
        settings = {"embedding": "micro", "trees": 10, "folds": "none"}
        run = warehouse.train("species_texts", "pooled", settings, where="source = 'wikipedia'")
        labelled = warehouse.sql(LABELLED, [run]).fetchall()
    ours(np.eye(2, dtype=np.float32), np.array([True, False]), np.eye(2, dtype=np.float32))  # Loads the kernels.
    found = {ours: [], peer: []}
    for _, rows in groupby(labelled, itemgetter(0)):
        _, labels, listed = zip(*rows, strict=True)
        truth, vectors = np.array(labels), np.array(listed, np.float32)
        for forest, figures in found.items():
            started = time.process_time()
            scores = forest(vectors[::2], truth[::2], vectors[1::2].copy())
            figures.append((time.process_time() - started, roc_auc_score(truth[1::2], scores)))
    (mine, my_auc), (theirs, their_auc) = (np.mean(figures, axis=0) for figures in found.values())
    print(f"{len(found[ours])} traits; a forest of {TREES} trees: {mine:.2f} s, AUC {my_auc:.4f}; ", end="")
    print(f"peer {theirs:.2f} s, AUC {their_auc:.4f}; {theirs / mine:.1f} times as fast")
