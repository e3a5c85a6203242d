"""The tuned constants of the `phenotype` model. Each run records them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class StackedConstants:
    """Chosen by cross-validation on Wikipedia's texts. What users choose is in `PhenotypeSettings`.

    A saved model keeps those that prediction needs, except `negation_scope`: to change that is to change old models.
    """

    # Text features.
    negation_scope: int = 4  # Words that a negation reaches, unless its clause ends first.
    ngram_sizes: tuple[int, ...] = (4,)  # Lengths of the character n-grams.
    word_weight: float = 1.3  # These three multiply the idf of each kind of feature.
    pair_weight: float = 1.0
    ngram_weight: float = 1.0
    min_texts_per_feature: int = 2
    max_features: int = 1 << 18  # Those in the most texts are kept.
    max_features_per_text: int = 4000  # Those of the highest tf-idf are kept.
    length_exponent: float = 0.7  # A vector is divided by its norm to this power. Below 1, a long text counts for more.

    # Prior variances of the linear model's weights, relative to those of the species' own text.
    pool_variances: dict[str, float] = field(default_factory=lambda: {"genus": 0.5, "family": 0.2, "order": 0.15})
    lineage_variances: dict[str, float] = field(
        default_factory=lambda: {"phylum": 0.033, "class": 0.033, "order": 0.067, "family": 0.067, "genus": 0.1}
    )

    # The linear model.
    linear_penalty: float = 5.0  # L2 penalty for a trait that half of the species have.
    rarity_exponent: float = 0.3  # For a base rate p, the penalty is divided by 4p(1 - p) to this power.
    relevance_smoothing: float = 4.0  # Pseudo-count on both sides of a feature's log odds ratio.
    solver_steps: int = 10  # Of conjugate gradients. More steps do not rank species better.

    # Stacking.
    name_similarity_scale: float = 10.0  # The norm of the vector of a trait's name.
    slope_penalty: float = 0.1  # L2 penalty on the slope that turns the linear model's score into log odds.
    min_slope: float = 0.1  # Keeps a trait whose held-out scores are noise from having its score reversed.
    shared_penalty: float = 10.0  # L2 penalty on the coefficients that all traits share.
    per_trait_penalty: float = 40.0  # L2 penalty on each trait's departures from them.
    max_class_weight: int = 50  # In the shared fit, a trait counts as at most this many species of each class.

    # The correction by landmarks.
    correction_penalty: float = 120.0  # L2 penalty.
    n_landmarks: int = 100
    landmark_scale: float = 8.0  # Multiplies the landmarks' features, which lowers their effective penalty.

    traits_per_batch: int = 64  # Traits whose weights are in memory at once. No result depends on it.
