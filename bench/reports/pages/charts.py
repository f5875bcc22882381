"""A chart, as the values that chart.js draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Colour = int | Literal["good", "warning", "bad", "grey"]  # a number is a place in the palette
Ends = tuple[float | None, float | None]  # an end that is None lies beyond the chart


@dataclass(frozen=True)
class Axis:
    label: str  # with the unit
    scale: Literal["linear", "root", "log"] = "linear"
    low: float | None = None  # the axis reaches at least this far, and further if a point does
    high: float | None = None
    is_share: bool = False  # from 0 to 1, shown in percent
    categories: Sequence[str] = ()  # if there are any, a point's coordinate is the place of its category


@dataclass(frozen=True)
class Point:
    """One whose x or y is None or not finite is left out, and breaks a line."""

    x: float | None
    y: float | None
    text: str = ""  # read out when it is pointed at; its coordinates unless given
    x_interval: Ends | None = None
    y_interval: Ends | None = None
    label: str = ""  # printed beside it, if there is room


@dataclass(frozen=True)
class Series:
    name: str
    kind: Literal["line", "points", "bars"]
    points: Sequence[Point]
    colour: Colour | None = None  # that of its place among the series, unless given


@dataclass(frozen=True)
class GuideLine:
    """A dashed line across the chart, such as a limit."""

    axis: Literal["x", "y"]
    value: float
    name: str


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    guides: Sequence[GuideLine] = ()
    note: str = ""
    stacked: bool = False  # its bars stand on each other, and not side by side
    wide: bool = False  # it has the page's whole width; others sit two abreast where there is room
