"""Co-occurrence counts and GloVe, from a file of ids to vectors."""

import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_word2vec_kernel import seconds_to_interrupt, topic_gap, topic_sentences, write_corpus

from biowarehouse.errors import FormatError, WarehouseError
from biowarehouse.models.embeddings.arrays import cooccurrence, glove, least_squares, simd
from biowarehouse.models.embeddings.settings import GloveSettings

SMALL = GloveSettings(dim=20, threads=1)
BYTE = 2**-20


def count(parent, sentences, **changes):
    folder = Path(mkdtemp(dir=parent))
    corpus = write_corpus(folder.with_suffix(".ids"), sentences)
    cooccurrence.count(corpus, replace(SMALL, **changes), folder, lambda _: None)
    return folder


def train(folder, terms=40, **changes):
    return glove.train(folder, terms, replace(SMALL, **changes), lambda _: None)


def stored_cells(folder):
    blocks = ([array.tolist() for array in block] for block in cooccurrence.read(folder))
    return [cell for block in blocks for cell in zip(*block, strict=True)]


def plain_counts(sentences, window):
    """The whole symmetric matrix."""
    counts = Counter()
    for sentence in sentences:
        for here, term in enumerate(sentence):
            for there in range(max(here - window, 0), min(here + window + 1, len(sentence))):
                if there != here:
                    counts[term, sentence[there]] += 1 / abs(here - there)
    return counts


def assert_counts_match(folder, sentences, window):
    expected = {cell: x for cell, x in plain_counts(sentences, window).items() if cell[0] >= cell[1]}
    cells = stored_cells(folder)
    assert len(cells) == len(expected)
    found = {(row, column): x for row, column, x in cells}
    assert found.keys() == expected.keys()
    assert np.allclose([found[cell] for cell in expected], list(expected.values()), rtol=1e-6)


def many_terms():
    """Sentences in four topics, with enough terms to need several blocks."""
    random = np.random.default_rng(0)
    return [(random.integers(300, size=12) * 4 + n % 4).tolist() for n in range(8000)]


@pytest.fixture
def topics(tmp_path):
    return count(tmp_path, topic_sentences())


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    sentences=st.lists(st.lists(st.integers(0, 12), max_size=25), max_size=8),
    window=st.integers(1, 12),
    memory_mb=st.sampled_from([12 * BYTE, 100 * BYTE, 2048]),
)
def test_counts_match_a_plain_implementation(tmp_path_factory, sentences, window, memory_mb):
    folder = count(tmp_path_factory.getbasetemp(), sentences, window=window, memory_mb=memory_mb)

    assert_counts_match(folder, sentences, window)


def test_counts_in_several_blocks_match_a_plain_implementation(tmp_path):
    folder = count(tmp_path, many_terms(), window=4, memory_mb=1, threads=0)

    assert len(cooccurrence.block_sizes(folder)) > 1
    assert_counts_match(folder, many_terms(), 4)


def test_what_is_written_depends_only_on_corpus_and_window(tmp_path):
    other = {"memory_mb": 1, "threads": 0, "dim": 3, "seed": 9, "x_max": 5.0, "alpha": 1.0}
    [first], [second] = (count(tmp_path, many_terms(), **changes).iterdir() for changes in ({}, other))

    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("dim", [1, 8, 21])
@pytest.mark.parametrize(("row", "column"), [(1, 0), (1, 1)])
def test_the_kernel_takes_plain_adagrad_steps(dim, row, column):
    table = least_squares.new_table(2, dim, np.random.default_rng(0))
    words, contexts = (vectors.astype(float) for vectors in least_squares.vector_pair(table, dim))
    word_biases, context_biases, sums = np.zeros(2), np.zeros(2), np.ones((4, 2))
    log, weight, rate, steps, expected = 3.0, 0.5, 0.3, 12, 0.0
    for i, j in [*{(row, column), (column, row)}] * steps:
        error = words[i] @ contexts[j] + word_biases[i] + context_biases[j] - log
        expected += weight * error**2
        moves = [(words, i, contexts[j].copy()), (contexts, j, words[i].copy())]
        for kind, (values, term, partner) in enumerate([*moves, (word_biases, i, 1), (context_biases, j, 1)]):
            gradient = weight * error * partner
            values[term] -= rate * gradient / np.sqrt(sums[kind, term])
            sums[kind, term] += np.mean(gradient**2)

    cells = np.array([(row, column, log, weight)] * steps, least_squares.CELL)
    loss, _ = least_squares.train_tiles(table, simd.padded_bytes(dim), dim, cells, np.array([0]), steps, rate)

    assert loss == pytest.approx(expected, rel=1e-4)
    assert np.allclose(least_squares.vector_pair(table, dim), (words, contexts), rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(("x_max", "alpha"), [(100.0, 0.75), (10.0, 1.5), (100.0, 0.0)])
def test_the_loss_is_the_mean_weighted_squared_error_over_the_whole_matrix(topics, x_max, alpha):
    counts = np.array(list(plain_counts(topic_sentences(), SMALL.window).values()))
    untrained = np.mean(np.minimum(counts / x_max, 1) ** alpha * np.log(counts) ** 2)

    trained = train(topics, x_max=x_max, alpha=alpha, learning_rate=1e-6, epochs=2, dim=200)

    assert trained.losses == pytest.approx([untrained] * 2, rel=1e-3)


def test_planted_topics_are_learnt_from_a_tiny_corpus(tmp_path):
    # GloVe sees only pairs that occur, so the topics need a background to stand out from.
    background = np.random.default_rng(1).integers(40, size=(100, 10)).tolist()
    trained = train(count(tmp_path, topic_sentences() + background), threads=0)

    assert (trained.vectors.shape, trained.vectors.dtype) == ((40, 20), np.float32)
    assert topic_gap(trained.vectors) > 0.4
    assert len(trained.losses) == 25
    assert trained.losses[-1] < trained.losses[0] / 5


def test_counts_streamed_from_disk_train_as_well_as_those_in_memory(tmp_path):
    folder = count(tmp_path, many_terms())
    held, streamed = (train(folder, 1200, epochs=5, memory_mb=limit).losses for limit in (2048, 1))

    assert sum(cooccurrence.block_sizes(folder)) * least_squares.CELL.itemsize > 2**20
    assert streamed != held
    assert streamed == pytest.approx(held, rel=0.02)


@pytest.mark.parametrize("memory_mb", [1, 2048])
def test_one_thread_and_a_seed_reproduce_a_run(tmp_path, memory_mb):
    folder = count(tmp_path, many_terms())
    first, again, other = (train(folder, 1200, epochs=2, memory_mb=memory_mb, seed=s) for s in (1, 1, 2))

    assert np.array_equal(first.vectors, again.vectors)
    assert first.losses == again.losses
    assert not np.array_equal(first.vectors, other.vectors)


@pytest.mark.parametrize("sentences", [[[0]], [[0, 0, 0]] * 50])
def test_one_term_is_enough(tmp_path, sentences):
    trained = train(count(tmp_path, sentences), 1)

    assert trained.vectors.shape == (1, 20)
    assert np.isfinite([*trained.vectors[0], *trained.losses]).all()


def test_progress_rises_to_one_on_the_calling_thread(tmp_path):
    corpus, folder = write_corpus(tmp_path / "ids", many_terms()), Path(mkdtemp(dir=tmp_path))
    spilling = replace(SMALL, threads=0, epochs=2, memory_mb=1)
    counting, training = [], []
    cooccurrence.count(corpus, spilling, folder, lambda done: counting.append((threading.get_ident(), done)))
    glove.train(folder, 1200, spilling, lambda done: training.append((threading.get_ident(), done)))

    for calls in (counting, training):
        assert {thread for thread, _ in calls} == {threading.get_ident()}
        assert calls == sorted(calls)
        assert calls[-1][1] == 1


def test_ctrl_c_stops_training_within_a_second(tmp_path):
    folder, heavy = count(tmp_path, many_terms()), GloveSettings(dim=4096, epochs=1000)

    assert seconds_to_interrupt(lambda progress: glove.train(folder, 1200, heavy, progress)) < 1


def test_divergence_names_the_learning_rate(tmp_path):
    folder = count(tmp_path, [[0, 1, 2] * 100_000])

    with pytest.raises(WarehouseError, match=r"diverged.*learning_rate=1\b"):
        train(folder, 3, learning_rate=1.0, dim=1)


def test_counts_of_a_larger_vocabulary_are_refused(topics):
    with pytest.raises(FormatError, match="39 terms"):
        train(topics, 39)
