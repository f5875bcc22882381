"""The Logitech G29 in its native mode: 12-byte input reports and 7-byte commands."""

import re
from collections.abc import Mapping

import numpy as np

from ...pipeline.signals import Floats, Signal
from .codec import Codec, codec_for
from .device import Integers, Stream
from .layout import Layout, Slot

NAME, VENDOR_ID, PRODUCT_ID = "Logitech G29 Driving Force Racing Wheel", 0x046D, 0xC24F
CENTRE, RELEASED = 32768, 255
LEAST_RANGE_DEG, FULL_RANGE_DEG = 40, 900

# A report has no sync of its own. Nobody touches the hat, the buttons or the shifter, so their bytes serve as one.
REPORT = Layout(
    sync=bytes.fromhex("08 00 00 00"),
    fields=(Slot(name="wheel", type="u16"), *(Slot(name=name, type="u8") for name in ("throttle", "brake", "clutch"))),
    end=bytes.fromhex("80 80 00"),
)
LEDS_OFF = bytes.fromhex("f8 12 00 00 00 00 00")
_SET_RANGE = re.compile(rb"\xf8\x81(..)\x00\x00\x00", re.DOTALL)
_FULL_THROTTLE_MPS2, _FULL_BRAKE_MPS2 = 2.5, 8.0  # assumed, as is the drag


def range_command(range_deg: int) -> bytes:
    return b"\xf8\x81" + range_deg.to_bytes(2, "little") + bytes(3)


def pedals(speed: Signal) -> dict[str, Signal]:
    """How far throttle and brake are pressed, from 0 to 1, to give this speed."""
    lag = round(speed.rate_hz / 2)
    earlier = speed.values[np.maximum(np.arange(len(speed.values)) - lag, 0)]
    push_mps2 = np.nan_to_num(2 * (speed.values - earlier) + 0.005 * speed.values + 4e-4 * speed.values**2)
    return {
        "throttle": Signal(np.clip(push_mps2 / _FULL_THROTTLE_MPS2, 0, 1), speed.rate_hz),
        "brake": Signal(np.clip(-push_mps2 / _FULL_BRAKE_MPS2, 0, 1), speed.rate_hz),
    }


class G29:
    streaming, frame_bytes = True, 12

    def __init__(self, range_deg: int = FULL_RANGE_DEG, report_hz: float = 60) -> None:
        self.range_deg = range_deg
        self.streams = (Stream(("steering",), report_hz, counted=False, extras=("throttle", "brake")),)
        self._codec: Codec = codec_for(REPORT)
        self._heard = b""

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        up = np.zeros(len(numbers))
        pressed = [np.rint(RELEASED * (1 - samples.get(name, up))) for name in ("throttle", "brake", "clutch")]
        rows = np.column_stack([self._counts(samples["steering"]), *pressed]).astype(np.int64)
        return list(map(self._codec.encode, rows.tolist()))

    def hear(self, data: bytes) -> bytes:
        heard = self._heard + data
        for argument in _SET_RANGE.findall(heard):
            self.range_deg = min(max(int.from_bytes(argument, "little"), LEAST_RANGE_DEG), FULL_RANGE_DEG)
        self._heard = heard[-6:]
        return b""

    def quantise(self, channel: str, values: Floats) -> Floats:
        return (CENTRE - self._counts(values)) * self.range_deg / 65536

    def _counts(self, angle_deg: Floats) -> Floats:
        """0 is full left, where the angle is positive."""
        counts: Floats = np.clip(CENTRE - np.rint(angle_deg * 65536 / self.range_deg), 0, 65535)
        return counts
