"""Metrics as words and table rows, the same in every report."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ...scenarios import Scoring
from ...scenarios.metrics import METRICS, Metric
from ...scenarios.world_files import CENTRAL
from ..scoring.metrics import EPISODE_SHARES, Interval, Metrics
from ..scoring.parity import drive_checks
from ..scoring.results import Blind, DriveResult, Results

Emphasis = Literal["total", "faint", "bad"]


@dataclass(frozen=True)
class ReportTable:
    """Plain text in rows, which each report escapes and draws in its own way."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str = ""
    emphasis: Mapping[int, Emphasis] = field(default_factory=dict)  # by the number of the row
    drives: Mapping[int, Sequence[int]] = field(default_factory=dict)  # on a page, the drives that a row leads to
    values: Sequence[Sequence[float | str | None]] = ()  # behind each cell; with them, a page sorts and filters


HEADLINE_METRICS = ("in_time_rate", "latency_median_s", "false_alarms_per_hour", "balanced_accuracy", "auc")


def figure(metric: Metric, value: float | None, signed: bool = False) -> str:
    if value is None:
        return "-"
    sign = "+" if signed else ""
    match metric.unit:
        case "share":
            is_small = metric.worse == "higher" and 0 < abs(value) < 0.1  # of time in alarm, one point is much
            return f"{value:{sign}.1%}" if is_small else f"{value:{sign}.0%}"
        case "seconds":
            return f"{value:+.0f} s"
        case "count":
            return f"{value:{sign}.0f}"
    return f"{value:{sign}.2f}"


def labels(names: Iterable[str] = HEADLINE_METRICS) -> list[str]:
    return [METRICS[name].label for name in names]


def cells(metrics: Metrics, names: Iterable[str] = HEADLINE_METRICS) -> list[str]:
    """The figures of these metrics, for a row under their `labels`."""
    return [_cell(METRICS[name], metrics) for name in names]


def _cell(metric: Metric, metrics: Metrics) -> str:
    value = metrics[metric.name]
    if value is not None and metric.name in EPISODE_SHARES:
        part, whole = EPISODE_SHARES[metric.name]
        return f"{figure(metric, value)} ({metrics[part]}/{metrics[whole]})"
    if metrics["episodes"] and metric.unit == "seconds" and value is None:
        return "missed"
    return figure(metric, value)


def interval_cells(intervals: Mapping[str, Interval], names: Iterable[str] = HEADLINE_METRICS) -> list[str]:
    return [
        " to ".join("missed" if end is None else figure(METRICS[name], end) for end in intervals.get(name, ()))
        for name in names
    ]


def blind_name(key: str, blind: Blind) -> str:
    if key == "timer":
        return "best timer"
    if key == "clock":
        return f"warn after {(blind.after_s or 0) / 60:.0f} min"
    if key == "periodic":
        return f"warn every {blind.every_s / 60:.0f} min" if blind.every_s else "warn regularly (rate 0)"
    return f"{key} warn"


def standing(results: Results) -> Literal["pass", "fail", "error", "scored"]:
    """The word that heads a report. A run that nothing could have failed has not passed anything."""
    return "scored" if results.verdict == "pass" and not results.checks else results.verdict


def headline(results: Results) -> str:
    hours = sum(drive.duration_s or 0 for drive in results.drives) / 3600
    cost = f", {results.cpu_ms_per_step:.2g} ms of CPU a step" if results.cpu_ms_per_step else ""
    count = len(results.drives)
    worlds = _worlds_of(results)
    where = "" if worlds in ([], [CENTRAL.name]) else f", in {', '.join(worlds)}"
    return f"{results.run.detector}: {count} {'drive' if count == 1 else 'drives'}, {hours:.1f} hours{where}{cost}"


def _worlds_of(results: Results) -> list[str]:
    return list(dict.fromkeys(drive.world for drive in results.drives if drive.world))


def reasons(results: Results) -> list[str]:
    """Why the verdict is what it is."""
    if results.reasons:
        return results.reasons
    if results.checks:
        return [f"no drive broke, and every check holds ({len(results.checks)})"]
    return ["no drive broke. No limit or baseline applied, so this says nothing of how good the detector is"]


def _severity(drive: DriveResult) -> float:
    """A miss is worst, then lateness, then false alarms."""
    if drive.tally is None:
        return len(drive.alarms) if drive.status == "ok" else math.inf
    late = [each.latency_s for each in drive.tally.episodes if not each.in_time]
    return (
        sum(10 if latency_s is None else 5 + min(latency_s / 600, 4) for latency_s in late)
        + 2 * drive.tally.false_alarms
    )


def _what_happened(drive: DriveResult) -> str:
    if drive.tally is None:
        return drive.error or f"alarms: {len(drive.alarms)}"
    episodes = [
        f"onset at {each.onset_s / 60:.0f} min, "
        + ("missed" if each.latency_s is None else f"latency {each.latency_s:+.0f} s")
        for each in drive.tally.episodes[:5]
    ]
    return "; ".join([*episodes, f"false alarms: {drive.tally.false_alarms}"])


def worst_drives(results: Results, count: int) -> list[tuple[int, str]]:
    """Their places and what went wrong: first those behind the baseline or failing a check, then the worst."""
    places = {(drive.scenario, drive.driver, drive.world): place for place, drive in enumerate(results.drives)}
    setbacks = results.comparison.worse_drives if results.comparison else []
    found = {
        places[each.scenario, each.driver, each.world]: f"against the baseline: {each.how}" for each in setbacks[:count]
    }
    for place, drive in enumerate(results.drives):
        if failed := [check.detail for check in drive_checks(drive) if not check.passed]:
            found.setdefault(place, failed[0])
    for place in sorted(places.values(), key=lambda place: -_severity(results.drives[place]))[:count]:
        found.setdefault(place, _what_happened(results.drives[place]))
    return list(found.items())[:count]


def failure_message(results: Results) -> str:
    lines = list(reasons(results))
    for place, what in worst_drives(results, 5):
        drive = results.drives[place]
        lines.append(f"{drive.label}: {what}")
        if replay := results.run.replay_command(drive):
            lines.append(f"  {replay}")
    return printable(
        "\n".join([*lines, next((each.traceback for each in results.drives if each.traceback), "")]).rstrip()
    )


def remarks(results: Results) -> list[str]:
    """What a reader must know to take the figures rightly."""
    concerned = defaultdict(list)
    for drive in results.drives:
        lacking = [f"ran without {', '.join(drive.missing_channels)}"] if drive.missing_channels else []
        unrated = ["no KSS, so alarms only"] if drive.status == "ok" and drive.tally is None else []
        for remark in [*drive.notices, *lacking, *unrated]:
            concerned[remark].append(drive.label)
    lines = [f"{who[0] if len(who) == 1 else f'{len(who)} drives'}: {what}" for what, who in concerned.items()]
    if rules := [f"{name} = {value:g}" for name, value in results.run.scoring if value != getattr(Scoring(), name)]:
        lines.append(f"scored by other rules than the usual: {', '.join(rules)}")
    if results.run.overrides:
        lines.append(f"the scenarios were changed: {', '.join(results.run.overrides)}")
    for name, digest in results.run.world_hashes.items():
        if name != CENTRAL.name and digest == CENTRAL.digest:
            lines.append(f"the world {name} changes no constant, so it is {CENTRAL.name} by another name")
    if not results.has_several_worlds and len(worlds := _worlds_of(results)) > 1:
        lines.append(f"the figures pool drives of the worlds {', '.join(worlds)}; --world scores each by itself")
    lines += [check.detail for check in results.checks if check.excused][:3]
    if idle := [drive.idle_s for drive in results.drives if drive.idle_s]:
        lines.append(
            f"{sum(idle) / 60:,.0f} min in {len(idle)} of {len(results.drives)} drives are no alert time, "
            "as the detector had yet to decide or had no signal"
        )
    if slow_s := sum(drive.slow_s for drive in results.drives):
        share = slow_s / sum(drive.duration_s or 0 for drive in results.drives)
        lines.append(f"{slow_s / 60:,.0f} min ({share:.0%} of the time) are under the activation speed, and not scored")
    if censored := results.summary["censored"]:
        or_slow = ", or stayed under the activation speed," if slow_s else ""
        lines.append(f"episodes that began too near the end of their drive{or_slow} to count: {censored}")
    if (lost := results.summary["signal_lost_share"]) and lost >= 0.001:
        lines.append(f"{lost:.1%} of the signal was lost or flat")
    return lines


def printable(text: str) -> str:
    """Without control characters, which would act on a terminal or break XML."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)
