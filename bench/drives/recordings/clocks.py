"""Put the files of one recording on one clock, or refuse them where that cannot be known.

The start in a header is a clock too. It is local time in EDF, BDF, WFDB, OpenSignals, MDF 3, BLF and ASC; UTC in
Biopac, the E4 and candump; and either in MDF 4 and XDF. A file without a clock counts from the start of one that has
one.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import permutations

import numpy as np

from ....scenarios import InputError
from ....scenarios.tables.cells import CLOCKS, DAY_S
from ....scenarios.tables.dates import are_days_apart
from .formats.part import Part
from .reading import Reading

SAME_START_S = 5  # time axes that differ by less than this give the same scores
RATINGS_OUTSIDE_S = 300  # a rating may lie this far outside a recording, as one that is asked before it starts does
CLEAR_MISFIT_S = 900  # times that reach this far outside a recording were read the wrong way

_DATED = ("utc", "local")
_IF_TOGETHER = "if the files began together, give --clocks together"


def on_one_clock(parts: Sequence[Part], reading: Reading, notices: list[str]) -> list[Part]:
    """The parts, with each `zero_s` on the clock of the sensor whose clock says most."""
    if reading.clocks == "together":
        parts = [_from_its_start(part) for part in parts]
    _refuse_other_dates(parts)
    parts = _in_local_time(_with_utc_days_dated(_without_default_dates(parts)), reading.utc_offset_s)
    sensors = [part for part in parts if not part.has_only_ratings]
    first = min(
        sensors, key=lambda part: (list(CLOCKS).index(part.clock), _starts_at_zero(part), not part.counts_from_boot)
    )
    lead = _settled(first, [part for part in parts if part is not first])
    parts = [lead if part is first else _on_clock_of(lead, part, notices) for part in parts]
    _refuse_unclocked_logs(parts)
    return [_counted_from(lead, part, notices) if part.clock == "elapsed" else part for part in parts]


def times_of(part: Part) -> str:
    """When the file runs, in the words of its clock."""
    if part.clock == "elapsed" or not 0 <= part.start_s < 1e11:
        return f"from {part.start_s:.12g} to {part.last_s:.12g} s"
    start, end = (_moment(each) for each in (part.start_s, part.last_s))
    date = f"{start:%Y-%m-%d} " if part.clock in _DATED else ""
    return f"from {date}{start:%H:%M:%S} to {end:%H:%M:%S}"


def _from_its_start(part: Part) -> Part:
    """A sensor's times from its first sample. Ratings need not begin with the recording, so they stay as they are."""
    if part.has_only_ratings:
        return part
    return replace(
        part,
        clock="elapsed",
        zero_s=part.zero_s - part.start_s,
        swapped_zero_s=None,
        dates_s=(),
        counts_from_boot=False,
    )


def _refuse_other_dates(parts: Sequence[Part]) -> None:
    """A column of dates does not place the times of a stopwatch, but it shows a file of another drive."""

    def dates_s(part: Part) -> tuple[float, ...]:
        stated_s = [each.start_s for each in _dates_of(part)] if part.clock in _DATED else part.dates_s
        return tuple(each for each in stated_s if not _is_default_date(each))

    for part, other in permutations(parts, 2):
        if part.dates_s and are_days_apart(dates_s(part), dates_s(other)):
            own, theirs = (f"{_moment(dates_s(each)[0]):%Y-%m-%d}" for each in (part, other))
            raise InputError(
                f"{part.path}: is of {own}, and {other.path} of {theirs}; if they are one drive, correct or drop the "
                "column of dates"
            )


def _without_default_dates(parts: Sequence[Part]) -> list[Part]:
    """Where a date was blanked or never set, the time of day may still hold. Midnight is then mostly a blank too."""
    undated = [part for part in parts if part.clock in _DATED and _is_default_date(part.zero_s)]

    def by_time_of_day(part: Part) -> Part:
        part = replace(part, zero_s=part.zero_s % DAY_S, swapped_zero_s=None, utc_offset_s=None)
        if part.zero_s > SAME_START_S:
            return replace(part, clock="day_or_elapsed" if part.has_only_ratings else "day")
        return replace(part, clock="day_or_elapsed" if len(undated) > 1 else "elapsed")

    return [by_time_of_day(part) if part in undated else part for part in parts]


def _is_default_date(time_s: float) -> bool:
    """Spreadsheets count from 1900, Unix from 1970, MDF 3 from 1980 and EDF from 1985; anonymisers write 2000-01-01."""
    day = time_s // DAY_S * DAY_S
    return day < datetime(1985, 1, 3, tzinfo=UTC).timestamp() or day == datetime(2000, 1, 1, tzinfo=UTC).timestamp()


def _with_utc_days_dated(parts: Sequence[Part]) -> list[Part]:
    """Times of day in UTC, as a GPS receiver logs them, take the date of a file that has one."""
    dated = next((part for part in parts if part.clock in _DATED), None)
    return [
        replace(_on_best_day(dated, part), clock="utc")
        if dated and part.is_day_in_utc and part.clock != "elapsed"
        else part
        for part in parts
    ]


def _in_local_time(parts: Sequence[Part], given_offset_s: float | None) -> list[Part]:
    """UTC becomes local time if the user, or else the files, say how far apart the two are."""
    offsets_s = {part.utc_offset_s for part in parts if part.utc_offset_s is not None}
    if given_offset_s is None and len(offsets_s) != 1:
        return list(parts)
    offset_s = offsets_s.pop() if given_offset_s is None else given_offset_s

    def local(part: Part) -> Part:
        swapped_zero_s = part.swapped_zero_s and part.swapped_zero_s + offset_s
        return replace(part, clock="local", zero_s=part.zero_s + offset_s, swapped_zero_s=swapped_zero_s)

    return [local(part) if part.clock == "utc" else part for part in parts]


def _settled(lead: Part, others: Sequence[Part]) -> Part:
    """The leading file, in that reading of its times which the other files bear out."""
    if lead.clock == "day_or_elapsed":
        in_seconds = [part.start_s for part in others if part.clock == "elapsed" and not part.has_only_ratings]
        if any(abs(lead.start_s - start_s) <= SAME_START_S for start_s in [0, *in_seconds]):
            return replace(lead, clock="elapsed")
    dated = [each for part in others if part.clock in _DATED for each in _dates_of(part)]
    return max(_dates_of(lead), key=lambda each: max((_overlap_s(each, other) for other in dated), default=0))


def _on_clock_of(lead: Part, part: Part, notices: list[str]) -> Part:
    """`part` on the clock of `lead`, unless it turns out to count seconds from a start."""
    if part.clock == "day_or_elapsed":
        part = replace(part, clock="elapsed" if _is_stopwatch(lead, part, notices) else "day")
    if part.clock == "elapsed":
        return part
    if lead.clock == "elapsed":
        raise InputError(
            f"{part.path}: has {CLOCKS[part.clock]} and {lead.path} has no clock, so they cannot be lined up; "
            "give the first a time_s column, in seconds from the start of the second"
        )
    if (lead.clock == "utc") != (part.clock == "utc"):
        raise InputError(
            f"{part.path}: has {CLOCKS[part.clock]} and {lead.path} has {CLOCKS[lead.clock]}, which cannot be lined "
            f"up; say how far local time was ahead of UTC, as in --clocks +01:00, or {_IF_TOGETHER}"
        )
    if lead.clock in _DATED and part.clock in _DATED:
        return max(_dates_of(part), key=lambda each: _overlap_s(lead, each))
    return replace(_on_best_day(lead, part), clock=lead.clock)


def _is_stopwatch(lead: Part, part: Part, notices: list[str]) -> bool:
    """Whether times such as 00:05:00 count from the recording's start. They are times of day wherever those fit."""
    by_day = _on_best_day(lead, part)
    by_stopwatch = replace(part, zero_s=part.zero_s + lead.start_s)
    if lead.clock == "elapsed":
        by_stopwatch = max(by_stopwatch, part, key=lambda each: _overlap_s(lead, each))
    day_misfit_s, stopwatch_misfit_s = _outside_s(lead, by_day), _outside_s(lead, by_stopwatch)
    may_be_day = lead.clock != "elapsed" and _overlap_s(lead, by_day) >= -RATINGS_OUTSIDE_S
    may_be_stopwatch = _overlap_s(lead, by_stopwatch) >= -RATINGS_OUTSIDE_S
    if lead.clock in ("elapsed", "utc"):  # the time of day is not known, so a partial fit proves nothing
        may_be_stopwatch &= _starts_at_zero(part) or stopwatch_misfit_s <= CLEAR_MISFIT_S
    if lead.clock == "utc" and not _starts_at_zero(part):  # somewhere, the recording began just after midnight
        zoned = [replace(part, zero_s=part.zero_s + (lead.start_s // 3600 + hours) * 3600) for hours in (0, 1)]
        fits_a_zone = min(_outside_s(lead, each) for each in zoned) < stopwatch_misfit_s - 60
        may_be_stopwatch &= part.has_only_ratings and not fits_a_zone
    if not may_be_stopwatch:
        return False
    both_sensors_alike = lead.clock == part.clock and not part.has_only_ratings
    if may_be_day and (day_misfit_s <= max(RATINGS_OUTSIDE_S, stopwatch_misfit_s) or both_sensors_alike):
        notices.append(f"the times of {part.path.name} are taken as times of day, not as those of a stopwatch")
        return False
    if may_be_day and not (_starts_at_zero(part) and day_misfit_s > stopwatch_misfit_s + CLEAR_MISFIT_S):
        raise InputError(
            f"{part.path}: runs {times_of(part)}, which may be times of day or those of a stopwatch, as {lead.path} "
            f"runs {times_of(lead)}; write them with their date, or as time_s, in seconds from the recording's start"
        )
    if may_be_day or not _starts_at_zero(part):
        way_out = "; for those, give the time zone, as in --clocks +01:00" if lead.clock == "utc" else ""
        notices.append(f"the times of {part.path.name} are taken as those of a stopwatch, not as times of day{way_out}")
    return True


def _refuse_unclocked_logs(parts: Sequence[Part]) -> None:
    """Where the files start apart, ratings that count from 0 could mean the start of any of them."""
    zeros_s = [part.zero_s for part in parts if part.clock != "elapsed" and not part.has_only_ratings]
    apart_s = float(np.ptp(zeros_s or [0]))
    for log in parts:
        if apart_s > SAME_START_S and log.has_only_ratings and log.clock == "elapsed":
            raise InputError(
                f"{log.path}: counts from 0, but the recording's files start {apart_s:.0f} s apart; "
                f"give the ratings in clock times, as those files have, or {_IF_TOGETHER}"
            )


def _counted_from(lead: Part, part: Part, notices: list[str]) -> Part:
    """A file in seconds, on the clock of `lead`. It counts as `lead` does within itself, or from the first sample."""
    zero_s = 0.0 if lead.clock == "elapsed" else lead.zero_s
    first_s = lead.start_s - zero_s
    has_own_zero = lead.counts_from_boot and not part.counts_from_boot and part.start_s < first_s / 2
    if lead.clock == "elapsed" and not part.has_only_ratings and not has_own_zero:
        return part
    if abs(first_s) > SAME_START_S and (part.last_s < first_s or has_own_zero):
        notices.append(f"the times of {part.path.name} are taken from the first sample, at {first_s:g} s")
        zero_s = lead.start_s
    elif abs(first_s) > SAME_START_S:
        if part.has_only_ratings and part.start_s < first_s - SAME_START_S:
            raise InputError(
                f"{part.path}: starts at {part.start_s:g} s and {lead.path} at {first_s:g} s, so they may count from "
                f"different zeros; give ratings in the recording's own seconds, from {first_s:g} on"
            )
        notices.append(
            f"the times of {part.path.name} are taken as those of {lead.path.name}, which start at {first_s:g} s"
        )
    elif not part.has_only_ratings:
        notices.append(f"{part.path.name} has no clock, so its time 0 is taken as the start of {lead.path.name}")
    return replace(part, clock=lead.clock, zero_s=part.zero_s + zero_s)


def _dates_of(part: Part) -> list[Part]:
    """The file at each date that it may mean."""
    return [replace(part, zero_s=zero_s) for zero_s in (part.zero_s, part.swapped_zero_s) if zero_s is not None]


def _on_best_day(lead: Part, part: Part) -> Part:
    """`part`, moved by whole days to where it shares most time with `lead`."""
    nearest = round((lead.start_s - part.start_s) / DAY_S)
    moved = [replace(part, zero_s=part.zero_s + DAY_S * days) for days in (nearest, nearest + 1, nearest - 1)]
    return max(moved, key=lambda each: round(_overlap_s(lead, each)))


def _overlap_s(first: Part, second: Part) -> float:
    """The time that both cover. Where they share none, it is negative: the time between them."""
    return min(first.last_s, second.last_s) - max(first.start_s, second.start_s)


def _outside_s(lead: Part, part: Part) -> float:
    """How far `part` reaches out of `lead`, at its worse end."""
    return max(lead.start_s - part.start_s, part.last_s - lead.last_s, 0)


def _starts_at_zero(part: Part) -> bool:
    return part.clock == "day_or_elapsed" and part.start_s <= SAME_START_S


def _moment(time_s: float) -> datetime:
    return datetime(1970, 1, 1) + timedelta(seconds=round(time_s))
