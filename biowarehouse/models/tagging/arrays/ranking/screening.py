"""Stage 3: the features by which the first trees score each candidate on its own."""

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, Ints, hash_rows
from biowarehouse.models.tagging.arrays.matching.morphology import LINK, STOP
from biowarehouse.models.tagging.arrays.matching.terms import EXACT
from biowarehouse.models.tagging.arrays.ranking.candidates import EXPANDED, Candidates
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.counted_features import COUNTED_FEATURES, entry_keys
from biowarehouse.models.tagging.arrays.ranking.counts import Counts, CountTables
from biowarehouse.models.tagging.arrays.ranking.lexicon import (
    ANNOTATED,
    ENDS_WITH,
    HAS_ACRONYM,
    HAS_STEM,
    NO_RULE,
    SAME_STEMS,
    SPELT,
    STARTS_WITH,
    Entries,
    Lexicon,
    fact_keys,
)
from biowarehouse.models.tagging.arrays.ranking.trees import TreeInputs, feature_matrix


def is_viable(entries: Entries, lexicon: Lexicon, tables: CountTables, constants: TaggerConstants) -> Array:
    """Whether each of these entries is worth trying: it was right in training, or the ontology still supports it."""
    counts = tables["entry"].look_up(entry_keys(entries.bag, entries.concept))
    rule_counts = tables["rule"].look_up(hash_rows(np.arange(len(lexicon.rules.probability))))
    is_supported = (lexicon.rules.probability > 0) | (rule_counts.right > 0)
    is_derived = (entries.source != ANNOTATED) & is_supported[entries.rule] & is_supported[entries.second_rule]
    is_disproved = (entries.rule != NO_RULE) & (counts.seen >= constants.max_failed_documents)
    return (counts.right > 0) | (is_derived & ~is_disproved)


def screening_inputs(
    candidates: Candidates, lexicon: Lexicon, tables: CountTables, constants: TaggerConstants
) -> TreeInputs:
    entries = lexicon.entries.take(candidates.entry)
    counts = {
        name: tables[name].look_up(feature.key(candidates, lexicon)) for name, feature in COUNTED_FEATURES.items()
    }
    counts["second_rule"] = tables["rule"].look_up(hash_rows(entries.second_rule))
    term_features = _term_features(candidates, lexicon)
    features = (
        _entry_features(entries, lexicon)
        | term_features
        | _phrase_features(candidates)
        | _count_features(counts, constants)
    )
    is_term = term_features["same_stems"] | ((candidates.reading == EXPANDED) & (entries.rule == NO_RULE))
    is_exact_term = is_term & (entries.source <= EXACT) & (candidates.gap == 0)
    return TreeInputs(feature_matrix(features), _prior_log_odds(is_exact_term, counts, constants))


def _entry_features(entries: Entries, lexicon: Lexicon) -> dict[str, Array]:
    """How the entry was derived, and its concept's place in the ontology."""
    rules, concepts = lexicon.rules, lexicon.concepts
    return {
        "source": entries.source,
        "rank": entries.rank,
        "n_rivals": entries.n_rivals,
        "rule_probability": rules.probability[entries.rule] * rules.probability[entries.second_rule],
        "rule_size": rules.size[entries.rule],
        "second_rule_size": rules.size[entries.second_rule],
        "n_children": concepts.n_children[entries.concept],
        "n_terms": concepts.n_terms[entries.concept],
        "n_name_words": concepts.n_name_words[entries.concept],
    }


def _term_features(c: Candidates, lexicon: Lexicon) -> dict[str, Array]:
    """How closely the phrase is written to some term of its concept."""

    def holds(kind: int, word_hash: Ints) -> Array:
        return lexicon.facts.has(fact_keys(kind, c.concept, word_hash))

    first_stem, last_stem = c.analysis.stem[c.first], c.analysis.stem[c.last]
    first_root, last_root = c.analysis.root[c.first], c.analysis.root[c.last]
    return {
        "same_stems": holds(SAME_STEMS, c.stems),
        "same_spelling": holds(SPELT, c.spelling),
        "first_is_its_acronym": holds(HAS_ACRONYM, first_stem),
        "first_stem_in_a_term": holds(HAS_STEM, first_stem),
        "last_stem_in_a_term": holds(HAS_STEM, last_stem),
        "first_root_starts_a_term": holds(STARTS_WITH, first_root),
        "last_root_starts_a_term": holds(STARTS_WITH, last_root),
        "first_root_ends_a_term": holds(ENDS_WITH, first_root),
        "last_root_ends_a_term": holds(ENDS_WITH, last_root),
    }


def _phrase_features(c: Candidates) -> dict[str, Array]:
    """The phrase's form, and that of its neighbours."""
    return {
        "reading": c.reading,
        "gap": c.gap,
        "length": c.length,
        "has_defined_abbreviation": c.has_defined_abbreviation,
        "n_words": np.bitwise_count(c.word_bits),
        "width": c.last - c.first,
        **{f"has_role_{role}": c.role_bits >> role & 1 for role in range(LINK, STOP)},
        "first_shape": c.analysis.shape[c.first],
        "last_shape": c.analysis.shape[c.last],
        "joint_before": c.pieces.joint[c.first],
        "joint_after": c.pieces.joint.take(c.last + 1, mode="wrap"),
        "role_before": c.beside(c.analysis.role, -1),
        "role_after": c.beside(c.analysis.role, 1),
        "shape_before": c.beside(c.analysis.shape, -1),
        "shape_after": c.beside(c.analysis.shape, 1),
    }


def _count_features(counts: dict[str, Counts], constants: TaggerConstants) -> dict[str, Array]:
    """For each counted feature, how common its value was in training, and its precision there, or -1."""
    features = {}
    for name, (seen, right) in counts.items():
        features[f"{name}_seen"] = np.floor(np.log2(1 + constants.seen_count_scale * seen))
        features[f"{name}_precision"] = np.where(seen > 0, right / (seen + constants.precision_smoothing), -1)
    # Trees add up many weak signals poorly, so the contexts' departures from the entry's precision are also summed.
    entry_precision = (counts["entry"].right + constants.other_prior) / (counts["entry"].seen + 1)
    contexts = [counts[name] for name, feature in COUNTED_FEATURES.items() if feature.is_own_context]
    lifts = ((right - entry_precision * seen) / (seen + 1) for seen, right in contexts)
    features["context_lift"] = sum(lifts, np.zeros_like(entry_precision))
    features["concept_right"] = np.floor(np.log2(1 + constants.concept_count_scale * counts["concept"].right))
    return features


def _prior_log_odds(is_exact_term: Array, counts: dict[str, Counts], constants: TaggerConstants) -> Array:
    """Trust exact terms; then update by the entry's counts in training, and by those of the very same words."""
    probability = np.where(is_exact_term, constants.term_prior, constants.other_prior)
    for seen, right in (counts["entry"], counts["surface"]):
        probability = (right + probability) / (seen + 1)
    probability = np.clip(probability, constants.min_prior, constants.max_prior)
    return np.log(probability / (1 - probability))
