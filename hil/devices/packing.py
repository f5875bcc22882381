"""Counts to the bytes of a binary frame's fields and back, whatever their number of bits."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any

from .layout import Layout, Slot

Row = Sequence[Any]  # a count for each field
_CODES = {"u8": "B", "i8": "b", "u16": "H", "i16": "h", "u32": "I", "i32": "i", "f32": "f"}


class Packing:
    """Fields that share a byte make up one word, which is sent in the frame's byte order."""

    def __init__(self, layout: Layout) -> None:
        self._order = layout.byte_order
        self._words = [_Word(slots, layout.first_field_is_highest) for slots in layout.words]
        self._is_plain = all(word.is_plain for word in self._words)
        self._struct = struct.Struct((">" if self._order == "big" else "<") + "".join(w.code for w in self._words))
        self.size = self._struct.size

    def pack(self, row: Row) -> bytes:
        if self._is_plain:
            return self._struct.pack(*row)
        counts = iter(row)
        return self._struct.pack(
            *(
                next(counts) if word.is_plain else word.join(counts).to_bytes(word.size, self._order)
                for word in self._words
            )
        )

    def unpack(self, data: bytes, start: int) -> Row:
        parts = self._struct.unpack_from(data, start)
        if self._is_plain:
            return parts
        row: list[Any] = []
        for word, part in zip(self._words, parts, strict=True):
            row += [part] if word.is_plain else word.split(int.from_bytes(part, self._order))
        return tuple(row)


class _Word:
    def __init__(self, slots: Sequence[Slot], first_is_highest: bool) -> None:
        bits = sum(slot.bits for slot in slots)
        self.size = bits // 8
        self.is_plain = len(slots) == 1 and slots[0].type in _CODES
        self.code = _CODES[slots[0].type] if self.is_plain else f"{self.size}s"
        self._places = []  # of each field: its lowest bit in the word, how many counts it holds, and the least
        before = 0
        for slot in slots:
            shift = bits - before - slot.bits if first_is_highest else before
            self._places.append((shift, 2**slot.bits, int(slot.limits[0])))
            before += slot.bits

    def join(self, counts: Iterator[int]) -> int:
        """Takes a count for each of its fields."""
        return sum((next(counts) % span) << shift for shift, span, _ in self._places)

    def split(self, word: int) -> list[int]:
        return [((word >> shift) - least) % span + least for shift, span, least in self._places]
