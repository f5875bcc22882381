"""A part of a drive, as a drive of its own that starts at time 0."""

from dataclasses import replace

import numpy as np

from ....pipeline import Signal
from ....pipeline.signals import Floats
from ....scenarios.quantities import bounds
from ....synth import Drive
from ....synth.drive import SHORTEST_CLOSURE_S
from .routes import crop_route


def crop(drive: Drive, start_s: int, end_s: float) -> Drive:
    """The drive from `start_s` to `end_s`. It starts on a whole second, where every channel has a sample."""

    def part(signal: Signal) -> Signal:
        return Signal(signal.values[round(start_s * signal.rate_hz) : round(end_s * signal.rate_hz)], signal.rate_hz)

    def moments(time_s: Floats) -> Floats:
        return time_s[(time_s >= start_s) & (time_s < end_s)] - start_s

    def closures(spans_s: Floats) -> Floats:
        """A closure that an end cuts is as long as what is left of it, which is all that a detector can see."""
        inside_s = spans_s.clip(start_s, end_s) - start_s
        return np.asarray(inside_s[(inside_s[:, 1] - inside_s[:, 0]).round(6) >= SHORTEST_CLOSURE_S])

    events = tuple(
        replace(each, start_s=max(each.start_s - start_s, 0), end_s=min(each.end_s, end_s) - start_s)
        for each in drive.truth.events
        if each.end_s >= start_s and each.start_s < end_s
    )
    faults = []
    for fault in drive.faults:
        at_s = bounds(fault.at)[0]
        until_s = np.inf if fault.duration is None else at_s + bounds(fault.duration)[0]
        if until_s > start_s and at_s < end_s:
            lasts_s = None if fault.duration is None else until_s - max(at_s, start_s)
            faults.append(fault.model_copy(update={"at": max(at_s - start_s, 0.0), "duration": lasts_s}))
    reported_s = drive.reports[:, 0]
    truth = drive.truth
    return replace(
        drive,
        signals={name: part(signal) for name, signal in drive.signals.items()},
        kss=drive.kss and Signal(drive.kss.values[start_s : int(end_s)], 1),
        reports=drive.reports[(reported_s >= start_s) & (reported_s <= end_s)] - (start_s, 0),
        truth=replace(
            truth,
            beats_s=moments(truth.beats_s),
            breaths_s=moments(truth.breaths_s),
            events=events,
            route=truth.route and crop_route(truth.route, start_s, end_s),
            departures_s=None if truth.departures_s is None else moments(truth.departures_s),
            closures_s=None if truth.closures_s is None else closures(truth.closures_s),
        ),
        faults=tuple(faults),
        bus_log=drive.bus_log and drive.bus_log.later_by(start_s),
    )
