"""The charts of a run's figures."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from ...scenarios.metrics import METRICS
from ..scoring.metrics import Interval, Metrics
from ..scoring.results import Results
from .formatting import ReportTable, blind_name, counted, figure
from .pages import Axis, Chart, Point, Series
from .pages.charts import Colour

_FALSE, _IN_TIME = METRICS["false_alarms_per_hour"], METRICS["in_time_rate"]
_LATE_BARS = 6  # before the one that holds all that are later still


def trade_off_chart(runs: Mapping[str, Results], wide: bool = False) -> Chart:
    """Each run as it is, and as other thresholds would make it. A run alone stands beside its blind baselines."""
    series = []
    for colour, (name, results) in enumerate(runs.items()):
        curve = [
            Point(
                x=each.false_alarms_per_hour,
                y=each.in_time_rate,
                text=f"a threshold of {threshold} gives {_figures(each.in_time_rate, each.false_alarms_per_hour)}",
                label=threshold if len(runs) == 1 else "",
            )
            for each, threshold in zip(results.trade_off, _thresholds(results), strict=True)
        ]
        series.append(Series(name, "points", [_point(results.summary, results.intervals)], colour))
        series.append(Series("By threshold" if len(runs) == 1 else f"{name}, by threshold", "line", curve, colour))
        if len(runs) == 1:
            series += [
                Series(blind_name(key, each).capitalize(), "points", [_point(each.metrics, {})], "grey")
                for key, each in results.baselines.items()
            ]
    note = "Up and to the left is better. Whiskers are 95% intervals."
    if len(runs) == 1:
        note += " Grey marks are the blind baselines."
    if any(results.trade_off for results in runs.values()):
        note += " A line shows plain thresholds on the score, without the detector's own hysteresis."
    return Chart(
        title="In time against false alarms",
        x=Axis(_FALSE.label, scale="root", low=0, high=1),
        y=Axis(_IN_TIME.label, low=0, high=1, is_share=True),
        series=series,
        note=note,
        wide=wide,
    )


def thresholds_table(results: Results) -> ReportTable:
    rows = [
        [threshold, figure(_IN_TIME, each.in_time_rate), figure(_FALSE, each.false_alarms_per_hour)]
        for each, threshold in zip(results.trade_off, _thresholds(results), strict=True)
    ]
    note = "Here the alarm is on just while the score is over the threshold. --sweep tries values with the hysteresis."
    return ReportTable("What each threshold would give", ["Threshold", _IN_TIME.label, _FALSE.label], rows, note)


def latency_chart(results: Results) -> Chart:
    """Its bars part at the latency up to which a warning is in time."""
    rules = results.run.scoring
    width_s = 60 * max(math.ceil((rules.early + rules.in_time) / 480), 1)
    latencies_s = [each.latency_s for drive in results.drives if drive.tally for each in drive.tally.episodes]
    counts = Counter(
        min(math.ceil((each - rules.in_time) / width_s), _LATE_BARS + 1) for each in latencies_s if each is not None
    )
    first = min([*counts, math.ceil((-rules.early - rules.in_time) / width_s)])
    ends_min = {bar: (rules.in_time + bar * width_s) / 60 for bar in range(first, _LATE_BARS + 1)}
    names = [*(f"{end:g}" for end in ends_min.values()), "", "later", "", "", "missed"]

    def bars(name: str, colour: Colour, members: Sequence[tuple[int, int, str]]) -> Series:
        points = [Point(bar - first, count, f"{counted(count, 'episode')} {when}") for bar, count, when in members]
        return Series(name, "bars", points, colour)

    timed = [(bar, counts[bar], f"at {end - width_s / 60:g} to {end:g} min") for bar, end in ends_min.items()]
    later = _LATE_BARS + 2, counts[_LATE_BARS + 1], f"after more than {ends_min[_LATE_BARS]:g} min"
    return Chart(
        title="Latency",
        x=Axis("Minutes from the onset to the warning, at most", categories=names),
        y=Axis("Episodes", low=0, high=1),
        series=[
            bars("In time", "good", [each for each in timed if each[0] <= 0]),
            bars("Late", "warning", [*(each for each in timed if each[0] > 0), later]),
            bars("Missed", "bad", [(_LATE_BARS + 5, latencies_s.count(None), "without a warning")]),
        ],
        stacked=True,
    )


def _point(metrics: Metrics, intervals: Mapping[str, Interval]) -> Point:
    return Point(
        x=metrics[_FALSE.name],
        y=metrics[_IN_TIME.name],
        text=_figures(metrics[_IN_TIME.name], metrics[_FALSE.name]),
        x_interval=intervals.get(_FALSE.name),
        y_interval=intervals.get(_IN_TIME.name),
    )


def _figures(in_time_rate: float | None, false_alarms_per_hour: float | None) -> str:
    return f"{figure(_IN_TIME, in_time_rate)} in time, and {figure(_FALSE, false_alarms_per_hour)} false alarms an hour"


def _thresholds(results: Results) -> list[str]:
    """With as few decimals as tell each from the next."""
    values = [each.threshold for each in results.trade_off]
    gaps = [higher - lower for lower, higher in pairwise(values)]
    decimals = math.ceil(-math.log10(min([*gaps, 0.1]))) + 1
    return [f"{value:.{decimals}f}" if decimals < 8 and abs(value) < 1e9 else f"{value:.9g}" for value in values]
