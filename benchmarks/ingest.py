"""Ingest against pubmed_parser, which only parses; and the commands that should feel instant.

python -m benchmarks.ingest PYTHON_WITH_PUBMED_PARSER
"""

import compileall
import shutil
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import biowarehouse
from benchmarks.measure import CORES, DATA, PEERS, ours, report, timed
from biowarehouse.formats.vectors import write_vectors


def best(measure, repeats):
    return min((measure() for _ in range(repeats)), key=lambda timing: timing.seconds)


def compare(python, warehouse, kind, paths, label, cores=CORES):
    def ingest():
        shutil.rmtree(warehouse, ignore_errors=True)
        return ours(warehouse, "ingest", *paths, "--workers", cores)

    report(label, best(ingest, 2), timed(python, PEERS / "pubmed_parser_read.py", kind, cores, *paths))


def main(python, scratch):
    warehouse = scratch / "warehouse"
    compileall.compile_dir(Path(biowarehouse.__file__).parent, quiet=1)  # As pip has done for the peer.
    for package in DATA.glob("pmc/*.tar.*"):
        with tarfile.open(package) as archive:
            archive.extractall(scratch / "jats", filter="data")
    citations = sorted(DATA.glob("pubmed/pubmed*.xml.gz"))
    compare(python, warehouse, "pubmed", citations, "PubMed")
    # The peer can give a file only one core, so it is also tried with the same file for each.
    copies = [shutil.copy(citations[0], scratch / f"pubmed20n{n:04}.xml.gz") for n in range(1, CORES + 1)]
    compare(python, warehouse, "pubmed", copies, "PubMed, a baseline file a core")
    compare(python, warehouse, "jats", [scratch / "jats"], "Unpacked JATS")

    ours(warehouse, "ingest", *DATA.glob("pubmed/*.xml*"), DATA / "mesh/desc2024.xml.gz")
    with (scratch / "million.bin").open("wb") as file:
        random = np.random.default_rng(1)
        batches = (
            ([f"w{n}_{i}" for i in range(50_000)], random.standard_normal((50_000, 100), np.float32)) for n in range(20)
        )
        write_vectors(file, batches, 1_000_000, 100, binary=True)
    loading = ours(warehouse, "ingest", scratch / "million.bin")
    print(f"Ingest a million vectors: {loading.seconds:.1f} s, {loading.megabytes:.0f} MB")
    for label, arguments in {
        "--help": ["--help"],
        "A count over a subset": ["sql", "SELECT count(*) FROM specific_corpus"],
        "Neighbours among a million words": ["sql", "FROM neighbors('million', 'w7_7', 10)"],
    }.items():
        print(f"{label}: {best(lambda arguments=arguments: ours(warehouse, *arguments), 3).seconds:.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
