"""The index follows the warehouse, and no answer depends on its state."""

import shutil

import pytest

from biowarehouse import Warehouse
from biowarehouse.errors import SettingError
from biowarehouse.query.search import cache, indexing
from tests.samples import citation, column, deletion, mesh, pubmed, rows, topical, write

QUERY = "SELECT doc_id, round(score, 9), snippet FROM search_documents('sporulation of endospores', NULL)"


def segments(warehouse):
    return set(warehouse.path.glob("cache/search/*"))


def from_scratch(warehouse, folder):
    copy = shutil.copytree(warehouse.path, folder / "copy", ignore=shutil.ignore_patterns("cache"))
    with Warehouse(copy, progress=False) as fresh:
        return rows(fresh, QUERY)


def test_it_follows_ingests_updates_deletions_and_compaction_without_a_rebuild(corpus, load, tmp_path):
    assert not segments(corpus)
    assert len(rows(corpus, QUERY)) == 40
    (first,) = segments(corpus)

    load({"pubmed26n0002.xml": pubmed(citation(1, "Revised", version=2), citation(99, "Sporulation"), deletion(3))})
    load({"mine.csv": "id,text\n1,Endospores of my own\n"}, "documents")
    assert segments(corpus) == {first}
    found = rows(corpus, QUERY)
    assert {row[0] for row in found} == {"mine:1", "pubmed:99", *(f"pubmed:{n}" for n in range(5, 81, 2))}

    indexed = segments(corpus)
    corpus.compact()
    assert rows(corpus, QUERY) == found == from_scratch(corpus, tmp_path)
    assert segments(corpus) == indexed > {first}


def test_small_segments_are_merged_and_dropped_documents_leave_at_compaction(corpus, load, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_MAX_SMALL_SEGMENTS", 2)
    for name in ("a", "b", "c"):
        load({f"{name}.csv": "id,text\n1,Sporulation\n"}, "documents")
        found = rows(corpus, QUERY)
    assert (len(segments(corpus)), found) == (1, from_scratch(corpus, tmp_path))

    load({"d.csv": "id,text\n1,Endospores\n"}, "documents")
    rows(corpus, QUERY)
    corpus.drop("d")
    (mine := corpus.path / "cache/search/mine").mkdir()
    corpus.compact()
    assert (len(segments(corpus) - {mine}), mine.exists(), rows(corpus, QUERY)) == (1, True, found)


def test_the_size_of_segments_changes_no_answer(corpus, load, tmp_path, monkeypatch):
    load({"more.xml": pubmed(citation(99, "Sporulation"))})
    expected = from_scratch(corpus, tmp_path)
    monkeypatch.setattr(indexing, "SEGMENT_WORDS", 1)
    assert (rows(corpus, QUERY), len(segments(corpus))) == (expected, 2)


@pytest.mark.parametrize("name", ["postings", "passages", "stretches"])
def test_a_damaged_segment_is_made_again(corpus, name):
    expected = rows(corpus, QUERY)
    (file,) = corpus.path.glob(f"cache/search/*/{name}.parquet")
    content = file.read_bytes()
    file.write_bytes(content[:60] + bytes(byte ^ 1 for byte in content[60:70]) + content[70:])

    with Warehouse(corpus.path, progress=False) as reopened:
        assert rows(reopened, QUERY) == expected
    assert not file.exists()


@pytest.mark.parametrize(
    ("name", "whole", "damaged"), [("documents", b"title", b"titmd"), ("postings", b'["', b'["~')], ids=["name", "stem"]
)
def test_a_segment_with_a_damaged_footer_is_made_again(corpus, name, whole, damaged):
    expected = rows(corpus, QUERY)
    (file,) = corpus.path.glob(f"cache/search/*/{name}.parquet")
    content = file.read_bytes()
    at = content.index(whole, len(content) - 8 - int.from_bytes(content[-8:-4], "little"))
    file.write_bytes(content[:at] + damaged + content[at + len(damaged) :])

    with Warehouse(corpus.path, progress=False) as reopened:
        assert rows(reopened, QUERY) == expected
    assert not file.exists()


def test_where_the_cache_cannot_be_written_a_temporary_index_serves(corpus):
    (corpus.path / "cache").write_text("in the way")
    assert len(rows(corpus, QUERY)) == 40


def test_a_search_may_be_a_jobs_condition_or_the_view_of_a_function(corpus):
    where = "doc_id IN (SELECT doc_id FROM search_documents('sporulat*', 5))"
    run = corpus.train("all_corpus", where=where, dim=4, epochs=1, min_count=1)
    assert rows(corpus, "SELECT n_documents, stale FROM runs WHERE run = ?", run) == [(5, False)]

    corpus.subset("spores", query="sporulat*")
    corpus.apply(lambda batch: batch.select("pmid"), "spores", name="listed")
    assert column(corpus, "SELECT pmid FROM listed ORDER BY pmid") == list(range(1, 81, 2))
    with pytest.raises(SettingError, match="Unknown tag"):
        corpus.subset("mistaken", query="spore[xyz]")


def test_a_subset_by_query_follows_later_ingests_and_makes_its_runs_stale(corpus, load):
    assert corpus.subset("spores", query="sporulation endospore") == 40
    assert corpus.subset("indexed", query="Bacteria[mh]") == 40
    for view in ("spores", "indexed"):
        corpus.train(view, name=f"on_{view}", dim=4, epochs=1)
    stale = "SELECT run FROM runs WHERE stale ORDER BY run"

    load({"one.xml": pubmed(citation(98, "Sporulation alone"))})
    assert column(corpus, stale) == []
    load({"both.xml": pubmed(citation(99, "Endospores after sporulating"))})
    assert column(corpus, stale) == ["on_spores"]
    load({"desc2025.xml": mesh([("D001419", "Bacteria", ["B03"], []), ("D001412", "Bacillus", ["B04"], [])])})
    assert column(corpus, stale) == ["on_indexed", "on_spores"]
    with Warehouse(corpus.path, progress=False) as reopened:
        assert rows(reopened, "SELECT count(*), max(pmid) FROM spores") == [(41, 99)]
        assert reopened.status().corpora


def test_the_kept_list_of_searched_documents_follows_ingests_and_survives_damage(corpus, load, monkeypatch):
    monkeypatch.setattr(cache, "_LARGE_SCOPE", 1)

    def n_hits():
        with Warehouse(corpus.path, progress=False) as fresh:
            return len(fresh.search("1900:2100[dp]", None).fetchall())

    assert [n_hits(), n_hits()] == [80, 80]
    load({"more.xml": topical(range(81, 86))})
    assert n_hits() == 85
    (kept := corpus.path / "cache/search/scope.parquet").write_bytes(kept.read_bytes()[40:])
    assert n_hits() == 85


def test_a_table_named_like_a_source_of_species_texts_does_not_add_them_to_searches(corpus, tmp_path):
    corpus.ingest(write(tmp_path, "Bacillus (1423).txt", "Zorblax grows."), "species-texts", name="notes")
    assert not corpus.search("zorblax").fetchall()
    corpus.ingest(write(tmp_path, "notes.csv", "a,b\n1,2\n"), "table", name="notes")
    assert not corpus.search("zorblax").fetchall()
