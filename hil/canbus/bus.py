"""A real bus, through any adapter that python-can has a driver for."""

import queue
import threading
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from ...scenarios import InputError
from ...scenarios.files import choices
from ..wires.links import Link, UnitError
from .dbc import Identifier
from .dbc_message import needing_the_extra
from .settings import BusSettings
from .slcan import Frame, parse
from .traffic import as_message

# The drivers of python-can 4.6 that pass on CAN FD with its bit-rate switch.
_FD_INTERFACES = (
    "etas", "ixxat", "kvaser", "neovi", "nixnet", "pcan", "slcan", "socketcan", "udp_multicast", "vector", "virtual",
)  # fmt: skip
_FD_BY_DEFAULT = ("etas", "slcan", "udp_multicast", "virtual")
_KEPT_FRAMES = 100_000


def require_interface(interface: str) -> None:
    with needing_the_extra():
        from can import VALID_INTERFACES
    if interface not in VALID_INTERFACES:
        raise InputError(f"interface: got {interface!r}; {choices(interface, sorted(VALID_INTERFACES))}")


def require_fd(settings: BusSettings, key: str) -> None:
    """Refuse an adapter that would drop or cut frames of CAN FD. `key` says what needs them."""
    if settings.interface is None:
        return
    if settings.interface not in _FD_INTERFACES:
        raise InputError(
            f"{key} needs CAN FD, which python-can's {settings.interface} lacks; allowed: {', '.join(_FD_INTERFACES)}"
        )
    if not (settings.data_bitrate or settings.options.get("fd") or settings.interface in _FD_BY_DEFAULT):
        raise InputError(f"{key} needs CAN FD; give the bus a data_bitrate, such as 2000000")


def driver_options(settings: BusSettings) -> dict[str, Any]:
    """The arguments of python-can's Bus. Its drivers differ in how they take the data bit rate."""
    from can import BitTimingFd

    options: dict[str, Any] = {"bitrate": settings.bitrate}
    if rate := settings.data_bitrate:
        options["fd"] = True
        if settings.interface not in ("pcan", "slcan"):
            options["fd_bitrate" if settings.interface == "nixnet" else "data_bitrate"] = rate
        elif "nom_brp" not in settings.options:  # which would be part of a timing of the user's
            options["timing"] = BitTimingFd.from_sample_point(
                f_clock=80_000_000,
                nom_bitrate=settings.bitrate,
                nom_sample_point=80,
                data_bitrate=rate,
                data_sample_point=80,
            )
    return options | settings.options


class Bus(Link):
    """Passes on only the `wanted` messages, so that other nodes neither flood the bench nor speak for a dead unit."""

    paced = True

    def __init__(self, name: str, channel: str, settings: BusSettings) -> None:
        import can

        super().__init__(name)
        self.address = channel
        self.wanted: Collection[Identifier] = ()
        self.passed_over: deque[tuple[float, bytes]] = deque(maxlen=_KEPT_FRAMES)  # the others, by the wall clock
        self._heard: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._trouble = ""
        try:
            where = int(channel) if channel.isdecimal() else channel
            self._bus = can.Bus(where, settings.interface, ignore_config=True, **driver_options(settings))
        except Exception as error:  # each driver has its own
            raise InputError(f"can.port: cannot open {channel} with {settings.interface}: {_why(error)}") from None
        self._thread = threading.Thread(target=self._receive, daemon=True)  # some drivers cannot be polled
        self._thread.start()

    def read(self, wait_s: float = 0.0) -> bytes:
        if self._trouble:
            raise UnitError(f"lost {self}: {self._trouble}")
        try:
            first = self._heard.get(timeout=wait_s)
        except queue.Empty:
            return b""
        return b"".join([first, *(self._heard.get() for _ in range(self._heard.qsize()))])

    def offer(self, data: bytes, wait_s: float) -> int:
        import can

        sent = 0
        for line in data.splitlines(keepends=True):
            if frame := parse(line):
                try:
                    self._bus.send(as_message(frame), max(wait_s, 0.01))
                except can.CanError as error:
                    self.stall_hint = f" ({_why(error)}); check the bit rate, the wiring and its termination"
                    time.sleep(min(wait_s, 0.001))
                    break
            sent += len(line)
        return sent

    def close(self) -> None:
        self._closing.set()
        self._thread.join(5)
        with suppress(Exception):  # an adapter that has gone is reported where that showed
            self._bus.shutdown()

    def _receive(self) -> None:
        while not self._closing.is_set():
            try:
                message = self._bus.recv(0.05)
            except Exception as error:
                self._trouble = _why(error)
                return
            if message is not None and not (message.is_error_frame or message.is_remote_frame):
                identifier = message.arbitration_id, message.is_extended_id
                text = Frame(*identifier, bytes(message.data), message.is_fd, message.bitrate_switch).text
                if identifier in self.wanted:
                    self._heard.put(text)
                else:
                    self.passed_over.append((time.perf_counter(), text))


def _why(error: BaseException) -> str:
    return str(error.__cause__ or error) or type(error).__name__
