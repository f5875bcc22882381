"""After a drive: refuse it unless the unit stayed alive, and kept up, to its end."""

import math
import time
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ...pipeline.signals import Signal
from ...scenarios.faults import Fault
from ..units.liveness import LostSince
from ..units.reported_time import LEEWAY_S
from ..wires.links import UnitError
from .connection import Connection
from .timing import LATE_WALL_S, Timing

_LAST_CHANCE_S = 1.0  # of wall time, for a unit that seems dead but was only held up


def finish_line(connection: Connection, duration_s: float) -> None:
    """Wait for the end of a line that the unit was printing as the drive ended."""
    connection.wait(
        lambda: not connection.line_is_unfinished,
        f"a line on {connection.alarm_link} did not end",
        connection.unit.timeout,
        partial(connection.listen, duration_s),
    )


def check_alive(
    connection: Connection, timing: Timing, delivered: Mapping[str, Signal], faults: Sequence[Fault], duration_s: float
) -> None:
    """What the wires did to the signals is held against the wires, and not against the unit."""
    transcript = connection.transcript
    held_up_s = _held_up_s(faults, duration_s) + timing.stall_s * connection.unit.time_scale

    def lost_since(start_s: float) -> float:
        return held_up_s + max((_lost_s(signal, start_s) for signal in delivered.values()), default=0)

    transcript.check(duration_s, lost_since(0))
    if trouble := (
        transcript.reported_time.standstill(lost_since)
        or _fell_behind(connection, timing, lost_since(0))
        or transcript.reported_time.crawl(lost_since)
        or _died(connection, lost_since, duration_s)
    ):
        raise UnitError(trouble)


def _fell_behind(connection: Connection, timing: Timing, excused_s: float) -> str | None:
    """The complaint if the time scale made the unit late. The lateness that it would have in life is its own."""
    time_scale = connection.unit.time_scale
    behind_s = connection.transcript.reported_time.lag_s() - excused_s
    if timing.backlog_s > LATE_WALL_S:
        behind_s = max(behind_s, timing.backlog_s * time_scale)
    if time_scale <= 1 or behind_s - behind_s / time_scale <= LEEWAY_S:
        return None
    return (
        f"the unit fell {behind_s:.0f} s behind the drive at {time_scale:g} times real time, so its alarms come late "
        "or not at all; lower the time scale, or use lockstep"
    )


def _died(connection: Connection, lost_since: LostSince, duration_s: float) -> str | None:
    unit = connection.unit
    liveness = connection.transcript.liveness
    if unit.clock == "lockstep":  # its acknowledgements show that it runs, so it may be quiet
        return liveness.trouble(duration_s, lost_since, may_be_quiet_s=math.inf)
    deadline = time.perf_counter() + min(_LAST_CHANCE_S, unit.timeout)
    while trouble := liveness.trouble(duration_s, lost_since, may_be_quiet_s=unit.alarm.silence or 0):
        if time.perf_counter() > deadline:
            break
        connection.listen(duration_s)
    return trouble


def _lost_s(signal: Signal, start_s: float) -> float:
    return float(np.isnan(signal.values[int(start_s * signal.rate_hz) :]).sum() / signal.rate_hz)


def _held_up_s(faults: Sequence[Fault], duration_s: float) -> float:
    """How late the faults can make a frame."""
    held_up_s = 0.0
    for fault in faults:
        if fault.kind == "delay":
            held_up_s += fault.number("by")
        elif fault.kind == "bursts":
            held_up_s += fault.number("every")
        elif fault.kind == "clock-drift":
            held_up_s += max(-fault.number("ppm"), 0) * 1e-6 * duration_s
    return held_up_s
