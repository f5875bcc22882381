"""Rows of counts to frames and back, from one layout."""

import re
from contextlib import suppress

import sliplib  # type: ignore[import-untyped]
from cobs import cobs

from .layout import Layout
from .packing import Packing
from .packing import Row as Row

MAX_LINE_BYTES = 2048
_STUFFINGS = {"cobs": (cobs.encode, cobs.decode), "slip": (sliplib.encode, sliplib.decode)}


class Codec:
    """`feed` takes bytes however they are cut, and finds the next good frame after anything else."""

    def __init__(self, layout: Layout) -> None:
        self.pending = b""
        self._layout = layout
        self._sync = layout.sync
        self._end = layout.end
        self._checksum = layout.checksum.function() if layout.checksum else None
        self._constants = [(index, slot.value) for index, slot in enumerate(layout.slots) if slot.value is not None]

    def encode(self, row: Row) -> bytes:
        body = self._sync + self._pack(row)
        return body + self._tail(body)

    def feed(self, data: bytes) -> list[Row]:
        rows, self.pending = self._scan(self.pending + data)
        for index, value in self._constants:
            rows = [row for row in rows if row[index] == value]
        return rows

    def _pack(self, row: Row) -> bytes:
        raise NotImplementedError

    def _tail(self, body: bytes) -> bytes:
        """The checksum and the end."""
        raise NotImplementedError

    def _scan(self, data: bytes) -> tuple[list[Row], bytes]:
        """The good frames, and what may be the start of another."""
        raise NotImplementedError


def codec_for(layout: Layout) -> Codec:
    if layout.stuffing:
        return _Stuffed(layout)
    return _Binary(layout) if layout.separator is None else _Text(layout)


class _Binary(Codec):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        order, checksum = layout.byte_order, layout.checksum
        self._packing = Packing(layout)
        self._sum_bytes = checksum.bits // 8 if checksum else 0
        self._sum_order = checksum.byte_order or order if checksum else order

    def _pack(self, row: Row) -> bytes:
        return self._packing.pack(row)

    def _tail(self, body: bytes) -> bytes:
        return self._sum_of(body) + self._end

    def _sum_of(self, body: bytes) -> bytes:
        return self._checksum(body).to_bytes(self._sum_bytes, self._sum_order) if self._checksum else b""

    def _scan(self, data: bytes) -> tuple[list[Row], bytes]:
        body = len(self._sync) + self._packing.size
        size = body + self._sum_bytes + len(self._end)
        rows: list[Row] = []
        at, last = 0, len(data) - size
        while 0 <= (start := data.find(self._sync, at)) <= last:
            if data.startswith(self._tail(data[start : start + body]), start + body):
                rows.append(self._packing.unpack(data, start + len(self._sync)))
                at = start + size
            else:
                at = start + 1
        return rows, data[max(at, last + 1) :]


class _Stuffed(_Binary):
    """COBS or SLIP. All that lies between two delimiters is one frame, or none."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._delimiter = layout.delimiter
        self._stuff, self._unstuff = _STUFFINGS[str(layout.stuffing)]

    def encode(self, row: Row) -> bytes:
        body = self._pack(row)
        return self._sync + bytes(self._stuff(body + self._sum_of(body))) + self._delimiter

    def _scan(self, data: bytes) -> tuple[list[Row], bytes]:
        *packets, rest = data.split(self._delimiter)
        size = self._packing.size
        rows: list[Row] = []
        for packet in packets:
            with suppress(cobs.DecodeError, sliplib.ProtocolError):
                frame = self._unstuff(packet)
                if len(frame) == size + self._sum_bytes and frame[size:] == self._sum_of(frame[:size]):
                    rows.append(self._packing.unpack(frame, 0))
        too_long = 2 * (size + self._sum_bytes) + 1  # for any frame, so more of it need not be kept
        return rows, rest[:too_long]


class _Text(Codec):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._separator = (layout.separator or "").encode()
        numbers = re.escape(self._separator).join([rb"(-?\d{1,10}(?:\.\d{1,9})?)"] * len(layout.slots))
        checksum = layout.checksum
        self._prefix, self._digits = (checksum.prefix.encode(), checksum.bits // 4) if checksum else (b"", 0)
        start = re.escape(layout.sync) or rb"(?<![-\d.])"
        self._line = re.compile(rb"(%b%b)%b[0-9A-Fa-f]{%d}\Z" % (start, numbers, re.escape(self._prefix), self._digits))

    def _pack(self, row: Row) -> bytes:
        pairs = zip(self._layout.slots, row, strict=True)
        return self._separator.join(b"%.*f" % (slot.decimals, count / 10**slot.decimals) for slot, count in pairs)

    def _tail(self, body: bytes) -> bytes:
        return (b"%b%0*X" % (self._prefix, self._digits, self._checksum(body)) if self._checksum else b"") + self._end

    def _scan(self, data: bytes) -> tuple[list[Row], bytes]:
        *lines, rest = data.split(self._end)
        rows: list[Row] = []
        for line in lines:
            match = self._line.search(line[-MAX_LINE_BYTES:])
            if match and (match[0][len(match[1]) :] + self._end).upper() == self._tail(match[1]).upper():
                pairs = zip(self._layout.slots, match.groups()[1:], strict=True)
                rows.append([round(float(text) * 10**slot.decimals) for slot, text in pairs])
        return rows, rest[-MAX_LINE_BYTES:]
