"""Categorical features of a candidate, which the trees see as how often candidates that share them were right."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, Ints, hash_rows
from biowarehouse.models.tagging.arrays.matching.morphology import ACRONYM, CONTENT
from biowarehouse.models.tagging.arrays.matching.terms import NAME
from biowarehouse.models.tagging.arrays.ranking.candidates import Candidates
from biowarehouse.models.tagging.arrays.ranking.lexicon import NO_RULE, Lexicon

_Column = Callable[[Candidates], Array]


def _all(candidates: Candidates, *_: object) -> slice:
    return slice(None)


class Feature(NamedTuple):
    key: Callable[[Candidates, Lexicon], Ints]
    """The hash of each candidate's value."""
    once_per: _Column = lambda candidates: candidates.document
    """Candidates that share this column and the key count as one. Annotators are consistent within an article, and a
    frequent phrase says no more about new phrases than a rare one does."""
    among: Callable[[Candidates, Lexicon, Array], Array | slice] = _all
    """Which training candidates are counted, given their labels."""
    is_own_context: bool = False
    """Whether it pairs a neighbouring word with the phrase or its concept."""


def _entry(candidates: Candidates) -> Ints:
    return candidates.entry


def _plausible(candidates: Candidates, lexicon: Lexicon, labels: Array) -> Array:
    """Names, and entries that were ever right. Most others are wrong in any context, and would swamp the counts."""
    entry, entries = candidates.entry, lexicon.entries
    return np.isin(entry, entry[labels]) | ((entries.rule[entry] == NO_RULE) & (entries.source[entry] == NAME))


def _without_second_rule(candidates: Candidates, lexicon: Lexicon, _: Array) -> Array:
    return lexicon.entries.second_rule[candidates.entry] == NO_RULE


def _is_symbol(candidates: Candidates, piece: Ints) -> Array:
    """An acronym, an initial, a number or a mark."""
    return candidates.analysis.shape[piece] >= ACRONYM


def _rewording(c: Candidates, lexicon: Lexicon) -> Ints:
    """Leaving "complex" off a symbol such as TFIIH is safer than leaving it off an ordinary word."""
    rules = lexicon.entries.rule[c.entry], lexicon.entries.second_rule[c.entry]
    return hash_rows(*rules, c.is_one_word, _is_symbol(c, c.first), _is_symbol(c, c.last))


def _by_match_kind(value: Callable[[Candidates, Lexicon], Array]) -> Feature:
    """A value, counted apart for phrases of one word and of several, and for reworded and literal ones."""

    def key(c: Candidates, lexicon: Lexicon) -> Ints:
        return hash_rows(c.is_one_word, lexicon.entries.rule[c.entry] == NO_RULE, value(c, lexicon))

    return Feature(key, once_per=_entry)


def _context(neighbour: _Column) -> Feature:
    """A neighbouring piece, whatever the phrase."""
    return Feature(lambda c, _: hash_rows(neighbour(c), c.is_one_word), among=_plausible)


def _own_context(neighbour: _Column, own: _Column) -> Feature:
    return Feature(lambda c, _: hash_rows(neighbour(c), own(c)), among=_plausible, is_own_context=True)


def _nearest_word(c: Candidates, step: int) -> Ints:
    """The root of the nearest content word on one side, within three pieces."""
    root = np.full(len(c), -1)
    for steps in (3 * step, 2 * step, step):
        root = np.where(c.beside(c.analysis.role, steps) == CONTENT, c.beside(c.analysis.root, steps), root)
    return root


def entry_keys(bag: Array, concept: Array) -> Ints:
    """The keys of the feature "entry", which do not depend on an entry's row number."""
    return hash_rows(bag, concept)


# The trees know features by position, so this order is part of a saved model.
COUNTED_FEATURES = {
    "entry": Feature(lambda c, _: entry_keys(c.bag, c.concept)),
    "rule": Feature(lambda c, lexicon: hash_rows(lexicon.entries.rule[c.entry]), _entry, _without_second_rule),
    "rewording": Feature(_rewording, _entry),
    "surface": Feature(lambda c, _: hash_rows(c.surface, c.reading, c.concept, _is_symbol(c, c.first))),
    "phrasing": Feature(lambda c, _: hash_rows(c.bag, c.concept, c.pattern, c.reading)),
    "pattern": Feature(lambda c, _: hash_rows(c.pattern, c.reading), _entry, _plausible),
    "joining": Feature(lambda c, _: hash_rows(c.joining, c.gap > 0), _entry, _plausible),
    "first": _by_match_kind(lambda c, _: c.analysis.form[c.first]),
    "last": _by_match_kind(lambda c, _: c.analysis.form[c.last]),
    "ending": _by_match_kind(lambda c, _: c.analysis.ending[c.last]),
    "head": _by_match_kind(lambda c, lexicon: lexicon.concepts.head[c.concept]),
    "parent": _by_match_kind(lambda c, lexicon: lexicon.concepts.parent[c.concept]),
    "concept": Feature(lambda c, _: hash_rows(c.concept), _entry),
    "before": _context(lambda c: c.beside(c.analysis.form, -1)),
    "after": _context(lambda c: c.beside(c.analysis.form, 1)),
    "ending_before": _context(lambda c: c.beside(c.analysis.ending, -1)),
    "ending_after": _context(lambda c: c.beside(c.analysis.ending, 1)),
    "before_bag": _own_context(lambda c: c.beside(c.analysis.stem, -1), lambda c: c.bag),
    "after_bag": _own_context(lambda c: c.beside(c.analysis.stem, 1), lambda c: c.bag),
    "second_before_bag": _own_context(lambda c: c.beside(c.analysis.stem, -2), lambda c: c.bag),
    "second_after_bag": _own_context(lambda c: c.beside(c.analysis.stem, 2), lambda c: c.bag),
    "word_before_concept": _own_context(lambda c: _nearest_word(c, -1), lambda c: c.concept),
    "word_after_concept": _own_context(lambda c: _nearest_word(c, 1), lambda c: c.concept),
    "ending_before_bag": _own_context(lambda c: c.beside(c.analysis.ending, -1), lambda c: c.bag),
    "ending_after_bag": _own_context(lambda c: c.beside(c.analysis.ending, 1), lambda c: c.bag),
    "role_before_surface": _own_context(lambda c: c.beside(c.analysis.role, -1), lambda c: c.surface),
    "role_after_surface": _own_context(lambda c: c.beside(c.analysis.role, 1), lambda c: c.surface),
}
