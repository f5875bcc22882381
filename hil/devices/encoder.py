"""A device whose frames the user's own class makes: `device = "file.py:Class"`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field

from ...pipeline.loading import load_class
from ...pipeline.signals import CHANNELS, Floats
from ...scenarios import InputError
from ...scenarios.files import Section, check, choices
from .device import Integers, Stream
from .watch import watched


class EncoderTraits(Section):
    """The attributes of the user's class."""

    channels: tuple[str, ...] = Field(min_length=1)
    rate_hz: float = Field(ge=1, le=2000, description="Of the samples")
    samples_per_frame: int = Field(1, ge=1, le=1024)
    marks_lost: bool = Field(False, description="It takes NaN, and its frame then says that there is no reading")
    delimiter: bytes = Field(b"", max_length=1, description="The byte at which a reader cuts the line into frames")


class EncodedDevice:
    def __init__(self, spec: str) -> None:
        self._spec = spec
        with watched():
            make = load_class(spec)
            self._encoder, spare = make(), make()
        if not callable(getattr(spare, "encode", None)):
            raise InputError(f"{spec}: has no method encode(self, number, samples)")
        given = {name: getattr(spare, name) for name in EncoderTraits.model_fields if hasattr(spare, name)}
        traits = check(EncoderTraits, given, spec)
        for name in traits.channels:
            if name not in CHANNELS:
                raise InputError(f"{spec}: channels: got {name!r}; {choices(name, CHANNELS)}")
        self.streams = (
            Stream(
                channels=traits.channels,
                rate_hz=traits.rate_hz / traits.samples_per_frame,
                counted=False,
                by_users_code=True,
                marks_lost=traits.marks_lost,
                samples_per_frame=traits.samples_per_frame,
                delimiter=traits.delimiter,
            ),
        )
        # An encoder may count its frames, so a spare one makes the frame that tells their size.
        ones = {name: np.ones(traits.samples_per_frame) for name in traits.channels}
        with watched():
            self.frame_bytes = len(self._encode(spare, 0, ones))

    @property
    def streaming(self) -> bool:
        return bool(getattr(self._encoder, "streaming", True))

    @property
    def states_its_rounding(self) -> bool:
        return hasattr(self._encoder, "quantise")

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        shape = len(numbers), self.streams[0].samples_per_frame
        rows = {name: samples.get(name, np.full(shape, np.nan)).reshape(shape) for name in self.streams[0].channels}
        with watched():
            return [
                self._encode(self._encoder, number, {name: row[index].copy() for name, row in rows.items()})
                for index, number in enumerate(numbers.tolist())
            ]

    def hear(self, data: bytes) -> bytes:
        if not hasattr(self._encoder, "hear"):
            return b""
        with watched():
            reply = self._encoder.hear(data)
        if not isinstance(reply, bytes | bytearray | None):
            raise TypeError(f"{self._spec}: hear returned {reply!r}; allowed: bytes or None")
        return bytes(reply or b"")

    def quantise(self, channel: str, values: Floats) -> Floats:
        if not self.states_its_rounding:
            return values
        known = ~np.isnan(values)
        with watched():
            read = np.asarray(self._encoder.quantise(channel, values[known]), np.float64)
        if read.shape != (known.sum(),):
            raise TypeError(f"{self._spec}: quantise returned the shape {read.shape}; allowed: one value for each")
        rounded = values.copy()
        rounded[known] = read
        return rounded

    def _encode(self, encoder: Any, number: int, samples: dict[str, Floats]) -> bytes:
        """An empty frame is refused, as its samples would count as sent."""
        frame = encoder.encode(number, samples)
        if not isinstance(frame, bytes | bytearray) or not frame:
            raise TypeError(
                f"{self._spec}: encode returned {frame!r}; allowed: the bytes of a whole frame. "
                "To send several samples at once, set samples_per_frame"
            )
        return bytes(frame)
