"""The SQL functions name the nearest valid values, rather than give nothing, in any client and any outer query."""

import shutil
from pathlib import Path

import duckdb
import pytest

pytestmark = pytest.mark.xdist_group("demo")

MISTAKES = {
    "evidence('calls', 'Bacillus cereus', 'spore')": "no trait 'spore'. Nearest: sporulation",
    "evidence('calls', 'Bacillus cerus', 'sporulation')": "species 'Bacillus cerus'.* Nearest: Bacillus cereus",
    "evidence('calls', 9606, 'sporulation')": "no prediction for the species '9606'",
    "evidence('cals', 1396, 'sporulation')": "No run named 'cals'.* Nearest: calls",
    "evidence('micro', 1396, 'sporulation')": "its model is word2vec. Nearest",
    "descendants('biofilm formation')": "Nearest: GO:0042710",
    "neighbors('micr', 'sporulation')": "No run named 'micr'.* Nearest: micro",
    "neighbors('micro', 'sporulaton')": "no vector for 'sporulaton'.* Nearest: sporulation",
    "analogy('micro', 'sporulation', 'endospores', 'chemotaxys')": "Nearest: chemotaxis",
    "run_terms('traits', 'zebra')": "its model is phenotype. Nearest: micro",
    "mesh_lookup(['Bacteria', 'Bacterya'])": "Nearest: Bacteria",
    "mesh_subset(['Bacteria', 'Bacterya'])": "Nearest: Bacteria",
    "sample_corpus('all_corpu', 3)": "all_corpus",
    "sample_corpus('all_corpus', 0.1)": "Give their number",
    "search('?')": "no word to search for",
    "(FROM (SELECT embed('micr', 'zebra') AS e) WHERE e IS NULL)": "Nearest: micro",
    "(FROM (SELECT similarity('calls', title, 'coat') AS e FROM articles) WHERE e IS NULL)": "Nearest: micro",
    "(FROM (SELECT document_text('900000001') AS e) WHERE e IS NULL)": "Nearest: .*pubmed:900000001",
}
OUTER_QUERIES = ("SELECT count(*) FROM {}", "FROM {} LIMIT 1", "SELECT 1 FROM (FROM {}) WHERE #1::VARCHAR LIKE '%'")


@pytest.fixture(scope="module")
def client(demo, tmp_path_factory):
    copy = shutil.copytree(demo, tmp_path_factory.mktemp("plain") / "warehouse")
    with duckdb.connect(copy / "warehouse.duckdb", read_only=True) as db:
        yield db


@pytest.mark.parametrize("call", MISTAKES)
def test_a_mistake_is_an_error_with_the_nearest_values(client, call):
    for query in OUTER_QUERIES:
        with pytest.raises(duckdb.Error, match=MISTAKES[call]):
            client.sql(query.format(call)).fetchall()


def test_an_empty_warehouse_says_what_is_missing(warehouse):
    remedies = {
        "neighbors('v', 'spore')": "train word2vec",
        "(FROM (SELECT embed('v', 'spore') AS e) WHERE e IS NULL)": "train word2vec",
        "evidence('calls', 1423, 'sporulation')": "train the model phenotype",
        "descendants('GO:0042710')": "No ontology is loaded",
        "mesh_subset('Bacteria')": "No MeSH is loaded",
    }
    for call, remedy in remedies.items():
        with pytest.raises(duckdb.Error, match=remedy):
            warehouse.sql(f"SELECT count(*) FROM {call}").fetchall()


def test_columns_may_hold_nulls_and_words_without_a_vector(client):
    words = "(VALUES ('sporulation'), ('zebra'), (NULL)) AS given (word)"
    query = f"SELECT similarity('micro', word, 'coat') IS NULL, embed('micro', word) IS NULL FROM {words} ORDER BY word"
    assert client.sql(query).fetchall() == [(False, False), (True, True), (True, True)]
    assert client.sql("SELECT document_text(NULL), embed(NULL, 'coat')").fetchall() == [(None, None)]


def test_no_view_or_macro_calls_if():
    """DuckDB 2 stores a call of `if` in a way that a 1.4 client cannot run."""
    files = [file for folder in ("views", "macros") for file in Path(__file__).parents[1].glob(f"sql/{folder}/*.sql")]
    assert [file.name for file in files if " if(" in file.read_text("utf-8").replace("(if(", " if(")] == []
