"""Metrics pooled over drives, and their intervals from resampling drivers."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ...pipeline.detector import STATES, State
from ...pipeline.signals import Flags, Floats
from ...scenarios.metrics import METRICS, StateTotals, Totals
from .states import ClosureTally
from .tally import Tally
from .truth import GroundTruth

Metrics = dict[str, int | float | None]
Interval = tuple[float | None, float | None]  # a latency's upper end is None where it is a miss

RESAMPLES = 2000
CONFIDENCE = 0.95
SHARES = {  # each is one count over another
    "in_time_rate": ("in_time", "episodes"),
    "warned_before_departure_rate": ("warned_before_departure", "episodes_with_departure"),
    **{f"{state}_detected_rate": (f"{state}_detected", f"{state}_closures") for state in STATES},
    "microsleep_alarmed_rate": ("microsleep_alarmed", "microsleep_closures"),
}
HOURLY_RATES = {  # each is a count over hours
    "false_alarms_per_hour": ("false_alarms", "alert_hours"),
    **{f"{state}_false_per_hour": (f"{state}_false_events", "closure_hours") for state in STATES},
}
_SCORE_BINS = 256  # for the AUC's interval only; the AUC itself is exact
_SUMS = [each.name for each in fields(Totals) if each.name not in ("auc", "latency_s", "states")]
_STATE_SUMS = [f"{state}_{name}" for state in STATES for name in ("closures", "detected", "false_events")]


@dataclass(frozen=True, eq=False)
class ScoredSeconds:
    """The scores of a drive, by what the driver was. They are picked out at each use, to spare a large run's memory."""

    each_second: Floats | None  # NaN where there was none
    truth: GroundTruth

    def drowsy(self) -> Floats:
        return self._within(self.truth.drowsy)

    def alert(self) -> Floats:
        return self._within(self.truth.alert)

    def _within(self, seconds: Flags) -> Floats:
        """A second without a score ranks lowest. Leaving it out would reward silence where the detector is unsure."""
        lowest = np.full(np.count_nonzero(seconds), -np.inf)
        return lowest if self.each_second is None else np.fmax(lowest, self.each_second[seconds])


@dataclass(frozen=True, eq=False)
class Scored:
    """One drive, as far as metrics go."""

    person: Hashable  # drives of one person are resampled together
    tally: Tally | None  # None without a true KSS
    duration_s: float = 0.0
    lost_share: float | None = None
    scores: ScoredSeconds | None = None  # None if the subject gives no scores
    closures: ClosureTally | None = None  # None where they are not known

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
        if self.closures:
            sums["closure_s"] = self.closures.scored_s
            sums["alarmed"], sums["alarmed_by_chance"] = self.closures.alarmed, self.closures.alarmed_by_chance
            for state, own in self.closures.states.items():
                sums[f"{state}_closures"] = own.closures
                sums[f"{state}_detected"] = len(own.latencies_s)
                sums[f"{state}_false_events"] = len(own.false_events)
        return sums

    def latencies_s(self, state: State | None) -> list[float]:
        """Of the closures that were detected as this state, or with None of the episodes that were."""
        if state:
            return self.closures.states[state].latencies_s if self.closures else []
        return [each.latency_s for each in self.tally.episodes if each.latency_s is not None] if self.tally else []


class _Latencies:
    """Those of all that was detected, in order, each with the place of its person."""

    def __init__(self, owned: Iterable[tuple[float, int]]) -> None:
        latencies_s, owners = np.reshape(sorted(owned), (-1, 2)).T
        self._latencies_s, self.owners = np.append(latencies_s, np.inf), owners.astype(np.int64)

    def quantiles(self, weights: Floats, cases: Floats) -> Callable[[float], Floats]:
        """`cases` is how many there were to detect, for each row of weights. Those that were missed come last."""
        reached = np.cumsum(weights[:, self.owners], axis=1)

        def latency_s(share: float) -> Floats:
            rank = (reached < share * cases[:, None] - 1e-9).sum(axis=1)
            return np.where(cases > 0, self._latencies_s[rank], np.nan)

        return latency_s


class Pool:
    """Drives summed by person, so that any weighting of the people is one matrix product."""

    def __init__(self, drives: Sequence[Scored]) -> None:
        self._drives = drives
        self.people = {person: index for index, person in enumerate(dict.fromkeys(each.person for each in drives))}
        self._sums = np.zeros((len(self.people), len(_SUMS) + len(_STATE_SUMS)))
        for drive in drives:
            sums = drive.sums()
            self._sums[self.people[drive.person]] += [sums.get(name, 0) for name in (*_SUMS, *_STATE_SUMS)]
        self._latencies = {
            state: _Latencies((x, self.people[drive.person]) for drive in drives for x in drive.latencies_s(state))
            for state in (None, *STATES)
        }

    def metrics(self) -> Metrics:
        """Every metric, with None for one that is undefined."""
        values = self.weighed(np.ones((1, len(self.people))), np.array([self._auc()]))
        has_truth = any(drive.tally for drive in self._drives)
        metrics: Metrics = {}
        for name, metric in METRICS.items():
            value = finite(values[name][0]) if has_truth or metric.needs == "signals" or metric.is_of_closures else None
            metrics[name] = round(value) if value is not None and metric.unit == "count" else value
        return metrics

    def weighed(self, weights: Floats, aucs: Floats | None = None) -> dict[str, Floats]:
        """Every metric for each row of weights. NaN where undefined; a latency that is a miss is infinite."""
        sums = dict(zip((*_SUMS, *_STATE_SUMS), (weights @ self._sums).T, strict=True))
        undefined = np.full(len(weights), np.nan)
        totals = Totals(
            **{name: sums[name] for name in _SUMS},
            states={state: self._state_totals(state, sums, weights) for state in STATES},
            latency_s=self._latencies[None].quantiles(weights, sums["episodes"]),
            auc=undefined if aucs is None else aucs,
        )
        knows_closures = any(drive.closures for drive in self._drives)
        with np.errstate(divide="ignore", invalid="ignore"):
            return {
                name: metric.compute(totals) if knows_closures or not metric.is_of_closures else undefined
                for name, metric in METRICS.items()
            }

    def _state_totals(self, state: State, sums: Mapping[str, Floats], weights: Floats) -> StateTotals:
        return StateTotals(
            closures=sums[f"{state}_closures"],
            detected=sums[f"{state}_detected"],
            false_events=sums[f"{state}_false_events"],
            latency_s=self._latencies[state].quantiles(weights, sums[f"{state}_closures"]),
        )

    def resamples(self) -> Iterator[Floats]:
        """Batches of weights: how often each person is drawn. Always the same, so that results repeat."""
        count, rng = len(self.people), np.random.default_rng(0)
        latencies = sum(len(each.owners) for each in self._latencies.values())
        batches = min(1 + RESAMPLES * max(count, latencies) // 500_000, RESAMPLES)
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

    def _auc(self) -> float:
        scores = [each.scores for each in self._drives if each.scores]
        return _auc_in_parts((each.drowsy() for each in scores), _ordered(each.alert() for each in scores))

    def _score_bins(self) -> Floats:
        """For drowsy and for alert seconds: how many each person has in each bin of the score."""
        owned = [(self.people[each.person], each.scores) for each in self._drives if each.scores]
        ordered = _ordered(part for _, scores in owned for part in (scores.drowsy(), scores.alert()))
        edges = np.unique(ordered[:: len(ordered) // _SCORE_BINS + 1])
        bins = np.zeros((2, len(self.people), len(edges) + 1))
        for person, scores in owned:
            for counts, part in zip(bins, (scores.drowsy(), scores.alert()), strict=True):
                counts[person] += np.diff(np.searchsorted(np.sort(part), edges, "right"), prepend=0, append=len(part))
        return bins


def auc(drowsy: NDArray[np.floating], alert: NDArray[np.floating]) -> float:
    """The chance that a drowsy second scores above an alert one, with ties counted as half."""
    return _auc_in_parts([drowsy], np.sort(alert))


def _auc_in_parts(drowsy: Iterable[NDArray[np.floating]], ordered_alert: NDArray[np.floating]) -> float:
    below = pairs = 0
    for part in map(np.sort, drowsy):
        below += int(ordered_alert.searchsorted(part, "left").sum() + ordered_alert.searchsorted(part, "right").sum())
        pairs += len(part) * len(ordered_alert)
    return below / (2 * pairs) if pairs else np.nan


def _ordered(parts: Iterable[Floats]) -> Floats:
    """All their values from low to high, without ever holding them twice."""
    gathered = bytearray()
    for part in parts:
        gathered += part.tobytes()
    values = np.frombuffer(gathered)
    values.sort()
    return values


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
    for name, (part, whole) in SHARES.items():
        if total := point[whole]:
            hits = point[part] or 0
            low = betaincinv(hits, total - hits + 1, tail) if hits else 0.0
            ends[name] = low, betaincinv(hits + 1, total - hits, 1 - tail) if hits < total else 1.0
    for name, (events, time) in HOURLY_RATES.items():
        if hours := point[time]:
            count = point[events] or 0
            low = gammaincinv(count, tail) if count else 0.0
            ends[name] = low / hours, gammaincinv(count + 1, 1 - tail) / hours
    return ends
