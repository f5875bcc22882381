"""A calibration as a page: the fitted traits, and a participant's measures beside those of their twins."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...reports.formatting import ReportTable
from ...reports.pages import Axis, Chart, GuideLine, Page, PageSection, Paragraph, Point, Series, ShellCommand
from ...scoring import traits as in_words
from ..curves import curve
from ..realism.statistics import LABELS
from .findings import Finding
from .fitting import ObservedDriver
from .measures import Measurements, window_s
from .traits import TRAITS

_PLOTTED = ("heart_rate_bpm", "rmssd_ms", "sdnn_ms", "breaths_per_min", "breath_cv", "eda_us", "angle_sd_deg", "sdlp_m")
_RELATIVE = {"pulse_height": "Pulse height, relative", "breath_depth": "Breath depth, relative"}
_LABELS = {name: LABELS[name] for name in _PLOTTED} | _RELATIVE | {"responses_per_min": "Skin responses a minute"}
_KSS_POINTS = 600
_TERMS = {
    "Trait": "A number that sets one generated driver apart from another. Levels are those of the alert driver.",
    "Twin": "A generated driver with the fitted traits, who follows the same KSS as the recorded person.",
    "Standard error": "How far drift and chance could have moved a fitted value.",
    "Not determined": "The recordings say too little of the trait. Do not rely on its value.",
}


def page(
    headline: str, findings: Sequence[Finding], notices: Sequence[str], use: str, over_time: Sequence[Chart] = ()
) -> Page:
    """`use` is the command that drives the fitted drivers."""
    fitted = [each for each in findings if each.value is not None]
    by_doubt = defaultdict(list)
    for each in findings:
        by_doubt[each.doubt].append(each.name)
    doubts = [Paragraph(f"Not determined ({doubt}): {', '.join(names)}") for doubt, names in by_doubt.items() if doubt]
    return Page(
        title="Calibration",
        headline=headline,
        remarks=notices,
        sections=[
            PageSection("Traits", [_traits_table(fitted), *doubts, ShellCommand("Use it with", use)]),
            PageSection("Beside the default drivers", [_traits_chart(fitted)] if fitted else []),
            PageSection("Real beside synthetic", over_time),
        ],
        terms=_TERMS,
    )


def charts_over_time(person: ObservedDriver, twins: Sequence[Measurements]) -> list[Chart]:
    """The person's KSS, and each measure that the person has, with the twins' beside it."""
    minutes = Axis("Minutes", low=0, high=len(person.kss) / 60)
    seconds = np.arange(0, len(person.kss), len(person.kss) // _KSS_POINTS + 1)
    charts = [Chart("KSS", minutes, Axis("KSS", low=1, high=9), [curve("real", seconds / 60, person.kss[seconds])])]
    for name, label in _LABELS.items():
        if np.isfinite(person.windows.get(name, np.nan)).any():
            title, _, unit = label.partition(", ")
            charts.append(Chart(title, minutes, Axis(unit), _beside_twins(name, person, twins)))
    return charts


def _beside_twins(measure: str, person: ObservedDriver, twins: Sequence[Measurements]) -> list[Series]:
    real = np.ma.masked_invalid(person.windows[measure])
    synthetic = np.ma.masked_invalid([twin.get(measure, real * np.nan) for twin in twins])
    if measure in _RELATIVE:  # their units are arbitrary
        real = real / real.mean()
        synthetic = synthetic / synthetic.mean(axis=1, keepdims=True)
    minutes = (np.arange(len(real)) + 0.5) * window_s(measure) / 60
    lowest, mean, highest = (each(axis=0).filled(np.nan) for each in (synthetic.min, synthetic.mean, synthetic.max))
    return [
        curve("real", minutes, real.filled(np.nan)),
        curve(f"{len(twins)} twins: mean and range", minutes, mean, band=(lowest, highest)),
    ]


def _traits_table(fitted: Sequence[Finding]) -> ReportTable:
    return ReportTable(
        title="Fitted traits",
        headings=["Trait", "Meaning", "Default", "Fitted", "Standard error", "Determined"],
        rows=[
            [
                each.name,
                in_words.TRAITS[each.name].words,
                f"{TRAITS[each.name].value(0):.3g}",
                f"{each.value:.3g}",
                f"{each.error:.2g}",
                "no" if each.doubt else "yes",
            ]
            for each in fitted
        ],
        note="As the file writes them: a name ends in its unit, and the others are shares or factors.",
    )


def _traits_chart(fitted: Sequence[Finding]) -> Chart:
    def point(place: int, found: Finding) -> Point:
        assert found.value is not None and found.error is not None
        trait = TRAITS[found.name]
        score = trait.score(found.value)
        margin = 2 * found.error / trait.width(score, 1)
        words = in_words.TRAITS[found.name]
        return Point(score, place, f"{words.words}: {words.amount(found.value)}", (score - margin, score + margin))

    def points(determined: bool) -> list[Point]:
        return [point(place, each) for place, each in enumerate(fitted) if bool(each.doubt) != determined]

    return Chart(
        title="Each trait, with two standard errors",
        x=Axis("Standard deviations of the default drivers"),
        y=Axis("Trait", categories=[each.name for each in fitted]),
        series=[
            Series("determined", "points", points(True)),
            Series("not determined", "points", points(False), "grey"),
        ],
        guides=[GuideLine("x", 0, "the usual default driver")],
        wide=True,
    )
