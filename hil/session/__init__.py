"""One drive of one unit: wire it, start it, play the drive and listen."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...pipeline.signals import CHANNELS, Signal
from ...pipeline.stepping import Response
from ...scenarios.faults import Fault
from .. import health
from ..answer import Decoder
from ..captures.file import CaptureHeader
from ..captures.writing import BytesWriter, ConsoleWriter
from ..devices.device import channels_of
from ..notices import as_diagnostics
from ..samples import misfits, quantise
from ..units.decoders import decoder_for
from ..units.file import Unit
from ..units.status import DriveError, DriveStatus, LateBenchError, Watcher
from ..wires.links import UnitError
from ..wiring import wire
from .connection import Connection
from .ending import check_alive, finish_line
from .lockstep import play_in_lockstep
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
) -> tuple[Response, dict[str, Signal]]:
    """What the unit said, and the signals as they reached it. Paths in `unit` start from `folder`.

    `watch` is told how the drive stands, a few times a second and as it ends. A drive that fails raises DriveError.
    The unit's console and the bytes both ways go to the folder `keep_in`.
    """
    duration_s = min(signal.duration_s for signal in signals.values())
    with _connected(unit, folder, signals, faults, decoder, watch, keep_in) as connection:
        lines = connection.lines
        start(connection, max(start_timeout_s, unit.timeout))
        connection.enter("playing")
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
        *health.line_notices(lines),
        *misfits(delivered, received),
    ]
    diagnostics = {
        **connection.status().identity,
        "clock": unit.clock,
        "lines": health.traffic(lines),
        **health.wheel(lines),
        "lateness_ms": health.spread_ms(timing.lateness_s),
        "response_ms": health.spread_ms(timing.responses_s),
        "response_is_lower_bound": timing.response_is_lower_bound,
        "used": transcript.used,
        "heard": transcript.summary(),
        **({"capture": {"has_bytes": True}} if keep_in else {}),
        **as_diagnostics(notices),
    }
    return replace(transcript.response(), diagnostics=diagnostics), received


@contextmanager
def _connected(
    unit: Unit,
    folder: Path,
    signals: Mapping[str, Signal],
    faults: Sequence[Fault],
    decoder: Decoder | None,
    watch: Watcher | None,
    keep_in: Path | None,
) -> Iterator[Connection]:
    """Whatever goes wrong with the unit or its ports leaves here as a DriveError."""
    duration_s = min(signal.duration_s for signal in signals.values())
    status = DriveStatus(stage="opening", duration_s=duration_s, board=unit.board_name)
    with ExitStack() as stack:
        console = None
        if keep_in:
            keep_in.mkdir(parents=True, exist_ok=True)
            console = stack.enter_context(closing(ConsoleWriter(keep_in)))
        try:
            lines = wire(unit, folder, signals, faults, stack)
            decoder = decoder or decoder_for(unit.alarm, folder, unit.can)
            connection = Connection(unit, folder, lines, decoder, stack, status, watch, console)
        except UnitError as error:
            raise DriveError(str(error), status) from None
        if keep_in:
            header = CaptureHeader(
                format="drowsebench capture 1",
                links=tuple(connection.links),
                alarm_link=connection.alarm_link.name,
                clock=unit.clock,
                time_scale=unit.time_scale,
            )
            connection.traffic.capture = stack.enter_context(closing(BytesWriter(keep_in, header)))
        try:
            yield connection
        except UnitError as error:
            cause = connection.explain(error)
            raise DriveError(cause, connection.stop(), isinstance(error, LateBenchError)) from None
