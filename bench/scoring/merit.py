"""One figure to rank detectors by, and which gaps in it chance does not explain."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import Scoring
from .differences import FEWEST_DRIVERS, pool_of
from .drive_results import DriveResult

_LONGEST_REACH = 6  # standard errors; much further, the normal distribution rounds to 1


@dataclass(frozen=True, kw_only=True)
class Gap:
    """The merit of one variant less that of another, on the same drives."""

    size: float
    interval: tuple[float, float] | None  # None with too few drivers
    is_beyond_chance: bool


def merit(metrics: Mapping[str, Floats], rules: Scoring) -> Floats:
    """The share of episodes warned in time, less the share that the false alarms would hit blindly.

    A warning is in time within a window. So each false alarm covers a window's length of the time, and its own.
    """
    window_h = (rules.early + rules.in_time) / 3600
    blind = metrics["false_alarms_per_hour"] * window_h + metrics["alarm_share_of_alert_time"]
    net: Floats = np.nan_to_num(metrics["in_time_rate"]) - np.nan_to_num(blind)
    return net


class Merits:
    """Of variants on the same drives. Each resample draws the same drivers for all variants and worlds."""

    def __init__(self, drives: Mapping[str, Sequence[DriveResult]], rules: Scoring, worst_world: bool) -> None:
        """With `worst_world`, a variant has its merit in the world in which that is lowest."""
        self._counts = {label: _counts_by_person(own) for label, own in drives.items()}
        everyone = pool_of(drive for drive in next(iter(drives.values())) if drive.tally)
        self._people = everyone.people
        # How often each driver counts: once in the first row, and as drawn in each later row, which is a resample.
        weights = np.concatenate([np.ones((1, len(self._people))), *everyone.resamples()])
        self._merits: dict[str, Floats] = {}  # for each row of the weights
        self.worst_worlds: dict[str, str | None] = {}
        for label, own in drives.items():
            by_world = defaultdict(list)
            for drive in own:
                if drive.tally:
                    by_world[drive.world if worst_world else None].append(drive)
            merits = {world: self._resampled(part, weights, rules) for world, part in by_world.items()}
            self._merits[label] = np.min(list(merits.values()), axis=0)
            self.worst_worlds[label] = min(merits, key=lambda world: merits[world][0])

    def __getitem__(self, label: str) -> float:
        return round(float(self._merits[label][0]), 9)

    def gaps(self, confidence: float) -> dict[tuple[str, str], Gap]:
        """For each pair, either way round. All the intervals hold together with this confidence."""
        pairs, drivers = list(combinations(self._merits, 2)), len(self._people)
        if not pairs:
            return {}
        leads = np.array([self._merits[one] - self._merits[other] for one, other in pairs])
        sizes, resampled = leads[:, 0], leads[:, 1:]
        half_widths = _joint_half_widths(sizes, resampled, drivers, confidence)
        gaps = {}
        for (one, other), size, half in zip(pairs, sizes.round(9).tolist(), half_widths.tolist(), strict=True):
            is_beyond_chance = abs(size) > half and self._drivers_who_differ(one, other) >= FEWEST_DRIVERS
            for pair, signed in (((one, other), size), ((other, one), -size)):
                interval = (signed - half, signed + half) if drivers >= FEWEST_DRIVERS else None
                gaps[pair] = Gap(size=signed, interval=interval, is_beyond_chance=is_beyond_chance)
        return gaps

    def _drivers_who_differ(self, one: str, other: str) -> int:
        return sum(counts != self._counts[other][person] for person, counts in self._counts[one].items())

    def _resampled(self, drives: Sequence[DriveResult], weights: Floats, rules: Scoring) -> Floats:
        pool = pool_of(drives)
        own = weights[:, [self._people[person] for person in pool.people]]
        batches = np.array_split(own, 8)  # to save memory
        return np.concatenate([merit(pool.weighed(batch), rules) for batch in batches])


def _joint_half_widths(sizes: Floats, resampled: Floats, drivers: int, confidence: float) -> Floats:
    """Of intervals around these gaps that all hold together. `resampled` has a row for each gap.

    All reach equally many standard errors: as many as the gap that strays furthest stays within in most resamples.
    Resampling takes the spread of these drivers for that of all, so that reach is widened from normal to Student's.
    """
    from scipy.special import stdtrit

    errors = resampled.std(axis=1) + 1e-12
    furthest = np.max(np.abs(resampled - sizes[:, None]) / errors[:, None], axis=0)
    normal_reach = min(np.quantile(furthest, confidence), _LONGEST_REACH)
    freedom = max(drivers - 1, 1)
    student_reach = stdtrit(freedom, NormalDist().cdf(normal_reach))
    half_widths: Floats = errors * np.sqrt(drivers / freedom) * student_reach
    return half_widths


def _counts_by_person(drives: Sequence[DriveResult]) -> dict[Hashable, list[tuple[float | None, float | None]]]:
    """The timely warnings and the false alarms of each drive."""
    counts: dict[Hashable, list[tuple[float | None, float | None]]] = defaultdict(list)
    for drive in drives:
        counts[drive.person].append((drive.metrics["in_time"], drive.metrics["false_alarms"]))
    return counts
