"""Wire a unit for one drive, and say why if that drive fails."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ...pipeline.signals import Signal
from ...scenarios.faults import Fault
from ..answer import Decoder
from ..canbus.decoder import CanDecoder
from ..canbus.playback import Playback
from ..captures.blf import CAN_LINK, write_blf
from ..captures.file import CAN_FILE, FORMAT, CaptureHeader, read_capture
from ..captures.writing import BytesWriter, ConsoleWriter
from ..units.decoders import decoder_for
from ..units.file import Unit
from ..units.status import DriveError, DriveStatus, LateBenchError, Watcher
from ..wires.links import UnitError
from ..wiring import wire
from .connection import Connection


@contextmanager
def connected(
    unit: Unit,
    folder: Path,
    signals: Mapping[str, Signal],
    faults: Sequence[Fault] = (),
    decoder: Decoder | None = None,
    watch: Watcher | None = None,
    keep_in: Path | None = None,
    echo: Callable[[str], None] | None = None,
    playback: Playback | None = None,
) -> Iterator[Connection]:
    """Whatever goes wrong with the unit or its ports leaves here as a DriveError."""
    duration_s = min(signal.duration_s for signal in signals.values())
    status = DriveStatus(stage="opening", duration_s=duration_s, board=unit.board_name)
    with ExitStack() as stack:
        console = stack.enter_context(closing(ConsoleWriter(keep_in, echo))) if keep_in else None
        try:
            decoder = decoder or decoder_for(unit.alarm, folder, unit.can)
            if playback and isinstance(decoder, CanDecoder):  # the log may hold the answers of the car's own unit
                playback = playback.without(decoder.is_units_own)
            lines = wire(unit, folder, signals, faults, stack, playback)
            connection = Connection(unit, folder, lines, decoder, stack, status, watch, console)
        except UnitError as error:
            raise _logged(DriveError(str(error), status), console) from None
        if keep_in:
            connection.traffic.capture = stack.enter_context(_keeping_bytes(keep_in, _header(connection)))
        try:
            yield connection
        except UnitError as error:
            cause = connection.explain(error)
            raise _logged(DriveError(cause, connection.stop(), isinstance(error, LateBenchError)), console) from None


@contextmanager
def _keeping_bytes(folder: Path, header: CaptureHeader) -> Iterator[BytesWriter]:
    try:
        with closing(BytesWriter(folder, header)) as writer:
            yield writer
    finally:
        if CAN_LINK in header.links:
            write_blf(read_capture(folder), folder / CAN_FILE)


def _header(connection: Connection) -> CaptureHeader:
    return CaptureHeader(
        format=FORMAT,
        links=tuple(connection.links),
        alarm_link=connection.alarm_link.name,
        clock=connection.unit.clock,
        time_scale=connection.unit.time_scale,
    )


def _logged(error: DriveError, console: ConsoleWriter | None) -> DriveError:
    if console:
        console.finish_lines()
        console.add_line(error.status.time_s, "bench", f"the drive broke: {error}")
    return error
