"""Many frames at once, as a table with a row for each frame and a column for each slot."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Floats
from .checksums import Checksum
from .codec import codec_for
from .layout import Layout

_TYPES = {"u8": "u1", "i8": "i1", "u16": "u2", "i16": "i2", "u32": "u4", "i32": "i4", "f32": "f4"}
_FEWEST_FRAMES, _MOST_SLOTS = 24, 16  # for fewer frames, or longer ones, numpy gains nothing

Octets = NDArray[np.uint8]


class TableCodec:
    """Gives what the layout's codec gives frame by frame. It is quicker for runs of short and plain binary frames."""

    def __init__(self, layout: Layout) -> None:
        self._codec = codec_for(layout)
        self._width = len(layout.slots)
        self._floats = [slot.type == "f32" for slot in layout.slots]
        is_plain = layout.separator is None and not layout.stuffing and all(s.type in _TYPES for s in layout.slots)
        self._records = _Records(layout) if is_plain and self._width <= _MOST_SLOTS else None

    def encode(self, table: Floats) -> list[bytes]:
        if self._records and len(table) >= _FEWEST_FRAMES:
            return self._records.pack(table)
        pairs = zip(table.T, self._floats, strict=True)
        columns = [(column if is_float else column.astype(np.int64)).tolist() for column, is_float in pairs]
        return list(map(self._codec.encode, zip(*columns, strict=True)))

    def feed(self, data: bytes) -> Floats:
        """The good frames that these bytes complete."""
        if self._records and len(pending := self._codec.pending + data) >= _FEWEST_FRAMES * self._records.size:
            whole = len(pending) - len(pending) % self._records.size
            if (table := self._records.unpack(pending[:whole])) is not None:
                self._codec.pending = pending[whole:]
                return table
        return np.array(self._codec.feed(data), np.float64).reshape(-1, self._width)


class _Records:
    """A frame as a record of numpy's."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._names = [f"slot {place}" for place in range(len(layout.slots))]
        order = _order(layout.byte_order)
        body = [("sync", f"({len(layout.sync)},)u1")]
        body += [(name, order + _TYPES[slot.type]) for name, slot in zip(self._names, layout.slots, strict=True)]
        self._body_bytes = np.dtype(body).itemsize
        if checksum := layout.checksum:
            body.append(("sum", f"{_order(checksum.byte_order or layout.byte_order)}u{checksum.bits // 8}"))
        self._type = np.dtype([*body, ("end", f"({len(layout.end)},)u1")])
        self._marks = {name: np.frombuffer(getattr(layout, name), np.uint8) for name in ("sync", "end")}
        self.size = self._type.itemsize

    def pack(self, table: Floats) -> list[bytes]:
        records = np.zeros(len(table), self._type)
        for name, column in (*self._marks.items(), *zip(self._names, table.T, strict=True)):
            records[name] = column
        if checksum := self._layout.checksum:
            records["sum"] = self._sums(checksum, records)
        frames: list[bytes] = records.view(f"V{self.size}").tolist()
        return frames

    def unpack(self, data: bytes) -> Floats | None:
        """None unless the data are good frames, one after the other."""
        records = np.frombuffer(data, self._type)
        if any(records[name].tobytes() != mark.tobytes() * len(records) for name, mark in self._marks.items()):
            return None
        if (checksum := self._layout.checksum) and (records["sum"] != self._sums(checksum, records)).any():
            return None
        table = np.array([records[name] for name in self._names], np.float64).T
        for place, slot in enumerate(self._layout.slots):
            if slot.value is not None:
                table = table[table[:, place] == slot.value]
        return table

    def _sums(self, checksum: Checksum, records: NDArray[np.void]) -> NDArray[np.int64]:
        bodies: Octets = records.view(np.uint8).reshape(-1, self.size)[:, : self._body_bytes]
        if checksum.kind == "sum":
            totals = bodies[:, checksum.skip :].sum(axis=1, dtype=np.int64) + checksum.initial
            return np.asarray(totals % 2**checksum.bits ^ checksum.final_xor)
        of_zeros, changes = self._changes
        return np.asarray(np.bitwise_xor.reduce(changes.take(bodies.T + self._rows), axis=0) ^ of_zeros)

    @cached_property
    def _rows(self) -> NDArray[np.int64]:
        return 256 * np.arange(self._body_bytes)[:, None]

    @cached_property
    def _changes(self) -> tuple[int, NDArray[np.int64]]:
        """A CRC or XOR is that of a frame of zeros, with a change for each byte that its place and value decide."""
        assert self._layout.checksum
        function, size = self._layout.checksum.function(), self._body_bytes
        of_zeros = function(bytes(size))
        sums = [
            function((value << 8 * place).to_bytes(size, "little")) for place in range(size) for value in range(256)
        ]
        return of_zeros, np.array(sums) ^ of_zeros


def _order(byte_order: str) -> str:
    return ">" if byte_order == "big" else "<"
