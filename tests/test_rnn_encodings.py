"""Each kind of word input, through a warehouse."""

import shutil

import numpy as np
import pytest
from test_rnn import annotated, one_thread, predict, scores, torch, train  # noqa: F401

from biowarehouse.errors import SettingError
from biowarehouse.models.tagging.arrays.neural.batches import Sentences
from biowarehouse.models.tagging.arrays.neural.encoders import load_encoder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def corpus(annotated):  # noqa: F811
    return annotated


def encode(folder, *sentences):
    (batch,) = Sentences.of(sentences).batches(10_000)
    with torch.no_grad():
        return load_encoder(folder).encode(batch).cpu().numpy()[np.argsort(batch.tokens)]


@pytest.mark.parametrize(
    ("model", "settings"),
    [("word2vec", {"min_count": 1}), ("glove", {"min_count": 1, "profile": "thesis"}), ("elmo", {"epochs": 1})],
)
def test_a_tagger_outlives_the_run_that_it_was_built_on(corpus, model, settings):
    corpus.train("gold", model, settings, name=model, dim=16, threads=1)
    tagger = train(corpus, encoding=model, epochs=7, learning_rate=0.02)

    corpus.drop(model)

    assert scores(corpus, predict(corpus, tagger))["exact_f1"] > 0.9


def test_ingested_vectors_are_found_in_any_case_and_kept_if_common_or_used(corpus, tmp_path):
    (tmp_path / "outside.vec").write_text("3 2\nzebra 1 2\nquagga 3 4\nAPOPTOSIS 5 6\n")
    corpus.ingest(tmp_path / "outside.vec", name="outside")

    tagger = train(corpus, encoding="outside", max_vectors=1, epochs=1, final_epochs=0)

    found = encode(corpus.path / "models" / tagger / "encoder", ["Zebra", "quagga", "apoptosis"])
    assert found[:, 0].tolist() == [[1, 2], [0, 0], [5, 6]]


def test_published_elmo_folder_is_an_encoding(corpus, shared, tmp_path):
    (folder := tmp_path / "elmo").mkdir()
    shutil.copy(shared / "elmo/options.json", folder / "elmo_small_options.json")
    shutil.copy(shared / "elmo/lm_weights.hdf5", folder / "elmo_small_weights.hdf5")
    tagger = train(corpus, encoding=folder, epochs=7, learning_rate=0.02)

    shutil.rmtree(folder)

    assert scores(corpus, predict(corpus, tagger))["exact_f1"] > 0.9


@pytest.fixture
def minilm(monkeypatch):
    pytest.importorskip("transformers")
    import huggingface_hub

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    cached = huggingface_hub.try_to_load_from_cache(MINILM, "model.safetensors")
    if not isinstance(cached, str):
        pytest.skip(f"needs {MINILM} in the Hugging Face cache")
    return cached


def test_hugging_face_encoder_by_name(corpus, minilm):
    tagger = train(corpus, encoding=MINILM, learning_rate=0.01)
    copy = corpus.path / "models" / tagger / "encoder"

    assert scores(corpus, predict(corpus, tagger))["exact_f1"] > 0.9
    assert {file.suffix for file in copy.iterdir()} <= {".json", ".safetensors", ".txt"}
    # Far more pieces than the model has positions, beside a short sentence that is padded.
    together = encode(copy, ["Cells", "divide"], ["xq7z-kj9w"] * 99 + ["apoptosis"])
    assert np.abs(together).sum(2).all()
    np.testing.assert_allclose(together[:2], encode(copy, ["Cells", "divide"]), atol=1e-4)


def test_pickled_hugging_face_weights_are_refused(corpus, minilm, tmp_path):
    shutil.copytree(minilm.removesuffix("model.safetensors"), tmp_path / "m", ignore=lambda *_: ["model.safetensors"])
    torch.save({}, tmp_path / "m/pytorch_model.bin")

    with pytest.raises(SettingError, match="with safetensors weights"):
        train(corpus, encoding=tmp_path / "m")
