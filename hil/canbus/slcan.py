"""CAN frames as the text of slcan. That is how they travel on a line, so that a line of bytes can carry them."""

import re
from typing import NamedTuple

_SIZES = (*range(9), 12, 16, 20, 24, 32, 48, 64)  # for each length code
_FRAME = re.compile(rb"(?:([tdb])([0-9A-Fa-f]{3})|([TDB])([0-9A-Fa-f]{8}))([0-9A-Fa-f])((?:[0-9A-Fa-f]{2})*)")
_LONGEST = 150
_STAMP_BYTES = 2  # some adapters add the time


class Frame(NamedTuple):
    identifier: int
    extended: bool
    data: bytes
    fd: bool = False
    bitrate_switch: bool = False

    @property
    def text(self) -> bytes:
        code = next(code for code, size in enumerate(_SIZES) if size >= len(self.data))
        kind = "b" if self.bitrate_switch else "d" if self.fd else "t"
        head = f"{kind.upper()}{self.identifier:08X}" if self.extended else f"{kind}{self.identifier:03X}"
        return f"{head}{code:X}{self.data.hex().upper():0<{2 * _SIZES[code]}}\r".encode()

    def duration_s(self, bitrate: int, data_bitrate: int | None) -> float:
        """Its time on the bus with the most stuff bits that it can have, and the gap after it."""
        size = next(size for size in _SIZES if size >= len(self.data))
        if not self.fd:
            return ((80 if self.extended else 55) + 10 * size) / bitrate
        data_bits = (33 if size > 16 else 28) + 10 * size  # the longer frames have a longer CRC
        fast_bitrate = data_bitrate if self.bitrate_switch and data_bitrate else bitrate
        return (56 if self.extended else 32) / bitrate + data_bits / fast_bitrate


def parse(line: bytes) -> Frame | None:
    """None for anything but a data frame, such as a command to the adapter."""
    if not (found := _FRAME.fullmatch(line.strip())):
        return None
    size = _SIZES[int(found[5], 16)]
    data = bytes.fromhex(found[6].decode())
    if len(data) not in (size, size + _STAMP_BYTES):
        return None
    kind = (found[1] or found[3]).lower()
    return Frame(int(found[2] or found[4], 16), found[3] is not None, data[:size], kind != b"t", kind == b"b")


class Reader:
    """Takes text however it is cut."""

    def __init__(self) -> None:
        self.pending = b""

    def feed(self, data: bytes) -> list[Frame]:
        *lines, rest = re.split(rb"[\r\n\a]", self.pending + data)
        self.pending = rest[:_LONGEST]
        return [frame for frame in map(parse, lines) if frame]
