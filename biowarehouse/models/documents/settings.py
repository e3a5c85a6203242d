"""The classifier's settings, importable without its libraries."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class ClassifierSettings:
    label: str = setting("label", "The view's column to learn")
    positive: str = setting("", "A label to tell from all the others; empty finds it in a yes-or-no column")
    text: str = setting("abstract", "What to read beside the title", choices=("abstract", "none", "all"))
    most_examples: int = setting(100_000, "Labelled documents to learn from; of more, a random sample", least=10)
    seed: int = setting(1, "Random seed, for the folds and any sample")


@dataclass(frozen=True)
class ClassifierEvaluationSettings:
    label: str = setting("", "For predictions, the column to measure against; empty is the one trained on")
    recall: float = setting(0.95, "The recall for which to find a threshold", least=0.01, most=1)
