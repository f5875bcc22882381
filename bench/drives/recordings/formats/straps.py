"""The files of chest straps and their apps that are no plain table: lists of intervals, and Polar Sensor Logger's."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from .....pipeline.signals import Floats
from .....scenarios import InputError
from .....scenarios.tables import IN_ORDER
from .....scenarios.tables.cells import Clock, Column, plain
from .....scenarios.tables.sheets import Sheet, read_sheet
from .....scenarios.tables.times import is_clock, read_clock
from ..bare_lists import fit_their_times, is_named_as_a_list, vary_as_a_heart
from ..columns import choose_columns, is_known
from ..heart_columns import BEAT_SOURCES
from ..intervals import are_intervals
from ..reading import Reading
from ..units import Conversion, quantities
from .part import Part, Trace, options_used, unused_columns
from .table import read_table_part

PHONE_CLOCKS = ("phone_timestamp", "phone_data_rx_timestamp", "date")  # when a row reached Polar's or HRV Logger's app
STRAP_CLOCK = "sensor_timestamp_ns"  # when the strap took a sample


def read_table_or_strap(path: Path, reading: Reading) -> Part:
    """A table; or, where it lacks the header or the times of one, a strap's file."""
    if _is_from_polar_logger(path) and (part := _read_strap(path, reading)):
        return part
    try:
        return read_table_part(path, reading)
    except InputError as error:
        no_table = error
    if part := _read_strap(path, reading):
        return part
    raise no_table


def _is_from_polar_logger(path: Path) -> bool:
    with path.open("rb") as file:
        return b"Phone timestamp" in file.read(20)


def _read_strap(path: Path, reading: Reading) -> Part | None:
    """None if the file is no strap's."""
    mappings = reading.mappings
    try:
        sheet = read_sheet(path, lambda heading: is_known(heading, mappings), "", reading.encoding, numbered=True)
        chosen = choose_columns(path, sheet.headings, sheet.units, mappings, [n for n in quantities() if n != "time"])
    except InputError:
        return None
    if not chosen:
        return None if reading.rate_hz or any(each.quantity == "rr" for each in mappings) else _bare_list(sheet)
    about_time = [each for each in mappings if each.quantity == "time"]
    if (
        len(chosen) > 1
        or set(chosen) - set(BEAT_SOURCES)
        or any(each.indexes_in(sheet.headings) for each in about_time)
    ):
        return None
    ((source, choice),) = chosen.items()
    unit, headings = choice.unit or Conversion(), [plain(each) for each in sheet.headings]
    clocks = [headings.index(name) for name in (*PHONE_CLOCKS, STRAP_CLOCK) if name in headings]
    times_left_out = any(not each.label for each in about_time)
    is_e4 = headings[1:] == ["ibi"] and re.match(r"\d{10}|\d{4}_\d\d_\d\d_", headings[0])
    column, *stamps = sheet.columns([choice.index, *([0] if is_e4 else clocks)])
    if not len(column.cells):
        return None
    values = unit.convert(column.numbers())
    if is_e4:
        clock, zero_s, time_s, values = _e4_times(stamps[0], values)
    elif stamps and is_clock(stamps[0]):
        clock, zero_s, time_s = _phone_times(stamps, by_the_strap=source == "ecg")
    elif source == "rr" and (times_left_out or not any(map(_is_time, sheet.headings))):
        if not times_left_out:
            _refuse_unnamed_times(sheet, column)
        notices = unused_columns(path, sheet.headings, chosen, mappings)
        return replace(_untimed_list(sheet, column, unit), options=options_used(chosen), notices=notices)
    else:
        return None
    passed_over = ["" if at in clocks or is_e4 else heading for at, heading in enumerate(sheet.headings)]
    return Part(
        path=path,
        traces={source: Trace(column.heading, time_s, values, unit)},
        clock=clock,
        zero_s=zero_s,
        options=options_used(chosen),
        notices=unused_columns(path, passed_over, chosen, mappings),
    )


def _is_time(heading: str) -> bool:
    """Whether it may be the heading of times, which must not be passed over, as they show the dropouts."""
    return re.search(r"time|date|clock|elapsed|^t(_m?s)?$|^sec", plain(heading)) is not None


def _refuse_unnamed_times(sheet: Sheet, intervals: Column) -> None:
    """Refuse a list with times under any other heading, which are known by their steps."""
    values = intervals.numbers()
    for other in (sheet.beside(intervals, at) for at in range(len(sheet.headings))):
        try:
            times = other.numbers()
        except InputError:  # a column of text
            continue
        for unit, size_s in (("s", 1), ("ms", 1e-3)):
            if fit_their_times(times * size_s, values):
                raise InputError(
                    f"{sheet.path}: {other.heading}: seems to hold the times of the beats, which show the dropouts; "
                    f'give --column "time={other.heading}:{unit}", or leave them out: --column time='
                )


def _e4_times(stamps: Column, intervals_s: Floats) -> tuple[Clock, float, Floats, Floats]:
    """The E4 heads its seconds with the session's start, in UTC. An empty interval there keeps that start."""
    import pandas as pd

    start = stamps.heading
    zero_s = pd.Timestamp(start, tz="UTC").timestamp() if ":" in start else float(start)
    time_s = stamps.numbers()
    stamps.require(np.diff(time_s, prepend=0) >= 0, IN_ORDER)
    return "utc", zero_s, np.append(0, time_s), np.append(np.nan, intervals_s)


def _phone_times(stamps: list[Column], by_the_strap: bool) -> tuple[Clock, float, Floats]:
    """The phone knows the time of day, and the strap the time between its samples."""
    phone = read_clock(stamps[0])
    phone_s, clock = phone.time_s, phone.clock
    if by_the_strap and plain(stamps[-1].heading) == STRAP_CLOCK:
        strap_ns = stamps[-1].numbers()
        stamps[-1].require(np.diff(strap_ns, prepend=strap_ns[0]) >= 0, IN_ORDER)
        return clock, float(phone_s[0]), (strap_ns - strap_ns[0]) / 1e9
    latest_s = np.maximum.accumulate(phone_s)
    stamps[0].require(latest_s - phone_s < 2, IN_ORDER)  # packets overlap a little
    return clock, float(phone_s[0]), latest_s - phone_s[0]


def _untimed_list(sheet: Sheet, column: Column, unit: Conversion) -> Part:
    """An empty line is an unknown interval, unless every other is empty."""
    lines = column.cells.index.to_numpy()
    rows = np.arange(len(lines)) if np.diff(lines).min(initial=2) > 1 else lines - lines[0]
    values = np.full(rows[-1] + 1, np.nan)
    values[rows] = unit.convert(column.numbers())
    trace = Trace(column.heading, np.arange(len(values), dtype=np.float64), values, unit)
    return Part(
        path=sheet.path, traces={"rr": trace}, clock="elapsed", zero_s=0, options=frozenset(), notices=(), timed=False
    )


def _bare_list(sheet: Sheet) -> Part | None:
    """Intervals without a header, as Elite HRV and Kubios have them: alone, or after their times in seconds."""
    filled = [at for at in range(len(sheet.headings)) if sheet.frame[at].notna().any()]
    if sheet.headings[0] != "1" or filled not in ([0], [0, 1]):
        return None
    *stamps, column = sheet.columns(filled)
    if column.cells.index.min() > 1 and _has_a_heading(sheet):
        return None
    try:
        values, time_s = column.numbers(), [each.numbers() for each in stamps]
    except InputError:
        return None
    if time_s and len(values) > 3 and np.isin(time_s[0], (0, 1, 2)).all():
        raise InputError(f"{sheet.path}: needs a header; for intervals such as 0,812 s, add a first line that says RR")
    could_be = len(values) > 1 and (are_intervals(values) or are_intervals(values / 1000))
    if not could_be or not all((np.diff(each) > 0).all() for each in time_s):
        return None
    is_plain = fit_their_times(time_s[0], values) if time_s else vary_as_a_heart(values)
    if not (is_plain or is_named_as_a_list(sheet.path)):
        counts_rows = not time_s or (np.diff(time_s[0]) == 1).all()
        times = "" if counts_rows else "--column time=1:s "
        raise InputError(
            f"{sheet.path}: needs a header, or --column, to say what its numbers are. For the intervals between "
            f"heartbeats, give {times}--column rr={column.heading}; for samples, such as a breathing belt's, "
            f"{times or '--rate HZ '}--column resp={column.heading}"
        )
    part = _untimed_list(sheet, replace(column, heading=f"column {column.heading}"), Conversion(assumed=True))
    if time_s:
        part = replace(part, timed=True, traces={"rr": replace(part.traces["rr"], time_s=time_s[0], values=values)})
    return replace(part, notices=("has no header, and its numbers are taken as the intervals between heartbeats",))


def _has_a_heading(sheet: Sheet) -> bool:
    """Whether text that is no comment stands above the numbers. It says that they are something else."""
    with sheet.path.open("rb") as file:
        return re.match(rb"(\xef\xbb\xbf)?\s*[#\d]", file.read(200)) is None
