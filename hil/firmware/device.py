"""The device that a firmware image reads, in the terms of core/frames.c."""

from dataclasses import dataclass
from typing import NamedTuple

from ...pipeline.features.physio import PhysioStream
from ...pipeline.signals import BODY_HZ, VEHICLE_HZ
from ..devices import g29
from ..devices.codec import codec_for
from ..devices.layout import Layout
from ..devices.profile import load_profile


class FirmwareStream(NamedTuple):
    id: int
    phase: float
    scale: float
    offset: float


@dataclass(frozen=True)
class FirmwareDevice:
    """Its fields are unsigned, little-endian and of 16 bits at most, and its checksum is a CRC-16 or none."""

    layout: Layout
    value: str  # the field that holds the reading
    greeting: bytes
    rate_hz: int
    streams: tuple[FirmwareStream, ...]  # in the order of the feature set's channels

    @property
    def frame_bytes(self) -> int:
        return len(codec_for(self.layout).encode([0] * len(self.layout.fields)))

    @property
    def fields(self) -> dict[str, tuple[int, int]]:
        """The place and size of those that the firmware reads."""
        found, at = {}, len(self.layout.sync)
        for slot in self.layout.fields:
            if slot.name in ("id", "counter", self.value):
                found["value" if slot.name == self.value else slot.name] = at, slot.size
            at += slot.size
        return found | ({"crc": (at, self.layout.checksum.bits // 8)} if self.layout.checksum else {})


def recorders() -> FirmwareDevice:
    profile = load_profile("kingfar")
    streams = {
        name: FirmwareStream(id=recorder.id or 0, phase=recorder.phase, scale=scale.scale, offset=scale.offset)
        for recorder in profile.recorder
        for name, scale in recorder.channels.items()
    }
    return FirmwareDevice(
        layout=profile.frame,
        value="value",
        greeting=profile.start,
        rate_hz=BODY_HZ,
        streams=tuple(streams[name] for name in PhysioStream.names_by_channel),
    )


def wheel() -> FirmwareDevice:
    per_count_deg = g29.FULL_RANGE_DEG / (2 * g29.CENTRE)
    stream = FirmwareStream(id=0, phase=0.0, scale=-per_count_deg, offset=g29.CENTRE * per_count_deg)
    return FirmwareDevice(
        layout=g29.REPORT,
        value="wheel",
        greeting=g29.range_command(g29.FULL_RANGE_DEG),
        rate_hz=VEHICLE_HZ,
        streams=(stream,),
    )


DEVICES = {"physio": recorders, "steering": wheel}  # by the firmware's feature set
# By a model's feature set. The firmware reads no speed, and without one the two steering sets are the same.
FIRMWARE_SETS = {"physio": "physio", "steering": "steering", "steering-at-speed": "steering"}
