"""Rows of counts to frames and back, from one layout."""

import re
import struct
from collections.abc import Sequence
from typing import Any

from .layout import Layout

Row = Sequence[Any]  # a count for each field
MAX_LINE_BYTES = 2048
_CODES = {"u8": "B", "i8": "b", "u16": "H", "i16": "h", "u24": "3s", "i24": "3s", "u32": "I", "i32": "i", "f32": "f"}


class Codec:
    """`feed` takes bytes however they are cut, and finds the next good frame after anything else."""

    def __init__(self, layout: Layout) -> None:
        self.pending = b""
        self._layout = layout
        self._sync = layout.sync
        self._end = layout.end
        self._checksum = layout.checksum.function() if layout.checksum else None
        self._constants = [(index, slot.value) for index, slot in enumerate(layout.fields) if slot.value is not None]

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
    return _Binary(layout) if layout.separator is None else _Text(layout)


class _Binary(Codec):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        order, checksum = layout.byte_order, layout.checksum
        self._struct = struct.Struct(
            (">" if order == "big" else "<") + "".join(_CODES[slot.type] for slot in layout.fields)
        )
        self._triples = {index: slot.type == "i24" for index, slot in enumerate(layout.fields) if slot.size == 3}
        self._sum_bytes = checksum.bits // 8 if checksum else 0
        self._sum_order = checksum.byte_order or order if checksum else order

    def _pack(self, row: Row) -> bytes:
        if self._triples:
            row = list(row)
            for index, signed in self._triples.items():
                row[index] = row[index].to_bytes(3, self._layout.byte_order, signed=signed)
        return self._struct.pack(*row)

    def _tail(self, body: bytes) -> bytes:
        if self._checksum is None:
            return self._end
        return self._checksum(body).to_bytes(self._sum_bytes, self._sum_order) + self._end

    def _scan(self, data: bytes) -> tuple[list[Row], bytes]:
        body = len(self._sync) + self._struct.size
        size = body + self._sum_bytes + len(self._end)
        rows: list[Row] = []
        at, last = 0, len(data) - size
        while 0 <= (start := data.find(self._sync, at)) <= last:
            if data.startswith(self._tail(data[start : start + body]), start + body):
                rows.append(self._struct.unpack_from(data, start + len(self._sync)))
                at = start + size
            else:
                at = start + 1
        for index, signed in self._triples.items():
            order = self._layout.byte_order
            rows = [(*row[:index], int.from_bytes(row[index], order, signed=signed), *row[index + 1 :]) for row in rows]
        return rows, data[max(at, last + 1) :]


class _Text(Codec):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._separator = (layout.separator or "").encode()
        numbers = re.escape(self._separator).join([rb"(-?\d{1,10}(?:\.\d{1,9})?)"] * len(layout.fields))
        checksum = layout.checksum
        self._prefix, self._digits = (checksum.prefix.encode(), checksum.bits // 4) if checksum else (b"", 0)
        start = re.escape(layout.sync) or rb"(?<![-\d.])"
        self._line = re.compile(rb"(%b%b)%b[0-9A-Fa-f]{%d}\Z" % (start, numbers, re.escape(self._prefix), self._digits))

    def _pack(self, row: Row) -> bytes:
        pairs = zip(self._layout.fields, row, strict=True)
        return self._separator.join(b"%.*f" % (slot.decimals, count / 10**slot.decimals) for slot, count in pairs)

    def _tail(self, body: bytes) -> bytes:
        return (b"%b%0*X" % (self._prefix, self._digits, self._checksum(body)) if self._checksum else b"") + self._end

    def _scan(self, data: bytes) -> tuple[list[Row], bytes]:
        *lines, rest = data.split(self._end)
        rows: list[Row] = []
        for line in lines:
            match = self._line.search(line[-MAX_LINE_BYTES:])
            if match and (match[0][len(match[1]) :] + self._end).upper() == self._tail(match[1]).upper():
                pairs = zip(self._layout.fields, match.groups()[1:], strict=True)
                rows.append([round(float(text) * 10**slot.decimals) for slot, text in pairs])
        return rows, rest[-MAX_LINE_BYTES:]
