"""The wheel as a joystick of this Linux machine, which every program on it sees."""

import time
from typing import TYPE_CHECKING

from ...scenarios import InputError
from ..devices import g29
from ..devices.codec import codec_for
from .links import Link

if TYPE_CHECKING:
    from evdev import UInput

# The codes that hid-logitech gives a real wheel.
_AXES = (0, 2, 5, 1)  # ABS_X, ABS_Z, ABS_RZ and ABS_Y: wheel, throttle, brake and clutch
_HAT = (16, 17)
_BUTTONS = (*range(288, 304), *range(704, 713))
_EV_KEY, _EV_ABS, _BUS_USB, _HID_VERSION = 1, 3, 3, 0x0111


class Uinput(Link):
    """Turns reports into input events. Its address is its event device."""

    paced = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._codec = codec_for(g29.REPORT)
        self._joystick: UInput | None = None
        self.plug(True)

    def plug(self, connected: bool) -> None:
        if self._joystick:
            self._joystick.close()
        self._joystick = _create() if connected else None
        if self._joystick:
            self.address = str(self._joystick.device.path)

    def read(self, wait_s: float = 0.0) -> bytes:
        if wait_s:
            time.sleep(wait_s)
        return b""

    def offer(self, data: bytes, wait_s: float) -> int:
        if not self._joystick:
            return 0
        for report in self._codec.feed(data):
            for axis, count in zip(_AXES, report, strict=True):
                self._joystick.write(_EV_ABS, axis, count)
            self._joystick.syn()
        return len(data)

    def close(self) -> None:
        self.plug(False)


def _create() -> "UInput":
    try:
        from evdev import AbsInfo, UInput, UInputError
    except ImportError:
        raise InputError(
            'wheel.port: "uinput" needs Linux and evdev; install drowsebench with the extra `uinput`'
        ) from None

    def axis(code: int, at_rest: int, low: int, high: int) -> tuple[int, AbsInfo]:
        return code, AbsInfo(at_rest, low, high, fuzz=0, flat=0, resolution=0)

    axes = [
        axis(_AXES[0], g29.CENTRE, 0, 65535),
        *(axis(code, g29.RELEASED, 0, g29.RELEASED) for code in _AXES[1:]),
        *(axis(code, 0, -1, 1) for code in _HAT),
    ]
    try:
        events = {_EV_KEY: _BUTTONS, _EV_ABS: axes}
        return UInput(events, g29.NAME, g29.VENDOR_ID, g29.PRODUCT_ID, _HID_VERSION, _BUS_USB, phys="drowsebench")
    except (UInputError, OSError) as error:
        raise InputError(
            f'wheel.port: "uinput": {error}; it needs `modprobe uinput`, and permission to write /dev/uinput and to '
            "read /dev/input/event*"
        ) from None
