"""A realism study as tables and a picture."""

import numpy as np
from matplotlib.figure import Figure
from scipy.signal import welch

from ....pipeline.signals import CHANNELS
from ...reports.formatting import ReportTable
from .discriminator import TOP_HZ, Told
from .statistics import LABELS
from .study import Realism, Side

_COLOURS = {"real": "#222222", "synthetic": "#d95f02"}
_TRACE_S = {"ppg": 10}


def tables(study: Realism) -> list[ReportTable]:
    spreads = [
        [match.label, LABELS[name], _spread(match.real, name), _spread(match.synthetic, name)]
        for match in study.matches
        for name in match.real.people[0].statistics
    ]
    told = [[match.label, "real, synthetic", str(len(match.real.people)), _auc(match.told)] for match in study.matches]
    told += [
        [each.channel, ", ".join(each.sources), " and ".join(map(str, each.people)), _auc(each.told)]
        for each in study.yardsticks
    ]
    return [
        ReportTable(
            "Statistics",
            ["Signal", "Statistic", "Real", f"Synthetic ({study.scenario})"],
            spreads,
            "5th / 50th / 95th percentile of windows.",
        ),
        ReportTable(
            "Telling them apart",
            ["Signal", "Between", "Real people", "AUC (95% interval)"],
            told,
            "0.5: cannot tell. With under ten real people the AUC says little; go by the statistics.",
        ),
    ]


def picture(study: Realism) -> Figure:
    """For each signal: traces of three people from each side, and the spread of their spectra."""
    figure = Figure(figsize=(13, 2.6 * len(study.matches) + 0.4), layout="constrained")
    rows = figure.subplots(len(study.matches), 2, squeeze=False, width_ratios=[2.2, 1])
    for match, (traces, spectra) in zip(study.matches, rows, strict=True):
        rate_hz = CHANNELS[match.channel].rate_hz
        for name, side in (("real", match.real), ("synthetic", match.synthetic)):
            for place, person in enumerate(side.people[:3]):
                trace = person.windows[len(person.windows) // 2, : _TRACE_S.get(match.channel, 30) * rate_hz]
                scaled = (trace - trace.min()) / (np.ptp(trace) or 1)
                traces.plot(np.arange(len(trace)) / rate_hz, scaled + 1.1 * place, color=_COLOURS[name], linewidth=0.8)
            if side.people:
                windows = np.concatenate([person.windows for person in side.people])
                hz, power = welch(windows / windows.std(axis=1, keepdims=True), rate_hz, nperseg=16 * rate_hz)
                shown = (hz > 0) & (hz <= 2 * TOP_HZ[match.channel])
                low, middle, high = np.percentile(power[:, shown], [10, 50, 90], axis=0)
                spectra.loglog(hz[shown], middle, color=_COLOURS[name], label=name)
                spectra.fill_between(hz[shown], low, high, color=_COLOURS[name], alpha=0.15, linewidth=0)
        traces.set(title=match.label, xlabel="seconds", yticks=[])
        spectra.set(title="spectrum: median, 10th to 90th percentile", xlabel="Hz")
        spectra.legend(frameon=False)
    return figure


def _spread(side: Side, name: str) -> str:
    spread = side.spread(name) if side.people else None
    return " / ".join(f"{value:.3g}" for value in spread) if spread else "-"


def _auc(told: Told | None) -> str:
    return f"{told.auc:.2f} ({told.interval[0]:.2f} to {told.interval[1]:.2f})" if told else "needs two people"
