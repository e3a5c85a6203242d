"""What each of a run's taggers learns from: annotation sets, grouped by the concepts that they are about."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pyarrow as pa

from biowarehouse.errors import EmptySubsetError
from biowarehouse.formats.annotated import Mention
from biowarehouse.models.tagging.annotation_data import load_mentions
from biowarehouse.models.tagging.arrays.ontology import Concept, Ontology
from biowarehouse.models.tagging.arrays.ranking.gold import Gold
from biowarehouse.models.tagging.arrays.ranking.training import Examples
from biowarehouse.models.tagging.arrays.scope import Scope
from biowarehouse.models.tagging.arrays.set_ontology import SetOntology
from biowarehouse.models.tagging.mention_stream import as_passages, passages_of
from biowarehouse.models.tagging.ontology_data import concepts_only_in_sets, own_ontology
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store.connection import column

_LEAST_SHARE = 0.1  # Of a set's mentions, for it to be about another set's concepts.

Annotation = tuple[str, Mention]
"""A mention, after its document's doc_id."""


@dataclass(frozen=True)
class AnnotationSet:
    name: str
    ontology: SetOntology
    documents: set[str]
    annotations: list[Annotation]  # With identifiers as written.

    def without(self, held_out: Container[str]) -> "AnnotationSet":
        documents = {doc_id for doc_id in self.documents if doc_id not in held_out}
        return AnnotationSet(self.name, self.ontology, documents, [a for a in self.annotations if a[0] in documents])


def read_sets(job: Job, names: Sequence[str], in_force: Ontology) -> list[AnnotationSet]:
    """The sets, as far as they cover the job's documents."""
    sets, only_in_sets = [], concepts_only_in_sets(job.db)
    among = f"annotation_set = ? AND doc_id IN (SELECT doc_id FROM {DOCUMENTS})"
    for name in names:
        documents = column(job.db, f"SELECT doc_id FROM annotated_documents WHERE {among}", name)
        by_document = load_mentions(job.db, f"FROM annotations WHERE {among}", name)
        if not by_document:
            raise EmptySubsetError(
                f"Cannot train on {name!r}: it has no annotation in the view's documents. "
                "Choose a view of the documents that annotated_documents lists for it."
            )
        ontology = SetOntology(in_force, own_ontology(job.db, name), only_in_sets)
        annotations = [(doc_id, mention) for doc_id, mentions in by_document.items() for mention in mentions]
        sets.append(AnnotationSet(name, ontology, set(documents), annotations))
    return sets


@dataclass
class Subject:
    """What one model learns: the annotations of the sets that are about the same concepts."""

    first_set: AnnotationSet  # Its ontology is the model's.
    scope: Scope
    names: list[str] = field(default_factory=list)
    documents: set[str] = field(default_factory=set)
    annotations: list[Annotation] = field(default_factory=list)  # With current identifiers.

    def add(self, annotation_set: AnnotationSet, annotations: Iterable[Annotation]) -> None:
        current_id = cache(self.first_set.ontology.current_id)
        self.names.append(annotation_set.name)
        self.documents |= annotation_set.documents
        self.annotations += [(doc_id, Mention(current_id(concept), spans)) for doc_id, (concept, spans) in annotations]

    def examples(self, passages: pa.Table) -> Examples:
        """A concept that no ontology defines is learned too, without a name."""
        ontology, passages = self.first_set.ontology, passages_of(passages, self.documents)
        defined = ontology.ontology.concepts
        concepts = [concept for concept_id, concept in defined.items() if concept_id in self.scope]
        annotated = {mention.concept_id for _, mention in self.annotations}
        others = sorted(annotated - {concept.concept_id for concept in concepts})
        concepts += [defined.get(concept_id, Concept(concept_id, "")) for concept_id in others]
        concept_number = {concept.concept_id: number for number, concept in enumerate(concepts)}
        document_number = {doc_id: number for number, doc_id in enumerate(passages["doc_id"].unique().to_pylist())}
        gold = {Gold(document_number[d], concept_number[concept], spans) for d, (concept, spans) in self.annotations}
        return Examples(
            concepts,
            as_passages(passages),
            sorted(gold),
            is_new_concept=np.array([ontology.is_new(concept.concept_id) for concept in concepts]),
            has_old_ontology=np.array([doc_id in self.first_set.documents for doc_id in document_number]),
        )


def subjects_of(sets: Iterable[AnnotationSet], in_force: Ontology) -> list[Subject]:
    """A set about an earlier set's concepts, as a curator's corrections are, teaches that set's model."""
    subjects: list[Subject] = []
    for annotation_set in sets:
        left = annotation_set.annotations
        least = _LEAST_SHARE * len(left)
        for subject in subjects if left else ():
            ids = {m.concept_id: subject.first_set.ontology.current_id(m.concept_id) for _, m in left}
            if sum(ids[m.concept_id] in subject.scope for _, m in left) >= least:
                taken = {old for old, new in ids.items() if new in subject.scope or new not in in_force.concepts}
                subject.add(annotation_set, (row for row in left if row[1].concept_id in taken))
                left = [row for row in left if row[1].concept_id not in taken]
        if left:
            ontology = annotation_set.ontology
            scope = Scope(ontology.ontology, map(ontology.current_id, {m.concept_id for _, m in left}))
            subjects.append(Subject(annotation_set, scope))
            subjects[-1].add(annotation_set, left)
    return subjects
