"""One vector for a text, from its words' vectors: sections 5.1.1 and 5.1.2 of the thesis."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from biowarehouse.models.phenotypes.arrays.species import Array, Species
from biowarehouse.models.phenotypes.settings import PooledSettings

_SIF_SMOOTHING = 1e-3

_POOLS: dict[str, Callable[[Array], Array]] = {
    "min": lambda words: words.min(axis=0),
    "max": lambda words: words.max(axis=0),
    "sum": lambda words: words.sum(axis=0),
    "p5": lambda words: np.percentile(words, 5, axis=0),
    "p95": lambda words: np.percentile(words, 95, axis=0),
    "minmaxsum": lambda words: np.concatenate([words.min(axis=0), words.max(axis=0), words.sum(axis=0)]),
    "sif": lambda words: words.mean(axis=0),
}


@dataclass(frozen=True)
class WordVectors:
    vectors: Array
    frequencies: Array  # Relative, of the words in the corpus that the vectors were trained on.


def pool(species: Species[WordVectors], settings: PooledSettings) -> Array:
    """A row for each species; zeros where no word has a vector. SIF's common component is not yet removed."""
    vectors, function = species.lexicon.vectors, _POOLS[settings.pooling]
    if settings.pooling == "sif":
        vectors = vectors * (_SIF_SMOOTHING / (_SIF_SMOOTHING + species.lexicon.frequencies))[:, None].astype(
            np.float32
        )
    elif settings.normalise:
        vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
    pooled = np.zeros((len(species), len(function(np.zeros((1, vectors.shape[1]))))), np.float32)
    for row, (start, end) in enumerate(pairwise(species.text_bounds)):
        if end > start:
            pooled[row] = function(vectors[species.terms[start:end]])
    return pooled


def common_component(pooled: Array, settings: PooledSettings) -> Array:
    """What SIF removes: the first singular vector of the pooled texts. Zeros for any other pooling."""
    if settings.pooling != "sif":
        return np.zeros(pooled.shape[1], np.float32)
    return np.linalg.eigh(pooled.T.astype(np.float64) @ pooled)[1][:, -1].astype(np.float32)


def remove_component(component: Array, pooled: Array) -> Array:
    return pooled - np.outer(pooled @ component, component)
