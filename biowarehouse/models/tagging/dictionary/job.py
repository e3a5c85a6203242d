"""Tag documents with an ontology's names and synonyms."""

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.arrays import read_model
from biowarehouse.errors import SettingError, unknown
from biowarehouse.models.tagging.arrays.matching.dictionary import Dictionary
from biowarehouse.models.tagging.arrays.matching.morphology import analyse_inflection
from biowarehouse.models.tagging.arrays.matching.pieces import Passages, split_pieces
from biowarehouse.models.tagging.arrays.matching.terms import EXACT, NAME, RELATED, SOURCES, Terms
from biowarehouse.models.tagging.dictionary.settings import DictionarySettings
from biowarehouse.models.tagging.mention_stream import ConceptLabels, tag_documents
from biowarehouse.models.tagging.ontology_data import current_ids
from biowarehouse.models.tagging.scoring.settings import EvaluationSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job
from biowarehouse.store.connection import Connection, column, rows
from biowarehouse.store.quoting import literal

_FILE = "dictionary.npz"
_LOOSEST_SOURCE = {"none": NAME, "exact": EXACT, "all": RELATED}


def train(job: Job, settings: DictionarySettings) -> None:
    """Nothing is learned: this saves the terms and tags the view."""
    concepts_query = _chosen_concepts(job.db, settings)
    job.depends_on(f"SELECT concept_id, name, synonyms FROM ({concepts_query})")
    parameters = {
        "concepts": concepts_query,
        "sources": SOURCES,
        "related": RELATED,
        "loosest": _LOOSEST_SOURCE[settings.synonyms],
    }
    term_rows = job.db.sql(sql_files.load(__file__, "terms"), params=parameters).to_arrow_table()
    if not len(term_rows):
        raise SettingError("The chosen concepts are all obsolete or nameless. Choose another ontology or namespace.")
    concepts = term_rows["concept_id"].combine_chunks().dictionary_encode()
    pieces = split_pieces(Passages.of(pa.concat_arrays(term_rows["text"].chunks)), analyse_inflection)
    terms = Terms.of(pieces, concepts.indices.to_numpy(), term_rows["source"].to_numpy())
    dictionary = Dictionary.build(current_ids(job, concepts.dictionary.to_pylist()), terms, list(settings.optional))
    _note_concepts(job, concepts_query, len(np.unique(dictionary.arrays.concept)))
    np.savez(job.model_folder() / _FILE, allow_pickle=False, **dictionary.arrays._asdict())
    _tag(job, dictionary, dictionary.concept_ids)


def predict(job: Job, trained: run_table.Run, _: object) -> None:
    dictionary = read_model(job.folder_of(trained) / _FILE, Dictionary.load)
    _tag(job, dictionary, current_ids(job, dictionary.concept_ids))


def evaluate(job: Job, run: run_table.Run, settings: EvaluationSettings) -> None:
    from biowarehouse.models.tagging.scoring.job import score_mentions  # It imports SciPy, which is slow.

    score_mentions(job, run, settings, tags_whole_ontology=True)


def _tag(job: Job, dictionary: Dictionary, concept_ids: list[str]) -> None:
    tag_documents(job, [(dictionary.tag, ConceptLabels.of(concept_ids))], analyse_inflection)


def _chosen_concepts(db: Connection, settings: DictionarySettings) -> str:
    """A query for the concepts that the settings choose. Its values are literals, since the run stores its text."""
    loaded = column(db, "SELECT ontology FROM ontologies ORDER BY 1")
    if not loaded:
        raise SettingError("A dictionary needs an ontology, and none is loaded. Ingest an OBO file.")
    query = "FROM concepts WHERE NOT obsolete"
    if settings.ontology:
        if settings.ontology not in loaded:
            raise unknown("ontology", settings.ontology, loaded)
        query = f"FROM ontology_terms WHERE NOT obsolete AND ontology = {literal(settings.ontology)}"
    if namespaces := settings.namespace:
        known = column(db, f"SELECT DISTINCT namespace {query} AND namespace IS NOT NULL ORDER BY 1")
        for namespace in namespaces:
            if namespace not in known:
                raise unknown("namespace", namespace, known)
        query += f" AND namespace IN ({', '.join(map(literal, namespaces))})"
    return query


def _note_concepts(job: Job, concepts_query: str, n_usable: int) -> None:
    by_file = rows(job.db, f"SELECT ontology, count(*) FROM ({concepts_query}) GROUP BY ALL ORDER BY 2 DESC, 1")
    n_concepts = sum(count for _, count in by_file)
    files = ", ".join(f"{count:,} from {ontology}" for ontology, count in by_file)
    note = f"The dictionary has {n_usable:,} of the {n_concepts:,} concepts that are not obsolete ({files})"
    if n_usable < n_concepts:
        note += (
            f"; {n_concepts - n_usable:,} have no term but a stop word, a number, a letter, a very long phrase, "
            "or one that fits another concept better"
        )
    job.reporter.note(f"{note}.")
