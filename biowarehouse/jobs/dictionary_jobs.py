"""Tag documents with an ontology's names and synonyms."""

import numpy as np
import pyarrow as pa

from biowarehouse.arrays import read_model
from biowarehouse.errors import SettingError, unknown
from biowarehouse.jobs import runs
from biowarehouse.jobs.job import Job
from biowarehouse.jobs.mention_stream import Labels, tag_documents
from biowarehouse.settings import listed
from biowarehouse.store.connection import Connection, column, rows
from biowarehouse.store.quoting import literal
from biowarehouse.tagging.matching.dictionary import Dictionary
from biowarehouse.tagging.matching.morphology import analyse_inflection
from biowarehouse.tagging.matching.pieces import Passages, cut
from biowarehouse.tagging.matching.terms import EXACT, NAME, RELATED, SOURCES, Terms
from biowarehouse.tagging.ontology import Concept, Ontology
from biowarehouse.tagging.settings import DictionarySettings, EvaluationSettings

_FILE = "dictionary.npz"
_LOOSEST = {"none": NAME, "exact": EXACT, "all": RELATED}
_TERMS = """
SELECT concept_id, text, coalesce(list_position($sources, scope) - 1, $related) AS source
FROM (SELECT concept_id, unnest(list_append(synonyms, {{text: name, scope: 'NAME'}}), recursive := true) FROM ({}))
WHERE text <> '' AND source <= $loosest
ORDER BY concept_id"""


def train(job: Job, settings: DictionarySettings) -> None:
    """Nothing is learned: this saves the terms and tags the view."""
    loaded = "FROM ontologies" + f" WHERE ontology = {literal(settings.ontology)}" * bool(settings.ontology)
    query = _TERMS.format(_wanted_concepts(job.db, settings))
    job.depends_on(loaded)
    parameters = {"sources": SOURCES, "related": RELATED, "loosest": _LOOSEST[settings.synonyms]}
    found = job.db.sql(query, params=parameters).to_arrow_table()
    if not len(found):
        raise SettingError("The chosen concepts are all obsolete or nameless. Choose another ontology or namespace.")
    concepts = found["concept_id"].combine_chunks().dictionary_encode()
    pieces = cut(Passages.of(pa.concat_arrays(found["text"].chunks)), analyse_inflection)
    terms = Terms.of(pieces, concepts.indices.to_numpy(), found["source"].to_numpy())
    current = list(map(_renamings(job.db).resolve, concepts.dictionary.to_pylist()))
    dictionary = Dictionary.build(current, terms, listed(settings.optional))
    np.savez(job.model_folder() / _FILE, allow_pickle=False, **dictionary.arrays)
    _tag(job, dictionary)


def predict(job: Job, trained: runs.Run, _: object) -> None:
    _tag(job, read_model(job.folder_of(trained) / _FILE, Dictionary))


def evaluate(job: Job, run: runs.Run, settings: EvaluationSettings) -> None:
    from biowarehouse.jobs import mention_scores  # Tagging need not wait for SciPy.

    mention_scores.evaluate(job, run, settings)


def _tag(job: Job, dictionary: Dictionary) -> None:
    tag_documents(job, [(dictionary.tag, Labels.of(dictionary.concepts))], analyse_inflection)


def _wanted_concepts(db: Connection, settings: DictionarySettings) -> str:
    loaded = column(db, "SELECT ontology FROM ontologies ORDER BY 1")
    if not loaded:
        raise SettingError("A dictionary needs an ontology, and none is loaded. Ingest an OBO file.")
    query = "FROM concepts WHERE NOT obsolete"
    if settings.ontology:
        if settings.ontology not in loaded:
            raise unknown("ontology", settings.ontology, loaded)
        query = f"FROM ontology_terms WHERE NOT obsolete AND ontology = {literal(settings.ontology)}"
    if wanted := listed(settings.namespace):
        known = column(db, f"SELECT DISTINCT namespace {query} AND namespace IS NOT NULL ORDER BY 1")
        for namespace in wanted:
            if namespace not in known:
                raise unknown("namespace", namespace, known)
        query += f" AND namespace IN ({', '.join(map(literal, wanted))})"
    return query


def _renamings(db: Connection) -> Ontology:
    """Just enough of the ontology in force to resolve identifiers, since the chosen file may be older."""
    query = "SELECT concept_id, alt_ids, replaced_by FROM concepts WHERE len(alt_ids) > 0 OR replaced_by IS NOT NULL"
    found = rows(db, f"{query} ORDER BY 1")
    return Ontology(Concept(concept, "", alt_ids=former, replaced_by=later) for concept, former, later in found)
