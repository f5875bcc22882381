"""When each row of a table was sampled: by its column of times, or by its place and the rate."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables import IN_ORDER
from .....scenarios.tables.cells import UNIX_TIMES_S, Column, plain, unit_in
from .....scenarios.tables.dates import with_date_column
from .....scenarios.tables.sheets import Sheet
from .....scenarios.tables.times import ClockTimes, is_clock, read_clock
from ..columns import ChosenColumn, unit_error

_COUNTER = r"n_?seq|counter|(seq(uence)?|(sample|frame|packet)s?)(_?(no|nr|num(ber)?|index|idx?|count(er)?))?"
_ROW_INDEX = r"index(_level_0)?"  # as pandas saves it: it skips rows that were dropped, but may also start again
_SHIMMER_HOST_CLOCK = r"(\w+_)?system_timestamp(_cal)?"


def stamped_times(sheet: Sheet, column: Column, choice: ChosenColumn) -> ClockTimes:
    if is_clock(column):
        times = read_clock(column, sheet.units[choice.index])
    elif choice.unit is None:
        raise unit_error(sheet.path, "time", column.heading, "names no unit of time")
    else:
        time_s = choice.unit.convert(column.numbers())
        column.require(~np.isnan(time_s), "a time in every row")
        times = ClockTimes(time_s, "utc") if _is_unix(time_s[0]) else _on_host_clock(sheet, column, time_s)
    column.require(np.diff(times.time_s, prepend=times.time_s[0]) >= 0, IN_ORDER)
    return with_date_column(sheet, column, times)


def _is_unix(time_s: float) -> bool:
    return UNIX_TIMES_S[0] < time_s < UNIX_TIMES_S[1]


def _on_host_clock(sheet: Sheet, column: Column, time_s: Floats) -> ClockTimes:
    """A Shimmer counts evenly from when it was switched on. The computer's stamps jitter, but have the date."""
    for index, heading in enumerate(sheet.headings):
        if unit_in(heading, _SHIMMER_HOST_CLOCK, ()) is not None and plain(column.heading).endswith("_cal"):
            with suppress(InputError):
                ahead_s = np.median(sheet.beside(column, index).numbers() / 1000 - time_s)
                if _is_unix(time_s[0] + ahead_s):
                    return ClockTimes(time_s + ahead_s, "utc")
    return ClockTimes(time_s, "elapsed")


def sample_numbers(sheet: Sheet, column: Column) -> Floats:
    """Which sample each row is, in a file without times. An empty line is a lost one, unless every other is empty."""
    for index, heading in enumerate(sheet.headings):
        is_index = re.fullmatch(_ROW_INDEX, plain(heading)) and sheet.frame[index].is_monotonic_increasing
        is_counter = is_index or re.fullmatch(_COUNTER, plain(heading))
        if is_counter and (counted := _by_counter(sheet.beside(column, index))) is not None:
            return counted
    lines = column.cells.index.to_numpy()
    filled = sheet.frame.index[sheet.frame.notna().any(axis=1)].to_numpy()
    double_spaced = len(filled) > 1 and np.diff(filled).min() > 1
    return np.asarray(np.searchsorted(filled, lines) if double_spaced else lines - filled[0], dtype=np.float64)


def _by_counter(counter: Column) -> Floats | None:
    """Which sample each row is, by a counter that may wrap round. None if the column counts no samples."""
    try:
        counts = counter.numbers()
    except InputError:
        return None
    steps = np.diff(counts)
    if not len(steps) or np.median(steps) != 1:
        return None
    turn = 2 ** np.ceil(np.log2(max(counts.max(), 1) + 1))
    wraps = np.count_nonzero(steps == -np.ptp(counts))
    is_decimal = np.log10(np.ptp(counts) + 1) % 1 == 0  # as from 0 to 999
    if wraps > 1 or (wraps and is_decimal):  # it is seen to wrap, so after a loss it may be anywhere
        steps = np.where(steps < 0, steps + np.ptp(counts) + 1, steps)
    elif counts.max() > 0.9 * turn:
        steps = np.where(steps < -turn / 2, steps + turn, steps)
    replace(counter, cells=counter.cells.iloc[1:]).require(steps >= 0, "a counter that never runs backwards")
    return np.append(0, np.cumsum(steps))
