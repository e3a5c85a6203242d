"""The settings of `taxon-finder`."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class TaxonFinderSettings:
    most_passages: int = setting(200, "Passages kept in each species' text; 0 makes no texts")


@dataclass(frozen=True)
class TaxonEvaluationSettings:
    annotations: tuple[str, ...] = setting((), "Annotation sets to score against; empty is the only one loaded")
    resamples: int = setting(1000, "Bootstrap resamples of the documents; 0 gives no intervals", most=100_000)
    seed: int = setting(1, "Random seed of the bootstrap")
