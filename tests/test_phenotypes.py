"""The phenotype models, on an invented world of 30 genera with 7 species each.

Text states motility. Gram stain follows the family and is never written. Every seventh species has no labels.
"""

import json
import random
import shutil

import duckdb
import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from biowarehouse import Warehouse
from biowarehouse.errors import EmptySubsetError, FormatError, SettingError, WarehouseError
from biowarehouse.models.phenotypes.arrays import saved
from biowarehouse.models.phenotypes.arrays.taxonomy import Taxonomy
from biowarehouse.models.phenotypes.settings import TaxonomySettings

SPECIES = [1000 + 10 * genus + i for genus in range(30) for i in range(7)]
TEXTLESS, STRANGER = 1009, 9001  # One in a labelled genus; one in a phylum of its own.
ODD_TRAIT = "it's \"odd\", isn't it"
SWIMS, SITS = "Cells are motile by flagella.", "Cells are not motile."
PLACES = ["soil", "mud", "milk", "sand", "ice", "dust"]


def is_motile(tax_id):
    return random.Random(tax_id).random() < 0.4


def is_labelled(tax_id):
    return tax_id % 10 < 6


def text_of(tax_id, motile):
    places = random.Random(-tax_id).sample(PLACES, 3)
    sentences = [f"It was found in {place}." for place in places]
    sentences.insert(tax_id % 4, SWIMS if motile else SITS)
    return " ".join(sentences)


def write_texts(folder, texts):
    folder.mkdir(parents=True, exist_ok=True)
    for tax_id, text in texts.items():
        (folder / f"Some species ({tax_id}).txt").write_text(text)
    return folder


def write_world(folder):
    nodes = {1: (1, "no rank", "root"), 2: (1, "superkingdom", "Bacteria")}
    nodes |= {10 + i: (2, "phylum", f"Phylum{'abc'[i]}") for i in range(3)}
    nodes |= {20 + i: (10 + i // 5, "family", f"Family{chr(97 + i)}") for i in range(10)}
    nodes |= {100 + i: (20 + i // 3, "genus", f"Genus{'xy'[i // 26]}{chr(97 + i % 26)}") for i in range(30)}
    nodes |= {i: (i // 10, "species", f"{nodes[i // 10][2]} alb{chr(97 + i % 10)}") for i in range(1000, 1300)}
    nodes[STRANGER] = (12, "species", "Alienus solus")
    (folder / "taxdump").mkdir(parents=True)
    (folder / "taxdump/nodes.dmp").write_text("".join(f"{i}\t|\t{n[0]}\t|\t{n[1]}\t|\n" for i, n in nodes.items()))
    (folder / "taxdump/names.dmp").write_text(
        "".join(f"{i}\t|\t{n[2]}\t|\t\t|\tscientific name\t|\n" for i, n in nodes.items())
    )
    write_texts(folder / "notes", {i: text_of(i, is_motile(i)) for i in SPECIES})
    rows = ["tax_id\ttrait\tvalue"]
    for i in filter(is_labelled, SPECIES):
        values = {
            "motility": is_motile(i) != (i == 1123),  # One label is wrong.
            "gram": (i - 1000) // 30 % 2,
            "rare": i < 1004,
            "one_genus_labelled": i % 2 if i < 1010 else None,
            ODD_TRAIT: random.Random(7 * i).random() < 0.5,
        }
        rows += [f"{i}\t{trait}\t{int(value)}" for trait, value in values.items() if value is not None]
    (folder / "curated.tsv").write_text("\n".join(rows) + "\n")
    (folder / "words.txt").write_text(word_vectors())
    return folder


def word_vectors():
    words = ["cells", "motile", "flagella", "found", *PLACES]
    vectors = np.random.default_rng(0).normal(size=(len(words), 6))
    lines = [" ".join([word, *map(str, vector)]) for word, vector in zip(words, vectors, strict=True)]
    return "\n".join([f"{len(words)} 6", *lines]) + "\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phenotypes")
    with Warehouse(folder / "warehouse", progress=False) as warehouse:
        warehouse.ingest(write_world(folder / "files"))
        warehouse.train("species_texts", "phenotype", name="traits")
        warehouse.predict("traits", "species_texts", name="calls")
    return folder / "warehouse"


@pytest.fixture
def world(built, tmp_path):
    with Warehouse(shutil.copytree(built, tmp_path / "copy"), progress=False) as warehouse:
        yield warehouse


def rows(warehouse, query, *parameters):
    return warehouse.sql(query, list(parameters) or None).fetchall()


def auc(warehouse, run, trait):
    query = "SELECT value FROM metrics WHERE run = ? AND subject = ? AND metric = 'auc' AND fold IS NULL"
    ((found,),) = rows(warehouse, query, run, trait)
    return found


def folds(warehouse, run):
    return dict(rows(warehouse, "SELECT DISTINCT tax_id, fold FROM phenotype_predictions WHERE run = ?", run))


def unlabelled_auc(warehouse, run):
    calls = warehouse.predict(run, "species_texts")
    query = "SELECT tax_id, score FROM phenotype_predictions WHERE run = ? AND trait = 'motility' AND label IS NULL"
    found = rows(warehouse, query, calls)
    return roc_auc_score([is_motile(tax_id) for tax_id, _ in found], [score for _, score in found])


def test_phenotype_learns_from_both_text_and_relatives(world):
    text = world.train("species_texts", "tfidf-svm")
    relatives = world.train("species_texts", "taxonomy")
    alone = world.train("species_texts", "phenotype", taxonomy="no")

    assert min(auc(world, run, "motility") for run in ("traits", text, alone)) > 0.95
    assert min(auc(world, run, "gram") for run in ("traits", relatives)) > 0.95
    assert max(auc(world, text, "gram"), auc(world, alone, "gram"), auc(world, relatives, "motility")) < 0.65
    assert folds(world, "traits") == folds(world, text) == folds(world, relatives)
    errors = (
        "SELECT avg(abs(probability - label::INT)) FROM phenotype_predictions WHERE trait = 'motility' GROUP BY run"
    )
    assert sorted(rows(world, errors))[-2] < (0.15,)  # All but `taxonomy` are sure, and right.


def test_metrics_are_those_of_the_stored_predictions(world):
    for metric, reference in (("auc", roc_auc_score), ("average_precision", average_precision_score)):
        stored = dict(
            rows(world, "SELECT fold, value FROM metrics WHERE (metric, subject) = (?, ?)", metric, ODD_TRAIT)
        )
        query = "SELECT fold, list(label), list(score) FROM phenotype_predictions WHERE run = 'traits' AND trait = ?"
        expected = {fold: reference(*found) for fold, *found in rows(world, f"{query} GROUP BY fold", ODD_TRAIT)}
        assert sorted(expected) == [1, 2, 3, 4, 5]
        assert stored == pytest.approx(expected | {None: np.mean(list(expected.values()))})


def test_traits_with_few_labels_are_skipped_and_listed(world):
    skipped = rows(world, "SELECT subject, value FROM metrics WHERE metric = 'skipped' ORDER BY 1")
    assert skipped == [("one_genus_labelled", 3), ("rare", 4)]
    with pytest.raises(EmptySubsetError, match=r"rare \(4\)"):
        world.train("species_texts", "taxonomy", traits="rare")
    with pytest.raises(SettingError, match="Did you mean 'motility'"):
        world.train("species_texts", "taxonomy", traits="gram,motilty")


def test_folds_depend_on_the_seed_but_not_on_the_traits_chosen(world):
    assert folds(world, world.train("species_texts", "taxonomy", traits=ODD_TRAIT)) == folds(world, "traits")
    assert folds(world, world.train("species_texts", "taxonomy", seed=2)) != folds(world, "traits")


def test_genus_folds_hold_out_whole_genera(world):
    run = world.train("species_texts", "phenotype", folds="genus")

    assert len({(tax_id // 10, fold) for tax_id, fold in folds(world, run).items()}) == 30
    assert rows(world, "FROM phenotype_predictions WHERE run = ? AND relatives_rank = 'genus'", run) == []
    assert auc(world, run, "motility") > 0.95


@pytest.mark.parametrize("model", ["phenotype", "tfidf-svm", "taxonomy"])
def test_shuffled_labels_score_a_half(world, tmp_path, model):
    """Each trait has a twin, so that a held-out species' label for any trait would give it away."""
    chance = random.Random(1)
    lines = [
        f"{i},{twin}{trait},{value}"
        for i in SPECIES
        for trait, value in enumerate(chance.choices([0, 1], k=10))
        for twin in "ab"
    ]
    (tmp_path / "shuffled.csv").write_text("\n".join(["tax_id,trait,value", *lines]))
    world.ingest(tmp_path / "shuffled.csv")
    with pytest.raises(SettingError, match=r"Which label set.*curated, shuffled"):
        world.train("species_texts", model)

    run = world.train("species_texts", model, labels="shuffled")

    ((mean,),) = rows(world, "SELECT value FROM metrics WHERE run = ? AND metric = 'mean_auc'", run)
    assert mean == pytest.approx(0.5, abs=0.05)


def test_a_trained_species_keeps_its_out_of_fold_answer(world):
    answers = "SELECT * EXCLUDE (run) FROM {} WHERE run = ? AND tax_id % 10 < 6 ORDER BY ALL"
    for table in ("phenotype_predictions", "phenotype_evidence"):
        assert rows(world, answers.format(table), "calls") == rows(world, answers.format(table), "traits") != []
    assert rows(world, "SELECT count(*), count(probability) FROM phenotype_predictions WHERE run = 'calls'") == [
        (630, 630)
    ]


def test_without_folds_a_trained_species_gets_no_score(world):
    run = world.train("species_texts", "phenotype", folds="none")
    calls = world.predict(run, "species_texts")

    counts = (
        "SELECT label IS NULL, count(score), count(*) FROM phenotype_predictions WHERE run = ? GROUP BY 1 ORDER BY 1"
    )
    assert rows(world, counts, calls) == [(False, 0, 540), (True, 90, 90)]
    with pytest.raises(SettingError, match="folds=species"):
        world.evaluate(run)


def test_every_listed_species_gets_an_answer(world):
    listed = ["Genusxa albg", str(TEXTLESS), "Alienus solus", "Nonesuch'); --", "1006"]
    run = world.predict("traits", species=listed)

    query = "SELECT query, tax_id, basis, probability FROM phenotype_predictions WHERE run = ? AND trait = 'gram'"
    found = {query: answer for query, *answer in rows(world, query, run)}
    ((in_view,),) = rows(
        world, "SELECT probability FROM phenotype_predictions WHERE (run, tax_id, trait) = ('calls', 1006, 'gram')"
    )
    assert found == {
        "Genusxa albg": [1006, "text", pytest.approx(in_view)],
        "1006": [1006, "text", pytest.approx(in_view)],
        "1009": [TEXTLESS, "relatives", pytest.approx(0, abs=0.1)],
        "Alienus solus": [STRANGER, "none", None],
        "Nonesuch'); --": [None, "unmatched", None],
    }
    assert rows(world, "SELECT rests_on, text FROM evidence(?, 1009, 'gram')", run) == [
        ("relatives", "Labelled relatives in its genus: 0 of 6 have the trait.")
    ]


@pytest.mark.parametrize(("listed", "basis"), [("Nonesuch", "unmatched"), (TEXTLESS, "relatives")])
def test_a_list_without_any_text_is_answered(world, listed, basis):
    run = world.predict("traits", species=[listed])
    assert rows(world, "SELECT basis FROM phenotype_predictions WHERE run = ?", run) == [(basis,)] * 3


def test_new_text_is_scored_whatever_its_source(world, tmp_path):
    world.ingest(write_texts(tmp_path / "notes", {1017: SWIMS, 1018: SITS}))
    world.ingest(write_texts(tmp_path / "blog", {1027: SWIMS, 1028: SITS}))

    run = world.predict("traits", species=[1017, 1018, 1027, 1028])

    query = "SELECT score, probability, precision FROM phenotype_predictions WHERE run = ? AND trait = 'motility'"
    swims, sits, blog_swims, blog_sits = rows(world, f"{query} ORDER BY tax_id", run)
    assert swims[1] > 0.8 > 0.2 > sits[1]
    assert swims[2] > 0.8 > sits[2]
    assert blog_swims[1] > 0.8 > 0.2 > blog_sits[1]


def test_labels_outside_the_view_count_only_on_request(world):
    where = "tax_id % 10 < 3"
    own, everyone = (world.train("species_texts", "taxonomy", where=where, relatives=r) for r in ("view", "all"))

    most = "SELECT max(relatives) FROM phenotype_predictions WHERE run = ? AND relatives_rank = 'genus'"
    assert rows(world, most, own) + rows(world, most, everyone) == [(2,), (5,)]
    assert folds(world, own).items() < folds(world, everyone).items()
    assert auc(world, world.train("species_texts", "phenotype", where=where, relatives="all"), "motility") > 0.95


def test_evidence_is_the_sentence_that_states_the_trait(world):
    # The thesis's terms leave out "not", so its model can only quote the sentences that affirm.
    svm = world.predict(world.train("species_texts", "tfidf-svm", traits="motility"), "species_texts")
    for run, species in (("calls", SPECIES), (svm, filter(is_motile, SPECIES))):
        found = rows(
            world,
            """SELECT tax_id, arg_max((rests_on, found.text, sentences.text), support)
            FROM phenotype_evidence AS found LEFT JOIN sentences USING (doc_id, sentence)
            WHERE run = ? AND trait = 'motility' GROUP BY tax_id""",
            run,
        )
        expected = {i: ("text", *[SWIMS if is_motile(i) else SITS] * 2) for i in species}
        assert dict(found).items() >= expected.items()
    assert rows(world, "SELECT rests_on, kind FROM evidence('calls', 'Genusxa albg', 'gram')")[0] == ("relatives",) * 2


def test_a_plain_client_finds_the_wrong_label_and_its_evidence(built):
    with duckdb.connect(built / "warehouse.duckdb", read_only=True) as client:
        wrong = client.sql("SELECT tax_id FROM contradicted_labels WHERE run = 'traits' AND trait = 'motility'")
        assert wrong.fetchall() == [(1123,)]
        reason = client.sql("SELECT doc_id, text FROM evidence('traits', 1123, 'motility')").fetchall()[0]
        assert reason == ("notes:1123", SWIMS if is_motile(1123) else SITS)


def test_predictions_are_evaluated_on_labels_that_came_later(world, tmp_path):
    lines = [f"{i},motility,{int(is_motile(i))}" for i in SPECIES if not is_labelled(i)]
    (tmp_path / "curated.csv").write_text("\n".join(["tax_id,trait,value", *lines]))
    world.drop("curated")
    world.ingest(tmp_path / "curated.csv")

    found = {(subject, metric): value for _, subject, metric, value in world.evaluate("calls").fetchall()}

    assert found["motility", "auc"] == 1
    assert ("gram", "auc") not in found
    assert rows(world, "SELECT stale FROM runs WHERE run = 'traits'") == [(True,)]
    trained = {(subject, metric): value for _, subject, metric, value in world.evaluate("traits").fetchall()}
    assert trained["motility", "brier"] < 0.03 < 0.2 < trained[ODD_TRAIT, "brier"] < 0.28
    assert trained["motility", "confident_precision"] > 0.75


@pytest.mark.parametrize("classifier", ["forest", "linear-svm", "rbf-svm", "lightgbm"])
def test_each_classifier_learns_from_pooled_vectors(world, classifier):
    given = {"classifier": classifier, "trees": 30, "traits": "motility", "folds": "none"}
    run = world.train("species_texts", "pooled", given, where="tax_id < 1100")

    assert unlabelled_auc(world, run) > 0.95


@pytest.mark.parametrize("pooling", ["minmaxsum", "sif"])
def test_pooled_vectors_are_stored_for_each_document(world, pooling):
    run = world.train("species_texts", "pooled", pooling=pooling, classifier="linear-svm", traits="motility")

    stored = dict(rows(world, "SELECT doc_id, vector FROM document_embeddings WHERE run = ?", run))
    words = (
        "SELECT vector FROM tokens JOIN embeddings ON lower(tokens.word) = embeddings.word WHERE doc_id = 'notes:1000'"
    )
    vectors = np.array([vector / np.linalg.norm(vector) for (vector,) in rows(world, words)])
    assert len(stored) == len(SPECIES)
    assert auc(world, run, "motility") > 0.95
    if pooling == "sif":
        assert np.linalg.matrix_rank(np.array(list(stored.values())), tol=1e-5) == 5
    else:
        assert stored["notes:1000"] == pytest.approx([*vectors.min(0), *vectors.max(0), *vectors.sum(0)], abs=1e-5)
    with pytest.raises(SettingError, match=f"{run}' cannot predict without it"):
        world.drop("words")


def test_the_lstm_learns_beside_one_very_long_text(world, tmp_path):
    pytest.importorskip("torch")
    world.ingest(write_texts(tmp_path / "book", {1000: "Cells found in mud. " * 2000}))
    given = {"traits": "motility", "folds": "none", "hidden": 8, "learning_rate": 0.03, "dropout": 0, "epochs": 12}

    assert unlabelled_auc(world, world.train("species_texts", "lstm", given)) > 0.95


def test_a_saved_model_is_plain_data_and_a_pickle_is_refused(world):
    folder = world.path / "models" / "traits"
    assert json.loads((folder / "model.json").read_text())["label_set"] == "curated"
    np.savez(folder / "part-0.npz", weights=np.array([object()]))

    with pytest.raises(WarehouseError, match="missing or damaged"):
        world.predict("traits", species=[1006])
    with pytest.raises(FormatError, match=r"part-0\.npz"):  # Someone else's catalog may well list such a file.
        saved.load(folder / "part-0.npz", Taxonomy(TaxonomySettings()))


def test_text_alone_is_enough_but_not_for_genus_folds(warehouse, tmp_path):
    files = write_world(tmp_path / "files")
    warehouse.ingest(files / "notes")
    with pytest.raises(SettingError, match="needs a label set"):
        warehouse.train("species_texts", "phenotype")
    warehouse.ingest(files / "curated.tsv")

    assert auc(warehouse, warehouse.train("species_texts", "phenotype"), "motility") > 0.95
    with pytest.raises(SettingError, match="taxdump"):
        warehouse.train("species_texts", "phenotype", folds="genus")
    with pytest.raises(SettingError, match="needs a run of word vectors"):
        warehouse.train("species_texts", "pooled")
