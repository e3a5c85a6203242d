"""The settings of `tagger`, `dictionary` and scoring, importable without their libraries."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class TaggerSettings:
    annotations: tuple[str, ...] = setting((), "Annotation sets to learn; needed when several are loaded")
    folds: int = setting(5, "Folds of the cross-validation whose mentions the run keeps; 0 skips it", most=100)
    trees: int = setting(300, "Trees of the ranker", least=10, most=10_000)
    threshold: float = setting(0.3, "Least score of a mention; lower finds more, less precisely", least=0.01, most=1)
    seed: int = setting(1, "Random seed")


@dataclass(frozen=True)
class DictionarySettings:
    ontology: str = setting("", "One loaded ontology, by its name in ontologies; empty is every concept in force")
    namespace: tuple[str, ...] = setting((), "Namespaces to tag; empty is all")
    synonyms: str = setting("exact", "Which synonyms count beside names", choices=("exact", "all", "none"))
    optional: tuple[str, ...] = setting((), "Last words that a term may lack, such as activity")


@dataclass(frozen=True)
class EvaluationSettings:
    annotations: tuple[str, ...] = setting((), "Annotation sets to score against; empty is the trained run's")
    training_view: str = setting("", "The view whose concepts count as seen; empty is the trained run's documents")
    resamples: int = setting(1000, "Bootstrap resamples of the articles; 0 gives no intervals", most=100_000)
    seed: int = setting(1, "Random seed of the bootstrap")
