"""What is said of a wrong unit file."""

import sys

import pytest

from drowsebench.bench.subjects import SubjectOptions
from drowsebench.bench.subjects.unit import OutsideUnit
from drowsebench.scenarios import InputError

BITS = '{ left = "IndicatorLeft", right = "IndicatorRight" }'
ASSIST = '{ signal = "LaneCentring", values = { on = "Steering", off = "Standby" } }'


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
    assert "with the extra `can`" in done.stderr
