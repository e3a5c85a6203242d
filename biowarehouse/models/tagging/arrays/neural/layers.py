"""Recurrent layers, and the two ways to turn a word's spelling into a vector."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from biowarehouse.models.tagging.arrays.neural.runtime import Indices, tensor

# Characters are UTF-8 bytes, so no text has an unknown one. The special symbols are numbered as in ELMo.
SENTENCE_START, SENTENCE_END, WORD_START, WORD_END, PADDING, N_CHARACTERS = range(256, 262)

_LONGEST_WORD = 24
_GROUP_LENGTHS = (3, 6, 8, 10, 13)  # Word lengths at which `CharacterRnn` divides a batch.


def word_bytes(word: str) -> bytes:
    """A word in UTF-8. A long one is cut in the middle, since its prefix and suffix are the most informative."""
    raw, half = word.encode(), _LONGEST_WORD // 2
    return raw if len(raw) <= _LONGEST_WORD else raw[:half] + raw[-half:]


def character_grid(words: Sequence[Sequence[int]], width: int) -> Indices:
    grid = np.full((len(words), width), PADDING)
    for row, word in zip(grid, words, strict=True):
        row[: len(word)] = list(word)
    return grid


class Recurrent(nn.Module):
    """One direction of a GRU or LSTM. Dropping recurrent weights, not states, keeps the fused kernels."""

    def __init__(self, cell: str, inputs: int, units: int, recurrent_dropout: float = 0) -> None:
        super().__init__()
        self.rnn = (nn.GRU if cell == "gru" else nn.LSTM)(inputs, units)
        self.recurrent_dropout = recurrent_dropout

    def forward(self, *grids: Tensor) -> list[Tensor]:
        """Each grid's states, by step and sequence. All the grids see the same dropped weights."""
        if not (self.training and self.recurrent_dropout):
            return [self.rnn(grid)[0] for grid in grids]
        dropped = functional.dropout(self.rnn.get_parameter("weight_hh_l0"), self.recurrent_dropout)
        return [torch.func.functional_call(self.rnn, {"weight_hh_l0": dropped}, grid)[0] for grid in grids]


class CharacterRnn(nn.Module):
    """A word's vector is the state after its last character."""

    def __init__(self, cell: str, dim: int, units: int, dropout: float, recurrent_dropout: float) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(N_CHARACTERS, dim), nn.Dropout(dropout))
        self.recurrent = Recurrent(cell, dim, units, recurrent_dropout)

    def forward(self, words: Sequence[str]) -> Tensor:
        spellings = list(map(word_bytes, words))
        lengths = np.array(list(map(len, spellings)))
        grid, order = character_grid(spellings, lengths.max()), np.argsort(lengths, kind="stable")
        # On a CPU, a few groups of similar length are faster than one packed sequence.
        groups = np.split(order, np.searchsorted(lengths[order], _GROUP_LENGTHS, side="right"))
        groups = [group for group in groups if len(group)]
        states = self.recurrent(*(self.embed(tensor(grid[g, : lengths[g[-1]]].T)) for g in groups))
        last = [
            state.flatten(0, 1).index_select(0, tensor((lengths[group] - 1) * len(group) + np.arange(len(group))))
            for state, group in zip(states, groups, strict=True)
        ]
        return torch.cat(last).index_select(0, tensor(np.argsort(order)))


class CharacterCnn(nn.Module):
    """ELMo's word encoder: convolutions, their maxima over the word, highway layers and a projection."""

    def __init__(
        self,
        dim: int,
        filters: Sequence[Sequence[int]],
        outputs: int,
        *,
        n_highways: int = 1,
        width: int = 50,
        activation: str = "relu",
        dropout: float = 0,
    ) -> None:
        """`filters` has pairs of a kernel width and a count. `width` is the longest word, with its start and end."""
        super().__init__()
        total = sum(n for _, n in filters)
        self.width, self.widest = width, max(size for size, _ in filters)
        self.embedding, self.dropout = nn.Embedding(N_CHARACTERS, dim), nn.Dropout(dropout)
        self.convolutions = nn.ModuleList(nn.Conv1d(dim, n, size) for size, n in filters)
        self.activation = {"relu": nn.ReLU, "tanh": nn.Tanh}[activation]()
        self.gates = nn.ModuleList(nn.Linear(total, total) for _ in range(n_highways))
        self.transforms = nn.ModuleList(nn.Linear(total, total) for _ in range(n_highways))
        self.projection = nn.Linear(total, outputs)

    def forward(self, words: Sequence[str | int]) -> Tensor:
        """A number stands for a sentence's start or end."""
        inner = ([word] if isinstance(word, int) else word.encode()[: self.width - 2] for word in words)
        marked = [[WORD_START, *characters, WORD_END] for characters in inner]
        # One window of nothing but padding gives the same maxima as many.
        grid = character_grid(marked, min(self.width, max(map(len, marked)) + self.widest))
        embedded = self.dropout(self.embedding(tensor(grid))).transpose(1, 2)
        pooled = self.activation(torch.cat([layer(embedded).max(2).values for layer in self.convolutions], 1))
        for gate, transform in zip(self.gates, self.transforms, strict=True):
            pooled = torch.lerp(pooled, transform(pooled).relu(), gate(pooled).sigmoid())
        return self.projection(pooled)
