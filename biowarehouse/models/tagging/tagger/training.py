"""Fit a run's taggers, and those of its cross-validation, in worker processes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np
import pyarrow as pa

from biowarehouse.models.annotation_sets import annotation_sets, count_clauses, is_in_sets, note_coverage
from biowarehouse.models.tagging.annotation_data import text_digests
from biowarehouse.models.tagging.arrays.matching.hashes import Array
from biowarehouse.models.tagging.arrays.matching.matches import Matches
from biowarehouse.models.tagging.arrays.matching.pieces import split_pieces
from biowarehouse.models.tagging.arrays.ontology import branch
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.training import fit_and_save, fit_and_tag
from biowarehouse.models.tagging.mention_stream import (
    PASSAGE_COLUMNS,
    ConceptLabels,
    as_passages,
    mention_rows,
    passages_of,
)
from biowarehouse.models.tagging.ontology_data import depend_on_concepts, load_ontology, note_undefined
from biowarehouse.models.tagging.tagger.examples import SetGroup, group_sets, read_sets
from biowarehouse.models.tagging.tagger.settings import TaggerSettings
from biowarehouse.parallel.threads import cores
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.runs.passages import passage_batches

_MOST_WORKERS = 4  # Each worker holds a whole lexicon in memory.

_FoldModel = tuple[list[str], Future[tuple[Matches, Array]]]
"""One fold's concept identifiers, and the future of its mentions in the held-out documents."""


def train_sets(job: Job, settings: TaggerSettings) -> None:
    """Save the models, and store the out-of-fold predictions of a cross-validation as the run's mentions.

    Each fold is trained from scratch. Nothing that is derived from annotations is shared between folds: not the
    lexicon, nor the choice of namespaces, nor the grouping of sets.
    """
    names = list(dict.fromkeys(annotation_sets(job.db, settings.annotations)))
    job.depends_on(f"SELECT annotation_set, doc_id, concept_id, spans FROM annotations WHERE {is_in_sets(names)}")
    job.record_constants(TaggerConstants())
    in_force = load_ontology(job.db)
    sets = read_sets(job, names, in_force)
    note_coverage(job, names)
    documents = set().union(*(annotation_set.documents for annotation_set in sets))
    batches = [passages_of(batch, documents) for batch in passage_batches(job, PASSAGE_COLUMNS)]
    passages = pa.concat_tables(batches, promote_options="default")
    passages = passages.sort_by([("doc_id", "ascending"), ("start_char", "ascending")])
    groups, folds = group_sets(sets, in_force), _folds(job, names, settings)
    depend_on_concepts(job, {mention.concept_id for group in groups for _, mention in group.annotations})

    # LightGBM must not share a process with torch.
    with (
        job.executor.workers(cores(_MOST_WORKERS), is_apart=True) as workers,
        job.reporter.bar(f"Training {job.name}") as progress,
    ):
        n_matched = [
            workers.submit(fit_and_save, group.examples(passages), settings, job.model_folder() / f"{number}.npz")
            for number, group in enumerate(groups)
        ]
        fold_models: list[list[_FoldModel]] = []

        def show_progress() -> None:
            futures: list[Future[Any]] = [*n_matched, *(future for models in fold_models for _, future in models)]
            progress(sum(future.done() for future in futures) / (len(groups) * (1 + len(folds))))

        for held_out in folds:
            tested = as_passages(passages_of(passages, held_out))
            fold_models.append([])
            for group in group_sets((annotation_set.without(held_out) for annotation_set in sets), in_force):
                examples = group.examples(passages)
                future = workers.submit(fit_and_tag, examples, settings, tested)
                fold_models[-1].append(([concept.concept_id for concept in examples.concepts], future))
                show_progress()
        for group, count in zip(groups, n_matched, strict=True):
            _note_mentions(job, group, count.result())
        job.write("mentions", _held_out_mentions(passages, folds, fold_models, show_progress))


def _folds(job: Job, sets: Sequence[str], settings: TaggerSettings) -> list[set[str]]:
    """The documents that each fold holds out. Copies of one text, as two sets may have, are in the same fold."""
    annotated = f"SELECT doc_id FROM annotated_documents SEMI JOIN {DOCUMENTS} USING (doc_id) WHERE {is_in_sets(sets)}"
    digests = text_digests(job.db, annotated)
    texts = list(dict.fromkeys(digests.values()))
    n_folds = min(settings.folds, len(texts))
    if n_folds < 2:
        return []
    fold_of = dict(zip(texts, np.random.default_rng(settings.seed).permutation(len(texts)) % n_folds, strict=True))
    return [{doc_id for doc_id, text in digests.items() if fold_of[text] == number} for number in range(n_folds)]


def _held_out_mentions(
    passages: pa.Table,
    folds: Sequence[Collection[str]],
    fold_models: Sequence[Sequence[_FoldModel]],
    on_fold_done: Callable[[], None],
) -> Iterator[pa.Table]:
    """Rows of `mentions` for each fold. A fold that holds out every annotation has no model, and gives no rows."""
    for held_out, models in zip(folds, fold_models, strict=True):
        results = []
        for concepts, future in models:
            mentions, seen = future.result()
            results.append((mentions, ConceptLabels.of(concepts, seen)))
        if results:
            tested = passages_of(passages, held_out)
            yield mention_rows(tested, split_pieces(as_passages(tested)), results)
        on_fold_done()


def _note_mentions(job: Job, group: SetGroup, n_matched: int) -> None:
    name, ontology = ",".join(group.names), group.first_set.ontology
    n_given, n_distinct = len(group.annotations), len(set(group.annotations))
    unused = {
        "repeat another under its current identifier": n_given - n_distinct,
        "are no phrase that it can propose (part of a word, too long, or with other gaps)": n_distinct - n_matched,
    }
    job.reporter.note(f"{name}: the model learns from {n_matched:,} of {n_given:,} mentions{count_clauses(unused)}.")
    note_undefined(job, name, [mention.concept_id for _, mention in group.annotations], ontology.ontology)
    chosen = [c for c in ontology.ontology.concepts.values() if branch(c) in ontology.closed_branches]
    if namespaces := sorted({c.namespace or branch(c)[0] for c in chosen if c.concept_id in group.scope}):
        job.reporter.note(
            f"{name}: the set is about {len(chosen):,} chosen concepts of {', '.join(namespaces)}, "
            "so the model finds no others there. The dictionary model finds the rest."
        )
