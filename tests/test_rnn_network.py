"""The fast network against plain torch, and its parts of speech on CRAFT."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_rnn import SMALL, one_thread, torch  # noqa: F401

from biowarehouse.models.tagging.arrays.neural.batches import MAX_SENTENCE_WORDS, Sentences
from biowarehouse.models.tagging.arrays.neural.layers import Recurrent
from biowarehouse.models.tagging.arrays.neural.runtime import tensor
from biowarehouse.models.tagging.arrays.neural.tagger import Tagger, Vocabularies, drop_orphan_inside_tags
from biowarehouse.models.tagging.rnn_tagger.settings import RnnTaggerSettings

SENTENCES = [["The", "β-cell", "divides", "the", "cell"], ["Phosphatidylinositol-4,5-bisphosphate"], ["A", "cell"]]


def new_tagger(cell="gru"):
    torch.manual_seed(1)
    known = Vocabularies(["T:1", "T:2", "T:3"], ["the", "cell"], ["DT", "NN"])
    return Tagger(RnnTaggerSettings(**SMALL, cell=cell), known, None)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_a_batch_gives_what_each_word_and_sentence_gives_alone(cell):
    tagger = new_tagger(cell)
    network, (batch,) = tagger.network.eval(), Sentences.of(SENTENCES).batches(100)
    forward, backward = (direction.rnn for direction in network.directions)

    def alone(words):
        inputs = tagger.inputs(*Sentences.of([words]).batches(100))
        spellings = (word.encode() for word in words)
        spellings = (tensor(np.array(list(s if len(s) <= 24 else s[:12] + s[-12:]))) for s in spellings)
        spelt = [network.characters.recurrent.rnn(network.characters.embed(s))[0][-1] for s in spellings]
        rows = [torch.stack(spelt), network.words(inputs.word_ids), network.parts_of_speech[inputs.parts_of_speech]]
        joined = torch.cat(rows, 1)
        return torch.cat([forward(joined)[0], backward(joined.flip(0))[0].flip(0)], 1)

    found = network(tagger.inputs(batch))[np.argsort(batch.tokens)]

    torch.testing.assert_close(found, torch.cat([alone(words) for words in SENTENCES]))


def test_top_two_are_the_best_of_all_tags_by_the_trained_likelihood():
    network = new_tagger().network
    states = tensor(np.random.default_rng(1).normal(0, 3, (20, 32)).astype(np.float32))
    tags = tensor(np.arange(7))[:, None]
    every = torch.stack([torch.stack([network.loss(state[None], tag) for tag in tags]) for state in states]).neg().exp()

    found, probabilities = network.top_two(states)

    torch.testing.assert_close(every.sum(1), torch.ones_like(every[:, 0]))
    torch.testing.assert_close((probabilities, found), tuple(every.topk(2)))


def test_recurrent_dropout_drops_recurrent_weights_and_only_in_training():
    torch.manual_seed(1)
    layer, grid = Recurrent("gru", 4, 20, recurrent_dropout=0.5), torch.randn(5, 3, 4)

    (dropped,) = layer(grid)
    dropped.sum().backward()
    (whole,) = layer.eval()(grid)

    assert 0.4 < (layer.rnn.weight_hh_l0.grad == 0).float().mean() < 0.6
    torch.testing.assert_close(dropped[0], whole[0])  # The first step has no state to pass on.
    assert torch.equal(whole, *layer(grid))


@given(st.lists(st.integers(1, 3 * MAX_SENTENCE_WORDS), max_size=8), st.integers(1, 2000))
def test_batches_hold_each_token_once_however_long_its_sentence(lengths, size):
    sentences = Sentences.of([str(i % 7) for i in range(length)] for length in lengths)

    batches = sentences.batches(size, random=np.random.default_rng(1))

    held = sorted((i, batch.words[w]) for batch in batches for i, w in zip(batch.tokens, batch.word_index, strict=True))
    assert held == [(i, sentences.vocabulary[word]) for i, word in enumerate(sentences.ids)]
    assert all(batch.lengths.max() <= MAX_SENTENCE_WORDS for batch in batches)


def test_parts_of_speech_are_learned_from_craft_and_need_none_to_predict(warehouse, shared, tmp_path):
    warehouse.ingest(shared / "craft/craft.tar.xz")
    few = "doc_id IN (SELECT doc_id FROM craft_train ORDER BY 1 LIMIT 5)"
    settings = SMALL | {"annotations": "GO_BP,GO_CC", "held_out": 0.2, "epochs": 2, "final_epochs": 0}
    (tmp_path / "raw.txt").write_text("7|t|Gene expression in the nucleus.\n7|a|None.\n")
    warehouse.ingest(tmp_path / "raw.txt", name="raw")

    model = warehouse.train("craft_train", "rnn-tagger", settings, where=few)
    run = warehouse.predict(model, "raw")

    assert warehouse.sql("SELECT value FROM metrics WHERE metric = 'pos_accuracy'").fetchall()[0][0] > 0.85
    assert warehouse.sql("SELECT count(*) FROM predicted_tags WHERE run = ?", [run]).fetchall() == [(16,)]


def test_an_inside_tag_needs_its_concept_begun_earlier_in_the_sentence():
    tags = np.array([[2, 0], [1, 0], [0, 2], [2, 0], [4, 3], [2, 1]])
    probabilities = np.tile(np.float32([0.5, 0.25]), (6, 1))
    drop_orphan_inside_tags(tags, probabilities, np.array([5, 1]))
    assert tags.tolist() == [[0, 2], [1, 0], [0, 2], [2, 0], [0, 3], [0, 1]]
    assert probabilities[:2].tolist() == [[0.75, 0], [0.5, 0.25]]
