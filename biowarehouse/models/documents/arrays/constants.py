"""The classifier's tuned values. Each run records them, and its model keeps those that it was trained with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # Characters of the body that stand in for a missing abstract. Few abstracts are longer.
    opening_characters: int = 3500
    # The title's terms are also features of their own, whose length is this share of that of the whole text's.
    title_weight: float = 0.4
    # Logistic regression's C.
    inverse_penalty: float = 2.0
    # Added to each term's sum of weights in naive Bayes.
    smoothing: float = 4.0
    # Naive Bayes learns from fewer examples, and logistic regression ends higher. They count equally when the rarer
    # side has this many.
    even_examples: int = 20
    # Unlabelled documents that are read, at most, to learn how common each term is.
    most_unlabelled: int = 20_000
    # Terms that get a weight, at most: those in the most labelled documents.
    most_terms: int = 200_000
    # Terms times labels, at most, which keeps a model of many classes near 100 MB.
    most_weights: int = 2_000_000
    # Documents with the same title, or the same text after it, are copies if that has this many distinct terms.
    # A word gives two: itself and its stem.
    least_terms_of_a_copy: int = 12
