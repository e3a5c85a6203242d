"""Runs with their settings, headline figures and loss curves."""

import json
import math

from biowarehouse.report.figures import Drawing, Row
from biowarehouse.settings import spelled

_CURVE_POINTS = 60


def run_list(rows: list[Row]) -> Drawing:
    """From the rows of sql/runs.sql."""
    return Drawing("runs", [describe(row) for row in rows])


def describe(row: Row) -> Row:
    settings = {name: spelled(given) for name, given in json.loads(row["settings"] or "{}").items() if spelled(given)}
    losses = [loss for loss in row["losses"] or () if loss is not None and math.isfinite(loss)]
    lists = {"scores": row["scores"] or [], "outputs": row["outputs"] or [], "losses": losses}
    return row | lists | {"settings": settings, "curve": _curve(losses)}


def _curve(losses: list[float]) -> str:
    """The points of an SVG polyline in a square of side 100."""
    if len(losses) < 2:
        return ""
    least, spread, last = min(losses), max(losses) - min(losses) or 1, len(losses) - 1
    epochs = sorted({round(i * last / _CURVE_POINTS) for i in range(_CURVE_POINTS + 1)})
    return " ".join(f"{100 * i / last:.0f},{100 - 100 * (losses[i] - least) / spread:.0f}" for i in epochs)
