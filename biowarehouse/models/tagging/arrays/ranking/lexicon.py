"""Stage 1: every bag of roots that might name a concept, and what the ontology says of each concept's terms."""

from dataclasses import dataclass, field
from typing import NamedTuple

from biowarehouse.models.tagging.arrays.matching.hashes import Array, HashIndex, Ints, hash_rows
from biowarehouse.models.tagging.arrays.matching.terms import RELATED

ANNOTATED = RELATED + 1
"""The source of an entry that only the annotations give."""
NO_RULE = 0

SPELT, SAME_STEMS, HAS_STEM, HAS_ACRONYM, STARTS_WITH, ENDS_WITH = range(6)
"""The kinds of fact. Some term of the concept has these stems in this order; or in any order; or has this stem; or
this acronym; or starts with this root; or ends with it."""


def fact_keys(kind: int, concept: Array, word_hash: Array) -> Ints:
    """Keys of `Lexicon.facts`."""
    return hash_rows(word_hash + kind, concept)


class Entries(NamedTuple):
    """A column for each field, with a row for each bag and concept, sorted by bag."""

    bag: Ints  # The sum of the roots' hashes.
    concept: Array
    source: Array  # Of the term that it was made from: a place in `SOURCES`, or `ANNOTATED`.
    rule: Array  # The rewording that was applied to that term, or `NO_RULE`.
    second_rule: Array
    rank: Array  # Among the concepts that have this bag, from 0 for the most probable.
    n_rivals: Array  # How many concepts have it.

    def take(self, which: Array) -> "Entries":
        return Entries._make(column[which] for column in self)


class RuleFeatures(NamedTuple):
    """A row for each rewording rule."""

    probability: Array  # 0 for a rule from annotations: its estimate would leak labels past the cross-fitting.
    size: Array  # The numbers of words that it removes and adds, as two digits in base 3.


class ConceptFeatures(NamedTuple):
    """A row for each concept."""

    rarest_words: Ints  # The roots of its name that the fewest names have, padded with 0.
    head: Ints  # The root of its name that the most names have, such as "development".
    parent: Ints  # The hash of the parent that has the most children.
    n_children: Array
    n_terms: Array
    n_name_words: Array


@dataclass(frozen=True)
class Lexicon:
    """Concepts, rules and entries are known by their row numbers."""

    concept_ids: list[str]
    concepts: ConceptFeatures
    rules: RuleFeatures
    entries: Entries
    roots: HashIndex  # All that occur in an entry.
    rarity: Array  # Each root's inverse document frequency among the concepts. The last is for any other root.
    spellings: HashIndex  # Each term's stems, in order.
    facts: HashIndex
    has_gaps: bool  # Whether any annotation was discontinuous. If none was, no candidate is.
    bags: HashIndex = field(init=False)  # Finds the first entry of a bag.

    def __post_init__(self) -> None:
        object.__setattr__(self, "bags", HashIndex.of(self.entries.bag))
