"""Metrics as words and table rows, the same in every report."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ..scoring.metrics import Interval, Metrics
from ..scoring.results import Blind, Results


@dataclass(frozen=True)
class Table:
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
_SHARES = ("in_time_rate", "accuracy", "balanced_accuracy", "recall", "precision")


def figure(metric: str, value: float | None, signed: bool = False) -> str:
    sign = "+" if signed else ""
    if value is None:
        return "-"
    if metric in _SHARES or "share" in metric:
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


def verdict_line(results: Results) -> str:
    return "; ".join(results.reasons) or "no drive broke, and no limit or baseline was set"


def remarks(results: Results) -> list[str]:
    """What a reader must know to take the figures rightly."""
    concerned = defaultdict(list)
    for drive in results.drives:
        lacking = [f"ran without {', '.join(drive.missing_channels)}"] if drive.missing_channels else []
        unrated = ["no KSS, so alarms only"] if drive.status == "ok" and drive.tally is None else []
        for remark in [*drive.notices, *lacking, *unrated]:
            concerned[remark].append(drive.label)
    lines = [f"{who[0] if len(who) == 1 else f'{len(who)} drives'}: {what}" for what, who in concerned.items()]
    if censored := results.summary["censored"]:
        lines.append(f"episodes that began too near the end of their drive to count: {censored}")
    if (lost := results.summary["signal_lost_share"]) and lost >= 0.001:
        lines.append(f"{lost:.1%} of the signal was lost or flat")
    return lines


def printable(text: str) -> str:
    """Without control characters, which would act on a terminal or break XML."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)
