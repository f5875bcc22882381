"""When a stream takes its samples, and when their frames leave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import CHANNELS, Flags, Floats, Signal
from ...scenarios.faults import Fault
from ..devices.device import Stream


@dataclass(frozen=True, eq=False)
class Schedule:
    """An entry for each frame of a stream."""

    taken_s: Floats
    due_s: Floats
    samples: dict[str, Floats]
    lost: Flags  # has no reading; while the drive plays, those that never arrive whole join them

    @property
    def silences_s(self) -> Floats:
        """When each run of lost frames starts."""
        return self.taken_s[1:][self.lost[1:] & ~self.lost[:-1]]


def schedule(stream: Stream, signals: Mapping[str, Signal], faults: Sequence[Fault], duration_s: float) -> Schedule:
    faults = [fault for fault in faults if any(map(fault.befalls, stream.channels))]
    taken_s = _ticks_s(stream, [fault for fault in faults if fault.kind == "clock-drift"], duration_s)
    samples = {
        name: _sampled(name, signals[name], taken_s) for name in stream.channels + stream.extras if name in signals
    }
    gaps = [np.isnan(samples[name]) for name in stream.channels if name in samples] or [taken_s >= 0]
    due_s = taken_s + stream.phase / stream.rate_hz
    for fault in faults:
        during = fault.covers(due_s)
        start_s, end_s = fault.span_s
        if fault.kind == "delay":
            due_s[during] += fault.number("by")
        elif fault.kind == "bursts":
            every_s = fault.number("every")
            due_s[during] = np.minimum(start_s + ((due_s[during] - start_s) // every_s + 1) * every_s, end_s)
    lost = np.all(gaps, axis=0) if stream.marks_lost else np.any(gaps, axis=0)
    return Schedule(taken_s, np.maximum.accumulate(due_s), samples, np.asarray(lost))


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
