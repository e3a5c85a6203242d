"""What a commit works out: which records are in force, what subsets hold, and which runs are stale."""

import random
import shutil

from biowarehouse import Warehouse
from biowarehouse.runs.job import Job
from biowarehouse.store.storage_rules import storage_rules
from tests.samples import article, citation, column, contents, deletion, mesh, pubmed, rows, write


def titles(warehouse):
    return column(warehouse, "SELECT text FROM passages ORDER BY doc_id")


def test_a_baseline_replaces_earlier_years_once_it_is_whole(warehouse, load):
    old = pubmed(citation(1, "Old", version=2), citation(2, "Lacking"), citation(3, "Old too"))
    load({"pubmed25n0001.xml": old, "mine.xml": pubmed(citation(4, "Fetched"))})
    load({"pubmed26n0001.xml": pubmed(citation(3, "Draft")), "pubmed26n0003.xml": pubmed(citation(3), deletion(9))})
    assert titles(warehouse) == ["Old", "Lacking", "A title", "Fetched"]
    warehouse.compact()  # Every record of the new year's first file is out of date by now.
    load({"pubmed26n0002.xml": pubmed(citation(1, "New"))})
    assert titles(warehouse) == ["New", "A title", "Fetched"]
    warehouse.compact()
    load({"again/pubmed25n0001.xml": old + "\n"})
    assert titles(warehouse) == ["New", "A title", "Fetched"]


def test_files_one_at_a_time_give_the_tables_that_they_give_together(warehouse, load, blank, tmp_path, monkeypatch):
    rng = random.Random(1)

    def record(pmid):
        ids = {"doi": f"10.1/{pmid // 2}", "pmc": f"PMC{pmid}"}
        heading = rng.choice(["D001412", "*D001412", "D010944"])
        ids = dict(rng.sample(list(ids.items()), rng.randrange(3)))
        return citation(pmid, f"Title {rng.random()}", version=rng.choice([1, 1, 2]), mesh=[heading], **ids)

    files = {
        f"pubmed25n{n:04}.xml": pubmed(*map(record, rng.choices(range(1, 30), k=15)), deletion(rng.randrange(1, 30)))
        for n in rng.sample(range(1, 6), 5)
    }
    texts = {f"{n}.xml": article(pmc=n) if n % 2 else article(doi=f"10.1/{n}") for n in range(1, 12)}
    load({"desc2024.xml": mesh()} | texts)
    monkeypatch.setitem(storage_rules().compaction.max_small_parts, "records", 3)
    monkeypatch.setitem(storage_rules().compaction.max_small_parts, "indexed_terms", 2)
    for name, text in files.items():
        load({name: text})
    assert column(warehouse, "SELECT count(*) <= 3 FROM meta.parts WHERE table_name = 'records'") == [True]

    tables = ("articles", "passages", "specific_corpus", "mesh_subset('Bacteria', major_only := true)")
    with Warehouse(shutil.copytree(blank, tmp_path / "together"), progress=False) as together:
        together.ingest([write(tmp_path, *file) for file in ({"desc2024.xml": mesh()} | texts | files).items()])
        expected = contents(together, tables)
    assert contents(warehouse, tables) == expected
    warehouse.compact()
    assert contents(warehouse, tables) == expected
    by_headings = "FROM articles WHERE doc_id IN (SELECT doc_id FROM mesh_headings WHERE ui = 'D001412') ORDER BY ALL"
    assert rows(warehouse, by_headings) == expected["specific_corpus"] != []


def test_a_run_goes_stale_through_views_and_macros_of_any_table(corpus, load):
    load({"picked.csv": "pmid\n1\n2\n"}, "table")
    corpus.sql(
        "CREATE MACRO is_picked(n) AS n IN (FROM Picked); CREATE VIEW mine AS FROM articles WHERE is_picked(pmid)"
    )
    corpus.train("mine", dim=4)
    load({"picked.csv": "pmid\n1\n3\n"}, "table")
    assert column(corpus, "SELECT stale FROM runs") == [True]
    load({"picked.csv": "pmid\n1\n2\n"}, "table")
    assert column(corpus, "SELECT stale FROM runs") == [False]


def test_a_run_is_stale_if_its_view_changed_while_it_ran(corpus, load, monkeypatch):
    monkeypatch.setattr(Job, "record_losses", lambda *_: load({"more.xml": pubmed(citation(81))}))
    corpus.train("all_corpus", dim=4)
    assert column(corpus, "SELECT stale FROM runs") == [True]
