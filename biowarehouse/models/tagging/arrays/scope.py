"""The scope of an annotation set: the concepts that its annotators could be expected to mark."""

from collections.abc import Iterable

from biowarehouse.models.tagging.arrays.ontology import Ontology, branch


class Scope:
    """The concepts that a set uses, and all others with the prefix and namespace of one of them."""

    def __init__(self, ontology: Ontology, used: Iterable[str]) -> None:
        self._ontology, self._used = ontology, set(used)
        defined = [ontology.concepts[concept_id] for concept_id in self._used if concept_id in ontology.concepts]
        # Classes outside the hierarchy, such as extension classes, say nothing about the rest of their file.
        self._branches = set(map(branch, [concept for concept in defined if concept.parents] or defined))

    def __contains__(self, concept_id: object) -> bool:
        concept = self._ontology.concepts.get(str(concept_id))
        return concept_id in self._used or (concept is not None and branch(concept) in self._branches)
