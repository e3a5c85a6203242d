"""Tag documents with an ontology's names and synonyms."""

from dataclasses import replace

import numpy as np

from biowarehouse.errors import SettingError, unknown
from biowarehouse.jobs import runs
from biowarehouse.jobs.annotation_data import load_ontology
from biowarehouse.jobs.job import Job
from biowarehouse.jobs.mention_stream import Labels, read_model, tag_documents
from biowarehouse.store.connection import column
from biowarehouse.store.quoting import literal
from biowarehouse.tagging.matching.dictionary import Dictionary
from biowarehouse.tagging.matching.terms import EXACT, NAME, RELATED
from biowarehouse.tagging.ontology import Concept
from biowarehouse.tagging.settings import DictionarySettings, EvaluationSettings

_FILE = "dictionary.npz"
_LOOSEST = {"none": NAME, "exact": EXACT, "all": RELATED}


def train(job: Job, settings: DictionarySettings) -> None:
    """Nothing is learned: this saves the terms and tags the view."""
    dictionary = Dictionary.build(_concepts(job, settings), _LOOSEST[settings.synonyms], _listed(settings.optional))
    np.savez(job.model_folder() / _FILE, allow_pickle=False, **dictionary.arrays)
    _tag(job, dictionary)


def predict(job: Job, trained: runs.Run, _: object) -> None:
    _tag(job, read_model(job.folder_of(trained) / _FILE, Dictionary))


def evaluate(job: Job, run: runs.Run, settings: EvaluationSettings) -> None:
    from biowarehouse.jobs import mention_scores  # Tagging need not wait for SciPy.

    mention_scores.evaluate(job, run, settings)


def _tag(job: Job, dictionary: Dictionary) -> None:
    tag_documents(job, [(dictionary.tag, Labels.of(dictionary.concepts))])


def _listed(setting: str) -> list[str]:
    return [name.strip() for name in setting.split(",") if name.strip()]


def _concepts(job: Job, settings: DictionarySettings) -> list[Concept]:
    loaded = column(job.db, "SELECT ontology FROM ontologies ORDER BY 1")
    if not loaded:
        raise SettingError("A dictionary needs an ontology, and none is loaded. Ingest an OBO file.")
    if settings.ontology and settings.ontology not in loaded:
        raise unknown("ontology", settings.ontology, loaded)
    job.depends_on("FROM ontologies" + f" WHERE ontology = {literal(settings.ontology)}" * bool(settings.ontology))
    concepts = list(load_ontology(job.db, settings.ontology).concepts.values())
    known, wanted = {concept.namespace for concept in concepts}, _listed(settings.namespace)
    for namespace in wanted:
        if namespace not in known:
            raise unknown("namespace", namespace, sorted(filter(None, known)))
    concepts = [concept for concept in concepts if not wanted or concept.namespace in wanted]
    if settings.ontology:  # The file may be older than the one in force.
        in_force = load_ontology(job.db)
        return [replace(concept, concept_id=in_force.resolve(concept.concept_id)) for concept in concepts]
    return concepts
