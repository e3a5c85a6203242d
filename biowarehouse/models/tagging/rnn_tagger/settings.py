"""The settings of `rnn-tagger`."""

from dataclasses import dataclass

from biowarehouse.models.tagging.neural_settings import NeuralSettings
from biowarehouse.settings import setting

LEARNED = "learned"


@dataclass(frozen=True)
class RnnTaggerSettings(NeuralSettings):
    annotations: tuple[str, ...] = setting((), "Annotation sets to learn")
    cell: str = setting("gru", "The recurrent unit", choices=("gru", "lstm"))
    encoding: str = setting(
        LEARNED,
        "Word input: learned; a word2vec, glove, ingested or elmo run; a folder of ELMo weights; "
        "or a Hugging Face encoder's folder or owner/name",
        names_run=True,
    )
    level: int = setting(0, "Steps up the ontology by which annotations are generalised", most=4)
    protocol: str = setting(
        "articles",
        "Learn from every article, or as the paper did from 80% of the sentences with a mention, scoring the rest",
        choices=("articles", "paper"),
    )
    epochs: int = setting(20, "Passes before the final ones, at most", least=1)
    patience: int = setting(3, "Stop after this many passes without a gain on the held-out data", least=1)
    held_out: float = setting(0.1, "Share of the articles held out for early stopping", most=0.5)
    final_epochs: int = setting(3, "Final passes, over the held-out data too, as the step size falls to 0")
    negatives: float = setting(0.5, "Sentences without a mention for each with one, until the final passes")
    hidden: int = setting(200, "Units in each direction over a sentence", least=1, most=4096)
    word_dim: int = setting(100, "Length of a learned word vector", least=1, most=4096)
    char_dim: int = setting(100, "Length of a character's vector", least=1, most=1024)
    char_hidden: int = setting(150, "Units over a word's characters", least=1, most=4096)
    char_dropout: float = setting(0.3, "Dropout of the characters' vectors", most=0.9)
    recurrent_dropout: float = setting(0.5, "Dropout of the recurrent weights over characters", most=0.9)
    dropout: float = setting(0.5, "Dropout before the output layer", most=0.9)
    max_vectors: int = setting(200_000, "A run's first vectors to keep, besides those of the training words")
