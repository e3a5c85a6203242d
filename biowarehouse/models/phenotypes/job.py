"""Train, apply and measure the phenotype models."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import EmptySubsetError, SettingError, WarehouseError, require_extra, unknown
from biowarehouse.models.embeddings.stored_vectors import StoredVectors, vector_column
from biowarehouse.models.phenotypes import inputs as inputs
from biowarehouse.models.phenotypes import metrics as phenotype_metrics
from biowarehouse.models.phenotypes import notes as notes
from biowarehouse.models.phenotypes.arrays import saved
from biowarehouse.models.phenotypes.arrays.best import Phenotype
from biowarehouse.models.phenotypes.arrays.folds import FOLDS, UNKNOWN
from biowarehouse.models.phenotypes.arrays.learner import Learner, section
from biowarehouse.models.phenotypes.arrays.lstm import Lstm
from biowarehouse.models.phenotypes.arrays.pooled import Pooled
from biowarehouse.models.phenotypes.arrays.species import GENUS, Array, Arrays, Species, find
from biowarehouse.models.phenotypes.arrays.taxonomy import Taxonomy
from biowarehouse.models.phenotypes.arrays.tfidf_svm import TfidfSvm
from biowarehouse.models.phenotypes.arrays.training import Answers, Labelled, cross_validate
from biowarehouse.models.phenotypes.relatives import read_relatives
from biowarehouse.models.phenotypes.results import Answered, store_cross_validation, store_predictions
from biowarehouse.models.phenotypes.settings import (
    LstmSettings,
    PhenotypeSettings,
    PooledSettings,
    TaxonomySettings,
    TfidfSvmSettings,
    TraitEvaluationSettings,
    TraitSettings,
    VectorSettings,
)
from biowarehouse.parallel.threads import cores
from biowarehouse.parallel.workers import one_per_gpu
from biowarehouse.runs import run_table
from biowarehouse.runs.job import REQUESTED, Job
from biowarehouse.settings import listed
from biowarehouse.store.connection import column, rows, value

FEWEST_LABELS = 10

_LEARNERS: dict[type, Callable[[Any], Learner]] = {
    PhenotypeSettings: Phenotype,
    TfidfSvmSettings: TfidfSvm,
    PooledSettings: Pooled,
    LstmSettings: Lstm,
    TaxonomySettings: lambda _: Taxonomy(),
}
_TERMS_FOR_WORKERS = 50_000  # Fewer are done before a second process could start.
_WORKERS_BYTES, _IDLE_BYTES = 3 << 30, 250 << 20


def train(job: Job, settings: TraitSettings) -> None:
    learner, label_set = _learner(settings), inputs.choose_label_set(job.db, settings.labels)
    notes.note_label_set(job, label_set, was_named=bool(settings.labels))
    labels = inputs.labels_query(label_set)
    job.depends_on(labels)
    stored = inputs.choose_vectors(job, settings.embedding) if isinstance(settings, VectorSettings) else None
    if stored:
        job.requires(stored.run["run"])
    texts = inputs.read_texts(job, stored)
    has_all = isinstance(settings, TaxonomySettings) and settings.relatives == "all" and learner.uses_relatives
    species = learner.prepare(texts.of(job, f"SELECT tax_id FROM ({labels})" if has_all else None))
    notes.note_texts(job, species, settings)
    known = inputs.read_labels(job, label_set, species.tax_ids)
    labelled = Labelled(species, *known, settings.seed, inputs.read_copies(job))
    chosen, skipped = _trainable_traits(job, labelled, settings.traits)
    notes.note_training(job, labelled, label_set, chosen, skipped)
    parts = [chosen[at : at + learner.traits_at_once] for at in range(0, len(chosen), learner.traits_at_once)]
    _require_inputs(job, labelled, learner, settings)

    folder, by_genus, sources = job.model_folder(), settings.folds == "genus", _sources(job, labelled, chosen)
    folds = labelled.folds(by_genus)
    tested = [] if settings.folds == "none" else np.setdiff1d(folds, [-1]).tolist()
    if learner.reads_text:
        _require_own_texts(labelled, chosen, [folds == fold for fold in tested])
    others = _relatives(job, learner, species, species.tax_ids[species.has_text], sources) if tested else None
    cells = [(part, fold) for fold in tested for part in parts]
    tasks: list[Callable[[], Any]] = [
        partial(saved.fit_and_save, saved.part_file(folder, i), learner, labelled, part) for i, part in enumerate(parts)
    ]
    tasks += [partial(cross_validate, learner, labelled, part, folds == fold, by_genus, others) for part, fold in cells]
    results = _run(job, tasks, learner, species, settings.threads)[len(parts) :]

    answered = [
        Answered([labelled.traits[i] for i in part], answers, fold + 1)
        for (part, fold), answers in zip(cells, results, strict=True)
    ]
    if answered:
        job.measure(_ranking_rows(labelled, answered, learner))
    names = [[labelled.traits[i] for i in part] for part in parts]
    model = saved.Description(label_set, names, sources, _identity(stored) if stored else None)
    model.save(folder)
    store_cross_validation(job, answered, labelled, model)
    _store_pooled(job, learner, texts, saved.part_file(folder, 0))


def _learner(settings: TraitSettings) -> Learner:
    if isinstance(settings, LstmSettings):
        require_extra("torch", "neural")
    return _LEARNERS[type(settings)](settings)


def _trainable_traits(job: Job, labelled: Labelled, given: tuple[str, ...]) -> tuple[list[int], list[str]]:
    """The wanted traits that have enough of both labels, and the others' names, which also go to `metrics`."""
    # A trait's own name may have a comma, at which the setting has been cut.
    names = [trait for trait in labelled.traits if tuple(listed(trait)) == given][:1] or given
    for name in names:
        if name not in labelled.traits:
            raise unknown("trait", name, labelled.traits)
    labels = labelled.labels[labelled.species.has_text]
    fewest = np.minimum((labels == 1).sum(axis=0), (labels == 0).sum(axis=0))
    wanted = [i for i, trait in enumerate(labelled.traits) if not names or trait in names]
    skipped = {labelled.traits[i]: int(fewest[i]) for i in wanted if fewest[i] < FEWEST_LABELS}
    counted = ", ".join(f"{trait} ({count})" for trait, count in skipped.items())
    if len(skipped) == len(wanted):
        raise EmptySubsetError(
            f"No trait has {FEWEST_LABELS} positive and {FEWEST_LABELS} negative labels among the view's "
            f"{len(labels):,} species. The rarer label counts: {counted}. Choose a larger view, or other labels."
        )
    if skipped:
        job.reporter.note(f"Skipped, with under {FEWEST_LABELS} of one label: {counted}.")
        job.measure({"metric": "skipped", "subject": name, "split": "train", "value": n} for name, n in skipped.items())
    return [i for i in wanted if fewest[i] >= FEWEST_LABELS], list(skipped)


def _require_inputs(job: Job, labelled: Labelled, learner: Learner, settings: TraitSettings) -> None:
    lineage = labelled.species.lineage[(labelled.labels >= 0).any(axis=1) & labelled.species.has_text]
    if not lineage.any() and (settings.folds == "genus" or not learner.reads_text):
        what = "folds=genus" if learner.reads_text else "The taxonomy model"
        raise SettingError(f"{what} needs lineages, and no labelled species has one. Ingest NCBI's taxdump.")
    if settings.folds == "genus" and (count := len(np.unique(lineage[:, GENUS]))) < FOLDS:
        raise SettingError(f"folds=genus needs {FOLDS} genera, and the labels cover {count}. Use folds=species.")
    if isinstance(settings, VectorSettings) and not len(labelled.species.terms):
        raise EmptySubsetError("No word of these texts has a vector in the embedding. Choose another run.")
    if not lineage.any() and learner.uses_relatives:
        job.reporter.note("No species has a lineage, so only text counts. Ingest NCBI's taxdump to do better.")


def _require_own_texts(labelled: Labelled, traits: list[int], held_out: list[Array]) -> None:
    for rest in map(labelled.without, held_out):
        if not (rest.species.has_text & (rest.labels[:, traits] != UNKNOWN).any(axis=1)).any():
            raise EmptySubsetError(
                "The labelled species all share their texts, so with one fold held out no text is left to learn from. "
                "Check that the view gives each species its own documents."
            )


def _relatives(
    job: Job, learner: Learner, species: Species[Any], known: Array, sources: list[str], view: str | None = None
) -> Species[Any] | None:
    """The warehouse's other species whose texts the learner pools with these species'."""
    if not learner.pools_texts:
        return None
    found = read_relatives(job, species.tax_ids[species.has_text], known, sources, view)
    return learner.prepare(found) if found else None


def _run(job: Job, tasks: list[Callable[[], Any]], learner: Learner, species: Species[Any], threads: int) -> list[Any]:
    """The tasks' results, in order, from as many processes as the cores and the memory allow."""
    is_large = learner.is_isolated or (learner.reads_text and len(species.terms) > _TERMS_FOR_WORKERS)
    each = _IDLE_BYTES + learner.bytes_a_term * int(np.diff(species.text_bounds).clip(max=2000).sum())
    affordable = max(1, _WORKERS_BYTES // each) if each > 2 * _IDLE_BYTES else len(tasks)
    count = min(cores(threads), affordable) if is_large else 1
    count = one_per_gpu(count, job.executor.cluster) if isinstance(learner, Lstm) else count
    with (
        job.executor.workers(max(1, min(count, len(tasks))), is_apart=learner.is_isolated) as workers,
        job.reporter.bar(job.name) as bar,
    ):
        return workers.run(tasks, bar)


def _ranking_rows(labelled: Labelled, answered: list[Answered], learner: Learner) -> Iterator[phenotype_metrics.Row]:
    yield from phenotype_metrics.ranking_rows(_held_out_scores(labelled, answered, lambda a: a.pairs["score"]))
    if learner.pools_texts:
        yield from phenotype_metrics.ranking_rows(
            _held_out_scores(labelled, answered, lambda a: a.lone_scores), "lone_"
        )


def _held_out_scores(
    labelled: Labelled, answered: list[Answered], scores_of: Callable[[Answers], Any]
) -> dict[str, Arrays]:
    """For each trait, the score, label and fold of the view's species."""
    found: dict[str, list[tuple[Any, ...]]] = {}
    for traits, answers, fold in answered:
        places = find(labelled.species.tax_ids, answers.pairs["tax_id"])
        in_view = labelled.species.has_text[places]
        for i, trait in enumerate(traits):
            here = (answers.pairs["trait"] == i) & in_view
            labels = labelled.labels[places[here], labelled.traits.index(trait)] == 1
            found.setdefault(trait, []).append((scores_of(answers)[here], labels, np.full(len(labels), fold)))
    return {
        trait: dict(zip(("score", "label", "fold"), map(np.concatenate, zip(*folds, strict=True)), strict=True))
        for trait, folds in found.items()
    }


def _sources(job: Job, labelled: Labelled, traits: list[int]) -> list[str]:
    used = labelled.species.tax_ids[(labelled.labels[:, traits] >= 0).any(axis=1)]
    job.db.register("labelled", pa.table({"tax_id": used}))
    return column(job.db, f"SELECT DISTINCT source FROM {inputs.TEXTS} SEMI JOIN labelled USING (tax_id) ORDER BY 1")


def _identity(stored: StoredVectors) -> dict[str, Any]:
    return {key: stored.run[key] for key in ("run", "settings", "fingerprint", "seconds")}


def _store_pooled(job: Job, learner: Learner, texts: inputs.Texts, path: Path) -> None:
    if not isinstance(learner, Pooled):
        return
    model = section("model", saved.load(path))
    doc_ids = job.db.sql(f"SELECT doc_id FROM {inputs.NUMBERED} ORDER BY document").to_arrow_table()[0]

    def tables() -> Iterator[pa.Table]:
        for numbers, chunk in texts.documents.chunks():
            found = np.diff(chunk.text_bounds) > 0
            vectors = vector_column(learner.vectors(model, chunk)[found])
            yield pa.table(
                {"run": pa.repeat(job.name, len(vectors)), "doc_id": doc_ids.take(numbers[found]), "vector": vectors}
            )

    job.write("document_embeddings", tables())


def predict(job: Job, trained: run_table.Run, settings: TraitSettings) -> None:
    learner, folder = _learner(settings), job.folder_of(trained)
    model = saved.Description.load(folder)
    job.depends_on(inputs.labels_query(model.label_set))
    stored = _same_vectors(job, model.embedding) if model.embedding else None
    texts = inputs.read_texts(job, stored, model.sources)
    species = learner.prepare(texts.of(job, f"SELECT tax_id FROM {REQUESTED}" if job.has_species_list else None))
    notes.note_texts(job, species, settings)
    if learner.reads_text:
        notes.note_unseen_sources(job, model.sources)
    known = saved.read_array(saved.part_file(folder, 0), "model.pooled") if learner.pools_texts else np.empty(0)
    others = _relatives(job, learner, species, known, model.sources, trained["view_name"])
    tasks: list[Callable[[], Any]] = [
        partial(saved.load_and_answer, saved.part_file(folder, i), learner, species, others, len(traits))
        for i, traits in enumerate(model.parts if len(species) else ())
    ]
    answered = list(map(Answered, model.parts, _run(job, tasks, learner, species, settings.threads)))
    store_predictions(job, answered, trained["run"], model)
    _store_pooled(job, learner, texts, saved.part_file(folder, 0))


def _same_vectors(job: Job, identity: dict[str, Any]) -> StoredVectors:
    name = identity["run"]
    if (
        name.lower() not in run_table.all_runs(job.snapshot)
        or _identity(stored := StoredVectors(job.snapshot, name)) != identity
    ):
        raise WarehouseError(f"The word vectors {name!r} have been dropped or replaced since training. Train again.")
    return stored


def evaluate(job: Job, run: run_table.Run, settings: TraitEvaluationSettings) -> None:
    """Measure a trained run's calibration; or predictions, on the labels that their model never saw if any."""
    given = settings.labels
    is_trained = not run["trained_run"]
    if given and is_trained:
        raise SettingError(f"Run {run['run']!r} is measured on its own labels. For others, evaluate its predictions.")
    labels, basis = "SELECT tax_id, trait, label AS value FROM stored.phenotype_predictions WHERE run = $run", None
    if not is_trained:
        own = value(job.db, "SELECT label_set FROM stored.phenotype_predictions WHERE run = ? LIMIT 1", run["run"])
        label_set = inputs.choose_label_set(job.db, given or own)
        notes.note_label_set(job, label_set, was_named=True)
        labels = inputs.labels_query(label_set)
        basis = "relatives" if run["model"] == "taxonomy" else "text"
    query = sql_files.load(__file__, "phenotype_evaluated").format(labels=labels)
    job.db.execute(f"CREATE TEMP TABLE temp.evaluated AS {query}", {"run": run["run"], "basis": basis})
    notes.account(job, "Labels", rows(job.db, "SELECT reason, count(*) FROM temp.evaluated GROUP BY ALL"), "measured")
    found = job.db.sql("SELECT * EXCLUDE (reason) FROM temp.evaluated WHERE reason IS NULL").fetchnumpy()
    if not len(found["trait"]):
        remedy = "Train with folds=species or folds=genus." if is_trained else "Ingest labels for its species."
        raise SettingError(f"Run {run['run']!r} has no score for a label that it did not learn from. {remedy}")
    names, starts = np.unique(found["trait"], return_index=True)
    split = {key: np.split(values, starts[1:]) for key, values in found.items()}
    traits = {name: {key: parts[i] for key, parts in split.items()} for i, name in enumerate(names)}
    ranking = [] if is_trained else phenotype_metrics.ranking_rows(traits)
    job.measure([*ranking, *phenotype_metrics.calibration_rows(traits)])
