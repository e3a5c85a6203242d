"""The settings that `rnn-tagger` and `elmo` share. This module does not import torch."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class NeuralSettings:
    batch_words: int = setting(1000, "Words in a batch, at most", least=1, most=100_000)
    learning_rate: float = setting(0.004, "Adam's step size", least=1e-6, most=1)
    seed: int = setting(1, "Random seed; with threads=1 on a CPU it reproduces a run exactly")
    threads: int = setting(0, "Threads to train on; 0 is every core", most=1024)
