"""What was going on around an episode or a false alarm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Flags, Floats
from .outcome import Outcome
from .record import Record
from .truth import GroundTruth

LOOK_BACK_S = 60  # a detector answers to what its window holds, so an event can cause an alarm after it has ended


class Moment(Record):
    """A false alarm, or an episode from its onset until a warning would be late.

    The rest is about the minute up to a false alarm's start, or about such a stretch of an episode with the minute
    before it.
    """

    start_s: float
    end_s: float
    events: list[str]  # and faults, by kind
    speed_kmh: float | None = None  # the mean
    bends_deg_per_km: float | None = None  # how far the road turns, left or right


@dataclass(frozen=True, eq=False)
class Surroundings:
    """Of several stretches of one drive. What is not known is NaN."""

    events: dict[str, Flags]
    speeds_kmh: Floats
    bends_deg_per_km: Floats

    @classmethod
    def of(cls, outcome: Outcome, starts_s: Floats, ends_s: Floats) -> Self:
        """Each stretch takes in the minute before it."""
        starts_s = starts_s - LOOK_BACK_S
        spans: dict[str, list[tuple[float, float]]] = {}
        for kind, start_s, end_s in outcome.marks:
            spans.setdefault(kind, []).append((start_s, end_s))
        curvatures = None if outcome.curvatures_per_m is None else np.abs(outcome.curvatures_per_m)
        return cls(
            events={kind: _meets(spans[kind], starts_s, ends_s) for kind in sorted(spans)},
            speeds_kmh=_means(outcome.speeds_kmh, starts_s, ends_s),
            bends_deg_per_km=np.degrees(_means(curvatures, starts_s, ends_s)) * 1000,
        )

    def moments(self, spans: Floats) -> list[Moment]:
        """With a row of start and end for each stretch."""
        return [
            Moment(
                start_s=start_s,
                end_s=end_s,
                events=[kind for kind, met in self.events.items() if met[index]],
                speed_kmh=_rounded(self.speeds_kmh[index]),
                bends_deg_per_km=_rounded(self.bends_deg_per_km[index]),
            )
            for index, (start_s, end_s) in enumerate(spans.tolist())
        ]


def time_to_warn(truth: GroundTruth) -> Floats:
    """For each episode that counts, a row of its onset and of the last moment at which a warning is in time."""
    return np.reshape([(each.onset_s, each.deadline_s) for each in truth.episodes if not each.censored], (-1, 2))


def episode_moments(outcome: Outcome, truth: GroundTruth) -> list[Moment]:
    spans = time_to_warn(truth)
    return Surroundings.of(outcome, spans[:, 0], spans[:, 1]).moments(spans) if len(spans) else []


def false_alarm_moments(outcome: Outcome, spans: Floats) -> list[Moment]:
    return Surroundings.of(outcome, spans[:, 0], spans[:, 0]).moments(spans) if len(spans) else []


def _meets(spans: Sequence[tuple[float, float]], starts_s: Floats, ends_s: Floats) -> Flags:
    """For each stretch, whether one of the spans lies in it, if only in part."""
    begins_s, stops_s = np.sort(spans, axis=0).T
    met: Flags = begins_s.searchsorted(ends_s, "right") > stops_s.searchsorted(starts_s, "right")
    return met


def _means(each_second: NDArray[np.floating] | None, starts_s: Floats, ends_s: Floats) -> Floats:
    """Over each stretch, without the seconds that are NaN."""
    if each_second is None:
        return np.full(len(starts_s), np.nan)
    first, last = np.clip([starts_s, ends_s + 1], 0, len(each_second)).astype(np.int64)
    sums = np.append(0, np.nancumsum(each_second, dtype=np.float64))
    counts = np.append(0, np.cumsum(~np.isnan(each_second)))
    with np.errstate(invalid="ignore"):
        means: Floats = (sums[last] - sums[first]) / (counts[last] - counts[first])
    return means


def _rounded(value: float) -> float | None:
    return round(float(value), 1) if np.isfinite(value) else None
