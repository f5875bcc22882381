"""The alarm schedules that warn of the most episodes in time, for each price of a false alarm.

Time after the warm-up is cut into cells. An alarm covers whole cells, up to the length that still counts as one false
alarm, and keeps far enough from the next not to be joined with it. Dynamic programming then finds the best schedule.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from .spans import joined, spans_of
from .truth import GroundTruth

CELL_S, MOST_CELLS = 30, 480  # over four hours, the cells grow
_LEAST_GAIN = 1e-4  # in episodes: an alarm that is worth less is not raised


@dataclass(frozen=True)
class Cells:
    rules: Scoring
    count: int
    length_s: float

    @classmethod
    def covering(cls, drives: Sequence[GroundTruth], rules: Scoring) -> Self:
        scored_s = max(max(len(each.alert) for each in drives) - rules.warm_up, 1)
        length_s = CELL_S * math.ceil(scored_s / CELL_S / MOST_CELLS)
        return cls(rules=rules, count=math.ceil(scored_s / length_s), length_s=length_s)

    @property
    def in_an_alarm(self) -> int:
        return max(int(self.rules.false_alarm_span // self.length_s), 1)

    @property
    def between_alarms(self) -> int:
        return max(math.ceil(self.rules.alarm_gap / self.length_s), 1)

    def touched_by(self, spans: Floats) -> NDArray[np.int64]:
        """Rows of the first and the last cell of each span."""
        edges = (spans - self.rules.warm_up) / self.length_s
        first = np.floor(edges[:, 0])
        ends = np.column_stack([first, np.maximum(np.ceil(edges[:, 1]) - 1, first)])
        return np.array(np.clip(ends, 0, self.count - 1), dtype=np.int64)

    def alarms(self, schedule: Flags) -> Floats:
        """Rows of start and end in seconds, for a flag in each cell."""
        starts_s, ends_s = (self.rules.warm_up + spans_of(schedule) * self.length_s).T
        return np.column_stack([starts_s, np.minimum(ends_s, starts_s + self.rules.false_alarm_span)])


@dataclass(frozen=True, eq=False)
class Stakes:
    """What alarms can win and lose on some drives, as rows of a first and a last cell."""

    chances: NDArray[np.int64]  # for each episode, when a warning is in time
    risks: NDArray[np.int64]  # for each stretch of alert time

    @classmethod
    def of(cls, drives: Sequence[GroundTruth], cells: Cells) -> Self:
        chances_s = [(each.earliest_s, each.deadline_s) for d in drives for each in d.episodes if not each.censored]
        risks_s = np.concatenate([joined(each.alert_spans, cells.rules.alarm_gap) for each in drives])
        return cls(chances=cells.touched_by(np.reshape(chances_s, (-1, 2))), risks=cells.touched_by(risks_s))

    def outcome(self, schedules: Flags) -> Floats:
        """The episodes in time, and the false alarms, of each row of `schedules`."""
        before = np.pad(schedules, ((0, 0), (1, 0)))
        cells_on, alarms_begun = before.cumsum(axis=1), (before[:, 1:] & ~before[:, :-1]).cumsum(axis=1)
        in_time = cells_on[:, self.chances[:, 1] + 1] > cells_on[:, self.chances[:, 0]]
        first, last = self.risks.T
        false_alarms = schedules[:, first] + alarms_begun[:, last] - alarms_begun[:, first]
        return np.array([in_time.sum(axis=1), false_alarms.sum(axis=1)], dtype=np.float64)


def best_schedules(fits: Sequence[tuple[Sequence[Stakes], float]], prices: Floats, cells: Cells) -> Flags:
    """By fit, price and cell, whether the alarm is on. A price is what a false alarm costs, in episodes.

    A fit is some stakes and a blur: the SD in seconds by which each drive is taken to stand for earlier and later ones.
    """
    chances = _by_start_and_length([[each.chances for each in stakes] for stakes, _ in fits], cells.count)
    opened, closed, risked, passed = np.zeros((4, cells.count, len(fits), 1))
    for fit, (stakes, blur_s) in enumerate(fits):
        blur = _blur(cells.count, blur_s / cells.length_s)
        chances[fit] = blur @ chances[fit]
        ends = np.add.outer(np.arange(cells.count), np.arange(1, chances.shape[2] + 1))
        opened[:, fit, 0] = chances[fit].sum(axis=1).cumsum()
        closed[:, fit, 0] = np.bincount(ends.ravel(), chances[fit].ravel())[: cells.count].cumsum()
        first, last = np.concatenate([each.risks for each in stakes]).T
        # Alert time that is cut off by the warm-up or the longest drive's end is so for others too: no blur there.
        later = blur @ np.bincount(first[first > 0], minlength=cells.count)
        risked[:, fit, 0] = np.count_nonzero(first == 0) + later.cumsum()
        passed[1:, fit, 0] = (blur @ np.bincount(last[last < cells.count - 1], minlength=cells.count)).cumsum()[:-1]
    on_ending, on_starting = opened - prices * risked - _LEAST_GAIN, prices * passed - closed
    return _optimise(on_starting, on_ending, _still_open(chances), cells).reshape(len(fits), len(prices), -1)


def _by_start_and_length(fits: Sequence[Sequence[NDArray[np.int64]]], count: int) -> Floats:
    """For each fit, how many chances open in each cell and last for each number of further cells."""
    rows = [np.concatenate(each) for each in fits]
    table = np.zeros((len(fits), count, 1 + max(np.diff(each).max(initial=0) for each in rows)))
    for counts, (first, last) in zip(table, (each.T for each in rows), strict=True):
        np.add.at(counts, (first, last - first), 1)
    return table


def _blur(count: int, sd_cells: float) -> Floats:
    """The matrix that spreads each cell's count over its neighbours, and loses none."""
    kernel = np.exp(-0.5 * np.minimum(np.arange(count) / sd_cells, 10) ** 2)
    weights: Floats = kernel[np.abs(np.subtract.outer(np.arange(count), np.arange(count)))]
    weights /= weights.sum(axis=0)
    return weights


def _still_open(chances: Floats) -> Floats:
    """By cell, lag and fit: the chances that are open both in that cell and `lag` cells earlier."""
    fits, count, lengths = chances.shape
    lasting = chances[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
    by_age = np.zeros((count, lengths + 1, fits))
    for age in range(min(lengths, count)):
        by_age[age:, age] = lasting[:, : count - age, age].T
    by_lag: Floats = by_age[:, ::-1].cumsum(axis=1)[:, ::-1]
    return by_lag


def _optimise(on_starting: Floats, on_ending: Floats, still_open: Floats, cells: Cells) -> Flags:
    """An alarm is worth its two ends' values, less the chances that the alarm before it has taken already."""
    count, gap, reach = cells.count, cells.between_alarms + 1, still_open.shape[1] - 1
    # The most that a schedule is worth whose last alarm starts in a cell, or has ended by it.
    started, ended = np.zeros((2, *on_ending.shape))
    for cell in range(count):
        earlier = _values_before(ended, still_open, cell, gap, reach)
        started[cell] = on_starting[cell] + earlier.max(axis=0, initial=0)
        ending = on_ending[cell] + started[max(cell + 1 - cells.in_an_alarm, 0) : cell + 1].max(axis=0)
        ended[cell] = np.maximum(ending, ended[cell - 1])

    schedules = np.zeros((*ended.shape[1:], count), dtype=np.bool_)
    until = np.full(ended.shape[1:], count - 1)  # going backwards: the latest cell in which the next alarm may end
    rises = np.diff(ended, axis=0, prepend=0) > 0
    last_rise = np.maximum.accumulate(np.where(rises, np.arange(count)[:, None, None], -1), axis=0)
    while len((going := np.nonzero(until >= 0))[0]):
        fit, price = going
        last = last_rise[until[going], fit, price]
        firsts = np.maximum(last - np.arange(min(cells.in_an_alarm, count))[:, None], 0)
        first = np.take_along_axis(firsts, started[firsts, fit, price].argmax(axis=0)[None], axis=0)[0]
        schedules[going] |= (np.arange(count) >= first[:, None]) & (np.arange(count) <= last[:, None])
        lags = np.arange(gap, max(reach, gap) + 1)[:, None]
        values = ended[np.maximum(first - lags, 0), fit, price] - still_open[first, np.minimum(lags, reach), fit]
        values[first < lags] = 0
        until[going] = np.where((last >= 0) & (values.max(axis=0) > 0), first - gap - values.argmax(axis=0), -1)
    return schedules


def _values_before(ended: Floats, still_open: Floats, cell: int, gap: int, reach: int) -> Floats:
    """What the alarms before one that starts in `cell` add to it, for each cell by which they may have ended."""
    lags = np.arange(gap, min(max(reach, gap), cell) + 1)
    values: Floats = ended[cell - lags] - still_open[cell, np.minimum(lags, reach), :, None]
    return values
