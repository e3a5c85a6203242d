"""The thesis's network: fixed word vectors, one LSTM layer, and an output on its last hidden state."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from biowarehouse.models.phenotypes.arrays.pooling import WordVectors
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, Species
from biowarehouse.models.phenotypes.settings import LstmSettings
from biowarehouse.parallel.threads import set_torch_threads, torch_device

BATCH_WORDS = 8192


def length_batches(lengths: Array, batch_size: int, random: np.random.Generator) -> Iterator[Array]:
    """Rows in batches of like length. Padding at most doubles a text, and one over BATCH_WORDS is alone."""
    order = np.lexsort((random.random(len(lengths)), -lengths))
    while len(order):
        longest = max(lengths[order[0]], 1)
        batch = order[: min(batch_size, max(1, BATCH_WORDS // longest))]
        batch = batch[2 * lengths[batch].clip(min=1) >= longest]
        yield batch
        order = order[len(batch) :]


class Network(nn.Module):
    """Scores rows of some species for one trait. A two-way softmax is a sigmoid, so it has one output."""

    def __init__(self, species: Species[WordVectors], settings: LstmSettings) -> None:
        super().__init__()
        set_torch_threads(most=settings.threads)
        torch.manual_seed(settings.seed)
        self._settings, self._random = settings, np.random.default_rng(settings.seed)
        vectors = species.lexicon.vectors
        # A last, zero vector pads the texts, and stands for one in which no word has a vector.
        self._vectors, self._terms = np.pad(vectors, ((0, 1), (0, 0))), np.append(species.terms, len(vectors))
        self._starts = species.text_bounds[:-1]
        self._lengths = np.diff(species.text_bounds).clip(max=settings.max_words)
        self._device = torch_device()
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(vectors.shape[1], settings.hidden, batch_first=True)
        self.output = nn.Linear(settings.hidden, 1)
        self.to(self._device)

    def forward(self, rows: Array) -> Tensor:
        lengths = self._lengths[rows]
        steps = np.arange(max(lengths.max(), 1))
        positions = np.where(steps < lengths[:, None], self._starts[rows, None] + steps, -1)
        states, _ = self.lstm(self.dropout(self._tensor(self._vectors[self._terms[positions]])))
        last = states[self._tensor(np.arange(len(rows))), self._tensor((lengths - 1).clip(min=0))]
        return self.output(self.dropout(last))[:, 0]

    def learn(self, rows: Array, validation: Array, truth: Array) -> None:
        """Train by RMSprop until the validation loss stops falling, and keep the best epoch."""
        settings = self._settings
        optimiser = torch.optim.RMSprop(self.parameters(), settings.learning_rate, alpha=0.9)
        best, lowest, best_epoch = self.arrays(), np.inf, 0
        for epoch in range(settings.epochs if len(rows) else 0):
            self.train()
            batches = list(length_batches(self._lengths[rows], settings.batch_size, self._random))
            for i in self._random.permutation(len(batches)):
                batch = rows[batches[i]]
                targets = self._tensor(truth[batch].astype(np.float32))
                optimiser.zero_grad()
                # With the batch's mean loss, a long text alone in its batch would weigh as much as a full batch.
                loss = binary_cross_entropy_with_logits(self(batch), targets, reduction="sum")
                (loss / settings.batch_size).backward()
                optimiser.step()
            logits = self.logits(validation)
            error = np.mean(np.logaddexp(0, logits) - truth[validation] * logits)
            if error < lowest:
                best, lowest, best_epoch = self.arrays(), error, epoch
            elif epoch - best_epoch >= settings.patience:
                break
        self.restore(best)

    def logits(self, rows: Array) -> Array:
        self.eval()
        logits = np.empty(len(rows))
        with torch.no_grad():
            for batch in length_batches(self._lengths[rows], BATCH_WORDS, self._random):
                logits[batch] = self(rows[batch]).cpu().numpy()
        return logits

    def arrays(self) -> Arrays:
        return {name: values.cpu().numpy().copy() for name, values in self.state_dict().items()}

    def restore(self, arrays: Arrays) -> None:
        self.load_state_dict({name: self._tensor(values) for name, values in arrays.items()})

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self._device)
