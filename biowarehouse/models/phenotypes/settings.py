"""The phenotype models' settings, importable without their libraries."""

from dataclasses import dataclass
from typing import ClassVar

from biowarehouse.settings import setting

POOLINGS = ("minmaxsum", "min", "max", "sum", "p5", "p95", "sif")
CLASSIFIERS = ("forest", "linear-svm", "rbf-svm", "lightgbm")

_ARRAYS = "biowarehouse.models.phenotypes.arrays"


@dataclass(frozen=True)
class TraitSettings:
    learner: ClassVar[str]  # The place of the `Learner` that takes these settings. It is imported only by a job.

    labels: str = setting("", "The label set; needed when several are loaded, or if it is predicted")
    traits: tuple[str, ...] = setting((), "Traits to learn; empty is all")
    folds: str = setting("species", "What cross-validation holds out", choices=("species", "genus", "none"))
    seed: int = setting(1, "Random seed; runs with the same texts, labels and seed share their folds")
    threads: int = setting(0, "Cores to train on; 0 is every core", most=1024)


@dataclass(frozen=True)
class TaxonomySettings(TraitSettings):
    learner = f"{_ARRAYS}.taxonomy:Taxonomy"

    relatives: str = setting(
        "view", "Whose labels count: the view's species, or all in the label set", choices=("view", "all")
    )


@dataclass(frozen=True)
class PhenotypeSettings(TaxonomySettings):
    learner = f"{_ARRAYS}.stacked.learner:Stacked"

    taxonomy: bool = setting(True, "Use lineage and relatives beside the text")


@dataclass(frozen=True)
class TfidfSvmSettings(TraitSettings):
    learner = f"{_ARRAYS}.tfidf_svm:TfidfSvm"

    profile: str = setting("thesis", "How words become terms", choices=("default", "thesis", "verbatim"))


@dataclass(frozen=True)
class VectorSettings(TraitSettings):
    embedding: str = setting("", "The run whose word vectors to use; needed when there are several", names_run=True)


@dataclass(frozen=True)
class PooledSettings(VectorSettings):
    learner = f"{_ARRAYS}.pooled:Pooled"

    pooling: str = setting("minmaxsum", "How word vectors become one", choices=POOLINGS)
    normalise: bool = setting(True, "Scale word vectors to length 1 first; not for sif")
    classifier: str = setting("forest", "What learns from the pooled vectors", choices=CLASSIFIERS)
    trees: int = setting(500, "Trees of a forest, or of LightGBM", least=10, most=10_000)


@dataclass(frozen=True)
class LstmSettings(VectorSettings):
    learner = f"{_ARRAYS}.lstm:Lstm"

    hidden: int = setting(100, "Size of the hidden state", least=1, most=4096)
    dropout: float = setting(0.5, "Dropout before and after the LSTM", most=0.95)
    learning_rate: float = setting(0.001, "RMSprop's step size", least=1e-6, most=1)
    epochs: int = setting(100, "Passes over the species, at most", least=1)
    patience: int = setting(6, "Stop after this many epochs without a lower validation loss", least=1)
    batch_size: int = setting(32, "Species in a batch, at most", least=1)
    max_words: int = setting(10_000, "Terms read from the start of a species' text", least=1)


@dataclass(frozen=True)
class TraitEvaluationSettings:
    labels: str = setting("", "The label set to measure against; empty is the one trained on")
