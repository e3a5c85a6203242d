"""Each study's tables of results, drawn as `study_tables` says."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from biowarehouse.report.charts import Chart
from biowarehouse.report.figures import Figure, Group, Row, table
from biowarehouse.store.connection import dicts
from biowarehouse.store.quoting import identifier
from biowarehouse.store.snapshot import Snapshot

_MOST_ROWS = {None: 300, "box": 50_000}  # A box takes the same room however many rows it has.
_MOST_MARKS = 2_000


def groups(snapshot: Snapshot) -> Iterator[Group]:
    listed = dicts(snapshot.db, "FROM study_tables ORDER BY study, position")
    for (study, question), tables in groupby(listed, itemgetter("study", "question")):
        yield Group(study, {"": list(map(_figure, tables))}, question or "")


def _figure(listed: Row) -> Figure:
    limit = _MOST_ROWS.get(listed["chart"], _MOST_MARKS)
    sql = f"SELECT * FROM {identifier(listed['view_name'])} LIMIT {limit}"
    channels = {name: listed[name] for name in ("x", "y", "series", "facet", "low", "high")}
    draw = Chart(listed["chart"], **channels) if listed["chart"] else table
    width = 1 if draw is table or listed["facet"] else 1 / 2
    return Figure(listed["title"] or listed["view_name"], sql, draw, width=width, limit=limit)
