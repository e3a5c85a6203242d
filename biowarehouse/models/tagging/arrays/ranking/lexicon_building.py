"""Build the lexicon from an ontology's terms, their rewordings, and the annotated phrases."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from biowarehouse.models.tagging.arrays.matching.hashes import HashIndex, Ints, hash_rows, hash_text
from biowarehouse.models.tagging.arrays.matching.morphology import ACRONYM, CONTENT, root_of
from biowarehouse.models.tagging.arrays.matching.pieces import Passages, Pieces, split_pieces
from biowarehouse.models.tagging.arrays.matching.terms import EXACT, NAME, RELATED, SOURCES, Terms
from biowarehouse.models.tagging.arrays.ontology import Concept
from biowarehouse.models.tagging.arrays.ranking import lexicon
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.lexicon import (
    ANNOTATED,
    NO_RULE,
    ConceptFeatures,
    Entries,
    Lexicon,
    RuleFeatures,
    fact_keys,
)
from biowarehouse.models.tagging.arrays.ranking.rewording import Bag, Rule, learn_rules, sub_bags

_ENTRY_TYPES = (np.int64, np.int32, np.int8, np.int32, np.int32, np.int8, np.int8)
_MAX_RANK = 100  # So that a rank fits in a byte.

_ConceptBags = Sequence[Mapping[Bag, int]]
"""For each concept, the bags of its terms, each with its best source."""


class _Rewordings(NamedTuple):
    """A row for each way to reword a term."""

    term: Ints
    rule: Ints
    second_rule: Ints


def build_lexicon(
    concepts: Sequence[Concept], mentions: Mapping[int, Collection[Bag]], has_gaps: bool, constants: TaggerConstants
) -> Lexicon:
    """`mentions` has the bags of the annotated phrases, by position in `concepts`."""
    terms = _terms(concepts)
    concept_bags: list[dict[Bag, int]] = [{} for _ in concepts]
    for bag, concept, source in zip(_bags(terms), terms.concept.tolist(), terms.source.tolist(), strict=True):
        if 0 < len(bag) <= constants.max_term_words:
            concept_bags[concept][bag] = min(source, concept_bags[concept].get(bag, source))
    learned = learn_rules([list(bags) for bags in concept_bags], mentions, _compounds(terms.pieces), constants)
    rules = [Rule((), (), 1), *learned]  # The first is `NO_RULE`.
    n_concepts_with = Counter(root for bags in concept_bags for root in set().union(*bags))
    annotated = (bag for bags in mentions.values() for bag in bags)
    roots = sorted(set(n_concepts_with).union(*annotated, *(rule.new for rule in rules)))
    frequencies = np.array([*(n_concepts_with[root] for root in roots), 0], np.float32)
    spellings, facts = _spellings_and_facts(terms)
    return Lexicon(
        concept_ids=[concept.concept_id for concept in concepts],
        concepts=_concept_features(concepts, concept_bags, constants.name_words),
        rules=RuleFeatures(
            probability=np.array([0 if rule.is_annotated else rule.probability for rule in rules], np.float32),
            size=np.array([3 * len(rule.old) + len(rule.new) for rule in rules], np.int8),
        ),
        entries=_with_annotated(_term_entries(concept_bags, rules, constants), mentions),
        roots=HashIndex.of(np.array(roots, np.int64)),
        rarity=np.log((len(concepts) + 1) / (frequencies + 1)),
        spellings=HashIndex.of(spellings),
        facts=HashIndex.of(facts),
        has_gaps=has_gaps,
    )


def _terms(concepts: Sequence[Concept]) -> Terms:
    texts, owners, sources = [], [], []
    for number, concept in enumerate(concepts):
        for text, scope in [] if concept.obsolete else [(concept.name, SOURCES[NAME]), *concept.synonyms]:
            texts.append(text)
            owners.append(number)
            sources.append(SOURCES.index(scope) if scope in SOURCES else RELATED)
    pieces = split_pieces(Passages.of(pa.array(texts, pa.string())))
    return Terms.of(pieces, np.array(owners, np.int64), np.array(sources, np.int64))


def _bags(terms: Terms) -> Iterator[Bag]:
    is_content = terms.pieces.column("role") == CONTENT
    roots = terms.pieces.column("root")[is_content].tolist()
    bounds = np.concatenate([[0], np.cumsum(is_content)])[terms.bounds].tolist()
    return (tuple(sorted(roots[first:end])) for first, end in pairwise(bounds))


def _compounds(pieces: Pieces) -> Iterator[tuple[int, Bag]]:
    """Words such as postsynaptic, whose prefix may be written apart: each one's root, and the bag of its parts."""
    starts = pieces.first_byte[np.unique(pieces.word, return_index=True)[1]]
    for i in np.flatnonzero(np.isin(pieces.words["base"], pieces.words["root"])):
        word = pieces.words[i]
        prefix = pieces.data[starts[i] : starts[i] + word["prefix"]].tobytes().decode().lower()
        yield int(word["root"]), tuple(sorted((hash_text(root_of(prefix)), int(word["base"]))))


def _term_entries(concept_bags: _ConceptBags, rules: Sequence[Rule], constants: TaggerConstants) -> Entries:
    """The terms and their rewordings. Of several ways to reach a bag from a concept, the most probable is kept."""
    terms = [(bag, concept, source) for concept, bags in enumerate(concept_bags) for bag, source in bags.items()]
    columns = [(sum(bag), concept, source) for bag, concept, source in terms]
    term_sum, term_concept, term_source = np.array(columns, np.int64).reshape(-1, 3).T
    term, rule, second_rule = _rewordings([bag for bag, *_ in terms], term_source, rules, constants)
    rule_change = np.array([sum(r.new) - sum(r.old) for r in rules], np.int64)
    rule_probability, is_annotated = np.array([r.probability for r in rules]), np.array([r.is_annotated for r in rules])
    probability = np.array(constants.source_probabilities)[term_source[term]]
    probability = probability * rule_probability[rule] * rule_probability[second_rule]
    bag = term_sum[term] + rule_change[rule] + rule_change[second_rule]

    # Within a bag: terms as written, then rewordings that the ontology alone gives, then those that need annotations.
    needs_annotations = is_annotated[rule] | is_annotated[second_rule]
    order = np.lexsort((2 * needs_annotations - probability - (rule == NO_RULE), bag))
    order = order[(bag[order] != 0) & (probability[order] >= constants.min_entry_probability)]
    order = order[_first_occurrences(hash_rows(bag[order], term_concept[term[order]]))]
    first_of_bag = HashIndex.of(bag[order]).find(bag[order])
    rank = np.arange(len(order)) - first_of_bag
    entries = Entries(
        bag=bag[order],
        concept=term_concept[term[order]],
        source=term_source[term[order]],
        rule=rule[order],
        second_rule=second_rule[order],
        rank=np.minimum(rank, _MAX_RANK),
        n_rivals=np.minimum(np.bincount(first_of_bag, minlength=1)[first_of_bag], _MAX_RANK),
    )
    return entries.take((rank < constants.max_reworded_concepts) | (entries.rule == NO_RULE))


def _with_annotated(entries: Entries, mentions: Mapping[int, Collection[Bag]]) -> Entries:
    """Add an entry for each annotated phrase that no term leads to."""
    phrases = sorted({(sum(bag), concept) for concept, bags in mentions.items() for bag in bags})
    bag, concept = np.array(phrases, np.int64).reshape(-1, 2).T
    zeros = np.zeros_like(bag)
    annotated = Entries(bag, concept, zeros + ANNOTATED, rule=zeros, second_rule=zeros, rank=zeros, n_rivals=zeros)
    columns = zip(entries, annotated, _ENTRY_TYPES, strict=True)
    entries = Entries._make(np.concatenate([old, new]).astype(kind) for old, new, kind in columns)
    distinct = _first_occurrences(hash_rows(entries.bag, entries.concept))
    return entries.take(distinct[np.argsort(entries.bag[distinct], kind="stable")])


def _first_occurrences(keys: Ints) -> Ints:
    return np.flatnonzero(HashIndex.of(keys).find(keys) == np.arange(len(keys)))


def _rewordings(bags: Sequence[Bag], source: Ints, rules: Sequence[Rule], constants: TaggerConstants) -> _Rewordings:
    """Each term with no rule, with each rule that fits it, and with each two that change different words."""
    size = np.array(list(map(len, bags)), np.int64)
    rules_by_old = defaultdict(list)
    for number, learned in enumerate(rules[1:], 1):
        rules_by_old[learned.old].append(number)
    applied: list[int] = []
    sites = []  # A term, a bit for each of its words that some rules replace, and how many rules do.
    for number in np.flatnonzero(size <= constants.max_reworded_words).tolist():
        bag = bags[number]
        for old in sorted(sub_bags(bag, constants.max_rule_words) & rules_by_old.keys()):
            applied += rules_by_old[old]
            sites.append((number, sum(1 << bag.index(word) for word in set(old)), len(rules_by_old[old])))
    term, replaced, n_rules = np.array(sites, np.int64).reshape(-1, 3).T
    term, replaced, rule = np.repeat(term, n_rules), np.repeat(replaced, n_rules), np.array(applied, np.int64)

    # A term's rewordings are adjacent, so every pair of them is met at some distance.
    probability = np.array([learned.probability for learned in rules])[rule]
    combinable = np.flatnonzero((size[term] <= constants.max_twice_reworded_words) & (source[term] <= EXACT))
    pairs = [np.empty((2, 0), np.int64)]
    for distance in range(1, np.bincount(term[combinable], minlength=1).max()):
        first, second = combinable[:-distance], combinable[distance:]
        fits = (term[first] == term[second]) & (replaced[first] & replaced[second] == 0)
        first, second = first[fits], second[fits]
        is_probable = probability[first] * probability[second] >= constants.min_entry_probability
        pairs.append(np.stack([first, second])[:, is_probable])
    first, second = np.concatenate(pairs, axis=1)
    return _Rewordings(
        term=np.concatenate([np.arange(len(bags)), term, term[first]]),
        rule=np.concatenate([np.full(len(bags), NO_RULE), rule, rule[first]]),
        second_rule=np.concatenate([np.full(len(bags) + len(term), NO_RULE), rule[second]]),
    )


def _spellings_and_facts(terms: Terms) -> tuple[Ints, Ints]:
    pieces, nonempty = terms.pieces, np.flatnonzero(np.diff(terms.bounds))
    concept, first, last = terms.concept[nonempty], terms.bounds[nonempty], terms.bounds[nonempty + 1] - 1
    spellings, stems, roots = terms.spellings()[last], pieces.column("stem"), pieces.column("root")
    summed_stems = np.add.reduceat(stems * (pieces.column("role") == CONTENT), first)
    piece_concept, is_acronym = terms.concept[pieces.document], pieces.column("shape") == ACRONYM
    facts = [
        fact_keys(lexicon.SPELT, concept, spellings),
        fact_keys(lexicon.SAME_STEMS, concept, summed_stems),
        fact_keys(lexicon.HAS_STEM, piece_concept, stems),
        fact_keys(lexicon.STARTS_WITH, concept, roots[first]),
        fact_keys(lexicon.ENDS_WITH, concept, roots[last]),
        fact_keys(lexicon.HAS_ACRONYM, piece_concept[is_acronym], stems[is_acronym]),
    ]
    return np.unique(spellings), np.unique(np.concatenate(facts))


def _concept_features(concepts: Sequence[Concept], concept_bags: _ConceptBags, name_words: int) -> ConceptFeatures:
    n_children = Counter(parent for concept in concepts for parent in concept.parents)
    names = [next((bag for bag, source in bags.items() if source == NAME), ()) for bags in concept_bags]
    frequency = Counter(word for name in names for word in name).__getitem__
    rarest = [(*sorted(name, key=frequency), *[0] * name_words)[:name_words] for name in names]
    parents = [max(concept.parents, key=n_children.__getitem__, default="") for concept in concepts]
    return ConceptFeatures(
        rarest_words=np.array(rarest, np.int64).reshape(-1, name_words),
        head=np.array([max(name, key=frequency, default=0) for name in names], np.int64),
        parent=np.array(list(map(hash_text, parents)), np.int64),
        n_children=np.array([n_children[concept.concept_id] for concept in concepts], np.int32),
        n_terms=np.array(list(map(len, concept_bags)), np.int32),
        n_name_words=np.array(list(map(len, names)), np.int32),
    )
