"""Each step at one and at ten times the shared corpus, with PubMed at 200,000 and at 2 million records.

python -m benchmarks.scale FOLDER [texts] [pubmed] [query] [scan] [train] [update] [upkeep]

FOLDER keeps the inputs and the two warehouses, 9 GB in all. A stage needs those before it; the default is all of them.
"""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import scale_inputs
from benchmarks.measure import DATA, Timing

COPIES = (1, 10)
VOCABULARIES = (DATA / "mesh/desc2024.xml.gz", DATA / "go/go-basic-2021-12-15.obo.gz")
FULL_TEXTS = ("--view", "all_corpus", "--where", "has_full_text")
QUERIES = {
    "Count over specific_corpus": "SELECT count(*) FROM specific_corpus",
    "Count over a subset of one's own": "SELECT count(*) FROM bacteria",
    "Full text by PMID": "SELECT document_text(doc_id) FROM articles WHERE pmid = 82001",
    "Abstract by PMID": "SELECT text FROM articles JOIN passages USING (doc_id) WHERE pmid = 123456",
}


def run(warehouse, *arguments):
    """A whole command. Memory is the most that all its processes had resident together, seen ten times a second."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "biowarehouse", "-w", *map(str, [warehouse, *arguments])]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(lambda: (process.communicate(), time.perf_counter())[1])
        while wait([ended], 0.1).not_done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]))
    assert process.returncode == 0, command
    return Timing(ended.result() - started, peak / 1e6)


def show(step, small, large):
    both = "; ".join(f"{side.seconds:.2f} s, {side.megabytes:.0f} MB" for side in (small, large))
    print(f"{step}: {both}; {large.seconds / small.seconds:.1f} times as long", flush=True)


def compare(folder, step, *arguments, repeats=1):
    timings = ([run(folder / f"x{copies}", *arguments) for _ in range(repeats)] for copies in COPIES)
    show(step, *(min(found, key=lambda timing: timing.seconds) for found in timings))


def show_disk(folder, when):
    sizes = (sum(file.stat().st_size for file in (folder / f"x{n}").glob("data/*/*")) / 1e6 for n in COPIES)
    print(f"Disk {when}: {'; '.join(f'{size:.0f} MB' for size in sizes)}", flush=True)


def start_afresh(warehouse):
    shutil.rmtree(warehouse, ignore_errors=True)
    run(warehouse, "ingest", *VOCABULARIES)


def load_texts(folder, inputs):
    for copies in COPIES:
        start_afresh(folder / f"x{copies}")
    show_disk(folder, "with MeSH and GO")
    show("Ingest full texts", *(run(folder / f"x{n}", "ingest", *inputs[n].packages) for n in COPIES))
    show_disk(folder, "with full texts")


def load_pubmed(folder, inputs):
    show("Ingest PubMed", *(run(folder / f"x{n}", "ingest", *inputs[n].pubmed) for n in COPIES))
    show_disk(folder, "with PubMed too")
    for copies in COPIES:
        run(folder / f"x{copies}", "subset", "bacteria", "--mesh", "Bacteria")


def query(folder, _):
    for step, text in QUERIES.items():
        compare(folder, step, "sql", text, repeats=3)


def scan(folder, _):
    compare(folder, "Search", "sql", "FROM search('quorum sensing biofilm')")
    compare(folder, "Status", "status")


def train(folder, _):
    for model in ("word2vec", "glove"):
        compare(folder, model, "train", *FULL_TEXTS, "--model", model, "--set", "epochs=1")
    compare(folder, "dictionary", "train", *FULL_TEXTS, "--model", "dictionary")


def update(folder, inputs):
    """The large warehouse also has to find out whether its runs have gone stale."""
    real = shutil.copy(DATA / "pubmed/pubmed21n1298.xml.gz", folder / "pubmed26n0099.xml.gz")
    for step, file in (("One more update", inputs[10].one_more), ("A real, short update", real)):
        start_afresh(folder / "empty")
        show(f"{step}, empty and at 10", *(run(folder / name, "ingest", file) for name in ("empty", "x10")))


def upkeep(folder, _):
    compare(folder, "Check", "check")
    show_disk(folder, "before compact")
    compare(folder, "Compact", "compact")
    show_disk(folder, "after compact")


STAGES = {
    "texts": load_texts,
    "pubmed": load_pubmed,
    "query": query,
    "scan": scan,
    "train": train,
    "update": update,
    "upkeep": upkeep,
}

if __name__ == "__main__":
    root = Path(sys.argv[1])
    made = {copies: scale_inputs.make(root / "in", copies) for copies in COPIES}
    for stage in sys.argv[2:] or STAGES:
        STAGES[stage](root, made)
