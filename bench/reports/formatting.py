"""Metrics as words and table rows, the same in every report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ...pipeline.detector import STATES
from ...scenarios import Scoring
from ...scenarios.metrics import METRICS, Metric
from ...scenarios.world_files import CENTRAL
from ..scoring.checks import Comparison
from ..scoring.drive_results import DriveResult
from ..scoring.metrics import SHARES, Interval, Metrics
from ..scoring.results import Blind, Results
from ..scoring.run_record import Run
from ..scoring.tally import EpisodeResult
from .budget import budget_remarks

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
_LONGEST_PARAMS = 80  # characters
BLIND_NAMES = {
    "timer": "best timer",
    "never": "never warn",
    "always": "always warn",
    "clock": "best clock",
    "periodic": "regular",
}


def figure(metric: Metric, value: float | None, signed: bool = False) -> str:
    if value is None:
        return "-"
    sign = "+" if signed else ""
    match metric.unit:
        case "share":
            is_small = metric.worse == "higher" and 0 < abs(value) < 0.1  # of time in alarm, one point is much
            return f"{value:{sign}.1%}" if is_small else f"{value:{sign}.0%}"
        case "seconds":
            return f"{round(value, 2) + 0.0:+.2f} s" if metric.state else f"{value:+,.0f} s"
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
    if value is not None and metric.name in SHARES:
        part, whole = SHARES[metric.name]
        return f"{figure(metric, value)} ({metrics[part]}/{metrics[whole]})"
    if metrics[metric.cases] and metric.unit == "seconds" and value is None:
        return "missed"
    return figure(metric, value)


def interval_cells(intervals: Mapping[str, Interval], names: Iterable[str] = HEADLINE_METRICS) -> list[str]:
    return [
        " to ".join("missed" if end is None else figure(METRICS[name], end) for end in intervals.get(name, ()))
        for name in names
    ]


def blind_name(key: str, blind: Blind) -> str:
    if key == "clock":
        return f"best clock, on from {(blind.after_s or 0) / 60:.0f} min"
    if key == "periodic" and blind.every_s:
        return f"regular, every {blind.every_s / 60:.0f} min"
    return BLIND_NAMES[key]


def standing(results: Results) -> Literal["pass", "fail", "error", "scored"]:
    """The word that heads a report. A run that nothing could have failed has not passed anything."""
    return "scored" if results.verdict == "pass" and not results.checks else results.verdict


def headline(results: Results) -> str:
    hours = sum(drive.duration_s or 0 for drive in results.drives) / 3600
    cost = f", {results.cpu_ms_per_step:.2g} ms of CPU a step" if results.cpu_ms_per_step else ""
    count = len(results.drives)
    worlds = _worlds_of(results)
    where = "" if worlds in ([], [CENTRAL.name]) else f", in {', '.join(worlds)}"
    name = with_params(results.run.detector, results.run.params)
    against = f"; compared with {baseline_name(results.comparison)}" if results.comparison else ""
    return f"{name}: {counted(count, 'drive')}, {hours:.1f} hours{where}{cost}{against}"


def _worlds_of(results: Results) -> list[str]:
    return list(dict.fromkeys(drive.world for drive in results.drives if drive.world))


def reasons(results: Results) -> list[str]:
    """Why the verdict is what it is."""
    if results.reasons:
        return results.reasons
    if results.checks:
        return [f"No drive broke, and every check holds ({len(results.checks)})."]
    return ["No drive broke. No limit or baseline applied, so this says nothing of how good the detector is."]


def what_happened(drive: DriveResult) -> str:
    """In a sentence or two."""
    if drive.status == "error":
        return f"It broke: {drive.error}" if drive.broke else f"It was {drive.error}."
    if drive.tally is None:
        return f"It has no KSS, and {counted(len(drive.alarms), 'alarm')}."
    episodes = drive.tally.episodes
    sentences = [f"The episode at {clock(each.onset_s)} was {_answer(each)}." for each in episodes[:3]]
    if len(episodes) > 3:
        sentences.append(f"Of all {len(episodes)} episodes, {drive.metrics['in_time']} were warned in time.")
    false, alert_min = drive.tally.false_alarms, drive.tally.alert_s / 60
    if not alert_min:
        return " ".join([*sentences, "There was no alert time."])
    were = "was" if false <= 1 else "were"
    return " ".join(
        [*sentences, f"There {were} {counted(false, 'false alarm')} in {alert_min:,.0f} min of alert time."]
    )


def what_was_named(drive: DriveResult, rules: Scoring) -> list[str]:
    """A sentence, if the drive had a closure to name or a false event, and the detector names states."""
    if not (closures := drive.closures) or not (closures.is_itemised or drive.namings):
        return []
    found = [
        f"{len(own.latencies_s)} of {own.closures} as {state}" for state, own in closures.states.items() if own.closures
    ]
    late = f" Named over {rules.closure_tolerance:g} s late: {count}." if (count := len(closures.late(rules))) else ""
    detected = f"Closures detected: {', '.join(found)}.{late} " if found else ""
    return [f"{detected}False states: {len(closures.false_events()) or 'none'}."]


def _answer(episode: EpisodeResult) -> str:
    if episode.latency_s is None:
        return "missed"
    when = f"{abs(episode.latency_s):,.0f} s {'before' if episode.latency_s < 0 else 'after'} its onset"
    return f"warned {'in time' if episode.in_time else 'late'}, {when}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}s" if count > 1 else f"{count or 'no'} {noun}"


def clock(time_s: float) -> str:
    """A time of the drive, as hours:minutes:seconds."""
    minutes, seconds = divmod(int(time_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def with_params(detector: str, params: Mapping[str, object]) -> str:
    """Two runs of one detector often differ only in these."""
    given = ", ".join(f"{name}={value}" for name, value in params.items())
    if len(given) > _LONGEST_PARAMS:
        given = given[:_LONGEST_PARAMS] + "..."
    return f"{detector} with {given}" if given else detector


def baseline_name(comparison: Comparison) -> str:
    return with_params(comparison.baseline, comparison.baseline_params)


def remarks(results: Results) -> list[str]:
    """What a reader must know to take the figures rightly."""
    concerned = defaultdict(list)
    for drive in results.drives:
        lacking = [f"ran without {', '.join(drive.missing_channels)}"] if drive.missing_channels else []
        unrated = ["no KSS, so alarms only"] if drive.status == "ok" and drive.tally is None else []
        for remark in [*drive.notices, *lacking, *unrated]:
            concerned[remark].append(drive.label)
    lines = budget_remarks(results)
    lines += [f"{who[0] if len(who) == 1 else f'{len(who)} drives'}: {what}" for what, who in concerned.items()]
    if named := Counter(state for drive in results.drives if not drive.closures for _, _, state in drive.namings):
        counts = ", ".join(f"{named[state]} {state}" for state in STATES if named[state])
        lines.append(f"where the true eye closures are not known, states are not scored; those named were {counts}")
    if (unknown := sum(each.driver is None and not each.participant for each in results.drives if each.tally)) > 1:
        lines.append(f"{unknown} recordings count as {unknown} people; if anyone drove twice, say so with --index")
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
        lines.append(f"{lost:.1%} of the signal was lost, flat or only noise")
    return lines


def provenance(run: Run) -> str:
    """For a page's footer. Alarms that were scored from a file have no seed."""
    generator = f"generator {run.versions.get('generator')}"
    return generator if run.seed is None else f"{generator}; seed {run.seed}"


def printable(text: str) -> str:
    """Without control characters, which would act on a terminal or break XML."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)
