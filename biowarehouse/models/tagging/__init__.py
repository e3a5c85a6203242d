"""Mentions of ontology concepts in text."""

from functools import partial
from typing import TYPE_CHECKING

from biowarehouse.models.tagging.neural_settings import ElmoSettings, RnnTaggerSettings
from biowarehouse.models.tagging.settings import DictionarySettings, EvaluationSettings, TaggerSettings
from biowarehouse.runs.model import Model

if TYPE_CHECKING:
    from biowarehouse.runs.workload import Workload


def _tagger_seconds(workload: "Workload", settings: TaggerSettings) -> float:
    return 50 * workload.million_words * (1 + settings.folds)


def _rnn_tagger_seconds(workload: "Workload", settings: RnnTaggerSettings) -> float:
    early, final = (0.35, 0.4) if settings.protocol == "paper" else (0.6, 1)
    passes = min(settings.epochs, 15) * early + settings.final_epochs * final
    return workload.million_words * (30 + passes * 0.6 * settings.hidden)


def _elmo_seconds(workload: "Workload", settings: ElmoSettings) -> float:
    return workload.million_words * settings.epochs * (100 + settings.dim**2 / 40)


_tagging = partial(Model, evaluation_settings=EvaluationSettings, by_document=("predict",), results=("mentions",))

IMPORTED = _tagging("imported-mentions", "Another system's mentions", evaluate=f"{__name__}.mention_scores:evaluate")
"""Ingest makes these runs. They can be measured, but not trained."""

MODELS = (
    _tagging(
        "tagger",
        "Concept mentions, learnt from annotations; the most accurate",
        TaggerSettings,
        train=f"{__name__}.tagger_job:train",
        predict=f"{__name__}.tagger_job:predict",
        evaluate=f"{__name__}.tagger_job:evaluate",
        training_seconds=_tagger_seconds,
        revision=2,  # In the first, cross-validation learnt from the held-out annotations.
    ),
    _tagging(
        "dictionary",
        "Concept mentions from an ontology's names alone",
        DictionarySettings,
        train=f"{__name__}.dictionary_job:train",
        predict=f"{__name__}.dictionary_job:predict",
        evaluate=f"{__name__}.dictionary_job:evaluate",
        by_document=("train", "predict"),
    ),
    _tagging(
        "rnn-tagger",
        "Concept mentions by a GRU or LSTM",
        RnnTaggerSettings,
        train=f"{__name__}.rnn_job:train",
        predict=f"{__name__}.rnn_job:predict",
        evaluate=f"{__name__}.rnn_job:evaluate",
        training_seconds=_rnn_tagger_seconds,
        prediction_seconds=70,
    ),
    Model(
        "elmo",
        "Word vectors in context, for rnn-tagger",
        ElmoSettings,
        train=f"{__name__}.elmo_job:train",
        predict=f"{__name__}.elmo_job:predict",
        evaluate=f"{__name__}.elmo_job:evaluate",
        by_document=("predict",),
        results=("document_embeddings",),
        training_seconds=_elmo_seconds,
        prediction_seconds=100,
    ),
    IMPORTED,
)
