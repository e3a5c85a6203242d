"""The tagger's network: characters, words and parts of speech into a bidirectional GRU or LSTM."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from biowarehouse.models.tagging.arrays.neural.batches import Batch, Layout
from biowarehouse.models.tagging.arrays.neural.layers import CharacterCnn, CharacterRnn, Recurrent
from biowarehouse.models.tagging.arrays.neural.runtime import tensor
from biowarehouse.models.tagging.rnn_tagger.settings import RnnTaggerSettings

UNKNOWN_WORD = 0
MARKS = "OBI"


@dataclass(frozen=True)
class Sizes:
    n_words: int  # Learned word vectors, counting that of the unknown word. It is 0 with a contextual encoder.
    n_parts_of_speech: int
    n_concepts: int
    encoder_layers: int = 0
    encoder_dim: int = 0
    character_cnn: bool = False


class Inputs(NamedTuple):
    """A batch, and a row for each of its tokens."""

    batch: Batch
    word_ids: Tensor
    parts_of_speech: Tensor | None
    encoded: Tensor | None  # The encoder's vectors, with the shape (tokens, layers, dim).


class LayerMix(nn.Module):
    """ELMo's scalar mix: a learned weighted sum of an encoder's layers, each first centred and scaled.

    An encoder's vectors share one large component, which would otherwise dominate their differences.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, n_layers: int, dim: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.full((n_layers, 1), 0.5 / n_layers))
        self.register_buffer("mean", torch.zeros(n_layers, dim))
        self.register_buffer("spread", torch.ones(n_layers, 1))

    def fit(self, sample: Tensor) -> None:
        self.mean, self.spread = sample.mean(0), sample.var(0, correction=0).mean(1, keepdim=True).sqrt() + 1e-3

    def forward(self, encoded: Tensor) -> Tensor:
        return ((encoded - self.mean) * (self.weights / self.spread)).sum(1)


class Network(nn.Module):
    """A tag's probability is that of its mark (O, B or I), times that of its concept if it is not O.

    So training needs the wide concept layer only at the few tokens inside mentions.
    """

    def __init__(self, settings: RnnTaggerSettings, sizes: Sizes) -> None:
        super().__init__()
        dim, units, dropout = settings.char_dim, settings.char_hidden, settings.char_dropout
        filters = [(width, -(-units // 3)) for width in (2, 3, 4)]
        self.characters = (
            # Bounded like the RNN's state, or it would saturate the gates that read it.
            nn.Sequential(CharacterCnn(dim, filters, units, dropout=dropout), nn.Tanh())
            if sizes.character_cnn
            else CharacterRnn(settings.cell, dim, units, dropout, settings.recurrent_dropout)
        )
        word_dim = sizes.encoder_dim or settings.word_dim
        self.words = nn.Embedding(sizes.n_words, word_dim)
        # With pretrained vectors, these are a correction that is added to them, and so start at zero.
        nn.init.normal_(self.words.weight, std=0 if sizes.encoder_dim else 0.1)
        self.mix = LayerMix(sizes.encoder_layers, sizes.encoder_dim) if sizes.encoder_layers else None
        self.parts_of_speech = nn.Parameter(torch.eye(sizes.n_parts_of_speech))
        inputs = units + word_dim + sizes.n_parts_of_speech
        self.directions = nn.ModuleList(Recurrent(settings.cell, inputs, settings.hidden) for _ in range(2))
        self.dropout = nn.Dropout(settings.dropout)
        self.marks = nn.Linear(2 * settings.hidden, len(MARKS))
        self.concepts = nn.Linear(2 * settings.hidden, sizes.n_concepts)

    def forward(self, inputs: Inputs) -> Tensor:
        """Each token's state."""
        words = self.words(inputs.word_ids) if self.words.num_embeddings else 0
        if self.mix:
            words = words + self.mix(inputs.encoded)
        parts: list[Any] = [self.characters(inputs.batch.words).index_select(0, tensor(inputs.batch.word_index)), words]
        if inputs.parts_of_speech is not None:
            parts.append(self.parts_of_speech.index_select(0, inputs.parts_of_speech))
        rows, layout = torch.cat(parts, 1), Layout(inputs.batch.lengths)
        states = [
            layout.rows(rnn(layout.grid(rows, direction))[0], direction)
            for direction, rnn in enumerate(self.directions)
        ]
        return self.dropout(torch.cat(states, 1))

    def loss(self, states: Tensor, tags: Tensor) -> Tensor:
        """The summed negative log likelihood. Tag 0 is O; concept `c` has 2c + 1 for B and 2c + 2 for I."""
        inside = tags > 0
        marks = torch.where(inside, 2 - tags % 2, 0)
        loss = functional.cross_entropy(self.marks(states), marks, reduction="sum")
        return loss + functional.cross_entropy(self.concepts(states[inside]), (tags[inside] - 1) // 2, reduction="sum")

    def top_two(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's two most probable tags, and their probabilities."""
        marks = self.marks(states).softmax(1)
        likely, concepts = self.concepts(states).softmax(1).topk(min(2, self.concepts.out_features))
        tags = torch.cat([torch.zeros_like(concepts[:, :1]), 2 * concepts + 1, 2 * concepts + 2], 1)
        best, places = torch.cat([marks[:, :1], marks[:, 1:2] * likely, marks[:, 2:] * likely], 1).topk(2)
        return tags.gather(1, places), best
