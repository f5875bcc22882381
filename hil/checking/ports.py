"""What the ports tell of a unit that did not start: whether they open, and where the bench's bytes come out."""

import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from ..clocks import POLL_S
from ..units.cables import Cable, Can, Wheel
from ..units.file import Unit
from ..wires.links import Link, Port, UnitError
from ..wiring import connect
from .findings import Trouble

_LISTEN_S = 1.5


def port_trouble(unit: Unit, folder: Path) -> Trouble | None:
    """Of the first port that does not open. One that the unit's own program makes is gone by now."""
    for name, cable in _fixed_cables(unit).items():
        with ExitStack() as stack:
            try:
                link = connect(name, cable, folder, unit.timeout, stack)
            except UnitError as error:  # it cannot listen there
                return Trouble("a busy port", str(error), "End the program that has this port, or choose another.")
            if isinstance(link, Port) and not link.connect():
                return _refusal(link)
    return None


def knock_message(name: str) -> bytes:
    return f"drowsebench on {name}\n".encode()


def knock(unit: Unit, folder: Path) -> dict[str, bytes]:
    """Send each port its own name and the reset message, and return what each then hears."""
    if unit.command:
        return {}
    reset = unit.reset if isinstance(unit.reset, bytes) else b""
    with ExitStack() as stack:
        links: dict[str, Link] = {}
        heard: dict[str, bytes] = {}
        with suppress(UnitError):  # a port that has gone since tells nothing more
            for name, cable in _fixed_cables(unit).items():
                if isinstance(link := connect(name, cable, folder, _LISTEN_S, stack), Port) and link.connect():
                    links[name] = link
            for name, link in links.items():
                link.write(reset + knock_message(name), _LISTEN_S)
            deadline = time.perf_counter() + _LISTEN_S + (unit.alarm.boot or 0)
            while links and time.perf_counter() < deadline:
                heard = {name: heard.get(name, b"") + link.read(POLL_S) for name, link in links.items()}
    return heard


def _fixed_cables(unit: Unit) -> dict[str, Cable]:
    """Those that carry plain bytes, on a port that is there before the drive."""
    return {
        name: cable
        for name, cable in unit.own_cables.items()
        if not (cable.made_anew or isinstance(cable, Can) or (isinstance(cable, Wheel) and cable.is_joystick))
    }


def _refusal(port: Port) -> Trouble:
    evidence = f"cannot open {port}: {port.refusal}"
    if "://" in port.address:
        return Trouble("a missing port", evidence, "Start what should listen there, or mend the address.")
    from serial.tools.list_ports import comports  # it fails to load under Wine, where sockets work without it

    present = sorted(each.device for each in comports())
    if port.address.upper() not in map(str.upper, present) and not Path(port.address).exists():
        listed = f"This machine has {', '.join(present[:12])}." if present else "This machine lists no serial port."
        return Trouble("a missing port", evidence, f"Plug the adapter in, or mend the name. {listed}")
    if os.name == "posix" and not Path(port.address).is_char_device():
        return Trouble("a missing port", evidence, "That is no serial device.")
    if os.name == "posix" and not os.access(port.address, os.R_OK | os.W_OK):
        return Trouble("a busy port", evidence, "You may not use it. On Linux, join the group dialout.")
    return Trouble("a busy port", evidence, "End the terminal program, or the other run, that holds it.")
