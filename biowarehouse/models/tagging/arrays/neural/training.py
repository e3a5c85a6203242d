"""Train `rnn-tagger` with early stopping, then for a few epochs on all the data as the learning rate decays to 0."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from biowarehouse.models.bootstrap import bootstrap_metrics, unit_metrics
from biowarehouse.models.tagging.arrays.iob import OUTSIDE
from biowarehouse.models.tagging.arrays.neural.batches import Batch, training_batch_size
from biowarehouse.models.tagging.arrays.neural.encoders import Encoder
from biowarehouse.models.tagging.arrays.neural.examples import Examples
from biowarehouse.models.tagging.arrays.neural.monitor import Monitor
from biowarehouse.models.tagging.arrays.neural.network import UNKNOWN_WORD, Inputs
from biowarehouse.models.tagging.arrays.neural.parts_of_speech import UNTAGGED
from biowarehouse.models.tagging.arrays.neural.runtime import Indices, Learner, reseed, tensor
from biowarehouse.models.tagging.arrays.neural.tagger import PREDICTION_BATCH_WORDS, Tagger, Vocabularies
from biowarehouse.models.tagging.arrays.ontology import Ontology
from biowarehouse.models.tagging.arrays.scoring.tokens import token_scorer
from biowarehouse.models.tagging.rnn_tagger.settings import RnnTaggerSettings

Metric = dict[str, Any]

_SCALING_SAMPLE = 5000  # Tokens from which an encoder's mean and spread are estimated.
_TEST_BLOCKS = 20  # The test sentences are also scored in this many parts, so that runs can be compared.
_WORD_DROPOUT = 0.25  # A word seen n times is replaced by the unknown word with probability 0.25 / (0.25 + n).


class Training:
    """Nothing of the paper protocol's test sentences reaches the model, not even their words or concepts."""

    def __init__(
        self, examples: Examples, ontology: Ontology, settings: RnnTaggerSettings, encoder: Encoder | None
    ) -> None:
        self.examples, self.ontology, self.settings = examples, ontology, settings
        self.sentences, self.split = examples.sentences, examples.split(settings)
        tokens = self.sentences.tokens(self.split.train_and_validation)
        counts = Counter(self.sentences.vocabulary[i].lower() for i in self.sentences.ids[tokens].tolist())
        untested = self.sentences.tokens(np.setdiff1d(np.arange(len(self.sentences.lengths)), self.split.test))
        vocabularies = Vocabularies(
            sorted({tag[2:] for tag in set(examples.tags[tokens]) - {OUTSIDE}}),
            list(counts),
            sorted({tag for i in untested.tolist() if (tag := examples.parts_of_speech[i])}),
        )
        self.tagger = Tagger(settings, vocabularies, encoder)
        self.learner = Learner(self.tagger.network, settings.learning_rate)
        self.learner.metadata = {"metrics": [], "epoch": 0, "stopped_at": 0, "best": None}
        self._gold = _indices_in(examples.tags.tolist(), self.tagger.tags, 0)
        self._word_ids = self.tagger.word_ids(self.sentences.vocabulary)[self.sentences.ids]
        self._word_dropout = _WORD_DROPOUT / (_WORD_DROPOUT + np.array([0, *counts.values()]))
        self._batch_size = training_batch_size(settings.batch_words, len(tokens))
        self._parts_of_speech = np.zeros(len(self._gold), np.int64)
        self._encoded: Any = None

    def prepare(self, scratch: Path, progress: Callable[[float], None]) -> list[Metric]:
        """Fit the part-of-speech tagger, and compute once the inputs that no epoch changes."""
        tagger, split, metrics = self.tagger, self.split, []
        if tagger.pos_tagger:
            gold = _indices_in(self.examples.parts_of_speech, tagger.pos_tagger.tags, UNTAGGED)
            tagged = np.flatnonzero(np.maximum.reduceat(gold, self.sentences.starts) != UNTAGGED)
            pos_training = np.setdiff1d(tagged, np.union1d(split.validation, split.test))
            tagger.pos_tagger.fit(self.sentences, gold, pos_training, self.settings.seed)
            accuracy = tagger.pos_tagger.accuracy(self.sentences, gold, split.validation)
            metrics.append({"metric": "pos_accuracy", "split": "validation", "value": accuracy})
        if tagger.encoder:
            # On disk: the published ELMo's vectors for CRAFT take gigabytes.
            shape = (len(self._gold), tagger.encoder.n_layers, tagger.encoder.dim)
            self._encoded = np.memmap(scratch / "encoded", np.float16, "w+", shape=shape)
        batches = self.sentences.batches(self.settings.batch_words, np.union1d(split.train_and_validation, split.test))
        for done, batch in enumerate(batches, 1):
            inputs = tagger.inputs(batch)
            if inputs.parts_of_speech is not None:
                self._parts_of_speech[batch.tokens] = inputs.parts_of_speech.cpu().numpy()
            if inputs.encoded is not None:
                self._encoded[batch.tokens] = inputs.encoded.cpu().numpy()
            progress(done / len(batches))
        if tagger.network.mix:
            sample = reseed(self.settings.seed).permutation(self.sentences.tokens(split.train_and_validation))[
                :_SCALING_SAMPLE
            ]
            tagger.network.mix.fit(tensor(self._encoded[sample]).float())
        return metrics

    def run(self, monitor: Monitor) -> list[Metric]:
        """Train, resuming from a checkpoint if there is one. Return the metrics of each epoch and of the test set."""
        settings, learner = self.settings, self.learner
        monitor.resume(learner)
        metadata = learner.metadata
        while not metadata["stopped_at"] or metadata["epoch"] < metadata["stopped_at"] + settings.final_epochs:
            rows = self._final_epoch(monitor) if metadata["stopped_at"] else self._early_epoch(monitor)
            metadata["metrics"] += [row | {"epoch": metadata["epoch"]} for row in rows]
            monitor.checkpoint(learner)
            shown = (row for row in rows if row["metric"] in ("loss", "token_f1"))
            described = ", ".join(f"{row['split']} {row['metric']} {row['value']:.4f}" for row in shown)
            monitor.note(f"Epoch {metadata['epoch']}: {described}")
        return metadata["metrics"] + (self._measure(self.split.test, "test") if len(self.split.test) else [])

    def epoch(
        self,
        chosen: Indices,
        random: np.random.Generator,
        rate_factor: Callable[[float], float] = lambda _: 1,
        progress: Callable[[float], None] = lambda _: None,
    ) -> float:
        """Train once on the chosen sentences, and return the mean loss of a token.

        `rate_factor` and `progress` are called with the fraction of the epoch that is done.
        """
        network, total = self.tagger.network.train(), 0.0
        batches = self.sentences.batches(self._batch_size, chosen, random)
        for done, batch in enumerate(batches):
            loss = network.loss(network(self.inputs(batch, random)), self.gold(batch))
            self.learner.step(loss / self._batch_size, rate_factor(done / len(batches)))
            total += loss.item()
            progress(done / len(batches))
        return total / int(self.sentences.lengths[chosen].sum())

    def gold(self, batch: Batch) -> torch.Tensor:
        return tensor(self._gold[batch.tokens])

    def inputs(self, batch: Batch, random: np.random.Generator | None = None) -> Inputs:
        """With `random`, apply word dropout, so that the vector of the unknown word is trained too."""
        ids = self._word_ids[batch.tokens]
        return Inputs(
            batch,
            tensor(np.where(random.random(len(ids)) < self._word_dropout[ids], UNKNOWN_WORD, ids) if random else ids),
            tensor(self._parts_of_speech[batch.tokens]) if self.tagger.pos_tagger else None,
            tensor(self._encoded[batch.tokens]).float() if self.tagger.encoder else None,
        )

    def _run_epoch(
        self, choose: Callable[[np.random.Generator], Indices], rate_factor: Callable[[float], float], monitor: Monitor
    ) -> Metric:
        metadata, settings = self.learner.metadata, self.settings
        before, n_epochs = metadata["epoch"], (metadata["stopped_at"] or settings.epochs) + settings.final_epochs
        random = reseed(settings.seed, before + 1)
        loss = self.epoch(
            choose(random), random, rate_factor, lambda done: monitor.progress((before + done) / n_epochs)
        )
        metadata["epoch"] += 1
        return {"metric": "loss", "split": "train", "value": loss}

    def _sample_sentences(self, random: np.random.Generator) -> Indices:
        """Every training sentence with a mention, and a fresh sample of those without."""
        train = self.split.train
        with_mention, rest = train[self.examples.has_mention[train]], train[~self.examples.has_mention[train]]
        return np.append(with_mention, random.permutation(rest)[: int(len(with_mention) * self.settings.negatives)])

    def _early_epoch(self, monitor: Monitor) -> list[Metric]:
        learner, metadata, settings = self.learner, self.learner.metadata, self.settings
        rows = [self._run_epoch(self._sample_sentences, lambda _: 1, monitor)]
        if len(self.split.validation):
            rows += self._measure(self.split.validation, "validation")
            score = next(row["value"] for row in rows if row["metric"] == "token_f1")
            # Patience starts at the first score above 0. On a small corpus, a network tags nothing for many epochs.
            if not metadata["best"] or not metadata["best"]["score"] or score > metadata["best"]["score"]:
                metadata["best"] = {"score": score, "epoch": metadata["epoch"]}
                learner.best = {name: kept.clone() for name, kept in learner.network.state_dict().items()}
        epochs_without_gain = metadata["epoch"] - metadata["best"]["epoch"] if metadata["best"] else 0
        if metadata["epoch"] == settings.epochs or epochs_without_gain == settings.patience:
            metadata["stopped_at"] = metadata["epoch"]
            if learner.best:
                learner.network.load_state_dict(learner.best)
                learner.best = {}
        return rows

    def _final_epoch(self, monitor: Monitor) -> list[Metric]:
        before = self.learner.metadata["epoch"] - self.learner.metadata["stopped_at"]
        n_epochs = self.settings.final_epochs
        return [
            self._run_epoch(
                lambda _: self.split.train_and_validation, lambda done: 1 - (before + done) / n_epochs, monitor
            )
        ]

    def _measure(self, chosen: Indices, split: str) -> list[Metric]:
        batches = self.sentences.batches(PREDICTION_BATCH_WORDS, chosen)
        tags, _ = self.tagger.predict(map(self.inputs, batches), len(self._gold), raw=split == "validation")
        names = np.array(self.tagger.tags, object)
        blocks = [self.sentences.tokens(block) for block in np.array_split(chosen, min(_TEST_BLOCKS, len(chosen)))]
        scorer = token_scorer(
            [(self.examples.tags[b].tolist(), *names[tags[b].T].tolist()) for b in blocks], self.ontology
        )
        whole = [
            {"metric": metric, "split": split, "value": v}
            for metric, v in bootstrap_metrics(scorer, len(blocks)).items()
        ]
        units = [f"seed {self.settings.seed}, block {number}" for number in range(1, len(blocks) + 1)]
        return [*whole, *unit_metrics(scorer, units)] if split == "test" else whole


def _indices_in(values: Sequence[str | None], names: Sequence[str], other: int) -> Indices:
    numbers: dict[str | None, int] = {name: i for i, name in enumerate(names)}
    return np.array([numbers.get(value, other) for value in values], np.int64)
