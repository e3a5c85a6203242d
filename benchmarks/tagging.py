"""Concept tagging: python -m benchmarks.tagging [accuracy] [microbiology] [speed --oger PYTHON]"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import CORES, DATA, ours
from benchmarks.oger import time_oger
from biowarehouse import Warehouse

GO = "go-2019-01-27"
PUBLISHED = {  # The better craft_f1 of Furrer et al. 2019 and Boguslav et al. 2021.
    "GO_BP": 0.804,
    "GO_CC": 0.776,
    "GO_MF": 0.984,
    "GO_BP+extensions": 0.814,
    "GO_CC+extensions": 0.898,
    "GO_MF+extensions": 0.744,
}
SHOWN = "craft_f1 craft_f1_low craft_f1_high craft_ser exact_f1 macro_f1 token_f1 unseen_recall unseen_macro_recall"
MICROBIOLOGY = {"GO:0009399": "nitrogen fixation", "GO:0009372": "quorum sensing", "GO:0042710": "biofilm formation"}
TERMS = """
SELECT DISTINCT concept_id, regexp_replace(term, '\\s+', ' ', 'g'), namespace, name FROM (
    SELECT *, unnest([name] || [s.text FOR s IN synonyms IF s.scope = 'EXACT']) AS term
    FROM ontology_terms WHERE ontology = ? AND NOT obsolete
) ORDER BY ALL"""


def tagger(warehouse, annotations, folds=0):
    """The run's name, and the seconds that training took. A warehouse that is kept trains each only once."""
    name = warehouse.train("craft_train", "tagger", annotations=annotations, folds=folds)
    return name, warehouse.sql("SELECT seconds FROM runs WHERE run = ?", [name]).fetchall()[0][0]


def scores(warehouse, run, **settings):
    return dict(warehouse.evaluate(run, settings).select("metric, value").fetchall())


def accuracy(warehouse, options):
    columns = [*SHOWN.split(), "n_gold_dropped"]
    print("model", "set", "published", *columns, "cross_validated_craft_f1", "training_seconds", sep="\t")

    def show(model, name, found, *more):
        figures = [PUBLISHED[name], *map(found.get, columns), *more]
        print(model, name, *("" if value is None else round(value, 4) for value in figures), sep="\t", flush=True)

    for name in options.sets:
        run, seconds = tagger(warehouse, name, options.folds)
        validated = scores(warehouse, run)["craft_f1"] if options.folds else None
        show("tagger", name, scores(warehouse, warehouse.predict(run, "craft_test")), validated, round(seconds))
    run = warehouse.train("craft_test", "dictionary", ontology=GO)
    for name in ("GO_BP", "GO_CC"):
        show("dictionary", name, scores(warehouse, run, annotations=name, training_view="craft_train"))


def microbiology(warehouse, options):
    warehouse.ingest(
        [DATA / "pubmed/pmc_citations.xml.gz", DATA / "mesh/desc2024.xml.gz", *(DATA / "pmc").glob("*.tar.*")]
    )
    run = warehouse.predict(tagger(warehouse, "GO_BP", options.folds)[0], "specific_corpus")
    print("concept", "sentences_with_the_name", "of_them_tagged", "all_mentions", sep="\t")
    for concept, name in MICROBIOLOGY.items():
        query = """
            WITH found AS (
                FROM mentions SEMI JOIN (FROM concept_ancestors WHERE ancestor_id = $concept) USING (concept_id)
                WHERE run = $run
            )
            SELECT count(*), count(*) FILTER ((doc_id, sentence) IN (SELECT (doc_id, sentence) FROM found)),
                (SELECT count(*) FROM found)
            FROM sentences SEMI JOIN specific_corpus USING (doc_id) WHERE contains(lower(text), $name)"""
        print(name, *warehouse.sql(query, {"concept": concept, "run": run, "name": name}).fetchall()[0], sep="\t")


def speed(warehouse, options):
    """Whole commands on every core, with results stored. OGER and `dictionary` get GO's names and exact synonyms.

    Each tool first runs untimed on a little text, so that its terms are indexed and its kernels compiled.
    """
    warehouse.ingest(sorted((DATA / "pmc").glob("oa_comm_xml.*")))
    runs = {
        "dictionary": warehouse.train("craft_test", "dictionary", ontology=GO),
        "tagger": tagger(warehouse, "GO_BP")[0],
    }
    warehouse.predict(runs["tagger"], "craft_test")
    peer, size = time_oger(options.oger, warehouse, warehouse.sql(TERMS, [GO]).fetchall())
    times = {"OGER": peer}
    commands = {name: ["predict", run] for name, run in runs.items()}
    commands["dictionary, indexing included"] = ["train", "--model", "dictionary", "--set", f"ontology={GO}"]
    for name, command in commands.items():
        times[name] = ours(warehouse.path, *command, "--view", "all_corpus", "--name", "timed")
        warehouse.drop("timed")
    print(f"{size:,} characters, {CORES} cores")
    print("tool", "seconds", "cpu_seconds", "million_characters_a_second", "times_OGER", sep="\t")
    for name, timing in times.items():
        wall = timing.seconds
        figures = wall, timing.cpu_seconds, size / wall / 1e6, times["OGER"].seconds / wall
        print(name, *(f"{figure:.1f}" for figure in figures), sep="\t")


def main():
    sections = {section.__name__: section for section in (speed, accuracy, microbiology)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="by default all, and speed only with --oger")
    parser.add_argument("--oger", type=Path, metavar="PYTHON", help="the Python of an environment that has OGER")
    parser.add_argument("--sets", nargs="+", default=list(PUBLISHED), choices=PUBLISHED)
    parser.add_argument("--folds", type=int, default=0, help="also cross-validate on the training articles")
    parser.add_argument("--warehouse", type=Path, help="keep the warehouse here, and reuse its runs")
    options = parser.parse_args()
    chosen = options.sections or [name for name in sections if options.oger or name != "speed"]
    if set(chosen) - sections.keys() or ("speed" in chosen and not options.oger):
        parser.error(f"the sections are {', '.join(sections)}; speed needs --oger")
    with (
        TemporaryDirectory() as scratch,
        Warehouse(options.warehouse or Path(scratch, "w"), progress=False) as warehouse,
    ):
        warehouse.ingest([DATA / "craft/craft.tar.xz", DATA / f"go/{GO}.obo.gz"])
        for name in chosen:
            sections[name](warehouse, options)


if __name__ == "__main__":
    main()
