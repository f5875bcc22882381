"""Put a stream's frames in their places in time. The firmware's core/track.c follows the same rules."""

import math
from collections.abc import Iterable

import numpy as np

from ...pipeline.signals import CHANNELS, Floats
from ..devices.device import Integers, Stream
from ..devices.recorders import Batch

MAX_LATE_S = 2.0  # a frame with a counter keeps its place if it comes no later than this
MAX_LEAD_S = 1.0  # frames may run this far ahead of the unit's clock
LEAST_HOLD_UP_S = 0.08  # a shorter silence may be a few lost frames
HOLD_UP_SLACK_S = 0.035  # two frames: streams that are held up together are not behind by quite the same time


class Timeline:
    """A counter gives each frame its place, so a lost frame is a NaN, and neither it nor a late one moves anything.

    Frames without a counter follow each other. A stream that is later than it may be is slipped into step, which
    leaves a gap. If it then runs ahead, its frames were only late, and the slip is taken back. A recorder whose clock
    drifts is slipped too, and never resampled: at 500 ppm, a fast one after 33 minutes and a slow one after 67.

    `patience_s` allows for the jitter of real time. `hold_up_s` is what `common_hold_up_s` gives.
    """

    def __init__(self, stream: Stream, patience_s: float) -> None:
        self.counted = stream.counted
        self._stream = stream
        self._patience_s = patience_s
        self._values = {name: np.empty(0) for name in stream.channels}
        self._first = 0  # the place of the oldest frame that is still wanted
        self._next = 0  # the place after the newest frame
        self._offset: int | None = None  # from a frame's number to its place
        self._slipped = 0  # the sum of all slips, in frames

    @property
    def has_counted(self) -> bool:
        """Whether a frame with a counter has come."""
        return self.counted and self._offset is not None

    def behind_s(self, now_s: float) -> float:
        return (self._due(now_s) - self._next) / self._stream.rate_hz

    def is_awaited(self, end_s: float, now_s: float, hold_up_s: float) -> bool:
        """Whether frames from before `end_s` are missing, and may yet come."""
        if self._next >= end_s * self._stream.rate_hz - 1e-6:
            return False
        may_be_late_s = MAX_LATE_S if self.has_counted else hold_up_s
        return self.behind_s(now_s) <= may_be_late_s + self._patience_s + 1e-9

    def add(self, batch: Batch, now_s: float, hold_up_s: float) -> None:
        places = self._places(batch, self._due(now_s))
        slip = self._slip(self._due(now_s) - 1 - int(places[-1]), hold_up_s)
        places += slip - self._first
        self._slipped += slip
        self._offset = (self._offset or 0) + slip
        self._next = self._first + int(places[-1]) + 1
        wanted = (places >= 0) & (places <= places[-1])
        for name, values in batch.samples.items():
            self._values[name] = self._padded(name, self._next)
            self._values[name][places[wanted]] = values[wanted]

    def take(self, start_s: float, end_s: float) -> dict[str, Floats]:
        """The samples between these times, at each channel's own rate. What lies before the end is then forgotten."""
        rate_hz, taken = self._stream.rate_hz, {}
        first = int(end_s * rate_hz + 1e-6)
        for name in self._values:
            own_hz = CHANNELS[name].rate_hz
            places = np.arange(math.ceil(start_s * own_hz - 1e-6), math.ceil(end_s * own_hz - 1e-6))
            if rate_hz != own_hz:
                places = (places * rate_hz / own_hz + 1e-6).astype(int)
            values = self._padded(name, first + 1)
            taken[name] = values[places - self._first]
            self._values[name] = values[first - self._first :]
        self._first = first
        return taken

    def _padded(self, name: str, stop: int) -> Floats:
        values = self._values[name]
        if stop - self._first <= len(values):
            return values
        padded = np.empty(stop - self._first)
        padded[: len(values)], padded[len(values) :] = values, np.nan
        return padded

    def _due(self, now_s: float) -> int:
        """How many frames should have come by now."""
        return math.ceil(now_s * self._stream.rate_hz - self._stream.phase - 1e-6)

    def _places(self, batch: Batch, due: int) -> Integers:
        """Of all the places that a counter can mean, it means the one near `due`."""
        count = len(next(iter(batch.samples.values())))
        if batch.numbers is None:
            return self._next + np.arange(count)
        if self._offset is None:  # a stream starts with the drive, unless it is further behind than jitter explains
            self._slipped = due - count if due - count > self._patience_s * self._stream.rate_hz else 0
            self._offset = self._slipped + count - 1 - int(batch.numbers[-1])
        latest = due + batch.period // 4
        return latest - (latest - batch.numbers - self._offset) % batch.period

    def _slip(self, late: int, hold_up_s: float) -> int:
        """By how many places to move a stream whose newest frame is so many places late, or early if negative."""
        rate_hz = self._stream.rate_hz
        if late < 0:
            taken_back = min(-late, max(self._slipped, 0))
            return late if -late - taken_back > (MAX_LEAD_S + self._patience_s) * rate_hz else -taken_back
        if self.counted:
            return late if late > (MAX_LATE_S + self._patience_s) * rate_hz else 0
        lost = late - int(hold_up_s * rate_hz)
        return lost if lost > self._patience_s * rate_hz else 0


def common_hold_up_s(timelines: Iterable[Timeline], now_s: float, patience_s: float) -> float:
    """How late all the streams with a counter are at once, as behind a busy hub; 0 if they are not.

    A stream without a counter cannot tell late frames from lost ones. It is taken to be held up with the others.
    """
    behind_s = min((each.behind_s(now_s) for each in timelines if each.has_counted), default=0.0)
    return behind_s + HOLD_UP_SLACK_S if LEAST_HOLD_UP_S <= behind_s <= MAX_LATE_S + patience_s else 0.0
