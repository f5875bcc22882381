"""One device on one link, for one drive."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...pipeline.signals import Floats, Signal
from ...scenarios.faults import Fault
from ..devices.device import Device, channels_of
from . import damage
from .links import Link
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
        self._taken: list[tuple[float, int, int, bytes]] = []
        self._signals = signals
        self._duration_s = duration_s
        self._now_s = 0.0
        self._plan()

    @property
    def next_s(self) -> float:
        """When the next frame is due."""
        pairs = zip(self._schedules, self._done, strict=True)
        return min((float(each.due_s[done]) for each, done in pairs if done < len(each.due_s)), default=math.inf)

    def take(self, before_s: float) -> bytes:
        """The bytes of the frames that are due before this time and have not been taken yet."""
        self._now_s = before_s
        frames: list[tuple[float, int, int, bytes]] = []
        for stream, each in enumerate(self._schedules):
            first = self._done[stream]
            stop = max(int(each.due_s.searchsorted(before_s)), self._done[stream])
            self._done[stream] = stop
            each.lost[first:stop] |= not self.device.streaming
            numbers = first + np.flatnonzero(~each.lost[first:stop])
            if each.samples:  # a recorder that the drive has nothing for is switched off
                self.dropped_bytes += (stop - first - len(numbers)) * self.device.frame_bytes
            if len(numbers):
                made = self.device.frames(stream, numbers, {name: row[numbers] for name, row in each.samples.items()})
                frames += zip(each.due_s[numbers].tolist(), [stream] * len(made), numbers.tolist(), made, strict=True)
        frames.sort()
        self._taken = frames
        return b"".join([self._damaged(*each) for each in frames] if self.damages else [each[3] for each in frames])

    def drop(self, data: bytes) -> None:
        """Nobody was there for these bytes, so the frames that were last taken are lost."""
        self.dropped_bytes += len(data)
        for _, stream, number, _ in self._taken:
            self._schedules[stream].lost[number] = True

    def first_frame(self) -> bytes:
        """The frame of time 0, if it has a reading, for a reader that must know the state before the drive starts."""
        each = self._schedules[0]
        numbers = np.flatnonzero(~self._schedules[0].lost[:1])
        return b"".join(self.device.frames(0, numbers, {name: row[numbers] for name, row in each.samples.items()}))

    def hear(self, data: bytes) -> bytes:
        """Pass the unit's commands to the device. Returns its reply."""
        self.heard_bytes += len(data)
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

    def _plan(self) -> None:
        self._streams = self.device.streams
        self._taken = []
        self._schedules = [schedule(each, self._signals, self.faults, self._duration_s) for each in self._streams]
        self._done = [int(each.due_s.searchsorted(self._now_s)) for each in self._schedules]

    def _damaged(self, due_s: float, stream: int, number: int, whole: bytes) -> bytes:
        noise, frame = b"", whole
        for each in self.damages.values():
            noise, frame = each.apply(due_s, self._streams[stream].channels, noise, frame)
        if self._cutter.spoils(noise, frame, self._streams[stream].delimiter) or frame != whole:
            self._schedules[stream].lost[number] = True
            self.dropped_bytes += len(whole)
        return noise + frame
