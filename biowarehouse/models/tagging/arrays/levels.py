"""Generalise a concept up its ontology."""

from biowarehouse.models.tagging.arrays.ontology import Ontology, without_extension


def generalise(ontology: Ontology, concept_id: str, level: int) -> str:
    """The concept `level` is_a steps above, by its current identifier. A root or unknown concept stays.

    Of several parents the most specific is taken, which is the one with the most ancestors, and then the
    first by identifier. So the order of lines in the ontology's file does not matter.
    """
    concept_id = ontology.resolve(without_extension(concept_id, ontology.concepts))
    for _ in range(level):
        concept = ontology.concepts.get(concept_id)
        if concept is None or not concept.parents:
            break
        parents = map(ontology.resolve, concept.parents)
        concept_id = min(parents, key=lambda parent: (-len(ontology.ancestors(parent)), parent))
    return concept_id
