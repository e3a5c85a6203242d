"""What could flatter a phenotype score or hide a loss: shared texts, the rest of a request, names, silence."""

import json
import random
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from biowarehouse import Warehouse
from biowarehouse.errors import EmptySubsetError, SettingError
from biowarehouse.models.phenotypes.arrays import saved
from biowarehouse.models.phenotypes.arrays.copies import Copies
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.models.phenotypes.arrays.stacked.learner import Stacked
from biowarehouse.models.phenotypes.arrays.training import Labelled, answer, cross_validate, fit
from biowarehouse.models.phenotypes.settings import PhenotypeSettings
from tests.samples import rows
from tests.test_phenotype_arrays import WORDS, labels_of, random_texts, species_of, study_of
from tests.test_phenotypes import SITS, SPECIES, SWIMS, auc, folds, is_labelled, write_texts, write_world

PHENOTYPE = Stacked(PhenotypeSettings())
LABELLED = list(filter(is_labelled, SPECIES))
NEW = [1007, 1008, 1009, 1017, 1018, 1107]  # Without text in the invented world.
ANSWERS = """SELECT tax_id, trait, score, probability, relatives_weight FROM phenotype_predictions
    WHERE run = ? AND list_contains(?, tax_id) ORDER BY ALL"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("honesty")
    with Warehouse(folder / "warehouse", progress=False) as warehouse:
        warehouse.ingest(write_world(folder / "files"))
        warehouse.train("species_texts", "phenotype", name="traits")
    return folder / "warehouse"


@pytest.fixture
def world(built, tmp_path):
    with Warehouse(shutil.copytree(built, tmp_path / "copy")) as warehouse:
        yield warehouse


def answers(warehouse, run, species):
    return [cell for row in rows(warehouse, ANSWERS, run, species) for cell in row]


def gibberish(seed, count):
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(count)).capitalize() + "."


def load_noise(warehouse, folder, teams, texts):
    """A trait that is random but for being the same within a team. Only shared text could give it away."""
    values = {i: number % 2 for number, team in enumerate(teams) for i in team}
    (folder / "noise.csv").write_text("tax_id,trait,value\n" + "".join(f"{i},noise,{v}\n" for i, v in values.items()))
    warehouse.ingest([folder / "noise.csv", write_texts(folder / "abstracts", texts)])


def teams_of(size):
    shuffled = random.Random(1).sample(LABELLED, len(LABELLED))
    return [shuffled[at : at + size] for at in range(0, len(shuffled), size)]


NOISE = {"labels": "noise", "where": "source = 'abstracts'"}


@pytest.mark.parametrize(
    ("model", "form"),
    [("tfidf-svm", "{shared}"), ("tfidf-svm", "{own}\n\n{shared}"), ("phenotype", "{own} {shared}")],
    ids=["file", "passage", "sentence"],
)
def test_species_that_share_a_text_share_a_fold(world, tmp_path, model, form):
    teams = teams_of(3)
    texts = {i: form.format(own=gibberish(i, 8), shared=gibberish(-team[0], 12)) for team in teams for i in team}
    load_noise(world, tmp_path, teams, texts)

    run = world.train("species_texts", model, **NOISE)

    fold_of = folds(world, run)
    assert {len({fold_of[i] for i in team}) for team in teams} == {1}
    assert auc(world, run, "noise") < 0.7


@pytest.mark.parametrize("held_out", ["species", "genus"])
def test_texts_that_link_every_species_neither_leak_nor_ruin_the_folds(world, tmp_path, held_out):
    """Each half shares one abstract, and a short review links the halves."""
    teams = teams_of(90)
    texts = {i: f"{gibberish(i, 8)}\n\n{gibberish(-team[0], 30)}" for team in teams for i in team}
    for team in teams:
        texts[team[0]] += f"\n\n{gibberish(0, 10)}"
    load_noise(world, tmp_path, teams, texts)

    run = world.train("species_texts", "tfidf-svm", folds=held_out, **NOISE)

    assert min(np.bincount(list(folds(world, run).values()))[1:]) >= 24
    assert auc(world, run, "noise") < 0.65


def test_one_short_document_given_to_many_species_by_a_view_is_shared(world, tmp_path):
    teams = teams_of(30)
    texts = {i: gibberish(i, 8) for i in LABELLED} | {7000 + n: gibberish(n, 4) for n in range(len(teams))}
    load_noise(world, tmp_path, teams, texts)
    links = ", ".join(
        f"('abstracts:{doc}', {i})" for n, team in enumerate(teams) for i in team for doc in (i, 7000 + n)
    )
    world.sql(f"CREATE VIEW mine AS FROM (VALUES {links}) AS links (doc_id, tax_id)")

    assert auc(world, world.train("mine", "tfidf-svm", labels="noise"), "noise") < 0.65


def test_texts_that_are_all_one_are_refused(world, tmp_path):
    load_noise(world, tmp_path, teams_of(3), dict.fromkeys(LABELLED, gibberish(0, 30)))
    with pytest.raises(EmptySubsetError, match="all share their texts"):
        world.train("species_texts", "phenotype", **NOISE)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("by_genus", [False, True])
def test_no_text_is_on_both_sides_of_an_outer_or_inner_fold(seed, by_genus):
    chance, texts = np.random.default_rng(seed), random_texts(seed)
    keys = np.where(chance.random(300) < 0.7, chance.integers(1, 20 * (seed + 1), 300), 0)
    copies = Copies(np.flatnonzero(keys), keys[keys > 0])
    labelled = replace(study_of(PHENOTYPE, texts, labels_of(texts)), copies=copies)
    outer = labelled.folds(by_genus)

    for fold in range(5):
        training = labelled.without(outer == fold).training([0, 1], by_genus)
        sides = [labelled.species.take(outer == fold), *(training.species.take(training.folds == i) for i in range(5))]
        held = [key for side in sides for key in set(keys[side.sentence_ids]) - {0}]
        assert len(held) == len(set(held)) == len(set(keys) - {0})
        assert min(map(len, sides)) >= 2


def test_a_run_records_the_tuned_constants(world):
    ((recorded,),) = rows(world, "SELECT constants FROM runs WHERE run = 'traits'")
    assert json.loads(recorded)["pool_variances"] == {"genus": 0.5, "family": 0.2, "order": 0.15}


def test_a_species_scores_alone_as_it_does_in_any_request(world, tmp_path):
    texts = {i: f"{SWIMS if i % 2 else SITS} It was found in mud." for i in NEW}
    world.ingest(write_texts(tmp_path / "notes", texts))
    whole = world.predict("traits", "species_texts")

    for request in ([1007], [1008, 1107], [1006, 1017]):
        expected = pytest.approx(answers(world, whole, request), abs=1e-5)
        assert answers(world, world.predict("traits", species=request), request) == expected
    assert answers(world, world.predict("traits", "species_texts", where="tax_id = 1018"), [1018]) == pytest.approx(
        answers(world, whole, [1018]), abs=1e-5
    )


def test_a_relatives_new_text_is_pooled_and_makes_the_run_stale(world, tmp_path):
    world.ingest(write_texts(tmp_path / "notes", {1007: "It was found in mud."}))
    before = world.predict("traits", species=[1007], name="before")
    is_stale = "SELECT stale FROM runs WHERE run = 'before'"

    world.ingest([write_texts(tmp_path / "blog", {1008: SWIMS}), write_texts(tmp_path / "notes", {1207: SWIMS})])
    assert rows(world, is_stale) == [(False,)]  # Neither another source nor another family is pooled.
    world.ingest(write_texts(tmp_path / "notes", {1008: SWIMS}))

    assert rows(world, is_stale) == [(True,)]
    after = world.predict("traits", species=[1007])
    assert answers(world, after, [1007]) != pytest.approx(answers(world, before, [1007]), abs=1e-3)


def test_relatives_come_from_the_training_view_while_it_exists(world, capsys):
    world.sql("CREATE TABLE mine AS SELECT doc_id, tax_id + (tax_id % 10 = 6)::INT AS tax_id FROM species_texts")
    run = world.train("mine", "phenotype", where="tax_id % 10 < 6", folds="none")
    world.sql("CREATE TABLE asked AS FROM mine WHERE tax_id = 1007")

    whole, alone = world.predict(run, "mine"), world.predict(run, "asked")

    assert answers(world, alone, [1007]) == pytest.approx(answers(world, whole, [1007]), abs=1e-5)
    world.sql("DROP TABLE mine")
    assert answers(world, world.predict(run, "asked"), [1007]) != []
    assert "'mine' cannot be read" in capsys.readouterr().err


def test_cross_validation_pools_the_rest_of_the_training_view_as_prediction_does(world, capsys):
    world.sql("CREATE TABLE mine AS SELECT doc_id, tax_id + (tax_id % 10 = 6)::INT AS tax_id FROM species_texts")
    pooled = "whose texts are pooled with their relatives': ([0-9]+)"

    run = world.train("mine", "phenotype", where="tax_id % 10 < 6")
    in_training = re.findall(pooled, capsys.readouterr().err)
    world.predict(run, "mine", where="tax_id % 10 < 6")

    assert in_training == re.findall(pooled, capsys.readouterr().err) == ["60"]


def test_texts_outside_the_warehouses_pools_do_not_change_one_anothers_scores():
    """Nor does the order of a request's words choose among a long text's features."""
    learner = replace(PHENOTYPE, constants=StackedConstants(max_features_per_text=20))
    texts = random_texts(1)
    labelled = study_of(PHENOTYPE, texts, labels_of(texts))
    model = fit(learner, labelled.without(np.arange(100) < 10), [0, 1]).model
    together = PHENOTYPE.score(model, labelled.species).total

    for row in range(10):
        alone = labelled.species.take(np.array([row]))
        reread = replace(PHENOTYPE.prepare(species_of([texts[row]])), tax_ids=alone.tax_ids, lineage=alone.lineage)
        for given in (model, PHENOTYPE.pool(model, alone)):
            assert PHENOTYPE.score(given, reread).total[0] == pytest.approx(together[row], abs=1e-4)


def test_a_lone_species_score_owes_nothing_to_others_that_are_held_out():
    texts, held = random_texts(1), np.arange(100) < 20
    changed = [texts[0], *random_texts(2)[1:20], *texts[20:]]

    before, after = (
        cross_validate(PHENOTYPE, study_of(PHENOTYPE, given, labels_of(texts)), [0, 1], held, True)
        for given in (texts, changed)
    )

    assert before.lone_scores[:2] == pytest.approx(after.lone_scores[:2], abs=1e-4)
    assert before.pairs["score"][:2] != pytest.approx(after.pairs["score"][:2], abs=1e-4)


def test_the_lone_figure_is_lower_where_congeners_texts_say_more(world, tmp_path):
    """A genus has the trait or not, and two of its six texts say which."""
    teams = [[i for i in LABELLED if i // 10 == genus] for genus in range(100, 130)]
    said = {i: (SITS, SWIMS)[n % 2] * (i % 10 < 2) for n, team in enumerate(teams) for i in team}
    load_noise(world, tmp_path, teams, {i: f"{gibberish(i, 3)} {text}" for i, text in said.items()})

    run = world.train("species_texts", "phenotype", folds="genus", **NOISE)

    means = dict(rows(world, "SELECT metric, value FROM metrics WHERE run = ? AND subject IS NULL", run))
    assert means["mean_auc"] > 0.95 > 0.85 > means["mean_lone_auc"] > 0.5


def test_scores_depend_on_neither_the_order_nor_the_batches_of_traits(tmp_path):
    learner = replace(PHENOTYPE, constants=StackedConstants(traits_per_batch=8))
    chance, texts = np.random.default_rng(0), random_texts(1)
    stated = np.array([[word in " ".join(text) for word in WORDS] for text in texts])
    labels = (stated[:, np.arange(18) % 9] ^ (chance.random((100, 18)) < 0.1)).astype(np.int8)
    species, order, wanted = PHENOTYPE.prepare(species_of(texts)), chance.permutation(18), np.ones((100, 18), bool)

    def scores(learner, columns):
        labelled = Labelled(species, labels[:, columns], [f"{i:02}" for i in range(18)], 1)
        saved.fit_and_save(path := tmp_path / "part.npz", learner, labelled, list(range(18)))
        model = saved.load(path, learner)
        return answer(PHENOTYPE, model, species, wanted).pairs["score"].reshape(100, 18)

    assert scores(learner, order) == pytest.approx(scores(PHENOTYPE, np.arange(18))[:, order], abs=0.01)


def test_renaming_traits_changes_neither_folds_nor_scores(world, tmp_path):
    """The names are numbers, which no text resembles."""
    found = []
    for name, rename in (("first", lambda n: n), ("second", lambda n: 7 * n % 66)):
        lines = [f"{i},T{rename(n):02},{random.Random(i * 100 + n).randrange(2)}" for i in LABELLED for n in range(66)]
        (tmp_path / f"{name}.csv").write_text("\n".join(["tax_id,trait,value", *lines]))
        world.ingest(tmp_path / f"{name}.csv")
        run = world.train("species_texts", "phenotype", labels=name, where="tax_id < 1100")
        query = "SELECT trait, list([fold, probability] ORDER BY tax_id) FROM phenotype_predictions WHERE run = ?"
        by_trait = dict(rows(world, f"{query} GROUP BY trait", run))
        found.append(np.array([by_trait[f"T{rename(n):02}"] for n in range(66)]))

    assert found[0] == pytest.approx(found[1], abs=0.01)


def test_a_source_unseen_in_training_changes_no_score_of_a_species_that_has_a_known_one(world, tmp_path, capsys):
    before = world.predict("traits", "species_texts")
    world.ingest(write_texts(tmp_path / "blog", {1006: SWIMS, 1016: SITS, 1007: SWIMS}))

    after = world.predict("traits", "species_texts")

    assert answers(world, after, SPECIES) == pytest.approx(answers(world, before, SPECIES), abs=1e-5)
    assert rows(world, "FROM phenotype_predictions WHERE run = ? AND probability IS NULL", after) == []
    said = capsys.readouterr().err
    assert "no text from blog. Texts left out, since their species have some from notes: 2." in said
    assert "lack of any other, perhaps with worse calibration: 1." in said


def test_training_accounts_for_texts_species_and_labels(world, tmp_path, capsys):
    lines = [f"{i},motility,{i % 2}" for i in LABELLED] + ["1000,motility,1", "1009,motility,1", "1001,rare,1"]
    lines += ["Genusxa,motility,1", "Nonesuch est,motility,1"]
    (tmp_path / "untidy.csv").write_text("\n".join(["species,trait,value", *lines]))
    world.ingest(tmp_path / "untidy.csv", "labels")
    strays = "('notes:1000', NULL), ('notes:1000', '100'), ('notes:1000', 'Nonesuch'), ('notes:1000', 'Genusxa albh')"
    world.sql(f"CREATE VIEW mine AS SELECT doc_id, tax_id::VARCHAR AS tax_id FROM species_texts UNION VALUES {strays}")

    world.train("mine", "taxonomy", labels="untidy")

    said = capsys.readouterr().err
    assert (
        "Texts of the view: 211 belong to a species, 3 not: "
        "1 whose taxon is above species; 1 whose taxon is unmatched; 1 without a tax_id."
    ) in said
    assert "Species of the view: 179 have text and labels, 32 not: 32 with no label for these traits." in said
    assert (
        "Labels of untidy: 179 used, 5 not: 1 of skipped traits; 1 of species without a text in the view; "
        "1 whose rows disagree (see label_conflicts); 1 whose taxon is above species (see unmatched_taxa); "
        "1 whose taxon is unmatched (see unmatched_taxa)."
    ) in said


def test_a_list_and_an_evaluation_account_for_their_rows(world, capsys):
    world.evaluate(world.predict("traits", species=[1000, 1006, 1009, "Alienus solus", "Genusxa", "Nonesuch"]))

    said = capsys.readouterr().err
    assert "list: 5 name a species or (1 of them) a genus or family, 1 not: 1 unmatched ('Nonesuch')." in said
    assert (
        "Predictions: 6 from text (2 species); 3 from relatives alone (1 species); "
        "3 unanswered, with neither text nor a labelled relative (1 species)."
    ) in said
    assert "Labels: 3 measured, 723 not: 723 of species or traits that the run does not cover." in said


def test_silence_does_not_contradict_a_rare_label(world, tmp_path):
    rare = random.Random(1).sample(LABELLED, 10)
    (tmp_path / "few.csv").write_text("tax_id,trait,value\n" + "".join(f"{i},few,{int(i in rare)}\n" for i in LABELLED))
    world.ingest(tmp_path / "few.csv")

    run = world.train("species_texts", "tfidf-svm", labels="few")

    assert len(rows(world, "FROM phenotype_predictions WHERE run = ? AND label AND probability < 0.1", run)) >= 8
    assert rows(world, "FROM contradicted_labels WHERE run = ?", run) == []


def test_labels_that_were_predicted_from_text_are_used_only_if_named(world, tmp_path, capsys):
    lines = "".join(f"{i},motility,{i % 2},ProTraits\n" for i in LABELLED)
    (tmp_path / "mined.csv").write_text(f"tax_id,trait,value,origin\n{lines}")
    world.ingest(tmp_path / "mined.csv")
    used = "SELECT DISTINCT label_set FROM phenotype_predictions WHERE run = ?"

    assert rows(world, used, world.train("species_texts", "tfidf-svm", folds="none")) == [("curated",)]
    assert "predicted from text: mined." in capsys.readouterr().err
    world.drop("curated")
    with pytest.raises(SettingError, match="--set labels=mined"):
        world.train("species_texts", "tfidf-svm")
    assert rows(world, used, world.train("species_texts", "tfidf-svm", labels="mined", folds="none")) == [("mined",)]
    assert "any accuracy on them flatters" in capsys.readouterr().err
