"""Commands as the Linux drivers send them to a G29, and as Shimmer's firmware reads them."""

import pytest

from drowsebench.hil.devices.g29 import G29
from drowsebench.hil.devices.shimmer import Shimmer


def told(device, data):
    return b"".join(device.hear(bytes([byte])) for byte in data)


@pytest.mark.parametrize("padding", [0, 9])
def test_no_level_of_a_refreshed_force_is_taken_for_a_command(padding):
    for level in range(256):
        wheel = G29()
        told(
            wheel,
            b"".join(bytes([first, 0, each]).ljust(7 + padding, b"\0") for first, each in ((0x11, 128), (0x1C, level))),
        )
        assert (wheel.state["force"], wheel.state["autocentre"]) == ((level - 128) / 128, 0)
        assert wheel.commands == {"force": 2}


@pytest.mark.parametrize(
    ("commands", "force"),
    [
        (["0d 00", "11 00 c0", "23", "43", "83"], 0.5),  # the slots of spring, damper and friction are stopped
        (["11 00 c0", "2c 0b 00 00 00 00 14", "4c 0c 00 00 00 00 13"], 0.5),  # their last byte is the clip
        (["11 00 c0", "21 00 00 90"], 0.625),
        (["11 00 c0", "21 00 00 90", "f3"], 0),
    ],
)
def test_the_wheel_keeps_its_force_slots_apart(commands, force):
    wheel = G29()
    told(wheel, b"".join(bytes.fromhex(each).ljust(16, b"\0") for each in commands))
    assert (wheel.state["force"], wheel.state["autocentre"]) == (force, 0)


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("3f", "ff 25 03"),
        ("40 07", "ff"),
        ("40 07 42", "ff ff 41 07"),
        ("79 02 07 07 7b", "ff ff 7a 02 07 07"),  # a name
        ("8f" + " 07" * 8, "ff"),  # the clock
        ("11" + " 07" * 21, "ff"),  # a calibration
        ("21 02 23", "ff ff 22 02"),
        ("0e 07 00 00 06 23", "ff ff 22 03"),  # the setup holds the GSR range
        ("61 00 00 02 07 07", ""),  # registers, whose count comes third
        ("8c 02 00 07 07 07", ""),  # memory, whose count comes first
        ("8e 07 07 07", ""),
        ("8b 07", ""),  # frames with a CRC are not emulated
    ],
)
def test_the_shimmer_takes_no_argument_for_a_command(command, reply):
    shimmer = Shimmer(["eda"])
    assert (told(shimmer, bytes.fromhex(command)).hex(" "), shimmer.streaming) == (reply, False)
    assert (shimmer.hear(b"\x07"), shimmer.streaming) == (b"\xff", True)


def test_the_shimmer_stays_in_step_through_each_command_with_arguments_that_pyshimmer_has():
    from pyshimmer.bluetooth import bt_commands as bt
    from pyshimmer.bluetooth.bt_serial import BluetoothSerial

    shimmer = Shimmer(["eda"])

    class Port:
        timeout = None

        def write(self, data):
            shimmer.hear(data)
            return len(data)

    for command in (
        bt.SetConfigTimeCommand(1234567),
        bt.SetRealTimeClockCommand(0x070707 / 32768),
        bt.GetEXGRegsCommand(7),
        bt.SetEXGRegsCommand(0, 7, b"\x07\x07"),
        bt.SetExperimentIDCommand("shimmer"),
        bt.SetDeviceNameCommand("wrist_p"),
    ):
        command.send(BluetoothSerial(Port()))
        assert (shimmer.streaming, shimmer.hear(b"\x3f")) == (False, b"\xff\x25\x03")
