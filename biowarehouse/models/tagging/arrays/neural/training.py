"""Train a tagger: until the held-out score stops rising, then a few falling steps over all the data."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from biowarehouse.models.tagging.arrays.iob import OUTSIDE
from biowarehouse.models.tagging.arrays.neural.batches import Batch, training_size
from biowarehouse.models.tagging.arrays.neural.encoders import Encoder
from biowarehouse.models.tagging.arrays.neural.examples import Examples
from biowarehouse.models.tagging.arrays.neural.monitor import Monitor
from biowarehouse.models.tagging.arrays.neural.network import UNKNOWN_WORD, Inputs
from biowarehouse.models.tagging.arrays.neural.parts_of_speech import UNTAGGED
from biowarehouse.models.tagging.arrays.neural.runtime import Indices, Learner, reseed, tensor
from biowarehouse.models.tagging.arrays.neural.tagger import PREDICTION_WORDS, Known, Tagger
from biowarehouse.models.tagging.arrays.ontology import Ontology
from biowarehouse.models.tagging.arrays.tallies import by_unit, figures
from biowarehouse.models.tagging.arrays.token_scores import token_scorer
from biowarehouse.models.tagging.neural_settings import RnnTaggerSettings

Metric = dict[str, Any]

_SAMPLE = 5000  # Tokens from which an encoder's mean and spread are estimated.
_BLOCKS = 20  # The test sentences are also scored in this many parts, so that runs can be compared.
_RARITY = 0.25  # A word seen n times passes for unknown with probability _RARITY / (_RARITY + n).


class Training:
    """Nothing of the paper protocol's test sentences reaches the model, not even their words or concepts."""

    def __init__(
        self, examples: Examples, ontology: Ontology, settings: RnnTaggerSettings, encoder: Encoder | None
    ) -> None:
        self.examples, self.ontology, self.settings = examples, ontology, settings
        self.sentences, self.split = examples.sentences, examples.split(settings)
        tokens = self.sentences.tokens(self.split.known)
        counts = Counter(self.sentences.vocabulary[i].lower() for i in self.sentences.ids[tokens].tolist())
        untested = self.sentences.tokens(np.setdiff1d(np.arange(len(self.sentences.lengths)), self.split.test))
        known = Known(
            sorted({tag[2:] for tag in set(examples.tags[tokens]) - {OUTSIDE}}),
            list(counts),
            sorted({tag for i in untested.tolist() if (tag := examples.parts_of_speech[i])}),
        )
        self.tagger = Tagger(settings, known, encoder)
        self.learner = Learner(self.tagger.network, settings.learning_rate)
        self.learner.notes = {"metrics": [], "epoch": 0, "stopped_at": 0, "best": None}
        self._gold = _numbered(examples.tags.tolist(), self.tagger.tags, 0)
        self._word_ids = self.tagger.word_ids(self.sentences.vocabulary)[self.sentences.ids]
        self._hiding = _RARITY / (_RARITY + np.array([0, *counts.values()]))
        self._size = training_size(settings.batch_words, len(tokens))
        self._parts_of_speech = np.zeros(len(self._gold), np.int64)
        self._encoded: Any = None

    def prepare(self, scratch: Path, progress: Callable[[float], None]) -> list[Metric]:
        """Fit the part-of-speech tagger, and compute once the inputs that no epoch changes."""
        tagger, split, metrics = self.tagger, self.split, []
        if tagger.pos_tagger:
            gold = _numbered(self.examples.parts_of_speech, tagger.pos_tagger.tags, UNTAGGED)
            tagged = np.flatnonzero(np.maximum.reduceat(gold, self.sentences.starts) != UNTAGGED)
            unheld = np.setdiff1d(tagged, np.union1d(split.validation, split.test))
            tagger.pos_tagger.fit(self.sentences, gold, unheld, self.settings.seed)
            accuracy = tagger.pos_tagger.accuracy(self.sentences, gold, split.validation)
            metrics.append({"metric": "pos_accuracy", "split": "validation", "value": accuracy})
        if tagger.encoder:
            # On disk: the published ELMo's vectors for CRAFT take gigabytes.
            shape = (len(self._gold), tagger.encoder.n_layers, tagger.encoder.dim)
            self._encoded = np.memmap(scratch / "encoded", np.float16, "w+", shape=shape)
        batches = self.sentences.batches(self.settings.batch_words, np.union1d(split.known, split.test))
        for done, batch in enumerate(batches, 1):
            inputs = tagger.inputs(batch)
            if inputs.parts_of_speech is not None:
                self._parts_of_speech[batch.tokens] = inputs.parts_of_speech.cpu().numpy()
            if inputs.encoded is not None:
                self._encoded[batch.tokens] = inputs.encoded.cpu().numpy()
            progress(done / len(batches))
        if tagger.network.mix:
            sample = reseed(self.settings.seed).permutation(self.sentences.tokens(split.known))[:_SAMPLE]
            tagger.network.mix.fit(tensor(self._encoded[sample]).float())
        return metrics

    def run(self, monitor: Monitor) -> list[Metric]:
        """Train, or go on from the epoch last kept. Returns each epoch's figures, and the test sentences'."""
        settings, learner = self.settings, self.learner
        monitor.resume(learner)
        notes = learner.notes
        while not notes["stopped_at"] or notes["epoch"] < notes["stopped_at"] + settings.final_epochs:
            rows = self._final_epoch(monitor) if notes["stopped_at"] else self._early_epoch(monitor)
            notes["metrics"] += [row | {"epoch": notes["epoch"]} for row in rows]
            monitor.keep(learner)
            shown = (row for row in rows if row["metric"] in ("loss", "token_f1"))
            described = ", ".join(f"{row['split']} {row['metric']} {row['value']:.4f}" for row in shown)
            monitor.note(f"Epoch {notes['epoch']}: {described}")
        return notes["metrics"] + (self._measure(self.split.test, "test") if len(self.split.test) else [])

    def epoch(
        self,
        chosen: Indices,
        random: np.random.Generator,
        pace: Callable[[float], float] = lambda _: 1,
        progress: Callable[[float], None] = lambda _: None,
    ) -> float:
        """One pass; returns the loss for a token. Both functions take the fraction of it that is done."""
        network, total = self.tagger.network.train(), 0.0
        batches = self.sentences.batches(self._size, chosen, random)
        for done, batch in enumerate(batches):
            loss = network.loss(network(self.inputs(batch, random)), self.gold(batch))
            self.learner.step(loss / self._size, pace(done / len(batches)))
            total += loss.item()
            progress(done / len(batches))
        return total / int(self.sentences.lengths[chosen].sum())

    def gold(self, batch: Batch) -> torch.Tensor:
        return tensor(self._gold[batch.tokens])

    def inputs(self, batch: Batch, random: np.random.Generator | None = None) -> Inputs:
        """With `random`, rare words are sometimes hidden, which teaches the network what to do with new ones."""
        ids = self._word_ids[batch.tokens]
        return Inputs(
            batch,
            tensor(np.where(random.random(len(ids)) < self._hiding[ids], UNKNOWN_WORD, ids) if random else ids),
            tensor(self._parts_of_speech[batch.tokens]) if self.tagger.pos_tagger else None,
            tensor(self._encoded[batch.tokens]).float() if self.tagger.encoder else None,
        )

    def _pass(
        self, choose: Callable[[np.random.Generator], Indices], pace: Callable[[float], float], monitor: Monitor
    ) -> Metric:
        notes, settings = self.learner.notes, self.settings
        before, n_epochs = notes["epoch"], (notes["stopped_at"] or settings.epochs) + settings.final_epochs
        random = reseed(settings.seed, before + 1)
        loss = self.epoch(choose(random), random, pace, lambda done: monitor.progress((before + done) / n_epochs))
        notes["epoch"] += 1
        return {"metric": "loss", "split": "train", "value": loss}

    def _sample(self, random: np.random.Generator) -> Indices:
        train = self.split.train
        mentioning, rest = train[self.examples.has_mention[train]], train[~self.examples.has_mention[train]]
        return np.append(mentioning, random.permutation(rest)[: int(len(mentioning) * self.settings.negatives)])

    def _early_epoch(self, monitor: Monitor) -> list[Metric]:
        learner, notes, settings = self.learner, self.learner.notes, self.settings
        rows = [self._pass(self._sample, lambda _: 1, monitor)]
        if len(self.split.validation):
            rows += self._measure(self.split.validation, "validation")
            score = next(row["value"] for row in rows if row["metric"] == "token_f1")
            # At first a network tags nothing, for longer than `patience` if the corpus is small.
            if not notes["best"] or not notes["best"]["score"] or score > notes["best"]["score"]:
                notes["best"] = {"score": score, "epoch": notes["epoch"]}
                learner.best = {name: kept.clone() for name, kept in learner.network.state_dict().items()}
        waited = notes["epoch"] - notes["best"]["epoch"] if notes["best"] else 0
        if notes["epoch"] == settings.epochs or waited == settings.patience:
            notes["stopped_at"] = notes["epoch"]
            if learner.best:
                learner.network.load_state_dict(learner.best)
                learner.best = {}
        return rows

    def _final_epoch(self, monitor: Monitor) -> list[Metric]:
        before = self.learner.notes["epoch"] - self.learner.notes["stopped_at"]
        n_epochs = self.settings.final_epochs
        return [self._pass(lambda _: self.split.known, lambda done: 1 - (before + done) / n_epochs, monitor)]

    def _measure(self, chosen: Indices, split: str) -> list[Metric]:
        batches = self.sentences.batches(PREDICTION_WORDS, chosen)
        tags, _ = self.tagger.predict(map(self.inputs, batches), len(self._gold), raw=split == "validation")
        names = np.array(self.tagger.tags, object)
        blocks = [self.sentences.tokens(block) for block in np.array_split(chosen, min(_BLOCKS, len(chosen)))]
        scorer = token_scorer(
            [(self.examples.tags[b].tolist(), *names[tags[b].T].tolist()) for b in blocks], self.ontology
        )
        whole = [{"metric": metric, "split": split, "value": v} for metric, v in figures(scorer, len(blocks)).items()]
        units = [f"seed {self.settings.seed}, block {number}" for number in range(1, len(blocks) + 1)]
        return [*whole, *by_unit(scorer, units)] if split == "test" else whole


def _numbered(values: Sequence[str | None], names: Sequence[str], other: int) -> Indices:
    numbers: dict[str | None, int] = {name: i for i, name in enumerate(names)}
    return np.array([numbers.get(value, other) for value in values], np.int64)
