"""One device on one link, for one drive."""

import math
from collections.abc import Mapping, Sequence
from itertools import starmap

import numpy as np

from ...pipeline.signals import Floats, Signal
from ...scenarios.faults import Fault
from ..devices.device import Device, channels_of
from . import damage
from .links import Link
from .stock import Stock
from .timing import as_carried, schedule


class Line:
    """`signals` have had their sample faults already. `byte_s` is how long a byte takes on the wire."""

    def __init__(
        self,
        device: Device,
        link: Link,
        byte_s: float,
        signals: Mapping[str, Signal],
        faults: Sequence[Fault],
        duration_s: float,
    ) -> None:
        self.device = device
        self.link = link
        self.byte_s = byte_s
        self.channels = channels_of(device)
        self.faults = [fault for fault in faults if any(map(fault.befalls, self.channels))]
        byte_faults = [fault for fault in self.faults if fault.kind in damage.KINDS]
        self.inapplicable_faults = byte_faults if any(stream.packets for stream in device.streams) else []
        self.damages = {
            fault: damage.ByteDamage(fault, self.channels)
            for fault in byte_faults
            if fault not in self.inapplicable_faults
        }
        self.sent_bytes = self.dropped_bytes = self.heard_bytes = 0
        self.plugged = True
        self._cutter = damage.FrameCutter()
        self._stock: Stock | None = None
        self._taken: tuple[Stock, slice] | None = None
        self._signals = signals
        self._duration_s = duration_s
        self._now_s = self._heard_s = 0.0
        self._plan()

    @property
    def next_s(self) -> float:
        """When the next frame is due."""
        waiting_s = (each.due_s[each.due_s.searchsorted(self._now_s) :] for each in self._schedules)
        return min((float(due_s[0]) for due_s in waiting_s if len(due_s)), default=math.inf)

    def take(self, before_s: float, ahead_s: float = 0.0) -> bytes:
        """The bytes of the frames that are due before this time and have not been taken yet.

        Those of up to `ahead_s` more are encoded with them, which is quicker, and wait here until they are due.
        """
        start_s, self._now_s = self._now_s, max(before_s, self._now_s)
        if self._stock is None or self._stock.end_s < self._now_s:
            # A command spoils the stock, so it is small while the unit sends any.
            ahead_s = min(ahead_s, start_s - self._heard_s) if self._may_encode_ahead else 0.0
            self._stock = Stock(self.device, self._schedules, start_s, self._now_s + ahead_s)
        self.dropped_bytes += self._stock.lost_between(start_s, self._now_s) * self.device.frame_bytes
        self._taken = stock, span = self._stock, self._stock.between(start_s, self._now_s)
        return b"".join(starmap(self._damaged, stock.entries(span))) if self.damages else stock.joined(span)

    def drop(self, data: bytes) -> None:
        """Nobody was there for these bytes, so the frames that were last taken are lost."""
        self.dropped_bytes += len(data)
        if self._taken:
            stock, span = self._taken
            for _, stream, number, _ in stock.entries(span):
                self._schedules[stream].lost[number] = True

    def first_frame(self) -> bytes:
        """The frame of time 0, if it has a reading, for a reader that must know the state before the drive starts."""
        each = self._schedules[0]
        numbers = np.flatnonzero(~self._schedules[0].lost[:1])
        return b"".join(self.device.frames(0, numbers, {name: row[numbers] for name, row in each.samples.items()}))

    def hear(self, data: bytes) -> bytes:
        """Pass the unit's commands to the device. Returns its reply."""
        self.heard_bytes += len(data)
        self._stock, self._heard_s = None, self._now_s
        reply = self.device.hear(data)
        if self.device.streams != self._streams:
            self._plan()
        return reply

    def plug(self, connected: bool) -> None:
        if connected != self.plugged:
            self.plugged = connected
            self.link.plug(connected)

    def cuts_s(self) -> Floats:
        """The silences that only their time reveals: all of a stream without a counter, else just the first."""
        pairs = zip(self._streams, self._schedules, strict=True)
        return np.concatenate([each.silences_s[: 1 if stream.counted else None] for stream, each in pairs])

    def delivered(self) -> dict[str, Signal]:
        """The signals as the frames carried them, with NaN where no whole frame did."""
        signals = {}
        for stream, each in zip(self._streams, self._schedules, strict=True):
            for name in set(stream.channels) & set(self._signals):
                signals[name] = as_carried(name, self._signals[name], each, stream.rate_hz)
        return signals

    @property
    def _may_encode_ahead(self) -> bool:
        return self.device.streaming and not any(stream.by_users_code for stream in self._streams)

    def _plan(self) -> None:
        self._streams = self.device.streams
        self._taken = None
        self._schedules = [schedule(each, self._signals, self.faults, self._duration_s) for each in self._streams]

    def _damaged(self, due_s: float, stream: int, number: int, whole: bytes) -> bytes:
        noise, frame = b"", whole
        for each in self.damages.values():
            noise, frame = each.apply(due_s, self._streams[stream].channels, noise, frame)
        if self._cutter.spoils(noise, frame, self._streams[stream].delimiter) or frame != whole:
            self._schedules[stream].lost[number] = True
            self.dropped_bytes += len(whole)
        return noise + frame
