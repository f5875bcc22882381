"""How a drive went on the wires, as plain values for the results."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..pipeline.signals import Signal
from ..scenarios.faults import Fault
from .devices.g29 import G29
from .samples import idle_faults, misfits
from .units.file import Unit
from .units.transcript import Transcript
from .wires.line import Line


def spread_ms(times_s: Sequence[float]) -> dict[str, float] | None:
    if not times_s:
        return None
    figures = 1000 * np.quantile(times_s, [0.5, 0.99, 1], method="higher")
    return dict(zip(("median", "p99", "worst"), figures.round(3).tolist(), strict=True))


def traffic(lines: Sequence[Line]) -> dict[str, dict[str, int]]:
    return {line.link.name: {"sent_bytes": line.sent_bytes, "dropped_bytes": line.dropped_bytes} for line in lines}


def wheel(lines: Sequence[Line]) -> dict[str, dict[str, object]]:
    return {line.link.name: line.device.state for line in lines if isinstance(line.device, G29)}


def line_notices(lines: Sequence[Line]) -> list[str]:
    """Where a line did something other than the files or the unit asked for."""
    found = []
    for line in lines:
        device, name = line.device, line.link.name
        for kind in dict.fromkeys(fault.kind for fault in line.spared):
            found.append(f"{kind} tested nothing on {name}: it is a fault of serial lines")
        if isinstance(device, G29) and device.range_deg != device.first_range_deg:
            found.append(
                f"the unit set the wheel's range to {device.range_deg} degrees, but each drive starts at range_deg = "
                f"{device.first_range_deg}; unless it does so in every drive, make them agree"
            )
        if isinstance(device, G29) and device.pushed:
            found.append("the unit asked the wheel for a force, which does not change the driver's steering here")
    return found


def notices(
    unit: Unit,
    lines: Sequence[Line],
    transcript: Transcript,
    faults: Sequence[Fault],
    delivered: Mapping[str, Signal],
    received: Mapping[str, Signal],
    duration_s: float,
) -> list[str]:
    """Whatever could make the drive's figures mean less than they seem to."""
    found = idle_faults(faults, delivered, [line.channels for line in lines], duration_s)
    for fault in faults:
        harms = [line.damages[fault] for line in lines if fault in line.damages]
        if harms and not any(harm.hits for harm in harms) and fault.span_s[0] < duration_s:
            found.append(f"{fault.kind} tested nothing: it was too mild to touch a frame")
    if True not in transcript.states and transcript.unmatched:
        found.append("no alarm was heard, and some lines match nothing in [alarm]; one in other words was missed")
    elif not transcript.states and len(transcript.response().score):
        found.append("the unit gave scores, but nothing that matches [alarm] on or off")
    elif not transcript.states and unit.clock == "realtime" and not unit.command:
        found.append(
            "the unit gave no alarm state during the drive, and may have been dead; [alarm] silence checks that"
        )
    elif transcript.states == {True} and transcript.unmatched and not unit.alarm.hold:
        found.append("the alarm never went off, and some lines match nothing in [alarm]; check the text of off")
    if transcript.restarts:
        found.append("the unit said that it was ready again, so it may have restarted; any alarm was ended there")
    if transcript.lapses:
        found.append("the unit said that it was not ready for part of the drive")
    return found + line_notices(lines) + misfits(delivered, received)
