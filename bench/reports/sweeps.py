"""What a sweep shows: how the figures follow a parameter, and which values meet the limits."""

from collections.abc import Mapping

from ...scenarios.limits import parse_limit
from ...scenarios.metrics import METRICS
from ..scoring.checks import Check
from ..scoring.ranking import Ranking
from ..scoring.results import GroupResult, Results
from ..scoring.sweeps import SweptParameter, swept_parameters
from .formatting import cells
from .pages import Axis, Chart, GuideLine, Point, Series
from .ranking import listed
from .states import are_only_of_states

_MOST_LIMITS_NAMED = 4


def limit_conclusions(ranking: Ranking, variants: Mapping[str, Results]) -> list[str]:
    """Which variants meet the limits, if all had the same, and what picking one of them is worth."""
    sound = {each.label: variants[each.label] for each in ranking.variants if each.standing}
    names = {tuple(dict.fromkeys(map(_limit_name, _limits(each)))) for each in sound.values()}
    lines = []
    if len(names) > 1:
        lines.append("The runs had different limits, so a pass of one says nothing against a fail of another.")
    elif names and (limits := names.pop()):
        lines += _meeting(
            ranking, sound, listed(limits) if len(limits) <= _MOST_LIMITS_NAMED else f"all {len(limits)} limits"
        )
    if swept_parameters(variants):
        seed = next(iter(variants.values())).run.seed
        generated = any(drive.driver is not None for each in variants.values() for drive in each.drives)
        how = f"another seed, such as --seed {(seed or 0) + 1}" if generated else "other recordings"
        lines.append(f"A value that is picked on these drivers is flattered by them: confirm it with {how}.")
    return lines


def sweep_charts(variants: Mapping[str, Results]) -> list[Chart]:
    """For each parameter: timely warnings, false alarms, and whatever else has a limit."""
    limits = [check for results in variants.values() for check in _limits(results)]
    of_states = ["microsleep_detected_rate", "microsleep_false_per_hour"]
    usual = [
        (None, name)
        for name in (of_states if are_only_of_states(variants) else ["in_time_rate", "false_alarms_per_hour"])
    ]
    shown = dict.fromkeys([*usual, *((check.scenario, check.metric) for check in limits if check.metric)])
    charts = []
    for parameter in swept_parameters(variants):
        for scenario, metric in shown:
            values = {check.limit for check in limits if (check.scenario, check.metric) == (scenario, metric)}
            guides = [GuideLine("y", value, "Limit") for value in values if value is not None]
            charts.append(_chart(parameter, variants, scenario, metric, guides))
    return charts


def _meeting(ranking: Ranking, sound: Mapping[str, Results], limits: str) -> list[str]:
    meeting = [label for label, results in sound.items() if all(check.passed for check in _limits(results))]
    if not meeting:
        return [f"No variant meets {limits}."]
    said = f"{listed(meeting)} {'meets' if len(meeting) == 1 else 'meet'} {limits}."
    placed = [each for each in ranking.variants if each.label in meeting and each.places]
    if not placed:
        return [said if are_only_of_states(sound) else f"{said} But none that does has a place."]
    if failing := [each.label for each in placed if each.verdict != "pass"]:
        said += f" But another check fails for {listed(failing)}."
    best = next((each for each in placed if each.verdict == "pass"), None)
    if best is None:
        return [said]
    in_time, false = cells(best.summary, ["in_time_rate", "false_alarms_per_hour"])
    among = "the rest" if failing else "those"
    who = "It" if len(meeting) == 1 else f"Of {among}, {best.label} has the highest merit. It"
    said += f" {who} is in time for {in_time} of the episodes, with {false} false alarms an hour."
    if not best.beats_the_timer:
        said += " A timer that reads no signal is in time at least as often."
    results = sound[best.label]
    if narrow := dict.fromkeys(_limit_name(check) for check in _limits(results) if _is_narrow(check, results)):
        said += f" Its 95% interval reaches past {listed(narrow)}, so other drivers may fail that."
    return [said]


def _limits(results: Results) -> list[Check]:
    return [check for check in results.checks if check.limit is not None]


def _limit_name(check: Check) -> str:
    return check.name.removeprefix(f"{check.world}: ")


def _group(results: Results, scenario: str | None) -> Results | GroupResult | None:
    return results if scenario is None else results.scenarios.get(scenario)


def _is_narrow(check: Check, results: Results) -> bool:
    """Whether an end of the figure's interval would fail the limit. An end that is a miss does."""
    group = _group(results.in_world(check.world), check.scenario)
    if group is None or check.metric not in group.intervals:
        return False
    return not all(map(parse_limit(_limit_name(check)).holds, group.intervals[check.metric]))


def _chart(
    parameter: SweptParameter, variants: Mapping[str, Results], scenario: str | None, name: str, guides: list[GuideLine]
) -> Chart:
    metric, series = METRICS[name], []
    for line, values in parameter.lines.items():
        points = []
        for label, value in values.items():
            if group := _group(variants[label], scenario):
                text = f"{label}: {cells(group.summary, [name])[0]}"
                points.append(Point(value, group.summary[name], text, y_interval=group.intervals.get(name)))
        series.append(Series(line, "line", points))
    worst = " Each is from its worst world." if next(iter(variants.values())).has_several_worlds else ""
    undefined = [f"{each.x:g}" for line in series for each in line.points if each.y is None]
    gaps = f" It is undefined at {listed(dict.fromkeys(undefined))}, as where too much is missed." if undefined else ""
    return Chart(
        title=f"{metric.label}{f' in {scenario}' if scenario else ''}, by {parameter.name}",
        x=Axis(parameter.name),
        y=Axis(f"{metric.label}, s" if metric.unit == "seconds" else metric.label, low=0, is_share=metric.is_fraction),
        series=series,
        guides=guides,
        note=f"Each point is a whole run, with any hysteresis. Whiskers are 95% intervals.{worst}{gaps}",
    )
