"""The frames of a CAN log, and the raw values of a signal in them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Flags, Floats
from .dbc import DbcSignal, Identifier
from .slcan import Frame

Bytes = NDArray[np.uint8]
_COLUMNS = ("time_s", "data", "lengths", "fd", "bitrate_switch")


@dataclass(frozen=True, eq=False, kw_only=True)
class LoggedFrames:
    """All the data frames with one identifier on one bus, in the order of time."""

    bus: str  # as the log's own tools call it
    identifier: Identifier
    time_s: Floats
    data: Bytes  # a row for each frame, as wide as the longest
    lengths: Bytes
    fd: Flags
    bitrate_switch: Flags

    @classmethod
    def joined(cls, several: Sequence["LoggedFrames"]) -> "LoggedFrames":
        """Under the identifier of the first."""
        if len(several) == 1:
            return several[0]
        width = max(each.data.shape[1] for each in several)
        several = [replace(each, data=np.pad(each.data, [(0, 0), (0, width - each.data.shape[1])])) for each in several]
        order = np.concatenate([each.time_s for each in several]).argsort(kind="stable")
        columns = {name: np.concatenate([getattr(each, name) for each in several])[order] for name in _COLUMNS}
        return cls(bus=several[0].bus, identifier=several[0].identifier, **columns)

    def since(self, start_s: float) -> "LoggedFrames":
        """Those from this time on, which becomes time 0."""
        first = self.time_s.searchsorted(start_s - 1e-6)
        later = replace(self, **{name: getattr(self, name)[first:] for name in _COLUMNS})
        return replace(later, time_s=np.maximum(later.time_s - start_s, 0))

    @cached_property
    def usual_length(self) -> int:
        return int(np.bincount(self.lengths).argmax())

    def frame(self, number: int) -> Frame:
        data = self.data[number, : self.lengths[number]].tobytes()
        return Frame(*self.identifier, data, bool(self.fd[number]), bool(self.bitrate_switch[number]))

    def holds(self, slot: DbcSignal) -> Flags:
        """Which frames are long enough for the signal, and of a page that has it."""
        holds = self.lengths > _places(slot)[-1]
        if multiplexer := slot.multiplexer:
            holds &= self.holds(multiplexer) & np.isin(self.raw(multiplexer), slot.signal.multiplexer_ids or [])
        return holds

    def raw(self, slot: DbcSignal) -> Floats:
        """What is in the signal's bits, for each frame. cantools decodes each pattern of them once."""
        from cantools.database.can import Message

        signal, size, places = copy(slot.signal), slot.message.length, _places(slot)
        if places[-1] >= self.data.shape[1]:
            return np.full(len(self.time_s), np.nan)
        signal.is_multiplexer, signal.multiplexer_ids, signal.multiplexer_signal = False, None, None
        alone = Message(0, "alone", size, [signal])
        bits = np.ascontiguousarray(self.data[:, places] & _mask(slot)[places])
        patterns, which = np.unique(bits.view(f"V{len(places)}").ravel(), return_inverse=True)
        frames = ((bytes(places[0]) + each).ljust(size, b"\0") for each in patterns.tolist())
        values = [alone.decode_simple(each, decode_choices=False, scaling=False)[signal.name] for each in frames]
        return np.array(values, np.float64)[which]


def _mask(slot: DbcSignal) -> Bytes:
    return np.frombuffer(slot.mask.to_bytes(slot.message.length), np.uint8)


def _places(slot: DbcSignal) -> list[int]:
    """Of the bytes that the signal has bits in."""
    return [int(place) for place in np.flatnonzero(_mask(slot))]
