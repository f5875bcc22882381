"""Whole drives over slcan on pseudo-terminals. The unit's end is python-can's own driver."""

import json
import math
import os
import re
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.subjects import SubjectOptions
from drowsebench.bench.subjects.unit import OutsideUnit
from drowsebench.hil.session import play
from drowsebench.hil.units.file import load_unit
from drowsebench.hil.wires.links import Pty, UnitError
from drowsebench.pipeline import Signal
from drowsebench.scenarios.faults import Fault

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")

ADAS = ("lane_quality", "yaw_rate", "indicator", "assist")
STATUS = b"T18FF50E52"  # the start of a MonitorStatus
MOTION = rb"t1A04.{8}\r"  # a whole frame with the speed, which ECHO answers
ECHO = """
import json, sys, can, cantools
dbc, log = cantools.database.load_file("car.dbc"), open("heard", "w", buffering=1)
bus = can.Bus(sys.argv[1], "slcan", sleep_after_open=0, bitrate=500000)

def tell(level, score):
    data = dbc.encode_message("MonitorStatus", {"MonitorState": 1, "WarningLevel": level, "Drowsiness": score})
    bus.send(can.Message(arbitration_id=0x18FF50E5, data=data))

tell(0, 0)
for frame in bus:
    print(json.dumps(heard := dbc.decode_message(frame.arbitration_id, frame.data), default=str), file=log)
    if "VehicleSpeed" in heard:
        tell(2 * (heard["VehicleSpeed"] > 100), heard["VehicleSpeed"] / 2)
"""


def drive(path, signals, faults=(), **changes):
    unit = load_unit(path, {"time_scale": 2, "max_lateness": 600, "timeout": 60} | changes)
    return play(unit, Path(), signals, faults, 60)


@contextmanager
def adapters(chatter=b""):
    """Two slcan adapters on one bus, where other nodes repeat `chatter`."""
    done = threading.Event()
    with closing(Pty("near")) as near, closing(Pty("far")) as far:

        def relay():
            heard = b""
            while not done.is_set():
                far.write(near.read(0.001), 30)
                lines, end, heard = (heard + far.read()).rpartition(b"\r")
                near.offer(lines + end + chatter, 0)

        thread = threading.Thread(target=relay)
        thread.start()
        try:
            interface = f'interface = "slcan"\noptions = {{ sleep_after_open = 0 }}\nport = "{near.address}"'
            yield ('port = "pty" ', f"{interface} "), ("{can}", far.address)
        finally:
            done.set()
            thread.join()


@pytest.mark.parametrize("bench", ["is the adapter", "has an adapter"])
def test_a_unit_reads_the_drive_and_its_alarm_and_score_come_back(example, write, waves, fake_time, bench):
    fake_time.may_go_on = lambda sent, heard: heard.count(STATUS) >= len(re.findall(MOTION, sent))
    signals = waves(4, ["steering", "lane_offset", *ADAS]) | {"speed": Signal(np.repeat([20.0, 30, 20, 20], 60), 60)}
    with adapters(b"t7FF0\r") as on_a_bus:
        path = example(*(on_a_bus if bench == "has an adapter" else ()))
        write("monitor.py", ECHO)
        response, received = drive(path, signals, [Fault(kind="bit-flips", share=1)], time_scale=1)
    heard = [json.loads(line) for line in Path("heard").read_text().splitlines()]
    angles, offsets = ([each[name] for each in heard if name in each] for name in ("SteeringAngle", "LaneOffset"))
    true = np.interp(np.arange(150) / 50, signals["steering"].time_s, signals["steering"].values)
    assert angles[:150] == pytest.approx(true, abs=0.0251)
    assert offsets[:30] == pytest.approx(-100 * received["lane_offset"].values[:180:6])
    assert offsets[:30] == pytest.approx(-100 * signals["lane_offset"].values[:180:6], abs=0.251)
    assert [each["SteeringCounter"] for each in heard if "SteeringValid" in each][:40] == [n % 16 for n in range(40)]
    assisted = [each for each in heard if "YawRate" in each][:30]
    read = {
        "yaw_rate": [math.degrees(each["YawRate"]) for each in assisted],
        "lane_quality": [each["LaneQuality"] / 100 for each in assisted],
        "indicator": [each["IndicatorLeft"] - each["IndicatorRight"] for each in assisted],
        "assist": [{"Steering": 1, "Standby": 0}[each["LaneCentring"]] for each in assisted],
    }
    for name, values in read.items():
        assert values == pytest.approx(received[name].values[:180:6])
        assert values == pytest.approx(signals[name].values[:180:6], abs=0.0051)
    ((start_s, end_s),) = response.alarms(4)
    assert 1 <= start_s < 1.06 and 2 <= end_s < 2.06  # the speed is sent every 0.05 s
    assert set(response.score[response.alarm]) == {54}
    assert response.diagnostics["notices"] == ["bit-flips tested nothing on can: it is a fault of serial lines"]


@pytest.mark.usefixtures("in_this_process")
def test_a_unit_that_falls_silent_on_a_busy_bus_is_an_error_not_a_miss(example, write, waves):
    with adapters(b"t7FF0\r") as on_a_bus:
        path = example(*on_a_bus)
        write("monitor.py", ECHO.replace('if "VehicleSpeed" in heard', "if False"))
        with pytest.raises(UnitError, match=r"said nothing on can .* for 1\.05 s"):
            drive(path, waves(60), timeout=1)


def test_a_board_with_sensors_on_a_uart_is_reset_and_answers_on_can(example, write, waves):
    """It is still warning from the drive before when the reset comes."""
    example()
    with closing(Pty("adapter")) as adapter, closing(Pty("uart")) as uart:
        done = threading.Event()

        def board():
            heard = body = b""
            while not done.wait(0.01):
                heard, body = heard + adapter.read(), body + uart.read()
                warns = b"t7E021101\r" not in heard or len(body) > 1728
                adapter.offer(STATUS + (b"0500\r" if warns else b"0100\r"), 0)

        path = write(
            "board.toml",
            f"""
            reset = {{ text = "t7E021101\\r" }}
            sensor = [{{ port = "{uart.address}" }}]
            can = {{ interface = "slcan", port = "{adapter.address}", dbc = "car.dbc", options.sleep_after_open = 0 }}
            alarm = {{ port = "can", signals.alarm = {{ signal = "WarningLevel", values = [1] }} }}
            """,
        )
        thread = threading.Thread(target=board)
        thread.start()
        try:
            response, _ = drive(path, waves(3), time_scale=1)
        finally:
            done.set()
            thread.join()
    ((start_s, end_s),) = response.alarms(3)
    assert 0.9 < start_s < end_s == 3


@pytest.mark.slow
def test_the_example_runs_from_the_command_line(example, cli):
    path = example(("time_scale = 10", "time_scale = 10\nmax_lateness = 600\ntimeout = 60"))
    hasty = Path("monitor.py").read_text().replace("1200, 3000", "20, 50")
    Path("monitor.py").write_text(hasty)
    done = cli("run", "hil-smoke", "--set", "duration=30", "--unit", path, "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert done.results["drives"][0]["diagnostics"]["lines"] == {
        "can": {"sent_bytes": 30 * 70 * 14, "dropped_bytes": 0}
    }
    before = OutsideUnit.of(SubjectOptions(unit=path)).profile()
    Path("car.dbc").write_text(Path("car.dbc").read_text().replace("(0.05,0)", "(0.1,0)"))
    assert OutsideUnit.of(SubjectOptions(unit=path)).profile() != before
