"""A calibration as a TOML file, and as a picture of real beside synthetic."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ....pipeline.signals import Floats
from ...outputs import MADE_BY
from ..realism.statistics import LABELS
from ..toml_files import toml_text
from .findings import Finding
from .fitting import ObservedDriver
from .measures import Measurements, window_s

_PLOTTED = ("heart_rate_bpm", "rmssd_ms", "sdnn_ms", "breaths_per_min", "breath_cv", "eda_us", "angle_sd_deg", "sdlp_m")
_RELATIVE = {"pulse_height": "Pulse height, relative", "breath_depth": "Breath depth, relative"}
_LABELS = {name: LABELS[name] for name in _PLOTTED} | _RELATIVE | {"responses_per_min": "Skin responses a minute"}
_REAL = "#222222"
_SYNTHETIC = "#d95f02"


class MeasureOverTime(NamedTuple):
    """One measure in each window: the person's, and the lowest, mean and highest of the twins."""

    minutes: Floats
    real: Floats
    lowest: Floats
    mean: Floats
    highest: Floats


def file_text(content: Mapping[str, Any], findings: Sequence[Finding]) -> str:
    """The content as TOML. Its table `driver` comes last, and goes on with a commented line for each finding."""
    others = {key: value for key, value in content.items() if key != "driver"}
    head = toml_text(others | {"driver": content.get("driver", {})})
    lines = [_line(found) for found in sorted(findings, key=lambda each: each.written is None)]
    return f"# made by {MADE_BY} (calibrate)\n{head}" + "\n".join(lines) + "\n"


def _line(found: Finding) -> str:
    doubt = f"; not determined: {found.doubt}" if found.doubt else ""
    if found.written is None:
        return f"# {found.name} keeps its default{doubt}"
    if isinstance(found.written, dict):
        assignment = f"{found.name}.{toml_text(found.written)}"  # a dotted key keeps a draw on one line
    else:
        assignment = toml_text({found.name: found.written})
    return f"{assignment.strip()}  # standard error {found.error:.2g}{doubt}"


def picture(person: ObservedDriver, twins: Sequence[Measurements]) -> Figure:
    """The person's KSS, and a panel for each measure over time, with the twins' beside it."""
    panels = _measures_over_time(person, twins)
    columns = 2 if len(panels) < 6 else 3
    rows = math.ceil((len(panels) + 1) / columns)
    figure = Figure(figsize=(4.4 * columns, 2.1 * rows + 0.8), layout="constrained")
    figure.suptitle(f"{person.name}: real beside {len(twins)} drives of the fitted scenario", parse_math=False)
    first = figure.add_subplot(rows, columns, 1, title="KSS", ylim=(0.7, 9.3), xlabel="Minutes")
    first.plot(np.arange(len(person.kss)) / 60, person.kss, color=_REAL)
    for place, (label, panel) in enumerate(panels.items(), 2):
        axes = figure.add_subplot(rows, columns, place, sharex=first, title=label, xlabel="Minutes")
        axes.fill_between(panel.minutes, panel.lowest, panel.highest, color=_SYNTHETIC, alpha=0.2, lw=0, label="range")
        axes.plot(panel.minutes, panel.mean, color=_SYNTHETIC, label="synthetic, mean")
        axes.plot(panel.minutes, panel.real, ".-", color=_REAL, lw=0.8, ms=3, label="real")
    figure.legend(*figure.axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def _measures_over_time(person: ObservedDriver, twins: Sequence[Measurements]) -> dict[str, MeasureOverTime]:
    """By label, the measures to plot that the person has. Windows without a value are masked."""
    found = {}
    for name, label in _LABELS.items():
        if not np.isfinite(person.windows.get(name, np.nan)).any():
            continue
        real = np.ma.masked_invalid(person.windows[name])
        synthetic = np.ma.masked_invalid([twin.get(name, real * np.nan) for twin in twins])
        if name in _RELATIVE:  # their units are arbitrary
            real = real / real.mean()
            synthetic = synthetic / synthetic.mean(axis=1, keepdims=True)
        found[label] = MeasureOverTime(
            minutes=(np.arange(len(real)) + 0.5) * window_s(name) / 60,
            real=real,
            lowest=synthetic.min(axis=0),
            mean=synthetic.mean(axis=0),
            highest=synthetic.max(axis=0),
        )
    return found
