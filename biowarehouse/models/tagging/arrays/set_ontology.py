"""The ontology in which an annotation set is learned: the release in force, plus what only the set's file defines."""

from collections.abc import Container

from biowarehouse.models.tagging.arrays.ontology import Concept, Ontology, branch, without_extension


class SetOntology:
    """The file that comes with a set is usually an old release. Scoring uses that file, but tagging uses this class.

    `own` is the file that came with the set, if any. `only_in_sets` holds the concepts in force that no file defines
    but those of annotation sets, such as CRAFT's extension classes. Those of other sets are left out.
    """

    def __init__(self, in_force: Ontology, own: Ontology | None, only_in_sets: Container[str]) -> None:
        self._in_force, self._own = in_force, own
        self._known_to_annotators = {in_force.resolve(concept_id) for concept_id in own.concepts} if own else set()
        self.closed_branches = _closed_branches(in_force, own) if own else set()
        self.ontology = in_force
        if own:
            self.ontology = Ontology(
                own.concepts[concept_id] if concept_id in only_in_sets else concept
                for concept_id, concept in in_force.concepts.items()
                if (concept_id in own.concepts if concept_id in only_in_sets else self._is_offered(concept))
            )

    @property
    def has_own_file(self) -> bool:
        return self._own is not None

    def current_id(self, concept_id: str) -> str:
        """The identifier under which an annotation is learned and predicted."""
        return self._in_force.resolve(without_extension(concept_id, self._own.concepts if self._own else ()))

    def is_new(self, concept_id: str) -> bool:
        """Whether the set's own file lacks this current identifier, so that its annotators could not have used it."""
        return self.has_own_file and concept_id not in self._known_to_annotators

    def _is_offered(self, concept: Concept) -> bool:
        return branch(concept) not in self.closed_branches or not self.is_new(concept.concept_id)


def _closed_branches(in_force: Ontology, own: Ontology) -> set[tuple[str, str | None]]:
    """The branches of which the set's file is a list of chosen concepts, and not a release.

    Such a list, like CRAFT's five molecular functions, has taken its concepts out of their hierarchy.
    """
    shared = [(concept, in_force.concepts[c]) for c, concept in own.concepts.items() if c in in_force.concepts]
    with_hierarchy = {branch(current) for concept, current in shared if concept.parents}
    return {branch(current) for _, current in shared if current.parents} - with_hierarchy
