"""`elmo`: contextual word vectors, as an input to `rnn-tagger`. Its network is in `arrays.neural`."""

from typing import TYPE_CHECKING

from biowarehouse.models.tagging.elmo.settings import ElmoSettings
from biowarehouse.runs.model import Model

if TYPE_CHECKING:
    from biowarehouse.runs.workload import Workload


def _training_seconds(workload: "Workload", settings: ElmoSettings) -> float:
    return workload.million_words * settings.epochs * (100 + settings.dim**2 / 40)


MODEL = Model(
    "elmo",
    "Word vectors in context, for rnn-tagger",
    ElmoSettings,
    train=f"{__name__}.job:train",
    predict=f"{__name__}.job:predict",
    evaluate=f"{__name__}.job:evaluate",
    training_seconds=_training_seconds,
    prediction_seconds=100,
    by_document=("predict",),
    results=("document_embeddings",),
)
