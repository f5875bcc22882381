"""The frames of a stretch of a drive, encoded together and in the order in which they leave."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..devices.device import Device
from .timing import Schedule


class Stock:
    """Those that are due from `start_s` and before `end_s`. A device that is not streaming loses them."""

    def __init__(self, device: Device, schedules: Sequence[Schedule], start_s: float, end_s: float) -> None:
        self.end_s = end_s
        frames: list[bytes] = []
        due_s, lost_due_s = [np.empty(0)], [np.empty(0)]
        streams, numbers = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for stream, each in enumerate(schedules):
            first, stop = each.due_s.searchsorted([start_s, end_s]).tolist()
            lost = each.lost[first:stop]
            lost |= not device.streaming
            if each.samples:  # a recorder that the drive has nothing for is switched off
                lost_due_s.append(each.due_s[first:stop][lost])
            numbers.append(kept := first + np.flatnonzero(~lost))
            streams.append(np.full(len(kept), stream))
            due_s.append(each.due_s[kept])
            if len(kept):
                frames += device.frames(stream, kept, {name: row[kept] for name, row in each.samples.items()})
        order = np.concatenate(due_s).argsort(kind="stable")
        self._due_s = np.concatenate(due_s)[order]
        self._lost_due_s = np.sort(np.concatenate(lost_due_s))
        self._streams = np.concatenate(streams)[order]
        self._numbers = np.concatenate(numbers)[order]
        self._frames: list[bytes] = np.fromiter(frames, object, len(frames))[order].tolist()

    def between(self, start_s: float, end_s: float) -> slice:
        return slice(*self._due_s.searchsorted([start_s, end_s]).tolist())

    def lost_between(self, start_s: float, end_s: float) -> int:
        first, stop = self._lost_due_s.searchsorted([start_s, end_s]).tolist()
        return int(stop - first)

    def joined(self, span: slice) -> bytes:
        return b"".join(self._frames[span])

    def entries(self, span: slice) -> Iterator[tuple[float, int, int, bytes]]:
        """For each frame: when it is due, its stream, its number in that, and its bytes."""
        columns = (each[span].tolist() for each in (self._due_s, self._streams, self._numbers))
        return zip(*columns, self._frames[span], strict=True)
