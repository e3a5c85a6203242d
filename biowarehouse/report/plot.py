"""Scales, axes and marks. Horizontal positions are percentages, so that a plot fits any width without a script."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from biowarehouse.report.figures import Drawing, Row, shown

PALETTE = ("#2f6fb0", "#e8883a", "#2a9d8f", "#c8475b", "#8367c7", "#8aa832", "#d36fb0", "#8d6e55", "#4db4d7", "#c9a227")


@dataclass(frozen=True)
class Scale:
    """An axis's range, and the label of each tick."""

    least: float
    most: float
    ticks: dict[float, str]

    def share(self, value: float) -> float:
        return (value - self.least) / (self.most - self.least)


def scale(values: Sequence[float], *, is_whole: bool = False, margin: float | None = None) -> Scale:
    """Ticks at 1, 2 or 5 times a power of ten. It ends at a tick, unless it is given a margin around the values."""
    least, most = min(values), max(values)
    if least == most:
        room = max(abs(least) / 1000, 1) if is_whole else abs(least) / 2
        least, most = (least - room, most + room) if least else (0, 1)
    rough = max((most - least) / 6, is_whole)
    power = math.floor(math.log10(rough))
    step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= rough)
    first, last = math.floor(least / step + 1e-9), math.ceil(most / step - 1e-9)
    ends = (first * step, last * step) if margin is None else (least - margin, most + margin)
    ticks = [tick for tick in (i * step for i in range(first, last + 1)) if ends[0] <= tick <= ends[1]]
    style = f",.{max(0, -math.floor(math.log10(step)))}f" if 1e-4 <= step < 1e12 else ".6g"
    return Scale(*ends, {tick: f"{tick:{style}}" for tick in ticks})


def tooltip(row: Row) -> str:
    """A tooltip's text: a line for each value of the row, with a tab after its name."""
    pairs = ((name, shown(cell, name)) for name, cell in row.items() if cell is not None)
    return "\n".join("\t".join(" ".join(text.split()) for text in pair) for pair in pairs)


def percent(share: float) -> str:
    return f"{100 * share:.2f}%"


@dataclass(frozen=True)
class Mark:
    """An SVG element."""

    tag: str
    attributes: dict[str, object]
    inside: "str | Sequence[Mark]" = ""


def mark(tag: str, inside: str | Sequence[Mark] = "", /, **attributes: object) -> Mark:
    """`data_tip` stands for data-tip, and `class_` for class."""
    rounded = {name: round(given, 1) if isinstance(given, float) else given for name, given in attributes.items()}
    return Mark(tag, {name.rstrip("_").replace("_", "-"): given for name, given in rounded.items()}, inside)


@dataclass
class Plot:
    """Marks, with a column of labels to either side. Each label is its text and its height in pixels."""

    height: float
    marks: list[Mark] = field(default_factory=list)
    left: list[tuple[str, float]] = field(default_factory=list)
    right: list[tuple[str, float]] = field(default_factory=list)
    x_title: str = ""
    y_title: str = ""
    headroom: int = 0

    def x_axis(self, x_scale: Scale, title: str, *, has_grid: bool = True) -> None:
        self.x_title = title
        for tick, label in x_scale.ticks.items():
            x = percent(x_scale.share(tick))
            self.marks.append(mark("text", label, x=x, y=self.height + 16, class_="tick"))
            top = 0 if has_grid else self.height + 4
            self.marks.append(
                mark("line", x1=x, x2=x, y1=top, y2=self.height, class_=_line_at(tick, x_scale) if has_grid else "grid")
            )

    def y_axis(self, y_scale: Scale, title: str) -> None:
        self.y_title = title
        self.left = [(label, self.height / (len(y_scale.ticks) - 1)) for label in reversed(y_scale.ticks.values())]
        for tick in y_scale.ticks:
            y = self.y(y_scale, tick)
            self.marks.append(mark("line", x1=0, x2="100%", y1=y, y2=y, class_=_line_at(tick, y_scale)))

    def y(self, y_scale: Scale, value: float) -> float:
        return self.height * (1 - y_scale.share(value))

    def path(
        self, tag: str, x_scale: Scale, y_scale: Scale, points: Iterable[tuple[float, float]], **style: object
    ) -> Mark:
        """A polyline or polygon. SVG allows no percentages in those, so it is put in a nested svg that stretches."""
        listed = " ".join(f"{100 * x_scale.share(x):.2f},{self.y(y_scale, y):.1f}" for x, y in points)
        inside = [mark(tag, points=listed, **style)]
        return mark("svg", inside, viewBox=f"0 0 100 {self.height}", preserveAspectRatio="none")


def _line_at(tick: float, along: Scale) -> str:
    return "zero" if tick == 0 and along.least < 0 else "grid"


def plots(panels: dict[str, Plot], legend: dict[str, str] | None = None, omitted: int = 0) -> Drawing:
    return Drawing("plots", {"panels": panels, "legend": legend or {}, "omitted": omitted})
