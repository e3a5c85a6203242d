"""Rules that reword a term, learned from how synonyms, and annotated mentions, differ from names.

A term is a bag of roots, so word order and function words need no rules.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

Bag = tuple[int, ...]
"""Roots, sorted."""

_MOST_WORDS = 2
_MOST_RULES = 12  # For one left side.
_LEAST_CHANCE = 0.01
_OMISSION = 0.02
_RESPELLING = 0.3
_LEAST_INSERTIONS = 3


class Rule(NamedTuple):
    old: Bag
    new: Bag
    chance: float  # The share of concepts with the old words that also have the new.
    is_annotated: bool = False  # Only annotations suggest it.


def learn_rules(
    terms: Sequence[Sequence[Bag]], mentions: Mapping[int, Collection[Bag]], compounds: Iterable[tuple[int, Bag]]
) -> list[Rule]:
    """`terms` has each concept's, its name first. `compounds` are words that may also be written apart."""
    synonymous = Counter[tuple[Bag, Bag]]()
    for bags in terms:
        changes = {_difference(bags[0], bag) for bag in bags[1:]}
        synonymous.update(changes | {(new, old) for old, new in changes})
    frequent = {
        (old, new): count
        for (old, new), count in synonymous.items()
        if old and (count > 1 or len(old) == len(new) == 1)
    }
    chances = _chances(frequent, terms)
    for word, parts in compounds:
        chances[(word,), parts] = chances[parts, (word,)] = _RESPELLING
    for word in {word for bags in terms for bag in bags for word in bag}:
        chances[(word,), ()] = max(chances.get(((word,), ()), 0), _OMISSION)

    annotated = Counter[tuple[Bag, Bag]]()
    for concept, phrases in mentions.items():
        if terms[concept]:
            annotated.update({_nearest_difference(terms[concept], bag) for bag in phrases})
    usable = {(old, new): n for (old, new), n in annotated.items() if old or (new and n >= _LEAST_INSERTIONS)}
    learned = _chances(usable, [terms[concept] for concept in mentions])
    return [Rule(*change, chance) for change, chance in sorted(chances.items())] + [
        Rule(*change, chance / 2, True) for change, chance in sorted(learned.items()) if change not in chances
    ]


def sides(bag: Bag) -> set[Bag]:
    """Every part of a bag that a rule might replace."""
    return {part for size in range(_MOST_WORDS + 1) for part in combinations(bag, size)}


def _difference(old: Bag, new: Bag) -> tuple[Bag, Bag]:
    return tuple(word for word in old if word not in new), tuple(word for word in new if word not in old)


def _nearest_difference(terms: Iterable[Bag], mention: Bag) -> tuple[Bag, Bag]:
    return min((_difference(term, mention) for term in terms), key=lambda change: sum(map(len, change)))


def _chances(counts: Mapping[tuple[Bag, Bag], int], terms: Iterable[Sequence[Bag]]) -> dict[tuple[Bag, Bag], float]:
    holders = Counter(side for bags in terms for side in set().union(*map(sides, bags)))
    by_old = defaultdict(list)
    for (old, new), count in counts.items():
        if max(len(old), len(new)) <= _MOST_WORDS and (chance := count / (holders[old] + 2)) >= _LEAST_CHANCE:
            by_old[old].append((chance, new))
    return {(old, new): chance for old, found in by_old.items() for chance, new in sorted(found)[-_MOST_RULES:]}
