"""Gather a set's examples, and fit its tagger and those of its cross-validation in worker processes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.errors import EmptySubsetError
from biowarehouse.formats.annotated import Mention
from biowarehouse.jobs.annotation_data import annotation_sets, load_mentions, load_ontology
from biowarehouse.jobs.job import DOCUMENTS, Job
from biowarehouse.jobs.mention_scores import own_ontology
from biowarehouse.jobs.mention_stream import Labels, as_passages, mention_rows, passage_batches
from biowarehouse.jobs.workers import Workers
from biowarehouse.store.connection import column
from biowarehouse.store.quoting import literal
from biowarehouse.tagging.matching.pieces import cut
from biowarehouse.tagging.ontology import Concept, Ontology
from biowarehouse.tagging.ranking.gold import Gold
from biowarehouse.tagging.ranking.training import Examples, fit_each
from biowarehouse.tagging.scope import Scope
from biowarehouse.tagging.settings import TaggerSettings
from biowarehouse.tagging.span_scores import Reference
from biowarehouse.threads import cores

_MOST_WORKERS = 4  # Each holds a lexicon.
_LEAST_SHARE = 0.1  # Of a set's mentions, for it to be about another set's concepts.


def train_sets(job: Job, settings: TaggerSettings) -> None:
    """Save the models, and store as the run's mentions what each document gets when it is held out."""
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
    examples = [_examples(job, found, passages, doc_ids, in_force) for found in _subjects(job, sets, in_force)]

    n_folds = min(settings.folds, len(doc_ids))
    fold = np.random.default_rng(settings.seed).permutation(len(doc_ids)) % max(n_folds, 1)
    results = []
    # LightGBM must not share a process with torch.
    with Workers(cores(_MOST_WORKERS), is_apart=True) as workers, job.reporter.bar(f"Training {job.name}") as progress:
        for number, given in enumerate(examples):
            held_out = [None, *(fold == k for k in range(n_folds if n_folds > 1 else 0))]
            path = job.model_folder() / f"{number}.npz"
            shares = [held_out[i :: workers.count] for i in range(min(workers.count, len(held_out)))]
            futures = [workers.submit(fit_each, given, settings, share, path) for share in shares]
            concepts = [concept.concept_id for concept in given.concepts]
            for i, future in enumerate(futures, 1):
                results += [(found, Labels.of(concepts, seen)) for found, seen in future.result()]
                progress((number + i / len(futures)) / len(examples))
    if results:
        job.write("mentions", [mention_rows(job.name, passages, cut(as_passages(passages)), results)])


@dataclass
class _Subject:
    """What one model learns: the annotations of the sets that are about the same concepts."""

    name: str
    reference: Reference
    scope: Scope
    mentions: list[tuple[str, Mention]] = field(default_factory=list)  # Each with its document.
    documents: set[str] = field(default_factory=set)

    def add(self, mentions: Iterable[tuple[str, Mention]], documents: Iterable[str]) -> None:
        self.mentions += [(doc_id, Mention(self.reference.identify(c), spans)) for doc_id, (c, spans) in mentions]
        self.documents.update(documents)


def _subjects(job: Job, sets: Sequence[str], in_force: Ontology) -> list[_Subject]:
    """A set about an earlier set's concepts, as a curator's corrections are, teaches that set's model."""
    subjects: list[_Subject] = []
    among = f"annotation_set = ? AND doc_id IN (SELECT doc_id FROM {DOCUMENTS})"
    for name in sets:
        documents = column(job.db, f"SELECT doc_id FROM annotated_documents WHERE {among}", name)
        by_document = load_mentions(job.db, f"FROM annotations WHERE {among}", name)
        left = [(doc_id, mention) for doc_id, found in by_document.items() for mention in found]
        if not left:
            raise _nothing_annotated(name)
        least = _LEAST_SHARE * len(left)
        for subject in subjects:
            ids = {m.concept_id: subject.reference.identify(m.concept_id) for _, m in left}
            if sum(ids[m.concept_id] in subject.scope for _, m in left) >= least:
                taken = {c for c, found in ids.items() if found in subject.scope or found not in in_force.concepts}
                subject.add((row for row in left if row[1].concept_id in taken), documents)
                left = [row for row in left if row[1].concept_id not in taken]
        if left:
            reference = Reference(in_force, own_ontology(job.db, name))
            scope = Scope(reference.ontology, (reference.identify(m.concept_id) for _, m in left))
            subjects.append(_Subject(name, reference, scope))
            subjects[-1].add(left, documents)
    return subjects


def _examples(job: Job, subject: _Subject, passages: pa.Table, doc_ids: list[str], in_force: Ontology) -> Examples:
    concepts = [c for c in subject.reference.ontology.concepts.values() if c.concept_id in subject.scope]
    if unknown := sorted({m.concept_id for _, m in subject.mentions} - {c.concept_id for c in concepts}):
        job.reporter.note(
            f"{subject.name}: {len(unknown):,} concepts, such as {unknown[0]}, are in no loaded ontology. "
            "They are found only as they were annotated."
        )
        concepts += [Concept(concept, "") for concept in unknown]
    number = {concept.concept_id: i for i, concept in enumerate(concepts)}
    place = {doc_id: i for i, doc_id in enumerate(doc_ids)}
    gold = sorted({Gold(place[doc_id], number[concept], spans) for doc_id, (concept, spans) in subject.mentions})
    current = [replace(concept, concept_id=in_force.resolve(concept.concept_id)) for concept in concepts]
    return Examples(current, as_passages(passages), gold, np.array([d in subject.documents for d in doc_ids]))


def _nothing_annotated(name: str) -> EmptySubsetError:
    return EmptySubsetError(
        f"Cannot train on {name!r}: it has no annotation in the view's documents. "
        "Choose a view of the documents that annotated_documents lists for it."
    )
