"""The table of metrics. Limits, comparisons and reports all ask it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]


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
    auc: Values
    latency_s: Callable[[float], Values]  # the latency that this share of the episodes reaches; a miss is infinite


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    label: str
    unit: Literal["count", "hours", "share", "seconds", "per hour", "area"]
    compute: Callable[[Totals], Values]
    worse: Literal["higher", "lower"] | None = None  # None if it only says how much was driven
    needs: Literal["signals", "truth", "alert time", "scores"] = "truth"

    @property
    def is_total(self) -> bool:
        """It grows with the number of drives, so it has no interval and no tolerance."""
        return self.unit in ("count", "hours")

    @property
    def is_fraction(self) -> bool:
        return self.unit in ("share", "area")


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
    )
}
