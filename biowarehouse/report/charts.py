"""The kinds of chart that any table can have: line, column, bar, dot and box."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from biowarehouse.errors import SettingError, unknown
from biowarehouse.report.figures import Drawing, Row, is_number, number, shown
from biowarehouse.report.plot import PALETTE, Mark, Plot, Scale, mark, percent, plots, scale, tooltip

_MOST_PANELS = 24
_MOST_DOTS = 1500  # Beyond this, boxes are drawn without the points that they summarise.
_ALONG_X = ("line", "column")


class _Point(NamedTuple):
    x: Any  # A number along x, else a category.
    y: float
    low: float | None
    high: float | None
    series: str
    facet: str
    row: Row


@dataclass(frozen=True)
class Chart:
    """Each of x, y, series, facet, low and high names a column. Categories keep the order of the rows."""

    kind: str
    x: str
    y: str
    series: str | None = None
    facet: str | None = None
    low: str | None = None
    high: str | None = None
    covers: tuple[float, ...] = ()  # Values that the axis of y must show.

    def __call__(self, rows: list[Row]) -> Drawing:
        self._check(rows)
        points = [point for point in map(self._point, rows) if point.x is not None and point.y is not None]
        if not points:
            return plots({})
        names, facets = list(_grouped_by(points, "series")), _grouped_by(points, "facet")
        has_colours = len(names) <= len(PALETTE)  # More series are told apart by their tooltips.
        colours = {name: PALETTE[i * has_colours] for i, name in enumerate(names)}
        values = [value for point in points for value in (point.y, point.low, point.high) if value is not None]
        if self.kind == "column":
            values = [
                sum(p.y for p in stack) for panel in facets.values() for stack in _grouped_by(panel, "x").values()
            ]
        values += self.covers
        if self.kind in ("bar", "column") or min(values) < 0:  # Negative figures are usually differences.
            values.append(0)
        is_whole = all(isinstance(point.row[self.y], int) for point in points)
        drawer = _PanelDrawer(self, scale(values, is_whole=is_whole), colours, len(points) <= _MOST_DOTS)
        panels = {name: drawer.draw_panel(panel) for name, panel in list(facets.items())[:_MOST_PANELS]}
        has_legend = has_colours and self.series not in (None, self.x)
        return plots(panels, colours if has_legend else None, len(facets) - len(panels))

    def _check(self, rows: list[Row]) -> None:
        if self.kind not in (kinds := (*_ALONG_X, "bar", "dot", "box")):
            raise unknown("chart", self.kind, kinds)
        for name in (self.x, self.y, *filter(None, (self.series, self.facet, self.low, self.high))):
            if name not in rows[0]:
                raise unknown("column", str(name), rows[0])
        for name in filter(None, (self.y, self.low, self.high, self.x if self.kind in _ALONG_X else None)):
            if not all(row[name] is None or is_number(row[name]) for row in rows):
                raise SettingError(f"A {self.kind} chart needs numbers in {name!r}. Cast it, or choose another chart.")

    def _point(self, row: Row) -> _Point:
        def category(name: str | None) -> str:
            cell = row[name] if name else ""
            return "(none)" if cell is None else f"{cell:g}" if isinstance(cell, float) else shown(cell, name or "")

        x = number(row[self.x]) if self.kind in _ALONG_X else category(self.x)
        y, low, high = (name and number(row[name]) for name in (self.y, self.low or None, self.high or None))
        return _Point(x, y, low, high, category(self.series), category(self.facet), row)  # type: ignore[arg-type]


def _grouped_by(points: Iterable[_Point], field: str) -> dict[Any, list[_Point]]:
    groups: dict[Any, list[_Point]] = {}
    for point in points:
        groups.setdefault(getattr(point, field), []).append(point)
    return groups


@dataclass(frozen=True)
class _PanelDrawer:
    """What a chart's panels share: the scale of y, and the colour of each series."""

    chart: Chart
    values: Scale
    colours: dict[str, str]
    has_dots: bool

    def draw_panel(self, points: list[_Point]) -> Plot:
        if self.chart.kind in _ALONG_X:
            return self._along_x(points)
        draw = {"bar": self._bars, "dot": self._dots, "box": self._box}[self.chart.kind]
        return self._in_rows(points, draw, np.median if self.chart.kind == "box" else None)

    def _along_x(self, points: list[_Point]) -> Plot:
        xs = [point.x for point in points]
        is_whole = all(x.is_integer() for x in xs)
        margin = 0.6 if self.chart.kind == "column" else (max(xs) - min(xs)) / 50
        x_scale, plot = scale(xs, is_whole=is_whole, margin=margin), Plot(220)
        plain = {tick: label.replace(",", "") for tick, label in x_scale.ticks.items()}  # They are often years.
        plot.x_axis(Scale(x_scale.least, x_scale.most, plain), self.chart.x, has_grid=False)
        plot.y_axis(self.values, self.chart.y)
        plot.marks += (self._columns if self.chart.kind == "column" else self._lines)(plot, x_scale, points)
        return plot

    def _lines(self, plot: Plot, x_scale: Scale, points: list[_Point]) -> Iterator[Mark]:
        for series, line in _grouped_by(points, "series").items():
            line.sort(key=lambda point: point.x)
            ranged = [(p.x, p.low, p.high) for p in line if p.low is not None and p.high is not None]
            band = [(x, low) for x, low, _ in ranged] + [(x, high) for x, _, high in reversed(ranged)]
            marks = [plot.path("polygon", x_scale, self.values, band)] if band else []
            marks.append(plot.path("polyline", x_scale, self.values, [(p.x, p.y) for p in line]))
            for point in line:
                x, y = percent(x_scale.share(point.x)), plot.y(self.values, point.y)
                marks.append(mark("circle", cx=x, cy=y, r=3, data_tip=tooltip(point.row)))
            yield mark("g", marks, color=self.colours[series], class_="series")

    def _columns(self, plot: Plot, x_scale: Scale, points: list[_Point]) -> Iterator[Mark]:
        """Counts, stacked over whole numbers."""
        for x, stack in _grouped_by(points, "x").items():
            place = {"x": percent(x_scale.share(x - 0.42)), "width": percent(0.84 / (x_scale.most - x_scale.least))}
            top = plot.height
            for point in stack:
                top -= (height := plot.height * self.values.share(point.y))
                yield mark(
                    "rect", **place, y=top, height=height, color=self.colours[point.series], data_tip=tooltip(point.row)
                )

    def _in_rows(
        self,
        points: list[_Point],
        draw: Callable[[list[_Point], float, float], Iterable[Mark]],
        summary: Callable[[list[float]], Any] | None,
    ) -> Plot:
        """A row for each x, and within it a lane for each series. Each lane's value is printed at its right."""
        plot, marks, order = Plot(0), [], {name: i for i, name in enumerate(self.colours)}
        rows = {x: _grouped_by(group, "series") for x, group in _grouped_by(points, "x").items()}
        is_split = any(len(lanes) > 1 for lanes in rows.values())
        lane, gap = ((20 if summary else 15), 10) if is_split else ((30 if summary else 21), 0)
        for x, lanes in rows.items():
            plot.left.append((x, lane * len(lanes) + gap))
            plot.right.append(("", gap / 2))
            for i, series in enumerate(sorted(lanes, key=order.__getitem__)):
                group, middle = lanes[series], plot.height + gap / 2 + lane * (i + 0.5)
                marks.append(mark("g", list(draw(group, middle, lane * 0.72)), color=self.colours[series]))
                single_value = group[0].row[self.chart.y] if len(group) == 1 else None
                plot.right.append((shown(summary([point.y for point in group]) if summary else single_value), lane))
            plot.right.append(("", gap / 2))
            plot.height += lane * len(lanes) + gap
        plot.x_axis(self.values, self.chart.y)
        plot.marks += marks
        return plot

    def _at(self, value: float) -> str:
        return percent(self.values.share(value))

    def _block(self, start: float, end: float, middle: float, thickness: float, **style: object) -> Mark:
        width = percent(abs(self.values.share(end) - self.values.share(start)))
        place = {"x": self._at(min(start, end)), "y": middle - thickness / 2}
        return mark("rect", **place, width=width, height=thickness, rx=2, **style)

    def _rule(self, start: float | None, end: float | None, middle: float, style: str) -> Iterator[Mark]:
        if start is not None and end is not None:
            yield mark("line", x1=self._at(start), x2=self._at(end), y1=middle, y2=middle, class_=style)

    def _bars(self, points: list[_Point], middle: float, thickness: float) -> Iterator[Mark]:
        for point in points:
            yield self._block(0, point.y, middle, thickness, data_tip=tooltip(point.row))
            yield from self._rule(point.low, point.high, middle, "ink")

    def _dots(self, points: list[_Point], middle: float, _: float) -> Iterator[Mark]:
        for point in points:
            yield from self._rule(point.low, point.high, middle, "interval")
            yield mark("circle", cx=self._at(point.y), cy=middle, r=4.5, data_tip=tooltip(point.row))

    def _box(self, points: list[_Point], middle: float, thickness: float) -> Iterator[Mark]:
        """Quartiles with the median marked, and whiskers to the extremes."""
        least, q1, median, q3, most = five = np.quantile([point.y for point in points], np.linspace(0, 1, 5)).tolist()
        named = {name: points[0].row[name] for name in (self.chart.x, self.chart.series) if name}
        figures = dict(zip(("least", "first quartile", "median", "third quartile", "most"), five, strict=True))
        summary = tooltip(named | {"values": len(points)} | figures)
        yield from self._rule(least, q1, middle, "whisker")
        yield from self._rule(q3, most, middle, "whisker")
        yield self._block(q1, q3, middle, thickness, class_="box", data_tip=summary)
        for i, point in enumerate(points if self.has_dots else ()):
            jitter = (i * 0.618 + 0.5) % 1 - 0.5  # The golden ratio spreads points evenly.
            y = middle + jitter * thickness * 0.7
            yield mark("circle", cx=self._at(point.y), cy=y, r=2.2, opacity=0.6, data_tip=tooltip(point.row))
        ends = {"y1": middle - thickness / 2, "y2": middle + thickness / 2}
        yield mark("line", x1=self._at(median), x2=self._at(median), **ends, class_="ink", data_tip=summary)
