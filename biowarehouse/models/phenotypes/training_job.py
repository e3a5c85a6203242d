"""Train a phenotype model: cross-validate it, and fit the final model on all labels."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from biowarehouse.errors import EmptySubsetError, SettingError, unknown
from biowarehouse.models.phenotypes import inputs, metrics, notes
from biowarehouse.models.phenotypes.arrays import saved
from biowarehouse.models.phenotypes.arrays.folds import has_label
from biowarehouse.models.phenotypes.arrays.learner import Learner
from biowarehouse.models.phenotypes.arrays.species import GENUS, Array, Arrays, find
from biowarehouse.models.phenotypes.arrays.training import Answers, Labelled, cross_validate
from biowarehouse.models.phenotypes.learners import Task, make_learner, run_tasks
from biowarehouse.models.phenotypes.relatives import read_relatives
from biowarehouse.models.phenotypes.results import Answered, store_cross_validation, store_document_vectors
from biowarehouse.models.phenotypes.settings import TaxonomySettings, TraitSettings, VectorSettings
from biowarehouse.models.validation import FOLDS
from biowarehouse.runs.job import Job
from biowarehouse.settings import listed
from biowarehouse.store.connection import column

FEWEST_LABELS = 10
"""Of each class, for a trait to be learnt."""


def train(job: Job, settings: TraitSettings) -> None:
    learner, label_set = make_learner(settings), inputs.choose_label_set(job.db, settings.labels)
    if learner.constants:
        job.record_constants(learner.constants)
    notes.note_label_set(job, label_set, was_named=bool(settings.labels))
    labels = inputs.labels_query(label_set)
    job.depends_on(labels)
    stored = inputs.choose_vectors(job, settings.embedding) if isinstance(settings, VectorSettings) else None
    if stored:
        job.requires(stored.run["run"])
    texts = inputs.read_texts(job, stored)
    uses_all_labels = isinstance(settings, TaxonomySettings) and settings.relatives == "all" and learner.uses_relatives
    species = learner.prepare(texts.of(job, f"SELECT tax_id FROM ({labels})" if uses_all_labels else None))
    notes.note_texts(job, species, settings, learner.max_terms)
    known = inputs.read_labels(job, label_set, species.tax_ids)
    labelled = Labelled(species, *known, settings.seed, inputs.read_copies(job))
    chosen, skipped = _trainable_traits(job, labelled, settings.traits)
    notes.note_training(job, labelled, label_set, chosen, skipped)
    parts = [chosen[at : at + learner.traits_per_part] for at in range(0, len(chosen), learner.traits_per_part)]
    _require_inputs(job, labelled, learner, settings)

    folder, by_genus, sources = job.model_folder(), settings.folds == "genus", _sources(job, labelled, chosen)
    folds = labelled.folds(by_genus)
    test_folds = [] if settings.folds == "none" else np.setdiff1d(folds, [-1]).tolist()
    if learner.reads_text:
        _require_own_texts(labelled, chosen, [folds == fold for fold in test_folds])
    others = None
    if test_folds and learner.pools_texts:
        others = read_relatives(job, learner, species, species.tax_ids[species.has_text], sources, job.request.view)
    parts_and_folds = [(part, fold) for fold in test_folds for part in parts]
    tasks: list[Task] = [
        partial(saved.fit_and_save, saved.part_file(folder, i), learner, labelled, part) for i, part in enumerate(parts)
    ]
    tasks += [
        partial(cross_validate, learner, labelled, part, folds == fold, by_genus, others)
        for part, fold in parts_and_folds
    ]
    results = run_tasks(job, tasks, learner, species, settings.threads)[len(parts) :]

    answered = [
        Answered([labelled.traits[i] for i in part], answers, fold + 1)
        for (part, fold), answers in zip(parts_and_folds, results, strict=True)
    ]
    if answered:
        job.measure(_ranking_rows(labelled, answered, learner))
    names = [[labelled.traits[i] for i in part] for part in parts]
    model = saved.Description(label_set, names, sources, inputs.identity_of(stored) if stored else None)
    model.save(folder)
    store_cross_validation(job, answered, labelled, model)
    if learner.embeds_documents:
        store_document_vectors(job, learner, saved.part_file(folder, 0), texts)


def _trainable_traits(job: Job, labelled: Labelled, given: tuple[str, ...]) -> tuple[list[int], list[str]]:
    """The wanted traits that have enough of both labels, and the others' names, which also go to `metrics`."""
    # A trait's own name may have a comma, at which the setting was split.
    names = [trait for trait in labelled.traits if tuple(listed(trait)) == given][:1] or given
    for name in names:
        if name not in labelled.traits:
            raise unknown("trait", name, labelled.traits)
    labels = labelled.labels[labelled.species.has_text]
    fewest = np.minimum((labels == 1).sum(axis=0), (labels == 0).sum(axis=0))
    wanted = [i for i, trait in enumerate(labelled.traits) if not names or trait in names]
    skipped = {labelled.traits[i]: int(fewest[i]) for i in wanted if fewest[i] < FEWEST_LABELS}
    counted = ", ".join(f"{trait} ({count})" for trait, count in skipped.items())
    if len(skipped) == len(wanted):
        raise EmptySubsetError(
            f"No trait has {FEWEST_LABELS} positive and {FEWEST_LABELS} negative labels among the view's "
            f"{len(labels):,} species. The rarer label counts: {counted}. Choose a larger view, or other labels."
        )
    if skipped:
        job.reporter.note(f"Skipped, with under {FEWEST_LABELS} of one label: {counted}.")
        job.measure({"metric": "skipped", "subject": name, "split": "train", "value": n} for name, n in skipped.items())
    return [i for i in wanted if fewest[i] >= FEWEST_LABELS], list(skipped)


def _require_inputs(job: Job, labelled: Labelled, learner: Learner[Any], settings: TraitSettings) -> None:
    lineage = labelled.species.lineage[has_label(labelled.labels) & labelled.species.has_text]
    if not lineage.any() and (settings.folds == "genus" or not learner.reads_text):
        what = "folds=genus" if learner.reads_text else "The taxonomy model"
        raise SettingError(f"{what} needs lineages, and no labelled species has one. Ingest NCBI's taxdump.")
    if settings.folds == "genus" and (count := len(np.unique(lineage[:, GENUS]))) < FOLDS:
        raise SettingError(f"folds=genus needs {FOLDS} genera, and the labels cover {count}. Use folds=species.")
    if isinstance(settings, VectorSettings) and not len(labelled.species.terms):
        raise EmptySubsetError("No word of these texts has a vector in the embedding. Choose another run.")
    if not lineage.any() and learner.uses_relatives:
        job.reporter.note("No species has a lineage, so only text counts. Ingest NCBI's taxdump to do better.")


def _require_own_texts(labelled: Labelled, traits: list[int], held_out: list[Array]) -> None:
    for rest in map(labelled.without, held_out):
        if not (rest.species.has_text & has_label(rest.labels[:, traits])).any():
            raise EmptySubsetError(
                "The labelled species all share their texts, so with one fold held out no text is left to learn from. "
                "Check that the view gives each species its own documents."
            )


def _ranking_rows(labelled: Labelled, answered: list[Answered], learner: Learner[Any]) -> Iterator[metrics.Row]:
    yield from metrics.ranking_rows(_held_out_scores(labelled, answered, lambda a: a.pairs["score"]))
    if learner.pools_texts:
        yield from metrics.ranking_rows(_held_out_scores(labelled, answered, lambda a: a.lone_scores), "lone_")


def _held_out_scores(
    labelled: Labelled, answered: list[Answered], scores_of: Callable[[Answers], Any]
) -> dict[str, Arrays]:
    """For each trait, the score, label and fold of the view's species."""
    by_trait: dict[str, list[tuple[Any, ...]]] = {}
    for traits, answers, fold in answered:
        places = find(labelled.species.tax_ids, answers.pairs["tax_id"])
        in_view = labelled.species.has_text[places]
        for i, trait in enumerate(traits):
            rows = (answers.pairs["trait"] == i) & in_view
            labels = labelled.labels[places[rows], labelled.traits.index(trait)] == 1
            by_trait.setdefault(trait, []).append((scores_of(answers)[rows], labels, np.full(len(labels), fold)))
    return {
        trait: dict(zip(("score", "label", "fold"), map(np.concatenate, zip(*folds, strict=True)), strict=True))
        for trait, folds in by_trait.items()
    }


def _sources(job: Job, labelled: Labelled, traits: list[int]) -> list[str]:
    """Of the labelled species' texts."""
    used = labelled.species.tax_ids[has_label(labelled.labels[:, traits])]
    job.db.register("labelled", pa.table({"tax_id": used}))
    return column(job.db, f"SELECT DISTINCT source FROM {inputs.TEXTS} SEMI JOIN labelled USING (tax_id) ORDER BY 1")
