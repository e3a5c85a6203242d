"""The settings of `evaluate`, for any run that has mentions."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class EvaluationSettings:
    annotations: tuple[str, ...] = setting((), "Annotation sets to score against; empty is the trained run's")
    training_view: str = setting("", "The view whose concepts count as seen; empty is the trained run's documents")
    resamples: int = setting(1000, "Bootstrap resamples of the articles; 0 gives no intervals", most=100_000)
    seed: int = setting(1, "Random seed of the bootstrap")
