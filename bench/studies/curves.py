"""Arrays as the lines of a chart."""

import numpy as np

from ...pipeline.signals import Floats
from ..reports.pages import Point, Series
from ..reports.pages.charts import Colour


def curve(
    name: str, x: Floats, y: Floats, colour: Colour | None = None, band: tuple[Floats, Floats] | None = None
) -> Series:
    """A line, which a NaN breaks. `band` has the lowest and the highest value at each point."""
    intervals = list(zip(_short(band[0]), _short(band[1]), strict=True)) if band else [None] * len(x)
    points = [
        Point(x=across, y=up, y_interval=interval)
        for across, up, interval in zip(_short(x), _short(y), intervals, strict=True)
    ]
    return Series(name, "line", points, colour)


def _short(values: Floats) -> list[float | None]:
    return [float(f"{value:.4g}") if np.isfinite(value) else None for value in values]
