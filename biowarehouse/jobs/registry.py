"""Every model that a job can run. A new model is one module and one line here."""

from dataclasses import dataclass, fields
from functools import partial
from importlib import import_module
from typing import Any

from biowarehouse.embeddings.settings import GloveSettings, Word2VecSettings
from biowarehouse.errors import SettingError, unknown
from biowarehouse.phenotypes.settings import (
    LstmSettings,
    PhenotypeSettings,
    PooledSettings,
    TaxonomySettings,
    TfidfSvmSettings,
    TraitEvaluationSettings,
)
from biowarehouse.settings import NoSettings
from biowarehouse.tagging.neural.settings import ElmoSettings, RnnTaggerSettings
from biowarehouse.tagging.settings import DictionarySettings, EvaluationSettings, TaggerSettings
from biowarehouse.text.taxon_names import TaxonFinderSettings


@dataclass(frozen=True)
class Model:
    summary: str
    settings: type[Any]
    module: str
    """In this package. It has `train(job, settings)`, and `predict` and `evaluate(job, run, settings)`."""
    needs: tuple[str, ...] = ("doc_id",)
    evaluation_settings: type[Any] = NoSettings
    by_document: tuple[str, ...] = ("predict",)
    """The tasks in which each document stands alone, so that a cluster's workers can share them."""
    required_runs: str | None = None
    """As module:function in this package. Given a snapshot and a trained run, names the runs that it predicts with."""

    def function(self, task: str) -> Any:
        module = import_module(f"biowarehouse.jobs.{self.module}")
        if not hasattr(module, task):
            raise SettingError(f"This kind of run ({self.summary.lower()}) cannot {task}.")
        return getattr(module, task)


_WORD_VECTORS = "phenotype_needs:word_vectors"
_tagging = partial(Model, evaluation_settings=EvaluationSettings)
_traits = partial(
    Model,
    module="phenotype_jobs",
    needs=("doc_id", "tax_id"),
    evaluation_settings=TraitEvaluationSettings,
    by_document=(),
)


MODELS = {
    "word2vec": Model("Word vectors by skip-gram or CBOW", Word2VecSettings, "embedding_jobs"),
    "glove": Model("Word vectors from co-occurrence counts", GloveSettings, "embedding_jobs"),
    "elmo": Model("Word vectors in context, for rnn-tagger", ElmoSettings, "elmo_jobs"),
    "phenotype": _traits("Traits from text and relatives; the most accurate", PhenotypeSettings),
    "tfidf-svm": _traits("Traits by a linear SVM over tf-idf", TfidfSvmSettings),
    "pooled": _traits("Traits from pooled word vectors", PooledSettings, required_runs=_WORD_VECTORS),
    "lstm": _traits("Traits by an LSTM over word vectors", LstmSettings, required_runs=_WORD_VECTORS),
    "taxonomy": _traits("Traits from relatives' labels alone", TaxonomySettings),
    "taxon-finder": Model(
        "Mentions of taxa, and a text for each species", TaxonFinderSettings, "taxon_jobs", by_document=()
    ),
    "tagger": _tagging("Concept mentions, learnt from annotations; the most accurate", TaggerSettings, "tagger_jobs"),
    "dictionary": _tagging(
        "Concept mentions from an ontology's names alone",
        DictionarySettings,
        "dictionary_jobs",
        by_document=("train", "predict"),
    ),
    "rnn-tagger": _tagging("Concept mentions by a GRU or LSTM", RnnTaggerSettings, "rnn_jobs"),
}

# Runs that ingest makes. They can be used and measured, but not trained.
_INGESTED = {
    "imported": Model("Outside word vectors", NoSettings, "embedding_jobs"),
    "imported-mentions": _tagging("Another system's mentions", NoSettings, "mention_scores"),
}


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
