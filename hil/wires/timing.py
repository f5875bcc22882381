"""When a stream takes its samples, and when their frames leave."""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...pipeline.signals import CHANNELS, Flags, Floats, Signal
from ...scenarios.faults import Fault
from ..devices.device import Stream


@dataclass(frozen=True, eq=False)
class Schedule:
    """An entry for each frame of a stream."""

    taken_s: Floats
    due_s: Floats
    samples: dict[str, Floats]  # a row for each frame, if it holds several
    lost: Flags  # has no reading; while the drive plays, those that never arrive whole join them

    @property
    def silences_s(self) -> Floats:
        """When each run of lost frames starts."""
        return self.taken_s[1:][self.lost[1:] & ~self.lost[:-1]]


def schedule(stream: Stream, signals: Mapping[str, Signal], faults: Sequence[Fault], duration_s: float) -> Schedule:
    faults = [fault for fault in faults if any(map(fault.befalls, stream.channels))]
    if stream.samples_per_frame > 1:
        frames = _gathered(stream, signals, faults, duration_s)
    else:
        frames = _taken(stream, signals, faults, duration_s)
    return replace(frames, due_s=held_up(frames.due_s + stream.phase / stream.rate_hz, faults))


def held_up(on_time_s: Floats, faults: Sequence[Fault]) -> Floats:
    """When frames leave, after the faults that delay them. They keep their order."""
    due_s = on_time_s.copy()
    for fault in faults:
        during = fault.covers(due_s)
        start_s, end_s = fault.span_s
        if fault.kind == "delay":
            due_s[during] += fault.number("by")
        elif fault.kind == "bursts":
            every_s = fault.number("every")
            due_s[during] = np.minimum(start_s + ((due_s[during] - start_s) // every_s + 1) * every_s, end_s)
    return np.maximum.accumulate(due_s)


def _taken(stream: Stream, signals: Mapping[str, Signal], faults: Sequence[Fault], duration_s: float) -> Schedule:
    """A frame for each sample, due as it is taken."""
    taken_s = _ticks_s(stream, [fault for fault in faults if fault.kind == "clock-drift"], duration_s)
    samples = {
        name: _sampled(name, signals[name], taken_s) for name in stream.channels + stream.extras if name in signals
    }
    gaps = [np.isnan(samples[name]) for name in stream.channels if name in samples]
    if not gaps:  # the drive lacks its channels, or it is a constant message that has none
        gaps = [np.full(len(taken_s), bool(stream.channels))]
    lost = np.all(gaps, axis=0) if stream.marks_lost else np.any(gaps, axis=0)
    return Schedule(taken_s, taken_s, samples, np.asarray(lost))


def _gathered(stream: Stream, signals: Mapping[str, Signal], faults: Sequence[Fault], duration_s: float) -> Schedule:
    """Frames of several samples, due with their last. The fault lost-frames takes them whole."""
    size = stream.samples_per_frame
    each = _taken(replace(stream, rate_hz=stream.rate_hz * size), signals, faults, duration_s)
    count = len(each.taken_s)
    places = np.minimum(np.arange(math.ceil(count / size) * size), count - 1).reshape(-1, size)
    taken_s = each.taken_s[places]
    lost = np.array(each.lost[places].all(axis=1) if stream.marks_lost else each.lost[places].any(axis=1))
    lost[count // size :] = True  # the drive ends before it is full
    for fault in faults:
        if fault.kind == "lost-frames":
            draws = np.random.default_rng([fault.seed or 0, zlib.crc32(stream.channels[0].encode())]).random(len(lost))
            lost |= fault.covers(taken_s[:, -1]) & (draws < fault.number("share"))
    samples = {name: values[places] for name, values in each.samples.items()}
    return Schedule(taken_s[:, 0].copy(), taken_s[:, -1], samples, lost)


def _ticks_s(stream: Stream, drifts: Sequence[Fault], duration_s: float) -> Floats:
    knots_s = np.unique(np.clip([0, duration_s, *(edge for fault in drifts for edge in fault.span_s)], 0, duration_s))
    ahead_s = stream.clock_ppm * 1e-6 * knots_s  # of its own clock, at each knot
    for fault in drifts:
        ahead_s += fault.number("ppm") * 1e-6 * (np.clip(knots_s, *fault.span_s) - fault.span_s[0])
    own_s = np.arange(np.ceil((duration_s + ahead_s[-1]) * stream.rate_hz - 1e-6)) / stream.rate_hz
    ticks_s: Floats = own_s - np.interp(own_s, knots_s + ahead_s, ahead_s)
    return ticks_s


def _sampled(name: str, signal: Signal, time_s: Floats) -> Floats:
    """The signal at these times. Between two samples a state holds, and anything else follows a straight line."""
    places = np.round(time_s * signal.rate_hz, 6)
    if name in CHANNELS and CHANNELS[name].is_state:  # the pedals are no channels
        places = np.floor(places)
    return np.interp(places, np.arange(len(signal.values)), signal.values)


def as_carried(name: str, signal: Signal, frames: Schedule, rate_hz: float) -> Signal:
    """The signal as its frames carried it: by their recorder's own clock, which may drift, and NaN where none did."""
    own_s = np.arange(len(frames.taken_s)) / rate_hz
    values = _sampled(name, signal, signal.time_s + np.interp(signal.time_s, own_s, frames.taken_s - own_s))
    numbers = np.minimum(((signal.time_s + 1e-9) * rate_hz).astype(int), len(frames.lost))
    lost = np.append(frames.lost, True)  # a slow clock sends too few
    return Signal(np.where(lost[numbers], np.nan, values), signal.rate_hz)
