"""How often candidates with some trait were right in training, for any subset of its documents."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from biowarehouse.tagging.matching.hashes import Array, Ints, Table, mixed
from biowarehouse.tagging.ranking.candidates import Candidates
from biowarehouse.tagging.ranking.lexicon import Lexicon


class Trait(NamedTuple):
    key: Callable[[Candidates, Lexicon], Ints]
    unit: str = "document"
    """Candidates that share this column and the key count as one: annotators decide once an article, and a
    frequent phrase says no more about new phrases than a rare one."""
    among: Callable[[Candidates, Lexicon, Array], Array] | None = None
    """Which candidates are counted, given their labels. By default, all."""


class Evidence:
    def __init__(self, tables: Mapping[str, Table], counts: Mapping[str, Array]) -> None:
        self._tables, self._counts = tables, counts

    @classmethod
    def load(cls, arrays: Mapping[str, Array]) -> "Evidence":
        names = [name.removesuffix("_keys") for name in arrays if name.endswith("_keys")]
        return cls({n: Table.of(arrays[f"{n}_keys"]) for n in names}, {n: arrays[f"{n}_counts"] for n in names})

    def arrays(self) -> dict[str, Array]:
        found: dict[str, Array] = {}
        for name, counts in self._counts.items():
            seen = np.flatnonzero(counts[:, 0])
            found |= {f"{name}_keys": self._tables[name].keys[seen], f"{name}_counts": counts[np.append(seen, -1)]}
        return found

    def read(self, trait: str, keys: Ints) -> Array:
        """For each key, how many were seen and how many were right."""
        return self._counts[trait].take(self._tables[trait].find(keys), axis=0).T


class Ledger:
    """The training candidates' traits and labels."""

    def __init__(self, traits: Mapping[str, Trait], candidates: Candidates, lexicon: Lexicon, labels: Array) -> None:
        self._tables, self._entries = {}, {}
        for name, trait in traits.items():
            counted = trait.among(candidates, lexicon, labels) if trait.among else slice(None)
            keys, document = trait.key(candidates, lexicon)[counted], candidates["document"][counted]
            distinct, key = np.unique(keys, return_inverse=True)
            unit = Table.of(units := mixed(keys, candidates[trait.unit][counted])).find(units)
            self._tables[name] = Table.of(distinct)
            self._entries[name] = key, document, 1 / np.bincount(unit)[unit], labels[counted]

    def evidence(self, is_used: Array) -> Evidence:
        """From the documents for which `is_used` is true."""
        counts = {}
        for name, (key, document, weight, label) in self._entries.items():
            used, size = weight * is_used[document], len(self._tables[name].keys) + 1  # The last is for absent keys.
            sums = np.bincount(key, used, size), np.bincount(key[label], used[label], size)
            counts[name] = np.stack(sums, axis=1, dtype=np.float32)
        return Evidence(self._tables, counts)
