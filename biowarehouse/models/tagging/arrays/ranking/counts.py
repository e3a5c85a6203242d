"""Target encoding: how often training candidates with each value of a feature occurred, and how often rightly."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, HashIndex, Ints, group_numbers
from biowarehouse.models.tagging.arrays.ranking.candidates import Candidates
from biowarehouse.models.tagging.arrays.ranking.counted_features import COUNTED_FEATURES
from biowarehouse.models.tagging.arrays.ranking.lexicon import Lexicon


class Counts(NamedTuple):
    """For each key that was looked up. They are weighted, so they need not be whole numbers."""

    seen: Array
    right: Array


class CountTable(NamedTuple):
    """One feature's counts."""

    keys: HashIndex
    counts: Array  # A row for each key, with the columns of `Counts`. A last row of zeros is for absent keys.

    def look_up(self, keys: Ints) -> Counts:
        return Counts(*self.counts.take(self.keys.find(keys), axis=0).T)


CountTables = Mapping[str, CountTable]
"""By name in `COUNTED_FEATURES`."""


class _Observations(NamedTuple):
    """A row for each training candidate that a feature counts."""

    key_number: Ints
    document: Ints
    weight: Array
    label: Array


class TrainingCounts:
    """The training candidates' keys and labels, from which any subset of the documents can be counted."""

    def __init__(self, candidates: Candidates, lexicon: Lexicon, labels: Array) -> None:
        self._keys, self._observations = {}, {}
        for name, feature in COUNTED_FEATURES.items():
            counted = feature.among(candidates, lexicon, labels)
            keys = feature.key(candidates, lexicon)[counted]
            distinct, key_number = np.unique(keys, return_inverse=True)
            group = group_numbers(keys, feature.once_per(candidates)[counted])
            weight = 1 / np.bincount(group)[group]
            self._keys[name] = HashIndex.of(distinct)
            self._observations[name] = _Observations(key_number, candidates.document[counted], weight, labels[counted])

    def tables(self, is_counted: Array) -> CountTables:
        """From the documents for which `is_counted` is true."""
        tables = {}
        for name, (key_number, document, weight, label) in self._observations.items():
            weight, n_rows = weight * is_counted[document], len(self._keys[name].keys) + 1
            seen, right = np.bincount(key_number, weight, n_rows), np.bincount(key_number[label], weight[label], n_rows)
            tables[name] = CountTable(self._keys[name], np.stack([seen, right], axis=1, dtype=np.float32))
        return tables
