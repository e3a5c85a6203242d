"""A trained `rnn-tagger`: its vocabularies, network, encoder and part-of-speech tagger, all saved in one folder."""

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
from biowarehouse.models.tagging.rnn_tagger.settings import LEARNED, RnnTaggerSettings

ENCODER_FOLDER, TAGGER_FILE = "encoder", "tagger.npz"
PREDICTION_BATCH_WORDS = 2000


@dataclass(frozen=True)
class Vocabularies:
    """The concepts, words and parts of speech of the training data."""

    concepts: Sequence[str]
    words: Sequence[str]  # In lower case.
    parts_of_speech: Sequence[str]


def drop_orphan_inside_tags(tags: Indices, probabilities: NDArray[np.float32], lengths: Indices) -> None:
    """Where the best tag is an I with no earlier B of its concept in the sentence, move its probability to O."""
    first, places = tags[:, 0], np.arange(len(tags))
    sentences = np.repeat(np.arange(len(lengths)), lengths)
    _, keys = np.unique(sentences << 32 | (first + 1) // 2, return_inverse=True)
    first_begin = np.full(len(tags), len(tags))
    np.minimum.at(first_begin, keys[first % 2 == 1], places[first % 2 == 1])
    is_orphan = (first > 0) & (places < first_begin[keys])
    swapped = is_orphan & (tags[:, 1] == 0)
    tags[swapped, 1] = first[swapped]
    probabilities[swapped] = probabilities[swapped].sum(axis=1, keepdims=True) * [1, 0]
    tags[is_orphan, 0] = 0


class Tagger:
    def __init__(self, settings: RnnTaggerSettings, vocabularies: Vocabularies, encoder: Encoder | None) -> None:
        self.settings, self.vocabularies, self.encoder = settings, vocabularies, encoder
        self.tags = tag_names(vocabularies.concepts)
        self._word_ids = {word: i for i, word in enumerate(vocabularies.words, UNKNOWN_WORD + 1)}
        sizes = Sizes(
            0 if encoder and encoder.is_contextual else len(vocabularies.words) + 1,
            len(vocabularies.parts_of_speech),
            len(vocabularies.concepts),
            *((encoder.n_layers, encoder.dim) if encoder else (0, 0)),
            character_cnn=encoder is not None and encoder.needs_character_cnn,
        )
        self.network = Network(settings, sizes).to(device())
        self.pos_tagger = PosTagger(vocabularies.parts_of_speech).to(device()) if vocabularies.parts_of_speech else None

    def word_ids(self, words: Iterable[str]) -> Indices:
        return np.array([self._word_ids.get(word.lower(), UNKNOWN_WORD) for word in words])

    def inputs(self, batch: Batch) -> Inputs:
        return Inputs(
            batch,
            tensor(self.word_ids(batch.words)[batch.word_index]),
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
                drop_orphan_inside_tags(top_tags, top_probabilities, inputs.batch.lengths)
            tags[inputs.batch.tokens], probabilities[inputs.batch.tokens] = top_tags, top_probabilities
        return tags, probabilities

    def save(self, folder: Path) -> None:
        """All but the encoder, which goes in `ENCODER_FOLDER` before training starts."""
        runtime.save(
            folder / TAGGER_FILE,
            {"settings": asdict(self.settings), "known": asdict(self.vocabularies)},
            network=self.network.state_dict(),
            pos_tagger=self.pos_tagger.state_dict() if self.pos_tagger else {},
        )

    @classmethod
    def load(cls, folder: Path, arrays: Mapping[str, NDArray[Any]]) -> "Tagger":
        """`arrays` are those of the folder's `TAGGER_FILE`."""
        metadata, weights = runtime.unpack(arrays)
        encoder = load_encoder(folder / ENCODER_FOLDER)
        if encoder is None and metadata["settings"]["encoding"] != LEARNED:
            raise FileNotFoundError(f"its copy of the encoding is missing from {folder / ENCODER_FOLDER}")
        tagger = cls(RnnTaggerSettings(**metadata["settings"]), Vocabularies(**metadata["known"]), encoder)
        tagger.network.load_state_dict(weights["network"])
        if tagger.pos_tagger:
            tagger.pos_tagger.load_state_dict(weights["pos_tagger"])
        return tagger
