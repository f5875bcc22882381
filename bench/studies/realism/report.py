"""A realism study as tables and a picture."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.signal import welch

from ....pipeline.signals import CHANNELS, Floats
from ...reports.formatting import ReportTable
from .discriminator import TOP_HZ, WINDOW_S, Separability
from .statistics import LABELS
from .study import Cohort, Realism

_COLOURS = {"real": "#222222", "synthetic": "#d95f02"}
_TRACE_S = {"ppg": 10}  # of the other channels, a whole window is shown
_TRACES = 3


class SpectrumSpread(NamedTuple):
    """At each frequency, the 10th, 50th and 90th percentile of the power in a cohort's windows."""

    hz: Floats
    low: Floats
    median: Floats
    high: Floats


def tables(study: Realism) -> list[ReportTable]:
    return [_statistics_table(study), _classifier_table(study)]


def picture(study: Realism) -> Figure:
    """For each signal: traces of three real and three synthetic people, and the spread of their spectra."""
    figure = Figure(figsize=(13, 2.6 * len(study.matches) + 0.4), layout="constrained")
    rows = figure.subplots(len(study.matches), 2, squeeze=False, width_ratios=[2.2, 1])
    for match, (traces, spectra) in zip(study.matches, rows, strict=True):
        for name, cohort in (("real", match.real), ("synthetic", match.synthetic)):
            colour = _COLOURS[name]
            for place, (time_s, trace) in enumerate(_traces(cohort, match.channel)):
                traces.plot(time_s, trace + 1.1 * place, color=colour, linewidth=0.8)
            if cohort.people:
                spectrum = _spectrum(cohort, match.channel)
                spectra.loglog(spectrum.hz, spectrum.median, color=colour, label=name)
                spectra.fill_between(spectrum.hz, spectrum.low, spectrum.high, color=colour, alpha=0.15, linewidth=0)
        traces.set(title=match.label, xlabel="seconds", yticks=[])
        spectra.set(title="spectrum: median, 10th to 90th percentile", xlabel="Hz")
        spectra.legend(frameon=False)
    return figure


def _traces(cohort: Cohort, channel: str) -> list[tuple[Floats, Floats]]:
    """For each of the first few people, the times and samples of their middle window, scaled to run from 0 to 1."""
    rate_hz = CHANNELS[channel].rate_hz
    traces = []
    for person in cohort.people[:_TRACES]:
        trace = person.windows[len(person.windows) // 2, : _TRACE_S.get(channel, WINDOW_S) * rate_hz]
        traces.append((np.arange(len(trace)) / rate_hz, (trace - trace.min()) / (np.ptp(trace) or 1)))
    return traces


def _spectrum(cohort: Cohort, channel: str) -> SpectrumSpread:
    rate_hz = CHANNELS[channel].rate_hz
    windows = np.concatenate([person.windows for person in cohort.people])
    hz, power = welch(windows / windows.std(axis=1, keepdims=True), rate_hz, nperseg=16 * rate_hz)
    shown = (hz > 0) & (hz <= 2 * TOP_HZ[channel])
    low, median, high = np.percentile(power[:, shown], [10, 50, 90], axis=0)
    return SpectrumSpread(hz=hz[shown], low=low, median=median, high=high)


def _statistics_table(study: Realism) -> ReportTable:
    note = "5th / 50th / 95th percentile of windows."
    if study.unmeasured:
        note += f" Not compared: {', '.join(study.unmeasured)}."
    return ReportTable(
        title="Statistics",
        headings=["Signal", "Statistic", "Real", f"Synthetic ({study.scenario})"],
        rows=[
            [match.label, LABELS[name], _spread_cell(match.real, name), _spread_cell(match.synthetic, name)]
            for match in study.matches
            for name in match.real.people[0].statistics
        ],
        note=note,
    )


def _classifier_table(study: Realism) -> ReportTable:
    rows = [
        [match.label, "real, synthetic", str(len(match.real.people)), _auc_cell(match.separability)]
        for match in study.matches
    ]
    rows += [
        [each.channel, ", ".join(each.sources), " and ".join(map(str, each.people)), _auc_cell(each.separability)]
        for each in study.between_sources
    ]
    return ReportTable(
        title="Telling them apart",
        headings=["Signal", "Between", "Real people", "AUC (95% interval)"],
        rows=rows,
        note="0.5: cannot tell. With under ten real people the AUC says little; go by the statistics.",
    )


def _spread_cell(cohort: Cohort, statistic: str) -> str:
    spread = cohort.spread(statistic) if cohort.people else None
    return " / ".join(f"{value:.3g}" for value in spread) if spread else "-"


def _auc_cell(found: Separability | None) -> str:
    if found is None:
        return "needs two people"
    low, high = found.interval
    return f"{found.auc:.2f} ({low:.2f} to {high:.2f})"
