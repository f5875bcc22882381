"""The files of one recording, laid on one time axis and made into a drive."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....pipeline import CHANNELS, Signal
from ....scenarios import MAX_DURATION_S, InputError
from ....scenarios.tables.cells import DAY_S
from ....synth import Drive
from .formats.part import Part
from .orientation import check_orientation
from .plausibility import check_channel
from .ratings import self_reports, true_kss
from .resampling import resample
from .states import exact_values

SAME_START_S = 5  # time axes that differ by less than this give the same scores
RATINGS_OUTSIDE_S = 300  # ratings that all lie further than this outside a recording belong to another
_CLOCKS = {"elapsed": "seconds from a start", "day": "times of day", "local": "local times", "utc": "UTC times"}


def assemble(name: str, parts: Sequence[Part], check_units: bool = True) -> Drive:
    """The drive in the time that all these files cover. A file with only ratings has no say in that."""
    sensors = [part for part in parts if not part.has_only_ratings]
    logs = [part for part in parts if part.has_only_ratings]
    if not sensors:
        raise InputError(f"{parts[0].path}: has ratings but no channel; give it as --kss beside a recording")
    notices = [f"{part.path.name}: {notice}" if len(parts) > 1 else notice for part in parts for notice in part.notices]
    lead = min(sensors, key=lambda part: (part.clock == "elapsed", part.clock == "day"))  # has the fullest clock
    sensors = [_on_clock_of(lead, part, notices) for part in sensors]
    start_s, duration_s = _shared_time(sensors, notices)
    signals: dict[str, Signal] = {}
    for part in sensors:
        for channel in (each for each in part.traces if each != "kss"):
            if channel in signals:
                raise InputError(
                    f"{part.path}: has {channel}, as an earlier file does; files of a drive run side by side"
                )
            trace = part.traces[channel]
            time_s = trace.time_s + (part.zero_s - start_s)
            values = exact_values(f"{part.path}: {trace.label}", trace.label, channel, trace.values)
            signals[channel] = resample(time_s, values, CHANNELS[channel], duration_s)
            notices += check_channel(part, channel, signals[channel], check_units)
    if check_units:
        check_orientation(sensors, signals)
    drive = Drive(name, {channel: signals[channel] for channel in CHANNELS if channel in signals})
    _refuse_unclocked_logs(sensors, logs)
    logs = [_log_on_clock_of(lead, log, notices) for log in logs]
    if rated := [part for part in [*sensors, *logs] if "kss" in part.traces]:
        notices += [f"took the ratings of {rated[-1].path.name}, not those of {part.path.name}" for part in rated[:-1]]
        drive = _with_ratings(drive, rated[-1], start_s)
    return replace(drive, notices=tuple(notices), person=_person(parts))


def _person(parts: Sequence[Part]) -> str | None:
    """Who drove, by the first file that says so."""
    return next((part.person for part in parts if part.person), None)


def _refuse_unclocked_logs(sensors: Sequence[Part], logs: Sequence[Part]) -> None:
    """Where the files start apart, ratings that count from 0 could mean the start of any of them."""
    apart_s = float(np.ptp([part.start_s for part in sensors if part.clock != "elapsed"] or [0]))
    for log in logs:
        if apart_s > SAME_START_S and log.clock == "elapsed":
            raise InputError(
                f"{log.path}: counts from 0, but the recording's files start {apart_s:.0f} s apart; "
                "give the ratings in clock times, as those files have"
            )


def _on_clock_of(lead: Part, part: Part, notices: list[str]) -> Part:
    """`part`, with its times counted from the zero of `lead`."""
    clocks = {lead.clock, part.clock}
    if clocks in ({"day"}, {"day", "local"}):
        return replace(part, zero_s=part.zero_s + DAY_S * round((lead.start_s - part.start_s) / DAY_S))
    if len(clocks) == 1:
        return part
    if part.clock == "elapsed":
        if not part.has_only_ratings:
            notices.append(f"{part.path.name} has no clock, so its time 0 is taken as the start of {lead.path.name}")
        return replace(part, zero_s=part.zero_s + lead.start_s)
    raise InputError(
        f"{part.path}: has {_CLOCKS[part.clock]} and {lead.path} has {_CLOCKS[lead.clock]}, which cannot be lined up; "
        "give the first a time_s column, in seconds from the start of the second"
    )


def _log_on_clock_of(lead: Part, log: Part, notices: list[str]) -> Part:
    """Where a recording's own seconds do not start at 0, ratings may count as they do, or from the first sample."""
    if {lead.clock, log.clock} != {"elapsed"} or abs(lead.start_s) <= SAME_START_S:
        return _on_clock_of(lead, log, notices)
    if log.zero_s + log.traces["kss"].time_s[-1] < lead.start_s:
        notices.append(f"the times of {log.path.name} are taken from the first sample, at {lead.start_s:g} s")
        return replace(log, zero_s=log.zero_s + lead.start_s)
    if log.start_s < lead.start_s - SAME_START_S:
        raise InputError(
            f"{log.path}: starts at {log.start_s:g} s and {lead.path} at {lead.start_s:g} s, so they may count from "
            f"different zeros; give ratings in the recording's own seconds, from {lead.start_s:g} on"
        )
    notices.append(
        f"the times of {log.path.name} are taken as those of {lead.path.name}, which start at {lead.start_s:g} s"
    )
    return log


def _shared_time(parts: Sequence[Part], notices: list[str]) -> tuple[float, float]:
    """The start and the length of the time that all the files cover."""
    start_s = max(part.start_s for part in parts)
    lengths_s = [part.duration_s for part in parts]
    for part, length_s in zip(parts, lengths_s, strict=True):
        if length_s > MAX_DURATION_S + 1:
            raise InputError(
                f"{part.path}: spans {length_s / 3600:.4g} h; allowed: up to 48 hours. Is the unit of time right?"
            )
        if length_s < 0.99:
            raise InputError(f"{part.path}: holds {length_s:.2g} s of samples; allowed: a second or more")
    duration_s = min(part.start_s - start_s + length_s for part, length_s in zip(parts, lengths_s, strict=True))
    if duration_s < 0.99:
        times = " and ".join(f"{part.path} at {part.start_s:.12g} s" for part in parts)
        raise InputError(f"the files share no time: they start, {times}")
    if max(lengths_s) - duration_s > 1:
        notices.append(f"uses the {duration_s:.0f} s that all files cover; the longest has {max(lengths_s):.0f} s")
    return start_s, duration_s


def _with_ratings(drive: Drive, part: Part, start_s: float) -> Drive:
    trace = part.traces["kss"]
    time_s = (trace.time_s + (part.zero_s - start_s)).round(6)
    rated_s = time_s[~np.isnan(trace.values)]
    if not len(rated_s):
        if part.has_only_ratings:
            raise InputError(f"{part.path}: has no KSS ratings")
        return drive
    lowest, highest = np.nanmin(trace.values), np.nanmax(trace.values)
    if lowest < 1 or highest > 9:
        raise InputError(f"{part.path}: {trace.label}: runs from {lowest:g} to {highest:g}; allowed: 1 to 9")
    end_s = drive.duration_s
    if rated_s[0] > end_s + RATINGS_OUTSIDE_S or rated_s[-1] < -RATINGS_OUTSIDE_S:
        raise InputError(
            f"{part.path}: its ratings are from {rated_s[0]:.0f} to {rated_s[-1]:.0f} s of a recording of "
            f"{end_s:.0f} s; check the file and its times"
        )
    truth = Signal(true_kss(time_s, trace.values, int(end_s)), 1)
    return replace(drive, kss=truth, reports=self_reports(time_s, trace.values, end_s))
