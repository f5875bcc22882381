"""The table of metrics. Limits, comparisons and reports all ask it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
MetricUnit = Literal["count", "hours", "share", "seconds", "per hour", "area"]
Worse = Literal["higher", "lower"]

STATE_NAMES = ("microsleep", "sleep", "unresponsive")  # those that a detector may name, from the lightest


@dataclass(frozen=True, kw_only=True, eq=False)
class StateTotals:
    """As `Totals`, for one state."""

    closures: Values  # that qualify for it
    detected: Values
    false_events: Values
    latency_s: Callable[[float], Values]


@dataclass(frozen=True, kw_only=True, eq=False)
class Totals:
    """Sums over drives, from which every metric follows. Each holds a value for each resample of the drivers."""

    episodes: Values
    detected: Values
    in_time: Values
    censored: Values
    knows_departures: Values  # how many drives do
    departed: Values
    before_departure: Values
    false_alarms: Values
    alert_s: Values
    alert_alarm_s: Values
    false_positive_s: Values
    true_positive_s: Values
    drowsy_s: Values
    lost_s: Values
    signal_s: Values  # the length of the drives whose signals the bench saw
    closure_s: Values  # the time in which states are scored
    alarmed: Values  # microsleeps
    alarmed_by_chance: Values
    states: Mapping[str, StateTotals]
    auc: Values
    latency_s: Callable[[float], Values]  # the latency that this share of the episodes reaches; a miss is infinite


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    label: str
    unit: MetricUnit
    compute: Callable[[Totals], Values]
    worse: Worse | None = None  # None if it only says how much was driven
    needs: Literal["signals", "truth", "alert time", "scores", "closures", "closure time"] = "truth"
    state: str | None = None  # if it is about the naming of one

    @property
    def is_of_closures(self) -> bool:
        return self.needs in ("closures", "closure time")

    @property
    def cases(self) -> str:
        """The metric that counts what there was to detect."""
        return f"{self.state or 'microsleep'}_closures" if self.is_of_closures else "episodes"

    @property
    def is_total(self) -> bool:
        """It grows with the number of drives, so it has no interval and no tolerance."""
        return self.unit in ("count", "hours")

    @property
    def is_fraction(self) -> bool:
        return self.unit in ("share", "area")


def _state_metrics(state: str) -> list[Metric]:
    def metric(
        name: str, label: str, unit: MetricUnit, worse: Worse | None, compute: Callable[[StateTotals], Values]
    ) -> Metric:
        return Metric(
            name=f"{state}_{name}",
            label=f"{state.capitalize()}: {label}",
            unit=unit,
            worse=worse,
            needs="closure time" if name == "false_events" else "closures",
            state=state,
            compute=lambda t: compute(t.states[state]),
        )

    return [
        metric("closures", "closures", "count", None, lambda s: s.closures),
        metric("detected", "closures detected", "count", "lower", lambda s: s.detected),
        metric("detected_rate", "detected", "share", "lower", lambda s: s.detected / s.closures),
        metric("latency_median_s", "median latency", "seconds", "higher", lambda s: s.latency_s(0.5)),
        metric("latency_p90_s", "90th percentile of latency", "seconds", "higher", lambda s: s.latency_s(0.9)),
        metric("false_events", "false events", "count", "higher", lambda s: s.false_events),
        Metric(
            name=f"{state}_false_per_hour",
            label=f"{state.capitalize()}: false events an hour",
            unit="per hour",
            worse="higher",
            needs="closure time",
            state=state,
            compute=lambda t: t.states[state].false_events * 3600 / t.closure_s,
        ),
    ]


METRICS = {
    metric.name: metric
    for metric in (
        Metric(name="episodes", label="Episodes", unit="count", compute=lambda t: t.episodes),
        Metric(name="detected", label="Detected", unit="count", worse="lower", compute=lambda t: t.detected),
        Metric(name="in_time", label="Detected in time", unit="count", worse="lower", compute=lambda t: t.in_time),
        Metric(name="censored", label="Censored", unit="count", compute=lambda t: t.censored),
        Metric(
            name="in_time_rate",
            label="Warned in time",
            unit="share",
            worse="lower",
            compute=lambda t: t.in_time / t.episodes,
        ),
        Metric(
            name="latency_median_s",
            label="Median latency",
            unit="seconds",
            worse="higher",
            compute=lambda t: t.latency_s(0.5),
        ),
        Metric(
            name="latency_p90_s",
            label="90th percentile of latency",
            unit="seconds",
            worse="higher",
            compute=lambda t: t.latency_s(0.9),
        ),
        Metric(
            name="episodes_with_departure",
            label="Episodes with a lane departure",
            unit="count",
            compute=lambda t: np.where(t.knows_departures, t.departed, np.nan),
        ),
        Metric(
            name="warned_before_departure",
            label="Episodes warned before a departure",
            unit="count",
            worse="lower",
            compute=lambda t: np.where(t.knows_departures, t.before_departure, np.nan),
        ),
        Metric(
            name="warned_before_departure_rate",
            label="Warned before departure",
            unit="share",
            worse="lower",
            compute=lambda t: t.before_departure / t.departed,
        ),
        Metric(name="alert_hours", label="Alert hours", unit="hours", compute=lambda t: t.alert_s / 3600),
        Metric(
            name="false_alarms",
            label="False alarms",
            unit="count",
            worse="higher",
            needs="alert time",
            compute=lambda t: t.false_alarms,
        ),
        Metric(
            name="false_alarms_per_hour",
            label="False alarms an hour",
            unit="per hour",
            worse="higher",
            needs="alert time",
            compute=lambda t: t.false_alarms * 3600 / t.alert_s,
        ),
        Metric(
            name="alarm_share_of_alert_time",
            label="Alert time in alarm",
            unit="share",
            worse="higher",
            needs="alert time",
            compute=lambda t: t.alert_alarm_s / t.alert_s,
        ),
        Metric(
            name="signal_lost_share",
            label="Signal lost",
            unit="share",
            worse="higher",
            needs="signals",
            compute=lambda t: t.lost_s / t.signal_s,
        ),
        Metric(
            name="accuracy",
            label="Accuracy",
            unit="share",
            worse="lower",
            compute=lambda t: (t.true_positive_s + t.alert_s - t.false_positive_s) / (t.drowsy_s + t.alert_s),
        ),
        Metric(
            name="balanced_accuracy",
            label="Balanced accuracy",
            unit="share",
            worse="lower",
            compute=lambda t: (t.true_positive_s / t.drowsy_s + 1 - t.false_positive_s / t.alert_s) / 2,
        ),
        Metric(
            name="recall",
            label="Recall",
            unit="share",
            worse="lower",
            compute=lambda t: t.true_positive_s / t.drowsy_s,
        ),
        Metric(
            name="precision",
            label="Precision",
            unit="share",
            worse="lower",
            compute=lambda t: t.true_positive_s / (t.true_positive_s + t.false_positive_s),
        ),
        Metric(name="auc", label="AUC", unit="area", worse="lower", needs="scores", compute=lambda t: t.auc),
        *(metric for state in STATE_NAMES for metric in _state_metrics(state)),
        Metric(
            name="closure_hours",
            label="Hours scored for states",
            unit="hours",
            needs="closures",
            compute=lambda t: t.closure_s / 3600,
        ),
        Metric(
            name="microsleep_alarmed",
            label="Microsleeps with an alarm",
            unit="count",
            worse="lower",
            needs="closures",
            compute=lambda t: t.alarmed,
        ),
        Metric(
            name="microsleep_alarmed_rate",
            label="Alarm on at a microsleep",
            unit="share",
            worse="lower",
            needs="closures",
            compute=lambda t: t.alarmed / t.states["microsleep"].closures,
        ),
        Metric(
            name="microsleep_alarmed_by_chance",
            label="Alarm on at a microsleep by chance",
            unit="share",
            needs="closures",
            compute=lambda t: t.alarmed_by_chance / t.states["microsleep"].closures,
        ),
    )
}
