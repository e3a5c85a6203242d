"""Every model that a job can run. A new model is one module and one line here."""

from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any

from biowarehouse.embeddings.settings import GloveSettings, Word2VecSettings
from biowarehouse.errors import unknown
from biowarehouse.settings import NoSettings


@dataclass(frozen=True)
class Model:
    summary: str
    settings: type
    module: str
    """In this package. It has `train(job, settings)`, and `predict` and `evaluate(job, run, settings)`."""
    needs: tuple[str, ...] = ("doc_id",)
    prediction_settings: type = NoSettings
    evaluation_settings: type = NoSettings

    def function(self, task: str) -> Any:
        return getattr(import_module(f"biowarehouse.jobs.{self.module}"), task)


MODELS = {
    "word2vec": Model("Word vectors by skip-gram or CBOW", Word2VecSettings, "embedding_jobs"),
    "glove": Model("Word vectors from co-occurrence counts", GloveSettings, "embedding_jobs"),
}
DEFAULT_MODEL = "word2vec"

# Runs that ingest makes. They can be used and measured, but not trained.
_INGESTED = {"imported": Model("Outside word vectors", NoSettings, "embedding_jobs")}


def trainable(name: str) -> Model:
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    return MODELS[name]


def of_run(model: str) -> Model:
    return _INGESTED.get(model) or trainable(model)


def describe() -> list[dict[str, str]]:
    """A row for each setting of each model."""
    return [
        {
            "model": name,
            "setting": setting.name,
            "default": str(setting.default),
            "meaning": ": ".join(filter(None, [setting.metadata["meaning"], " | ".join(setting.metadata["choices"])])),
        }
        for name, model in MODELS.items()
        for setting in fields(model.settings)
    ]
