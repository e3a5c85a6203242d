"""`tagger`: boosted trees that rank candidate mentions. Its algorithms are in `arrays.ranking`."""

from typing import TYPE_CHECKING

from biowarehouse.models.tagging.scoring import mention_model
from biowarehouse.models.tagging.tagger.settings import TaggerSettings

if TYPE_CHECKING:
    from biowarehouse.runs.workload import Workload


def _training_seconds(workload: "Workload", settings: TaggerSettings) -> float:
    return 50 * workload.million_words * (1 + settings.folds)


MODEL = mention_model(
    "tagger",
    "Concept mentions, learnt from annotations; the most accurate",
    TaggerSettings,
    train=f"{__name__}.job:train",
    predict=f"{__name__}.job:predict",
    evaluate=f"{__name__}.job:evaluate",
    training_seconds=_training_seconds,
    revision=2,  # In the first, cross-validation learnt from the held-out annotations.
)
