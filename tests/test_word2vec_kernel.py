"""word2vec, from a file of ids to vectors."""

import os
import signal
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from gensim.models import Word2Vec

from biowarehouse.errors import FormatError, WarehouseError
from biowarehouse.models.embeddings.arrays import word2vec
from biowarehouse.models.embeddings.arrays.corpus import SENTENCE_END, Corpus
from biowarehouse.models.embeddings.arrays.sampling import DRAW_RANGE, alias_table
from biowarehouse.models.embeddings.settings import Word2VecSettings

TOPICS, TOPIC_TERMS = 4, 10
SMALL = Word2VecSettings(dim=20, sample=0, threads=1)
MODES = ("skipgram", "cbow")
LOSSES = ("negative", "hierarchical")


def write_corpus(path, sentences):
    ids = np.array([term for sentence in sentences for term in (*sentence, SENTENCE_END)], np.int32)
    ids.tofile(path)
    return Corpus(path, np.bincount(ids[ids != SENTENCE_END]))


def topic_sentences(number=400, length=10):
    """Each sentence draws on one topic; term `t` belongs to topic `t % TOPICS`."""
    random = np.random.default_rng(0)
    return [(random.integers(TOPIC_TERMS, size=length) * TOPICS + n % TOPICS).tolist() for n in range(number)]


def topic_gap(vectors):
    """How much more alike the terms of one topic are than terms of different topics, by mean cosine."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines, topics = units @ units.T, np.arange(len(units)) % TOPICS
    same = topics[:, None] == topics
    return cosines[same & ~np.eye(len(units), dtype=bool)].mean() - cosines[~same].mean()


def seconds_to_interrupt(job):
    """Press Ctrl-C shortly after `job(progress)` first reports, and time how long it takes to stop."""
    pressed = []

    def press():
        pressed.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Timer(0.05, press)
    # A test run started in the background inherits an ignored SIGINT.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            job(lambda _: timer.ident or timer.start())
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    return time.monotonic() - pressed[0]


def train(corpus, **changes):
    return word2vec.train(corpus, replace(SMALL, **changes), lambda _: None)


@pytest.fixture
def topics(tmp_path):
    return write_corpus(tmp_path / "ids", topic_sentences())


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "shared",
    [{}, {"negative": 1}, {"negative": 13}, {"window": 1}, {"window": 100}, {"sample": 0.003, "epochs": 20}],
    ids=str,
)
def test_a_tiny_corpus_is_learnt_as_well_as_gensim_learns_it(topics, mode, shared):
    reference = Word2Vec(topic_sentences(), vector_size=20, sg=mode == "skipgram", workers=1, **{"sample": 0, **shared})
    expected = topic_gap(np.array([reference.wv.vectors[reference.wv.key_to_index[t]] for t in range(40)]))

    assert expected > 0.2
    assert topic_gap(train(topics, mode=mode, **shared).vectors) == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("loss", LOSSES)
def test_planted_topics_are_learnt_on_every_core(tmp_path, mode, loss):
    corpus = write_corpus(tmp_path / "ids", topic_sentences(3000))

    assert topic_gap(train(corpus, mode=mode, loss=loss, threads=0, epochs=2).vectors) > 0.4


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_loss_falls(topics, mode, loss):
    losses = train(topics, mode=mode, loss=loss).losses

    assert losses[0] > losses[-1] > 0


@pytest.mark.parametrize("dim", [1, 7, 8, 17, 4096])
def test_any_vector_length_trains(topics, dim):
    trained = train(topics, dim=dim, epochs=2)

    assert (trained.vectors.shape, trained.vectors.dtype) == ((40, dim), np.float32)
    assert trained.losses[0] > trained.losses[1]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("negative", [1, 5, 6, 100])
def test_an_untrained_model_loses_log_two_for_the_term_and_each_negative(tmp_path, mode, negative):
    corpus = write_corpus(tmp_path / "ids", np.arange(5000).reshape(-1, 10))
    [loss] = train(corpus, mode=mode, negative=negative, epochs=1, learning_rate=1e-6).losses

    assert loss == pytest.approx((negative + 1) * np.log(2), rel=1e-3)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("loss", LOSSES)
def test_context_stops_at_sentence_ends(tmp_path, mode, loss):
    corpus = write_corpus(tmp_path / "ids", [[0, 1], [2], [], [3]] * 200)
    slow, fast = (train(corpus, mode=mode, loss=loss, learning_rate=rate).vectors for rate in (0.01, 0.05))

    assert (slow != fast).any(axis=1).tolist() == [True, True, False, False]


@pytest.mark.parametrize("loss", LOSSES)
def test_a_very_long_sentence_is_trained_to_its_end(tmp_path, loss):
    corpus = write_corpus(tmp_path / "ids", [[0, 1] * 12_000 + [2, 3] * 5])
    slow, fast = (train(corpus, loss=loss, epochs=1, learning_rate=rate).vectors for rate in (0.01, 0.05))

    assert (slow != fast).any(axis=1).all()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("sentences", [[[0]], [[0, 0, 0]] * 50])
def test_one_term_is_enough(tmp_path, mode, loss, sentences):
    trained = train(write_corpus(tmp_path / "ids", sentences), mode=mode, loss=loss)

    assert trained.vectors.shape == (1, 20)
    assert len(trained.losses) == 5
    assert np.isfinite([*trained.vectors[0], *trained.losses]).all()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("loss", LOSSES)
def test_one_thread_and_a_seed_reproduce_a_run(topics, mode, loss):
    first, again, other = (train(topics, mode=mode, loss=loss, seed=seed, sample=0.01) for seed in (1, 1, 2))

    assert np.array_equal(first.vectors, again.vectors)
    assert first.losses == again.losses
    assert not np.array_equal(first.vectors, other.vectors)


@pytest.mark.parametrize("loss", LOSSES)
def test_progress_rises_to_one_on_the_calling_thread(topics, loss):
    calls = []
    settings = replace(SMALL, loss=loss, threads=0)
    word2vec.train(topics, settings, lambda done: calls.append((threading.get_ident(), done)))

    assert {thread for thread, _ in calls} == {threading.get_ident()}
    assert calls == sorted(calls)
    assert calls[-1][1] == 1


@pytest.mark.parametrize("loss", LOSSES)
def test_ctrl_c_stops_the_heaviest_settings_within_a_second(tmp_path, loss):
    corpus = write_corpus(tmp_path / "ids", topic_sentences(20, 1000))
    settings = Word2VecSettings(
        loss=loss, dim=4096, window=100, negative=100, sample=0, learning_rate=1e-4, epochs=1000
    )

    assert seconds_to_interrupt(lambda progress: word2vec.train(corpus, settings, progress)) < 1


def test_the_first_step_follows_the_mode_unless_it_is_given():
    assert [Word2VecSettings(mode=mode).learning_rate for mode in MODES] == [0.025, 0.05]
    assert Word2VecSettings(mode="cbow", learning_rate=0.01).learning_rate == 0.01


def test_divergence_names_the_learning_rate(topics):
    with pytest.raises(WarehouseError, match=r"diverged.*learning_rate=1\b"):
        train(topics, learning_rate=1, negative=100)


def test_ids_beyond_the_vocabulary_are_refused(topics):
    with pytest.raises(FormatError, match="39 terms"):
        train(replace(topics, counts=topics.counts[:-1]))


def test_the_alias_table_gives_each_term_its_share():
    weights = 1 / np.arange(1, 500) ** 0.75
    keep, stand_in = alias_table(weights).T
    shares = keep / DRAW_RANGE + np.bincount(stand_in, 1 - keep / DRAW_RANGE, len(weights))

    assert shares / len(weights) == pytest.approx(weights / weights.sum())
