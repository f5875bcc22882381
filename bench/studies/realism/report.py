"""A realism study as a page."""

import numpy as np
from scipy.signal import welch

from ....pipeline.signals import CHANNELS
from ...reports.formatting import ReportTable
from ...reports.pages import Axis, Chart, GuideLine, Page, PageSection, Point, Series
from ..curves import curve
from .discriminator import TOP_HZ, WINDOW_S, Separability
from .statistics import LABELS
from .study import Cohort, Realism, SignalComparison

_TRACE_S = {"ppg": 10}  # of the other channels, a whole window is shown
_TRACES = 3
_TRACE_POINTS = 320
_TERMS = {
    "AUC": "The chance that a classifier ranks a real window above a synthetic one. At 0.5 it cannot tell them apart.",
    "Window": f"{WINDOW_S} s of one signal for the classifier and the spectra, and one or two minutes for a statistic.",
    "95% interval": "How far a figure could move with other people. It comes from resampling these.",
}


def page(study: Realism) -> Page:
    signals = [PageSection(each.label, [_traces_chart(each), _spectra_chart(each)]) for each in study.matches]
    return Page(
        title="Synthetic beside real",
        headline=f"{', '.join(each.label for each in study.matches)}: recordings beside drivers of {study.scenario}",
        sections=[
            PageSection("Statistics", [_statistics_table(study)]),
            PageSection("Telling them apart", [_classifier_table(study), *_classifier_charts(study)]),
            *signals,
        ],
        terms=_TERMS,
    )


def _cohorts(match: SignalComparison) -> dict[str, Cohort]:
    """Those that have anybody in them."""
    return {name: each for name, each in (("real", match.real), ("synthetic", match.synthetic)) if each.people}


def _traces_chart(match: SignalComparison) -> Chart:
    """The middle window of each of the first few people, one above the other."""
    rate_hz = CHANNELS[match.channel].rate_hz
    size = _TRACE_S.get(match.channel, WINDOW_S) * rate_hz
    shown = np.arange(0, size, max(size // _TRACE_POINTS, 1))
    names: list[str] = []
    series = []
    for name, cohort in _cohorts(match).items():
        heights = []
        for number, person in enumerate(cohort.people[:_TRACES], 1):
            trace = person.windows[len(person.windows) // 2, shown]
            scaled = (trace - trace.min()) / (np.ptp(trace) or 1) - 0.5
            heights.append(np.append(len(names) - 0.9 * scaled, np.nan))  # the first category is on top
            names.append(f"{name} {number}")
        time_s = np.tile(np.append(shown / rate_hz, np.nan), len(heights))
        series.append(curve(name, time_s, np.concatenate(heights)))
    return Chart("Traces, each on its own scale", Axis("Seconds"), Axis("Person", categories=names), series)


def _spectra_chart(match: SignalComparison) -> Chart:
    rate_hz = CHANNELS[match.channel].rate_hz
    series = []
    for name, cohort in _cohorts(match).items():
        windows = np.concatenate([person.windows for person in cohort.people])
        hz, power = welch(windows / windows.std(axis=1, keepdims=True), rate_hz, nperseg=16 * rate_hz)
        shown = (hz > 0) & (hz <= 2 * TOP_HZ[match.channel])
        low, median, high = np.percentile(10 * np.log10(power[:, shown]), [10, 50, 90], axis=0)
        series.append(curve(name, hz[shown], median, band=(low, high)))
    note = "The median of the windows, with their 10th to 90th percentile."
    return Chart("Spectrum", Axis("Frequency (Hz)", "log"), Axis("Relative power (dB)"), series, note=note)


def _classifier_charts(study: Realism) -> list[Chart]:
    """One, unless no signal has enough people for an AUC."""
    found = {each.label: each.separability for each in study.matches if each.separability}
    points = [Point(x=each.auc, y=place, x_interval=each.interval) for place, each in enumerate(found.values())]
    chart = Chart(
        title="Real against synthetic",
        x=Axis("AUC", low=0.4, high=1),
        y=Axis("Signal", categories=list(found)),
        series=[Series("AUC, with its 95% interval", "points", points)],
        guides=[GuideLine("x", 0.5, "cannot tell")],
    )
    return [chart] if found else []


def _statistics_table(study: Realism) -> ReportTable:
    note = "5th / 50th / 95th percentile of windows."
    if study.unmeasured:
        note += f" Not compared: {', '.join(study.unmeasured)}."
    return ReportTable(
        title="Real and synthetic statistics",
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
        title="How well a classifier tells them apart",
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
