"""Roughly how long a run takes, from the size of its view and its settings.

The models' constants are seconds on one core of an AMD EPYC. For the studies in docs/findings.md, the totals are right
within a factor of 1.6.
"""

from typing import Any

from biowarehouse.runs.model import Model, function_of
from biowarehouse.runs.workload import Workload

_OVERHEAD = 4.0


def core_seconds(model: Model, settings: Any, workload: Workload) -> float:
    """The estimated seconds on one core for training; or for prediction, if `settings` is None."""
    if settings is None or not model.training_seconds:
        return _OVERHEAD + workload.million_words * model.prediction_seconds
    return _OVERHEAD + function_of(model.training_seconds)(workload, settings)


def duration_in_words(seconds: float) -> str:
    for unit, length, least in (("days", 86400, 2), ("hours", 3600, 2), ("minutes", 60, 1.5)):
        if seconds >= least * length:
            return f"{seconds / length:.0f} {unit}"
    return "a minute"
