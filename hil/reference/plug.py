"""The unit's end of a cable."""

import time

import serial

from ...scenarios import InputError
from ..wires.links import CHUNK_BYTES, no_delay

_RETRY_S = 0.05


class Plug:
    """A pyserial port that opens again after an unplug. `greeting` is written whenever it opens."""

    def __init__(self, url: str, baud: int = 115200, greeting: bytes = b"", timeout_s: float = 10.0) -> None:
        self.url = url
        self._greeting = greeting
        self._timeout_s = timeout_s
        self._retry_at = 0.0
        try:
            self._serial = serial.serial_for_url(url, baud, timeout=0, write_timeout=timeout_s, do_not_open=True)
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
            return self._take(1, wait_s) + self._take(CHUNK_BYTES, 0) if wait_s else self._take(CHUNK_BYTES, 0)
        except OSError:
            self._serial.close()
            self._retry_at = time.perf_counter() + _RETRY_S
            return b""

    def read_exactly(self, size: int) -> bytes:
        data = self._take(size, self._timeout_s) if size else b""
        if len(data) < size:
            raise TimeoutError(f"{self.url}: {len(data)} of {size} bytes came within {self._timeout_s:g} s")
        return data

    def write(self, data: bytes) -> None:
        self._serial.write(data)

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

    def _take(self, size: int, wait_s: float) -> bytes:
        if self._serial.timeout != wait_s:
            self._serial.timeout = wait_s
        return self._serial.read(size)
