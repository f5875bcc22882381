"""A CAN log that is played to a unit on CAN."""

import os
import shutil
from pathlib import Path

import can
import cantools
import numpy as np
import pytest

from drowsebench.bench import Reading, read_recording
from drowsebench.bench.subjects.logged_drives import playback_for, reading_for_unit
from drowsebench.hil.canbus.playback import LoggedLine
from drowsebench.hil.canbus.slcan import Frame, Reader
from drowsebench.hil.samples import distort
from drowsebench.hil.units.file import load_unit
from drowsebench.scenarios.faults import Fault

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")
UNIT = Path("unit.toml")
STATUS = 0x18FF50E5


@pytest.fixture
def logged(root, write, tmp_path):
    """The example's car, with a checksum, a message that its DBC lacks, and its own monitor's alarm."""
    shutil.copytree(root / "examples/can", tmp_path, dirs_exist_ok=True)
    text = (
        Path("car.dbc")
        .read_text()
        .replace("Steering: 4 Vehicle", 'Steering: 5 Vehicle\n SG_ Sum : 32|8@1+ (1,0) [0|0] "" X')
    )
    dbc = cantools.database.load_file(write("car.dbc", text))
    UNIT.write_text(UNIT.read_text() + '[can.messages.Steering]\nchecksum = { signal = "Sum", kind = "sum" }\n')
    frames = []

    def add(time_s, name, **values):
        message = dbc.get_message_by_name(name)
        data = message.encode({each.name: 0 for each in message.signals} | values)
        data = data[:4] + bytes([sum(data) % 256]) if name == "Steering" else data
        frames.append((time_s, Frame(message.frame_id, message.is_extended_frame, data)))

    for number in range(150):
        add(number / 50, "Steering", SteeringAngle=3 * np.sin(number / 9), SteeringCounter=(number + 7) % 16)
        if number % 5 == 0:
            add(number / 50, "Motion", VehicleSpeed=90, LaneOffset=20)
            add(number / 50, "Assistance", LaneQuality=90, IndicatorRight=1, LaneCentring="Off")
            add(number / 50, "MonitorStatus", MonitorState="Active", WarningLevel="Drowsy")
            frames.append((number / 50, Frame(0x555, False, bytes([number]) * 12, True, True)))
    with can.Logger("drive.blf") as logger:
        for time_s, (number, extended, data, fd, switch) in frames:
            flags = {"is_extended_id": extended, "is_fd": fd, "bitrate_switch": switch}
            logger(can.Message(1.7e9 + time_s, number, data=data, channel=0, **flags))
        logger(can.Message(1.7e9 + 3, 0x556, is_extended_id=False, data=b"1", channel=1))
    return frames


def played(*faults, span=None):
    """By identifier, each frame with the tenth of a second in which it leaves."""
    drive = read_recording("drive.blf", Reading(dbc=UNIT, span=span))
    faults = [Fault(**each) for each in faults]
    line = LoggedLine(
        load_unit(UNIT).can.build(Path()),
        None,
        playback_for(UNIT, drive),
        signals=distort(drive.signals, faults, [list(drive.signals)], 900),
        as_logged=drive.signals,
        faults=faults,
        duration_s=drive.duration_s,
    )
    return by_identifier((at / 10, frame) for at in range(40) for frame in Reader().feed(line.take(at / 10 + 0.099)))


def by_identifier(frames):
    found = {}
    for time_s, frame in frames:
        found.setdefault(frame.identifier, []).append((int(time_s * 10 + 1e-6), frame))
    return found


def test_the_unit_file_says_how_a_log_is_read(logged):
    for given in (None, Reading(dbc="car.dbc")):
        assert reading_for_unit(UNIT, ["drive.blf"], given) == Reading(dbc=UNIT)
    assert reading_for_unit(UNIT, ["smoke"], None) is None
    assert reading_for_unit(UNIT, ["drive.blf"], Reading(dbc="lorry.dbc")).dbc == ("lorry.dbc",)
    signals = read_recording("drive.blf", Reading(dbc=UNIT)).signals
    expected = {"speed": 25, "lane_offset": -0.2, "lane_quality": 0.9, "indicator": -1, "assist": 0}
    assert {name: signals[name].values[90] for name in expected} == pytest.approx(expected)


def test_its_bus_is_played_as_logged_and_a_span_from_its_own_start(logged):
    assert played() == by_identifier(logged)
    assert played(span="1:2") == by_identifier((time_s - 1, frame) for time_s, frame in logged if 1 <= time_s < 2)


@pytest.mark.parametrize("kind", ["lost-frames", "delay", "startup-zeros"])
def test_a_fault_touches_only_its_own_frames(logged, kind):
    fault = {"kind": kind, "channel": "steering", "at": 1, "duration": 1} | ({"share": 1} if "lost" in kind else {})
    after, before = played(fault), by_identifier(logged)
    steering, was = after.pop(194), before.pop(194)
    assert after == before
    assert steering[:50] == was[:50] and steering[-25:] == was[-25:]
    if kind == "lost-frames":
        assert steering[50:] == was[100:]
    elif kind == "delay":
        assert steering[50:100] == [(at + 5, frame) for at, frame in was[50:100]]
    else:
        counters = [frame.data[3] for _, frame in was[50:100]]
        assert [frame.data for _, frame in steering[50:100]] == [bytes([0, 0, 0, each, each]) for each in counters]


@pytest.mark.slow
def test_a_run_plays_all_but_the_logged_units_own_answers(logged, cli):
    done = cli("run", "drive.blf", "--unit", UNIT, "--time-scale", 1, "--capture", "--out", "out", "--jobs", 1)
    assert done.results["drives"][0]["alarms"] == [], done.stdout + done.stderr
    (capture,) = Path("out").rglob("*.blf")
    sent = [(each.arbitration_id, bytes(each.data)) for each in can.BLFReader(capture) if not each.is_rx]
    assert sorted(sent) == sorted((frame.identifier, frame.data) for _, frame in logged if frame.identifier != STATUS)
