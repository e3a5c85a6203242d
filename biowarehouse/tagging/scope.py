"""Which concepts an annotation set is about."""

from collections.abc import Iterable

from biowarehouse.tagging.ontology import Ontology
from biowarehouse.tagging.span_scores import prefix


class Scope:
    """The concepts that a set uses, and all others with the prefix and namespace of one of them."""

    def __init__(self, ontology: Ontology, used: Iterable[str]) -> None:
        self._ontology, self._used = ontology, set(used)
        # Classes outside the hierarchy, such as extension classes, say nothing about the rest of their file.
        placed = [c for c in self._used if c in ontology.concepts and ontology.concepts[c].parents]
        self._branches = {self._branch(concept) for concept in placed or self._used} - {None}

    def __contains__(self, concept_id: object) -> bool:
        return concept_id in self._used or self._branch(str(concept_id)) in self._branches

    def _branch(self, concept_id: str) -> tuple[str, str | None] | None:
        concept = self._ontology.concepts.get(concept_id)
        return (prefix(concept_id), concept.namespace) if concept else None
