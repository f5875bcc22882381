"""The devices that a firmware image reads, in the terms of core/frames.c."""

from dataclasses import dataclass

from ...pipeline.signals import VEHICLE_HZ
from ..devices import g29
from ..devices.codec import codec_for
from ..devices.layout import Layout
from ..devices.profile import Scale, load_profile


@dataclass(frozen=True, kw_only=True)
class FirmwareChannel:
    name: str
    id: int
    rate_hz: float
    phase: float
    scale: Scale


@dataclass(frozen=True, kw_only=True)
class FirmwareDevice:
    """Its fields are little-endian and of 16 bits at most, and its checksum is a CRC-16 or none."""

    cable: str  # the name of its port in a unit file
    section: str  # and the start of its table there
    layout: Layout
    greeting: bytes
    channels: tuple[FirmwareChannel, ...]

    @property
    def frame_bytes(self) -> int:
        return len(codec_for(self.layout).encode([0] * len(self.layout.fields)))

    @property
    def fields(self) -> dict[str, tuple[int, int]]:
        """The place and size of each, with the checksum as `crc`."""
        found, at = {}, len(self.layout.sync)
        for slot in self.layout.fields:
            found[slot.name] = at, slot.size
            at += slot.size
        return found | ({"crc": (at, self.layout.checksum.bits // 8)} if self.layout.checksum else {})


def _sensor(cable: str, device: str) -> FirmwareDevice:
    profile = load_profile(device)
    return FirmwareDevice(
        cable=cable,
        section=f'[[sensor]]\nname = "{cable}"\ndevice = "{device}"',
        layout=profile.frame,
        greeting=profile.start,
        channels=tuple(
            FirmwareChannel(name=name, id=recorder.id or 0, rate_hz=recorder.rate_hz, phase=recorder.phase, scale=scale)
            for recorder in profile.recorder
            for name, scale in recorder.channels.items()
        ),
    )


def _wheel() -> FirmwareDevice:
    per_count_deg = g29.FULL_RANGE_DEG / (2 * g29.CENTRE)
    scale = Scale(field="wheel", scale=-per_count_deg, offset=g29.CENTRE * per_count_deg)
    return FirmwareDevice(
        cable="wheel",
        section="[wheel]",
        layout=g29.REPORT,
        greeting=g29.range_command(g29.FULL_RANGE_DEG),
        channels=(FirmwareChannel(name="steering", id=0, rate_hz=VEHICLE_HZ, phase=0.0, scale=scale),),
    )


_BODY = _sensor("body", "kingfar")
_VEHICLE = _sensor("vehicle", "vehicle")
_ADAS = _sensor("adas", "adas")
_WHEEL = _wheel()

# By the firmware's feature set, in the order of a STEP's sizes: the wheel comes last.
DEVICES = {
    "physio": (_BODY,),
    "steering": (_WHEEL,),
    "fusion": (_BODY, _VEHICLE, _WHEEL),
    "fusion-2": (_BODY, _VEHICLE, _ADAS, _WHEEL),
}
# By a model's feature set. A steering image reads no speed, and without one the two steering sets are the same.
FIRMWARE_SETS = {name: name for name in DEVICES} | {"steering-at-speed": "steering"}
