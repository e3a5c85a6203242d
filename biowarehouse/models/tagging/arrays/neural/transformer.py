"""A Hugging Face encoder as word input. Only safetensors are read, and none of the model's own code runs."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from biowarehouse.errors import SettingError, require_extra
from biowarehouse.models.tagging.arrays.neural.batches import Batch
from biowarehouse.models.tagging.arrays.neural.runtime import device, tensor

_MAX_PIECES = 512
_WINDOWS_AT_ONCE = 32


class Transformer:
    """A word's vectors are the means over its word pieces in the first, the middle and the last layer."""

    is_contextual, needs_character_cnn, n_layers = True, False, 3

    def __init__(self, source: str) -> None:
        """`source` is a folder, or a name on the Hugging Face Hub."""
        require_extra("transformers", "transformers")
        from transformers import AutoModel, AutoTokenizer

        try:
            self._tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False, add_prefix_space=True)
            self._model = AutoModel.from_pretrained(
                source,
                trust_remote_code=False,
                use_safetensors=True,
                attn_implementation="eager",  # A configuration could otherwise name a kernel to download.
            )
        except Exception as error:  # The loaders raise errors of many unrelated types.
            raise SettingError(
                f"Cannot load {source!r} as a Hugging Face encoder: {error}\nGive a folder, or a name on the Hub, "
                "with safetensors weights and an architecture that is built into transformers."
            ) from error
        if not self._tokenizer.is_fast:
            raise SettingError(
                f"The tokenizer of {source!r} cannot say which word a piece is from. "
                "Choose an encoder that has a tokenizer.json."
            )
        self._model.to(device(), torch.float32).eval()
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        config = self._model.config
        self._encoder = self._model.get_encoder() if config.is_encoder_decoder else self._model
        self.dim = config.hidden_size
        # RoBERTa and related models reserve two position embeddings.
        positions = getattr(config, "max_position_embeddings", _MAX_PIECES)
        self._window = min(self._tokenizer.model_max_length, min(positions, _MAX_PIECES) - 2)

    def encode(self, batch: Batch) -> Tensor:
        starts = np.cumsum(batch.lengths) - batch.lengths
        sentences = [[batch.words[i] for i in indices] for indices in np.split(batch.word_index, starts[1:])]
        # A sentence with too many pieces overflows into further windows, so that no word is lost.
        pieces = self._tokenizer(
            sentences,
            is_split_into_words=True,
            padding=True,
            padding_side="right",
            truncation=True,
            max_length=self._window,
            return_overflowing_tokens=True,
            return_tensors="np",
        )
        n_tokens = len(batch.word_index)
        token_of_piece = np.array(
            [
                [n_tokens if word is None else starts[sentence] + word for word in pieces.word_ids(window)]
                for window, sentence in enumerate(pieces["overflow_to_sample_mapping"])
            ]
        )
        sums = torch.zeros(n_tokens + 1, self.n_layers, self.dim, device=device())
        for at in range(0, len(token_of_piece), _WINDOWS_AT_ONCE):
            inputs = {
                name: tensor(pieces[name][at : at + _WINDOWS_AT_ONCE]) for name in ("input_ids", "attention_mask")
            }
            layers = self._encoder(**inputs, output_hidden_states=True).hidden_states
            chosen = torch.stack([layers[0], layers[len(layers) // 2], layers[-1]], 2)
            sums.index_add_(0, tensor(token_of_piece[at : at + _WINDOWS_AT_ONCE].ravel()), chosen.flatten(0, 1))
        counts = np.bincount(token_of_piece.ravel(), minlength=n_tokens + 1).clip(1)
        return (sums / tensor(counts)[:, None, None])[:-1]

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
