"""The bench's end of a cable: a pseudo-terminal, a socket that it listens on, or any port of pyserial's."""

import os
import queue
import select
import socket
import struct
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import serial

CHUNK_BYTES = 65536
OWN_PORT = "pty" if os.name == "posix" else "listen://127.0.0.1:0"  # needs no hardware, and no number to be agreed
_QUEUED = ("rfc2217://", "loop://")  # a read of these that must not wait gives one byte


class UnitError(OSError):
    """The unit, or a port to it, broke."""


class Link(ABC):
    address: str  # where the unit connects
    paced = False  # hardware keeps its baud rate
    stall_hint = ""  # ends the message when nothing can be written

    def __init__(self, name: str) -> None:
        self.name = name

    def __str__(self) -> str:
        return f"{self.name} ({self.address})"

    def connect(self) -> bool:
        """Whether the other end is there, as far as this end can tell. It tries again if not."""
        return True

    @abstractmethod
    def read(self, wait_s: float = 0.0) -> bytes:
        """What has arrived, after waiting no longer than this for the first byte."""

    @abstractmethod
    def offer(self, data: bytes, wait_s: float) -> int:
        """Write as much as fits, after waiting no longer than this for room."""

    @abstractmethod
    def close(self) -> None: ...

    def write(self, data: bytes, timeout_s: float, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called while bytes are left over, and may raise to end the wait."""
        deadline = time.perf_counter() + timeout_s
        while data := data[self.offer(data, timeout_s) :]:
            check()
            if time.perf_counter() >= deadline:
                raise UnitError(f"the unit stopped reading {self}: no room for {timeout_s:g} s{self.stall_hint}")

    def unread_bytes(self) -> int:
        """Written, and known not to have been read yet."""
        return 0

    def plug(self, connected: bool) -> None:  # noqa: B027
        """Take the port away, or bring it back. A real port stays, and only falls silent."""


class Pty(Link):
    """Its address is a symbolic link, so that it comes back under the same name after an unplug."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._folder = tempfile.TemporaryDirectory(prefix="drowsebench-")
        self._ends: list[int] = []  # the bench's, and the unit's
        self.address = str(Path(self._folder.name, name))
        self.plug(True)

    def plug(self, connected: bool) -> None:
        import tty

        Path(self.address).unlink(missing_ok=True)
        for end in self._ends:
            os.close(end)
        self._ends = list(os.openpty()) if connected else []  # holding both lets the unit close and open its own
        if connected:
            tty.setraw(self._ends[1])
            os.set_blocking(self._ends[0], False)
            Path(self.address).symlink_to(os.ttyname(self._ends[1]))

    def read(self, wait_s: float = 0.0) -> bytes:
        with suppress(BlockingIOError):
            if self._ends and select.select(self._ends[:1], [], [], wait_s)[0]:
                return os.read(self._ends[0], CHUNK_BYTES)
        return b""

    def offer(self, data: bytes, wait_s: float) -> int:
        with suppress(BlockingIOError):
            if select.select([], self._ends[:1], [], wait_s)[1]:
                return os.write(self._ends[0], data)
        return 0

    def unread_bytes(self) -> int:
        import fcntl
        import termios

        if not self._ends or not select.select(self._ends[1:], [], [], 0)[0]:
            return 0
        return int(struct.unpack("i", fcntl.ioctl(self._ends[1], termios.FIONREAD, bytes(4)))[0])

    def close(self) -> None:
        self.plug(False)
        self._folder.cleanup()


class Listener(Link):
    """Takes one client at a time."""

    def __init__(self, name: str, url: str) -> None:
        super().__init__(name)
        self._where = (urlsplit(url).hostname or "127.0.0.1", urlsplit(url).port or 0)
        self._server: socket.socket | None = None
        self._client: socket.socket | None = None
        self.address = url
        self.plug(True)

    def plug(self, connected: bool) -> None:
        if self._server:  # first, or a quick unit would be back in at once
            self._server.close()
            self._server = None
        self._hang_up()
        if connected:
            try:
                self._server = socket.create_server(self._where)
            except OSError as error:
                raise UnitError(f"cannot listen on {self}: {error.strerror}") from None
            self._server.setblocking(False)
            self._where = self._server.getsockname()
            self.address = "socket://{}:{}".format(*self._where)

    def connect(self) -> bool:
        if self._server and not self._client:
            with suppress(BlockingIOError, ConnectionError):
                self._client = self._server.accept()[0]
                self._client.setblocking(False)
                self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 8192)  # so that a stall shows sooner
        return self._client is not None

    def read(self, wait_s: float = 0.0) -> bytes:
        if not (self.connect() and self._client):
            time.sleep(wait_s)
        elif select.select([self._client], [], [], wait_s)[0]:
            with suppress(ConnectionError):
                if data := self._client.recv(CHUNK_BYTES):
                    return data
            self._hang_up()
        return b""

    def offer(self, data: bytes, wait_s: float) -> int:
        try:
            if self.connect() and self._client and select.select([], [self._client], [], wait_s)[1]:
                return self._client.send(data)
        except ConnectionError:
            self._hang_up()
        except BlockingIOError:
            pass
        if not self._client:
            time.sleep(min(wait_s, 0.01))
        return 0

    def close(self) -> None:
        self.plug(False)

    def _hang_up(self) -> None:
        if self._client:
            self._client.close()
            self._client = None


class Port(Link):
    """A serial device or a pyserial URL. It opens in `connect`, as the unit's own program may have to make it."""

    def __init__(self, name: str, url: str, baud: int, parity: str, timeout_s: float) -> None:
        super().__init__(name)
        self.address = url
        self.paced = not url.startswith("socket://")
        self.refusal = ""
        self._timeout_s = timeout_s
        self._is_rfc2217 = url.lower().startswith("rfc2217://")
        self._is_queued = url.lower().startswith(_QUEUED)
        self._make = partial(
            serial.serial_for_url,
            url,
            baud,
            parity=parity[0].upper(),
            timeout=0,
            write_timeout=None if self._is_rfc2217 else timeout_s,  # pyserial refuses one there
            exclusive=True,
        )
        self._serial = serial.Serial()  # closed

    def connect(self) -> bool:
        if "class=PosixPollSerial" in self.address or "class=VTIMESerial" in self.address:
            # The first fails whenever there is nothing to read, and a write of the second can block for ever.
            self.refusal = "that class of pyserial's cannot keep to a deadline; leave class out"
        elif not self._serial.is_open:
            try:
                self._serial = self._make()
            except (OSError, ValueError, TypeError) as error:
                lacks_hid = self.address.startswith("cp2110://") and not find_spec("hid")
                self.refusal = "it needs hidapi: pip install hidapi" if lacks_hid else str(error)
            else:
                no_delay(self._serial)
                if self._is_rfc2217:  # its writes are the socket's `sendall`, for which this is a deadline
                    vars(self._serial)["_socket"].settimeout(self._timeout_s)
        return bool(self._serial.is_open)

    def read(self, wait_s: float = 0.0) -> bytes:
        deadline = time.perf_counter() + wait_s
        try:
            while self._serial.is_open and not (data := self._take()):
                if time.perf_counter() >= deadline:
                    break
                time.sleep(0.0005)
        except OSError as error:
            raise UnitError(f"lost {self}: {error}") from None
        return data if self._serial.is_open else b""

    def offer(self, data: bytes, wait_s: float) -> int:
        try:
            return self._serial.write(data) or 0
        except (OSError, queue.Full) as error:
            if isinstance(error, serial.SerialTimeoutException | queue.Full) or isinstance(
                error.__context__, TimeoutError
            ):
                raise UnitError(f"the unit stopped reading {self}: no room for {self._timeout_s:g} s") from None
            raise UnitError(f"lost {self}: {error}") from None

    def _take(self) -> bytes:
        data = self._serial.read(CHUNK_BYTES)
        if data and self._is_queued:
            data += b"".join(self._serial.read(1) for _ in range(self._serial.in_waiting))
        return data

    def pulse(self, line: str) -> None:
        """Assert DTR or RTS for a moment, and forget all that was said before its release."""
        try:
            for asserted in (False, True):
                setattr(self._serial, line, asserted)
                time.sleep(0.1)
            self._serial.reset_input_buffer()
            setattr(self._serial, line, False)
        except (OSError, ValueError) as error:  # a server of RFC 2217 may reject it
            raise UnitError(f"cannot reset through {line.upper()} of {self}: {error}") from None

    def close(self) -> None:
        self._serial.close()


def no_delay(port: serial.SerialBase) -> None:
    """pyserial leaves its sockets to gather small writes, which holds an answer back for tens of milliseconds."""
    if connection := getattr(port, "_socket", None):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def open_link(name: str, port: str, baud: int, parity: str, timeout_s: float) -> Link:
    if port == "pty":
        return Pty(name)
    if port == "sdl":
        return Listener(name, "listen://127.0.0.1:0")
    return Listener(name, port) if port.startswith("listen://") else Port(name, port, baud, parity, timeout_s)
