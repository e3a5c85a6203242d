"""`dictionary`: look up an ontology's names and synonyms. Its matcher is in `arrays.matching`."""

from biowarehouse.models.tagging.dictionary.settings import DictionarySettings
from biowarehouse.models.tagging.scoring import mention_model

MODEL = mention_model(
    "dictionary",
    "Concept mentions from an ontology's names alone",
    DictionarySettings,
    train=f"{__name__}.job:train",
    predict=f"{__name__}.job:predict",
    evaluate=f"{__name__}.job:evaluate",
    by_document=("train", "predict"),
)
