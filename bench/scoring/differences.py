"""How much each metric changed between two runs on the same drives, and how sure that is."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...pipeline.detector import State
from ...pipeline.signals import Floats
from ...scenarios.metrics import METRICS, Metric
from .checks import Difference
from .drive_results import DriveResult
from .metrics import Pool, Scored, finite, percentiles
from .tally import EpisodeResult

# The median change of latency, over the episodes that both runs detect. One run alone does not have it.
DELAY = Metric(name="delay_s", label="Delay", unit="seconds", worse="higher", compute=lambda t: t.episodes * np.nan)
# Results keep no scores, so the AUC cannot be resampled from them.
COMPARED = {
    metric.name: metric
    for metric in (*METRICS.values(), DELAY)
    if metric.worse and not metric.is_total and metric.needs != "scores"
}
MISS_S = 1e6  # a latency that turned into a miss has changed by this much, which is longer than any drive
FEWEST_DRIVERS = 6  # fewer all change the same way by chance more than one time in twenty
_STANDARD_ERRORS = 2.8  # a change of this many stands out at 95% confidence in four runs of five


class Pair(NamedTuple):
    """One drive in both runs."""

    old: DriveResult
    new: DriveResult

    @property
    def episodes(self) -> list[tuple[EpisodeResult, EpisodeResult]]:
        if not (self.old.tally and self.new.tally):
            return []
        return list(zip(self.old.tally.episodes, self.new.tally.episodes, strict=False))

    @property
    def latencies_s(self) -> list[tuple[float, float]]:
        """Before and now, of the episodes that both runs detect."""
        return [
            (old.latency_s, new.latency_s)
            for old, new in self.episodes
            if old.latency_s is not None and new.latency_s is not None
        ]

    @property
    def delays_s(self) -> list[float]:
        """How much later each of those is detected now."""
        return [new_s - old_s for old_s, new_s in self.latencies_s]

    @property
    def has_changed(self) -> bool:
        return self.old.alarms != self.new.alarms or self.old.namings != self.new.namings

    @property
    def lacks_truth(self) -> bool:
        """Whether a change cannot be scored: there is no KSS, or states changed and the closures are unknown."""
        return self.new.tally is None or (self.new.closures is None and self.old.namings != self.new.namings)

    def state_delays_s(self, state: State) -> list[float]:
        """How much later each closure that both runs detect as this state is detected now."""
        if not (self.old.closures and self.new.closures):
            return []
        both = zip(self.old.closures.states[state].results, self.new.closures.states[state].results, strict=False)
        latencies_s = ((old.latency_s, new.latency_s) for old, new in both)
        return [round(new_s - old_s, 9) for old_s, new_s in latencies_s if old_s is not None and new_s is not None]

    def change(self, metric: str) -> float:
        return (self.new.metrics[metric] or 0) - (self.old.metrics[metric] or 0)


def pool_of(drives: Iterable[DriveResult]) -> Pool:
    return Pool([_scored(each) for each in drives])


def _scored(drive: DriveResult) -> Scored:
    lost_share = drive.metrics["signal_lost_share"]
    return Scored(drive.person, drive.tally, drive.duration_s or 0, lost_share, closures=drive.closures)


def miss_in_words(change: float) -> str | None:
    """For a change of latency to or from a miss, which is no number."""
    if abs(change) < MISS_S:
        return None
    return "a new miss" if change > 0 else "a miss less"


def worsening(metric: str, change: float) -> float:
    """The change, signed so that more is worse, and without rounding errors."""
    return round(change if COMPARED[metric].worse == "higher" else -change, 9)


def differences(
    pairs: Sequence[Pair], scenario: str | None, metrics: Iterable[str], confidence: float
) -> list[Difference]:
    """Those of these metrics that both runs have. Each resample draws the same drivers for both runs."""
    old, new = pool_of(pair.old for pair in pairs), pool_of(pair.new for pair in pairs)
    owned = sorted((delay_s, new.people[pair.new.person]) for pair in pairs for delay_s in pair.delays_s)
    delays_s, owners = np.reshape(owned, (-1, 2)).T

    def changes(weights: Floats) -> dict[str, Floats]:
        before, after = old.weighed(weights), new.weighed(weights)
        with np.errstate(invalid="ignore"):
            change = {name: np.clip(after[name] - before[name], -MISS_S, MISS_S) for name in after}
        return change | {DELAY.name: _weighted_median(delays_s, weights[:, owners.astype(np.int64)])}

    everyone = np.ones((1, len(new.people)))
    point, before, after = changes(everyone), old.weighed(everyone), new.weighed(everyone)
    batches = [changes(weights) for weights in new.resamples()]
    found = []
    for name in metrics:
        if np.isnan(change := float(point[name][0])):
            continue
        resampled = np.concatenate([batch[name] for batch in batches])
        interval = percentiles(resampled, confidence)
        found.append(
            Difference(
                metric=name,
                scenario=scenario,
                before=finite(before[name][0]) if name in before else None,
                after=finite(after[name][0]) if name in after else None,
                change=change,
                interval=interval,
                drivers_to_settle=_drivers_to_settle(change, interval, float(np.nanstd(resampled)), len(new.people)),
            )
        )
    return found


def _drivers_to_settle(change: float, interval: tuple[float, float], standard_error: float, drivers: int) -> int | None:
    """About how many drivers would tell this change from chance. None if these do, or if nothing changed."""
    low, high = (round(end, 9) for end in interval)
    if not round(change, 9) or (drivers >= FEWEST_DRIVERS and not low <= 0 <= high):
        return None
    return max(math.ceil(drivers * (_STANDARD_ERRORS * standard_error / change) ** 2), drivers + 1, FEWEST_DRIVERS)


def _weighted_median(ordered: Floats, weights: Floats) -> Floats:
    reached, half = np.cumsum(weights, axis=1), weights.sum(axis=1, keepdims=True) / 2
    padded = np.append(ordered, np.nan)
    median: Floats = (padded[(reached < half).sum(axis=1)] + padded[(reached <= half).sum(axis=1)]) / 2
    return median
