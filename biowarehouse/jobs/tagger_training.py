"""Gather a set's examples, and fit its tagger and those of its cross-validation in worker processes."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.errors import EmptySubsetError
from biowarehouse.jobs.annotation_data import annotation_sets, load_mentions, load_ontology
from biowarehouse.jobs.job import DOCUMENTS, Job
from biowarehouse.jobs.mention_scores import own_ontology
from biowarehouse.jobs.mention_stream import Labels, as_passages, mention_rows, passage_batches
from biowarehouse.jobs.workers import Workers, cores
from biowarehouse.store.connection import column
from biowarehouse.store.quoting import literal
from biowarehouse.tagging.matching.pieces import cut
from biowarehouse.tagging.ontology import Concept, Ontology
from biowarehouse.tagging.ranking.gold import Gold
from biowarehouse.tagging.ranking.training import Examples, fit_each
from biowarehouse.tagging.scope import Scope
from biowarehouse.tagging.settings import TaggerSettings
from biowarehouse.tagging.span_scores import Reference

_MOST_WORKERS = 4  # Each holds a lexicon.


def train_sets(job: Job, settings: TaggerSettings) -> None:
    """Save a model for each set, and store as the run's mentions what each document gets when it is held out."""
    sets = list(dict.fromkeys(annotation_sets(job.db, settings.annotations)))
    listed = f"annotation_set IN ({', '.join(map(literal, sets))})"
    job.depends_on(f"SELECT annotation_set, doc_id, concept_id, spans FROM annotations WHERE {listed}")
    annotated = pa.array(column(job.db, f"SELECT doc_id FROM annotated_documents WHERE {listed}"), pa.string())
    batches = [batch.filter(pc.is_in(batch["doc_id"], annotated)) for batch in passage_batches(job)]
    if not sum(map(len, batches)):
        raise _nothing_annotated(sets[0])
    passages = pa.concat_tables(batches, promote_options="default")
    passages = passages.sort_by([("doc_id", "ascending"), ("start_char", "ascending")])
    doc_ids, in_force = passages["doc_id"].unique().to_pylist(), load_ontology(job.db)
    examples = [_examples(job, name, passages, doc_ids, in_force) for name in sets]

    n_folds = min(settings.folds, len(doc_ids))
    fold = np.random.default_rng(settings.seed).permutation(len(doc_ids)) % max(n_folds, 1)
    # Even one core gets a pool: LightGBM must not share a process with torch.
    n_workers = max(2, min(cores(), _MOST_WORKERS))
    results = []
    with Workers(n_workers) as workers, job.reporter.bar(f"Training {job.name}") as progress:
        for number, given in enumerate(examples):
            held_out = [None, *(fold == k for k in range(n_folds if n_folds > 1 else 0))]
            path = job.model_folder() / f"{number}.npz"
            shares = [held_out[i::n_workers] for i in range(min(n_workers, len(held_out)))]
            futures = [workers.submit(fit_each, given, settings, share, path) for share in shares]
            concepts = [concept.concept_id for concept in given.concepts]
            for i, future in enumerate(futures, 1):
                results += [(found, Labels.of(concepts, seen)) for found, seen in future.result()]
                progress((number + i / len(futures)) / len(examples))
    if results:
        job.write("mentions", [mention_rows(job.name, passages, cut(as_passages(passages)), results)])


def _examples(job: Job, name: str, passages: pa.Table, doc_ids: list[str], in_force: Ontology) -> Examples:
    """The set's concepts are those of its own ontology, or in force, that are in its scope."""
    among = f"annotation_set = ? AND doc_id IN (SELECT doc_id FROM {DOCUMENTS})"
    mentions = load_mentions(job.db, f"FROM annotations WHERE {among}", name)
    if not mentions:
        raise _nothing_annotated(name)
    reference = Reference(in_force, own_ontology(job.db, name))
    ids = {m.concept_id: reference.identify(m.concept_id) for found in mentions.values() for m in found}
    known, scope = reference.ontology.concepts, Scope(reference.ontology, ids.values())
    if unknown := sorted(set(ids.values()) - known.keys()):
        job.reporter.note(
            f"{name}: {len(unknown):,} concepts, such as {unknown[0]}, are in no loaded ontology. "
            "They are found only as they were annotated."
        )
    concepts = [concept for concept in known.values() if concept.concept_id in scope] + [
        Concept(c, "") for c in unknown
    ]
    number = {concept.concept_id: i for i, concept in enumerate(concepts)}
    gold = [
        Gold(document, number[ids[concept]], spans)
        for document, doc_id in enumerate(doc_ids)
        for concept, spans in mentions.get(doc_id, ())
    ]
    covered = set(column(job.db, f"SELECT doc_id FROM annotated_documents WHERE {among}", name))
    current = [replace(concept, concept_id=in_force.resolve(concept.concept_id)) for concept in concepts]
    return Examples(current, as_passages(passages), gold, np.array([doc_id in covered for doc_id in doc_ids]))


def _nothing_annotated(name: str) -> EmptySubsetError:
    return EmptySubsetError(
        f"Cannot train on {name!r}: it has no annotation in the view's documents. "
        "Choose a view of the documents that annotated_documents lists for it."
    )
