"""Put a stream's frames in their places in time."""

import math

import numpy as np

from ...pipeline.signals import CHANNELS, Floats
from ..devices.device import Stream
from ..devices.recorders import Batch

MAX_LEAD_S = 1.0  # frames may run this far ahead of the unit's clock
MARGIN_S = 0.25  # slipped as well when frames come late, so that a slow clock does not cost a gap in every block


class Timeline:
    """A counter gives each frame its place, so a lost frame is a NaN and moves nothing.

    Frames without one follow each other, until they are more than `patience_s` behind the clock. A stream that comes
    too late for its blocks, or runs ahead, is slipped into step again.
    """

    def __init__(self, stream: Stream, patience_s: float) -> None:
        self._stream = stream
        self._patience = patience_s * stream.rate_hz
        self._values = {name: np.empty(0) for name in stream.channels}
        self._first = 0  # the place of the oldest frame that is still wanted
        self._next = 0  # the place after the newest frame
        self._offset: int | None = None  # from a frame's number to its place

    def reaches(self, time_s: float) -> bool:
        return self._next >= time_s * self._stream.rate_hz - 1e-6

    def add(self, batch: Batch, now_s: float) -> None:
        rate_hz = self._stream.rate_hz
        count = len(next(iter(batch.samples.values())))
        due = math.ceil(now_s * rate_hz - self._stream.phase - 1e-6)  # the frames that should have come by now
        most_ahead = MAX_LEAD_S * rate_hz + self._patience
        if batch.numbers is None:
            places = self._next + np.arange(count)
        else:
            if self._offset is None:
                self._offset = max(due, count) - 1 - int(batch.numbers[-1])
            latest = due + batch.period // 4
            places = latest - (latest - batch.numbers - self._offset) % batch.period
        slip = due - 1 - int(places[-1])
        if slip > 0 and places[0] < self._first and batch.numbers is not None:
            slip += round(MARGIN_S * rate_hz)
        elif -most_ahead <= slip <= (self._patience if batch.numbers is None else math.inf):
            slip = 0
        places += slip
        self._offset = (self._offset or 0) + slip
        self._next = int(places[-1]) + 1
        wanted = (places >= self._first) & (places < self._next)
        for name, values in batch.samples.items():
            self._values[name] = self._padded(name, self._next)
            self._values[name][places[wanted] - self._first] = values[wanted]

    def take(self, start_s: float, end_s: float) -> dict[str, Floats]:
        """The samples between these times, at each channel's own rate. What lies before the end is then forgotten."""
        rate_hz, taken = self._stream.rate_hz, {}
        first = int(end_s * rate_hz + 1e-6)
        for name in self._values:
            own_hz = CHANNELS[name].rate_hz
            places = (np.arange(round(start_s * own_hz), round(end_s * own_hz)) * rate_hz / own_hz + 1e-6).astype(int)
            values = self._padded(name, first + 1)
            taken[name] = values[places - self._first]
            self._values[name] = values[first - self._first :]
        self._first = first
        return taken

    def _padded(self, name: str, stop: int) -> Floats:
        values = self._values[name]
        return np.append(values, np.full(max(stop - self._first - len(values), 0), np.nan))
