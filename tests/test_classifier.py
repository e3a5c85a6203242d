"""The classifier learns a column of a view, and never shows a memorised score."""

import csv
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from biowarehouse import Warehouse
from biowarehouse.errors import SettingError
from biowarehouse.models.documents import texts
from biowarehouse.models.documents.spellings import meanings
from tests.samples import article, citation, column, pubmed, rows, write

pytestmark = pytest.mark.xdist_group("classifier")

TOPICS = (
    ["sporulation", "endospores", "germination", "dormancy", "starvation"],
    ["tumours", "metastasis", "apoptosis", "chemotherapy", "carcinoma"],
    ["chlorophyll", "stomata", "leaves", "canopy", "thylakoids"],
)
FILLER = [f"{a}{b}{c}ase" for a in "bcdfg" for b in "aeiou" for c in "klmnprst"]
SPELLINGS = "['Include', ' include ', 'YES'][pmid // 3 % 3 + 1]"


def abstract(pmid):
    rng = random.Random(pmid)
    return " ".join(rng.choices(TOPICS[pmid % 3], k=6) + rng.choices(FILLER, k=20))


def record(pmid, text=None):
    inside = f"<Abstract><AbstractText>{text or abstract(pmid)}</AbstractText></Abstract>"
    return citation(pmid, f"Study {pmid}", inside=inside, doi=f"10.1000/Ab.{pmid}")


@pytest.fixture(scope="module")
def trained(tmp_path_factory, blank):
    """Ninety papers on three topics, of which ten are labelled in `screened`, and the run `spores` of those."""
    folder = tmp_path_factory.mktemp("classifier")
    with Warehouse(shutil.copytree(blank, folder / "warehouse"), progress=False) as opened:
        opened.ingest(write(folder, "papers.xml", pubmed(*map(record, range(1, 91)))))
        opened.sql(f"""
            CREATE TABLE sheet AS SELECT pmid, if(pmid % 3 = 0, {SPELLINGS}, 'Excluded') AS decision
            FROM range(3, 13) AS numbers(pmid) UNION ALL VALUES (13, ' '), (14, NULL);
            CREATE VIEW screened AS
            SELECT doc_id, pmid, decision, pmid % 3 = 0 AS on_spores, ['spore', 'tumour', 'leaf'][pmid % 3 + 1] AS topic
            FROM articles LEFT JOIN sheet USING (pmid)""")
        opened.train("screened", "classifier", label="decision", name="spores")
        return opened.path


@pytest.fixture
def papers(trained, tmp_path):
    with Warehouse(shutil.copytree(trained, tmp_path / "warehouse"), progress=False) as opened:
        yield opened


def answers(warehouse, run):
    query = "SELECT doc_id, label, probability, fold, truth FROM document_predictions WHERE run = ? ORDER BY ALL"
    return rows(warehouse, query, run)


def figures(warehouse, run):
    return dict(rows(warehouse, "SELECT metric, value FROM metrics WHERE run = ?", run))


def test_ten_examples_in_any_spelling_rank_the_rest(papers):
    ranked = rows(
        papers,
        "SELECT on_spores, label, fold, truth FROM document_predictions JOIN screened USING (doc_id) "
        "ORDER BY probability DESC",
    )
    assert len(ranked) == 90 and {label for _, label, _, _ in ranked} == {"include"}
    assert sum([on_spores for on_spores, _, fold, _ in ranked if fold is None][:26]) >= 24  # Of the 26 among 80.
    folds = {side: [fold for _, _, fold, truth in ranked if truth is side] for side in (True, False)}
    assert len(set(folds[True])) == len(folds[True]) == 4 and set(folds[False]) == {1, 2, 3, 4, 5}
    assert all(truth == on_spores for on_spores, _, fold, truth in ranked if fold)
    assert "title_weight" in column(papers, "SELECT constants FROM runs")[0]


def test_every_row_is_accounted_for(papers, capsys):
    papers.sql("""
        CREATE VIEW odd AS SELECT doc_id, if(pmid = 20, 'maybe', decision) AS label FROM screened
        UNION ALL VALUES ('pubmed:999', 'yes')""")
    with Warehouse(papers.path) as talking:
        talking.train("odd", "classifier")
    notes = " ".join(capsys.readouterr().err.split())
    assert "10 learnt from, 80 not: 79 with no label; 1 whose class has only one text: 'maybe' (1)" in notes
    assert "pubmed:999" in notes and "(4) against 'Excluded' (6)" in notes and "90 scored (10 out of fold" in notes


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (["1.0", "0.0", "nan"], ["yes", "no", None]),
        (["Y", "n ", "NA", "Maybe"], ["yes", "no", None, "maybe"]),
        (["+", "-"], ["yes", "no"]),
        (["0", "1", "2", "3"], ["0", "1", "2", "3"]),
        (["-1", "0", "1"], ["-1", "0", "1"]),
        (["NA", "EU", " eu"], ["na", "eu", "eu"]),
    ],
)
def test_yes_and_no_are_told_from_classes_that_look_like_them(labels, keys):
    assert list(meanings(labels).values()) == keys


def test_a_score_depends_on_nothing_else_in_the_request(papers, monkeypatch):
    everything = answers(papers, "spores")
    papers.sql("SELECT predict('spores', 'all_corpus', {'name': 'two', 'where': 'pmid IN (3, 50)'})").fetchall()
    assert answers(papers, "two") == [row for row in everything if row[0] in ("pubmed:3", "pubmed:50")]
    monkeypatch.setattr(texts, "_DOCUMENTS_PER_WORKER", 10)
    assert answers(papers, papers.predict("spores", "all_corpus")) == everything


def test_random_labels_are_not_memorised_through_copies(papers, tmp_path):
    copies = (record(pmid + 100 * copy, abstract(pmid)) for pmid in range(1, 91) for copy in (1, 2))
    papers.ingest(write(tmp_path, "copies.xml", pubmed(*copies)))
    label = "if(pmid < 200, md5((pmid % 100)::VARCHAR) < '8', NULL)"
    papers.sql(f"CREATE VIEW noise AS SELECT doc_id, {label} AS label FROM articles")
    papers.train("noise", "classifier", name="noisy")
    assert figures(papers, "noisy")["auc"] < 0.7
    by_text = "SELECT count(fold), count(DISTINCT (fold, probability)) FROM document_predictions JOIN articles"
    assert set(rows(papers, f"{by_text} USING (doc_id) WHERE run = 'noisy' GROUP BY pmid % 100")) == {(3, 1)}


def test_a_full_text_is_read_as_its_abstract_unless_asked(papers, tmp_path):
    meta, body = f"<abstract><p>{abstract(30)}</p></abstract>", f"<p>{abstract(1)} {abstract(4)}</p>"
    files = {
        "both.xml": article(body, meta=meta, title="Study", pmc="1"),
        "body.xml": article(body, title="A", pmc="2"),
    }
    files["blank.xml"] = pubmed(citation(200, "The 12"))
    papers.ingest([write(tmp_path, *file) for file in files.items()])
    default = {row[0]: row[2] for row in answers(papers, papers.predict("spores", "documents"))}
    assert default["pmc:PMC1"] == default["pubmed:30"] > 0.5 > default["pmc:PMC2"] and "pubmed:200" not in default
    with pytest.raises(SettingError, match="scored no document"):
        papers.evaluate(papers.predict("spores", "articles", where="pmid = 200"))
    whole = papers.train("screened", "classifier", label="decision", text="all")
    scores = {row[0]: row[2] for row in answers(papers, whole)}
    assert scores["pmc:PMC1"] < scores["pubmed:30"]


def test_several_classes_share_a_probability_of_one(papers):
    papers.train("screened", "classifier", label="Topic", where="pmid <= 45", name="topics")
    papers.predict("topics", "screened", name="called")
    calls = rows(
        papers,
        "SELECT count(*), round(sum(probability), 9), arg_max(label, probability) = topic "
        "FROM document_predictions JOIN screened USING (doc_id) WHERE run = 'called' GROUP BY doc_id, topic",
    )
    assert calls == [(3, 1, True)] * 90
    papers.evaluate("called")
    assert figures(papers, "called").items() >= {"documents": 45, "accuracy": 1, "macro_f1": 1}.items()
    papers.train("screened", "classifier", label="topic", positive="LEAF", name="leaves")
    assert {(label, truth) for _, label, p, _, truth in answers(papers, "leaves") if p > 0.5} == {("leaf", True)}


def test_the_metrics_are_those_of_the_stored_answers(papers):
    papers.sql("CREATE VIEW flawed AS SELECT doc_id, on_spores <> (pmid % 7 = 0) AS label FROM screened")
    papers.train("flawed", "classifier", name="flaws")
    papers.evaluate("flaws", recall=0.8)
    *_, probabilities, _, truth = map(np.array, zip(*answers(papers, "flaws"), strict=True))
    stored, calls = figures(papers, "flaws"), probabilities >= 0.5
    expected = {
        "average_precision": metrics.average_precision_score(truth, probabilities),
        "auc": metrics.roc_auc_score(truth, probabilities),
        "brier": metrics.brier_score_loss(truth, probabilities),
        "precision": metrics.precision_score(truth, calls),
        "recall": metrics.recall_score(truth, calls),
        "accuracy": metrics.accuracy_score(truth, calls),
        "macro_f1": metrics.f1_score(truth, calls, average="macro"),
    }
    assert {name: stored[name] for name in expected} == pytest.approx(expected) and 0.7 < stored["auc"] < 1
    assert probabilities.mean() == pytest.approx(truth.mean(), abs=0.02)
    threshold = stored["threshold_at_recall_80"]
    assert np.mean(probabilities[truth] > threshold) < 0.8 <= np.mean(probabilities[truth] >= threshold)


def test_predictions_are_measured_on_labels_that_training_never_saw(papers):
    papers.predict("spores", "screened", name="again")
    papers.evaluate("again", label="on_spores")
    stored = figures(papers, "again")
    assert (stored["documents"], stored["positives"]) == (80, 26) and stored["auc"] > 0.95
    assert column(papers, "SELECT DISTINCT split FROM metrics WHERE run = 'again'") == ["test"]
    with pytest.raises(SettingError, match="a label that was learnt"):
        papers.evaluate("again", label="topic")


def test_a_column_that_cannot_be_learnt_is_refused(papers):
    papers.sql("""
        CREATE VIEW faulty AS
        SELECT *, ' ' AS blank, nullif(on_spores, false) AS only_yes, pmid = 1 AS one_yes, [topic] AS listed
        FROM screened
        UNION ALL BY NAME SELECT 'pubmed:3' AS doc_id, 'no' AS decision""")
    messages = {
        "decisoin": "column.*'decisoin'.*decision",
        "blank": "null or blank for every document",
        "only_yes": "only one class.*counterexamples",
        "pmid": "90 different values for 90 texts",
        "one_yes": r"too few examples.*'true' \(1\)",
        "listed": "several values a row",
        "decision": "conflicting.*pubmed:3",
    }
    for label, message in messages.items():
        with pytest.raises(SettingError, match=f"(?s){message}"):
            papers.train("faulty", "classifier", label=label)


def test_a_run_turns_stale_when_a_label_changes(papers):
    assert column(papers, "SELECT stale FROM runs") == [False]
    papers.sql("UPDATE sheet SET decision = 'no' WHERE pmid = 14")
    assert column(papers, "SELECT stale FROM runs") == [True]


def test_the_export_and_the_report_put_the_likeliest_first(papers, tmp_path):
    papers.export("spores", tmp_path / "ranked.csv")
    with (tmp_path / "ranked.csv").open(encoding="utf-8-sig") as file:
        exported = list(csv.DictReader(file))
    probabilities = [float(row["probability"]) for row in exported]
    assert len(exported) == 90 and probabilities == sorted(probabilities, reverse=True)
    assert all(row["title"] == f"Study {row['pmid']}" for row in exported)
    page = papers.report(tmp_path / "report.html").read_text("utf-8")
    best = next(row["title"] for row in exported if not row["fold"])
    assert all(text in page for text in ("Quality for each label", "Calibration of the classifier", best))
    assert "Error" not in page[page.index("Quality for each label") : page.index(best)]


def test_the_cookbook_matches_identifiers_as_people_write_them(papers, tmp_path):
    written = [
        "3",
        "PMID: 4",
        "10.1000/AB.5",
        "https://doi.org/10.1000%2Fab.6",
        "doi:10.1000/Ab.7 ",
        "8.0",
        "https://pubmed.ncbi.nlm.nih.gov/9/",
        "10\N{NO-BREAK SPACE}",
        "doi: 10.1000/ab.11.",
        "https://example.org/articles/10.1000/ab.12/full",
        "https://doi.org/10.1000/ab.13?via=ihub",
        "PMCID: pmc900",
        "14.5",
        "%ff",
        "10.1/x",
        "50% of 8",
    ]
    sheet = write(tmp_path, "screening.csv", "paper,decision\n" + "".join(f"{paper},yes\n" for paper in written))
    papers.ingest(sheet, "table", name="screening")
    papers.ingest(write(tmp_path, "full.xml", article(pmc="900")))
    cookbook = (Path(__file__).parents[1] / "docs/cookbook.md").read_text("utf-8")
    papers.sql(re.search(r"CREATE VIEW decisions AS.*?;", cookbook, re.DOTALL)[0])
    matched = column(papers, "SELECT doc_id FROM decisions ORDER BY doc_id")
    assert matched == ["pmc:PMC900", *sorted(f"pubmed:{pmid}" for pmid in range(3, 14)), *[None] * 4]
