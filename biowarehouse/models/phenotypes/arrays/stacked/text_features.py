"""Stage 1: each text as a vector of damped tf-idf weights."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from biowarehouse.models.phenotypes.arrays.bags import TfidfVectoriser, fit_idf, row_lengths, scale_rows
from biowarehouse.models.phenotypes.arrays.species import Array, Species
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.models.phenotypes.arrays.stacked.terms import NGRAM, PAIR, WORD, Vocabulary, kind_of


@dataclass(frozen=True)
class TextFeatures:
    """What is needed to give any text the vector that it would have had in training."""

    keys: Array  # Of the features, sorted.
    idf: Array  # Multiplied by the weight of the feature's kind.
    median_norm: Array  # Of the training texts' vectors. Every vector is divided by it.
    ngram_sizes: Array
    max_per_text: int
    length_exponent: float

    def vectoriser(self, vocabulary: Vocabulary) -> TfidfVectoriser:
        return _DampedVectoriser(self, vocabulary)

    def vectors(self, species: Species[Vocabulary]) -> csr_array:
        """Species by features."""
        return self.vectoriser(species.lexicon).vectors(species)


def fit_text_features(species: Species[Vocabulary], constants: StackedConstants) -> tuple[TextFeatures, csr_array]:
    """The features of these texts, and the texts' vectors."""
    all_features = species.lexicon.features(constants.ngram_sizes)
    keys, idf = fit_idf(species, all_features, constants.min_texts_per_feature, constants.max_features)
    for kind, weight in {
        WORD: constants.word_weight,
        PAIR: constants.pair_weight,
        NGRAM: constants.ngram_weight,
    }.items():
        idf[kind_of(keys) == kind] *= weight
    unscaled = TextFeatures(
        keys,
        idf,
        median_norm=np.array(1.0),
        ngram_sizes=np.array(constants.ngram_sizes),
        max_per_text=constants.max_features_per_text,
        length_exponent=constants.length_exponent,
    )
    vectors = unscaled.vectors(species)
    median_norm = np.array(np.median(row_lengths(vectors)[species.has_text]))
    vectors.data /= median_norm
    return replace(unscaled, median_norm=median_norm), vectors


class _DampedVectoriser(TfidfVectoriser):
    """Logarithmic term frequency, a limit on the features of a long text, and partial length normalisation."""

    def __init__(self, text: TextFeatures, vocabulary: Vocabulary) -> None:
        super().__init__(text.keys, text.idf, vocabulary.features(tuple(text.ngram_sizes.tolist())))
        self._text = text

    def weigh(self, counts: csr_array) -> csr_array:
        text = self._text
        counts.data = np.log(counts.data).clip(min=1) * text.idf[counts.indices]
        for row in np.flatnonzero(np.diff(counts.indptr) > text.max_per_text):
            span = slice(counts.indptr[row], counts.indptr[row + 1])
            # Ties are broken by feature, since the stored order depends on the other texts of the request.
            counts.data[span][np.lexsort((counts.indices[span], counts.data[span]))[: -text.max_per_text]] = 0
        counts.eliminate_zeros()
        return scale_rows(counts, row_lengths(counts) ** -text.length_exponent / text.median_norm)
