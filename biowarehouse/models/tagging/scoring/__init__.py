"""Score the mentions of any run against annotations. The metrics themselves are in `arrays.scoring`."""

from functools import partial

from biowarehouse.models.tagging.scoring.settings import EvaluationSettings
from biowarehouse.runs.model import Model

mention_model = partial(Model, evaluation_settings=EvaluationSettings, by_document=("predict",), results=("mentions",))
"""Declares a model whose runs write `mentions`."""

IMPORTED = mention_model("imported-mentions", "Another system's mentions", evaluate=f"{__name__}.job:score_mentions")
"""Ingest makes these runs. They can be evaluated, but not trained."""
