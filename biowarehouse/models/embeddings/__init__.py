"""Word vectors: word2vec, GloVe, and those that are ingested."""

from functools import partial
from typing import TYPE_CHECKING

from biowarehouse.models.embeddings.settings import GloveSettings, Word2VecSettings
from biowarehouse.runs.model import Model

if TYPE_CHECKING:
    from biowarehouse.runs.workload import Workload


def _word2vec_seconds(workload: "Workload", settings: Word2VecSettings) -> float:
    return workload.million_words * (0.7 + settings.epochs * (0.13 + 0.0018 * settings.dim))


def _glove_seconds(workload: "Workload", settings: GloveSettings) -> float:
    return workload.million_words * (0.9 + settings.epochs * (0.02 + 0.0004 * settings.dim))


_word_vectors = partial(
    Model,
    predict=f"{__name__}.job:predict",
    evaluate=f"{__name__}.job:evaluate",
    by_document=("predict",),
    results=("embeddings", "document_embeddings"),
)

IMPORTED = _word_vectors("imported", "Outside word vectors")
"""Ingest makes these runs. They can be used and measured, but not trained."""

MODELS = (
    _word_vectors(
        "word2vec",
        "Word vectors by skip-gram or CBOW",
        Word2VecSettings,
        f"{__name__}.job:train",
        training_seconds=_word2vec_seconds,
    ),
    _word_vectors(
        "glove",
        "Word vectors from co-occurrence counts",
        GloveSettings,
        f"{__name__}.job:train",
        training_seconds=_glove_seconds,
    ),
    IMPORTED,
)
