"""How a drive went on the wires, as plain values for the results."""

from collections.abc import Collection, Sequence

import numpy as np

from ..scenarios.faults import Fault
from .clocks import POLL_S
from .devices.g29 import G29
from .notices import Notice
from .samples import idle_faults
from .units.file import Unit
from .units.transcript import Transcript
from .wires.line import Line

COARSE_S = 0.1  # of drive time: a state that is stamped this much too late may miss a limit by that


def spread_ms(times_s: Sequence[float]) -> dict[str, float] | None:
    if not times_s:
        return None
    figures = 1000 * np.quantile(times_s, [0.5, 0.99, 1], method="higher")
    return dict(zip(("median", "p99", "worst"), figures.round(3).tolist(), strict=True))


def traffic(lines: Sequence[Line]) -> dict[str, dict[str, int]]:
    return {line.link.name: {"sent_bytes": line.sent_bytes, "dropped_bytes": line.dropped_bytes} for line in lines}


def wheel(lines: Sequence[Line]) -> dict[str, dict[str, object]]:
    return {line.link.name: line.device.state for line in lines if isinstance(line.device, G29)}


def line_notices(lines: Sequence[Line]) -> list[Notice]:
    """Where a line did something other than the files or the unit asked for."""
    found = []
    for line in lines:
        for kind in dict.fromkeys(fault.kind for fault in line.inapplicable_faults):
            found.append(Notice.of_idle_fault(kind, "it is a fault of serial lines", line.link.name))
        if isinstance(line.device, G29):
            found += _wheel_notices(line.device)
    return found


def fault_notices(
    faults: Sequence[Fault], lines: Sequence[Line], delivered: Collection[str], duration_s: float
) -> list[Notice]:
    """A notice for each fault that did not reach the unit. `delivered` are the channels that it got."""
    found = idle_faults(faults, delivered, [line.channels for line in lines], duration_s)
    for fault in faults:
        damages = [line.damages[fault] for line in lines if fault in line.damages]
        if damages and not any(damage.hits for damage in damages) and fault.span_s[0] < duration_s:
            found.append(Notice.of_idle_fault(fault.kind, "it was too mild to touch a frame"))
    return found


def answer_notices(unit: Unit, transcript: Transcript) -> list[Notice]:
    """What may be amiss in the unit's answers, though a sound unit could have given them too."""
    texts = []
    if True not in transcript.states and transcript.not_understood:
        texts.append(
            "no alarm was heard, and some lines match nothing in [alarm]; an alarm in other words would be missed"
        )
    elif not transcript.states and len(transcript.log.response().score):
        texts.append("the unit gave scores, but nothing that matches [alarm] on or off")
    elif not transcript.states and unit.clock == "realtime" and not unit.command:
        texts.append(
            "the unit gave no alarm state during the drive, and may have been dead; [alarm] silence checks that"
        )
    elif transcript.states == {True} and transcript.not_understood and not unit.alarm.hold:
        texts.append("the alarm never went off, and some lines match nothing in [alarm]; check the text of off")
    if transcript.restarts:
        texts.append("the unit said that it was ready again, so it may have restarted; any alarm was ended there")
    if transcript.lapses:
        texts.append("the unit said that it was not ready for part of the drive")
    return [Notice(text) for text in texts]


def state_notices(unit: Unit, transcript: Transcript, lateness_s: Sequence[float]) -> list[Notice]:
    """Where a state was not understood, or the bench's own clock made states late. `lateness_s` is of its writes."""
    if unknown := transcript.unknown_state:
        return [Notice(f"the unit said {unknown.text[:80]!r}, which is no state; if it means one, give [alarm] states")]
    if not transcript.state_log.named:
        return []
    if unit.clock == "realtime":
        late_s, advice = (max(lateness_s, default=0) + POLL_S) * unit.time_scale, "lower the time scale or the load"
    else:
        is_on_time = transcript.reported_time.last_s is not None and transcript.reported_time.lag_s() < COARSE_S
        late_s, advice = 0 if is_on_time else unit.step, "give a shorter step"
    if late_s <= COARSE_S:
        return []
    return [Notice(f"the bench's clock may have made a state up to {late_s:.3g} s late; {advice}")]


def _wheel_notices(wheel: G29) -> list[Notice]:
    texts = []
    if wheel.range_deg != wheel.first_range_deg:
        texts.append(
            f"the unit set the wheel's range to {wheel.range_deg} degrees, but each drive starts at range_deg = "
            f"{wheel.first_range_deg}; unless it does so in every drive, make them agree"
        )
    if wheel.pushed:
        texts.append("the unit asked the wheel for a force, which does not change the driver's steering here")
    return [Notice(text) for text in texts]
