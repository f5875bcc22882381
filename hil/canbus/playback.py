"""Play a CAN log to a unit: each frame as it was logged, unless a fault loses, delays or changes it.

A fault touches only the frames of its channels. A changed frame keeps its counter, gets its checksums anew, and passes
through any hook. So does one whose channel --column takes from another signal. Error and remote frames are not played.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Flags, Floats, Signal
from ...scenarios.faults import Fault
from ..devices.device import Integers, Stream
from ..wires.line import Line
from ..wires.links import Link
from ..wires.timing import Schedule, held_up, schedule
from .dbc import Identifier
from .logged import LoggedFrames
from .message import SentMessage
from .sender import Sender


@dataclass(frozen=True)
class Playback:
    """What a drive's log has for the unit."""

    frames: Sequence[LoggedFrames]  # in drive time
    channels: Collection[str]  # those of the drive that were read from the signals which the unit file names

    def without(self, is_left_out: Callable[[Identifier], bool]) -> "Playback":
        return Playback([each for each in self.frames if not is_left_out(each.identifier)], self.channels)


class LoggedBus:
    """A stream for each identifier of the log, and one for each message of the unit file that the log lacks."""

    streaming = True

    def __init__(self, sender: Sender, logged: Sequence[LoggedFrames]) -> None:
        self._sender = sender
        self.frame_bytes = sender.frame_bytes
        self.sources: list[tuple[LoggedFrames | None, SentMessage | None]] = [
            (each, sender.message_for(each.identifier)) for each in logged
        ]
        in_log = [message for _, message in self.sources]
        self.sources += [(None, message) for message in sender.messages if message not in in_log]
        self.streams = tuple(
            message.stream if message else Stream((), 1, counted=False, packets=True) for _, message in self.sources
        )

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        """For a logged stream, `samples` are NaN where a frame stays as it is."""
        logged, message = self.sources[stream]
        if logged is None:
            return message.frames(numbers, samples) if message else []
        frames = [logged.frame(number) for number in numbers.tolist()]
        return [frame.text for frame in (message.altered(frames, numbers, samples) if message else frames)]

    def hear(self, data: bytes) -> bytes:
        return b""

    def quantise(self, channel: str, values: Floats) -> Floats:
        return self._sender.quantise(channel, values)


class LoggedLine(Line):
    """`signals` have had their sample faults, and `as_logged` have not."""

    def __init__(
        self,
        sender: Sender,
        link: Link,
        playback: Playback,
        *,
        signals: Mapping[str, Signal],
        as_logged: Mapping[str, Signal],
        faults: Sequence[Fault],
        duration_s: float,
    ) -> None:
        self._bus = LoggedBus(sender, playback.frames)
        self._as_logged = {name: as_logged[name] for name in playback.channels}
        self._lost_at_first: list[Flags] = []
        super().__init__(self._bus, link, 0.0, signals, faults, duration_s)  # the log's times have the bus's pace

    def delivered(self) -> dict[str, Signal]:
        """The drive's own samples, with NaN from each frame that did not arrive up to the next."""
        signals = {name: self._signals[name] for name in self.channels if name in self._signals}
        for stream, each, lost_at_first in zip(self._streams, self._schedules, self._lost_at_first, strict=True):
            dropped = np.append(False, each.lost & ~lost_at_first)
            for name in signals.keys() & set(stream.channels):
                signal = signals[name]
                lost = dropped[each.taken_s.searchsorted(signal.time_s, side="right")]
                signals[name] = Signal(np.where(lost, np.nan, signal.values), signal.rate_hz)
        return signals

    def _plan(self) -> None:
        self._streams = self._bus.streams
        self._schedules = [
            self._logged(stream, logged) if logged else schedule(stream, self._signals, self.faults, self._duration_s)
            for stream, (logged, _) in zip(self._streams, self._bus.sources, strict=True)
        ]
        self._lost_at_first = [each.lost.copy() for each in self._schedules]

    def _logged(self, stream: Stream, logged: LoggedFrames) -> Schedule:
        time_s = logged.time_s[logged.time_s < self._duration_s]
        lost = np.zeros(len(time_s), bool)
        samples = {}
        for name in self._signals.keys() & set(stream.channels):
            sent = _at(self._signals[name], time_s)
            before = _at(self._as_logged[name], time_s) if name in self._as_logged else np.inf
            lost |= np.isnan(sent) & ~np.isnan(before)
            if (differs := ~np.isnan(sent) & (sent != before)).any():
                samples[name] = np.where(differs, sent, np.nan)
        faults = [fault for fault in self.faults if any(map(fault.befalls, stream.channels))]
        return Schedule(time_s, held_up(time_s, faults), samples, lost)


def _at(signal: Signal, time_s: Floats) -> Floats:
    """The latest sample by each of these times."""
    places: Integers = (time_s * signal.rate_hz + 1e-6).astype(np.int64)
    return signal.values[np.minimum(places, len(signal.values) - 1)]
