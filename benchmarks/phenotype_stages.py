"""What each stage of `phenotype` earns, measured by leaving it out: python -m benchmarks.phenotype_stages

It cross-validates as `train` does, on one core: on the Wikipedia texts, and on those that `taxon-finder` takes from
papers. A stage is left out by a constant that gives it no weight, or by replacing its function, so the product needs no
switch for it.
"""

import argparse
import re
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from scipy.special import expit, logit

from benchmarks.phenotypes import INPUTS
from benchmarks.species import LITERATURE
from biowarehouse import Model, Warehouse, register_model
from biowarehouse.models import validation
from biowarehouse.models.phenotypes import inputs
from biowarehouse.models.phenotypes.arrays import training
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, base_rates
from biowarehouse.models.phenotypes.arrays.species import RANKS
from biowarehouse.models.phenotypes.arrays.stacked import learner, linear, terms
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.models.phenotypes.settings import PhenotypeSettings
from biowarehouse.models.phenotypes.training_job import FEWEST_LABELS
from biowarehouse.models.validation import FOLDS

WHOLE, UNCALIBRATED = "nothing", "calibration"


def equal_relevance(blocks, labels, _):
    return np.ones((blocks[linear.OWN_TEXT].features.shape[1], labels.shape[1]), np.float32)


# What is left out: the constants that change, and any patch. These leave the linear model as it is, and so share it.
LATE_STAGES = {
    WHOLE: ({}, nullcontext()),
    "stacking": ({"shared_penalty": 1e12, "per_trait_penalty": 1e12}, nullcontext()),
    "name similarity": ({"name_similarity_scale": 0}, nullcontext()),
    "landmarks": ({"landmark_scale": 0}, nullcontext()),
}
EARLY_STAGES = {
    "word pairs": ({"pair_weight": 0}, nullcontext()),
    "character n-grams": ({"ngram_weight": 0}, nullcontext()),
    "negation": ({}, patch.multiple(terms, _NEGATORS=frozenset(), _NEGATED=re.compile("(?!)"))),
    "relatives' texts": ({"pool_variances": {}}, nullcontext()),
    "lineage": ({"lineage_variances": dict.fromkeys(RANKS, 0)}, nullcontext()),
    "feature relevance": ({}, patch.object(linear, "feature_relevance", equal_relevance)),
}


def cached_solver():
    """For models with the same features."""
    solutions = {}

    def solve(blocks, labels, constants):
        if (key := labels.tobytes()) not in solutions:
            solutions[key] = linear.solve(blocks, labels, constants)
        return solutions[key]

    return patch.object(learner, "solve", solve)


def score_fold(labelled, traits, is_held_out, by_genus, changes, replacement):
    """The held-out species' scores, probabilities, and probabilities without calibration."""
    stacked = learner.Stacked(PhenotypeSettings(), replace(StackedConstants(), **changes))
    with replacement:
        labelled = replace(labelled, species=stacked.prepare(labelled.species))
        fitted = training.fit(stacked, labelled.without(is_held_out), traits, by_genus)
    species = labelled.species.take(is_held_out)
    scores = stacked.score(stacked.pool(fitted.model, labelled.species), species).total
    # A score is log odds only up to a constant, so without calibration the typical score gets the base rate.
    uncalibrated = expit(scores - fitted.calibration.typical + logit(base_rates(fitted.relatives.labels)))
    return (
        scores,
        fitted.calibration.probabilities(scores, fitted.relatives.relatives_of(species).in_genus),
        uncalibrated,
    )


def cross_validate(labelled, traits, by_genus, stages):
    """For each of the stages, the mean AUC and the mean calibration error without it."""
    folds, labels = labelled.folds(by_genus), labelled.labels[:, traits]
    scores, probabilities = (defaultdict(lambda: np.full(labels.shape, np.nan)) for _ in range(2))
    for fold in range(FOLDS):
        rows = folds == fold
        with cached_solver():
            for stage, without in stages.items():
                answers = score_fold(labelled, traits, rows, by_genus, *without)
                scores[stage][rows], probabilities[stage][rows], uncalibrated = answers
                if stage == WHOLE:
                    scores[UNCALIBRATED][rows], probabilities[UNCALIBRATED][rows] = scores[stage][rows], uncalibrated
    for stage in scores:
        aucs, errors = [], []
        for trait, column in enumerate(labels.T):
            is_known = (column != UNKNOWN) & (folds >= 0)
            in_folds = [is_known & (folds == fold) for fold in range(FOLDS)]
            aucs.append(
                np.nanmean([validation.auc(scores[stage][rows, trait], column[rows] == 1) for rows in in_folds])
            )
            errors.append(validation.calibration_error(probabilities[stage][is_known, trait], column[is_known] == 1))
        yield stage, np.mean(aucs), np.mean(errors)


def measure(job, seed):
    species = inputs.read_texts(job, None).of(job)
    labels, names = inputs.read_labels(job, inputs.choose_label_set(job.db, ""), species.tax_ids)
    labelled = training.Labelled(species, labels, names, seed, inputs.read_copies(job))
    with_text = labels[species.has_text]
    traits = np.flatnonzero(np.minimum((with_text == 1).sum(axis=0), (with_text == 0).sum(axis=0)) >= FEWEST_LABELS)
    whole = {}
    for stages in [LATE_STAGES, *({stage: without} for stage, without in EARLY_STAGES.items())]:
        for folds in ("species", "genus"):
            for stage, auc, error in cross_validate(labelled, traits.tolist(), folds == "genus", stages):
                earned = whole.setdefault(folds, auc) - auc
                figures = f"AUC {auc:.4f}, so it earns {earned:.5f}; calibration error {error:.4f}"
                print(f"{len(traits)} traits, folds={folds}, without {stage}: {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--warehouse", type=Path, help="one that has the data already")
    arguments = parser.parse_args()
    register_model(Model("stages", train=lambda job, _: measure(job, arguments.seed), needs=("doc_id", "tax_id")))
    with TemporaryDirectory() as name, Warehouse(arguments.warehouse or Path(name, "w"), progress=False) as warehouse:
        warehouse.ingest([*INPUTS, *LITERATURE])
        if not warehouse.sql("FROM runs WHERE run = 'papers'").fetchall():
            warehouse.train("all_corpus", "taxon-finder", name="papers")
        for source in ("wikipedia", "papers"):
            print(source)
            warehouse.drop(warehouse.train("species_texts", "stages", where=f"source = '{source}'"))


if __name__ == "__main__":
    main()
