"""The wheel as a USB device: a Linux board with a device port, such as a Raspberry Pi, becomes a G29."""

import errno
import os
import select
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from ...scenarios import InputError
from ...scenarios.files import choices
from ..devices import g29
from .links import Link, UnitError

GADGET = Path("/sys/kernel/config/usb_gadget/drowsebench")
CONTROLLERS = Path("/sys/class/udc")
_FUNCTION, _CONFIGURATION = "functions/hid.wheel", "configs/c.1"
_COMMAND_BYTES, _COMMANDS_AT_ONCE = 16, 64
_SETTINGS = {
    "idVendor": b"%#x" % g29.VENDOR_ID,
    "idProduct": b"%#x" % g29.PRODUCT_ID,
    "bcdDevice": b"0x8900",  # by which the driver knows a G29 in its native mode
    "bcdUSB": b"0x0200",
    "strings/0x409/manufacturer": g29.NAME.partition(" ")[0].encode(),
    "strings/0x409/product": g29.NAME.partition(" ")[2].encode(),
    f"{_CONFIGURATION}/MaxPower": b"200",
    f"{_FUNCTION}/report_length": b"%d" % _COMMAND_BYTES,
    f"{_FUNCTION}/report_desc": g29.DESCRIPTOR,
}


class Gadget(Link):
    """The device that `set_up` makes. It takes one report at a time, as the USB host asks for them."""

    paced = True
    stall_hint = "; check the cable, and that the unit holds the wheel open"

    def __init__(self, name: str, path: str) -> None:
        import fcntl

        super().__init__(name)
        self.address = path
        if not Path(path).is_char_device():
            raise InputError(f"wheel.port: {path} is no device; `sudo drowsebench gadget up` makes one, and names it")
        try:
            self._device = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        except OSError as error:
            raise InputError(
                f"wheel.port: cannot open {path}: {error.strerror}; `sudo drowsebench gadget up` gives it to its caller"
            ) from None
        try:
            fcntl.flock(self._device, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise InputError(f"{path}: another run is playing to it") from None

    def read(self, wait_s: float = 0.0) -> bytes:
        commands = b""
        try:
            with suppress(BlockingIOError):
                if select.select([self._device], [], [], wait_s)[0]:
                    for _ in range(_COMMANDS_AT_ONCE):
                        commands += os.read(self._device, _COMMAND_BYTES)
        except OSError as error:
            raise UnitError(f"lost {self}: {error.strerror}") from None
        return commands

    def offer(self, data: bytes, wait_s: float) -> int:
        try:
            with suppress(BlockingIOError):
                if select.select([], [self._device], [], wait_s)[1]:
                    return os.write(self._device, data[: g29.G29.frame_bytes])
        except OSError as error:
            if error.errno != errno.ESHUTDOWN:  # which only says that no host is there
                raise UnitError(f"lost {self}: {error.strerror}") from None
            time.sleep(min(wait_s, 0.01))
        return 0

    def unread_bytes(self) -> int:
        return 0 if select.select([], [self._device], [], 0)[1] else g29.G29.frame_bytes

    def close(self) -> None:
        os.close(self._device)


def set_up(controller: str | None = None) -> Path:
    """Plug the wheel in, anew if it is there already. Returns its port, which belongs to whoever called sudo."""
    controller = _choose(controller)
    _require_root()
    if not GADGET.parent.is_dir():
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(["modprobe", "libcomposite"], capture_output=True, timeout=30)
    if not GADGET.parent.is_dir():
        raise InputError(f"gadget: {GADGET.parent} is missing; it needs configfs mounted, and `modprobe libcomposite`")
    take_down()
    try:
        for name, value in _SETTINGS.items():
            (GADGET / name).parent.mkdir(parents=True, exist_ok=True)
            (GADGET / name).write_bytes(value)
        (GADGET / _CONFIGURATION / "wheel").symlink_to(GADGET / _FUNCTION)
        (GADGET / "UDC").write_text(controller)
    except OSError as error:
        take_down()
        why = "another gadget has it, such as g_ether" if error.errno == errno.EBUSY else str(error)
        raise InputError(f"gadget: cannot set it up on {controller}: {why}") from None
    os.chown(_port(), int(os.environ.get("SUDO_UID", -1)), -1)
    return _port()


def take_down() -> bool:
    """Unplug the wheel, and remove as much of it as there is. Returns whether there was any."""
    if not GADGET.is_dir():
        return False
    _require_root()
    if (GADGET / "UDC").read_text().strip():
        Gadget("wheel", str(_port())).close()  # which refuses while a run has it
        (GADGET / "UDC").write_text("\n")
    (GADGET / _CONFIGURATION / "wheel").unlink(missing_ok=True)
    for folder in (_CONFIGURATION, _FUNCTION, "strings/0x409", "."):
        with suppress(FileNotFoundError):
            (GADGET / folder).rmdir()
    return True


def _port() -> Path:
    return Path("/dev", Path("/sys/dev/char", (GADGET / _FUNCTION / "dev").read_text().strip()).resolve().name)


def _choose(controller: str | None) -> str:
    found = sorted(path.name for path in CONTROLLERS.glob("*"))
    if not found:
        raise InputError(
            "gadget: this machine has no USB device controller; on a Raspberry Pi, "
            "add dtoverlay=dwc2,dr_mode=peripheral to config.txt and restart"
        )
    if controller not in found and (controller or len(found) > 1):
        given = f"got {controller!r}" if controller else "is missing"
        raise InputError(f"--controller: {given}; {choices(controller or '', found)}")
    return controller or found[0]


def _require_root() -> None:
    if os.geteuid() != 0:
        raise InputError("gadget: no permission to change this machine's USB gadgets; run it with sudo")
