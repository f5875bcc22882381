"""The strongest detector that reads nothing: alarms at fixed times, learnt from other drivers.

It is scored on all alert time, also that in which the detector could not decide. Where the detector's rate of false
alarms lies between two schedules, some drives get the denser one, so the timer's rate is never above the detector's.
"""

from collections.abc import Hashable, Sequence

import numpy as np

from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from .baselines import GOLDEN
from .metrics import Pool, Scored
from .results import Blind
from .schedules import Cells, Stakes, best_schedules
from .tally import Tally, tally
from .truth import GroundTruth

FOLDS = 6
BLURS_S = (15.0, 120.0, 480.0)  # few drivers need a wide one, or the schedule learns their luck
_PRICES = np.concatenate([[100, 10, 4], np.geomspace(2, 0.1, 17), [0.05, 0.02, 0.002]])  # of a false alarm, in episodes


def best_timer(
    drives: Sequence[GroundTruth], people: Sequence[Hashable], false_alarms_per_hour: float, rules: Scoring
) -> Blind:
    """What the best blind schedule scores with at most this rate of false alarms. `people` are the drives' drivers.

    Each drive gets a schedule that was fitted without its driver, unless there is only one. Just two numbers are
    chosen on the scored drives: how many alarms the rate allows, and the blur.
    """
    places = {person: place for place, person in enumerate(dict.fromkeys(people))}
    folds = [places[person] % FOLDS for person in people]
    cells = Cells.covering(drives, rules)
    stakes = [
        Stakes.of([drive for drive, own in zip(drives, folds, strict=True) if own == fold], cells)
        for fold in range(max(folds) + 1)
    ]
    allowed = round(false_alarms_per_hour * sum(np.count_nonzero(each.alert) for each in drives) / 3600, 6)
    ladders = _ladders(stakes, cells)
    choices = [_affordable(ladder, stakes, allowed) for ladder in ladders]
    blur = max(range(len(ladders)), key=lambda index: choices[index][1])
    rung = choices[blur][0]
    sparse, dense = ([cells.alarms(each) for each in ladders[blur, :, at]] for at in (rung, rung + 1))
    tallies = _mixed(drives, [(sparse[fold], dense[fold]) for fold in folds], allowed, rules)
    return Blind(
        metrics=Pool([Scored(0, each) for each in tallies]).metrics(),
        fitted_on="other drivers" if len(places) > 1 else "these drives",
    )


def _ladders(stakes: Sequence[Stakes], cells: Cells) -> Flags:
    """By blur and fold, schedules from no alarm at all to as many as can be, fitted on the other folds.

    The densest comes twice, so that every rung that can be chosen has a next.
    """
    others = [[each for each in stakes if each is not own] or [own] for own in stakes]
    fitted = best_schedules([(each, blur_s) for blur_s in BLURS_S for each in others], _PRICES, cells)
    ladders = np.pad(fitted, ((0, 0), (1, 2), (0, 0)))
    ladders[:, -2:] = np.arange(cells.count) % (cells.in_an_alarm + cells.between_alarms) < cells.in_an_alarm
    return ladders.reshape(len(BLURS_S), len(stakes), -1, cells.count)


def _affordable(ladder: Flags, stakes: Sequence[Stakes], allowed: float) -> tuple[int, float]:
    """The last rung within the allowed false alarms, and the episodes in time if the rest are spent on the next."""
    in_time, false_alarms = np.sum([own.outcome(each) for own, each in zip(stakes, ladder, strict=True)], axis=0)
    rung = int(np.flatnonzero(false_alarms[:-1] <= allowed)[-1])
    return rung, float(np.interp(allowed, false_alarms[rung : rung + 2], in_time[rung : rung + 2]))


def _mixed(
    drives: Sequence[GroundTruth], alarms: Sequence[tuple[Floats, Floats]], allowed: float, rules: Scoring
) -> list[Tally]:
    """Each drive with the sparser of its two schedules, but for as many as the false alarms allow, picked blindly."""
    tallies = [tally(drive, sparse, rules) for drive, (sparse, _) in zip(drives, alarms, strict=True)]
    left = allowed - sum(each.false_alarms for each in tallies)
    for index in np.argsort(np.arange(len(drives)) * GOLDEN % 1).tolist():
        denser = tally(drives[index], alarms[index][1], rules)
        left -= denser.false_alarms - tallies[index].false_alarms
        if left < 0:
            break
        tallies[index] = denser
    return tallies
