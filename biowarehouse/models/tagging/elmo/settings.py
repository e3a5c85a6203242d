"""The settings of `elmo`."""

from dataclasses import dataclass

from biowarehouse.models.tagging.neural_settings import NeuralSettings
from biowarehouse.settings import setting


@dataclass(frozen=True)
class ElmoSettings(NeuralSettings):
    dim: int = setting(128, "Length of a vector in each direction; 512 as published", least=4, most=2048)
    hidden: int = setting(0, "Cells in each LSTM layer; 0 is 4 times dim; 4096 as published", most=16_384)
    layers: int = setting(2, "LSTM layers in each direction", least=1, most=8)
    epochs: int = setting(3, "Passes over the corpus", least=1)
    vocabulary: int = setting(50_000, "The most frequent words, which the model learns to predict", least=1)
    dropout: float = setting(0.1, "Dropout between layers", most=0.9)
