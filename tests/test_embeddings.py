import json

import duckdb
import numpy as np
import pytest
from gensim.models import KeyedVectors

from biowarehouse import IngestError, Warehouse, WarehouseError
from biowarehouse.errors import SettingError
from tests.samples import TOPICS, column, rows, topical, write

SMALL = {"dim": 16, "sample": 0, "epochs": 10}


def vectors(warehouse, run):
    return rows(warehouse, "SELECT word, vector FROM embeddings WHERE run = ? ORDER BY rank", run)


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("word2vec", SMALL),
        ("word2vec", SMALL | {"mode": "cbow"}),
        ("word2vec", SMALL | {"loss": "hierarchical"}),
        ("glove", {"dim": 16, "epochs": 50}),
    ],
)
def test_neighbours_share_a_topic(corpus, model, settings):
    run = corpus.train("all_corpus", model, settings, threads=1)
    assert set(column(corpus, "SELECT form FROM neighbors(?, 'sporulation', 5)", run)) == set(TOPICS[0][1:])
    assert column(corpus, "SELECT count(*) FROM metrics WHERE metric = 'loss'") == [settings["epochs"]]


def test_a_run_records_what_it_read_and_turns_stale(corpus, load):
    corpus.train("specific_corpus", name="v", where="pmid < 200", dim=8)
    ((settings, versions, seconds),) = rows(corpus, "SELECT settings, versions, seconds FROM runs")
    assert (json.loads(settings)["window"], "numba" in json.loads(versions), seconds > 0) == (5, True, True)
    assert column(corpus, "SELECT doc_id FROM run_inputs") == column(
        corpus, "SELECT doc_id FROM specific_corpus ORDER BY 1"
    )
    assert rows(corpus, "SELECT word, count FROM embeddings ORDER BY 1") == rows(
        corpus,
        "SELECT lower(word), count(*) FROM tokens SEMI JOIN specific_corpus USING (doc_id) "
        "WHERE word NOT IN ('The', '12', '.') GROUP BY 1 ORDER BY 1",
    )
    load({"elsewhere.xml": topical([82, 201])})
    assert column(corpus, "SELECT stale FROM runs") == [False]
    load({"pubmed26n0001.xml": topical([1], sentences=3)})
    assert column(corpus, "SELECT stale FROM runs") == [True]


def test_a_view_changed_by_another_client_makes_its_run_stale(corpus):
    corpus.sql("CREATE VIEW mine AS SELECT doc_id FROM articles WHERE pmid < 20")
    corpus.train("mine", dim=8)
    corpus.close()
    with duckdb.connect(corpus.path / "warehouse.duckdb") as plain:
        plain.execute("CREATE OR REPLACE VIEW mine AS SELECT doc_id FROM articles")
    with Warehouse(corpus.path) as reopened:
        assert column(reopened, "SELECT stale FROM runs") == [True]


@pytest.mark.parametrize("model", ["word2vec", "glove"])
def test_one_thread_and_a_seed_reproduce_a_run_however_the_files_arrived(corpus, tmp_path, model):
    settings = {"dim": 8, "threads": 1}
    with Warehouse(tmp_path / "other", progress=False) as other:
        for pmids in (range(41, 81), range(1, 41)):
            other.ingest(write(tmp_path, f"{pmids[0]}.xml", topical(pmids)))
        other.compact()
        expected = vectors(other, other.train("all_corpus", model, settings))
    assert vectors(corpus, corpus.train("all_corpus", model, settings)) == expected
    assert vectors(corpus, corpus.train("all_corpus", model, settings, seed=2)) != expected


def test_bad_requests_are_refused_before_any_work(corpus):
    corpus.train("all_corpus", name="v", dim=8)
    for arguments, message in (
        ({"name": "V"}, "exists"),
        ({"name": "../v"}, "Cannot use"),
        ({"dims": 3}, r"Did you mean 'dim'\? Valid: dim, min_count"),
        ({"dim": 2.5}, "whole number"),
        ({"mode": "skip"}, "skipgram, cbow"),
        ({"model": "w2v"}, "Valid: word2vec, glove"),
        ({"view": "specfic_corpus"}, "Did you mean 'specific_corpus'"),
        ({"view": "runs"}, "no doc_id column"),
        ({"where": "true); DROP VIEW articles; --"}, "Cannot select"),
    ):
        with pytest.raises(SettingError, match=message):
            corpus.train(**{"view": "all_corpus"} | arguments)
    assert column(corpus, "SELECT run FROM runs") == ["v"]


def test_look_ups_pass_through_the_profile(corpus):
    corpus.train("all_corpus", name="stems", profile="thesis", **SMALL)
    assert rows(corpus, "SELECT word, form FROM embeddings WHERE word = 'sporul'") == [("sporul", "sporulation")]
    for typed in ("sporulation", "SPORULATION", "sporulating", "the sporulation", "sporul"):
        assert column(corpus, "SELECT word FROM run_terms('stems', ?)", typed) == ["sporul"]
    with pytest.raises(duckdb.Error, match="no vector for 'zebra'"):
        rows(corpus, "FROM neighbors('stems', 'zebra')")
    with pytest.raises(duckdb.Error, match="No run named 'nope'"):
        rows(corpus, "FROM neighbors('nope', 'p53')")

    condition = "EXISTS (FROM run_terms('stems', 'sporulating') WHERE word = 'sporul')"
    corpus.train("all_corpus", name="by_stem", where=condition, **SMALL)
    corpus.train("all_corpus", name="unrelated", **SMALL)
    assert column(corpus, "SELECT run FROM runs WHERE stale") == []


def test_the_macros_agree_with_gensim(corpus):
    corpus.train("all_corpus", name="v", **SMALL)
    keyed = corpus.keyed_vectors("v")

    def agrees(query, expected):
        words, scores = zip(*rows(corpus, f"SELECT word, similarity FROM {query}"), strict=True)
        return list(words) == [word for word, _ in expected] and np.allclose(
            scores, [s for _, s in expected], atol=1e-5
        )

    assert agrees("neighbors('v', 'IL-6', 4)", keyed.most_similar("il-6", topn=4))
    assert agrees(
        "analogy('v', 'p53', 'dormancy', 'Spo0A', 3)", keyed.most_similar(["dormancy", "spo0a"], ["p53"], topn=3)
    )
    query = "SELECT similarity(run, word, 'p53'), embed(run, 'The P53, p53 and IL-6?'), embed(run, 'zebra')"
    ((cosine, mean, nothing),) = rows(corpus, f"{query} FROM embeddings WHERE word = 'dormancy'")
    assert cosine == pytest.approx(keyed.similarity("dormancy", "p53"), abs=1e-5)
    assert np.allclose(mean, keyed[["p53", "p53", "il-6"]].mean(axis=0), atol=1e-6)
    assert nothing is None

    corpus.predict("v", "specific_corpus", name="docs")
    both = rows(corpus, "SELECT vector, embed('v', document_text(doc_id)) FROM document_embeddings")
    assert np.allclose(*zip(*both, strict=True), atol=1e-5)
    assert len(both) == 40


def test_glove_counts_serve_other_sizes(corpus, capsys):
    with Warehouse(corpus.path) as talking:
        for dim, window in ((8, 5), (16, 5), (8, 3)):
            talking.train("all_corpus", "glove", dim=dim, window=window, epochs=2)
    assert capsys.readouterr().err.count("Reusing the co-occurrence counts") == 1


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_export_round_trips_through_gensim_and_ingest(corpus, tmp_path, name):
    corpus.train("all_corpus", name="trained", dim=8)
    corpus.export("trained", tmp_path / name)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name.endswith("bin"))
    assert [(word, loaded[word].tolist()) for word in loaded.index_to_key] == vectors(corpus, "trained")
    loaded.save_word2vec_format(tmp_path / "back.gz", binary=name.endswith("bin"))
    for _ in range(2):
        corpus.ingest(tmp_path / "back.gz")
    assert vectors(corpus, "back") == vectors(corpus, "trained")
    with pytest.raises(WarehouseError, match="part of the warehouse"):
        corpus.export("trained", corpus.path / "warehouse.duckdb", format="word2vec-text")


WORDS = ["null", "nan", '"', "DNA", "dna", "Été"]
VALUES = np.arange(12, dtype="<f4").reshape(6, 2) - 0.5
LINES = "".join(f"{word} {a} {b}\n" for word, (a, b) in zip(WORDS, VALUES, strict=True))
PACKED = [word.encode() + b" " + row.tobytes() for word, row in zip(WORDS, VALUES, strict=True)]


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "6 2\n" + LINES.replace("\n", " \r\n"),
        "\ufeff" + LINES + "\n",
        b"6 2\n" + b"".join(PACKED),
        b"6 2\n" + b"\n".join(PACKED) + b"\n",
    ],
    ids=["glove", "fasttext", "marked", "binary", "binary with newlines"],
)
def test_outside_vectors(warehouse, load, content):
    load({"outside.dat": content})
    assert vectors(warehouse, "outside") == list(zip(WORDS, VALUES.tolist(), strict=True))
    for typed, found in (("DNA", "DNA"), ("dna", "dna"), ("NULL", "null"), ('"', '"'), ("été", "Été")):
        assert column(warehouse, "SELECT word FROM run_terms('outside', ?)", typed) == [found]


def test_odd_words_in_outside_vectors(warehouse, load):
    report = load({"odd.txt": b"a 1 2\n. . . 3 4\ncut\xc3 5 6\na 7 8\n"})
    assert vectors(warehouse, "odd") == [("a", [1, 2]), (". . .", [3, 4]), ("cut\ufffd", [5, 6])]
    assert "1 repeated words, such as 'a'" in str(report)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2\nb 3\nc 4 5\n", "line 2: 1 values, not 2"),
        ("3 2\na 1 2\nb 3 4 5\nc 6 7\n", "line 3: 3 values, not 2"),
        ("a 1 2\nb 3 nan\n", "line 2: 'nan' is not a finite number"),
        ("a 1 2\nb 3 1e99\n", "line 2: '1e99' is not a finite number"),
        ("7 2\n" + LINES, "line 7: the header promises 7 vectors, but the file ends after 6"),
        (b"6 2\n" + b"".join(PACKED)[:-3], "word 6 is cut short"),
        (b"1 2\na " + np.array([1, np.inf], "<f4").tobytes(), r"word 1 \('a'\) has a value that is not finite"),
        ((793712314).to_bytes(4, "little") + bytes(99), "fastText .bin model"),
    ],
)
def test_damaged_vectors_load_nothing(warehouse, load, content, message):
    with pytest.raises(IngestError, match=message):
        load({"bad.vec": content})
    assert rows(warehouse, "SELECT count(*), (SELECT count(*) FROM runs) FROM embeddings") == [(0, 0)]


def test_quality(corpus, load):
    corpus.train("all_corpus", name="v", **SMALL)
    with pytest.raises(SettingError, match="Ingest word pairs"):
        corpus.evaluate("v")
    pairs = "p53\tIL-6\t9\nSporulation\tdormancy\t8\np53\tdormancy\t1\nIL-6\tendospores\t2\nzebra\tp53\t5\n"
    stems = "group,stem\n1,sporul\n1,endospor\n1,germin\n2,tumour\n2,apoptosi\n2,metastasi\n2,zebra\n2,chemotherapi\n"
    load({"pairs.txt": pairs, "stems.csv": stems, "few.csv": "Word 1;Word 2;Score\np53;zebra;1,5\n"})
    for _ in range(2):
        found = {(subject, metric): value for _, subject, metric, value in corpus.evaluate("v").fetchall()}
    assert found["pairs", "spearman"] >= 0.6
    assert min(found["stems", "group_auc"], found["stems", "group_auc_matched"]) > 0.75
    assert (found["pairs", "coverage"], found["stems", "coverage"], found["few", "spearman"]) == (0.8, 7 / 8, None)
    assert column(corpus, "SELECT count(*) FROM metrics") == [len(found) + SMALL["epochs"]]


def test_frequency_alone_does_not_pass_the_matched_auc(warehouse, load):
    """Frequent words share a direction and rare ones do not; the groups are frequent but otherwise random."""
    values = np.random.default_rng(1).normal(size=(5000, 10))
    values[:500, 0] += 10
    lines = "".join(f"w{rank} {' '.join(map(str, row))}\n" for rank, row in enumerate(values))
    load({"flat.txt": lines, "groups.csv": "group,word\n" + "".join(f"{n % 40},w{2 * n}\n" for n in range(200))})
    found = {metric: value for _, _, metric, value in warehouse.evaluate("flat").fetchall()}
    assert found["group_auc"] > 0.9
    assert found["group_auc_matched"] == pytest.approx(0.5, abs=0.06)
