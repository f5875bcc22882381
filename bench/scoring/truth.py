"""What the true KSS asks of a detector: the episodes to warn of, and the time in which to keep quiet."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Flags, Floats, Signal
from ...scenarios import InputError, Scoring
from ...synth import Drive
from ...synth.grid import GRID_HZ
from .spans import joined, overlap, seconds_in, spans_of

UNSCORED = 0  # the level of a second that lacks a truth or a signal


def levels(kss: Floats) -> NDArray[np.int8]:
    """The KSS rounded half up, and UNSCORED where it is NaN."""
    rounded = np.floor(kss + (0.5 + 1e-9))  # or a line that passes through 7.5 could miss it by a rounding error
    return np.where(np.isnan(kss), UNSCORED, rounded).astype(np.int8)


@dataclass(frozen=True, kw_only=True)
class Episode:
    start_s: float
    onset_s: float
    end_s: float
    earliest_s: float  # a warning counts from here,
    deadline_s: float  # and is in time until here
    censored: bool  # scoring stops too soon after the onset to say whether a warning would have come in time
    departure_s: float | None = None  # the first lane departure from the onset on


@dataclass(frozen=True, eq=False)
class GroundTruth:
    episodes: tuple[Episode, ...]
    drowsy: Flags  # each second after warm-up
    alert: Flags  # each second of alert time
    alert_spans: Floats
    scored_spans: Floats  # the time that has both a truth and a signal, with the warm-up
    active_spans: Floats | None = None  # the time at the activation speed or more, if any is under it
    knows_departures: bool = False

    def while_active(self, alarms: Floats) -> Floats:
        """An alarm under the activation speed costs nothing, so it earns nothing."""
        return alarms if self.active_spans is None else overlap(alarms, self.active_spans)

    def active_s(self, from_s: float, until_s: float) -> float:
        """The time between two moments, on a clock that stops under the activation speed. Negative if backwards."""
        if self.active_spans is None:
            return until_s - from_s
        starts_s, ends_s = self.active_spans.T
        return float((np.clip(until_s, starts_s, ends_s) - np.clip(from_s, starts_s, ends_s)).sum())


def drive_truth(drive: Drive, rules: Scoring) -> GroundTruth:
    """The ground truth of a drive that has a KSS."""
    assert drive.kss is not None
    slow = slow_spans(drive, rules)
    return ground_truth(levels(drive.kss.values), drive.duration_s, rules, slow, drive.truth.departures_s)


def slow_spans(drive: Drive, rules: Scoring) -> Floats | None:
    """The seconds that start under the activation speed, or None if there is no such rule. A lost speed is not slow."""
    if not rules.activation_speed_kmh:
        return None
    if route := drive.truth.route:
        speed = Signal(route.speed_mps, GRID_HZ)
    elif "speed" in drive.signals and not np.isnan(drive.signals["speed"].values).all():
        speed = drive.signals["speed"]
    else:
        raise InputError(f"{drive.name}: {_needs_speed(rules)}")
    return spans_of((speed.values[:: round(speed.rate_hz)] * 3.6).round(6) < rules.activation_speed_kmh)


def ground_truth(
    kss: NDArray[np.int8],
    duration_s: float,
    rules: Scoring,
    slow: Floats | None = None,
    departures_s: Floats | None = None,
) -> GroundTruth:
    """`kss` has a level for each second. Unscored time is neither alert nor drowsy, and no episode runs across it.

    Nor is time in the `slow` spans alert or drowsy, but an episode does run across that, with its clock stopped.
    """
    if rules.activation_speed_kmh and slow is None:
        raise InputError(_needs_speed(rules))
    active = np.ones(len(kss), dtype=np.bool_) if slow is None else ~seconds_in(slow, len(kss))
    scored, after_warm_up = kss != UNSCORED, np.arange(len(kss)) >= rules.warm_up
    drowsy = (kss >= rules.drowsy_kss) & after_warm_up
    alert = (kss <= rules.alert_kss) & after_warm_up & scored & active
    scored_spans = spans_of(scored)
    departed_s = np.empty(0) if departures_s is None else departures_s
    if slow is not None:
        departed_s = departed_s[np.searchsorted(slow.ravel(), departed_s, side="right") % 2 == 0]
    episodes = []
    for first, last in scored_spans.astype(np.int64).tolist():
        scored_until_s = duration_s if last == len(kss) else last
        for start, end in _drowsy_stretches(kss, first, last, rules):
            alert[start : int(np.ceil(end + rules.recovery))] = False
            if not drowsy[start:end].any():
                continue
            counted = drowsy[start:end] & active[start:end]
            onset = start + int((counted if counted.any() else drowsy[start:end]).argmax())
            due_s = onset + rules.in_time + _stopped_s(active[onset:last], rules.in_time)
            episodes.append(
                Episode(
                    start_s=float(start),
                    onset_s=float(onset),
                    end_s=float(end),
                    earliest_s=float(max(start, onset - rules.early)),
                    deadline_s=float(min(due_s, end)),
                    censored=bool(scored_until_s < due_s or not counted.any()),
                    departure_s=min(departed_s[(departed_s >= onset) & (departed_s < end)].tolist(), default=None),
                )
            )
    return GroundTruth(
        episodes=tuple(episodes),
        drowsy=drowsy & active,
        alert=alert,
        alert_spans=spans_of(alert),
        scored_spans=scored_spans,
        active_spans=None if active.all() else spans_of(active),
        knows_departures=departures_s is not None,
    )


def _stopped_s(active: Flags, running_s: float) -> int:
    """For how long a clock that runs only in active seconds stands still before it shows `running_s`."""
    return 0 if active.all() else int(np.count_nonzero(~active & (np.cumsum(active) < running_s)))


def _needs_speed(rules: Scoring) -> str:
    return (
        f"activation_speed_kmh is {rules.activation_speed_kmh:g}, but the drive has no speed; "
        "allowed: generated drives and recordings with a speed channel, or activation_speed_kmh = 0"
    )


def _drowsy_stretches(kss: NDArray[np.int8], first: int, last: int, rules: Scoring) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch from `first` to `last` that is not alert and holds a drowsy second."""
    not_alert = first + joined(spans_of(kss[first:last] > rules.alert_kss), rules.episode_gap)
    for start, end in not_alert.astype(np.int64).tolist():
        if kss[start:end].max() >= rules.drowsy_kss:
            yield start, end
