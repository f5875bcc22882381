"""A file's ECG or list of intervals, turned into the channel `since_beat`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from .....pipeline.beats import BEATS, BEATS_HZ, LAST_BEAT_S, LONGEST_INTERVAL_S, SHORTEST_INTERVAL_S, since_beat_s
from .....pipeline.signals import Flags, Floats
from .....scenarios import MAX_DURATION_S, InputError
from ..ecg import find_beats
from ..heart_columns import BEAT_SOURCES
from ..intervals import are_intervals, end_to_end, stamped_beats
from ..reading import Reading
from ..resampling import usual_step_s
from .part import Part, Trace

ECG_RATES_HZ = (50, 20_000)
NOTABLE_LOSS = 0.05  # of the time


def read_with_beats(read: Callable[[Path, Reading], Part], path: Path, reading: Reading) -> Part:
    """What `read` gives, with its beats. A flaw in an ECG or intervals that nobody named never refuses the rest."""
    try:
        return with_beats(read(path, reading))
    except InputError as flaw:
        if any(each.label and each.quantity in BEAT_SOURCES for each in reading.mappings):
            raise
        try:
            rest = read(path, replace(reading, columns=(*reading.columns, *(f"{name}=" for name in BEAT_SOURCES))))
        except InputError:
            raise flaw from None
        return replace(rest, notices=(*rest.notices, f"took no heartbeats: {str(flaw).removeprefix(f'{path}: ')}"))


def with_beats(part: Part) -> Part:
    """The part with the channel in place of its source, if it has one."""
    sources = [name for name in (*BEAT_SOURCES, BEATS) if name in part.traces]
    if sources in ([], [BEATS]):
        return part
    if len(sources) > 1:
        raise InputError(f"{part.path}: --column names both {' and '.join(sources)}; the beats come from one")
    others = {name: trace for name, trace in part.traces.items() if name not in sources}
    trace, where = part.traces[sources[0]], f"{part.path}: {part.traces[sources[0]].label}"
    notices: list[str] = []
    if sources == ["ecg"]:
        beats_s, is_followed = _beats_of_ecg(where, trace)
        start_s, end_s = trace.time_s[0], trace.time_s[-1] + usual_step_s(trace.time_s)
    else:
        trace = _in_seconds(where, trace)
        if not part.timed and not others:
            trace, notices = _laid_end_to_end(trace)
            part = replace(part, timed=True)
        beats_s, is_followed = _beats_of_intervals(where, trace)
        start_s, end_s = trace.time_s[0], trace.time_s[-1]
        if not set(others) - {"kss"}:  # no other channel says when the file starts and ends
            start_s, end_s = min(start_s, beats_s[0]), max(end_s, beats_s[-1] + LAST_BEAT_S)
    if end_s - start_s > MAX_DURATION_S + 1:
        hours = (end_s - start_s) / 3600
        raise InputError(f"{where}: spans {hours:.4g} h; allowed: up to 48 hours. Is the unit of time right?")
    samples = since_beat_s(beats_s - start_s, is_followed, max(end_s - start_s, 1 / BEATS_HZ))
    if (lost := np.isnan(samples).mean()) > NOTABLE_LOSS:
        notices.append(f"{trace.label} shows no sound beats for {lost:.0%} of the time, which counts as lost")
    beats = Trace(trace.label, start_s + np.arange(len(samples)) / BEATS_HZ, samples)
    return replace(part, traces=others | {BEATS: beats}, notices=(*part.notices, *notices))


def _in_seconds(where: str, trace: Trace) -> Trace:
    """Intervals without a unit are in seconds or milliseconds, whichever suits a heart."""
    for factor in (1, 1e-3) if trace.unit.assumed else (1,):
        if are_intervals(trace.values * factor):
            return replace(trace, values=trace.values * factor)
    known = trace.values[~np.isnan(trace.values)]
    size = f"is usually {np.median(known):.4g}{'' if trace.unit.assumed else ' s'}" if len(known) else "is empty"
    raise InputError(
        f"{where}: {size}, so it holds no times between heartbeats, in ms or s; a breathing rate or a heart rate "
        f'is not read. For another unit, give --column "rr={trace.label}:UNIT"'
    )


def _laid_end_to_end(trace: Trace) -> tuple[Trace, list[str]]:
    ends_s, unknown = end_to_end(trace.values)
    notice = "has no times, so its intervals are laid end to end: beats that were left out make all later ones early"
    if unknown:
        notice += f"; each of its {unknown} empty intervals counts as one lost beat"
    return replace(trace, time_s=ends_s), [notice]


def _beats_of_intervals(where: str, trace: Trace) -> tuple[Floats, Flags]:
    if beats := stamped_beats(trace.time_s, trace.values):
        return beats
    raise InputError(
        f"{where}: its intervals do not add up to its times, so it has no row for each beat; readings by the clock "
        "or averages show no variability. Export every interval, or check the unit of time: --column time=NAME:ms"
    )


def _beats_of_ecg(where: str, trace: Trace) -> tuple[Floats, Flags]:
    step_s = usual_step_s(trace.time_s[~np.isnan(trace.values)])
    slowest_hz, fastest_hz = ECG_RATES_HZ
    if step_s and not 0.99 * slowest_hz <= 1 / step_s <= fastest_hz:
        raise InputError(
            f"{where}: has {1 / step_s:.3g} samples a second; allowed for an ECG: {slowest_hz} to {fastest_hz}. "
            "If its times are not seconds, give their unit: --column time=NAME:ms"
        )
    beats_s, is_followed = find_beats(trace.time_s, trace.values)
    intervals_s = np.diff(beats_s, append=np.inf)
    return beats_s, is_followed & (intervals_s >= SHORTEST_INTERVAL_S) & (intervals_s <= LONGEST_INTERVAL_S)
