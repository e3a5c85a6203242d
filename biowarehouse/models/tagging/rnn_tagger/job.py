"""Train, apply and evaluate `rnn-tagger`. Evaluation does not import torch."""

from functools import partial

from biowarehouse.arrays import read_model
from biowarehouse.errors import SettingError, require_extra
from biowarehouse.models.annotation_sets import annotation_sets
from biowarehouse.models.tagging.checkpoints import checkpointing
from biowarehouse.models.tagging.ontology_data import load_ontology
from biowarehouse.models.tagging.rnn_tagger.settings import RnnTaggerSettings
from biowarehouse.models.tagging.scoring.job import score_mentions
from biowarehouse.models.tagging.scoring.settings import EvaluationSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job
from biowarehouse.store.parts import file_digest


def train(job: Job, settings: RnnTaggerSettings) -> None:
    require_extra("torch", "neural")
    from biowarehouse.models.tagging.arrays.neural.runtime import seeded_torch
    from biowarehouse.models.tagging.arrays.neural.tagger import ENCODER_FOLDER
    from biowarehouse.models.tagging.arrays.neural.training import Training
    from biowarehouse.models.tagging.rnn_tagger.encoding import read_encoder
    from biowarehouse.models.tagging.rnn_tagger.examples import note_sentences, read_examples

    subject = ",".join(annotation_sets(job.db, settings.annotations))
    with seeded_torch(settings):
        ontology = load_ontology(job.db)
        examples, encoder = read_examples(job, settings, ontology), read_encoder(job, settings)
        encoder_folder = job.model_folder() / ENCODER_FOLDER
        if encoder:
            encoder_folder.mkdir()
            encoder.save(encoder_folder)
        training = Training(examples, ontology, settings, encoder)
        note_sentences(job, examples, training.split)
        with job.reporter.bar("Preparing the inputs") as progress:
            metrics = training.prepare(job.workspace, progress)
        encoder_digests = sorted(file_digest(file) for file in encoder_folder.glob("*") if file.is_file())
        with checkpointing(job, settings, examples.digest(), *encoder_digests) as monitor:
            metrics += training.run(monitor)
            training.tagger.save(job.model_folder())
            job.measure(row | {"subject": subject} for row in metrics)


def predict(job: Job, trained: run_table.Run, _: object) -> None:
    require_extra("torch", "neural")
    from biowarehouse.models.tagging.arrays.neural.tagger import TAGGER_FILE, Tagger
    from biowarehouse.models.tagging.rnn_tagger.predictions import write_predictions

    folder = job.folder_of(trained)
    write_predictions(job, read_model(folder / TAGGER_FILE, partial(Tagger.load, folder)))


def evaluate(job: Job, run: run_table.Run, settings: EvaluationSettings) -> None:
    """Score a prediction run. A run that was trained by the paper's protocol stored its test scores then."""
    if run["trained_run"]:
        score_mentions(job, run, settings)
    elif run_table.settings_of(run)["protocol"] != "paper":
        raise SettingError(
            f"Run {job.name!r} is a model, and has no mentions to score. "
            "Predict with it on a view of annotated documents, and evaluate that run."
        )
