"""The unit's end of a cable."""

import io
import select
import time

import serial

from ...scenarios import InputError
from ..wires.links import CHUNK_BYTES, no_delay

_RETRY_S = 0.05
_POLL_S = 0.001


class Plug:
    """A pyserial port that opens again after an unplug. `greeting` is written whenever it opens.

    The port's own timeout stays 0. pyserial sets a port up anew at each change of it, which is reported to corrupt
    the data of FTDI adapters on Windows.
    """

    def __init__(self, url: str, baud: int = 115200, greeting: bytes = b"", timeout_s: float = 10.0) -> None:
        self.url = url
        self._greeting = greeting
        self._timeout_s = timeout_s
        self._retry_at = 0.0
        self._is_rfc2217 = url.lower().startswith("rfc2217://")
        write_s = None if self._is_rfc2217 else timeout_s  # pyserial refuses a timeout there
        try:
            self._serial = serial.serial_for_url(url, baud, timeout=0, write_timeout=write_s, do_not_open=True)
        except ValueError:
            raise InputError(f"port: got {url!r}; allowed: a device such as /dev/ttyUSB0, or a pyserial URL") from None
        self._open()

    @property
    def connected(self) -> bool:
        return bool(self._serial.is_open)

    def read(self, wait_s: float = 0.0) -> bytes:
        """What has arrived, after waiting no longer than this for the first byte. Nothing while it is unplugged."""
        try:
            if not self.connected:
                if time.perf_counter() < self._retry_at:
                    time.sleep(wait_s)
                    return b""
                self._open()
            return self._take(CHUNK_BYTES, time.perf_counter() + wait_s)
        except OSError:
            self._serial.close()
            self._retry_at = time.perf_counter() + _RETRY_S
            return b""

    def read_exactly(self, size: int) -> bytes:
        data, deadline = b"", time.perf_counter() + self._timeout_s
        while len(data) < size:
            if not (more := self._take(size - len(data), deadline)):
                raise TimeoutError(f"{self.url}: {len(data)} of {size} bytes came within {self._timeout_s:g} s")
            data += more
        return data

    def write(self, data: bytes) -> None:
        self._serial.write(data)

    def close(self) -> None:
        self._serial.close()

    def restart(self) -> None:
        """Forget what has arrived, and greet again."""
        self.read()
        if self.connected:
            self._serial.reset_input_buffer()
            self.write(self._greeting)

    def _open(self) -> None:
        self._serial.open()
        no_delay(self._serial)
        self.write(self._greeting)

    def _take(self, most: int, deadline: float) -> bytes:
        """The first bytes that come before the deadline."""
        while not (data := self._serial.read(most)) and (left_s := deadline - time.perf_counter()) > 0:
            try:
                select.select([self._serial.fileno()], [], [], left_s)
            except io.UnsupportedOperation:  # a COM port has no descriptor to wait on
                time.sleep(min(left_s, _POLL_S))
        while self._is_rfc2217 and len(data) < most and self._serial.in_waiting:  # there a read gives one byte
            data += self._serial.read(1)
        return data
