"""Search: python -m benchmarks.search FOLDER PYTHON [ranking] [similar] [speed] [large]

FOLDER keeps the warehouses. PYTHON has bm25s, PyStemmer and tantivy.
"""

import csv
import json
import shutil
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import scale_inputs
from benchmarks.measure import CORES, DATA, PEERS, ours, timed
from biowarehouse import Warehouse

SCIFACT = DATA / "retrieval/scifact.jsonl.xz"
SHARED = [*DATA.glob("pmc/*.tar.*"), *DATA.glob("pubmed/*.xml.gz"), DATA / "mesh/desc2024.xml.gz"]
COMMANDS = (
    "How do bacteria in biofilms resist treatment with antibiotics?",
    '"biofilm formation"',
    '"quorum sensing" AND vibrio* NOT cholerae',
    '"in the presence of"',
)
N_SENTENCES, N_EXAMPLES = 50, 150


def claims():
    """SciFact's training queries, each with the ids of its relevant abstracts."""
    relevant = defaultdict(set)
    with (DATA / "retrieval/scifact-queries.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            relevant[row["query"]].add(row["id"])
    return relevant


def mean_ndcg(rankings, relevant):
    gains = 1 / np.log2(np.arange(10) + 2)
    return mean(
        sum(gain for gain, found in zip(gains, ranking, strict=False) if found in wanted) / gains[: len(wanted)].sum()
        for ranking, wanted in zip(rankings, relevant, strict=True)
    )


def ranking(folder, python, scratch):
    relevant = claims()
    with Warehouse(folder / "scifact", progress=False) as warehouse:
        warehouse.ingest(SCIFACT, "documents", {"id": "_id"})
        found = [[row[0].partition(":")[2] for row in warehouse.search(query).fetchall()] for query in relevant]
    (scratch / "queries.json").write_text(json.dumps(list(relevant)))
    timed(python, PEERS / "bm25s_search.py", SCIFACT, scratch / "queries.json", scratch / "found.json")
    theirs = mean_ndcg(json.loads((scratch / "found.json").read_text()), relevant.values())
    print(f"nDCG@10 on {len(relevant)} queries: {mean_ndcg(found, relevant.values()):.4f}; bm25s {theirs:.4f}")


def similar(folder, *_):
    """Among the papers with an abstract and major headings: the share of the ten nearest that share one of those."""
    with Warehouse(folder / "shared", progress=False) as warehouse:
        warehouse.ingest(SHARED)
        warehouse.sql("""CREATE TEMP TABLE indexed AS
            SELECT doc_id, concat(title, ' ', abstract) AS text, list(ui) AS headings
            FROM all_corpus JOIN mesh_headings USING (doc_id) WHERE major AND abstract IS NOT NULL GROUP BY ALL""")
        doc_ids, texts, headings = zip(*warehouse.sql("FROM indexed ORDER BY md5(doc_id)").fetchall(), strict=True)
        row_of = {doc_id: row for row, doc_id in enumerate(doc_ids)}
        query = "SELECT doc_id FROM similar(?, 10, 'indexed')"
        found = [[row_of[hit] for (hit,) in warehouse.sql(query, [each]).fetchall()] for each in doc_ids[:N_EXAMPLES]]
    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)
    theirs = np.argsort(-(vectors[:N_EXAMPLES] @ vectors.T).toarray())[:, 1:11]
    for name, nearest in {"similar": found, "cosine of tf-idf": theirs}.items():
        shared = [bool({*headings[row]} & {*headings[hit]}) for row, hits in enumerate(nearest) for hit in hits]
        print(f"{name}: {mean(shared):.3f} of the ten nearest share a major heading, among {len(texts):,} papers")


def build_index(warehouse):
    shutil.rmtree(warehouse / "cache/search", ignore_errors=True)
    timing = ours(warehouse, "search", "biofilm")
    return timing, megabytes(warehouse / "cache/search")


def megabytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def show_index(name, timing, size):
    used = f"{timing.seconds:.1f} s, {timing.cpu_seconds:.1f} CPU-s, {timing.megabytes:.0f} MB"
    print(f"{name}: {used}; {size:.0f} MB on disk")


def show_commands(warehouse):
    for query in COMMANDS:
        print(f"search {query}: {min(ours(warehouse, 'search', query).seconds for _ in range(3)):.2f} s")


def speed(folder, python, scratch):
    """tantivy is handed the passages in a text file. Our time is that of the whole first search."""
    with Warehouse(folder / "shared", progress=False) as warehouse:
        warehouse.ingest(SHARED)
        texts = warehouse.sql("SELECT text FROM passages SEMI JOIN all_corpus USING (doc_id)").fetchall()
        (scratch / "passages.txt").write_text("".join(" ".join(text.split()) + "\n" for (text,) in texts), "utf-8")
        show_index("Index", *build_index(warehouse.path))
        (scratch / "tantivy").mkdir()
        peer = timed(python, PEERS / "tantivy_index.py", scratch / "passages.txt", scratch / "tantivy", CORES)
        show_index("tantivy", peer, megabytes(scratch / "tantivy"))
        for function in ("search", "search_documents"):
            seconds = []
            for sentence in list(claims())[::16][:N_SENTENCES]:
                started = time.perf_counter()
                warehouse.sql(f"FROM {function}(?)", [sentence]).fetchall()
                seconds.append(time.perf_counter() - started)
            print(f"{function}: median {median(seconds):.3f} s, 90% within {np.quantile(seconds, 0.9):.3f} s")
    show_commands(warehouse.path)


def large(folder, *_):
    """Ten copies of the full texts, and 400,000 PubMed records."""
    inputs = [*scale_inputs.make_packages(folder / "in", 10), *scale_inputs.make(folder / "in", 2).pubmed]
    ours(folder / "tenfold", "ingest", *inputs)
    show_index("Index, tenfold", *build_index(folder / "tenfold"))
    show_commands(folder / "tenfold")


SECTIONS = {section.__name__: section for section in (ranking, similar, speed, large)}

if __name__ == "__main__":
    for chosen in sys.argv[3:] or SECTIONS:
        with TemporaryDirectory() as temporary:
            SECTIONS[chosen](Path(sys.argv[1]), sys.argv[2], Path(temporary))
