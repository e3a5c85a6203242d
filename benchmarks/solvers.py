"""Our forest and SVM solver beside scikit-learn's, in whole commands: python -m benchmarks.solvers WAREHOUSE

WAREHOUSE has the Wikipedia texts, the labels and one run of word vectors, as the one named `shared` that
benchmarks.survey leaves. Each command cross-validates on one core: the forest three traits, and the SVM all.
"""

import sys

from benchmarks.measure import PEERS, timed
from benchmarks.phenotypes import WIKIPEDIA, metric
from biowarehouse import Warehouse

TRAITS = {"forest": "motility,sporulation,shape=coccus", "SVM solver": ""}
COMMANDS = {
    "forest": ("--model", "pooled", "--set", "embedding=micro", "--set", "trees=100"),
    "SVM solver": ("--model", "tfidf-svm"),
}
PROGRAMS = {"ours": ("-m", "biowarehouse"), "scikit-learn's": (PEERS / "sklearn_solvers.py",)}


def train(path, program, options, where, traits):
    """The command's CPU seconds and mean AUC."""
    given = ("--view", "species_texts", "--where", where, "--set", f"traits={traits}", "--set", "threads=1")
    timing = timed(sys.executable, *program, "-w", path, "train", *given, *options, "--name", "timed")
    with Warehouse(path, create=False, progress=False) as warehouse:
        auc = metric(warehouse, "timed", "mean_auc")
        warehouse.drop("timed")
    return timing.cpu_seconds, auc


if __name__ == "__main__":
    for solver, options in COMMANDS.items():
        train(sys.argv[1], PROGRAMS["ours"], options, f"{WIKIPEDIA} AND tax_id % 20 = 0", "motility")  # Compiles.
        for whose, program in PROGRAMS.items():
            seconds, auc = train(sys.argv[1], program, options, WIKIPEDIA, TRAITS[solver])
            print(f"{solver}, {whose}: {seconds:.1f} CPU-seconds, AUC {auc:.4f}", flush=True)
