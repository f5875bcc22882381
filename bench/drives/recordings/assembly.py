"""The files of one recording, laid on one time axis and made into a drive."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....pipeline import CHANNELS, Signal
from ....pipeline.beats import BEATS
from ....scenarios import MAX_DURATION_S, InputError
from ....synth import Drive
from .clocks import RATINGS_OUTSIDE_S, on_one_clock, times_of
from .eyelids import checked_eyelid
from .flaws import about_channel
from .formats.part import Part
from .logs import person_of, with_settled_minutes
from .orientation import check_orientation
from .plausibility import check_channel
from .ratings import self_reports, true_kss
from .reading import Reading
from .resampling import resample
from .states import exact_values


def assemble(name: str, parts: Sequence[Part], reading: Reading, check_units: bool = True) -> Drive:
    """The drive in the time that all these files cover. A file with only ratings has no say in that."""
    if all(part.has_only_ratings for part in parts):
        raise InputError(f"{parts[0].path}: has ratings but no channel; give it as --kss beside a recording")
    notices = [f"{part.path.name}: {notice}" if len(parts) > 1 else notice for part in parts for notice in part.notices]
    person = person_of(parts)
    parts = on_one_clock(with_settled_minutes(parts), reading, notices)
    sensors = [part for part in parts if not part.has_only_ratings]
    logs = [part for part in parts if part.has_only_ratings]
    start_s, duration_s = _shared_time(sensors, notices)
    signals: dict[str, Signal] = {}
    for part in sensors:
        for channel in (each for each in part.traces if each != "kss"):
            if channel in signals:
                raise InputError(
                    f"{part.path}: has {channel}, as an earlier file does; files of a drive run side by side"
                )
            trace = part.traces[channel]
            time_s = trace.time_s if part.zero_s == start_s else trace.time_s + (part.zero_s - start_s)
            with about_channel(channel):
                values = exact_values(f"{part.path}: {trace.label}", trace.label, channel, trace.values)
                signals[channel] = resample(time_s, values, CHANNELS[channel], duration_s)
                notices += check_channel(part, channel, signals[channel], check_units)
    if check_units:
        check_orientation(sensors, signals)
    for part in (each for each in sensors if "eyelid" in each.traces):
        if check_units or "eye_quality" not in signals:
            with about_channel("eyelid"):
                signals["eyelid"], said = checked_eyelid(part, part.zero_s - start_s, signals)
            notices += said
    if check_units and {"ppg", BEATS} <= signals.keys():
        notices.append(
            "the shipped detectors take the heart from its PPG; for its ECG or intervals, give --column ppg="
        )
    drive = Drive(name, {channel: signals[channel] for channel in CHANNELS if channel in signals})
    for part in sensors:
        if part.bus_log:
            drive = replace(drive, bus_log=part.bus_log.later_by(start_s - part.zero_s))
    if rated := [part for part in [*sensors, *logs] if "kss" in part.traces]:
        notices += [f"took the ratings of {rated[-1].path.name}, not those of {part.path.name}" for part in rated[:-1]]
        drive = _with_ratings(drive, rated[-1], start_s)
    return replace(drive, notices=tuple(notices), person=person)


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
        times = ", and ".join(f"{part.path} runs {times_of(part)}" for part in parts)
        raise InputError(f"the files share no time: {times}; if they began together, give --clocks together")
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
        by_clock = "" if part.clock == "elapsed" else f", which run {times_of(part)}"
        raise InputError(
            f"{part.path}: its ratings are from {rated_s[0]:.0f} to {rated_s[-1]:.0f} s of a recording of "
            f"{end_s:.0f} s; check the file and its times{by_clock}"
        )
    truth = Signal(true_kss(time_s, trace.values, int(end_s)), 1)
    return replace(drive, kss=truth, reports=self_reports(time_s, trace.values, end_s))
