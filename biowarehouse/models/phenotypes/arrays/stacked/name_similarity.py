"""A signal for stage 4: how much a text resembles the trait's name. It needs no labels, so it helps rare traits."""

import numpy as np

from biowarehouse.models.phenotypes.arrays.species import Array, find
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.models.phenotypes.arrays.stacked.terms import name_ngrams
from biowarehouse.models.phenotypes.arrays.stacked.text_features import TextFeatures


def name_weights(text: TextFeatures, traits: list[str], constants: StackedConstants) -> Array:
    """Features by traits: positive for the n-grams of the trait's name, and negative for their negations."""
    weights = np.zeros((len(text.keys), len(traits)), np.float32)
    for trait, name in enumerate(traits):
        for keys, sign in zip(name_ngrams(name, constants.ngram_sizes), (1, -1), strict=True):
            features = np.setdiff1d(find(text.keys, keys), [-1])
            weights[features, trait] = sign * text.idf[features]
    return constants.name_similarity_scale * weights / np.linalg.norm(weights, axis=0).clip(min=1)
