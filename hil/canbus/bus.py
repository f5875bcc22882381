"""A real bus, through any adapter that python-can has a driver for."""

import queue
import threading
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from ...scenarios import InputError
from ...scenarios.files import choices
from ..wires.links import Link, UnitError
from .dbc import Identifier, needing_the_extra
from .slcan import Frame, parse


def require_interface(interface: str) -> None:
    with needing_the_extra():
        from can import VALID_INTERFACES
    if interface not in VALID_INTERFACES:
        raise InputError(f"interface: got {interface!r}; {choices(interface, sorted(VALID_INTERFACES))}")


class Bus(Link):
    """Passes on only the `wanted` messages, so that other nodes neither flood the bench nor speak for a dead unit."""

    paced = True

    def __init__(self, name: str, interface: str, channel: str, bitrate: int, options: Mapping[str, Any]) -> None:
        import can

        super().__init__(name)
        self.address = channel
        self.wanted: Collection[Identifier] = ()
        self._heard: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._trouble = ""
        try:
            where = int(channel) if channel.isdecimal() else channel
            self._bus = can.Bus(where, interface, ignore_config=True, bitrate=bitrate, **options)
        except Exception as error:  # each driver has its own
            raise InputError(f"can.port: cannot open {channel} with {interface}: {_why(error)}") from None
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
                message = can.Message(
                    arbitration_id=frame.identifier, is_extended_id=frame.extended, data=frame.data, is_fd=frame.fd
                )
                try:
                    self._bus.send(message, max(wait_s, 0.01))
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
                frame = Frame(message.arbitration_id, message.is_extended_id, bytes(message.data), message.is_fd)
                if (frame.identifier, frame.extended) in self.wanted:
                    self._heard.put(frame.text)


def _why(error: BaseException) -> str:
    return str(error.__cause__ or error) or type(error).__name__
