"""In the guest: use the wheel in every way, and write down what happened. One process, as imports are slow there."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

import evdev
import numpy as np

from drowsebench.bench.cli import main
from drowsebench.hil.devices.codec import codec_for
from drowsebench.hil.devices.g29 import REPORT
from drowsebench.hil.devices.sdl import import_pygame
from drowsebench.hil.emulation import emulate
from drowsebench.hil.session import play
from drowsebench.hil.units.file import Rig, Unit
from drowsebench.hil.wires.gadget import Gadget
from drowsebench.hil.wires.uinput import Uinput
from drowsebench.pipeline import Signal
from drowsebench.scenarios.faults import Fault

SIGNALS = {name: Signal(values, 60) for name, values in np.load("signals.npz").items()}
EVENTS, USER, PORT = Path("/tmp/events"), 1000, "/dev/hidg0"
UNIT = [sys.executable, "-S", str(Path(__file__).with_name("unit.py")), str(EVENTS)]
seen = {}


def cli(*words):
    sys.argv, said = ["drowsebench", *words], io.StringIO()
    try:
        with redirect_stdout(said), redirect_stderr(said):
            main()
    except SystemExit as leaving:
        return leaving.code or 0, said.getvalue()


def drive(port, *words, command=None, faults=(), timeout=60):
    command = command or [*UNIT, *words]
    unit = Unit(command=command, wheel={"port": port}, alarm={}, max_lateness=600, timeout=timeout)
    response, _ = play(unit, Path(), SIGNALS, faults, 60)
    return {"events": events(), "alarm": response.alarm.tolist(), **response.diagnostics}


def emulated():
    """The unit gives its commands before the bench is there to hear them."""
    with subprocess.Popen([*UNIT, "commands"], stdout=subprocess.PIPE) as unit:
        unit.stdout.readline()
        report = emulate(Rig(wheel={"port": PORT}), Path(), SIGNALS, (), print, wait_s=2)
        unit.kill()
    return report | {"events": events()}


def events():
    return [list(map(int, line.split())) for line in EVENTS.read_text().splitlines()]


def refusal(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


@contextmanager
def as_user(user):
    os.setresuid(user, user, 0)
    yield
    os.setresuid(0, 0, 0)


def wheels():
    return [each for each in map(evdev.InputDevice, evdev.list_devices()) if "G29" in each.name]


def until(condition):
    deadline = time.perf_counter() + 20
    while not condition() and time.perf_counter() < deadline:
        time.sleep(0.05)
    return condition()


def look(link):
    """The wheel as evdev and as pygame see it."""
    (wheel,) = until(wheels)
    abilities = wheel.capabilities()
    pygame = import_pygame()
    pygame.display.init()
    pygame.joystick.init()
    joystick = pygame.joystick.Joystick(0)
    for report in ((32768, 255, 255, 255), (49152, 0, 128, 255)):
        link.write(codec_for(REPORT).encode(report), 20)
        until(lambda report=report: wheel.absinfo(0).value == report[0])
        pygame.event.pump()
    axes = [joystick.get_axis(number) for number in range(joystick.get_numaxes())]
    found = {
        "identity": [wheel.name, *wheel.info[:3]],
        "buttons": abilities[evdev.ecodes.EV_KEY],
        "axes": {code: [info.min, info.max, info.fuzz, info.flat] for code, info in abilities[evdev.ecodes.EV_ABS]},
        "pygame": [joystick.get_name(), joystick.get_numbuttons(), joystick.get_numhats(), axes],
    }
    pygame.quit()
    wheel.close()
    return found


def uinput():
    seen["uinput without its module"] = refusal(Uinput, "wheel")
    subprocess.run(["modprobe", "uinput"], check=True)
    with as_user(USER):
        seen["uinput without permission"] = refusal(Uinput, "wheel")
    with closing(Uinput("wheel")) as link:
        seen["uinput looks"] = look(link)
    seen["uinput drive"] = drive("uinput")
    seen["uinput unplugged"] = drive("uinput", faults=[Fault(kind="unplug", at=2, duration=3)])
    seen["uinput left"] = len(wheels())


def gadget():
    seen["up without a controller"] = cli("gadget", "up")
    subprocess.run(["modprobe", "dummy_hcd"], check=True)
    with as_user(USER):
        seen["up without permission"] = cli("gadget", "up")
    seen["up on a wrong controller"] = cli("gadget", "up", "--controller", "dwc2")
    os.environ["SUDO_UID"] = str(USER)
    seen["up"] = cli("gadget", "up")
    until(wheels)
    seen["up again"] = cli("gadget", "up")
    until(lambda: list(Path("/sys/bus/hid/devices").glob("*/leds/*RPM5")))
    seen["drivers"] = [path.resolve().name for path in Path("/sys/bus/hid/devices").glob("*/driver")]
    with as_user(USER + 1):
        seen["gadget without permission"] = refusal(Gadget, "wheel", PORT)
    seen["gadget drive"] = drive(PORT)
    with as_user(USER):
        link = Gadget("wheel", PORT)
    with closing(link):
        seen["gadget taken"] = refusal(Gadget, "wheel", PORT)
        seen["down during a run"] = cli("gadget", "down")
        seen["gadget looks"] = look(link)
    seen["gadget commanded"] = drive(PORT, "commands")
    seen["gadget emulated"] = emulated()
    seen["gadget unread"] = refusal(drive, PORT, command=["sh", "-c", "echo READY; sleep 600"], timeout=1)
    seen["down"], seen["down again"] = cli("gadget", "down"), cli("gadget", "down")
    until(lambda: not wheels())
    seen["gadget left"] = [*map(str, wheels()), *map(str, Path("/sys/kernel/config/usb_gadget").iterdir())]
    seen["gadget gone"] = refusal(Gadget, "wheel", PORT)


os.environ |= {"SDL_VIDEODRIVER": "dummy", "SDL_JOYSTICK_DISABLE_UDEV": "1"}  # the guest has no udev
try:
    uinput()
    gadget()
finally:
    Path("seen.json").write_text(json.dumps(seen))
