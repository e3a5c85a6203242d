"""Training examples for `tagger`. Annotation sets about the same concepts form a group, and each group gets a model."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pyarrow as pa

from biowarehouse.errors import EmptySubsetError
from biowarehouse.formats.annotated import Mention
from biowarehouse.models.annotation_sets import JOB_DOCUMENTS
from biowarehouse.models.tagging.annotation_data import covered_documents, load_annotations
from biowarehouse.models.tagging.arrays.ontology import Concept, Ontology
from biowarehouse.models.tagging.arrays.ranking.gold import Gold
from biowarehouse.models.tagging.arrays.ranking.training import Examples
from biowarehouse.models.tagging.arrays.scope import Scope
from biowarehouse.models.tagging.arrays.set_ontology import SetOntology
from biowarehouse.models.tagging.mention_stream import as_passages, passages_of
from biowarehouse.models.tagging.ontology_data import concepts_only_in_sets, own_ontology
from biowarehouse.runs.job import Job

# A set joins an earlier set's group if at least this share of its mentions lies in that group's scope.
_LEAST_SHARE = 0.1

Annotation = tuple[str, Mention]
"""A doc_id, and a mention in that document."""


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
    """The sets, each restricted to the job's documents."""
    sets, only_in_sets = [], concepts_only_in_sets(job.db)
    for name in names:
        by_document = load_annotations(job.db, JOB_DOCUMENTS, [name])
        if not by_document:
            raise EmptySubsetError(
                f"Cannot train on {name!r}: it has no annotation in the view's documents. "
                "Choose a view of the documents that annotated_documents lists for it."
            )
        ontology = SetOntology(in_force, own_ontology(job.db, name), only_in_sets)
        annotations = [(doc_id, mention) for doc_id, mentions in by_document.items() for mention in mentions]
        sets.append(AnnotationSet(name, ontology, covered_documents(job.db, JOB_DOCUMENTS, [name]), annotations))
    return sets


@dataclass
class SetGroup:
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
        """The group's training data as arrays. An annotated concept that no ontology defines gets an empty name."""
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


def group_sets(sets: Iterable[AnnotationSet], in_force: Ontology) -> list[SetGroup]:
    """Mentions of an earlier set's concepts, such as a curator's corrections, join its group. The rest start one."""
    groups: list[SetGroup] = []
    for annotation_set in sets:
        ungrouped = annotation_set.annotations
        n_needed = _LEAST_SHARE * len(ungrouped)
        for group in groups if ungrouped else ():
            ids = {m.concept_id: group.first_set.ontology.current_id(m.concept_id) for _, m in ungrouped}
            if sum(ids[m.concept_id] in group.scope for _, m in ungrouped) >= n_needed:
                taken = {old for old, new in ids.items() if new in group.scope or new not in in_force.concepts}
                group.add(annotation_set, (row for row in ungrouped if row[1].concept_id in taken))
                ungrouped = [row for row in ungrouped if row[1].concept_id not in taken]
        if ungrouped:
            ontology = annotation_set.ontology
            scope = Scope(ontology.ontology, map(ontology.current_id, {m.concept_id for _, m in ungrouped}))
            groups.append(SetGroup(annotation_set, scope))
            groups[-1].add(annotation_set, ungrouped)
    return groups
