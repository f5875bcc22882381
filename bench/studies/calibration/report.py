"""A calibration as a TOML file, and as a picture of real beside synthetic."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...outputs import MADE_BY
from ..realism.statistics import LABELS
from .findings import Finding
from .fitting import Observed
from .measures import Windows, window_s

_PLOTTED = ("heart_rate_bpm", "rmssd_ms", "sdnn_ms", "breaths_per_min", "breath_cv", "eda_us", "angle_sd_deg", "sdlp_m")
_RELATIVE = {"pulse_height": "Pulse height, relative", "breath_depth": "Breath depth, relative"}
_LABELS = {name: LABELS[name] for name in _PLOTTED} | _RELATIVE | {"responses_per_min": "Skin responses a minute"}


def toml_text(tables: Mapping[str, Mapping[str, Any]], findings: Sequence[Finding]) -> str:
    """The findings go into the table `driver`."""
    lines = [f"# made by {MADE_BY} (calibrate)"]
    for heading, table in tables.items():
        lines += [f"\n[{heading}]"] * bool(heading) + [f"{key} = {_toml(value)}" for key, value in table.items()]
        if heading == "driver":
            lines += map(_line, sorted(findings, key=lambda each: each.written is None))
    return "\n".join(lines) + "\n"


def _line(found: Finding) -> str:
    doubt = f"; not determined: {found.doubt}" * bool(found.doubt)
    if found.written is None:
        return f"# {found.name} keeps its default{doubt}"
    return f"{found.name} = {_toml(found.written)}  # standard error {found.error:.2g}{doubt}"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list) and isinstance(value[0], list):
        return "[\n" + "".join(f"    {_toml(each)},\n" for each in value) + "]"
    return json.dumps(value, ensure_ascii=False)


def figure(person: Observed, twins: Sequence[Windows]) -> Figure:
    shown = [name for name in _LABELS if np.isfinite(person.windows.get(name, np.nan)).any()]
    columns = 2 if len(shown) < 6 else 3
    rows = -(-(len(shown) + 1) // columns)
    picture = Figure(figsize=(4.4 * columns, 2.1 * rows + 0.8), layout="constrained")
    picture.suptitle(f"{person.name}: real beside {len(twins)} drives of the fitted scenario", parse_math=False)
    first = picture.add_subplot(rows, columns, 1, title="KSS", ylim=(0.7, 9.3), xlabel="Minutes")
    first.plot(np.arange(len(person.kss)) / 60, person.kss, color="#222222")
    for place, name in enumerate(shown, 2):
        axes = picture.add_subplot(rows, columns, place, sharex=first, title=_LABELS[name], xlabel="Minutes")
        real = np.ma.masked_invalid(person.windows[name])
        ours = np.ma.masked_invalid([twin.get(name, real * np.nan) for twin in twins])
        if name in _RELATIVE:  # their units are arbitrary
            real, ours = real / real.mean(), ours / ours.mean(axis=1, keepdims=True)
        minutes = (np.arange(len(real)) + 0.5) * window_s(name) / 60
        axes.fill_between(minutes, ours.min(axis=0), ours.max(axis=0), color="#d95f02", alpha=0.2, lw=0, label="range")
        axes.plot(minutes, ours.mean(axis=0), color="#d95f02", label="synthetic, mean")
        axes.plot(minutes, real, ".-", color="#222222", lw=0.8, ms=3, label="real")
    picture.legend(*picture.axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return picture
