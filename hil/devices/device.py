"""What every emulated device offers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Floats

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Stream:
    """The frames of one clock. Frame n is taken at n / rate_hz, and leaves `phase` of a period later."""

    channels: tuple[str, ...]
    rate_hz: float
    phase: float = 0.0
    clock_ppm: float = 0.0
    counted: bool = True  # its frames carry a counter
    marks_lost: bool = False  # a frame can say that one of its channels has no reading
    packets: bool = False  # its frames arrive whole or not at all, so the faults of bytes cannot befall them
    by_users_code: bool = False  # which may keep a count, so each frame must be made only once
    extras: tuple[str, ...] = ()  # further signals that shape its frames, where the drive has them
    samples_per_frame: int = 1  # with more, a frame is taken at its first sample and leaves after its last
    delimiter: bytes = b""  # if a reader cuts the line into frames at this byte, as with COBS and SLIP


class Device(Protocol):
    @property
    def streams(self) -> tuple[Stream, ...]: ...

    @property
    def streaming(self) -> bool:
        """False while it waits for a start command."""

    @property
    def frame_bytes(self) -> int:
        """The usual size of a frame."""

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        """`samples` have an entry for each frame: a row, if the frame holds several."""

    def hear(self, data: bytes) -> bytes:
        """Obey the commands in what the unit sent, however it is cut. Returns the reply."""

    def quantise(self, channel: str, values: Floats) -> Floats:
        """The values as a reader of the frames gets them."""


def channels_of(device: Device) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for stream in device.streams for name in stream.channels))
