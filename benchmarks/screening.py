"""Screening for systematic reviews, with a fifth labelled: python -m benchmarks.screening [accuracy|speed]"""

import csv
import lzma
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split

from benchmarks.measure import DATA, PEERS, ours, report, timed
from benchmarks.peers.sklearn_screening import FEATURES, LEARNERS, tfidf
from biowarehouse import Warehouse
from biowarehouse.models.validation import calibration_error

SEEDS = range(100, 120)  # The classifier's constants were chosen on seeds below 12.


def reviews():
    """Each review's name, its papers, and which of them it included."""
    for path in sorted(DATA.glob("screening/*.csv.xz")):
        with lzma.open(path, "rt", encoding="utf-8", errors="replace", newline="") as file:
            rows = list(csv.DictReader(file))
        papers = [{"id": f"p{i}", "title": row["title"], "abstract": row["abstract"]} for i, row in enumerate(rows)]
        included = np.array([row.get("included", row.get("label_included")) == "1" for row in rows])
        yield path.name.removesuffix(".csv.xz"), papers, included


def split(included, seed):
    return train_test_split(np.arange(len(included)), train_size=0.2, stratify=included, random_state=seed)


def write_sheet(path, papers, included, seeds):
    """`seeds` has a seed for each column of labels, by its name."""
    known = {name: set(split(included, seed)[0]) for name, seed in seeds.items()}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*papers[0], *seeds])
        writer.writeheader()
        for i, paper in enumerate(papers):
            writer.writerow(paper | {name: int(included[i]) for name, rows in known.items() if i in rows})
    return path


def our_probabilities(warehouse, view, label, n_papers):
    """A paper that gets no answer comes last."""
    run = warehouse.train(view, "classifier", label=label)
    probabilities = np.zeros(n_papers)
    answers = "SELECT regexp_extract(doc_id, '\\d+$')::INTEGER, probability FROM document_predictions WHERE run = ?"
    for number, probability in warehouse.sql(answers, [run]).fetchall():
        probabilities[number] = probability
    return probabilities


def accuracy(scratch):
    for name, papers, included in reviews():
        sheet = write_sheet(scratch / "sheet.csv", papers, included, {f"seed_{seed}": seed for seed in SEEDS})
        matrices = {features: tfidf(papers, features) for features in FEATURES}
        mine, errors, peers = [], [], defaultdict(list)
        with Warehouse(scratch / name, progress=False) as warehouse:
            warehouse.ingest(sheet, "documents", name="papers")
            for seed in SEEDS:
                known, new = split(included, seed)
                probabilities = our_probabilities(warehouse, "papers", f"seed_{seed}", len(papers))[new]
                mine.append(average_precision_score(included[new], probabilities))
                errors.append(calibration_error(probabilities, included[new]))
                for features, matrix in matrices.items():
                    for learner, score in LEARNERS.items():
                        scores = score(matrix[known], included[known], matrix[new])
                        peers[learner, features].append(average_precision_score(included[new], scores))
        print(f"{name}: average precision {np.mean(mine):.3f}, calibration error {np.mean(errors):.3f}")
        for kind in ("naive Bayes", "SVM"):
            best = max((peer for peer in peers if peer[0].startswith(kind)), key=lambda peer: np.mean(peers[peer]))
            gains = np.subtract(mine, peers[best])
            error = gains.std(ddof=1) / np.sqrt(len(gains))
            print(
                f"  {', '.join(best)}: {np.mean(peers[best]):.3f}; gain {gains.mean():+.3f} ± {error:.3f}", flush=True
            )


def speed(scratch):
    for name, papers, included in reviews():
        sheet = write_sheet(scratch / "sheet.csv", papers, included, {"label": SEEDS[0]})
        loading = ours(scratch / f"timed_{name}", "ingest", sheet, "--as", "documents", "--name", "papers")
        training = ours(scratch / f"timed_{name}", "train", "--view", "papers", "--model", "classifier")
        peer = timed(sys.executable, PEERS / "sklearn_screening.py", sheet, scratch / "ranked.csv")
        report(name, training, peer, f"; the ingest before it took {loading.seconds:.1f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for section in sys.argv[1:] or ["accuracy", "speed"]:
            {"accuracy": accuracy, "speed": speed}[section](Path(folder))
