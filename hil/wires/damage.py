"""The faults that act on a line's bytes."""

import random

from ...scenarios.faults import Fault

KINDS = ("bit-flips", "garbage", "overrun")


class FrameCutter:
    """Follows a line as a reader does that cuts it at a delimiter. Stray bytes then spoil the frame after them too."""

    def __init__(self) -> None:
        self._last = b""  # the last byte that was sent

    def spoils(self, noise: bytes, frame: bytes, delimiter: bytes) -> bool:
        """Whether this frame runs together with what came before it."""
        before = (self._last + noise)[-1:]
        self._last = (before + frame)[-1:]
        return bool(delimiter and before) and delimiter not in (before, frame[:1])


class ByteDamage:
    """One fault on one line. It goes frame by frame, so it does the same whatever the clock and its steps."""

    def __init__(self, fault: Fault, channels: tuple[str, ...]) -> None:
        self._fault = fault
        self._random = random.Random(f"{fault.seed} {channels}")
        self._start_s, self._end_s = fault.span_s
        self._read = -1.0  # the number of the receive buffer's next read
        self._room = 0  # how many more bytes fit in that buffer
        self.hits = 0  # how many frames it has touched

    def apply(self, time_s: float, channels: tuple[str, ...], noise: bytes, frame: bytes) -> tuple[bytes, bytes]:
        """What is left of a frame of these channels, and of the noise that comes before it."""
        fault, rng = self._fault, self._random
        if not self._start_s <= time_s < self._end_s:
            return noise, frame
        if fault.kind == "overrun":
            if (read := (time_s - self._start_s) // fault.number("every")) != self._read:
                self._read = read
                self._room = round(fault.number("size_bytes"))
            room = self._room
            self._room = max(room - len(noise) - len(frame), 0)
            self.hits += room < len(noise) + len(frame)
            return noise[:room], frame[: max(room - len(noise), 0)]
        if not frame or rng.random() >= fault.number("share"):
            return noise, frame
        if fault.kind == "garbage":  # often led by the start of a real frame, which is the hardest kind
            size = rng.randint(1, round(fault.number("size_bytes")))
            noise += (frame[: rng.randrange(len(frame))] + rng.randbytes(size))[:size]
        elif any(map(fault.befalls, channels)):
            frame = (int.from_bytes(frame) ^ 1 << rng.randrange(8 * len(frame))).to_bytes(len(frame))
        else:
            return noise, frame
        self.hits += 1
        return noise, frame
