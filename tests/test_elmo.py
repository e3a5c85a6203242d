"""ELMo against its authors' test model, and trained in a warehouse."""

import json
import shutil

import numpy as np
import pytest
from test_rnn import annotated, interrupt_at, one_thread, torch  # noqa: F401
from test_rnn_encodings import corpus, encode  # noqa: F401

from biowarehouse.errors import FormatError, SettingError
from biowarehouse.models.tagging.arrays.neural.elmo_files import read_elmo
from biowarehouse.models.tagging.arrays.neural.layers import SENTENCE_END, SENTENCE_START

h5py = pytest.importorskip("h5py")

SMALL = {"dim": 16, "epochs": 3, "learning_rate": 0.01, "threads": 1}


@pytest.fixture
def published(shared):
    """For each of the three lists, its sentences and their top layers by direction, token and dimension."""
    lists = []
    for number, sentences in enumerate(json.loads((shared / "elmo/lm_embeddings_sentences.json").read_text())):
        with h5py.File(shared / f"elmo/lm_embeddings_{number}.hdf5") as file:
            lists.append([(sentence.split(), file[str(i)][()]) for i, sentence in enumerate(sentences)])
    return lists


def test_sentences_in_one_batch_get_the_published_vectors(shared, published):
    sentences, expected = zip(*(listed[0] for listed in published), strict=True)

    found = encode(shared / "elmo", *sentences)

    np.testing.assert_allclose(found[:, -1], np.vstack([np.hstack(both) for both in expected]), atol=1e-5)


def test_every_published_vector_follows_when_the_state_is_carried(shared, published):
    elmo = read_elmo(shared / "elmo").requires_grad_(False)
    for listed in published:
        for direction, order in enumerate([slice(None), slice(None, None, -1)]):
            states = {}
            for words, expected in listed:
                grid = elmo.characters([SENTENCE_START, *words, SENTENCE_END][order])[:, None]
                for lstm in elmo.stacks[direction]:
                    grid, states[lstm] = lstm(grid, states.get(lstm))
                np.testing.assert_allclose(grid[1:-1, 0].cpu().numpy()[order], expected[direction], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("options.json", lambda data: data.replace(b'"dim": 64', b'"dim": 32'), "does not match options.json"),
        ("options.json", lambda _: b"{}", "does not hold ELMo's options"),
        ("lm_weights.hdf5", lambda data: data[:1000], "Cannot read .*lm_weights.hdf5"),
    ],
)
def test_damaged_files_are_named(shared, tmp_path, name, damage, message):
    folder = shutil.copytree(shared / "elmo", tmp_path / "elmo", copy_function=shutil.copyfile)
    (folder / name).write_bytes(damage((folder / name).read_bytes()))

    with pytest.raises(FormatError, match=message):
        read_elmo(folder)


def test_training_learns_the_language_and_vectors_that_depend_on_context(corpus):  # noqa: F811
    run = corpus.train("gold", "elmo", SMALL)

    losses = corpus.sql("SELECT value FROM metrics WHERE run = ? ORDER BY epoch", [run]).fetchall()
    found = encode(corpus.path / "models" / run, ["cell", "division"], ["cell", "counts"])

    assert losses[2][0] < losses[1][0] < 0.8 * losses[0][0]
    assert found.shape == (4, 3, 32)
    np.testing.assert_allclose(found[0, :, :16], found[2, :, :16], atol=1e-6)  # Forward, before the next word.
    assert np.abs(found[0, -1, 16:] - found[2, -1, 16:]).max() > 0.01


def test_interrupted_training_resumes_to_the_same_weights(corpus, monkeypatch):  # noqa: F811
    monkeypatch.setattr("biowarehouse.models.embeddings.words._CHUNK_WORDS", 400)
    settings = SMALL | {"epochs": 2, "layers": 1, "vocabulary": 10}
    corpus.train("gold", "elmo", settings, name="whole")
    notes = interrupt_at(monkeypatch, "Epoch 1")
    with pytest.raises(KeyboardInterrupt):
        corpus.train("gold", "elmo", settings, name="resumed")

    corpus.train("gold", "elmo", settings, name="resumed")

    assert [note[:7] for note in notes if note.startswith("Epoch")] == ["Epoch 1", "Epoch 2"]
    np.testing.assert_array_equal(
        *(encode(corpus.path / "models" / run, ["a", "cell"]) for run in ("whole", "resumed"))
    )


def test_a_documents_vector_is_the_mean_over_its_tokens(corpus):  # noqa: F811
    model = corpus.train("gold", "elmo", SMALL)

    run = corpus.predict(model, "gold")

    vectors = dict(corpus.sql("SELECT doc_id, vector FROM document_embeddings WHERE run = ?", [run]).fetchall())
    query = "SELECT list(word ORDER BY position) FROM tokens WHERE doc_id = ? GROUP BY sentence"
    sentences = [words for (words,) in corpus.sql(query, [max(vectors)]).fetchall()]
    assert len(vectors) == 30
    expected = encode(corpus.path / "models" / model, *sentences).mean((0, 1))
    np.testing.assert_allclose(vectors[max(vectors)], expected, atol=1e-5)
    with pytest.raises(SettingError, match="train an rnn-tagger"):
        corpus.evaluate(model)
