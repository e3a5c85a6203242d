"""Rules that reword a term, learned from how synonyms, and annotated mentions, differ from names.

A term is a bag of roots, so word order and function words need no rules.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants

Bag = tuple[int, ...]
"""The hashes of a phrase's word roots, sorted."""

_Change = tuple[Bag, Bag]
"""The words that a rewording removes, and those that it adds."""


class Rule(NamedTuple):
    old: Bag
    new: Bag
    probability: float  # The share of concepts with the old words that also have the new.
    is_annotated: bool = False  # Only annotations suggest it.


def learn_rules(
    terms: Sequence[Sequence[Bag]],
    mentions: Mapping[int, Collection[Bag]],
    compounds: Iterable[tuple[int, Bag]],
    constants: TaggerConstants,
) -> list[Rule]:
    """`terms` has each concept's, its name first. `compounds` are words that may also be written apart."""
    from_ontology = _synonym_rules(terms, constants)
    for word, parts in compounds:
        from_ontology[(word,), parts] = from_ontology[parts, (word,)] = constants.respelling_probability
    for word in {word for bags in terms for bag in bags for word in bag}:
        from_ontology[(word,), ()] = max(from_ontology.get(((word,), ()), 0), constants.omission_probability)
    return [Rule(*change, probability) for change, probability in sorted(from_ontology.items())] + [
        Rule(*change, probability * constants.annotated_rule_weight, is_annotated=True)
        for change, probability in sorted(_annotation_rules(terms, mentions, constants).items())
        if change not in from_ontology
    ]


def sub_bags(bag: Bag, max_words: int) -> set[Bag]:
    """Every part of a bag that a rule might replace, the empty one included."""
    return {part for size in range(max_words + 1) for part in combinations(bag, size)}


def _synonym_rules(terms: Sequence[Sequence[Bag]], constants: TaggerConstants) -> dict[_Change, float]:
    """A change counts in both directions. Unless it swaps one word for another, it needs two concepts."""
    counts = Counter[_Change]()
    for bags in terms:
        changes = {_difference(bags[0], synonym) for synonym in bags[1:]}
        counts.update(changes | {(new, old) for old, new in changes})
    usable = {(old, new): n for (old, new), n in counts.items() if old and (n > 1 or len(old) == len(new) == 1)}
    return _probabilities(usable, terms, constants)


def _annotation_rules(
    terms: Sequence[Sequence[Bag]], mentions: Mapping[int, Collection[Bag]], constants: TaggerConstants
) -> dict[_Change, float]:
    counts = Counter[_Change]()
    for concept, phrases in mentions.items():
        if terms[concept]:
            counts.update({_nearest_difference(terms[concept], bag) for bag in phrases})
    usable = {
        (old, new): n for (old, new), n in counts.items() if old or (new and n >= constants.min_insertion_concepts)
    }
    return _probabilities(usable, [terms[concept] for concept in mentions], constants)


def _difference(old: Bag, new: Bag) -> _Change:
    return tuple(word for word in old if word not in new), tuple(word for word in new if word not in old)


def _nearest_difference(terms: Iterable[Bag], mention: Bag) -> _Change:
    return min((_difference(term, mention) for term in terms), key=lambda change: sum(map(len, change)))


def _probabilities(
    counts: Mapping[_Change, int], terms: Iterable[Sequence[Bag]], constants: TaggerConstants
) -> dict[_Change, float]:
    """Each change's count, over the number of concepts that it could apply to."""
    max_words = constants.max_rule_words
    n_concepts = Counter(part for bags in terms for part in set().union(*(sub_bags(bag, max_words) for bag in bags)))
    by_old = defaultdict(list)
    for (old, new), count in counts.items():
        probability = count / (n_concepts[old] + constants.rule_smoothing)
        if max(len(old), len(new)) <= max_words and probability >= constants.min_rule_probability:
            by_old[old].append((probability, new))
    return {
        (old, new): probability
        for old, replacements in by_old.items()
        for probability, new in sorted(replacements)[-constants.max_rules_per_phrase :]
    }
