"""Train the tagger, with a model for each annotation set, and apply it."""

from biowarehouse.errors import SettingError
from biowarehouse.models.annotation_sets import annotated_inputs
from biowarehouse.models.tagging.annotation_data import text_digests
from biowarehouse.models.tagging.arrays.matching.morphology import analyse
from biowarehouse.models.tagging.arrays.ranking.model_file import read_tagger
from biowarehouse.models.tagging.mention_stream import ConceptLabels, tag_documents
from biowarehouse.models.tagging.ontology_data import current_ids
from biowarehouse.models.tagging.scoring.settings import EvaluationSettings
from biowarehouse.models.tagging.tagger.settings import TaggerSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job


def train(job: Job, settings: TaggerSettings) -> None:
    from biowarehouse.models.tagging.tagger.training import train_sets

    train_sets(job, settings)


def predict(job: Job, trained: run_table.Run, _: object) -> None:
    folder = job.folder_of(trained)
    # With no file at all, reading the first one gives the error that names it.
    paths = sorted(folder.glob("*.npz")) or [folder / "0.npz"]
    taggers = map(read_tagger, paths)
    matchers = [
        (tagger.tag, ConceptLabels.of(current_ids(job, tagger.lexicon.concept_ids), tagger.seen_in_training))
        for tagger in taggers
    ]
    tag_documents(job, matchers, analyse)


def evaluate(job: Job, run: run_table.Run, settings: EvaluationSettings) -> None:
    """A trained run is measured by its cross-validation."""
    from biowarehouse.models.tagging.scoring.job import score_mentions  # It imports SciPy, which is slow.

    if not run["trained_run"] and (run_table.settings_of(run)["folds"] < 2 or _n_annotated_texts(job) < 2):
        raise SettingError(
            f"Run {job.name!r} was not cross-validated, so it has no mentions to score. "
            "Predict with it on annotated documents, and evaluate that run."
        )
    score_mentions(job, run, settings, is_cross_validated=not run["trained_run"])


def _n_annotated_texts(job: Job) -> int:
    return len(set(text_digests(job.db, annotated_inputs(job.name)).values()))
