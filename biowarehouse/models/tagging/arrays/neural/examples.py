"""Annotated documents as tagged sentences, and which of those are learned from, stopped on and scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_hexdigest

from biowarehouse.errors import EmptySubsetError
from biowarehouse.models.tagging.arrays.iob import OUTSIDE, Tokens
from biowarehouse.models.tagging.arrays.neural.batches import Sentences
from biowarehouse.models.tagging.arrays.neural.runtime import Indices
from biowarehouse.models.tagging.neural_settings import RnnTaggerSettings

_PAPER_TEST_SHARE = 0.2


@dataclass(frozen=True)
class Document:
    tokens: Tokens
    tags: Sequence[str]
    parts_of_speech: Sequence[str | None]


@dataclass(frozen=True)
class Split:
    """Numbers of sentences."""

    train: Indices
    validation: Indices
    test: Indices

    @property
    def known(self) -> Indices:
        return np.union1d(self.train, self.validation)


class Examples:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.sentences = Sentences.of(d.tokens.words[a:b] for d in documents for a, b in d.tokens.sentences())
        self.tags = np.array([tag for document in documents for tag in document.tags], object)
        self.parts_of_speech = [tag for document in documents for tag in document.parts_of_speech]
        self._documents = np.repeat(np.arange(len(documents)), [len(d.tokens.bounds) - 1 for d in documents])
        owners = np.repeat(np.arange(len(self._documents)), self.sentences.lengths)
        self.has_mention = np.bincount(owners[self.tags != OUTSIDE], minlength=len(self._documents)) > 0
        if not self.has_mention.any():
            raise EmptySubsetError(
                "These documents have no annotation to learn from. Choose a view that the annotations cover."
            )

    def digest(self) -> str:
        """Of the labels, which the ontology shapes as well as the annotations."""
        return xxh3_64_hexdigest(repr((self.tags.tolist(), self.parts_of_speech)).encode())

    def split(self, settings: RnnTaggerSettings) -> Split:
        """Shares are rounded down, so with few articles none is held out."""
        random, mentioning = np.random.default_rng(settings.seed), np.flatnonzero(self.has_mention)
        if settings.protocol == "paper":
            test, rest = np.split(random.permutation(mentioning), [int(len(mentioning) * _PAPER_TEST_SHARE)])
            # Its test sentences share articles with the training ones, so those that it stops on should too.
            validation, train = np.split(rest, [int(len(rest) * settings.held_out)])
            return Split(train, validation, test)
        articles = random.permutation(np.unique(self._documents[mentioning]))
        held = np.isin(self._documents, articles[: int(len(articles) * settings.held_out)])
        return Split(np.flatnonzero(~held), np.flatnonzero(held), mentioning[:0])
