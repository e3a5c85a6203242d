"""taxon-finder with the full taxonomy: python -m benchmarks.taxa FOLDER [PYTHON]

It is scored on S1000. With a Python that has OGER, it is also timed against that.
"""

import sys
import tarfile
from pathlib import Path

from benchmarks.measure import DATA, ours, report
from benchmarks.oger import time_oger
from biowarehouse import Warehouse

# The names of the taxa that ours looks for, strains included.
TERMS = """SELECT DISTINCT tax_id::VARCHAR, label, rank, label FROM stored.taxon_lexicon WHERE head NOT LIKE '% %'
    UNION SELECT tax_id::VARCHAR, name, rank, name FROM taxa WHERE tax_id IN (
        SELECT tax_id FROM stored.taxon_lexicon WHERE head LIKE 'strain %'
    )"""
FIGURES = "SELECT metric, round(value, 3) AS value FROM metrics WHERE run = ? AND metric SIMILAR TO ? ORDER BY 1"


def accuracy(warehouse, folder):
    with tarfile.open(DATA / "species/s1000.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    for split in ("train", "dev"):
        warehouse.ingest(folder / "s1000" / split, name=f"s1000_{split}")
        run = warehouse.train(f"s1000_{split}", "taxon-finder", most_passages=0)
        warehouse.evaluate(run, annotations=f"s1000_{split}")
        print(split, warehouse.sql(FIGURES, [run, "species.*_f1.*|.*_f1"]).fetchall())
        warehouse.drop(run)


def speed(warehouse, python):
    """Whole commands on every core, with results stored. The peer makes no texts for species."""
    warehouse.ingest(sorted((DATA / "pmc").glob("oa_comm_xml.*")))
    terms = warehouse.sql(TERMS).fetchall()
    peer, size = time_oger(python, warehouse, terms)
    print(f"{size:,} characters, {len(terms):,} names")
    for what, most_passages in (("Mentions", 0), ("Mentions and species' texts", 200)):
        options = ["--model", "taxon-finder", "--set", f"most_passages={most_passages}", "--name", "timed"]
        report(what, ours(warehouse.path, "train", "--view", "all_corpus", *options), peer)
        warehouse.drop("timed")


if __name__ == "__main__":
    with Warehouse(Path(sys.argv[1], "taxa"), progress=False) as opened:
        opened.ingest(DATA / "taxonomy/taxdump-full.tar.xz")
        accuracy(opened, Path(sys.argv[1]))
        if sys.argv[2:]:
            speed(opened, sys.argv[2])
