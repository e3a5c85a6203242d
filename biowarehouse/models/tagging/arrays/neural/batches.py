"""Batch sentences of similar length. A batch lists each distinct word once, so that it is encoded only once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from biowarehouse.models.tagging.arrays.neural.runtime import Indices, tensor

MAX_SENTENCE_WORDS = 250
"""A longer sentence, such as a flattened table, is read in pieces of this many words."""


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """The concatenation of `arange(start, start + length)` for each start and length."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


class Layout:
    """Moves values between a row for each word and a grid of steps by sentences.

    Padding comes last in both directions, so it never reaches a word's state.
    """

    def __init__(self, lengths: Indices) -> None:
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        step = ranges(np.zeros_like(lengths), lengths)
        self._shape = (int(lengths.max()), len(lengths))
        places = np.stack([step, lengths[sentence] - 1 - step]) * len(lengths) + sentence
        sources = np.zeros((2, np.prod(self._shape)), np.int64)
        np.put_along_axis(sources, places, np.arange(len(step)), axis=1)
        self._places, self._sources = tensor(places), tensor(sources)

    def grid(self, rows: Tensor, direction: int) -> Tensor:
        """Direction 0 is forward, and 1 backward."""
        return rows.index_select(0, self._sources[direction]).unflatten(0, self._shape)

    def rows(self, grid: Tensor, direction: int) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self._places[direction])


@dataclass(frozen=True)
class Batch:
    tokens: Indices  # The positions of its tokens among those of all the sentences.
    lengths: Indices  # Of its sentences.
    words: list[str]  # Its distinct words.
    word_index: Indices  # Each token's place in `words`.


@dataclass(frozen=True)
class Sentences:
    vocabulary: Sequence[str]
    ids: Indices  # Each token's place in the vocabulary.
    lengths: Indices

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> "Sentences":
        all_sentences = list(sentences)
        word_ids: dict[str, int] = {}
        ids = [word_ids.setdefault(word, len(word_ids)) for sentence in all_sentences for word in sentence]
        return cls(list(word_ids), np.array(ids, np.int64), np.array(list(map(len, all_sentences)), np.int64))

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.lengths) - self.lengths

    def tokens(self, chosen: Indices) -> Indices:
        return ranges(self.starts[chosen], self.lengths[chosen])

    def batches(
        self, size: int, chosen: Indices | None = None, random: np.random.Generator | None = None
    ) -> list[Batch]:
        """The chosen sentences, or all, about `size` words at a time with the padding."""
        chosen = np.arange(len(self.lengths)) if chosen is None else chosen
        n_pieces = -(-self.lengths[chosen] // MAX_SENTENCE_WORDS)
        sentence, before = np.repeat(chosen, n_pieces), ranges(np.zeros_like(n_pieces), n_pieces) * MAX_SENTENCE_WORDS
        starts, lengths = (
            self.starts[sentence] + before,
            np.minimum(self.lengths[sentence] - before, MAX_SENTENCE_WORDS),
        )
        # Noise in the sort key makes different batches in each epoch.
        order = np.argsort(-lengths + (random.uniform(0, 2, len(lengths)) if random else 0), kind="stable")
        batches = []
        while len(order):
            taken, order = np.split(order, [max(1, size // lengths[order[0]])])
            tokens = ranges(starts[taken], lengths[taken])
            distinct, word_index = np.unique(self.ids[tokens], return_inverse=True)
            batches.append(Batch(tokens, lengths[taken], [self.vocabulary[i] for i in distinct.tolist()], word_index))
        return [batches[i] for i in random.permutation(len(batches))] if random else batches


def training_batch_size(max_words: int, n_words: int) -> int:
    """The words in a batch. A small corpus gets small batches, or an epoch would have too few optimiser steps."""
    return min(max_words, max(50, n_words // 30))
