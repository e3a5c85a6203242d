"""Apply a trained phenotype model to the species of a view or a list."""

from functools import partial
from typing import Any

from biowarehouse.errors import WarehouseError
from biowarehouse.models.embeddings.stored_vectors import StoredVectors
from biowarehouse.models.phenotypes import inputs, notes
from biowarehouse.models.phenotypes.arrays import saved
from biowarehouse.models.phenotypes.learners import Task, make_learner, run_tasks
from biowarehouse.models.phenotypes.relatives import read_relatives
from biowarehouse.models.phenotypes.results import Answered, store_document_vectors, store_predictions
from biowarehouse.models.phenotypes.settings import TraitSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import REQUESTED, Job


def predict(job: Job, trained: run_table.Run, settings: TraitSettings) -> None:
    learner, folder = make_learner(settings), job.folder_of(trained)
    model, first_part = saved.Description.load(folder), saved.part_file(folder, 0)
    job.depends_on(inputs.labels_query(model.label_set))
    stored = _same_vectors(job, model.embedding) if model.embedding else None
    texts = inputs.read_texts(job, stored, model.sources)
    species = learner.prepare(texts.of(job, f"SELECT tax_id FROM {REQUESTED}" if job.has_species_list else None))
    notes.note_texts(job, species, settings, learner.max_terms)
    if learner.reads_text:
        notes.note_unseen_sources(job, model.sources)
    others = None
    if learner.pools_texts:
        pooled = learner.pooled_species(saved.load(first_part, learner).model)
        others = read_relatives(job, learner, species, pooled, model.sources, trained["view_name"])
    tasks: list[Task] = [
        partial(saved.load_and_answer, saved.part_file(folder, i), learner, species, others, len(traits))
        for i, traits in enumerate(model.parts if len(species) else ())
    ]
    answered = list(map(Answered, model.parts, run_tasks(job, tasks, learner, species, settings.threads)))
    store_predictions(job, answered, trained["run"], model)
    if learner.embeds_documents:
        store_document_vectors(job, learner, first_part, texts)


def _same_vectors(job: Job, identity: dict[str, Any]) -> StoredVectors:
    name = identity["run"]
    if (
        name.lower() not in run_table.all_runs(job.snapshot)
        or inputs.identity_of(stored := StoredVectors(job.snapshot, name)) != identity
    ):
        raise WarehouseError(f"The word vectors {name!r} have been dropped or replaced since training. Train again.")
    return stored
