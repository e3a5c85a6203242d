"""Fit ELMo as a language model: each word is predicted from those before it, and from those after it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from biowarehouse.models.tagging.arrays.neural.batches import Batch, Sentences, training_batch_size
from biowarehouse.models.tagging.arrays.neural.elmo import Elmo
from biowarehouse.models.tagging.arrays.neural.layers import N_CHARACTERS
from biowarehouse.models.tagging.arrays.neural.monitor import Monitor
from biowarehouse.models.tagging.arrays.neural.runtime import Indices, Learner, device, reseed, tensor
from biowarehouse.models.tagging.elmo.settings import ElmoSettings

_FILTERS_AT_512 = (32, 32, 64, 128, 256, 512, 1024)  # By width, from 1, as published.
_SOFTMAX_CUTOFFS = (1000, 8000)  # Frequency ranks at which the adaptive softmax starts a new cluster.
_WARM_UP = 0.02  # The share of the training during which the learning rate rises.


def options(settings: ElmoSettings) -> dict[str, Any]:
    """The published architecture, with its convolutions scaled to `dim`."""
    filters = [[width, max(4, n * settings.dim // 1024)] for width, n in enumerate(_FILTERS_AT_512, 1)]
    return {
        "char_cnn": {
            "activation": "relu",
            "embedding": {"dim": 16},
            "filters": filters,
            "max_characters_per_token": 50,
            "n_characters": N_CHARACTERS + 1,  # Other readers of this format add a masking character.
            "n_highway": 1,
        },
        "lstm": {
            "cell_clip": 3,
            "dim": settings.hidden or 4 * settings.dim,
            "n_layers": settings.layers,
            "proj_clip": 3,
            "projection_dim": settings.dim,
            "use_skip_connections": True,
        },
    }


class LanguageModel(nn.Module):
    def __init__(self, settings: ElmoSettings, n_classes: int) -> None:
        super().__init__()
        self.elmo = Elmo(options(settings), settings.dropout)
        # Rare words lie in narrow clusters that are computed only where one occurs.
        cutoffs = [cutoff for cutoff in _SOFTMAX_CUTOFFS if cutoff < n_classes] or [n_classes - 1]
        self.output = nn.AdaptiveLogSoftmaxWithLoss(settings.dim, n_classes, cutoffs, div_value=2, head_bias=True)

    def forward(self, batch: Batch, classes: Tensor) -> Tensor:
        """The mean loss for a word, over both directions."""
        (forward, backward), token_rows = self.elmo(batch)
        contexts = torch.cat(
            [forward[-1].index_select(0, token_rows - 1), backward[-1].index_select(0, token_rows + 1)]
        )
        return self.output(self.elmo.dropout(contexts), classes.repeat(2)).loss


def train(
    chunks: Sequence[Callable[[], Sentences]], counts: Indices, settings: ElmoSettings, monitor: Monitor
) -> tuple[Elmo, list[float]]:
    """The model, and each epoch's loss. One chunk is in memory at a time, with a checkpoint after each.

    The chunks share one vocabulary, whose words occur `counts` times.
    """
    n_known = min(settings.vocabulary, len(counts))
    classes = np.argsort(np.argsort(-counts, kind="stable")).clip(max=n_known)  # The last is any other word.
    model = LanguageModel(settings, n_known + 1).to(device())
    learner, n_words = Learner(model, settings.learning_rate), int(counts.sum())
    learner.metadata = {"chunks": 0, "words": 0, "losses": [0.0] * settings.epochs}
    monitor.resume(learner)
    metadata, size = learner.metadata, training_batch_size(settings.batch_words, n_words)
    while metadata["chunks"] < settings.epochs * len(chunks):
        epoch, turn = divmod(metadata["chunks"], len(chunks))
        sentences = chunks[reseed(settings.seed, epoch).permutation(len(chunks))[turn]]()
        for batch in sentences.batches(size, random=reseed(settings.seed, epoch, turn + 1)):
            done = (metadata["words"] + len(batch.tokens) / 2) / (n_words * settings.epochs)
            loss = model(batch, tensor(classes[sentences.ids[batch.tokens]])) * len(batch.tokens)
            learner.step(loss / size, min(done / _WARM_UP, 1 - done))
            metadata["losses"][epoch] += loss.item() / n_words
            metadata["words"] += len(batch.tokens)
            monitor.progress(done)
        metadata["chunks"] += 1
        monitor.checkpoint(learner)
        if turn + 1 == len(chunks):
            monitor.note(f"Epoch {epoch + 1}: perplexity {np.exp(metadata['losses'][epoch]):,.1f}")
    return model.elmo.eval(), metadata["losses"]
