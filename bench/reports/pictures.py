"""A page's charts of lines and points as one PNG file, for slides and papers."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..outputs import MADE_BY
from .pages import Chart

_COLOURS = {"good": "#1a7f4b", "warning": "#b26a00", "bad": "#c02d2d", "grey": "#6b7482"}
_MOST_COLUMNS = 3
_LINE_CHARACTERS = 48


def save_picture(path: Path, title: str, charts: Sequence[Chart]) -> None:
    """A panel for each chart. They share the legend of the last."""
    columns = min(len(charts), _MOST_COLUMNS)
    rows = math.ceil(len(charts) / columns)
    with rc_context({"text.parse_math": False, "axes.titlesize": "medium"}):
        figure = Figure(figsize=(4.6 * columns + 0.5, 2.9 * rows + 0.9), layout="constrained")
        figure.suptitle(textwrap.fill(title, _LINE_CHARACTERS * columns))
        for place, chart in enumerate(charts, 1):
            _draw(figure.add_subplot(rows, columns, place), chart)
        figure.legend(*figure.axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(path, format="png", dpi=100, metadata={"Software": f"made by {MADE_BY}"})


def _draw(axes: Axes, chart: Chart) -> None:
    axes.set(
        title=textwrap.fill(chart.title, _LINE_CHARACTERS),
        xlabel=textwrap.fill(chart.x.label, _LINE_CHARACTERS),
        ylabel=chart.y.label,
    )
    for place, series in enumerate(chart.series):
        choice = place if series.colour is None else series.colour
        colour = f"C{choice}" if isinstance(choice, int) else _COLOURS[choice]
        x, y = np.array([(point.x, point.y) for point in series.points], np.float64).reshape(-1, 2).T
        axes.plot(x, y, "-" if series.kind == "line" else ".", color=colour, label=series.name)
        if any(point.y_interval for point in series.points):
            low, high = np.array([point.y_interval or (None, None) for point in series.points], np.float64).T
            axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
