"""The quality of word vectors, and a map of each run's."""

from collections.abc import Iterator

from biowarehouse.report.charts import Chart
from biowarehouse.report.figures import Figure, Group, Row, always, query
from biowarehouse.report.sections.choice import for_each, runs_with
from biowarehouse.report.word_map import word_map
from biowarehouse.store.connection import rows
from biowarehouse.store.snapshot import Snapshot

_MOST_MAPS, _MOST_RANKED, _WORDS = 20, 12, 300

# What each metric is, and its value by chance.
_MEASURES = {
    "group_auc": ("AUC for telling words of one group from random pairs.", 0.5),
    "spearman": ("Spearman's correlation with judged similarity.", 0),
}
_MEASURED = "SELECT metric, subject, count(*) FROM metrics WHERE metric IN ? GROUP BY ALL ORDER BY ALL LIMIT 12"


def groups(snapshot: Snapshot) -> Iterator[Group]:
    yield for_each(snapshot, "Vectors of", runs_with(snapshot, "embeddings"), _MOST_MAPS, _map)
    yield always(*(_quality(*measured) for measured in rows(snapshot.db, _MEASURED, list(_MEASURES))))


def _map(run: Row) -> list[Figure]:
    note = (
        f"Up to {_WORDS} terms, laid out by t-SNE so that close vectors lie close. Long distances and colours "
        "carry no meaning. Point at a word for its nearest on the map."
    )
    sql = query("word_map", run=run["run"], words=_WORDS)
    return [Figure("Map of the commonest words", sql, word_map, note, width=1)]


def _quality(metric: str, subject: str, n_runs: int) -> Figure:
    sql = query("vector_quality", metric=metric, subject=subject, limit=_MOST_RANKED)
    note, chance = _MEASURES[metric]
    note += f" The best {_MOST_RANKED} of {n_runs:,} runs." if n_runs > _MOST_RANKED else ""
    chart = Chart("dot", "label", metric, "model", covers=(chance, 1))
    return Figure(f"Quality on {subject}", sql, chart, note)
