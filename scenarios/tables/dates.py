"""A column of dates beside a table's times. It completes times of day, and shows rows that are of another drive."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .cells import DAY_S, UNIX_TIMES_S, Column, unit_in
from .sheets import Sheet
from .times import ClockTimes, are_minutes, moments_in

_HEADING = r"((session|drive|test|recording|start)_)?date|datum"
_SPREADSHEET_1970 = 25_569  # the number that spreadsheets give its first day
_STOPWATCH_STARTS_BY_S = 3600


def with_date_column(sheet: Sheet, column: Column, times: ClockTimes) -> ClockTimes:
    """The times of `column`, with what a column `date` says of them, if there is a sound one."""
    places = [index for index, heading in enumerate(sheet.headings) if unit_in(heading, _HEADING, ()) is not None]
    if not places or times.clock in ("local", "utc"):
        return times
    dates = sheet.beside(column, places[0])
    readings_s = _midnights_s(dates)
    if not readings_s:
        return times
    later_days = (readings_s[0] - readings_s[0][0]) / DAY_S
    may_be_stopwatch = times.clock != "day" and times.time_s[0] < _STOPWATCH_STARTS_BY_S
    if times.clock == "elapsed" or may_be_stopwatch:
        is_same_drive = np.abs(later_days) <= 1 + (times.time_s - np.fmin.reduce(times.time_s)) // DAY_S
    else:  # a row past midnight may keep the date on which the drive, or its alarm, began
        is_same_drive = (later_days >= 0) & (later_days <= times.time_s // DAY_S)
    dates.require(is_same_drive | np.isnan(times.time_s), "the date of the rows above, as a file is one drive")
    dates_s = tuple(float(each[0]) for each in readings_s)
    if times.clock == "elapsed" or may_be_stopwatch or _may_count_minutes(times):
        return replace(times, dates_s=dates_s)
    swapped_s = dates_s[1] + times.time_s[0] if len(dates_s) > 1 else None
    return ClockTimes(times.time_s + dates_s[0], "utc" if times.is_day_in_utc else "local", swapped_first_s=swapped_s)


def are_days_apart(dates_s: tuple[float, ...], others_s: tuple[float, ...]) -> bool:
    """Whether no reading of one date is that of the other, or a day from it, as midnight or a time zone may make it."""
    return min((abs(each // DAY_S - other // DAY_S) for each in dates_s for other in others_s), default=0) > 1


def _may_count_minutes(times: ClockTimes) -> bool:
    return times.may_be_minutes and are_minutes(times.time_s, None) is not False


def _midnights_s(dates: Column) -> list[NDArray[np.float64]]:
    """The start of each row's day, in each order of day and month that the column allows. Empty if it is blanked."""
    rows, cells = dates.cells.ffill().bfill().factorize()
    if not len(cells):
        return []
    text = cells.to_series().astype("string").str.strip()
    if all(re.fullmatch(r"\d{5}(\.\d+)?", each) for each in text):
        readings_s = [(text.astype(float).to_numpy() // 1 - _SPREADSHEET_1970) * DAY_S]
    else:
        text = text.str.replace(r"^(\d{4})(\d\d)(\d\d)(\.0)?$", r"\1-\2-\3", regex=True)
        readings_s = moments_in(text.str.replace(r"[ T]\d+:.*", "", regex=True) + " 00:00:00")
    sound_s = [each for each in readings_s if UNIX_TIMES_S[0] < each[0] < UNIX_TIMES_S[1]]
    return [np.nan_to_num(each, nan=each[0])[rows] for each in sound_s]
