"""In the guest: a unit that finds the wheel as any program would, and writes down its events. It is kept light."""

import errno
import fcntl
import os
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path

EVENT = struct.Struct("llHHi")
EV_FF, FF_CONSTANT, FF_AUTOCENTER, EVIOCSFF, TO_THE_SIDE = 0x15, 0x52, 0x61, 0x40304580, 0x4000


def find():
    while True:
        for name in (each / "device/name" for each in Path("/sys/class/input").glob("event*")):
            with suppress(OSError):  # sysfs lists a device a little before its node comes, and after it goes
                if "G29" in name.read_text():
                    return name.parent, os.open(f"/dev/input/{name.parts[-3]}", os.O_RDWR)
        time.sleep(0.02)


def command(device, wheel):
    """Through the driver: 540 degrees, the third light, half the autocentre and half the force."""
    (device / "device/range").write_text("540")
    next(device.glob("device/leds/*RPM3/brightness")).write_text("1")
    os.write(wheel, EVENT.pack(0, 0, EV_FF, FF_AUTOCENTER, 0x8000))
    effect = bytearray(struct.pack("HhH10xh30x", FF_CONSTANT, -1, TO_THE_SIDE, 0x4000))
    fcntl.ioctl(wheel, EVIOCSFF, effect)
    os.write(wheel, EVENT.pack(0, 0, EV_FF, struct.unpack_from("2xh", effect)[0], 1))
    time.sleep(1)


os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))  # so that no event is dropped, however slow the guest
device, wheel = find()
if "commands" in sys.argv:
    command(device, wheel)
with Path(sys.argv[1]).open("w", buffering=1) as log:
    print("READY", flush=True)
    while True:
        try:
            print(*EVENT.unpack(os.read(wheel, EVENT.size))[2:], file=log)
        except OSError as error:
            assert error.errno == errno.ENODEV
            os.close(wheel)
            print("ALARM ON", flush=True)
            device, wheel = find()
            print("ALARM OFF", flush=True)
