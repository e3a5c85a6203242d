"""The settings of `tagger`."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class TaggerSettings:
    annotations: tuple[str, ...] = setting((), "Annotation sets to learn; needed when several are loaded")
    folds: int = setting(5, "Folds of the cross-validation whose mentions the run keeps; 0 skips it", most=100)
    trees: int = setting(300, "Trees of the ranker", least=10, most=10_000)
    threshold: float = setting(0.3, "Least score of a mention; lower finds more, less precisely", least=0.01, most=1)
    seed: int = setting(1, "Random seed")
