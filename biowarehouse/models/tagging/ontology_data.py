"""Read ontologies from the warehouse for the tagging models. The concepts "in force" are the view `concepts`."""

from collections.abc import Iterable, Sequence

from biowarehouse import sql_files
from biowarehouse.models.tagging.arrays.ontology import Concept, Ontology, prefix
from biowarehouse.runs.job import Job
from biowarehouse.store.connection import Connection, column, rows, value
from biowarehouse.store.quoting import literal


def load_ontology(db: Connection, name: str | None = None) -> Ontology:
    """One loaded file, by its name in `ontologies`; or else every concept in force."""
    concepts = f"FROM ontology_terms WHERE ontology = {literal(name)}" if name else "FROM concepts"
    return Ontology(Concept(*row) for row in rows(db, sql_files.load(__file__, "ontology_concepts"), concepts=concepts))


def own_ontology(db: Connection, annotation_set: str) -> Ontology | None:
    """The ontology file that came with a set, if one did."""
    name = value(db, "SELECT ontology FROM annotation_sets WHERE annotation_set = ?", annotation_set)
    return load_ontology(db, name) if name else None


def concepts_only_in_sets(db: Connection) -> set[str]:
    """The concepts in force that are defined only by files that came with annotation sets."""
    return set(column(db, "SELECT concept_id FROM concepts SEMI JOIN annotation_sets USING (ontology)"))


def depend_on_concepts(job: Job, concept_ids: Iterable[str]) -> None:
    """Make the run turn stale when another release of these concepts' ontologies comes into force."""
    columns = "concept_id, name, namespace, obsolete, synonyms, parents, alt_ids, replaced_by"
    job.depends_on(f"SELECT {columns} FROM concepts WHERE {_has_prefix_of('concept_id', concept_ids)}")


def current_ids(job: Job, concept_ids: Sequence[str]) -> list[str]:
    """A model's concepts, under their identifiers in force. The run turns stale when more are merged or replaced."""
    query = f"SELECT alias, concept_id FROM concept_aliases WHERE {_has_prefix_of('alias', concept_ids)}"
    job.depends_on(query)
    aliases = dict(rows(job.db, query))
    return [aliases.get(concept_id, concept_id) for concept_id in concept_ids]


def note_undefined(job: Job, name: str, annotated: Sequence[str], ontology: Ontology) -> None:
    """Say how many training mentions have a concept that the ontology lacks. `annotated` has each one's concept."""
    if undefined := [concept_id for concept_id in annotated if concept_id not in ontology.concepts]:
        job.reporter.note(
            f"{name}: {len(undefined):,} mentions are of {len(set(undefined)):,} concepts, such as {min(undefined)}, "
            "that are in no loaded ontology. These are learned from their annotations alone."
        )


def _has_prefix_of(column_name: str, concept_ids: Iterable[str]) -> str:
    prefixes = ", ".join(map(literal, sorted(set(map(prefix, concept_ids)))))
    return f"regexp_extract({column_name}, '(.*):', 1) IN [{prefixes}]"
