"""A saved `tagger` names its arrays by stage, and holds its constants and its words' rarities."""

import json
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

MODELS = ("tagger",)

_RENAMED = {
    "seen": "seen_in_training",
    "lexicon.concepts": "concept_ids",
    "lexicon.concept_words": "concepts.rarest_words",
    "lexicon.rule_chance": "rules.probability",
    "lexicon.row_rivals": "entries.n_rivals",
    "evidence.row_keys": "keys.entry",
    "evidence.row_counts": "counts.entry",
}
_RENAMED_PREFIXES = {
    "lexicon.row_": "entries.",
    "lexicon.rule_": "rules.",
    "lexicon.concept_": "concepts.",
    "lexicon.": "",
    "ranking.": "reranking.",
}
_TREE_SHAPE = {"num_leaves": 32, "min_data_in_leaf": 10, "bagging_fraction": 0.7, "max_bin": 31}
_SCREENING = {"learning_rate": 0.15, "feature_fraction": 0.25, "lambda_l2": 10, "min_hessian": 1, "extra_trees": False}
_RERANKING = {"learning_rate": 0.05, "feature_fraction": 0.4, "lambda_l2": 3, "min_hessian": 0.3, "extra_trees": True}
_CONSTANTS = {  # Those with which 0.1.0 and 0.2.0 trained and predicted.
    "max_rule_words": 2,
    "max_rules_per_phrase": 12,
    "min_rule_probability": 0.01,
    "rule_smoothing": 2,
    "omission_probability": 0.02,
    "respelling_probability": 0.3,
    "min_insertion_concepts": 3,
    "annotated_rule_weight": 0.5,
    "max_term_words": 9,
    "max_reworded_words": 6,
    "max_twice_reworded_words": 4,
    "source_probabilities": [1, 0.8, 0.2, 0.2, 0.3],
    "min_entry_probability": 0.001,
    "max_reworded_concepts": 3,
    "name_words": 4,
    "max_failed_documents": 2.5,
    "max_joining_pieces": 3,
    "max_gap_words": 6,
    "max_discontinuous_words": 5,
    "max_abbreviation_letters": 8,
    "term_prior": 0.7,
    "other_prior": 0.05,
    "min_prior": 0.02,
    "max_prior": 0.95,
    "seen_count_scale": 1.5,
    "concept_count_scale": 3,
    "precision_smoothing": 0.3,
    "rarity_smoothing": 0.1,
    "count_folds": 10,
    "screening_folds": 3,
    "duplicate_damping": 0.4,
    "min_class_examples": 10,
    "n_screening_trees": 80,
    "min_screening_log_odds": -6,
    "screening_trees": _SCREENING | _TREE_SHAPE,
}


def migrate_model(folder: Path, settings: dict[str, Any]) -> None:
    for path in folder.glob("*.npz"):
        try:
            with np.load(path, allow_pickle=False) as saved:
                arrays = {_new_name(name): array for name, array in saved.items()}
            n_children, n_terms, n_name_words = arrays.pop("concepts.sizes").T
        except (EOFError, ValueError, KeyError, BadZipFile):
            continue  # It was damaged before it had a checksum. That must not stop the upgrade; predict will name it.
        arrays |= {
            "concepts.n_children": n_children,
            "concepts.n_terms": n_terms,
            "concepts.n_name_words": n_name_words,
        }
        reranking = _RERANKING
        if "rarity" not in arrays:  # Saved by 0.1.0, whose trees read no feature that is made from it.
            arrays["rarity"] = np.zeros(len(arrays["roots"]) + 1, np.float32)
            reranking = _SCREENING | {"learning_rate": 0.05}
        arrays["constants"] = np.array(json.dumps(_CONSTANTS | {"reranking_trees": reranking | _TREE_SHAPE}))
        arrays["version"] = np.array(2)
        np.savez(path, allow_pickle=False, **arrays)


def _new_name(name: str) -> str:
    if name in _RENAMED:
        return _RENAMED[name]
    if name.startswith("evidence."):
        feature, _, kind = name.removeprefix("evidence.").rpartition("_")
        return f"{kind}.{feature}"
    for old, new in _RENAMED_PREFIXES.items():
        if name.startswith(old):
            return new + name.removeprefix(old)
    return name
