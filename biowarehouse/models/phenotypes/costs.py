"""For a study's plan: whether a phenotype model can be trained, and in roughly how many seconds on one core."""

from functools import lru_cache

from biowarehouse import sql_files
from biowarehouse.models.phenotypes.inputs import choose_label_set
from biowarehouse.models.phenotypes.settings import LstmSettings, PooledSettings, TraitSettings
from biowarehouse.runs.workload import Workload
from biowarehouse.store.connection import Connection, rows


def check_settings(db: Connection, settings: TraitSettings) -> None:
    choose_label_set(db, settings.labels)


def linear(workload: Workload, settings: TraitSettings) -> float:
    return (0.2 + workload.million_words / 2) * sum(_thousands_of_labels(workload, settings))


def taxonomy(workload: Workload, settings: TraitSettings) -> float:
    return 0.02 * sum(_thousands_of_labels(workload, settings))


def pooled(workload: Workload, settings: PooledSettings) -> float:
    seconds_to_fit = {
        "forest": lambda n: n * settings.trees / 100,
        "lightgbm": lambda n: n * settings.trees / 20,
        "linear-svm": lambda n: 10 * n,
        "rbf-svm": lambda n: 20 + 300 * n**2,
    }[settings.classifier]
    return sum(workload.million_words + seconds_to_fit(n) for n in _thousands_of_labels(workload, settings))


def lstm(workload: Workload, settings: LstmSettings) -> float:
    words = min(settings.max_words, 1e6 * workload.million_words / max(workload.n_documents, 1))
    each = min(settings.epochs, 2.5 * settings.patience) * words * (0.03 + 0.04 * (settings.hidden / 100) ** 2)
    return 4 + each * sum(_thousands_of_labels(workload, settings))


def _thousands_of_labels(workload: Workload, settings: TraitSettings) -> list[float]:
    """For each trait that these settings learn."""
    counts = _label_counts(workload)
    return [counts.get(trait, 0) / 1000 for trait in settings.traits or counts]


@lru_cache(maxsize=16)
def _label_counts(workload: Workload) -> dict[str, int]:
    return dict(rows(workload.db, sql_files.load(__file__, "label_counts"), selection=workload.selection))
