import re
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biowarehouse.models.tagging.arrays.matching.hashes import HashIndex
from biowarehouse.models.tagging.arrays.matching.morphology import root_of, stem_of
from biowarehouse.models.tagging.arrays.matching.pieces import Passages, split_pieces
from biowarehouse.models.tagging.arrays.ontology import Concept
from biowarehouse.models.tagging.arrays.ranking.candidates import find_candidates
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.lexicon_building import build_lexicon
from biowarehouse.models.tagging.arrays.ranking.specificity import specificity_features
from biowarehouse.models.tagging.arrays.ranking.trees import BoostedTrees, TreeInputs, lightgbm_parameters
from biowarehouse.parallel.workers import Workers

CONSTANTS = TaggerConstants()
KEYS = st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 9).map(lambda n: n << 20), max_size=40)
PIECE = re.compile(r"[a-zA-Zé]+|[0-9]+|(?<![^\s-])-|[^\s-]")


def pieces_of(*texts):
    return split_pieces(Passages.of(pa.array(texts, pa.string())))


@given(KEYS, KEYS)
def test_a_table_finds_each_keys_first_place(keys, others):
    wanted = keys + others

    found = HashIndex.of(np.array(keys, np.int64)).find(np.array(wanted, np.int64))

    assert found.tolist() == [keys.index(key) if key in keys else -1 for key in wanted]


@given(st.lists(st.text("abZé 09β.(+\n細😀", max_size=30), max_size=4))
def test_pieces_agree_with_a_regular_expression(texts):
    pieces = pieces_of(*texts)

    expected = [(i, *found.span(), found[0]) for i, text in enumerate(texts) for found in PIECE.finditer(text)]
    written = [pieces.data[a:b].tobytes().decode() for a, b in zip(pieces.first_byte, pieces.end_byte, strict=True)]
    assert list(zip(pieces.document, pieces.start, pieces.end, written, strict=True)) == expected
    assert len(set(zip(written, pieces.word, strict=True))) == len(set(written)) == len(pieces.words)


def test_many_distinct_words_keep_their_numbers():
    pieces = pieces_of(" ".join(map(str, [*range(9000)] * 2)))

    assert pieces.word.tolist() == [*range(9000)] * 2


@pytest.mark.parametrize(
    "family",
    [
        "nucleus nuclei nuclear",
        "apoptosis apoptotic",
        "vesicle vesicles vesicular",
        "mitochondrion mitochondria mitochondrial",
        "pharynx pharyngeal",
        "haematopoiesis hematopoietic",
        "fertilised fertilization",
        "control controlled",
    ],
)
def test_a_family_of_words_shares_a_root(family):
    assert len({root_of(stem_of(word)) for word in [*family.split(), "protein"]}) == 2


@cache
def small_lexicon():
    return build_lexicon(
        [Concept("X:1", "cell wall growth"), Concept("X:2", "growth")], {}, has_gaps=True, constants=CONSTANTS
    )


@given(st.lists(st.sampled_from(re.split(" ", "cell wall growth of the and , ( ) CW postgrowth other .")), max_size=90))
def test_a_candidate_covers_its_words_and_stays_in_its_document(words):
    pieces = pieces_of(" ".join(words), "cell wall growth")

    found = find_candidates(pieces, small_lexicon(), CONSTANTS)

    assert (pieces.document[found.first] == pieces.document[found.last]).all()
    assert (found.covered_bits & found.word_bits == found.word_bits).all()
    assert (found.covered_bits >> found.last - found.first == 1).all()
    assert (np.diff(found.first) >= 0).all()
    assert 0b111 in found.word_bits[found.document == 1]


def test_the_tree_kernel_agrees_with_lightgbm():
    with Workers(None, 2) as workers:  # Other tests load torch into this process.
        workers.submit(compare_with_lightgbm).result()


def compare_with_lightgbm():
    import lightgbm

    random = np.random.default_rng(1)
    features = random.normal(size=(1000, 6)).astype(np.float32)
    labels, prior = features[:, 0] * features[:, 1] + features[:, 2] > 0, random.normal(size=1000)
    parameters = lightgbm_parameters(CONSTANTS.screening_trees, n_trees=20, seed=1) | {"feature_fraction": 1}

    fitted = BoostedTrees.fit(TreeInputs(features, prior), labels, np.ones(1000), parameters)

    booster = lightgbm.train(parameters, lightgbm.Dataset(features, labels, init_score=prior))
    expected = prior + booster.predict(features, raw_score=True)
    np.testing.assert_allclose(fitted.log_odds(TreeInputs(features, prior)), expected, atol=1e-5)
    with pytest.raises(ValueError, match="do not fit"):
        fitted.log_odds(TreeInputs(features[:, :2], prior))


def test_a_phrase_that_keeps_a_names_rare_word_is_more_specific():
    names = ["rod spherule", "rod body", "rod tip", "wall"]
    lexicon = build_lexicon(
        [Concept(f"X:{i}", name) for i, name in enumerate(names)], {}, has_gaps=False, constants=CONSTANTS
    )
    found = find_candidates(pieces_of("rod spherule", "spherule", "rod"), lexicon, CONSTANTS)
    found = found.take((found.concept == 0) & ((found.document > 0) | (found.word_bits == 0b11)))

    whole, rare, common = specificity_features(found, lexicon, CONSTANTS.rarity_smoothing)["share_of_name_kept"]

    assert whole == 1 > rare > 0.5 > common > 0
