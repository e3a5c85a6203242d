"""The embedding models' settings, importable without their kernels."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class EmbeddingSettings:
    dim: int = setting(100, "Length of a vector", least=1, most=4096)
    min_count: int = setting(5, "Terms seen fewer times get no vector", least=1)
    profile: str = setting("default", "How words become terms", choices=("default", "thesis", "verbatim"))
    seed: int = setting(1, "Random seed; with threads=1 it reproduces a run exactly")
    threads: int = setting(0, "Threads to train on; 0 is every core", most=1024)


@dataclass(frozen=True)
class Word2VecSettings(EmbeddingSettings):
    mode: str = setting("skipgram", "What predicts what", choices=("skipgram", "cbow"))
    epochs: int = setting(5, "Passes over the corpus", least=1)
    window: int = setting(5, "Context terms on each side, at most", least=1, most=100)
    negative: int = setting(5, "Negative samples", least=1, most=100)
    loss: str = setting(
        "negative",
        "Negative sampling, or gensim's hierarchical softmax",
        choices=("negative", "hierarchical"),
    )
    sample: float = setting(1e-3, "Terms more frequent than this are subsampled; 0 keeps all", most=1)
    learning_rate: float = setting(
        0.0, "First step size, which falls linearly; 0 is 0.025 for skipgram and 0.05 for cbow", most=1
    )

    def __post_init__(self) -> None:
        # CBOW makes one prediction where skip-gram makes several, and ends undertrained at the same step.
        if self.learning_rate == 0:
            object.__setattr__(self, "learning_rate", 0.05 if self.mode == "cbow" else 0.025)

    def rate_at(self, done: float) -> float:
        """The step size when this fraction of the training is done. It ends at 0.0001, as gensim's does."""
        return self.learning_rate + done * (min(self.learning_rate, 1e-4) - self.learning_rate)


@dataclass(frozen=True)
class GloveSettings(EmbeddingSettings):
    epochs: int = setting(25, "Passes over the co-occurrence counts", least=1)
    window: int = setting(10, "Context terms on each side", least=1, most=100)
    x_max: float = setting(100.0, "Count at which a pair has full weight", least=1e-6)
    alpha: float = setting(0.75, "Exponent of the weighting function", most=2)
    learning_rate: float = setting(0.1, "AdaGrad's first step size", least=1e-6, most=1)
    memory_mb: int = setting(2048, "Counts beyond this many megabytes spill to disk", least=1)
