"""Traits of species, predicted from their texts and their relatives."""

from typing import Any

from biowarehouse.models.phenotypes import settings
from biowarehouse.runs.model import Model


def _trait_model(name: str, summary: str, settings_type: type[Any], cost: str) -> Model:
    return Model(
        name,
        summary,
        settings_type,
        train=f"{__name__}.training_job:train",
        predict=f"{__name__}.prediction_job:predict",
        evaluate=f"{__name__}.evaluation_job:evaluate",
        needs=("doc_id", "tax_id"),
        evaluation_settings=settings.TraitEvaluationSettings,
        results=("phenotype_predictions",),
        check_settings=f"{__name__}.costs:check_settings",
        training_seconds=f"{__name__}.costs:{cost}",
        revision=2,  # In revision 1, one text could be on both sides of a fold.
    )


MODELS = (
    _trait_model(
        "phenotype", "Traits from text and relatives; the most accurate", settings.PhenotypeSettings, "linear"
    ),
    _trait_model("tfidf-svm", "Traits by a linear SVM over tf-idf", settings.TfidfSvmSettings, "linear"),
    _trait_model("pooled", "Traits from pooled word vectors", settings.PooledSettings, "pooled"),
    _trait_model("lstm", "Traits by an LSTM over word vectors", settings.LstmSettings, "lstm"),
    _trait_model("taxonomy", "Traits from relatives' labels alone", settings.TaxonomySettings, "taxonomy"),
)
