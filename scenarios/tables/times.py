"""Times that are written as a clock or a stopwatch shows them, with or without a date."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .cells import DAY_S, Clock, Column, stripped

SAY_WHICH = (
    "hh:mm:ss; this could be hours and minutes, or minutes and seconds. Or end the heading in (hh:mm) or (mm:ss)"
)

_TIME = r"(?i)^(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(\.\d+)?\s*(?:([ap])\.?m\.?)?$"
_HOURS_FIRST = r"(?i)\b(hh?|hours?):m"
_MINUTES_FIRST = r"(?i)(?<!:)\b(mm?|min):s"
_RATINGS_APART_S = (120, 1200)  # as people are asked for them
_LONGEST_SESSION_S = 8 * 3600
_NAMED_ZONE = r"\s*\b(?:UTC|GMT)(?:([-+])(\d\d?):?(\d\d)?)?(?: \(.*\))?$"  # as in GMT+1, or GMT+0100 (CET)


@dataclass(frozen=True, eq=False)
class ClockTimes:
    time_s: NDArray[np.float64]
    clock: Clock
    swapped_first_s: float | None = None  # the first time, if day and month may also be read the other way round
    utc_offset_s: float | None = None  # how far local time was ahead, if times in UTC say so
    may_be_minutes: bool = False  # they were read as hh:mm, and nothing in the column says that they are not mm:ss
    is_day_in_utc: bool = False  # times of day, under a heading that says so
    dates_s: tuple[float, ...] = ()  # what a column of dates may mean, beside times that may be those of a stopwatch

    @property
    def possible_dates_s(self) -> tuple[float, ...]:
        if self.clock not in ("local", "utc"):
            return self.dates_s
        return float(self.time_s[0]), self.swapped_first_s or float(self.time_s[0])

    def as_minutes(self) -> Self:
        return replace(self, time_s=self.time_s / 60, clock="elapsed", may_be_minutes=False)


def is_clock(column: Column) -> bool:
    first = column.cells.first_valid_index()
    return column.cells.dtype.kind == "M" or (first is not None and ":" in str(column.cells[first]))


def read_clock(column: Column, unit: str = "") -> ClockTimes:
    """The times in seconds. The heading, or the `unit` below it, may say `hh:mm` or `mm:ss`."""
    cells = column.cells
    if cells.dtype.kind == "M":
        column.require(cells.notna(), "a time in every row")
        if cells.dt.tz is None:
            return ClockTimes(_since_1970_s(cells.dt.tz_localize("UTC")), "local")
        offset_s = cells.iloc[0].utcoffset().total_seconds()
        return ClockTimes(_since_1970_s(cells), "utc", utc_offset_s=offset_s or None)
    text = stripped(cells).str.replace(r"(:\d\d),", r"\1.", regex=True)
    column.require(text.notna(), "a time in every row")
    layout = f"{column.heading} {unit}"
    in_utc = re.search(r"(?i)\b(UTC|GMT)\b(?! ?[-+])", layout) is not None
    if re.match(r"\d+:", text.iloc[0]):
        return replace(_without_dates(column, text, layout), is_day_in_utc=in_utc)
    times = _with_dates(column, text)
    return replace(times, clock="utc") if in_utc else times


def are_minutes(ratings_s: NDArray[np.float64], drive_s: float | None) -> bool | None:
    """Whether the times of ratings, which were read as hh:mm, are mm:ss. None if that cannot be told.

    One reading is sixty times as long as the other, so at most one fits the drive, or is spaced as ratings are.
    """
    span_s = float(np.ptp(ratings_s))
    if drive_s is not None and span_s <= 4 * drive_s:
        return False
    if drive_s is not None and span_s / 60 >= drive_s / 4 and ratings_s[-1] / 60 <= 2 * drive_s:
        return True
    apart_s = float(np.median(np.diff(ratings_s))) if span_s else 0.0
    if _RATINGS_APART_S[0] <= apart_s / 60:
        return True if span_s > _LONGEST_SESSION_S else None
    if _RATINGS_APART_S[0] <= apart_s <= _RATINGS_APART_S[1] and span_s <= _LONGEST_SESSION_S:
        return False
    return None if span_s else False


def _without_dates(column: Column, text: Any, layout: str) -> ClockTimes:
    parts = text.str.extract(_TIME)
    column.require(parts[0].notna(), "hh:mm:ss, with any decimals")
    first, second, third, fraction = (parts[at].astype(float).fillna(0).to_numpy() for at in range(4))
    short = parts[2].isna().to_numpy()
    if parts[4].notna().any():
        first = np.where(parts[4].isna(), first, first % 12 + 12 * parts[4].isin(["p", "P"]))
        return ClockTimes(_past_midnight(3600 * first + 60 * second + third + fraction), "day")
    time_s = 3600 * first + 60 * second + third + fraction
    in_hours = re.search(_HOURS_FIRST, layout) is not None
    if short.any() and (
        re.search(_MINUTES_FIRST, layout)
        or parts[3][short].notna().any()
        or (not in_hours and _count_minutes(first, short))
    ):
        return ClockTimes(np.where(short, 60 * first + second + fraction, time_s), "elapsed")
    if first.max() > 24:
        return ClockTimes(time_s, "elapsed")
    unwrapped_s = _past_midnight(time_s)
    may_be_minutes = bool(short.all() and not in_hours and unwrapped_s[-1] == time_s[-1])
    return ClockTimes(unwrapped_s, "day_or_elapsed", may_be_minutes=may_be_minutes)


def _count_minutes(first: NDArray[np.float64], short: NDArray[np.bool_]) -> bool:
    """Whether times of two parts start with more than a day has hours, or run on as 59:30 does to 1:00:30."""
    count = int(short.sum())
    return bool(first[short].max() > 24 or (count < len(short) and short[:count].all() and first[count] == 1))


def _past_midnight(time_s: NDArray[np.float64]) -> NDArray[np.float64]:
    return time_s + DAY_S * np.cumsum(np.diff(time_s, prepend=time_s[0]) < -DAY_S / 2)


def _with_dates(column: Column, text: Any) -> ClockTimes:
    import pandas as pd

    if re.search(_NAMED_ZONE, text.iloc[0]):
        text = text.str.replace(_NAMED_ZONE, _as_offset, regex=True)
    time_s, *others_s = moments_in(text)
    column.require(~np.isnan(time_s), "a date and time such as 2024-03-31 14:05:00.25")
    if re.search(r"(?i)(z|:.*[-+]\d\d:?\d*)$", text.iloc[0]):
        offset = pd.Timestamp(text.iloc[0]).utcoffset()
        return ClockTimes(time_s, "utc", utc_offset_s=(offset and offset.total_seconds()) or None)
    for other_s in others_s:
        if np.ptp(other_s - time_s) < 1 and other_s[0] != time_s[0]:
            return ClockTimes(time_s, "local", swapped_first_s=float(other_s[0]))
    return ClockTimes(time_s, "local")


def _as_offset(zone: re.Match[str]) -> str:
    """People mean by GMT+1 an hour ahead of UTC. pandas would take it for an hour behind, as POSIX does."""
    sign, hours, minutes = zone.groups("")
    return f"{sign or '+'}{hours:0>2}:{minutes:0>2}"


def moments_in(text: Any) -> list[NDArray[np.float64]]:
    """Dates with times, as seconds since 1970 or NaN: in each order of day and month that may be meant, best first."""
    import pandas as pd

    first = text.iloc[0]
    if re.match(r"\d{4}\D", first):
        layouts = ["mixed" if re.search(r"(?i) [ap]m\b", first) else "ISO8601"]
    elif re.search("[A-Za-z]{3}", first):  # the name of a month
        layouts = ["mixed"]
    else:
        text = text.str.replace(r"^(\S+\s+\d+:\d+)(?![:\d])", r"\1:00", regex=True)
        text = text.str.replace(r"^(\d+)\W(\d+)\W(\d+)\W+(\d+:\d+:\d+)\.?(\d*)", r"\1 \2 \3 \4.\g<5>0", regex=True)
        year = "%Y" if re.match(r"\d+\W\d+\W\d{4}", first) else "%y"
        hour = "%I:%M:%S.%f %p" if first[-1] in "mM" else "%H:%M:%S.%f"
        layouts = [f"%d %m {year} {hour}", f"%m %d {year} {hour}"]
        if re.match(r"\d\d-\d\d-\d\d\b", first):
            layouts.append(f"%y %m %d {hour}")
    readings_s = [_since_1970_s(pd.to_datetime(text, format=each, utc=True, errors="coerce")) for each in layouts]
    # Read the wrong way round, the next day is a month away.
    return sorted(readings_s, key=lambda each: (np.isnan(each).sum(), np.fmax.reduce(each) - np.fmin.reduce(each)))


def _since_1970_s(moments: Any) -> NDArray[np.float64]:
    import pandas as pd

    time_s: NDArray[np.float64] = (
        (moments - pd.Timestamp(0, unit="s", tz="UTC").as_unit("s")).dt.total_seconds().to_numpy()
    )
    return time_s
