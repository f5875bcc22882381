"""How channels become signals."""

import math
from pathlib import Path

import pytest

from drowsebench.hil.units.file import load_unit

BITS = '{ left = "IndicatorLeft", right = "IndicatorRight" }'
ASSIST = '{ signal = "LaneCentring", values = { on = "Steering", off = "Standby" } }'


def test_frames_are_as_worked_out_by_hand(example, frames):
    # -10.04 degrees are -201 counts, ff37. 25 m/s are 9000 counts, 2328. 0.3 m to the left are -30 cm: 1940, 794.
    assert frames(example(), steering=-10.04, speed=25, lane_offset=0.3) == [b"t0C2437FF0103\r", b"t1A0423287940\r"]


def test_the_assistance_frame_is_as_worked_out_by_hand(example, frames):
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
def test_the_indicator_in_one_signal(example, frames, layout, sent, left_off_right):
    path = example((" SG_ LaneCentring", f' SG_ Turn : {layout} "" Monitor\n SG_ LaneCentring'), (BITS, sent))
    assert [int(frames(path, indicator=side)[0][-3:-2], 16) for side in (1, 0, -1)] == left_off_right


def test_quality_in_grades_and_assist_as_a_bit(example, frames):
    path = example(
        ('[0|100] "%" Monitor', '[0|3] "" Monitor'),
        ('"LaneQuality"', '{ signal = "LaneQuality", best = 3 }'),
        (f"indicator = {BITS}", ""),
        (ASSIST, '"IndicatorRight"'),
    )
    assert frames(path, lane_quality=0.7, assist=1) == [b"t1B0400000202\r"]


def test_other_units_floats_start_values_and_long_frames(example, frames):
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
def test_a_dbc_is_read_as_windows_saves_it_and_with_flaws_in_other_messages(example, frames, encoding):
    path, dbc = example(), Path("car.dbc")
    expected = frames(path, steering=1.0, speed=2.0)
    flawed = 'BO_ 5 Door: 1 A\n SG_ B : 0|8@1+ (1,0) [0|0] "" A\n SG_ C : 4|8@1+ (1,0) [0|0] "" A\n\nBO_ 416'
    text = dbc.read_text().replace('"deg"', '"°"').replace("the left", "Fahrertür").replace("\nBO_ 416", f"\n{flawed}")
    dbc.write_text(text, encoding, newline="\r\n")
    assert frames(path, steering=1.0, speed=2.0) == expected
