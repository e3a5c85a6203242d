"""The phenotype models' array code, against scikit-learn and against its own promises."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import LinearSVC

from biowarehouse.models import validation
from biowarehouse.models.phenotypes.arrays import calibration, linear_svm
from biowarehouse.models.phenotypes.arrays.classifiers import CLASSIFIERS
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, assign_folds
from biowarehouse.models.phenotypes.arrays.pooled import Pooled
from biowarehouse.models.phenotypes.arrays.pooling import WordVectors, pool
from biowarehouse.models.phenotypes.arrays.species import Species, bounds_of
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.models.phenotypes.arrays.stacked.landmarks import fit_landmarks
from biowarehouse.models.phenotypes.arrays.stacked.learner import Stacked
from biowarehouse.models.phenotypes.arrays.stacked.terms import read_terms
from biowarehouse.models.phenotypes.arrays.taxonomy import Taxonomy
from biowarehouse.models.phenotypes.arrays.tfidf_svm import COSTS, TfidfSvm
from biowarehouse.models.phenotypes.arrays.training import Labelled, cross_validate, fit
from biowarehouse.models.phenotypes.settings import (
    PhenotypeSettings,
    PooledSettings,
    TaxonomySettings,
    TfidfSvmSettings,
)

WORDS = [f"{a}{b}um" for a in ("ba", "ko", "mi", "su", "te") for b in ("lt", "rn", "sp", "ct", "nd", "rb")]
LINEAR = [Stacked(PhenotypeSettings()), TfidfSvm(TfidfSvmSettings(profile="default"))]
SIF = Pooled(PooledSettings(pooling="sif", classifier="linear-svm"))


def species_of(texts):
    """Each text is a list of sentences, whose words are separated by spaces. A genus has five species."""
    sentences = [sentence.split() for text in texts for sentence in text]
    vocabulary, terms = np.unique([word for sentence in sentences for word in sentence], return_inverse=True)
    rows = np.arange(len(texts))
    return Species(
        tax_ids=rows + 1,
        lineage=np.column_stack([rows * 0 + 1, rows * 0, rows * 0, 10 + rows // 20, 100 + rows // 5]),
        first_sentence=bounds_of(np.array([len(text) for text in texts])),
        sentence_ids=np.arange(len(sentences)),
        first_term=bounds_of(np.array([len(sentence) for sentence in sentences])),
        terms=terms.astype(np.int32),
        lexicon=vocabulary.tolist(),
    )


def random_texts(seed, count=100):
    random = np.random.default_rng(seed)
    return [[" ".join(random.choice(WORDS, 5)) for _ in range(3)] for _ in range(count)]


def study_of(learner, texts, labels):
    species = species_of(texts)
    if isinstance(learner, Pooled):
        vectors = np.random.default_rng(0).normal(size=(len(WORDS), 8)).astype(np.float32)
        species = replace(species, lexicon=WordVectors(vectors, np.linspace(1e-4, 1e-2, len(WORDS))))
    return Labelled(learner.prepare(species), labels.astype(np.int8), ["first", "second"], 1)


def labels_of(texts):
    return np.array([[word in " ".join(text) for word in WORDS[:2]] for text in texts])


@pytest.mark.parametrize(
    "learner", [*LINEAR, SIF, Taxonomy(TaxonomySettings())], ids=lambda learner: type(learner).__name__
)
def test_nothing_fitted_sees_a_held_out_species(learner):
    """Change every held-out label, and every held-out text outside one family: that family's answers stand."""
    texts = random_texts(1)
    held, labels = np.arange(100) % 4 == 0, labels_of(texts)
    changed = [new if held[i] and i >= 20 else texts[i] for i, new in enumerate(random_texts(2))]

    before, after = (
        cross_validate(learner, study_of(learner, *given), [0, 1], held, False).pairs
        for given in ((texts, labels), (changed, labels ^ held[:, None]))
    )

    kept = before["tax_id"] <= 20
    assert kept.sum() == 10
    for column in ("score", "probability", "precision"):
        assert before[column][kept] == pytest.approx(after[column][kept], abs=1e-5)


@pytest.mark.parametrize(
    "learner", [*LINEAR, SIF, Taxonomy(TaxonomySettings())], ids=lambda learner: type(learner).__name__
)
def test_a_fold_may_hold_a_whole_class_or_a_whole_trait(learner):
    held = np.arange(100) < 20
    labels = np.column_stack([held, np.where(held, np.arange(100) % 2, UNKNOWN)])

    pairs = cross_validate(learner, study_of(learner, random_texts(1), labels), [0, 1], held, True).pairs

    assert np.isfinite(pairs["score"]).all()
    assert pairs["probability"][pairs["trait"] == 0].max() < 0.1


@pytest.mark.parametrize("learner", LINEAR, ids=lambda learner: type(learner).__name__)
def test_sentences_weights_add_up_to_the_texts_part_of_the_score(learner):
    labelled = study_of(learner, random_texts(1), labels_of(random_texts(1)))
    model = fit(learner, labelled, [0, 1]).model

    scores = learner.score(model, labelled.species)
    summed = learner.explain(model, labelled.species, None).reshape(100, 3, 2).sum(axis=1)

    rest = scores.total - summed - (0 if scores.from_relatives is None else scores.from_relatives)
    assert rest.std(axis=0).max() < 1e-4 < 0.1 < summed.std(axis=0).min()


def test_landmarks_learn_what_no_sum_of_traits_says():
    profiles, new = np.random.default_rng(1).normal(size=(2, 600, 2))
    labels = np.column_stack([profiles.prod(axis=1) > 0, np.arange(600) % 2]).astype(np.int8)

    landmarks, left_out = fit_landmarks(profiles, np.zeros((600, 2)), labels, StackedConstants())

    assert validation.auc(landmarks.correction(new)[:, 0], new.prod(axis=1) > 0) > 0.9
    assert validation.auc(left_out[:, 1], labels[:, 1] == 1) < 0.55  # Noise is not memorised.


def test_negation_ends_with_its_clause():
    sentences = ["non-motile", "Nonmotile", "is not motile", "motile", "not , motile", "no , but motile"]
    species = read_terms(species_of([[sentence] for sentence in sentences]), StackedConstants())

    negated, affirmed = species.terms.reshape(2, 3)
    assert len(set(negated)) == len(set(affirmed)) == 1
    features = species.lexicon.features((4,)).of_terms
    assert features[[negated[0]]].multiply(features[[affirmed[0]]]).nnz == 0


def test_folds_spread_every_traits_rare_class():
    random = np.random.default_rng(0)
    labels = (random.random((2000, 12)) < 0.02).astype(np.int8)
    labels[random.random(labels.shape) < 0.5] = UNKNOWN

    folds = assign_folds(labels, np.arange(2000), 1)

    positives = np.array([(labels[folds == fold] == 1).sum(axis=0) for fold in range(5)])
    assert np.ptp(positives, axis=0).max() <= 2
    assert np.ptp(np.bincount(folds[folds >= 0])) < 40


def classification(count=200):
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(count, 40)) * (random.random((count, 40)) < 0.3) / 4).astype(np.float32)
    return vectors, vectors[:, :4].sum(axis=1) + random.normal(size=count) / 8 > 0.15, np.arange(count) % 5


def test_the_svm_search_agrees_with_scikit_learn():
    vectors, truth, folds = classification()
    reference = GridSearchCV(LinearSVC(), {"C": COSTS}, scoring="roc_auc", cv=PredefinedSplit(folds))
    reference.fit(vectors, truth)

    weights, cost, held_out = linear_svm.search(csr_array(vectors), truth, folds, COSTS)

    reached = np.mean([validation.auc(held_out[folds == fold], truth[folds == fold]) for fold in range(5)])
    assert reached == pytest.approx(reference.best_score_, abs=0.003)
    svm = LinearSVC(C=cost).fit(vectors, truth)
    assert weights == pytest.approx([*svm.coef_[0], *svm.intercept_], abs=0.01)


def test_the_forest_votes_nearly_as_scikit_learns_does():
    vectors, truth, folds = classification()
    model, _ = CLASSIFIERS["forest"].fit(vectors[:100], truth[:100], folds[:100], PooledSettings(trees=500))
    reference = RandomForestClassifier(500, random_state=1).fit(vectors[:100], truth[:100])

    votes = (expit(CLASSIFIERS["forest"].score(model, vectors)) - 0.01) / 0.98

    assert np.abs(votes - reference.predict_proba(vectors)[:, 1]).mean() < 0.025  # As two seeds of theirs differ.
    assert ((votes[:100] > 0.5) == truth[:100]).all()


@pytest.mark.parametrize(
    ("pooling", "normalise", "expected"),
    [
        ("min", False, [0, -2]),
        ("max", True, [0.6, 0.8]),
        ("sum", False, [3, 2]),
        ("p5", False, [0.15, -1.7]),
        ("p95", False, [2.85, 3.7]),
        ("minmaxsum", True, [0, -1, 0.6, 0.8, 0.6, -0.2]),
        ("sif", True, [0.75, 0.75]),
    ],
)
def test_poolings_follow_the_thesis(pooling, normalise, expected):
    lexicon = WordVectors(np.array([[3, 4], [0, -2]], np.float32), np.array([1e-3, 3e-3]))
    species = replace(species_of([["a", "b"], []]), lexicon=lexicon)

    pooled = pool(species, PooledSettings(pooling=pooling, normalise=normalise))

    assert pooled[0] == pytest.approx(expected, abs=1e-6)
    assert not pooled[1].any()


@pytest.mark.parametrize("intercept", [-2, 2])
def test_species_with_and_without_a_congener_are_calibrated_apart(intercept):
    random = np.random.default_rng(0)
    scores, groups = random.normal(size=(20_000, 1)), random.random((20_000, 1)) < 0.5
    chances = expit(intercept + np.where(groups, 3, 1) * scores)
    labels = (random.random(chances.shape) < chances).astype(np.int8)

    fitted = calibration.calibrate(scores, labels, groups)

    assert fitted.probabilities(scores, groups) == pytest.approx(chances, abs=0.05)
    minority, threshold = intercept < 0, -intercept / 2
    for group in (False, True):
        beyond = (groups == group) & ((scores >= threshold) == minority)
        found = fitted.precisions(np.array([[threshold]]), np.array([[group]]))
        assert found.item() == pytest.approx(np.mean(labels[beyond] == minority), abs=0.02)


def test_one_long_text_pads_no_other():
    pytest.importorskip("torch")
    from biowarehouse.models.phenotypes.arrays.lstm_network import length_batches

    lengths = np.array([20] * 50 + [9000, 0] + [30] * 50)

    batches = list(length_batches(lengths, 32, np.random.default_rng(0)))

    assert sorted(np.concatenate(batches)) == list(range(102))
    assert sum(len(batch) * lengths[batch].max() for batch in batches) < 1.05 * lengths.sum()
