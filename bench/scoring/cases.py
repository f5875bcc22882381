"""A run as rows in which a detector could fail: its episodes, and slices of its alert time."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from .causes import Condition, Failure
from .moments import Surroundings, time_to_warn
from .outcome import Outcome
from .tally import false_alarm_spans, tally
from .truth import GroundTruth

Labels = NDArray[np.int64]

SLICE_S = 20
SLOW, FAST = Condition(kind="speed", side="under", limit=60), Condition(kind="speed", side="over", limit=100)
STRAIGHT, WINDING = Condition(kind="bends", side="under", limit=10), Condition(kind="bends", side="over", limit=50)
_MOST_REPLAYED = 500  # drives


@dataclass(frozen=True, eq=False)
class RatedDrive:
    place: int  # in the run
    outcome: Outcome
    truth: GroundTruth


@dataclass(frozen=True, kw_only=True, eq=False)
class Cases:
    """Each array has a value for each row. Rows are compared only where they have the same `footing`."""

    failure: Failure
    places: Labels  # of the row's drive
    counts: Floats  # of failures
    exposures: Floats  # episodes, or hours
    footings: Labels
    times: Labels
    conditions: dict[Condition, Flags]


def episode_cases(drives: Sequence[RatedDrive], rules: Scoring) -> Cases:
    """An episode's footing is how easy it is to hit blindly, which takes in its time and how slowly it came on."""
    windows_s = [
        (each.earliest_s, each.deadline_s) for drive in drives for each in drive.truth.episodes if not each.censored
    ]
    spans = [time_to_warn(drive.truth) for drive in drives]
    missed = [not each.in_time for drive in drives for each in tally(drive.truth, drive.outcome.alarms, rules).episodes]
    chances = _blind_chances(np.reshape(windows_s, (-1, 2)), drives)
    steps = np.quantile(chances, np.linspace(0, 1, math.isqrt(len(chances)) // 2, endpoint=False)[1:])
    return Cases(
        failure="misses",
        places=np.repeat([drive.place for drive in drives], [len(each) for each in spans]),
        counts=np.array(missed, dtype=np.float64),
        exposures=np.ones(len(missed)),
        footings=np.searchsorted(steps, chances) + np.searchsorted(steps, chances, "right"),  # a tie stands alone
        times=np.zeros(len(missed), dtype=np.int64),
        conditions=_stacked(
            [_conditions(drive.outcome, own[:, 0], own[:, 1]) for drive, own in zip(drives, spans, strict=True)],
            [len(each) for each in spans],
        ),
    )


def alert_cases(drives: Sequence[RatedDrive], rules: Scoring) -> Cases:
    """A row for each slice of alert time, without failures, and one for each false alarm, without exposure.

    A slice in which alert time begins has a footing of its own, since an alarm that is on already counts there.
    """
    columns, conditions = [], []
    for drive in drives:
        seconds = np.flatnonzero(drive.truth.alert)
        _, first, lengths_s = np.unique(seconds // SLICE_S, return_index=True, return_counts=True)
        alarms_s = false_alarm_spans(drive.truth, drive.outcome.alarms, rules)[:, 0]
        at_s = np.concatenate([seconds[first + lengths_s // 2], alarms_s])
        hours = np.pad(lengths_s / 3600, (0, len(alarms_s)))
        begins = np.isin(at_s // SLICE_S, drive.truth.alert_spans[:, 0] // SLICE_S)
        columns.append([np.full(len(at_s), drive.place), hours, begins, at_s // SLICE_S])
        assert drive.outcome.levels is not None
        nearly_drowsy = drive.outcome.levels[at_s.astype(np.int64)] == rules.alert_kss
        conditions.append(
            _conditions(drive.outcome, at_s, at_s) | {Condition(kind="kss", name=str(rules.alert_kss)): nearly_drowsy}
        )
    places, hours, begins, slices = map(np.concatenate, zip(*columns, strict=True))
    return Cases(
        failure="false_alarms",
        places=places,
        counts=(hours == 0).astype(np.float64),
        exposures=hours,
        footings=begins.astype(np.int64),
        times=slices.astype(np.int64),
        conditions=_stacked(conditions, [len(each[0]) for each in columns]),
    )


def _blind_chances(windows_s: Floats, drives: Sequence[RatedDrive]) -> Floats:
    """For each row of start and end, the share of all drives so long that have an alarm on in it."""
    hits, tries = np.zeros((2, len(windows_s)))
    spread = np.unique(np.random.default_rng(0).permutation(len(drives))[:_MOST_REPLAYED])
    for outcome in (drives[index].outcome for index in spread):
        begun = np.searchsorted(outcome.alarms[:, 0], windows_s[:, 1], "right")
        ended = np.searchsorted(outcome.alarms[:, 1], windows_s[:, 0], "right")
        lasts = outcome.duration_s >= windows_s[:, 1]
        hits += lasts & (begun > ended)
        tries += lasts
    chances: Floats = hits / np.maximum(tries, 1)
    return chances


def _conditions(outcome: Outcome, starts_s: Floats, ends_s: Floats) -> dict[Condition, Flags]:
    around, always = Surroundings.of(outcome, starts_s, ends_s), np.ones(len(starts_s), dtype=np.bool_)
    found = {}
    if outcome.road:
        found[Condition(kind="road", name=outcome.road)] = always
    if outcome.vehicle:
        found[Condition(kind="vehicle", name=outcome.vehicle)] = always
    found |= {Condition(kind="event", name=kind): met for kind, met in around.events.items()}
    for low, high, values in ((SLOW, FAST, around.speeds_kmh), (STRAIGHT, WINDING, around.bends_deg_per_km)):
        found |= {low: np.less(values, low.limit or 0), high: np.greater(values, high.limit or 0)}
    return found


def _stacked(by_drive: Sequence[dict[Condition, Flags]], rows: Sequence[int]) -> dict[Condition, Flags]:
    """Over the rows of all drives. A condition that a drive does not name does not hold in it."""
    ends = np.cumsum(rows)
    stacked: dict[Condition, Flags] = defaultdict(lambda: np.zeros(ends[-1], dtype=np.bool_))
    for own, end, count in zip(by_drive, ends, rows, strict=True):
        for condition, holds in own.items():
            stacked[condition][end - count : end] = holds
    return {condition: holds for condition, holds in stacked.items() if holds.any() and not holds.all()}
