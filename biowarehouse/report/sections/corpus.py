"""What has been loaded."""

from collections.abc import Iterator

from biowarehouse.report.charts import Chart
from biowarehouse.report.figures import Figure, Group, always, query, tiles
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.upkeep.status import corpus_sizes

_MOST_SUBSETS = 20


def groups(snapshot: Snapshot) -> Iterator[Group]:
    yield always(
        Figure("What is loaded", query("sizes"), tiles, width=1),
        Figure("Articles by year", query("years"), Chart("column", "year", "articles", "text")),
        Figure("MeSH coverage", query("mesh_coverage"), Chart("column", "year", "articles", "mesh")),
        *_subsets(snapshot),
        Figure("Commonest major topics", query("topics"), Chart("bar", "heading", "articles")),
        Figure("Licences of the full texts", query("licenses"), Chart("bar", "license", "articles")),
        Figure("Documents by source", query("sources"), Chart("bar", "source", "documents")),
    )


def _subsets(snapshot: Snapshot) -> Iterator[Figure]:
    sizes = {view: size for view, size in corpus_sizes(snapshot.db).items() if size}
    counts = [
        f"SELECT {literal(view)} AS subset, count(DISTINCT doc_id) AS documents FROM {identifier(view)}"
        for view in sorted(sizes, key=lambda view: -sizes[view])[:_MOST_SUBSETS]
    ]
    if counts:
        sql = "\nUNION ALL ".join(counts) + "\nORDER BY documents DESC, subset"
        note = f"The {len(counts)} largest of {len(sizes):,}." if len(counts) < len(sizes) else ""
        yield Figure("Subsets", sql, Chart("bar", "subset", "documents"), note)
