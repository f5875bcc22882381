"""Files of `start_s,end_s` from elsewhere, brought to the seconds of the drive that their ratings describe."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import InputError
from ...scenarios.tables import Table, read_table
from ...scenarios.tables.cells import CLOCKS, DAY_S
from ...scenarios.tables.dates import are_days_apart
from ...scenarios.tables.people import are_same_person
from ...scenarios.tables.ratings import RatingLog
from ...scenarios.tables.times import SAY_WHICH, ClockTimes, is_clock

SPAN = ("start_s", "end_s")


def read_spans(path: Path, log: RatingLog, end_s: float, text: Collection[str] = ()) -> Table:
    """The table, with its times in seconds from the start of a drive that has these ratings and ends at `end_s`."""
    table = read_table(path, SPAN, text)
    if table.person and log.person and not are_same_person(table.person, log.person):
        raise InputError(f"{path}: is of {table.person}, and {log.source} of {log.person}")
    if not len(table.columns["start_s"]):
        return table
    times = [table.times[name] for name in SPAN]
    if any(each.may_be_minutes for each in times) and _are_minutes(table, times, log, end_s):
        times = [each.as_minutes() if each.may_be_minutes else each for each in times]
    starts_s, ends_s = (_from_start(path, each, log, end_s) for each in times)
    if any(is_clock(table.written[name]) for name in SPAN):
        in_drive = (ends_s > 0) & (starts_s < end_s)
        table.require("start_s", np.array([in_drive.any()]), f"times within the {end_s:g} s that {log.source} rates")
        table.require(
            "start_s", starts_s >= 0, f"none before the first row of {log.source}; add one there for the start"
        )
    if are_days_apart(times[0].possible_dates_s, log.dates_s):
        raise InputError(f"{path}: is of another date than {log.source}; correct or drop its dates if it is that drive")
    return replace(table, columns={"start_s": starts_s, "end_s": ends_s})


def _are_minutes(table: Table, times: list[ClockTimes], log: RatingLog, end_s: float) -> bool:
    """Whether 05:10 is minutes and seconds. Where both readings lie in the drive, it is as in the ratings."""
    if log.clock != "elapsed":
        return False
    if any(each.clock == "elapsed" for each in times) or times[0].time_s.max() > 2 * end_s:
        return True
    table.require("start_s", np.array([bool(log.layout)]), SAY_WHICH)
    return log.layout == "mm:ss"


def _from_start(path: Path, times: ClockTimes, log: RatingLog, end_s: float) -> Floats:
    if log.clock == "elapsed" and times.clock in ("elapsed", "day_or_elapsed"):
        return times.time_s
    if "elapsed" in (log.clock, times.clock) or (log.clock == "utc") != (times.clock == "utc"):
        raise InputError(
            f"{path}: has {CLOCKS[times.clock]} and {log.source} has {CLOCKS[log.clock]}, which cannot be lined up; "
            "give both in seconds from the start of the drive, or both by the same clock"
        )
    from_start_s: Floats = times.time_s - log.zero_s
    days_off = round(float(from_start_s[0] - end_s / 2) / DAY_S)
    if not {log.clock, times.clock} <= {"local", "utc"}:
        return from_start_s - DAY_S * days_off
    swaps_s = [0.0, (times.swapped_first_s or times.time_s[0]) - times.time_s[0]]
    shifts_s = [own_s - theirs_s for own_s in swaps_s for theirs_s in (0.0, log.swap_s)]
    return from_start_s + float(min(shifts_s, key=lambda shift_s: abs(from_start_s[0] + shift_s)))
