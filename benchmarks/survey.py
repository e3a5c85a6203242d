"""Time every SQL function, view, Python method and command, to find those that cost more than their work should.

python -m benchmarks.survey FOLDER [demo] [shared] [x10]

FOLDER keeps the warehouses. x10 is the one that benchmarks.scale leaves there. Anything over a second is marked.
"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import DATA, ours
from biowarehouse import Warehouse

LITERATURE = ("pmc/*.tar.*", "pubmed/*.xml.gz", "mesh/desc2024.xml.gz", "go/go-2019-01-27.obo.gz")
OTHERS = ("taxonomy/taxdump.tar.gz", "phenotypes/texts.tar.gz", "phenotypes/labels.tsv.gz", "craft/craft.tar.xz")
SAMPLE = "doc_id IN (SELECT doc_id FROM sample_corpus('specific_corpus', 3000))"
SOME_TRAITS = {"where": "source = 'wikipedia'", "traits": "sporulation,motility"}
RUNS = {  # Under the names that the demo gives its own.
    "micro": lambda w: w.train("specific_corpus", name="micro", where=SAMPLE),
    "taxa": lambda w: w.train("specific_corpus", "taxon-finder", name="taxa", where=SAMPLE),
    "traits": lambda w: w.train("species_texts", "phenotype", name="traits", **SOME_TRAITS),
    "calls": lambda w: w.predict("traits", "species_texts", name="calls", where=SOME_TRAITS["where"]),
    "bp_micro": lambda w: w.train("specific_corpus", "dictionary", name="bp_micro", where=SAMPLE),
}
FUNCTIONS = (
    "FROM neighbors('micro', 'sporulation')",
    "FROM analogy('micro', 'sporulation', 'germination', 'biofilm')",
    "SELECT similarity('micro', 'sporulation', 'germination')",
    "SELECT embed('micro', title) FROM (FROM specific_corpus LIMIT 100)",
    "FROM run_terms('micro', 'biofilm formation')",
    "SELECT split_words('Spores of Bacillus')",
    "FROM search('nitrogenase nodules')",
    "FROM mesh_lookup(['Bacteria'])",
    "SELECT count(*) FROM mesh_subset(['Bacteria'], major_only := true)",
    "SELECT doc_id FROM sample_corpus('all_corpus', 100)",
    "FROM resolve_species(['Bacillus subtilis', '562'])",
    "FROM resolve_taxa(['Bacillus'])",
    "FROM descendants('GO:0008150')",
    "FROM evidence('calls', 'Bacillus subtilis', 'sporulation')",
    "SELECT document_text($document)",
    "FROM sentences WHERE doc_id = $document",
    "FROM tokens WHERE doc_id = $document",
)
COMMANDS = ("models", "status", "check", "sql SELECT/**/1", "evaluate traits", "study pooling --quick --plan")


def show(label, action):
    started = time.perf_counter()
    action()
    seconds = time.perf_counter() - started
    print(f"{seconds:7.2f} s {'*' if seconds > 1 else ' '} {label}", flush=True)


def fill(warehouse, size):
    if size == "demo":
        return show("demo", warehouse.demo)
    patterns = OTHERS + LITERATURE * (size == "shared")
    show("ingest", partial(warehouse.ingest, [path for pattern in patterns for path in DATA.glob(pattern)]))
    done = {run["run"] for run in warehouse.status().runs if run["status"] == "done"}
    for name in (name for name in RUNS if name not in done):
        show(f"make the run {name}", partial(RUNS[name], warehouse))


def survey(warehouse, scratch):
    def fetch(query):
        return warehouse.sql(query.replace("$document", f"'{document}'")).fetchall()

    ((document,),) = warehouse.sql("SELECT max(doc_id) FROM articles WHERE has_full_text").fetchall()
    views = fetch("SELECT view_name FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal ORDER BY 1")
    for query in (*FUNCTIONS, *(f'FROM "{view}" LIMIT 10' for (view,) in views)):
        show(query, partial(fetch, query))
    methods = {
        "subset": lambda: warehouse.subset("surveyed", mesh="Bacteria"),
        "drop": lambda: warehouse.drop("surveyed"),
        "a statement that writes": lambda: warehouse.sql("CREATE OR REPLACE TABLE surveyed_rows AS SELECT 1"),
        "predict for a species": lambda: warehouse.predict("traits", species=["Bacillus subtilis"], name="surveyed"),
        "drop a run": lambda: warehouse.drop("surveyed"),
        "compare": lambda: warehouse.compare("traits", "traits"),
        "keyed_vectors": lambda: warehouse.keyed_vectors("micro"),
        "export vectors": lambda: warehouse.export("micro", scratch / "micro.bin"),
        "export predictions": lambda: warehouse.export("calls", scratch / "calls.xlsx"),
        "export mentions": lambda: warehouse.export("bp_micro", scratch / "mentions.pubtator"),
        "report": lambda: warehouse.report(scratch / "report.html"),
        "notebook display": warehouse._repr_html_,
        "compact": warehouse.compact,
    }
    for label, action in methods.items():
        show(label, action)
    for command in COMMANDS:
        show(f"biowarehouse {command}", partial(ours, warehouse.path, *command.split()))


if __name__ == "__main__":
    for size in sys.argv[2:] or ("demo", "shared", "x10"):
        print(f"\n{size}")
        with Warehouse(Path(sys.argv[1], size), progress=False) as opened, TemporaryDirectory() as folder:
            fill(opened, size)
            survey(opened, Path(folder))
