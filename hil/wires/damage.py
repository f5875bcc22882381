"""The faults that act on a line's bytes."""

import random

from ...scenarios.faults import Fault

KINDS = ("bit-flips", "garbage", "overrun")


class Damage:
    """One fault on one line. It goes frame by frame, so it does the same whatever the clock and its steps."""

    def __init__(self, fault: Fault, channels: tuple[str, ...]) -> None:
        self._fault, self._luck = fault, random.Random(f"{fault.seed} {channels}")
        self._start_s, self._end_s = fault.span_s
        self._read, self._room = -1.0, 0  # of the receive buffer: which read comes next, and what still fits
        self.hits = 0

    def __call__(self, time_s: float, channels: tuple[str, ...], noise: bytes, frame: bytes) -> tuple[bytes, bytes]:
        """What is left of a frame of these channels, and of the noise that comes before it."""
        fault, luck = self._fault, self._luck
        if not self._start_s <= time_s < self._end_s:
            return noise, frame
        if fault.kind == "overrun":
            if (read := (time_s - self._start_s) // fault.number("every")) != self._read:
                self._read, self._room = read, round(fault.number("size_bytes"))
            room, self._room = self._room, max(self._room - len(noise) - len(frame), 0)
            self.hits += room < len(noise) + len(frame)
            return noise[:room], frame[: max(room - len(noise), 0)]
        if not frame or luck.random() >= fault.number("share"):
            return noise, frame
        if fault.kind == "garbage":  # often led by the start of a real frame, which is the hardest kind
            size = luck.randint(1, round(fault.number("size_bytes")))
            noise += (frame[: luck.randrange(len(frame))] + luck.randbytes(size))[:size]
        elif set(channels) & set(fault.channels):
            frame = (int.from_bytes(frame) ^ 1 << luck.randrange(8 * len(frame))).to_bytes(len(frame))
        else:
            return noise, frame
        self.hits += 1
        return noise, frame
