"""Labels for whole documents, learnt from a column of a view."""

from biowarehouse.models.documents.settings import ClassifierEvaluationSettings, ClassifierSettings
from biowarehouse.runs.model import Model

MODELS = (
    Model(
        "classifier",
        "A label for each document, learnt from a column",
        ClassifierSettings,
        f"{__name__}.training_job:train",
        predict=f"{__name__}.prediction_job:predict",
        evaluate=f"{__name__}.evaluation_job:evaluate",
        evaluation_settings=ClassifierEvaluationSettings,
        by_document=("predict",),
        results=("document_predictions",),
    ),
)
