"""Mentions of taxa in text."""

from biowarehouse.models.taxa.settings import TaxonEvaluationSettings, TaxonFinderSettings
from biowarehouse.runs.model import Model

MODELS = (
    Model(
        "taxon-finder",
        "Mentions of taxa, and a text for each species",
        TaxonFinderSettings,
        f"{__name__}.job:train",
        predict=f"{__name__}.job:predict",
        evaluate=f"{__name__}.evaluation:evaluate",
        evaluation_settings=TaxonEvaluationSettings,
        revision=2,
        results=("taxon_mentions",),
    ),
)
