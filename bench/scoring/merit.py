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
        weights = np.concatenate([np.ones((1, len(self._people))), *everyone.resamples()])
        self._merits: dict[str, Floats] = {}  # with every driver once, and then in each resample
        self.worst_worlds: dict[str, str | None] = {}
        for label, own in drives.items():
            parts = defaultdict(list)
            for drive in own:
                if drive.tally:
                    parts[drive.world if worst_world else None].append(drive)
            found = {world: self._resampled(part, weights, rules) for world, part in parts.items()}
            self._merits[label] = np.min(list(found.values()), axis=0)
            self.worst_worlds[label] = list(found)[np.argmin([each[0] for each in found.values()])]

    def __getitem__(self, label: str) -> float:
        return round(float(self._merits[label][0]), 9)

    def gaps(self, confidence: float) -> dict[tuple[str, str], Gap]:
        """For each pair, either way round. All the intervals hold together with this confidence."""
        from scipy.special import stdtrit

        pairs, count = list(combinations(self._merits, 2)), len(self._people)
        if not pairs:
            return {}
        sizes, resampled = np.split(np.array([self._merits[one] - self._merits[other] for one, other in pairs]), [1], 1)
        errors = resampled.std(axis=1) + 1e-12
        largest = np.max(np.abs(resampled - sizes) / errors[:, None], axis=0)
        # Resampling takes the spread of these drivers for that of all, so few need a wider interval: Student's.
        level = NormalDist().cdf(min(max(np.quantile(largest, confidence), 0), 6))
        widths = errors * stdtrit(max(count - 1, 1), level) * np.sqrt(count / max(count - 1, 1))
        gaps = {}
        for (one, other), size, width in zip(pairs, sizes[:, 0].round(9).tolist(), widths.tolist(), strict=True):
            differing = sum(counts != self._counts[other][person] for person, counts in self._counts[one].items())
            for pair, signed in (((one, other), size), ((other, one), -size)):
                gaps[pair] = Gap(
                    size=signed,
                    interval=(signed - width, signed + width) if count >= FEWEST_DRIVERS else None,
                    is_beyond_chance=differing >= FEWEST_DRIVERS and abs(size) > width,
                )
        return gaps

    def _resampled(self, drives: Sequence[DriveResult], weights: Floats, rules: Scoring) -> Floats:
        pool = pool_of(drives)
        own = weights[:, [self._people[person] for person in pool.people]]
        return np.concatenate([merit(pool.weighed(batch), rules) for batch in np.array_split(own, 8)])


def _counts_by_person(drives: Sequence[DriveResult]) -> dict[Hashable, list[tuple[float | None, float | None]]]:
    counts: dict[Hashable, list[tuple[float | None, float | None]]] = defaultdict(list)
    for drive in drives:
        counts[drive.person].append((drive.metrics["in_time"], drive.metrics["false_alarms"]))
    return counts
