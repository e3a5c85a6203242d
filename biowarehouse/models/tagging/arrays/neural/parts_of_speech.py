"""A small part-of-speech tagger: hashed spelling features of a five-word window, through one hidden layer."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from xxhash import xxh3_64_intdigest

from biowarehouse.models.tagging.arrays.neural.batches import Batch, Sentences, ranges, training_batch_size
from biowarehouse.models.tagging.arrays.neural.runtime import Indices, Learner, reseed, tensor

UNTAGGED = -100  # The `ignore_index` of torch's losses.

_BUCKETS, _DIM, _HIDDEN, _CONTEXT_WORDS = 1 << 15, 32, 96, 2
_EPOCHS, _BATCH_WORDS, _RATE = 2, 2000, 0.01


@lru_cache(maxsize=1 << 16)
def _features(word: str) -> list[int]:
    shape = re.sub(r"(.)\1+", r"\1", "".join("A" if c.isupper() else "a" if c.isalpha() else c for c in word))
    lower = word.lower()
    features = [lower, re.sub(r"\d+", "0", shape), lower[:3], *(lower[-n:] for n in range(1, 5))]
    return [xxh3_64_intdigest(feature.encode(), seed) % _BUCKETS for seed, feature in enumerate(features)]


class PosTagger(nn.Module):
    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__()
        self.tags = list(tags)
        self.features = nn.EmbeddingBag(_BUCKETS, _DIM, mode="sum")
        nn.init.normal_(self.features.weight, std=0.02)
        self.output = nn.Sequential(
            nn.Linear(_DIM * (2 * _CONTEXT_WORDS + 1), _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, len(tags))
        )

    def forward(self, batch: Batch) -> Tensor:
        vectors = self.features(tensor(np.array(list(map(_features, batch.words)))))
        # An added last row of zeros stands between sentences and at both ends.
        places = ranges(np.cumsum(batch.lengths + _CONTEXT_WORDS) - batch.lengths, batch.lengths)
        spaced = np.full(places[-1] + 1 + _CONTEXT_WORDS, len(vectors))
        spaced[places] = batch.word_index
        windows = spaced[places[:, None] + np.arange(-_CONTEXT_WORDS, _CONTEXT_WORDS + 1)]
        return self.output(functional.embedding(tensor(windows), functional.pad(vectors, (0, 0, 0, 1))).flatten(1))

    @torch.no_grad()
    def tag(self, batch: Batch) -> Tensor:
        return self(batch).argmax(1)

    def fit(self, sentences: Sentences, gold: Indices, chosen: Indices, seed: int) -> None:
        """Learn from the chosen sentences. `gold` has a tag's number, or UNTAGGED, for every token."""
        learner, random = Learner(self, _RATE), reseed(seed)
        size = training_batch_size(_BATCH_WORDS, int(sentences.lengths[chosen].sum()))
        batches = [batch for _ in range(_EPOCHS) for batch in sentences.batches(size, chosen, random)]
        for done, batch in enumerate(batches):
            loss = functional.cross_entropy(self(batch), tensor(gold[batch.tokens]), reduction="sum")
            learner.step(loss / size, 1 - done / len(batches))

    def accuracy(self, sentences: Sentences, gold: Indices, chosen: Indices) -> float | None:
        batches = sentences.batches(_BATCH_WORDS, chosen)
        n_correct = sum(int((self.tag(batch) == tensor(gold[batch.tokens])).sum()) for batch in batches)
        tagged = int(np.count_nonzero(gold[sentences.tokens(chosen)] != UNTAGGED))
        return n_correct / tagged if tagged else None
