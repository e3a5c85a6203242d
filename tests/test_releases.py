"""Warehouses that earlier releases wrote. tests/fixtures/make_warehouse.py makes one."""

import json
import tarfile
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

from biowarehouse import Warehouse
from biowarehouse.models.phenotypes.arrays.stacked.lineage import LineageFeatures
from biowarehouse.models.phenotypes.arrays.taxonomy import relatives
from biowarehouse.store.format import MIGRATIONS
from tests.fixtures.make_warehouse import RUNS, summary
from tests.samples import citation, column, deletion, pubmed, rows, write

RELEASES = sorted(Path(__file__).with_name("fixtures").glob("*.tar.xz"))
NEURAL = ("elmo", "lstm", "rnn-tagger")
# What each kind of prediction must repeat exactly, and what it must repeat to within rounding.
PREDICTIONS = {
    "document_embeddings": "doc_id, unnest(range(len(vector))), unnest(vector)",
    "phenotype_predictions": "tax_id, trait, probability",
    "mentions": "doc_id, spans::VARCHAR, concept_id, score",
}


def unpacked(archive, folder):
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return Warehouse(folder / "warehouse", create=False, progress=False)


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def old(release, tmp_path_factory):
    with unpacked(release, tmp_path_factory.mktemp("release")) as opened:
        yield opened


def test_it_opens_whole_and_takes_more(release, tmp_path):
    with unpacked(release, tmp_path) as old:
        recorded = json.loads((tmp_path / "rows.json").read_text())
        assert {view: [names, summary(old, view, names)] for view, (names, _) in recorded.items()} == recorded
        assert (old.check(), column(old, "SELECT shout('a')")) == ([], ["A"])

        update = pubmed(citation(7, mesh=["D001419"]), citation(900000004, "Revised"), deletion(900000003))
        old.ingest(write(tmp_path, "pubmed26n1336.xml", update))
        old.compact()
        assert column(old, "SELECT pmid FROM articles WHERE pmid < 900000005 ORDER BY 1")[:2] == [7, 900000001]
        assert column(old, "SELECT count(*) FROM specific_corpus WHERE pmid = 7") == [1]
        assert rows(old, "SELECT stale FROM runs WHERE run IN ('word2vec', 'tagger') ORDER BY run") == [
            (False,),
            (True,),
        ]
        assert (old.check(), summary(old, "noted", recorded["noted"][0])) == ([], recorded["noted"][1])


@pytest.mark.parametrize("run", [*(model for model in RUNS if model != "taxon-finder"), "imported"])
def test_each_saved_model_predicts_as_it_did(old, run):
    if run in NEURAL:
        pytest.importorskip("torch")
    ((view, where),) = rows(old, "SELECT view_name, view_filter FROM runs WHERE run = ?", f"{run}_out")
    old.predict(run, view, where=where, name=f"{run}_now")
    then, now = (
        [
            cell
            for table, columns in PREDICTIONS.items()
            for row in rows(old, f"SELECT {columns} FROM {table} WHERE run = ? ORDER BY ALL", f"{run}_{when}")
            for cell in row
        ]
        for when in ("out", "now")
    )
    assert then
    assert now == pytest.approx(then, abs=1e-4)


def test_a_phenotype_models_labels_are_folded_into_its_weights_of_taxa(tmp_path):
    """Unlike the fixtures, it has rare traits, a phylum and a class of one name, and a gap in a lineage."""
    chance, taxa = np.random.default_rng(0), np.arange(1, 9) * 100
    lineages = np.array([[1, 1, 2, 3, 4], [1, 1, 2, 3, 4], [1, 1, 2, 3, 5], [1, 6, 7, 0, 8]]) * 100
    labels = np.array([[1, 0], [0, 0], [0, -1], [0, 1]], np.int8)
    weights, correction, by_labels = (chance.normal(size=(n, 2)) for n in (9, 2, 2))
    old = {
        "known.lineage": lineages,
        "known.labels": labels,
        "lineage.taxa": taxa,
        "lineage.rank_scales": (scales := np.linspace(0.1, 0.5, 5)),
        "lineage_weights.batches.0": weights,
        "label_weights": by_labels,
    }
    old = {f"model.relatives.{name}": array for name, array in old.items()} | {"model.trait_correction": correction}
    np.savez(tmp_path / "part-0.npz", **old)
    asked = np.vstack([lineages, [100, 100, 200, 900, 1000], [0] * 5])
    linear = (scales @ (asked[:, :, None] == taxa)) @ weights[:-1] + weights[-1]
    expected = linear @ correction + relatives(lineages, labels, asked).log_odds @ by_labels

    run_path(str(MIGRATIONS[9]))["migrate_model"](tmp_path, {})

    with np.load(tmp_path / "part-0.npz") as new:
        features = LineageFeatures(new["model.relatives.lineage.taxa"], scales).vectors(asked)
        migrated = features @ new["model.relatives.lineage_weights.batches.0"]
        assert migrated == pytest.approx(expected, abs=1e-4)
