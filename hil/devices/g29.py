"""The Logitech G29 in its native mode: 12-byte input reports and 7-byte commands."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from ...pipeline.signals import Floats, Signal
from .device import Integers, Stream
from .layout import Layout, Slot
from .tables import TableCodec

NAME, VENDOR_ID, PRODUCT_ID = "Logitech G29 Driving Force Racing Wheel", 0x046D, 0xC24F
CENTRE, RELEASED = 32768, 255
LEAST_RANGE_DEG, FULL_RANGE_DEG = 40, 900

# A report has no sync of its own. Nobody touches the hat, the buttons or the shifter, so their bytes serve as one.
REPORT = Layout(
    sync=bytes.fromhex("08 00 00 00"),
    fields=(Slot(name="wheel", type="u16"), *(Slot(name=name, type="u8") for name in ("throttle", "brake", "clutch"))),
    end=bytes.fromhex("80 80 00"),
)
# It behaves as the real one does under Linux, but is not byte for byte the same.
DESCRIPTOR = bytes.fromhex(
    "05 01 09 04 a1 01"  # a joystick
    "09 39 15 00 25 07 35 00 46 3b 01 65 14 75 04 95 01 81 42"  # the hat
    "05 09 19 01 29 19 65 00 25 01 45 01 75 01 95 19 81 02 75 01 95 03 81 03"  # 25 buttons, and padding
    "05 01 09 30 27 ff ff 00 00 47 ff ff 00 00 75 10 95 01 81 02"  # the wheel
    "09 32 09 35 09 31 26 ff 00 46 ff 00 75 08 95 03 81 02"  # the pedals
    "06 00 ff 09 01 95 02 81 02 06 00 ff 09 01 95 01 81 02"  # the shifter, and flags
    "06 00 ff 09 02 26 ff 00 46 ff 00 95 10 75 08 91 02 c0"  # commands, of 16 bytes
)
LEDS_OFF = bytes.fromhex("f8 12 00 00 00 00 00")
_COMMAND = re.compile(rb"[^\0].{6}", re.DOTALL)  # zeros between two are padding
# A command's first byte has a bit for each of the four force slots in its upper half, and one of these in its lower.
_PLAY, _STOP, _CENTRE, _DO_NOT_CENTRE, _REFRESH = 0x1, 0x3, 0x4, 0x5, 0xC
_CONSTANT, _VARIABLE = 0x00, 0x08  # kinds of force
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
    """The range changes its reports. Lights and forces are only kept: they do not move the driver's hands.

    A command has 7 bytes and any padding, and gets no reply. Those that are not listed here are ignored.

    Range           F8 81 lo hi, in degrees from 40 to 900
    LEDs            F8 12 mask
    Autocentre      FE 0D k k strength; 14 switches it on, and F5 off
    Constant force  11 08 level 80, or 11 00 level; 1C 00 level refreshes it; 13 or F3 ends it
    """

    streaming, frame_bytes = True, 12

    def __init__(self, range_deg: int = FULL_RANGE_DEG, report_hz: float = 60) -> None:
        self.range_deg = self.first_range_deg = range_deg
        self.commands: Counter[str] = Counter()
        self.pushed = False  # whether it was ever asked for a force
        self._leds = 0
        self._forces = [0.0] * 4  # by slot
        self._centring = False
        self._strength = 1.0
        self.streams = (Stream(("steering",), report_hz, counted=False, extras=("throttle", "brake")),)
        self._codec = TableCodec(REPORT)
        self._heard = b""

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        up = np.zeros(len(numbers))
        pressed = [np.rint(RELEASED * (1 - samples.get(name, up))) for name in ("throttle", "brake", "clutch")]
        return self._codec.encode(np.column_stack([self._counts(samples["steering"]), *pressed]))

    def hear(self, data: bytes) -> bytes:
        heard, done = self._heard + data, 0
        for command in _COMMAND.finditer(heard):
            done = command.end()
            if name := self._obey(command[0]):
                self.commands[name] += 1
                self.pushed |= bool(self._force or (self._centring and self._strength))
        self._heard = heard[done:][-6:]
        return b""

    @property
    def state(self) -> dict[str, object]:
        """What the commands have set, with forces as shares of the greatest, and how many there were."""
        autocentre = self._strength if self._centring else 0.0
        settings = {"range_deg": self.range_deg, "leds": self._leds, "autocentre": autocentre, "force": self._force}
        return settings | {"commands": dict(self.commands)}

    def quantise(self, channel: str, values: Floats) -> Floats:
        return (CENTRE - self._counts(values)) * self.range_deg / 65536

    @property
    def _force(self) -> float:
        return min(max(sum(self._forces), -1.0), 1.0)

    def _obey(self, command: bytes) -> str | None:
        """Returns what the command was about, or None if it is ignored."""
        match list(command):
            case [0xF8, 0x81, low, high, 0, 0, 0]:
                self.range_deg = min(max(low + 256 * high, LEAST_RANGE_DEG), FULL_RANGE_DEG)
                return "range"
            case [0xF8, 0x12, mask, *_]:
                self._leds = mask & 0b11111
                return "leds"
            case [0xFE, 0x0D, _, _, strength, 0, 0]:
                self._strength = strength / 255
                return "autocentre"
            case [first, 0, 0, 0, 0, 0, 0] if first & 0x0F in (_CENTRE, _DO_NOT_CENTRE):
                self._centring = first & 0x0F == _CENTRE
                return "autocentre"
        return self._set_forces(command)

    def _set_forces(self, command: bytes) -> str | None:
        action, kind = command[0] & 0x0F, command[1]
        slots = [slot for slot in range(4) if command[0] & 0x10 << slot]
        if action == _STOP:
            levels = dict.fromkeys(slots, 128)
        elif action in (_PLAY, _REFRESH) and (kind == _CONSTANT or (kind == _VARIABLE and slots == [0])):
            levels = {slot: command[2 + slot] for slot in slots}
        else:
            return None
        for slot, level in levels.items():
            self._forces[slot] = (level - 128) / 128
        return "force" if levels else None

    def _counts(self, angle_deg: Floats) -> Floats:
        """0 is full left, where the angle is positive."""
        counts: Floats = np.clip(CENTRE - np.rint(angle_deg * 65536 / self.range_deg), 0, 65535)
        return counts
