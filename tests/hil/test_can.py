"""CAN, over slcan on pseudo-terminals. The unit's end is python-can's own driver."""

import json
import math
import os
import shutil
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drowsebench.bench.subjects import SubjectOptions
from drowsebench.bench.subjects.unit import OutsideUnit
from drowsebench.hil import Answer
from drowsebench.hil.canbus import slcan
from drowsebench.hil.session import play
from drowsebench.hil.units.decoders import decoder_for
from drowsebench.hil.units.file import load_unit
from drowsebench.hil.wires.links import Pty, UnitError
from drowsebench.pipeline import Signal
from drowsebench.scenarios import InputError
from drowsebench.scenarios.faults import Fault

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")

EXAMPLE = Path(__file__).parents[2] / "examples/can"
ADAS = ("lane_quality", "yaw_rate", "indicator", "assist")
BITS = '{ left = "IndicatorLeft", right = "IndicatorRight" }'
ASSIST = '{ signal = "LaneCentring", values = { on = "Steering", off = "Standby" } }'
STATUS = b"T18FF50E52"  # the start of a MonitorStatus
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


@pytest.fixture
def example(write, tmp_path):
    """The example's unit file, after replacing words in it or in its DBC file."""

    def example(*changes):
        shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
        for old, new in changes:
            (path,) = [each for each in map(Path, ("unit.toml", "car.dbc")) if old in each.read_text()]
            path.write_text(path.read_text().replace(old, new))
        return Path("unit.toml")

    return example


def drive(path, signals, faults=(), **changes):
    unit = load_unit(path, {"time_scale": 2, "max_lateness": 600, "timeout": 60} | changes)
    return play(unit, Path(), signals, faults, 60)


def frames(path, **values):
    sender = load_unit(path).can.build(Path())
    samples = {name: np.array([value]) for name, value in values.items()}
    given = [number for number, stream in enumerate(sender.streams) if set(stream.channels) & set(values)]
    return [sender.frames(number, np.array([19]), samples)[0] for number in given]


def answers(path, *said):
    unit = load_unit(path)
    decoder = decoder_for(unit.alarm, Path(), unit.can)
    return [answer for byte in b"\r".join([*said, b""]) for answer in decoder.feed(bytes([byte]))]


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


def test_frames_are_as_worked_out_by_hand(example):
    # -10.04 degrees are -201 counts, ff37. 25 m/s are 9000 counts, 2328. 0.3 m to the left are -30 cm: 1940, 794.
    assert frames(example(), steering=-10.04, speed=25, lane_offset=0.3) == [b"t0C2437FF0103\r", b"t1A0423287940\r"]


def test_the_assistance_frame_is_as_worked_out_by_hand(example):
    # -10 degrees a second are -0.1745 rad/s: f92f. 87% is 57. The last byte is left, right, then two bits of centring.
    assert frames(example(), yaw_rate=-10, lane_quality=0.87, indicator=-1, assist=1) == [b"t1B042FF9570A\r"]
    assert frames(example(), yaw_rate=0, lane_quality=0, indicator=1, assist=0) == [b"t1B0400000005\r"]


@pytest.mark.parametrize(
    ("layout", "sent", "left_off_right"),
    [
        ("28|2@1- (1,0) [-1|1]", '"Turn"', [1, 0, 3]),
        ("28|2@1- (1,0) [-1|1]", '{ signal = "Turn", invert = true }', [3, 0, 1]),
        ("28|2@1+ (1,-1) [-1|1]", '"Turn"', [2, 1, 0]),
        ("28|2@1+ (1,0) [0|3]", '{ signal = "Turn", values = { left = 2, off = 0, right = 1 } }', [2, 0, 1]),
    ],
)
def test_the_indicator_in_one_signal(example, layout, sent, left_off_right):
    path = example((" SG_ LaneCentring", f' SG_ Turn : {layout} "" Monitor\n SG_ LaneCentring'), (BITS, sent))
    assert [int(frames(path, indicator=side)[0][-3:-2], 16) for side in (1, 0, -1)] == left_off_right


def test_quality_in_grades_and_assist_as_a_bit(example):
    path = example(
        ('[0|100] "%" Monitor', '[0|3] "" Monitor'),
        ('"LaneQuality"', '{ signal = "LaneQuality", best = 3 }'),
        (f"indicator = {BITS}", ""),
        (ASSIST, '"IndicatorRight"'),
    )
    assert frames(path, lane_quality=0.7, assist=1) == [b"t1B0400000202\r"]


def test_other_units_floats_start_values_and_long_frames(example):
    path = example(
        ('SteeringAngle : 0|16@1- (0.05,0) [-780|780] "deg"', 'SteeringAngle : 64|32@1- (1,0) [0|0] "rad"'),
        ("Steering: 4", "Steering: 12"),
        ("BA_DEF_ BO_", 'BA_DEF_ SG_ "GenSigStartValue" INT 0 9;\nBA_DEF_ BO_'),
        ("VAL_ 2566869221 Dr", "SIG_VALTYPE_ 194 SteeringAngle : 1;\nVAL_ 2566869221 Dr"),
        ("BO_ 194 20;", 'BO_ 194 20;\nBA_ "GenSigStartValue" SG_ 194 SteeringCounter 5;'),
        ('counters = ["SteeringCounter"]', ""),
        ("SteeringCounter", "SteeringMode"),
        ('"VehicleSpeed"', '{ signal = "Motion.VehicleSpeed", unit = "mph", rate_hz = 25 }'),
    )
    steering, motion = frames(path, steering=math.degrees(0.5), speed=0.44704, lane_offset=0)
    assert (steering, motion) == (b"d0C29" + b"0000010500000000" + b"0000003F\r", b"t1A0400647D00\r")
    assert [stream.rate_hz for stream in load_unit(path).can.build(Path()).streams] == [50, 25, 10]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig"])
def test_a_dbc_is_read_as_windows_saves_it_and_with_flaws_in_other_messages(example, encoding):
    path, dbc = example(), Path("car.dbc")
    expected = frames(path, steering=1.0, speed=2.0)
    flawed = 'BO_ 5 Door: 1 A\n SG_ B : 0|8@1+ (1,0) [0|0] "" A\n SG_ C : 4|8@1+ (1,0) [0|0] "" A\n\nBO_ 416'
    text = dbc.read_text().replace('"deg"', '"°"').replace("the left", "Fahrertür").replace("\nBO_ 416", f"\n{flawed}")
    dbc.write_text(text, encoding, newline="\r\n")
    assert frames(path, steering=1.0, speed=2.0) == expected


@pytest.mark.parametrize("bench", ["is the adapter", "has an adapter"])
def test_a_unit_reads_the_drive_and_its_alarm_and_score_come_back(example, write, waves, bench):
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
    assert 1 < start_s < 2 < end_s < 3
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


def test_only_the_named_values_are_an_alarm_and_a_value_out_of_range_is_no_score(example):
    starting, other, short_id = STATUS + b"0400", b"t1232FFFF", b"t0E520500"
    heard = answers(example(), starting, b"O", other, short_id, STATUS + b"0965", STATUS + b"0DFF1234")
    assert heard[:3] == [Answer(alarm=True, score=0), Answer(ready=True), Answer(alarm=True, score=50.5)]
    assert (len(heard), heard[3].alarm, math.isnan(heard[3].score)) == (4, False, True)


def test_a_score_can_be_turned_round_and_have_lost_values_within_its_range(example):
    score = 'score = { signal = "Drowsiness", invert = true, lost = ["NotAvailable"] }'
    path = example(('[0|100] "%" Vehicle', '[0|0] "%" Vehicle'), ('score = "Drowsiness"', score))
    scores = [each.score for each in answers(path, STATUS + b"01FE", STATUS + b"01FF")[1:]]
    assert scores == pytest.approx([-127, math.nan], nan_ok=True)


def test_a_multiplexed_alarm_is_read_only_from_its_page(example):
    path = example(
        ("MonitorState : 0", "MonitorState M : 0"),
        ("WarningLevel : 2", "WarningLevel m1 : 2"),
        ('score = "Drowsiness"', ""),
    )
    assert answers(path, STATUS + b"0500", STATUS + b"0300", STATUS + b"0100") == [
        Answer(ready=True),
        Answer(alarm=True),
        Answer(alarm=False),
    ]


def test_a_frame_that_is_shorter_than_the_dbc_says_is_an_error(example):
    with pytest.raises(UnitError, match="MonitorStatus with 1 bytes; the DBC says 2"):
        answers(example(), b"T18FF50E5105")


@given(chunks=st.lists(st.binary(max_size=20) | st.sampled_from([b"t123", b"T18FF50E5", b"F", b"2", b"0A", b"\r"])))
def test_no_bytes_crash_the_reader_or_fill_it(chunks):
    reader = slcan.Reader()
    for chunk in [*chunks, b"t" * 999]:
        reader.feed(chunk)
        assert len(reader.pending) < 200
    assert reader.feed(b"\rt0012ABCD\r") == [slcan.Frame(1, False, b"\xab\xcd")]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"SteeringAngle"', '"SteerAngle"', "send.steering: got 'SteerAngle', which car.dbc lacks.*: SteeringAngle"),
        ('"WarningLevel"', '"Warning"', "alarm.signals.alarm: got 'Warning', which car.dbc lacks"),
        ("SG_ SteeringValid", 'SG_ Drowsiness : 20|1@1+ (1,0) [0|1] "" A\n SG_ SteeringValid', "several messages"),
        (', values = ["Drowsy", "VeryDrowsy"]', "", "alarm.values: is needed.*None, Drowsy, VeryDrowsy, NotAvailable"),
        ('["Active"]', '["active"]', "did you mean 'Active'"),
        ('["Active"]', "[4]", "got 4 .* from 0 to 3"),
        ('[0|100] "%" Vehicle', '[0|127.5] "%" Vehicle', "score.lost: is needed"),
        ('"VeryDrowsy"]', '"VeryDrowsy"], lost = ["Drowsy"]', "alarm.lost: got 1, which means an alarm"),
        ('score = "Drowsiness"', 'score = "SteeringCounter"', "in a message that the bench sends"),
        ('"km/h"', '""', "send.speed.unit: is needed.*m/s, km/h"),
        ('"rad/s"', '"rad"', "send.yaw_rate.unit: is needed.*deg/s"),
        ('[0|100] "%" Monitor', '[0|3] "" Monitor', "send.lane_quality.best: is needed"),
        ('"LaneQuality"', '{ signal = "LaneQuality", invert = true }', "lane_quality.invert: does not apply"),
        (BITS, '"IndicatorLeft"', "indicator.values: is needed, as .* cannot hold"),
        (BITS, '{ left = "IndicatorLeft" }', "both left and right"),
        ('"IndicatorRight"', '"SteeringValid"', "two signals of one message"),
        ('"IndicatorRight"', '"LaneCentring"', "sends 1 for on, which is 'Standby'"),
        (ASSIST, '"LaneCentring"', "assist.values: is needed, as .* names its codes: Off, Standby"),
        (', off = "Standby"', "", "assist.values: got on; allowed: each of on, off"),
        ('off = "Standby"', "off = 2", "each needs its own"),
        ('"YawRate"', '{ signal = "YawRate", values = { on = 1 } }', "yaw_rate.values: does not apply"),
        ("speed =", "eda =", "send: got 'eda'"),
        ('"LaneOffset", invert = true', '"SteeringAngle", unit = "m"', "holds something else"),
        ("SteeringValid = 1", "SteeringValid = 2", "got 2 for Steering.SteeringValid; it holds 0 to 1"),
        ("SteeringValid = 1", "Drowsiness = 2", "a message that carries a channel"),
        ("SteeringValid : 16", 'SteeringValid M : 16|1@1+ (1,0) [0|1] "" A\n SG_ B m0 : 17', "on no page"),
        ("BO_ 416 Motion: 4", "BO_ 416 Motion 4", "car.dbc: Motion is flawed.*line 14"),
        ('"car.dbc"', '"bus.dbc"', "dbc: bus.dbc: No such file"),
        ('port = "pty" ', 'port = "can0" ', "port: got 'can0'; .* with an interface"),
        ("SteeringValid : 16", "SteeringValid : 15", "SteeringValid and SteeringAngle are overlapping"),
        ('port = "pty" ', 'port = "can0"\ninterface = "socketkan" ', "did you mean 'socketcan'"),
        (
            'port = "pty" ',
            'port = "./tty"\ninterface = "slcan"\nbitrate = 20000 ',
            "bitrate: got 20000; its frames need",
        ),
        ('port = "can"', 'port = "stdout"', "need each other"),
        ("time_scale = 10", 'clock = "lockstep"', "CAN needs real time"),
        ("time_scale = 10", 'reset = { text = "RESET" }', "allowed on CAN: frames"),
    ],
)
def test_a_wrong_file_is_explained(example, old, new, complaint):
    with pytest.raises(InputError, match=rf"(?s)^unit\.toml: .*{complaint}"):
        OutsideUnit.of(SubjectOptions(unit=example((old, new))))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("0|16@1-", "0|16@1+", "deg, and Steering.SteeringAngle holds only 0 to 780"),
        ("[0|300]", "[0|36]", "m/s, and Motion.VehicleSpeed holds only 0 to 10"),
        ('port = "pty" ', 'port = "./no-such-port"\ninterface = "slcan" ', "no-such-port with slcan: [Errno 2]"),
    ],
)
@pytest.mark.usefixtures("in_this_process")
def test_a_drive_that_cannot_be_sent_gives_exit_2(example, cli, old, new, complaint):
    done = cli("run", "hil-smoke", "--set", "duration=60", "--unit", example((old, new)), "--jobs", 1)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_without_the_extra_it_says_how_to_get_it(example, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cantools.database", None)
    done = cli("run", "hil-smoke", "--unit", example())
    assert done.returncode == 2
    assert 'pip install "drowsebench[can]"' in done.stderr
