"""Charts of predicted probabilities."""

import numpy as np

from biowarehouse.report.figures import Drawing, Row
from biowarehouse.report.plot import PALETTE, Plot, mark, percent, plots, scale, tooltip

_SHADES = np.array([(232, 240, 248), (107, 163, 212), (18, 63, 110)])  # At probabilities of 0, 0.5 and 1.
_ROW = 21


def calibration(rows: list[Row]) -> Drawing:
    """From the columns predicted, observed and labels. A circle's area grows with its labels."""
    plot, unit = Plot(360), scale([0, 1])
    plot.x_axis(unit, "predicted probability")
    plot.y_axis(unit, "share that are positive")
    plot.marks.append(mark("line", x1=0, y1=plot.height, x2="100%", y2=0, class_="diagonal"))
    marks = [plot.path("polyline", unit, unit, [(row["predicted"], row["observed"]) for row in rows])]
    most = max(row["labels"] for row in rows)
    for row in rows:
        place = {"cx": percent(row["predicted"]), "cy": plot.y(unit, row["observed"])}
        marks.append(mark("circle", **place, r=3 + 7 * (row["labels"] / most) ** 0.5, data_tip=tooltip(row)))
    plot.marks.append(mark("g", marks, color=PALETTE[0]))
    return plots({"": plot})


def heatmap(rows: list[Row]) -> Drawing:
    """From the columns phylum, trait and probability."""
    return _trait_grid(rows, "phylum", "probability")


def sample_heatmap(rows: list[Row]) -> Drawing:
    """From the columns sample, trait, share and covered. A cell is as tall as its sample is covered."""
    return _trait_grid(rows, "sample", "share")


def _trait_grid(rows: list[Row], across: str, shaded: str) -> Drawing:
    headings, traits = list(dict.fromkeys(row[across] for row in rows)), sorted({row["trait"] for row in rows})
    plot = Plot(_ROW * len(traits), left=[(trait, _ROW) for trait in traits], headroom=112)
    for i, heading in enumerate(headings):
        # Samples' names often differ only at the end.
        shown = heading if len(heading) <= 22 else f"{heading[:10]}…{heading[-11:]}"
        slanted = mark("text", shown, transform="translate(2 -5) rotate(-60)")
        plot.marks.append(mark("svg", [slanted], x=percent((i + 0.5) / len(headings))))
    for row in rows:
        height = max(3, round(_ROW * row.get("covered", 1)))
        left, bottom = percent(headings.index(row[across]) / len(headings)), _ROW * (traits.index(row["trait"]) + 1)
        place = {"x": left, "y": bottom - height, "width": percent(1 / len(headings)), "height": height}
        plot.marks.append(mark("rect", **place, color=_shade(row[shaded]), class_="cell", data_tip=tooltip(row)))
    return plots({"": plot}, {f"{share:g}": _shade(share) for share in (0, 0.25, 0.5, 0.75, 1)})


def _shade(probability: float) -> str:
    return "#" + "".join(f"{round(np.interp(probability, (0, 0.5, 1), channel)):02x}" for channel in _SHADES.T)
