"""Metrics pooled over drives, and their intervals from resampling drivers."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Floats
from ...scenarios.metrics import METRICS, Totals
from .tally import Tally

Metrics = dict[str, int | float | None]
Interval = tuple[float | None, float | None]  # a latency's upper end is None where it is a miss

RESAMPLES = 2000
CONFIDENCE = 0.95
EPISODE_SHARES = {  # each is one count over another
    "in_time_rate": ("in_time", "episodes"),
    "warned_before_departure_rate": ("warned_before_departure", "episodes_with_departure"),
}
_SCORE_BINS = 256  # for the AUC's interval only; the AUC itself is exact
_SUMS = [each.name for each in fields(Totals) if each.name not in ("auc", "latency_s")]


@dataclass(frozen=True, eq=False)
class Scored:
    """One drive, as far as metrics go."""

    person: Hashable  # drives of one person are resampled together
    tally: Tally | None  # None without a true KSS
    duration_s: float = 0.0
    lost_share: float | None = None
    drowsy_scores: Floats | None = None
    alert_scores: Floats | None = None

    def sums(self) -> dict[str, float]:
        """What this drive adds to the totals. The tally's counts go by their own names."""
        sums: dict[str, float] = {}
        if self.lost_share is not None:
            sums |= {"lost_s": self.lost_share * self.duration_s, "signal_s": self.duration_s}
        if self.tally:
            episodes = self.tally.episodes
            sums |= vars(self.tally) | {
                "episodes": len(episodes),
                "detected": sum(each.latency_s is not None for each in episodes),
                "in_time": sum(each.in_time for each in episodes),
                "departed": sum(each.departure_s is not None for each in episodes),
                "before_departure": sum(each.before_departure for each in episodes),
            }
        return sums


class Pool:
    """Drives summed by person, so that any weighting of the people is one matrix product."""

    def __init__(self, drives: Sequence[Scored]) -> None:
        self._drives = drives
        self.people = {person: index for index, person in enumerate(dict.fromkeys(each.person for each in drives))}
        self._sums = np.zeros((len(self.people), len(_SUMS)))
        latencies = []
        for drive in drives:
            person, sums = self.people[drive.person], drive.sums()
            self._sums[person] += [sums.get(name, 0) for name in _SUMS]
            for episode in drive.tally.episodes if drive.tally else ():
                latencies.append((np.inf if episode.latency_s is None else episode.latency_s, person))
        self._latencies_s, owners = np.reshape(sorted(latencies), (-1, 2)).T
        self._owners = owners.astype(np.int64)

    def metrics(self) -> Metrics:
        """Every metric, with None for one that is undefined."""
        values = self.weighed(np.ones((1, len(self.people))), np.array([auc(*self._scores(self._drives))]))
        has_truth = any(drive.tally for drive in self._drives)
        metrics: Metrics = {}
        for name, metric in METRICS.items():
            value = finite(values[name][0]) if has_truth or metric.needs == "signals" else None
            metrics[name] = round(value) if value is not None and metric.unit == "count" else value
        return metrics

    def weighed(self, weights: Floats, aucs: Floats | None = None) -> dict[str, Floats]:
        """Every metric for each row of weights. NaN where undefined; a latency that is a miss is infinite."""
        sums = dict(zip(_SUMS, (weights @ self._sums).T, strict=True))
        reached = np.cumsum(weights[:, self._owners], axis=1)
        latencies_s = np.append(self._latencies_s, np.nan)

        def latency_s(share: float) -> Floats:
            rank = (reached < share * sums["episodes"][:, None] - 1e-9).sum(axis=1)
            return np.where(sums["episodes"] > 0, latencies_s[rank], np.nan)

        totals = Totals(**sums, latency_s=latency_s, auc=np.full(len(weights), np.nan) if aucs is None else aucs)
        with np.errstate(divide="ignore", invalid="ignore"):
            return {name: metric.compute(totals) for name, metric in METRICS.items()}

    def resamples(self) -> Iterator[Floats]:
        """Batches of weights: how often each person is drawn. Always the same, so that results repeat."""
        count, rng = len(self.people), np.random.default_rng(0)
        batches = min(1 + RESAMPLES * max(count, len(self._owners)) // 500_000, RESAMPLES)
        for batch in np.array_split(np.arange(RESAMPLES), batches):
            yield rng.multinomial(count, np.full(count, 1 / count), len(batch)).astype(np.float64)

    def intervals(self) -> dict[str, Interval]:
        """95% intervals, for the metrics that are defined and if there are two people or more."""
        if len(self.people) < 2:
            return {}
        point, bins = self.metrics(), self._score_bins()
        batches = [self.weighed(weights, _binned_auc(weights, bins)) for weights in self.resamples()]
        ends = {
            name: percentiles(np.concatenate([batch[name] for batch in batches]))
            for name, metric in METRICS.items()
            if not metric.is_total and point[name] is not None
        }
        for name, (low, high) in _independent_intervals(point).items():
            ends[name] = min(ends[name][0], low), max(ends[name][1], high)
        return {name: (finite(low), finite(high)) for name, (low, high) in ends.items()}

    @staticmethod
    def _scores(drives: Sequence[Scored]) -> tuple[Floats, Floats]:
        none = np.empty(0)
        return (
            np.concatenate([none, *(each.drowsy_scores for each in drives if each.drowsy_scores is not None)]),
            np.concatenate([none, *(each.alert_scores for each in drives if each.alert_scores is not None)]),
        )

    def _score_bins(self) -> Floats:
        """For drowsy and for alert seconds: how many each person has in each bin of the score."""
        ordered = np.sort(np.concatenate(self._scores(self._drives)))
        edges = np.unique(ordered[:: len(ordered) // _SCORE_BINS + 1])
        bins = np.zeros((2, len(self.people), len(edges) + 1))
        for drive in self._drives:
            for counts, scores in zip(bins, self._scores([drive]), strict=True):
                counts[self.people[drive.person]] += np.diff(
                    np.searchsorted(np.sort(scores), edges, "right"), prepend=0, append=len(scores)
                )
        return bins


def auc(drowsy: NDArray[np.floating], alert: NDArray[np.floating]) -> float:
    """The chance that a drowsy second scores above an alert one, with ties counted as half."""
    if not (len(drowsy) and len(alert)):
        return np.nan
    alert, drowsy = np.sort(alert), np.sort(drowsy)
    below = np.searchsorted(alert, drowsy, "left").sum() + np.searchsorted(alert, drowsy, "right").sum()
    return float(below / (2 * len(drowsy) * len(alert)))


def percentiles(values: Floats, confidence: float = CONFIDENCE) -> tuple[float, float]:
    values = np.sort(values[~np.isnan(values)])
    tail = int((1 - confidence) / 2 * len(values))
    return (float(values[tail]), float(values[-1 - tail])) if len(values) else (np.nan, np.nan)


def finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _binned_auc(weights: Floats, bins: Floats) -> Floats:
    drowsy, alert = weights @ bins
    with np.errstate(invalid="ignore"):
        area: Floats = (drowsy * (alert.cumsum(axis=1) - alert / 2)).sum(axis=1) / (
            drowsy.sum(axis=1) * alert.sum(axis=1)
        )
    return area


def _independent_intervals(point: Metrics) -> dict[str, tuple[float, float]]:
    """Exact binomial and Poisson intervals. Resampling alone is sure of "no false alarms" after a quiet hour."""
    from scipy.special import betaincinv, gammaincinv

    tail, ends = (1 - CONFIDENCE) / 2, {}
    for name, (part, whole) in EPISODE_SHARES.items():
        if total := point[whole]:
            hits = point[part] or 0
            low = betaincinv(hits, total - hits + 1, tail) if hits else 0.0
            ends[name] = low, betaincinv(hits + 1, total - hits, 1 - tail) if hits < total else 1.0
    if hours := point["alert_hours"]:
        count = point["false_alarms"] or 0
        low = gammaincinv(count, tail) if count else 0.0
        ends["false_alarms_per_hour"] = low / hours, gammaincinv(count + 1, 1 - tail) / hours
    return ends
