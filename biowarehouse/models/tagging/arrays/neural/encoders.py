"""Pretrained word encoders: static vectors, ELMo or a transformer. A tagger keeps a frozen copy of its own."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from biowarehouse.models.tagging.arrays.neural.batches import Batch
from biowarehouse.models.tagging.arrays.neural.elmo_files import has_elmo_files, read_elmo
from biowarehouse.models.tagging.arrays.neural.runtime import tensor
from biowarehouse.models.tagging.arrays.neural.transformer import Transformer
from biowarehouse.text.profiles import PROFILES

_TRANSFORMER_CONFIG, _TERMS, _VECTORS = "config.json", "terms.json", "vectors.npy"


class Encoder(Protocol):
    is_contextual: bool  # Whether a word's vector depends on its sentence. If so, the tagger learns no word vectors.
    needs_character_cnn: bool  # Whether the tagger reads characters with a CNN, in place of its RNN.
    n_layers: int
    dim: int

    def encode(self, batch: Batch) -> Tensor:
        """The batch's vectors, with the shape (tokens, layers, dim)."""

    def save(self, folder: Path) -> None: ...


@torch.no_grad()
def encoded(encoder: Encoder, batch: Batch) -> Tensor:
    """Each layer scaled to a mean square of 1, so that every encoder suits the same network and step size."""
    return functional.normalize(encoder.encode(batch), dim=2) * encoder.dim**0.5


def load_encoder(folder: Path) -> Encoder | None:
    """The encoder that is saved in a folder, or None if it holds none."""
    if (folder / _TERMS).is_file():
        return WordVectors(vectors=np.load(folder / _VECTORS, "r"), **json.loads((folder / _TERMS).read_text()))
    if (folder / _TRANSFORMER_CONFIG).is_file():
        return Transformer(str(folder))
    if has_elmo_files(folder):
        return read_elmo(folder)
    return None


class WordVectors:
    """A word's vector is the sum over its terms, so one that has none gets zeros."""

    is_contextual, needs_character_cnn, n_layers = False, False, 1

    def __init__(self, terms: Sequence[str], vectors: NDArray[np.float32], profile: str, any_case: bool) -> None:
        self.dim, self._vectors = vectors.shape[1], vectors
        self._description = {"terms": list(terms), "profile": profile, "any_case": any_case}
        self._terms_of = PROFILES[profile]
        self._rows = {term: row for row, term in enumerate(terms)}
        self._lower_case_rows = {term.lower(): row for term, row in reversed(self._rows.items())} if any_case else {}

    def encode(self, batch: Batch) -> Tensor:
        vectors = np.zeros((len(batch.words), 1, self.dim), np.float32)
        for i, word in enumerate(batch.words):
            for term in self._terms_of(word):
                if (row := self._rows.get(term, self._lower_case_rows.get(term.lower()))) is not None:
                    vectors[i] += self._vectors[row]
        return tensor(vectors[batch.word_index])

    def save(self, folder: Path) -> None:
        (folder / _TERMS).write_text(json.dumps(self._description))
        np.save(folder / _VECTORS, self._vectors)
