"""Roughly how long a run takes, from the size of its view and its settings.

The constants are seconds on one core of an AMD EPYC. For the studies in docs/findings.md, the totals are right
within a factor of 1.6.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from biowarehouse.settings import listed
from biowarehouse.store.connection import Connection, rows
from biowarehouse.store.inputs import documents_query, view_query

_OVERHEAD = 4.0


@dataclass(frozen=True)
class Size:
    million_words: float
    species: int
    labels: dict[str, int]  # Of those species, for each trait.

    @classmethod
    def of(cls, db: Connection, view: str, where: str | None, has_species: bool) -> "Size":
        selected = view_query(view, where)
        query = f"SELECT count(*), coalesce(sum(n_words), 0) FROM ({documents_query(selected)})"
        ((documents, words),) = rows(db, "FROM query(?)", query)
        counted = f"""SELECT trait, count(DISTINCT tax_id) FROM phenotype_labels
            WHERE tax_id::VARCHAR IN (SELECT tax_id::VARCHAR FROM ({selected})) GROUP BY 1"""
        return cls(words / 1e6, documents, dict(rows(db, "FROM query(?)", counted)) if has_species else {})

    def thousands(self, settings: Any) -> list[float]:
        """Of labels, for each trait that these settings learn."""
        wanted = listed(settings.traits) or self.labels
        return [self.labels.get(name, 0) / 1000 for name in wanted]


def _word2vec(size: Size, settings: Any) -> float:
    return size.million_words * (0.7 + settings.epochs * (0.13 + 0.0018 * settings.dim))


def _glove(size: Size, settings: Any) -> float:
    return size.million_words * (0.9 + settings.epochs * (0.02 + 0.0004 * settings.dim))


def _pooled(size: Size, settings: Any) -> float:
    fitting = {
        "forest": lambda n: n * settings.trees / 100,
        "lightgbm": lambda n: n * settings.trees / 20,
        "linear-svm": lambda n: 10 * n,
        "rbf-svm": lambda n: 20 + 300 * n**2,
    }[settings.classifier]
    return sum(size.million_words + fitting(n) for n in size.thousands(settings))


def _lstm(size: Size, settings: Any) -> float:
    words = min(settings.max_words, 1e6 * size.million_words / max(size.species, 1))
    each = min(settings.epochs, 2.5 * settings.patience) * words * (0.03 + 0.04 * (settings.hidden / 100) ** 2)
    return 4 + each * sum(size.thousands(settings))


def _rnn_tagger(size: Size, settings: Any) -> float:
    early, final = (0.35, 0.4) if settings.protocol == "paper" else (0.6, 1)
    passes = min(settings.epochs, 15) * early + settings.final_epochs * final
    return size.million_words * (30 + passes * 0.6 * settings.hidden)


_TRAINING: dict[str, Callable[[Size, Any], float]] = {
    "word2vec": _word2vec,
    "glove": _glove,
    "elmo": lambda size, settings: size.million_words * settings.epochs * (100 + settings.dim**2 / 40),
    "pooled": _pooled,
    "lstm": _lstm,
    "phenotype": lambda size, settings: (0.2 + size.million_words / 2) * sum(size.thousands(settings)),
    "tfidf-svm": lambda size, settings: (0.2 + size.million_words / 2) * sum(size.thousands(settings)),
    "taxonomy": lambda size, settings: 0.02 * sum(size.thousands(settings)),
    "rnn-tagger": _rnn_tagger,
    "tagger": lambda size, settings: 50 * size.million_words * (1 + settings.folds),
}
_PREDICTION = {"rnn-tagger": 70.0, "elmo": 100.0}  # For a million words. The other models take about 2.


def core_seconds(model: str, settings: Any, size: Size) -> float:
    """Of training; or, without settings, of prediction."""
    if settings is None or model not in _TRAINING:
        return _OVERHEAD + size.million_words * _PREDICTION.get(model, 2)
    return _OVERHEAD + _TRAINING[model](size, settings)


def spoken(seconds: float) -> str:
    for unit, length, least in (("days", 86400, 2), ("hours", 3600, 2), ("minutes", 60, 1.5)):
        if seconds >= least * length:
            return f"{seconds / length:.0f} {unit}"
    return "a minute"
