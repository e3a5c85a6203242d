"""`rnn-tagger`: the GRU and LSTM tagger of Manda et al. (2020). Its network is in `arrays.neural`."""

from typing import TYPE_CHECKING

from biowarehouse.models.tagging.rnn_tagger.settings import RnnTaggerSettings
from biowarehouse.models.tagging.scoring import mention_model

if TYPE_CHECKING:
    from biowarehouse.runs.workload import Workload


def _training_seconds(workload: "Workload", settings: RnnTaggerSettings) -> float:
    # The share of all the sentences that an epoch reads, before early stopping and after it.
    early_share, final_share = (0.35, 0.4) if settings.protocol == "paper" else (0.6, 1)
    passes = min(settings.epochs, 15) * early_share + settings.final_epochs * final_share
    return workload.million_words * (30 + passes * 0.6 * settings.hidden)


MODEL = mention_model(
    "rnn-tagger",
    "Concept mentions by a GRU or LSTM",
    RnnTaggerSettings,
    train=f"{__name__}.job:train",
    predict=f"{__name__}.job:predict",
    evaluate=f"{__name__}.job:evaluate",
    training_seconds=_training_seconds,
    prediction_seconds=70,
)
