"""Fit a run's taggers, and those of its cross-validation, in worker processes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np
import pyarrow as pa

from biowarehouse.models.tagging.annotation_data import annotation_sets, counted, note_coverage, text_digests
from biowarehouse.models.tagging.arrays.matching.hashes import Array
from biowarehouse.models.tagging.arrays.matching.matches import Matches
from biowarehouse.models.tagging.arrays.matching.pieces import split_pieces
from biowarehouse.models.tagging.arrays.ontology import branch
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.training import fit_and_save, fit_and_tag
from biowarehouse.models.tagging.mention_stream import PASSAGE_COLUMNS, Labels, as_passages, mention_rows, passages_of
from biowarehouse.models.tagging.ontology_data import depend_on_concepts, load_ontology, note_undefined
from biowarehouse.models.tagging.settings import TaggerSettings
from biowarehouse.models.tagging.tagger_examples import Subject, read_sets, subjects_of
from biowarehouse.parallel.threads import cores
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.passages import passage_batches
from biowarehouse.store.quoting import literal

_MOST_WORKERS = 4  # Each holds a lexicon.

_FoldModel = tuple[list[str], Future[tuple[Matches, Array]]]
"""A model's concepts, and what it will find in its held-out documents."""


def train_sets(job: Job, settings: TaggerSettings) -> None:
    """Save the models, and store as the run's mentions what each document gets when it is held out.

    A fold is a whole training of its own. Nothing that is derived from annotations is shared between folds: not the
    lexicon, nor the choice of namespaces, nor the grouping of sets.
    """
    names = list(dict.fromkeys(annotation_sets(job.db, settings.annotations)))
    listed = f"annotation_set IN ({', '.join(map(literal, names))})"
    job.depends_on(f"SELECT annotation_set, doc_id, concept_id, spans FROM annotations WHERE {listed}")
    job.record_constants(TaggerConstants())
    in_force = load_ontology(job.db)
    sets = read_sets(job, names, in_force)
    note_coverage(job, names)
    documents = set().union(*(annotation_set.documents for annotation_set in sets))
    batches = [passages_of(batch, documents) for batch in passage_batches(job, PASSAGE_COLUMNS)]
    passages = pa.concat_tables(batches, promote_options="default")
    passages = passages.sort_by([("doc_id", "ascending"), ("start_char", "ascending")])
    subjects, folds = subjects_of(sets, in_force), _folds(job, listed, settings)
    depend_on_concepts(job, {mention.concept_id for subject in subjects for _, mention in subject.annotations})

    # LightGBM must not share a process with torch.
    with (
        job.executor.workers(cores(_MOST_WORKERS), is_apart=True) as workers,
        job.reporter.bar(f"Training {job.name}") as progress,
    ):
        n_matched = [
            workers.submit(fit_and_save, subject.examples(passages), settings, job.model_folder() / f"{number}.npz")
            for number, subject in enumerate(subjects)
        ]
        fold_models: list[list[_FoldModel]] = []

        def show_progress() -> None:
            futures: list[Future[Any]] = [*n_matched, *(future for models in fold_models for _, future in models)]
            progress(sum(future.done() for future in futures) / (len(subjects) * (1 + len(folds))))

        for held_out in folds:
            tested = as_passages(passages_of(passages, held_out))
            fold_models.append([])
            for subject in subjects_of((annotation_set.without(held_out) for annotation_set in sets), in_force):
                examples = subject.examples(passages)
                future = workers.submit(fit_and_tag, examples, settings, tested)
                fold_models[-1].append(([concept.concept_id for concept in examples.concepts], future))
                show_progress()
        for subject, count in zip(subjects, n_matched, strict=True):
            _note_mentions(job, subject, count.result())
        job.write("mentions", _held_out_mentions(job.name, passages, folds, fold_models, show_progress))


def _folds(job: Job, listed: str, settings: TaggerSettings) -> list[set[str]]:
    """The documents that each fold holds out. Copies of one text, as two sets may have, are in the same fold."""
    annotated = f"SELECT doc_id FROM annotated_documents SEMI JOIN {DOCUMENTS} USING (doc_id) WHERE {listed}"
    digests = text_digests(job.db, annotated)
    texts = list(dict.fromkeys(digests.values()))
    n_folds = min(settings.folds, len(texts))
    if n_folds < 2:
        return []
    fold_of = dict(zip(texts, np.random.default_rng(settings.seed).permutation(len(texts)) % n_folds, strict=True))
    return [{doc_id for doc_id, text in digests.items() if fold_of[text] == number} for number in range(n_folds)]


def _held_out_mentions(
    run: str,
    passages: pa.Table,
    folds: Sequence[Collection[str]],
    fold_models: Sequence[Sequence[_FoldModel]],
    on_fold_done: Callable[[], None],
) -> Iterator[pa.Table]:
    """A fold that holds out every mention has no model, and finds nothing."""
    for held_out, models in zip(folds, fold_models, strict=True):
        results = []
        for concepts, future in models:
            mentions, seen = future.result()
            results.append((mentions, Labels.of(concepts, seen)))
        if results:
            tested = passages_of(passages, held_out)
            yield mention_rows(run, tested, split_pieces(as_passages(tested)), results)
        on_fold_done()


def _note_mentions(job: Job, subject: Subject, n_matched: int) -> None:
    name, ontology = ",".join(subject.names), subject.first_set.ontology
    n_given, n_distinct = len(subject.annotations), len(set(subject.annotations))
    unused = {
        "repeat another under its current identifier": n_given - n_distinct,
        "are no phrase that it can propose (part of a word, too long, or with other gaps)": n_distinct - n_matched,
    }
    job.reporter.note(f"{name}: the model learns from {n_matched:,} of {n_given:,} mentions{counted(unused)}.")
    note_undefined(job, name, [mention.concept_id for _, mention in subject.annotations], ontology.ontology)
    chosen = [c for c in ontology.ontology.concepts.values() if branch(c) in ontology.closed_branches]
    if namespaces := sorted({c.namespace or branch(c)[0] for c in chosen if c.concept_id in subject.scope}):
        job.reporter.note(
            f"{name}: the set is about {len(chosen):,} chosen concepts of {', '.join(namespaces)}, "
            "so the model finds no others there. The dictionary model finds the rest."
        )
