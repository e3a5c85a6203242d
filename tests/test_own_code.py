"""The user's own functions: in SQL, and applied to a view."""

import os
import sys
import threading
from datetime import date
from importlib.util import find_spec

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from biowarehouse import Warehouse, WarehouseError
from biowarehouse.models.functions.batches import batches
from tests.samples import cli, column, rows, topical, write


def is_even(pmid: int) -> bool:
    return pmid % 2 == 0


def test_a_function_lasts_through_commits_and_jobs_and_can_be_replaced(corpus, load, tmp_path):
    corpus.create_function("is_even", is_even)
    corpus.create_function("shout", lambda texts: pc.utf8_upper(texts), ["VARCHAR"], "VARCHAR", type="arrow")
    corpus.sql("CREATE TABLE loud AS SELECT shout('a') AS text; CREATE VIEW evens AS FROM articles WHERE is_even(pmid)")
    cli(corpus, "ingest", write(tmp_path, "more.xml", topical([82])))
    corpus.compact()
    assert rows(corpus, "SELECT count(*), shout('b'), (FROM loud) FROM evens") == [(41, "B", "A")]
    runs = [corpus.train("evens", dim=4), corpus.train("all_corpus", where="NOT is_even(pmid)", dim=4)]
    runs += column(corpus, "SELECT train('evens', 'glove', {dim: 4})")
    assert rows(corpus, "SELECT n_documents, stale FROM runs ORDER BY started") == [
        (41, False),
        (40, False),
        (41, False),
    ]
    assert corpus.status().corpora["evens"] == 41

    corpus.create_function("is_even", lambda pmid: pmid % 4 == 0, ["BIGINT"], "BOOLEAN")
    assert corpus.train("evens", dim=4) not in runs
    assert rows(corpus, "SELECT n_documents, stale FROM runs ORDER BY started")[-1] == (20, False)
    load({"last.xml": topical([84])})
    assert set(column(corpus, "SELECT stale FROM runs")) == {True}
    with pytest.raises((WarehouseError, duckdb.Error), match="is_even"):
        corpus.subset("broken", sql="FROM articles WHERE is_even(pmid)")


def test_a_function_that_cannot_be_defined_leaves_the_earlier_one(warehouse):
    warehouse.create_function("is_even", is_even)
    with pytest.raises(duckdb.Error):
        warehouse.create_function("is_even", is_even, ["NO SUCH TYPE"], "BOOLEAN")
    assert column(warehouse, "SELECT is_even(2)") == [True]


def test_a_function_means_the_same_to_jobs_as_to_queries(corpus):
    corpus.sql("BEGIN")
    with pytest.raises(WarehouseError, match="COMMIT first"):
        corpus.create_function("is_even", is_even)
    corpus.sql("ROLLBACK")
    with pytest.raises(WarehouseError, match="macro named 'Similarity' exists"):
        corpus.create_function("Similarity", is_even)
    corpus.create_function("is_even", is_even)
    corpus.sql("CREATE MACRO is_even(n) AS n = 7")
    corpus.apply(lambda articles: articles.select("pmid"), "articles", where="is_even(pmid)", name="picked")
    assert rows(corpus, "FROM picked") == rows(corpus, "SELECT pmid FROM articles WHERE is_even(pmid)") == [(7,)]


def count_words(tokens):
    return tokens.group_by("doc_id", maintain_order=True).agg(n=pl.len(), process=pl.lit(os.getpid()))


def test_apply_makes_an_ordinary_run_on_every_core(corpus, load, tmp_path):
    assert corpus.apply(count_words, "tokens", name="counts", workers=2, batch_size=150) == "counts"
    assert rows(corpus, "SELECT doc_id, n FROM counts ORDER BY 1") == rows(
        corpus, "SELECT doc_id, n_words FROM documents ORDER BY 1"
    )
    assert os.getpid() not in column(corpus, "SELECT process FROM counts")
    about = """SELECT model, n_documents, stale, count(*) FROM runs JOIN run_inputs USING (run)
        WHERE run = 'counts' GROUP BY ALL"""
    assert rows(corpus, about) == [("apply", 80, False, 80)]
    corpus.export("counts", tmp_path / "counts.csv")
    assert pl.read_csv(tmp_path / "counts.csv").shape == (80, 5)
    assert corpus.train("counts", dim=4)
    load({"more.xml": topical([81])})
    assert rows(corpus, about) == [("apply", 80, True, 80)]
    assert (corpus.drop("counts"), "counts" in column(corpus, "SHOW TABLES"), corpus.check()) == (
        "run:counts",
        False,
        [],
    )


def test_apply_takes_any_view_and_unites_the_types_of_its_batches(warehouse):
    warehouse.sql("CREATE TABLE numbers AS SELECT range AS n FROM range(6)")

    def halve(frame):
        n = frame["n"][0]
        return pa.table({"n": [n], "half": [None if n == 0 else n // 2 if n % 2 == 0 else n / 2], "tags": [["a"] * n]})

    warehouse.apply(halve, "numbers", where="n < 4", name="halves", batch_size=1, workers=1)
    assert rows(warehouse, "FROM halves") == [(0, None, []), (1, 0.5, ["a"]), (2, 1, ["a"] * 2), (3, 1.5, ["a"] * 3)]
    assert warehouse.apply(lambda frame: frame.lazy().filter(False), "numbers") == "lambda__numbers"
    assert (rows(warehouse, "FROM lambda__numbers"), warehouse.sql("FROM lambda__numbers").columns) == ([], ["n"])
    warehouse.sql("UPDATE numbers SET n = 9 WHERE n = 5")
    assert rows(warehouse, "SELECT run, stale FROM runs ORDER BY 1") == [("halves", False), ("lambda__numbers", True)]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_function_that_raises_names_the_batch_and_leaves_nothing(corpus, workers):
    def fussy(articles):
        if 77 in articles["pmid"]:
            raise ValueError("not this one")
        return articles.select("doc_id")

    with pytest.raises(WarehouseError, match=r"(?s)ValueError: not this one \(in fussy, line.*pubmed:77") as caught:
        corpus.apply(fussy, "articles", name="picked", batch_size=10, workers=workers)
    assert str(caught.value).count("pubmed:") == 10
    assert rows(corpus, "SELECT status, (SELECT count(*) FROM meta.parts WHERE owner = 'run:picked') FROM runs") == [
        ("failed", 0)
    ]
    assert corpus.apply(lambda articles: articles.select("doc_id"), "articles", name="picked") == "picked"


def test_apply_explains_what_it_cannot_do(corpus):
    lock = threading.Lock()
    mistakes = {
        "not NoneType": (lambda frame: None, {}),
        "cannot be sent to other processes": (lambda frame: lock and frame, {"batch_size": 10, "workers": 2}),
        "named 'articles' exists": (count_words, {"name": "articles"}),
        "x holds Python objects": (lambda frame: pl.DataFrame({"x": [object()]}), {}),
        "x holds durations": (lambda frame: pl.select(x=pl.duration(days=1)), {}),
        "x is int64 or list": (
            lambda frame: pa.table({"x": [[1] if 1 in frame["pmid"] else 1]}),
            {"batch_size": 40, "workers": 1},
        ),
        "has no rows": (count_words, {"where": "false"}),
    }
    if not find_spec("pandas"):
        mistakes["pip install pandas"] = (lambda frame: frame.to_pandas(), {})
    for message, (function, options) in mistakes.items():
        with pytest.raises(WarehouseError, match=message):
            corpus.apply(function, "articles", **options)
    corpus.sql("CREATE VIEW waits AS SELECT INTERVAL 1 DAY AS wait")
    with pytest.raises(WarehouseError, match=r"^Polars cannot read a column of the view"):
        corpus.apply(count_words, "waits")
    for retry in (
        lambda: corpus.train("articles", "apply"),
        lambda: corpus.predict(corpus.apply(count_words, "tokens"), "articles"),
    ):
        with pytest.raises(WarehouseError, match="cannot"):
            retry()


def test_the_command_imports_a_function_from_the_working_folder(corpus, tmp_path):
    write(tmp_path, "lab/my_code.py", "def years(articles):\n    return articles.select('doc_id', 'year')\n")
    cli(corpus, "apply", "my_code:years", "--view", "articles", "--name", "a", "--batch-size", 30, cwd=tmp_path / "lab")
    cli(corpus, "apply", f"{tmp_path}/lab/my_code.py:years", "--view", "articles", "--name", "b")
    assert (
        rows(corpus, "FROM a ORDER BY 1")
        == rows(corpus, "FROM b ORDER BY 1")
        == rows(corpus, "SELECT doc_id, year FROM articles ORDER BY 1")
    )
    assert "Cannot import my_code:years" in cli(corpus, "apply", "my_code:years", "--view", "articles", status=1).stderr
    with Warehouse(corpus.path) as elsewhere:
        assert elsewhere.status().runs and "my_code" not in sys.modules


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=6), st.integers(1, 2500))
def test_batches_keep_every_row_in_order_and_each_document_whole(lengths, size):
    ids = [f"d{number}" for number, length in enumerate(lengths) for _ in range(length)]
    with duckdb.connect() as db:
        db.register("given", pa.table({"doc_id": ids, "n": range(len(ids))}))
        cut = list(batches(db, "FROM given", size))
    assert [n for batch in cut for n in batch["n"].to_pylist()] == list(range(len(ids)))
    assert sum(len(batch["doc_id"].unique()) for batch in cut) == len(lengths)
    assert all(len(batch) <= size or len(batch["doc_id"].unique()) == 1 for batch in cut)


def test_a_query_is_written_as_a_workbook_in_which_text_stays_text(warehouse, tmp_path):
    query = """SELECT '=1+1' AS "=a", 1.5 AS b, 12345678901234567 AS c,
        DATE '2024-03-01' AS d, [1, 2] AS e, NULL AS f"""
    for _ in range(2):
        cli(warehouse, "sql", query, "--output", tmp_path / "rows.xlsx")
    sheet = CalamineWorkbook.from_path(tmp_path / "rows.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python() == [
        ["=a", "b", "c", "d", "e", "f"],
        ["=1+1", 1.5, "12345678901234567", date(2024, 3, 1), "[1, 2]", ""],
    ]
    assert "needs a file" in cli(warehouse, "sql", query, "--format", "xlsx", status=1).stderr


def test_a_batch_may_give_a_frame_without_columns(corpus):
    def fives(articles):
        return pl.DataFrame([{"pmid": pmid} for pmid in articles["pmid"] if pmid == 5])

    corpus.apply(fives, "articles", name="fives", batch_size=10, workers=1)
    assert rows(corpus, "FROM fives") == [(5,)]


@pytest.mark.skipif(find_spec("pandas") is not None, reason="needs an installation without pandas")
def test_asking_for_a_pandas_frame_says_how_to_install_pandas(warehouse):
    with pytest.raises(WarehouseError, match="pip install pandas"):
        warehouse.sql("SELECT 1").df()
