"""One drive of one unit: wire it, start it, play the drive and listen."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...pipeline.signals import Signal
from ...pipeline.stepping import Response
from ...scenarios.faults import Fault
from .. import health
from ..answer import Decoder
from ..notices import as_diagnostics
from ..samples import misfits, quantise
from ..units.decoders import decoder_for
from ..units.file import Unit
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
) -> tuple[Response, dict[str, Signal]]:
    """What the unit said, and the signals as they reached it. Paths in `unit` start from `folder`."""
    duration_s = min(signal.duration_s for signal in signals.values())
    with ExitStack() as stack:
        lines = wire(unit, folder, signals, faults, stack)
        connection = Connection(unit, folder, lines, decoder or decoder_for(unit.alarm, folder, unit.can), stack)
        try:
            start(connection, max(start_timeout_s, unit.timeout))
            if unit.clock == "lockstep":
                timing = play_in_lockstep(connection, duration_s)
            else:
                timing = RealTimeDrive(connection).play(duration_s)
            finish_line(connection, duration_s)
            delivered = {name: signal for line in lines for name, signal in line.delivered().items()}
            check_alive(connection, timing, delivered, faults, duration_s)
        except UnitError as error:
            raise UnitError(connection.explain(error)) from None
    transcript = connection.transcript
    received = quantise(delivered, [line.device for line in lines])
    notices = [
        *health.fault_notices(faults, lines, delivered, duration_s),
        *health.answer_notices(unit, transcript),
        *health.line_notices(lines),
        *misfits(delivered, received),
    ]
    diagnostics = {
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
