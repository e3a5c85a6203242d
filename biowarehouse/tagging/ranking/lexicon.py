"""Every bag of roots that might name a concept: terms, their rewordings, and annotated mentions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from biowarehouse.tagging.matching.hashes import Array, Ints, Table, hashed, mixed, packed
from biowarehouse.tagging.matching.morphology import ACRONYM, CONTENT, root_of
from biowarehouse.tagging.matching.pieces import Passages, Pieces, cut
from biowarehouse.tagging.matching.terms import EXACT, NAME, RELATED, SOURCES, Terms
from biowarehouse.tagging.ontology import Concept
from biowarehouse.tagging.ranking.paraphrases import Bag, Rule, learn_rules, sides

ANNOTATED = RELATED + 1
"""The source of a row that only the annotations give."""
MOST_WORDS = 9
NAME_WORDS = 4

_MOST_REWORDED, _MOST_TWICE_REWORDED = 6, 4  # Words of a term.
_LEAST_CHANCE = 0.001
_MOST_CONCEPTS = 3  # For one bag.
_SOURCE_CHANCES = np.array([1, 0.8, 0.2, 0.2, 0.3])
_ROW_TYPES = {"bag": np.int64, "concept": np.int32, "source": np.int8, "rule": np.int32, "second_rule": np.int32}


class Lexicon:
    """Rows sorted by `bag`, the sum of their roots. Rule 0 is no rule."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self.bags, self.roots, self.spellings, self.facts = (
            Table.of(arrays[name]) for name in ("row_bag", "roots", "spellings", "facts")
        )

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def arrays_of(self, rows: Array) -> dict[str, Array]:
        """The arrays of a lexicon with only these rows."""
        return {name: array[rows] if name.startswith("row_") else array for name, array in self.arrays.items()}


def build_lexicon(concepts: Sequence[Concept], mentions: Mapping[int, Collection[Bag]], has_gaps: bool) -> Lexicon:
    """`mentions` are by position in `concepts`. Without `has_gaps`, no candidate will be discontinuous."""
    terms = _terms(concepts)
    listed: list[dict[Bag, int]] = [{} for _ in concepts]
    for bag, concept, source in zip(_bags(terms), terms.concept.tolist(), terms.source.tolist(), strict=True):
        if 0 < len(bag) <= MOST_WORDS:
            listed[concept][bag] = min(source, listed[concept].get(bag, source))
    rules = [Rule((), (), 1), *learn_rules([list(bags) for bags in listed], mentions, _compounds(terms.pieces))]
    holders = Counter(root for bags in listed for root in set().union(*bags))
    annotated = (bag for bags in mentions.values() for bag in bags)
    roots = sorted(set(holders).union(*annotated, *(rule.new for rule in rules)))
    arrays = {
        "has_gaps": np.array(has_gaps),
        "concepts": packed(concept.concept_id for concept in concepts),
        "roots": np.array(roots, np.int64),
        # The last is for any other root.
        "rarity": np.log((len(concepts) + 1) / (np.array([*map(holders.__getitem__, roots), 0], np.float32) + 1)),
        # The chances of rules from annotations would tell the ranker what cross-fitting hides from it.
        "rule_chance": np.array([0 if rule.is_annotated else rule.chance for rule in rules], np.float32),
        "rule_size": np.array([3 * len(rule.old) + len(rule.new) for rule in rules], np.int8),
    }
    rows = {f"row_{name}": column for name, column in _rows(listed, rules, mentions).items()}
    return Lexicon(arrays | rows | _spelt(terms) | _described(concepts, listed))


def _terms(concepts: Sequence[Concept]) -> Terms:
    listed = [
        (text, number, SOURCES.index(scope) if scope in SOURCES else RELATED)
        for number, concept in enumerate(concepts)
        if not concept.obsolete
        for text, scope in [(concept.name, SOURCES[NAME]), *concept.synonyms]
    ]
    pieces = cut(Passages.of(pa.array([text for text, *_ in listed], pa.string())))
    return Terms.of(pieces, *(np.array([term[i] for term in listed], np.int64) for i in (1, 2)))


def _bags(terms: Terms) -> Iterator[Bag]:
    is_content = terms.pieces.column("role") == CONTENT
    roots = terms.pieces.column("root")[is_content].tolist()
    bounds = np.concatenate([[0], np.cumsum(is_content)])[terms.bounds].tolist()
    return (tuple(sorted(roots[first:end])) for first, end in pairwise(bounds))


def _compounds(pieces: Pieces) -> Iterator[tuple[int, Bag]]:
    """Words such as postsynaptic, whose prefix may be written apart."""
    starts = pieces.first_byte[np.unique(pieces.word, return_index=True)[1]]
    for i in np.flatnonzero(np.isin(pieces.words["base"], pieces.words["root"])):
        word = pieces.words[i]
        prefix = pieces.data[starts[i] : starts[i] + word["prefix"]].tobytes().decode().lower()
        yield int(word["root"]), tuple(sorted((hashed(root_of(prefix)), int(word["base"]))))


def _rows(
    listed: Sequence[Mapping[Bag, int]], rules: Sequence[Rule], mentions: Mapping[int, Collection[Bag]]
) -> dict[str, Array]:
    terms = [(bag, concept, source) for concept, bags in enumerate(listed) for bag, source in bags.items()]
    total, size, concept, source = np.array([(sum(b), len(b), c, s) for b, c, s in terms], np.int64).reshape(-1, 4).T
    term, rule, second = _rewordings([bag for bag, *_ in terms], size, source, rules)
    change = np.array([sum(r.new) - sum(r.old) for r in rules], np.int64)
    chances, annotated = np.array([r.chance for r in rules]), np.array([r.is_annotated for r in rules])
    chance = _SOURCE_CHANCES[source[term]] * chances[rule] * chances[second]
    bag = total[term] + change[rule] + change[second]
    # What the ontology alone gives comes first, so that a row never needs annotations that it could do without.
    order = np.lexsort((2 * (annotated[rule] | annotated[second]) - chance - (rule == 0), bag))
    order = order[(bag[order] != 0) & (chance[order] >= _LEAST_CHANCE)]
    order = order[_is_first(mixed(bag[order], concept[term[order]]))]
    first = Table.of(bag[order]).find(bag[order])
    rank = np.arange(len(order)) - first
    extra = {"rank": rank, "rivals": np.bincount(first, minlength=1)[first]}
    kept = (rank < _MOST_CONCEPTS) | (rule[order] == 0)
    columns = (bag, concept[term], source[term], rule, second)
    found = np.stack([*(c[order] for c in columns), *(np.minimum(c, 100) for c in extra.values())])[:, kept]

    memorised = sorted(
        {(sum(bag), concept, ANNOTATED, 0, 0, 0, 0) for concept, bags in mentions.items() for bag in bags}
    )
    found = np.concatenate([found, np.array(memorised, np.int64).reshape(-1, len(found)).T], axis=1)
    found = found[:, _is_first(mixed(found[0], found[1]))]
    found = found[:, np.argsort(found[0], kind="stable")]
    types = _ROW_TYPES | dict.fromkeys(extra, np.int8)
    return {name: column.astype(kind) for (name, kind), column in zip(types.items(), found, strict=True)}


def _is_first(keys: Ints) -> Array:
    return Table.of(keys).find(keys) == np.arange(len(keys))


def _rewordings(bags: Sequence[Bag], size: Ints, source: Ints, rules: Sequence[Rule]) -> tuple[Ints, Ints, Ints]:
    """Each term with no rule, with each rule that fits it, and with each two that change different words."""
    by_old = defaultdict(list)
    for number, found in enumerate(rules[1:], 1):
        by_old[found.old].append(number)
    applied: list[int] = []
    places = []
    for number in np.flatnonzero(size <= _MOST_REWORDED).tolist():
        bag = bags[number]
        for side in sorted(sides(bag) & by_old.keys()):
            applied += by_old[side]
            places.append((number, sum(1 << bag.index(word) for word in set(side)), len(by_old[side])))
    term, words, counts = np.array(places, np.int64).reshape(-1, 3).T
    term, words, rule = np.repeat(term, counts), np.repeat(words, counts), np.array(applied, np.int64)

    chances = np.array([found.chance for found in rules])
    twice = np.flatnonzero((size[term] <= _MOST_TWICE_REWORDED) & (source[term] <= EXACT))
    found_pairs = [np.empty((2, 0), np.int64)]
    for distance in range(1, np.bincount(term[twice], minlength=1).max()):
        a, b = twice[:-distance], twice[distance:]
        fits = (term[a] == term[b]) & (words[a] & words[b] == 0)
        a, b = a[fits], b[fits]
        found_pairs.append(np.stack([a, b])[:, chances[rule[a]] * chances[rule[b]] >= _LEAST_CHANCE])
    a, b = np.concatenate(found_pairs, axis=1)
    none = np.zeros(len(bags) + len(term), np.int64)
    return (
        np.concatenate([np.arange(len(bags)), term, term[a]]),
        np.concatenate([none[: len(bags)], rule, rule[a]]),
        np.concatenate([none, rule[b]]),
    )


SPELT, SAME_STEMS, HAS_STEM, HAS_ACRONYM, STARTS_WITH, ENDS_WITH = range(6)


def fact(kind: int, concept: Array, words: Array) -> Ints:
    """A key of `Lexicon.facts`, which say how a concept's terms are written."""
    return mixed(words + kind, concept)


def _spelt(terms: Terms) -> dict[str, Array]:
    pieces, whole = terms.pieces, np.flatnonzero(np.diff(terms.bounds))
    spellings, stems = terms.spellings()[terms.bounds[whole + 1] - 1], pieces.column("stem")
    summed = np.add.reduceat(stems * (pieces.column("role") == CONTENT), terms.bounds[whole])
    owner, is_acronym = terms.concept[pieces.document], pieces.column("shape") == ACRONYM
    roots = pieces.column("root")
    facts = [
        fact(SPELT, terms.concept[whole], spellings),
        fact(SAME_STEMS, terms.concept[whole], summed),
        fact(HAS_STEM, owner, stems),
        fact(STARTS_WITH, terms.concept[whole], roots[terms.bounds[whole]]),
        fact(ENDS_WITH, terms.concept[whole], roots[terms.bounds[whole + 1] - 1]),
        fact(HAS_ACRONYM, owner[is_acronym], stems[is_acronym]),
    ]
    return {"spellings": np.unique(spellings), "facts": np.unique(np.concatenate(facts))}


def _described(concepts: Sequence[Concept], listed: Sequence[Mapping[Bag, int]]) -> dict[str, Array]:
    """Of each concept: a parent, its numbers of children and terms, and the rarest words of its name."""
    children = Counter(parent for concept in concepts for parent in concept.parents)
    names = [next((bag for bag, source in bags.items() if source == NAME), ()) for bags in listed]
    counts = Counter(word for name in names for word in name)
    rarest = [(*sorted(name, key=counts.__getitem__), *[0] * NAME_WORDS)[:NAME_WORDS] for name in names]
    commonest = [max(name, key=counts.__getitem__, default=0) for name in names]
    parents = [hashed(max(c.parents, key=children.__getitem__, default="")) for c in concepts]
    sizes = [
        (children[c.concept_id], len(bags), len(name)) for c, bags, name in zip(concepts, listed, names, strict=True)
    ]
    return {
        "concept_words": np.array(rarest, np.int64).reshape(-1, NAME_WORDS),
        "concept_head": np.array(commonest, np.int64),
        "concept_parent": np.array(parents, np.int64),
        "concept_sizes": np.array(sizes, np.int32).reshape(-1, 3),
    }
