"""Metrics as words and table rows, the same in every report."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ...scenarios import Scoring
from ...scenarios.limits import SHARES
from ..scoring.comparison import UNSETTLED
from ..scoring.metrics import Interval, Metrics
from ..scoring.parity import drive_checks
from ..scoring.results import Blind, DriveResult, Results


@dataclass(frozen=True)
class ReportTable:
    """Plain text in rows, which each report escapes and draws in its own way."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str = ""


COLUMNS = {
    "in_time_rate": "Warned in time",
    "latency_median_s": "Median latency",
    "false_alarms_per_hour": "False alarms an hour",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
}


def figure(metric: str, value: float | None, signed: bool = False) -> str:
    sign = "+" if signed else ""
    if value is None:
        return "-"
    if metric in SHARES and metric != "auc":
        return f"{value:{sign}.0%}"
    if metric.endswith("_s"):
        return f"{value:+.0f} s"
    return f"{value:{sign}d}" if isinstance(value, int) else f"{value:{sign}.2f}"


def cells(metrics: Metrics) -> list[str]:
    row = {name: figure(name, metrics[name]) for name in COLUMNS}
    if metrics["episodes"]:
        row["in_time_rate"] += f" ({metrics['in_time']}/{metrics['episodes']})"
        if metrics["latency_median_s"] is None:
            row["latency_median_s"] = "missed"
    return list(row.values())


def interval_cells(intervals: Mapping[str, Interval]) -> list[str]:
    return [
        " to ".join("missed" if end is None else figure(name, end) for end in intervals.get(name, ()))
        for name in COLUMNS
    ]


def blind_name(key: str, blind: Blind) -> str:
    if key == "clock":
        return f"warn after {(blind.after_s or 0) / 60:.0f} min"
    if key == "periodic":
        return f"warn every {blind.every_s / 60:.0f} min" if blind.every_s else "warn regularly (rate 0)"
    return f"{key} warn"


def headline(results: Results) -> str:
    hours = sum(drive.duration_s or 0 for drive in results.drives) / 3600
    cost = f", {results.cpu_ms_per_step:.2g} ms of CPU a step" if results.cpu_ms_per_step else ""
    count = len(results.drives)
    return f"{results.run.detector}: {count} drive{'s' * (count != 1)}, {hours:.1f} hours{cost}"


def reasons(results: Results) -> list[str]:
    """Why the verdict is what it is."""
    if results.reasons:
        return results.reasons
    if results.checks:
        return [f"no drive broke, and every check holds ({len(results.checks)})"]
    return ["no drive broke. No limit or baseline applied, so this says nothing of how good the detector is"]


def badness(drive: DriveResult) -> float:
    """A miss is worst, then lateness, then false alarms."""
    if drive.tally is None:
        return len(drive.alarms) if drive.status == "ok" else math.inf
    late = [each.latency_s for each in drive.tally.episodes if not each.in_time]
    return (
        sum(10 if latency_s is None else 5 + min(latency_s / 600, 4) for latency_s in late)
        + 2 * drive.tally.false_alarms
    )


def story(drive: DriveResult) -> str:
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
    places = {drive.key[:2]: place for place, drive in enumerate(results.drives)}
    setbacks = results.comparison.worse_drives if results.comparison else []
    found = {places[each.scenario, each.driver]: f"against the baseline: {each.how}" for each in setbacks[:count]}
    for place, drive in enumerate(results.drives):
        if failed := [check.detail for check in drive_checks(drive) if not check.passed]:
            found.setdefault(place, failed[0])
    for place in sorted(places.values(), key=lambda place: -badness(results.drives[place]))[:count]:
        found.setdefault(place, story(results.drives[place]))
    return list(found.items())[:count]


def failure_story(results: Results) -> str:
    lines = list(reasons(results))
    for place, what in worst_drives(results, 5):
        drive = results.drives[place]
        replay = results.run.replay_command(drive)
        lines += [f"{drive.label}: {what}", *[f"  {replay}"] * bool(replay)]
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
    lines += [check.detail for check in results.checks if check.detail.endswith(UNSETTLED)][:3]
    if censored := results.summary["censored"]:
        lines.append(f"episodes that began too near the end of their drive to count: {censored}")
    if (lost := results.summary["signal_lost_share"]) and lost >= 0.001:
        lines.append(f"{lost:.1%} of the signal was lost or flat")
    return lines


def printable(text: str) -> str:
    """Without control characters, which would act on a terminal or break XML."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)
