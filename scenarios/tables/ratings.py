"""A log of KSS ratings by itself, as a scenario or `score` takes it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..files import InputError
from ..quantities import MAX_DURATION_S
from .cells import CLOCKS, Clock, Column
from .named import IN_ORDER, read_table
from .times import SAY_WHICH, ClockTimes, are_minutes

_NO_RATING = (-1, -9, -77, -88, -98, -99, 77, 88, 98, 99, 255)  # as surveys code it
_FIRST_RATING_S = 900  # a stopwatch shows no more than this at the first rating, or than two of their intervals


@dataclass(frozen=True, eq=False, kw_only=True)
class RatingLog:
    source: str  # for messages
    time_s: NDArray[np.float64]  # of every row, from the start of the drive
    kss: NDArray[np.float64]  # NaN in a row without a rating
    clock: Clock = "elapsed"  # on any other, the drive starts with the first row
    zero_s: float = 0.0  # that start, on the clock
    swap_s: float = 0.0  # how much later it is if day and month are read the other way round
    dates_s: tuple[float, ...] = ()  # each date that the log may be of, if it has any
    layout: str = ""  # "hh:mm" or "mm:ss", if the times had to be settled as one of these
    person: str | None = None

    @property
    def notices(self) -> list[str]:
        """How its times were taken, where they could have been taken otherwise."""
        notices = [f"the times of {self.source} are taken as {self.layout}"] if self.layout else []
        if self.clock != "elapsed":
            notices.append(f"{self.source} has {CLOCKS[self.clock]}, so the drive starts with its first row")
        return notices


def read_kss(path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The times and values of the ratings in a log of `time_s,kss`."""
    log = read_rating_log(path)
    rated = ~np.isnan(log.kss)
    return log.time_s[rated], log.kss[rated]


def read_rating_log(path: Path, drive_s: float | None = None) -> RatingLog:
    """`drive_s`, the length of the drive if that is known, helps to tell hh:mm from mm:ss."""
    table = read_table(path, ("time_s", "kss"))
    kss = table.columns["kss"]
    kss = checked_kss(table.written["kss"], np.where(are_no_rating(kss), np.nan, kss))
    if np.isnan(kss).all():
        raise InputError(f"{path}: has no KSS ratings")
    times, layout = table.times["time_s"], ""
    if times.may_be_minutes:
        in_minutes = are_minutes(times.time_s, drive_s)
        table.require("time_s", np.array([in_minutes is not None]), SAY_WHICH)
        times, layout = (times.as_minutes(), "mm:ss") if in_minutes else (times, "hh:mm")
    clock = "elapsed" if _is_stopwatch(times) else times.clock
    zero_s = 0.0 if clock == "elapsed" else float(times.time_s[0])
    time_s = times.time_s - zero_s
    table.require("time_s", ~(np.diff(time_s, prepend=-np.inf) < 0), IN_ORDER)
    table.require("time_s", (time_s >= 0) & (time_s <= MAX_DURATION_S), "seconds from the start, up to 48 h")
    check_one_rater(table.written["kss"], time_s, kss)
    swap_s = times.swapped_first_s - zero_s if times.swapped_first_s else 0.0
    return RatingLog(
        source=str(path),
        swap_s=swap_s,
        dates_s=times.possible_dates_s,
        time_s=time_s,
        kss=kss,
        clock=clock,
        zero_s=zero_s,
        layout=layout,
        person=table.person,
    )


def are_no_rating(kss: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which are codes for a missing answer, such as 99 or -999. A 0 or a 10 is rather of another scale."""
    return np.isin(kss, _NO_RATING) | (np.abs(kss) > 998)


def checked_kss(column: Column, kss: NDArray[np.float64]) -> NDArray[np.float64]:
    """`kss`, once it is known to hold only ratings from 1 to 9 and NaN."""
    column.require(~((kss < 1) | (kss > 9)), "1 to 9")
    return kss


def check_one_rater(column: Column, time_s: NDArray[np.float64], kss: NDArray[np.float64]) -> None:
    """Refuse ratings that mostly share their time with a different one, unless they are the corners of steps."""
    shared, changes = np.diff(time_s) == 0, np.abs(np.diff(kss)) > 0
    clashes = shared & changes
    if len(shared) > 2 and shared[0] and shared[-1] and clashes.sum() > (~shared).sum() / 2 and changes[~shared].any():
        column.require(np.append(True, ~clashes), "one rating at a time; these seem to be of several people or drives")


def _is_stopwatch(times: ClockTimes) -> bool:
    apart_s = np.median(np.diff(times.time_s)) if len(times.time_s) > 1 else 0
    return times.clock == "day_or_elapsed" and bool(times.time_s[0] <= min(max(_FIRST_RATING_S, 2 * apart_s), 3600))
