"""What a run in several worlds adds to every report."""

from ...scenarios.metrics import METRICS
from ..scoring.checks import Comparison
from ..scoring.metrics import Metrics
from ..scoring.results import Results
from .formatting import Emphasis, ReportTable, cells, figure, interval_cells, labels

_OUTCOMES = {"worse": "worse", "mixed": "mixed", "better": "better", "same": "the same"}


def by_world(results: Results) -> ReportTable:
    """The detector beside the timer in each world, and the range of each figure."""
    names = ["in_time_rate", "false_alarms_per_hour", "latency_median_s", "balanced_accuracy"]
    rows: list[list[str]] = []
    emphasis: dict[int, Emphasis] = {}
    timers = {name: each.baselines["timer"].metrics for name, each in results.worlds.items() if each.baselines}
    drives = {}
    for name, world in results.worlds.items():
        drives[len(rows)] = [place for place, drive in enumerate(results.drives) if drive.world == name]
        timer = cells(timers[name], ["in_time_rate"]) if name in timers else ["-"]
        rows.append([name, *cells(world.summary, names), *timer])
        if world.intervals:
            emphasis[len(rows)] = "faint"
            rows.append(["  95% interval", *interval_cells(world.intervals, names), ""])
    emphasis[len(rows)] = "total"
    summaries = [world.summary for world in results.worlds.values()]
    rows.append(["Range", *(_range(name, summaries) for name in names), _range("in_time_rate", [*timers.values()])])
    note = "The same drivers, with the same luck, in each world. The timer reads no signal, and has the detector's "
    note += "rate of false alarms in that world."
    if unbeaten := [
        name
        for name, timer in timers.items()
        if timer["episodes"] and (timer["in_time"] or 0) >= (results.worlds[name].summary["in_time"] or 0)
    ]:
        note += f" The detector is in time no more often than the timer in: {', '.join(unbeaten)}."
    return ReportTable("By world", ["", *labels(names), "Best timer in time"], rows, note, emphasis, drives)


def outcome_in_words(comparison: Comparison) -> str:
    """Such as "better in every world", or "worse in faint; the same in central, strong"."""
    if not comparison.worlds:
        return _OUTCOMES[comparison.outcome]
    if comparison.in_every_world:
        return f"{_OUTCOMES[comparison.outcome]} in every world"
    places = {key: [name for name, outcome in comparison.worlds.items() if outcome == key] for key in _OUTCOMES}
    return "; ".join(f"{_OUTCOMES[key]} in {', '.join(names)}" for key, names in places.items() if names)


def _range(name: str, summaries: list[Metrics]) -> str:
    metric = METRICS[name]
    values = [value for each in summaries if (value := each[name]) is not None]
    ends = [figure(metric, each) for each in sorted(values)]
    if metric.unit == "seconds" and any(each["episodes"] and each[name] is None for each in summaries):
        ends.append("missed")
    return " to ".join(dict.fromkeys([ends[0], ends[-1]])) if ends else "-"
