"""Write the report: run each figure's query, and put the drawings in one file that needs no network."""

import base64
import hashlib
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path

import duckdb
from markupsafe import Markup

from biowarehouse import __version__
from biowarehouse.errors import WarehouseError, is_interruption
from biowarehouse.report.figures import Figure, Group, Row
from biowarehouse.report.rendering import TEMPLATES, render
from biowarehouse.report.sections import corpus, documents, phenotypes, runs, samples, studies, tagging, vectors
from biowarehouse.store.connection import dicts
from biowarehouse.store.folder import replacing
from biowarehouse.store.snapshot import Snapshot

# Each section's title, its figures, and the most bytes for it. With the page around them, they come to under 10 MB.
_SECTIONS: tuple[tuple[str, Callable[[Snapshot], Iterable[Group]], int], ...] = (
    ("Corpus", corpus.groups, 400_000),
    ("Studies", studies.groups, 2_700_000),
    ("Word vectors", vectors.groups, 1_300_000),
    ("Phenotypes", phenotypes.groups, 2_100_000),
    ("Samples", samples.groups, 600_000),
    ("Mentions", tagging.groups, 500_000),
    ("Classified documents", documents.groups, 200_000),
    ("Runs", runs.groups, 2_100_000),
)
_BYTES_AROUND_A_CHOICE = 400


def write_report(snapshot: Snapshot, path: Path) -> None:
    if path.is_dir():
        raise WarehouseError(f"{path} is a folder. Name a file, such as {path / 'report.html'}.")
    with replacing(path) as draft:
        sections = [_Section(snapshot, *listed) for listed in _SECTIONS]
        sections = [section for section in sections if section.groups or section.omitted]
        script = (TEMPLATES / "report.js").read_text("utf-8")
        page = render(
            "page.html",
            name=snapshot.folder.root.name,
            today=date.today(),
            version=__version__,
            sections=sections,
            script=Markup(script),
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        draft.write_text(page, encoding="utf-8", errors="replace")


class _Section:
    """Draws figures while they fit, and counts those that do not."""

    def __init__(
        self, snapshot: Snapshot, title: str, plan: Callable[[Snapshot], Iterable[Group]], max_bytes: int
    ) -> None:
        self.title, self._db, self._bytes_left = title, snapshot.db, max_bytes
        self.omitted = 0
        self.groups: list[Row] = []
        for group in plan(snapshot):
            choices = {name: self._fit(group, name, figures) for name, figures in group.choices.items()}
            if drawn := {name: figures for name, figures in choices.items() if figures}:
                self.groups.append({"title": group.title, "note": group.note, "choices": drawn})

    def _fit(self, group: Group, choice: str, figures: Iterable[Figure]) -> list[Markup]:
        kept: list[Markup] = []
        heading = _BYTES_AROUND_A_CHOICE + len(Markup.escape(group.title + group.note + choice).encode())
        for html in filter(None, map(self._draw, figures)):
            size = len(html.encode(errors="replace")) + (0 if kept else heading)
            if size > self._bytes_left:
                self.omitted += 1
            else:
                self._bytes_left -= size
                kept.append(Markup(html))
        return kept

    def _draw(self, figure: Figure) -> str | None:
        """None if it has no rows. A user's view that fails takes only its own figure with it."""
        try:
            if not (rows := dicts(self._db, figure.sql)):
                return None
            drawing = figure.draw(rows)
        except (duckdb.Error, WarehouseError) as error:
            if is_interruption(error):
                raise
            return render("figure.html", figure=figure, error=str(error))
        if not drawing.content:
            return None
        return render("figure.html", figure=figure, error=None, drawing=drawing, is_cut=len(rows) == figure.limit)
