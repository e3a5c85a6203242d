"""An ontology in memory."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

_NUMBERED_EXTENSION = re.compile(r"_EXT(?=:\d+$)")


@dataclass(frozen=True, slots=True)
class Concept:
    concept_id: str
    name: str
    namespace: str | None = None
    obsolete: bool = False
    synonyms: Sequence[tuple[str, str]] = ()  # Pairs of text and OBO scope, such as EXACT or BROAD.
    parents: Sequence[str] = ()  # By is_a.
    genus: Sequence[str] = ()  # The classes in its intersection_of lines.
    alt_ids: Sequence[str] = ()
    replaced_by: str | None = None


def prefix(concept_id: str) -> str:
    return concept_id.rpartition(":")[0]


def branch(concept: Concept) -> tuple[str, str | None]:
    """A concept's prefix and namespace, such as GO and biological_process."""
    return prefix(concept.concept_id), concept.namespace


def without_extension(concept_id: str, defined: Container[str]) -> str:
    """CRAFT's `XX_EXT:<digits>` stands for `XX:<digits>`, unless it is defined as a class of its own."""
    return concept_id if concept_id in defined else _NUMBERED_EXTENSION.sub("", concept_id)


class Ontology:
    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.concepts = {concept.concept_id: concept for concept in concepts}
        self._aliases = {alt: c.concept_id for c in self.concepts.values() for alt in c.alt_ids}
        self._aliases |= {c.concept_id: c.replaced_by for c in self.concepts.values() if c.replaced_by}

    def resolve(self, concept_id: str) -> str:
        """The current identifier for an alternative or replaced one. Any other is returned as it is."""
        seen = set()
        while concept_id in self._aliases and concept_id not in seen:
            seen.add(concept_id)
            concept_id = self._aliases[concept_id]
        return concept_id

    def ancestors(self, concept_id: str, *, with_genus: bool = False) -> dict[str, int]:
        """The shortest distance to each ancestor. The concept itself is included at 0, even if it is unknown."""
        distances = {concept_id: 0}
        queue = [concept_id]
        for current in queue:
            if concept := self.concepts.get(current):
                for parent in (*concept.parents, *(concept.genus if with_genus else ())):
                    if parent not in distances:
                        distances[parent] = distances[current] + 1
                        queue.append(parent)
        return distances
