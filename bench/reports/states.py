"""What every report says of eye closures and the states that were named for them."""

from collections.abc import Mapping

from ...pipeline.detector import STATES
from ...scenarios import Scoring
from ...scenarios.metrics import METRICS
from ..scoring.metrics import Metrics
from ..scoring.results import Results
from .formatting import Emphasis, ReportTable, cells, figure, interval_cells
from .leads import Leads

_HEADINGS = {
    "detected_rate": "Detected",
    "latency_median_s": "Median latency",
    "latency_p90_s": "90th percentile",
    "false_per_hour": "False an hour",
}
STATE_METRICS = tuple(f"{state}_{name}" for state in STATES for name in _HEADINGS)


def shows_states(results: Results) -> bool:
    """Only a run that names states, or is asked to, has their figures in its reports."""
    is_asked = any(check.metric in METRICS and METRICS[check.metric].state for check in results.checks)
    return results.summary["closure_hours"] is not None and (results.names_states or is_asked)


def is_only_of_states(results: Results) -> bool:
    """Without an episode, most of what a report says of alarms would be empty."""
    return shows_states(results) and not results.summary["episodes"]


def states_table(results: Results, leads: Leads) -> ReportTable:
    if not shows_states(results):
        return ReportTable("", [], [])
    rows, emphasis, drives = list[list[str]](), dict[int, Emphasis](), {}
    for state in STATES:
        emphasis[len(rows)], drives[len(rows)] = "total", leads.of_state(state)
        rows.append([state, *cells(results.summary, _names(state))])
        if results.intervals:
            emphasis[len(rows)] = "faint"
            rows.append(["  95% interval", *interval_cells(results.intervals, _names(state))])
    note = _meaning(results.run.scoring)
    if not results.names_states:
        note += " The detector named no state."
    title = "Eye closures, each figure from its worst world" if results.has_several_worlds else "Eye closures"
    return ReportTable(title, ["State", *_HEADINGS.values()], rows, note, emphasis, drives)


def states_by_group(results: Results, leads: Leads) -> ReportTable:
    """A row for each world and each scenario, where there are several."""
    if not shows_states(results):
        return ReportTable("", [], [])
    groups = []
    if results.has_several_worlds:
        groups += [(f"World {name}", each.summary, leads.of_group(world=name)) for name, each in results.worlds.items()]
    if len(results.scenarios) > 1:
        groups += [(name, each.summary, leads.of_group(name)) for name, each in results.scenarios.items()]
    groups = [group for group in groups if group[1]["closure_hours"] is not None]
    return ReportTable(
        title="Where the closures were",
        headings=["", *map(str.capitalize, STATES)],
        rows=[[name, *(_counts(summary, state) for state in STATES)] for name, summary, _ in groups],
        note="Closures detected, and false events.",
        drives={row: places for row, (_, _, places) in enumerate(groups)},
    )


def states_side_by_side(variants: Mapping[str, Results]) -> ReportTable:
    """The figures of a run that ended in an error may lack the hardest drives, so they are left out."""
    sound = {label: results for label, results in variants.items() if results.verdict != "error"}
    if not any(map(shows_states, sound.values())):
        return ReportTable("", [], [])
    rows = [
        [f"{state}: {label}", *cells(results.summary, _names(state))]
        for state in STATES
        for label, results in sound.items()
    ]
    first = next(iter(sound.values()))
    note = f"{_meaning(first.run.scoring)} No ranking takes account of states."
    if first.has_several_worlds:
        note += " Each figure is from its worst world."
    return ReportTable("Eye closures", ["State and variant", *_HEADINGS.values()], rows, note)


def are_only_of_states(variants: Mapping[str, Results]) -> bool:
    """Merit is made of episodes, so such variants stand side by side without a ranking."""
    return any(map(is_only_of_states, variants.values())) and not any(x.summary["episodes"] for x in variants.values())


def microsleep_line(results: Results) -> str:
    """For a detector that gives only alarms. A warning that is always on meets every microsleep, and so does chance."""
    worlds = {name: each.summary for name, each in results.by_world().items() if each.summary["microsleep_closures"]}
    if shows_states(results) or not worlds:
        return ""
    world, summary = min(worlds.items(), key=lambda each: each[1]["microsleep_alarmed_rate"] or 0)
    (share,) = cells(summary, ["microsleep_alarmed_rate"])
    chance = figure(METRICS["microsleep_alarmed_by_chance"], summary["microsleep_alarmed_by_chance"])
    where = f"In {world}, the worst world for this, the" if world else "The"
    return (
        f"{where} alarm was on at {share} of the microsleeps. "
        f"Had they come at any other time of the same drives, it would have been on at {chance}."
    )


def _names(state: str) -> list[str]:
    return [f"{state}_{name}" for name in _HEADINGS]


def _counts(summary: Metrics, state: str) -> str:
    detected, closures, false = (summary[f"{state}_{name}"] for name in ("detected", "closures", "false_events"))
    return f"{detected}/{closures}, {false} false"


def _meaning(rules: Scoring) -> str:
    limits = f"{rules.microsleep:g}, {rules.sleep:g} and {rules.unresponsive:g} s"
    return f"A closure qualifies after {limits}, and latency runs from then."
