"""Annotated documents as tagged sentences, and their split into training, validation and test sets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_hexdigest

from biowarehouse.errors import EmptySubsetError
from biowarehouse.models.tagging.arrays.iob import OUTSIDE, Tokens
from biowarehouse.models.tagging.arrays.neural.batches import Sentences
from biowarehouse.models.tagging.arrays.neural.runtime import Indices
from biowarehouse.models.tagging.rnn_tagger.settings import RnnTaggerSettings

_PAPER_TEST_SHARE = 0.2


@dataclass(frozen=True)
class Document:
    tokens: Tokens
    tags: Sequence[str]
    parts_of_speech: Sequence[str | None]


@dataclass(frozen=True)
class Split:
    """The indices of the sentences in each part."""

    train: Indices
    validation: Indices
    test: Indices

    @property
    def train_and_validation(self) -> Indices:
        return np.union1d(self.train, self.validation)


class Examples:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.sentences = Sentences.of(words for document in documents for words in document.tokens.sentence_words())
        self.tags = np.array([tag for document in documents for tag in document.tags], object)
        self.parts_of_speech = [tag for document in documents for tag in document.parts_of_speech]
        self._document_of_sentence = np.repeat(np.arange(len(documents)), [len(d.tokens.bounds) - 1 for d in documents])
        sentence_of_token = np.repeat(np.arange(len(self._document_of_sentence)), self.sentences.lengths)
        self.has_mention = (
            np.bincount(sentence_of_token[self.tags != OUTSIDE], minlength=len(self._document_of_sentence)) > 0
        )
        if not self.has_mention.any():
            raise EmptySubsetError(
                "These documents have no annotation to learn from. Choose a view that the annotations cover."
            )

    def digest(self) -> str:
        """A hash of the labels. They depend on the ontology as well as on the annotations."""
        return xxh3_64_hexdigest(repr((self.tags.tolist(), self.parts_of_speech)).encode())

    def split(self, settings: RnnTaggerSettings) -> Split:
        """Shares are rounded down, so with few articles none is held out."""
        random, with_mention = np.random.default_rng(settings.seed), np.flatnonzero(self.has_mention)
        if settings.protocol == "paper":
            test, rest = np.split(random.permutation(with_mention), [int(len(with_mention) * _PAPER_TEST_SHARE)])
            # The test sentences share articles with the training ones, so the validation sentences should too.
            validation, train = np.split(rest, [int(len(rest) * settings.held_out)])
            return Split(train, validation, test)
        articles = random.permutation(np.unique(self._document_of_sentence[with_mention]))
        held = np.isin(self._document_of_sentence, articles[: int(len(articles) * settings.held_out)])
        return Split(np.flatnonzero(~held), np.flatnonzero(held), with_mention[:0])
