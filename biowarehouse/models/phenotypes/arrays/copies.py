"""Keep a text that several species share, such as an abstract that names them all, on one side of every fold."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from biowarehouse.models.phenotypes.arrays.species import Array, Species, find
from biowarehouse.models.validation import FOLDS

# A group's share of the labelled species, at most. Larger groups would make the folds unlike one another.
_LARGEST_SHARE = 0.02
_ALWAYS_ALLOWED = 20  # Species in a group, however small that share is, if a fold can hold them.


@dataclass(frozen=True)
class Copies:
    """The sentences that occur in the texts of more than one species."""

    sentence_ids: Array = field(default_factory=lambda: np.empty(0, np.int64))  # Sorted.
    keys: Array = field(default_factory=lambda: np.empty(0, np.int64))  # Positive, and equal for copies of one text.

    def keys_in(self, species: Species[Any]) -> Array:
        """For each sentence, its key, or 0 if it is no copy."""
        return np.append(self.keys, 0)[find(self.sentence_ids, species.sentence_ids)]

    def join(self, species: Species[Any], groups: Array, is_labelled: Array) -> Array:
        """Each species' group, once the groups whose labelled species share a text are joined.

        Those that share the most are joined first, and none beyond a limit of size: well-studied species are
        all linked by some abstract. The two methods below deal with the copies that still cross folds.
        """
        keys, owners = self.keys_in(species), species.owners
        counted = (keys > 0) & is_labelled[owners]
        if not counted.any():
            return groups
        pairs = np.unique(np.column_stack([keys[counted], groups[owners[counted]]]), axis=0)
        holders = np.split(pairs[:, 1], np.flatnonzero(np.diff(pairs[:, 0])) + 1)
        links = Counter(tuple(linked.tolist()) for linked in holders if len(linked) > 1)
        sizes = Counter(groups[is_labelled].tolist())
        largest = max(_LARGEST_SHARE * sizes.total(), min(_ALWAYS_ALLOWED, sizes.total() / FOLDS))
        joined = DisjointSet(groups.tolist())
        for linked in sorted(links, key=lambda linked: (-links[linked], len(linked), linked)):
            roots = {joined[group] for group in linked}
            if (size := sum(sizes[root] for root in roots)) <= largest:
                for group in linked[1:]:
                    joined.merge(linked[0], group)
                sizes[joined[linked[0]]] = size
        return np.array([joined[group] for group in groups.tolist()])

    def without_texts_of(self, held_out: Species[Any], species: Species[Any]) -> Species[Any]:
        """The species, less every text that a held-out species has too."""
        keys = self.keys_in(species)
        return species.keep((keys == 0) | ~np.isin(keys, self.keys_in(held_out)))

    def in_one_fold(self, species: Species[Any], folds: Array) -> Species[Any]:
        """The species, with each shared text left only in the fold that has most copies of it."""
        keys, fold_of = self.keys_in(species), folds[species.owners]
        distinct, texts = np.unique(keys, return_inverse=True)
        counts = np.zeros((len(distinct), FOLDS), np.int64)
        np.add.at(counts, (texts[fold_of >= 0], fold_of[fold_of >= 0]), 1)
        # The key decides ties, so that no fold is systematically left with more text than another.
        order = (distinct[:, None] + np.arange(FOLDS)) % FOLDS
        homes = (distinct + np.take_along_axis(counts, order, axis=1).argmax(axis=1)) % FOLDS
        return species.keep((keys == 0) | (counts.sum(axis=1) == 0)[texts] | (fold_of == homes[texts]))
