"""Signals that are sent when they change. Each value holds until the next, for as long as their bus is alive."""

from collections.abc import Sequence

import numpy as np

from ......hil.canbus.logged import LoggedFrames
from ......pipeline.signals import VEHICLE_HZ, Floats
from ......scenarios import MAX_DURATION_S
from ...resampling import UNEVEN_S, UNEVEN_STEPS
from .senders import Samples

FLAG_BITS = 4  # a signal of no more bits is a switch or a mode
MOST_PAUSES = 0.02  # the share of a cyclic message's steps that may be gaps
SLOW_S = 0.25
SILENT_BUS_S, SILENT_BUS_STEPS = 2.0, 50  # a bus that is silent for both of these was not logged


def longest_hold_s(samples: Samples) -> float | None:
    """How long a value holds if no frame follows. None for a message that simply comes in a cycle."""
    slot, steps_s = samples.slots[0], np.diff(samples.time_s)
    usual_s = float(np.median(steps_s)) if len(steps_s) > 1 else np.inf
    if (cycle_s := (slot.message.cycle_time or 0) / 1000) and (usual_s <= UNEVEN_STEPS * cycle_s or slot.multiplexer):
        comes_on_changes_too = np.mean(steps_s < cycle_s / 2) > MOST_PAUSES and cycle_s >= SLOW_S
        return UNEVEN_STEPS * cycle_s if comes_on_changes_too or cycle_s > 1 else None
    if len(steps_s) <= 1:
        return np.inf
    is_irregular = np.mean(steps_s > max(UNEVEN_STEPS * usual_s, UNEVEN_S)) > MOST_PAUSES
    data = samples.frames.data
    always_changes = np.mean((data[1:] == data[:-1]).all(axis=1)) <= MOST_PAUSES
    if slot.signal.length <= FLAG_BITS:
        return np.inf if is_irregular or (always_changes and usual_s > SLOW_S) else None
    return np.inf if always_changes and (is_irregular or usual_s > 1.5) else None


def held(samples: Samples, values: Floats, hold_s: float, log: Sequence[LoggedFrames]) -> tuple[Floats, Floats]:
    """Evenly spaced times over the log of its bus, and the value at each."""
    bus_s = np.sort(np.concatenate([each.time_s for each in log if each.bus == samples.frames.bus]))
    duration_s = min(bus_s[-1] - bus_s[0], MAX_DURATION_S + 2)  # enough for a longer one to be refused
    time_s = bus_s[0] + np.arange(int(duration_s * VEHICLE_HZ + 1e-3) + 1) / VEHICLE_HZ
    latest = samples.time_s.searchsorted(time_s + 1e-6, side="right") - 1
    known = (latest >= 0) & (time_s - samples.time_s[latest] <= hold_s)
    if len(bus_s) > 2 * len(samples.frames.time_s):  # or its own pauses would be those of the bus
        steps_s = np.diff(bus_s)
        silent_s = max(SILENT_BUS_S, SILENT_BUS_STEPS * float(np.median(steps_s)))
        for at in np.flatnonzero(steps_s > silent_s):  # it may have changed meanwhile
            next_s = samples.time_s[samples.time_s > bus_s[at]][:1].tolist() or [np.inf]
            known[slice(*time_s.searchsorted([bus_s[at], next_s[0]]))] = False
    return time_s, np.where(known, values[latest], np.nan)
