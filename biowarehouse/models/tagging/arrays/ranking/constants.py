"""The tagger's tuned constants. A model is saved with those that it was trained with, and predicts with them."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class TreeParameters:
    """For one stage's boosted trees, under LightGBM's names."""

    learning_rate: float
    feature_fraction: float  # Share of the features that each tree may use.
    lambda_l2: float  # L2 penalty on leaf values.
    min_hessian: float  # Least sum of Hessians in a leaf.
    extra_trees: bool  # Whether split thresholds are drawn at random.
    num_leaves: int = 32
    min_data_in_leaf: int = 10
    bagging_fraction: float = 0.7  # Share of the candidates that each tree is fitted to.
    max_bin: int = 31  # Histogram bins for each feature.


@dataclass(frozen=True)
class TaggerConstants:
    """Chosen by cross-validation on CRAFT's training articles. What users choose is in `TaggerSettings`."""

    # Rewording rules. A rule's probability is the share of concepts with its old words that also have its new ones.
    max_rule_words: int = 2  # On either side of a rule.
    max_rules_per_phrase: int = 12  # Only the most probable rewordings of the same words are kept.
    min_rule_probability: float = 0.01
    rule_smoothing: int = 2  # Added to the denominator, so that a rule that was seen once is not certain.
    omission_probability: float = 0.02  # Of leaving out any one word.
    respelling_probability: float = 0.3  # Of writing a prefix apart, or joining it: "post synaptic".
    min_insertion_concepts: int = 3  # A rule that only adds words needs annotations of this many concepts.
    annotated_rule_weight: float = 0.5  # Discount for a rule that annotations suggest and synonyms do not.

    # The lexicon. An entry's probability is that of its term's source, times those of its rules.
    max_term_words: int = 9  # Longer terms and phrases are not looked for.
    max_reworded_words: int = 6  # Longer terms get no rule.
    max_twice_reworded_words: int = 4  # Longer terms get no second rule.
    source_probabilities: tuple[float, ...] = (1, 0.8, 0.2, 0.2, 0.3)  # Name; exact, narrow, broad, related synonym.
    min_entry_probability: float = 0.001
    max_reworded_concepts: int = 3  # For one bag. Terms as the ontology gives them are always kept.
    name_words: int = 4  # How many of the rarest words of a concept's name are looked for around a candidate.
    max_failed_documents: float = 2.5  # A reworded entry that was wrong in this many, and never right, is dropped.

    # Candidates.
    max_joining_pieces: int = 3  # Function words and marks between two adjacent words of a phrase.
    max_gap_words: int = 6  # Content words that a discontinuous phrase may skip.
    max_discontinuous_words: int = 5  # Words of a phrase that has a gap.
    max_abbreviation_letters: int = 8

    # The prior probability, which the trees adjust. It is all that a model has when its training set is tiny.
    term_prior: float = 0.7  # For a name or exact synonym, as written.
    other_prior: float = 0.05  # For any other candidate.
    min_prior: float = 0.02
    max_prior: float = 0.95

    # Features. Counts are given as floor(log2(1 + scale * count)): exact ones would let trees identify a key, and
    # so infer the labels that cross-fitting holds out.
    seen_count_scale: float = 1.5
    concept_count_scale: float = 3
    precision_smoothing: float = 0.3  # Added to the denominator of a key's precision in training.
    rarity_smoothing: float = 0.1  # Added to the denominator of the share of a name's rarity that a phrase keeps.

    # Training.
    count_folds: int = 10  # A training candidate's counts come from the documents of the other folds.
    screening_folds: int = 3  # Likewise its screening score, from which the reranker learns.
    duplicate_damping: float = 0.4  # A phrase that a document has n times is weighted by n to minus this power.
    min_class_examples: int = 10  # With fewer right or wrong candidates, no trees are fitted.
    n_screening_trees: int = 80
    min_screening_log_odds: float = -6  # A candidate at or below this is not reranked.
    screening_trees: TreeParameters = TreeParameters(
        learning_rate=0.15, feature_fraction=0.25, lambda_l2=10, min_hessian=1, extra_trees=False
    )
    # Random thresholds keep the reranker from overfitting the few articles that use a rare concept.
    reranking_trees: TreeParameters = TreeParameters(
        learning_rate=0.05, feature_fraction=0.4, lambda_l2=3, min_hessian=0.3, extra_trees=True
    )

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "TaggerConstants":
        """The inverse of `dataclasses.asdict`, after a round trip through JSON."""
        nested: dict[str, Any] = {"source_probabilities": tuple(values["source_probabilities"])}
        nested |= {stage: TreeParameters(**values[stage]) for stage in ("screening_trees", "reranking_trees")}
        return cls(**values | nested)
