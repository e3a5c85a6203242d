"""Accuracy, speed and memory of the phenotype models: python -m benchmarks.phenotypes [SECTION...]"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.measure import CORES, DATA, PEERS, ours, report, timed
from biowarehouse import Warehouse
from biowarehouse.text.profiles import thesis

INPUTS = [DATA / "taxonomy/taxdump.tar.gz", DATA / "phenotypes/texts.tar.gz", DATA / "phenotypes/labels.tsv.gz"]
WIKIPEDIA = "source = 'wikipedia'"
BASELINE = "tfidf-svm"
# A row of the table: its model, the view's condition and its settings.
ROWS = {
    BASELINE: ("tfidf-svm", WIKIPEDIA, {}),
    "phenotype": ("phenotype", WIKIPEDIA, {}),
    "taxonomy": ("taxonomy", WIKIPEDIA, {}),
    "no-taxonomy": ("phenotype", WIKIPEDIA, {"taxonomy": "no"}),
    "all-relatives": ("phenotype", WIKIPEDIA, {"relatives": "all"}),
    "both-tfidf-svm": ("tfidf-svm", None, {}),
    "both-phenotype": ("phenotype", None, {}),
}
COPIES = 10


def metric(warehouse, run, name):
    query = "SELECT avg(value) FROM metrics WHERE run = ? AND metric = ? AND fold IS NULL"
    return warehouse.sql(query, [run, name]).fetchall()[0][0]


def confident_precision(warehouse, run):
    query = "SELECT avg((label = precision_of)::INTEGER) FROM phenotype_predictions WHERE run = ? AND precision > 0.8"
    return warehouse.sql(query, [run]).fetchall()[0][0]


def accuracy(warehouse, arguments, _):
    errors = {}
    for name in arguments.rows:
        model, where, settings = ROWS[name]
        for folds in ("species", "genus"):
            runs = [
                warehouse.train("species_texts", model, settings, where=where, folds=folds, seed=seed)
                for seed in arguments.seeds
            ]
            aucs = [metric(warehouse, run, "mean_auc") for run in runs]
            precision = mean(metric(warehouse, run, "mean_average_precision") for run in runs)
            warehouse.evaluate(runs[0])
            line = f"{name}, folds={folds}: AUC {mean(aucs):.4f} ({' '.join(f'{auc:.4f}' for auc in aucs)})"
            line += f", AP {precision:.3f}, calibration error {metric(warehouse, runs[0], 'calibration_error'):.3f}"
            line += f", confident and right {confident_precision(warehouse, runs[0]):.1%}"
            if None not in (lone := [metric(warehouse, run, "mean_lone_auc") for run in runs]):
                line += f", AUC of a lone new species {mean(lone):.4f}"
            if model == BASELINE:
                errors[where, folds] = 1 - mean(aucs)
            elif (where, folds) in errors:
                line += f", {1 - (1 - mean(aucs)) / errors[where, folds]:.1%} less error than {BASELINE}"
            print(line, flush=True)


def speed(warehouse, _, folder):
    """scikit-learn is handed the same folds and terms, ready made, and fits no final model."""
    timings = {}
    for model in (BASELINE, "phenotype"):
        # A first run compiles the kernels.
        warehouse.train("species_texts", model, where=f"{WIKIPEDIA} AND tax_id % 20 = 0", traits="motility")
        train = (
            "train",
            "--view",
            "species_texts",
            "--where",
            WIKIPEDIA,
            "--model",
            model,
            "--name",
            f"timed_{model[0]}",
        )
        timings[model] = ours(warehouse.path, *train)
    words = warehouse.sql(
        f"SELECT tax_id, list(word) FROM species_texts JOIN tokens USING (doc_id) WHERE {WIKIPEDIA} GROUP BY tax_id"
    )
    texts = {tax_id: " ".join(term for word in text for term in thesis(word)) for tax_id, text in words.fetchall()}
    traits = warehouse.sql(
        "SELECT list(tax_id), list(label), list(fold) FROM phenotype_predictions WHERE run = 'timed_t' GROUP BY trait"
    ).fetchall()
    (folder / "rows.json").write_text(json.dumps({"texts": texts, "traits": traits}))
    peer = timed(sys.executable, PEERS / "sklearn_svm.py", folder / "rows.json", folder / "auc.json", CORES)
    theirs = json.loads((folder / "auc.json").read_text())
    for model, timing in timings.items():
        auc = metric(warehouse, f"timed_{model[0]}", "mean_auc")
        report(f"{model}, {len(traits)} traits", timing, peer, f"; AUC {auc:.4f}, peer {theirs:.4f}")
    predicting = ours(warehouse.path, "predict", "timed_p", "--view", "species_texts")
    print(f"predict, every species with a text: {predicting.seconds:.1f} s, {predicting.megabytes:.0f} MB")
    for model in timings:
        warehouse.drop(f"timed_{model[0]}")


def write_copies(warehouse, folder):
    """Ten copies of the taxonomy, the Wikipedia texts and the labels. A tenth of each copy's words are new."""
    offset, chance = 10_000_000, random.Random(1)
    taxa = warehouse.sql("SELECT tax_id, parent_id, rank, name FROM taxa WHERE parent_id IS NOT NULL").fetchall()
    texts = warehouse.sql(
        "SELECT tax_id, string_agg(text, ' ') FROM species_texts JOIN passages USING (doc_id) "
        f"WHERE {WIKIPEDIA} GROUP BY tax_id"
    ).fetchall()
    labels = warehouse.sql("SELECT tax_id, trait, value::INTEGER FROM phenotype_labels").fetchall()
    nodes, names = ["1\t|\t1\t|\tno rank\t|\n"], ["1\t|\troot\t|\t\t|\tscientific name\t|\n"]
    rows = ["tax_id\ttrait\tvalue\n"]
    (folder / "wikipedia").mkdir(parents=True)
    for copy in range(COPIES):
        shift, mark = copy * offset, chr(ord("a") + copy)
        nodes += [f"{i + shift}\t|\t{parent + shift * (parent > 1)}\t|\t{rank}\t|\n" for i, parent, rank, _ in taxa]
        names += [f"{i + shift}\t|\t{mark}{name}\t|\t\t|\tscientific name\t|\n" for i, _, _, name in taxa]
        rows += [f"{i + shift}\t{trait}\t{value}\n" for i, trait, value in labels]
        for tax_id, text in texts:
            words = [mark + word if chance.random() < 0.1 else word for word in text.split()]
            (folder / "wikipedia" / f"Copy ({tax_id + shift}).txt").write_text(" ".join(words), "utf-8")
    for name, lines in {"nodes.dmp": nodes, "names.dmp": names, "labels.tsv": rows}.items():
        (folder / name).write_text("".join(lines), "utf-8")


def resident_megabytes(pid):
    """Of a process and its children together."""
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True, check=True)
    processes = [map(int, line.split()) for line in listed.stdout.splitlines()]
    return sum(size for own, parent, size in processes if pid in (own, parent)) / 1024


def memory(warehouse, _, folder):
    write_copies(warehouse, folder / "copies")
    ours(folder / "large", "ingest", folder / "copies")
    train = ["-w", folder / "large", "train", "--view", "species_texts", "--model", "phenotype", "--name", "large"]
    peak = 0
    with subprocess.Popen([sys.executable, "-m", "biowarehouse", *train]) as process:
        while process.poll() is None:
            peak = max(peak, resident_megabytes(process.pid))
            time.sleep(0.25)
    with Warehouse(folder / "large") as large:
        ((count,),) = large.sql("SELECT count(DISTINCT tax_id) FROM phenotype_predictions").fetchall()
    print(f"phenotype, {count:,} labelled species, {CORES} cores: at most {peak:,.0f} MB in all its processes")


SECTIONS = {"accuracy": accuracy, "speed": speed, "memory": memory}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; default: all")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="of the accuracy table")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--warehouse", type=Path, help="keep the runs here, and reuse those already made")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"unknown section {unknown.pop()!r}")
    with TemporaryDirectory() as name, Warehouse(arguments.warehouse or Path(name, "w"), progress=False) as warehouse:
        warehouse.ingest(INPUTS)
        for section in arguments.sections or SECTIONS:
            SECTIONS[section](warehouse, arguments, Path(name))


if __name__ == "__main__":
    main()
