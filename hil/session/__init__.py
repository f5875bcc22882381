"""One drive of one unit: wire it, start it, play the drive and listen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ...pipeline.signals import Signal
from ...pipeline.stepping import Response
from ...scenarios.faults import Fault
from .. import health
from ..answer import Decoder
from ..canbus.playback import Playback
from ..notices import as_diagnostics
from ..samples import misfits, quantise
from ..units.file import Unit
from ..units.status import Watcher
from .ending import check_alive, finish_line
from .lockstep import play_in_lockstep
from .opening import connected
from .real_time import RealTimeDrive
from .starting import start


def play(
    unit: Unit,
    folder: Path,
    signals: Mapping[str, Signal],
    faults: Sequence[Fault],
    start_timeout_s: float = 0.0,
    decoder: Decoder | None = None,
    *,
    watch: Watcher | None = None,
    keep_in: Path | None = None,
    playback: Playback | None = None,
) -> tuple[Response, dict[str, Signal]]:
    """What the unit said, and the signals as they reached it. Paths in `unit` start from `folder`.

    `watch` is told how the drive stands, a few times a second and as it ends. A drive that fails raises DriveError.
    The unit's console and the bytes both ways go to the folder `keep_in`. `playback` is the drive's CAN log.
    """
    duration_s = min(signal.duration_s for signal in signals.values())
    with connected(unit, folder, signals, faults, decoder, watch, keep_in, playback=playback) as connection:
        lines = connection.lines
        start(connection, max(start_timeout_s, unit.timeout))
        connection.begin_drive()
        if unit.clock == "lockstep":
            timing = play_in_lockstep(connection, duration_s)
        else:
            timing = RealTimeDrive(connection).play(duration_s)
        connection.enter("ending")
        finish_line(connection, duration_s)
        delivered = {name: signal for line in lines for name, signal in line.delivered().items()}
        check_alive(connection, timing, delivered, faults, duration_s)
        connection.enter("done")
    transcript = connection.transcript
    received = quantise(delivered, [line.device for line in lines])
    notices = [
        *health.fault_notices(faults, lines, delivered, duration_s),
        *health.answer_notices(unit, transcript),
        *health.state_notices(unit, transcript, timing.lateness_s),
        *health.line_notices(lines),
        *misfits(delivered, received),
    ]
    diagnostics = {
        **connection.status().diagnostics,
        "clock": unit.clock,
        "lines": health.traffic(lines),
        **health.wheel(lines),
        "lateness_ms": health.spread_ms(timing.lateness_s),
        "response_ms": health.spread_ms(timing.responses_s),
        "response_is_lower_bound": timing.response_is_lower_bound,
        "used": transcript.used,
        "heard": transcript.summary(),
        **as_diagnostics(notices),
    }
    return replace(transcript.response(), diagnostics=diagnostics), received
