"""Before a drive: open the ports, reset the unit, and wait until it is ready."""

import time
from functools import partial

from ..clocks import POLL_S
from ..units.file import Unit
from ..wires.line import Line
from ..wires.links import Port, UnitError
from .connection import Connection
from .explaining import last_words

_STATUS_BOOT_S = 0.5  # status frames from before a reset say "ready" too


def start(connection: Connection, timeout_s: float, first_report: bytes | None = None) -> None:
    """`timeout_s` is for the unit to come up. The other waits have the unit file's.

    A script on "sdl" gets the wheel's `first_report` before it is ready, which is that of the drive unless given.
    """
    unit, transcript = connection.unit, connection.transcript
    _open_ports(connection, timeout_s)
    connection.enter("resetting")
    _reset(connection)
    connection.enter("starting")
    booted_at = time.perf_counter() + _boot_s(unit)
    while time.perf_counter() < booted_at:
        connection.read(POLL_S)
    transcript.ready = not unit.alarm.ready
    if unit.wheel and unit.wheel.port == "sdl":
        wheel = connection.lines[-1]
        connection.wait(lambda: wheel.heard_bytes > 0, f"the script did not connect to {wheel.link}", timeout_s)
        connection.traffic.write(wheel.link, first_report or wheel.first_frame())
    connection.wait(lambda: transcript.ready, f"the unit did not get ready on {connection.alarm_link}", timeout_s)
    connection.banner.end()
    connection.banner.require_version()
    for line in connection.lines:
        connection.wait(line.link.connect, f"the unit did not connect to {line.link}", unit.timeout)
        connection.wait(partial(_is_streaming, line), f"the unit sent no start command to {line.link}", unit.timeout)
    connection.listen(wait_s=0)


def _open_ports(connection: Connection, timeout_s: float) -> None:
    """The unit's own program may have yet to make a port."""
    for link in connection.links.values():
        if isinstance(link, Port):
            if not (link.connect() or connection.program):
                raise UnitError(f"cannot open {link}: {link.refusal}")
            connection.wait(link.connect, f"cannot open {link}", timeout_s, connection.idle)


def _reset(connection: Connection) -> None:
    reset = connection.unit.reset
    timeout_s = connection.unit.timeout
    if reset in (None, "none"):
        return
    link, traffic = connection.alarm_link, connection.traffic
    connection.wait(link.connect, f"the unit did not connect to {link}", timeout_s, connection.idle)
    connection.wait(lambda: not traffic.read(link), f"the unit floods {link}", timeout_s, connection.check_program)
    if isinstance(reset, bytes):
        traffic.write(link, reset)
    elif isinstance(reset, tuple):
        helper = connection.launch_helper(reset)
        if (status := helper.exit_status(timeout_s)) != 0:
            how = f"did not end in {timeout_s:g} s" if status is None else f"ended with exit status {status}"
            raise UnitError(f"the reset command {how}: {last_words(helper.tail)}")
    elif reset and isinstance(link, Port):
        link.pulse(reset)


def _boot_s(unit: Unit) -> float:
    """The wall time after the reset in which nothing that the unit says counts."""
    if unit.alarm.boot:
        return unit.alarm.boot
    return _STATUS_BOOT_S if unit.reset and (unit.alarm.profile or unit.alarm.signals) else 0.0


def _is_streaming(line: Line) -> bool:
    return line.device.streaming
