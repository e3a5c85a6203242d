"""A whole tagger: what it knows, its network and its inputs. It needs only its own folder to run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from biowarehouse.models.tagging.arrays.iob import tag_names
from biowarehouse.models.tagging.arrays.neural import runtime
from biowarehouse.models.tagging.arrays.neural.batches import Batch
from biowarehouse.models.tagging.arrays.neural.encoders import Encoder, encoded, load_encoder
from biowarehouse.models.tagging.arrays.neural.network import UNKNOWN_WORD, Inputs, Network, Sizes
from biowarehouse.models.tagging.arrays.neural.parts_of_speech import PosTagger
from biowarehouse.models.tagging.arrays.neural.runtime import Indices, device, tensor
from biowarehouse.models.tagging.neural_settings import LEARNED, RnnTaggerSettings

ENCODER_FOLDER, TAGGER_FILE = "encoder", "tagger.npz"
PREDICTION_WORDS = 2000


@dataclass(frozen=True)
class Known:
    """The concepts, words and parts of speech of the training data."""

    concepts: Sequence[str]
    words: Sequence[str]  # In lower case.
    parts_of_speech: Sequence[str]


def drop_strays(tags: Indices, probabilities: NDArray[np.float32], lengths: Indices) -> None:
    """Where an I tag comes first but its sentence has not begun that concept, give its probability to O."""
    first, places = tags[:, 0], np.arange(len(tags))
    sentences = np.repeat(np.arange(len(lengths)), lengths)
    _, keys = np.unique(sentences << 32 | (first + 1) // 2, return_inverse=True)
    begun = np.full(len(tags), len(tags))
    np.minimum.at(begun, keys[first % 2 == 1], places[first % 2 == 1])
    stray = (first > 0) & (places < begun[keys])
    swapped = stray & (tags[:, 1] == 0)
    tags[swapped, 1] = first[swapped]
    probabilities[swapped] = probabilities[swapped].sum(axis=1, keepdims=True) * [1, 0]
    tags[stray, 0] = 0


class Tagger:
    def __init__(self, settings: RnnTaggerSettings, known: Known, encoder: Encoder | None) -> None:
        self.settings, self.known, self.encoder = settings, known, encoder
        self.tags = tag_names(known.concepts)
        self._word_ids = {word: i for i, word in enumerate(known.words, UNKNOWN_WORD + 1)}
        # An encoder that reads the context takes the place of learned word vectors.
        kind = encoder.kind if encoder else "vectors"
        sizes = Sizes(
            len(known.words) + 1 if kind == "vectors" else 0,
            len(known.parts_of_speech),
            len(known.concepts),
            *((encoder.n_layers, encoder.dim) if encoder else (0, 0)),
            character_cnn=kind == "elmo",
        )
        self.network = Network(settings, sizes).to(device())
        self.pos_tagger = PosTagger(known.parts_of_speech).to(device()) if known.parts_of_speech else None

    def word_ids(self, words: Iterable[str]) -> Indices:
        return np.array([self._word_ids.get(word.lower(), UNKNOWN_WORD) for word in words])

    def inputs(self, batch: Batch) -> Inputs:
        return Inputs(
            batch,
            tensor(self.word_ids(batch.words)[batch.which]),
            self.pos_tagger.tag(batch) if self.pos_tagger else None,
            encoded(self.encoder, batch) if self.encoder else None,
        )

    @torch.no_grad()
    def predict(
        self, batches: Iterable[Inputs], n_tokens: int, *, raw: bool = False
    ) -> tuple[Indices, NDArray[np.float32]]:
        """For each token in a batch, its two most probable tags by their place in `tags`, and their probabilities.

        With `raw`, they are the network's own, even where an I tag continues nothing.
        """
        self.network.eval()
        tags, probabilities = np.zeros((n_tokens, 2), np.int64), np.zeros((n_tokens, 2), np.float32)
        for inputs in batches:
            top_probabilities, top_tags = (
                t.cpu().numpy() for t in reversed(self.network.top_two(self.network(inputs)))
            )
            if not raw:
                drop_strays(top_tags, top_probabilities, inputs.batch.lengths)
            tags[inputs.batch.tokens], probabilities[inputs.batch.tokens] = top_tags, top_probabilities
        return tags, probabilities

    def save(self, folder: Path) -> None:
        """All but the encoder, which goes in `ENCODER_FOLDER` before training starts."""
        runtime.save(
            folder / TAGGER_FILE,
            {"settings": asdict(self.settings), "known": asdict(self.known)},
            network=self.network.state_dict(),
            pos_tagger=self.pos_tagger.state_dict() if self.pos_tagger else {},
        )

    @classmethod
    def load(cls, folder: Path, arrays: Mapping[str, NDArray[Any]]) -> "Tagger":
        """`arrays` are those of the folder's `TAGGER_FILE`."""
        notes, weights = runtime.unpack(arrays)
        encoder = load_encoder(folder / ENCODER_FOLDER)
        if encoder is None and notes["settings"]["encoding"] != LEARNED:
            raise FileNotFoundError(f"its copy of the encoding is missing from {folder / ENCODER_FOLDER}")
        tagger = cls(RnnTaggerSettings(**notes["settings"]), Known(**notes["known"]), encoder)
        tagger.network.load_state_dict(weights["network"])
        if tagger.pos_tagger:
            tagger.pos_tagger.load_state_dict(weights["pos_tagger"])
        return tagger
