"""CAN logs as recordings. python-can writes them, and cantools encodes their frames."""

import gzip
import json
import math
import shutil
from datetime import UTC, datetime
from pathlib import Path

import can
import cantools
import numpy as np
import pytest

from drowsebench.bench import Reading, read_recording
from drowsebench.bench.drives.recordings import find_recordings
from drowsebench.bench.drives.recordings.formats.can import gathering
from drowsebench.scenarios import InputError
from drowsebench.scenarios.tables import sheets

DBC = """VERSION ""
NS_ :
BS_:
BU_: Car
BO_ 100 Wheel: 4 Car
 SG_ STEER_ANGLE : 7|16@0- (0.001,0) [-30|30] "rad" Car
 SG_ Rest : 16|8@1+ (1,0) [0|0] "" Car
BO_ 200 Pages: 12 Car
 SG_ Page M : 0|8@1+ (1,0) [0|0] "" Car
 SG_ Speed m1 : 76|12@1+ (0.1,0) [0|300] "km/h" Car
 SG_ Fuel m2 : 76|12@1+ (1,0) [0|0] "l" Car
BO_ 300 Stalk: 1 Car
 SG_ BLINK_L : 0|1@1+ (1,0) [0|1] "" Car
 SG_ BLINK_R : 1|1@1+ (1,0) [0|1] "" Car
 SG_ Turn : 2|2@1+ (1,0) [0|3] "" Car
BO_ 2566844926 CCVS: 8 Car
 SG_ WheelSpeed : 8|16@1+ (0.00390625,0) [0|0] "km/h" Car
BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","ExtendedCAN","reserved","J1939PG";
BA_DEF_DEF_ "VFrameFormat" "StandardCAN";
BA_ "VFrameFormat" BO_ 2566844926 3;
VAL_ 200 Speed 0 "Standstill" 2999 "Sensor_Fault" ;
VAL_ 300 Turn 0 "No_Turn" 1 "TurnRight" 2 "TurnLeft" 3 "SNA" ;
"""
DATABASE = cantools.database.load_string(DBC)
START = datetime(2024, 3, 1, 14, 5, tzinfo=UTC).timestamp()
STEERING = "steering=STEER_ANGLE"


def angle_deg(time_s):
    return 5 * np.sin(1.3 * time_s)


def frame(time_s, name, channel=0, identifier=None, **values):
    message = DATABASE.get_message_by_name(name)
    return can.Message(
        timestamp=START + time_s,
        arbitration_id=identifier or message.frame_id,
        is_extended_id=message.is_extended_frame,
        is_fd=message.length > 8,
        data=message.encode(values, strict=False),
        channel=channel,
    )


def wheel(channel=0, sign=1):
    return [
        frame(at_s, "Wheel", channel, STEER_ANGLE=sign * math.radians(angle_deg(at_s)), Rest=0)
        for at_s in np.arange(500) / 50
    ]


def saved(name, frames):
    with can.Logger(name) as logger:
        for each in sorted(frames, key=lambda each: each.timestamp):
            logger(each)
    return name


def read(name, *columns, dbc="car.dbc"):
    return read_recording(name, Reading(columns=columns, dbc=dbc))


def assert_steering(drive, sign=1):
    steering = drive.signals["steering"]
    assert steering.values[:595] == pytest.approx(sign * angle_deg(steering.time_s[:595]), abs=0.04)


@pytest.fixture(autouse=True)
def dbc(write):
    return write("car.dbc", DBC)


@pytest.mark.parametrize("suffix", ["blf", "asc", "log", "mf4", "log.gz"])
def test_each_format_gives_the_signals_in_the_benchs_units_whatever_else_is_on_the_bus(suffix):
    def speed_kmh(at_s):
        return 299.9 if 4 <= at_s < 5 else 409.5 if 6 <= at_s < 7 else 0 if at_s >= 9 else 90

    frames = wheel()
    for at_s in np.arange(100) / 10:
        frames += [frame(at_s, "Pages", Page=1, Speed=speed_kmh(at_s)), frame(at_s + 0.05, "Pages", Page=2, Fuel=40)]
    others = [
        {"is_error_frame": True},
        {"is_remote_frame": True, "dlc": 4},
        {"is_extended_id": True, "data": b"\x7f" * 4},
    ]
    for each in others:
        frames.append(
            can.Message(**{"is_extended_id": False} | each, timestamp=START + 2.01, arbitration_id=100, channel=0)
        )
    drive = read(saved(f"drive.{suffix}", frames), STEERING)
    assert_steering(drive)
    speed = drive.signals["speed"].values[30::60]
    assert speed == pytest.approx([25, 25, 25, 25, np.nan, 25, np.nan, 25, 25, 0], nan_ok=True)
    assert "passed over 1 error frames" in drive.notices
    with pytest.raises(InputError, match="is a CAN log; give the DBC"):
        read_recording(f"drive.{suffix}")


@pytest.mark.parametrize("suffix", ["blf", "log"])
def test_ratings_are_placed_by_the_logs_own_clock(write, suffix):
    zone = "Z" if suffix == "log" else ""
    write("kss.csv", f"time,kss\n2024-03-01T14:05:02{zone},3\n2024-03-01T14:05:08{zone},9\n")
    drive = read(f"{saved(f'drive.{suffix}', wheel())}+kss.csv", STEERING)
    assert drive.kss.values[[2, 5, 8]].tolist() == [3, 6, 9]


def test_an_asc_file_with_relative_times_a_short_header_and_decimal_numbers(write):
    lines = ["date Fr Mär 1 14:05:00.000 2024", "base dec  timestamps relative"]
    for number, each in enumerate(wheel()):
        lines += [
            f"{0.015 * bool(number):.6f} 1 100 Rx d 4 {' '.join(map(str, each.data))}",
            "0.005000 1 Statistic: D 0",
        ]
    write("kss.csv", "time,kss\n2024-03-01 14:05:02,3\n2024-03-01 14:05:08,9\n")
    drive = read(f"{write('drive.asc', chr(10).join(lines))}+kss.csv", STEERING)
    assert_steering(drive)
    assert drive.kss.values[[2, 5, 8]].tolist() == [3, 6, 9]


def test_one_identifier_on_two_buses_is_a_gateways_copy_or_needs_a_choice():
    assert_steering(read(saved("copy.blf", wheel() + wheel(1)[::5]), STEERING))
    saved("two.blf", wheel() + wheel(1, sign=-1))
    with pytest.raises(InputError, match="differs between the buses 1 and 2"):
        read("two.blf", STEERING)
    assert_steering(read("two.blf", "steering=Wheel.STEER_ANGLE", dbc="2=car.dbc"), sign=-1)


def test_on_j1939_the_sender_that_has_a_reading_is_taken_at_any_priority():
    def sent_by(address, speed_kmh):
        identifiers = [0x18FEF100 | address, 0x0CFEF100 | address]
        return [frame(at / 10, "CCVS", 0, identifiers[at > 50], WheelSpeed=speed_kmh) for at in range(100)]

    one = saved("one.log", sent_by(0x00, 0xFE12 / 256) + sent_by(0x0B, 72))
    assert read(one, "speed=WheelSpeed").signals["speed"].values.tolist() == pytest.approx([20] * 600)
    two = saved("two.log", sent_by(0x00, 36) + sent_by(0x0B, 72))
    with pytest.raises(InputError, match="senders 0x00 and 0x0b; pick one, as in --column CHANNEL=WheelSpeed@0x00"):
        read(two, "speed=WheelSpeed")
    assert read(two, "speed=WheelSpeed@0x00").signals["speed"].values[0] == pytest.approx(10)


@pytest.mark.parametrize("columns", [("indicator=Turn",), ("indicator_left=BLINK_L", "indicator_right=BLINK_R")])
def test_an_indicator_that_is_sent_on_change_holds_and_a_pause_of_a_cyclic_signal_is_a_gap(columns):
    changes = {0: (0, 0, "No_Turn"), 2: (1, 0, "TurnLeft"), 3: (0, 0, "No_Turn"), 7: (0, 1, "TurnRight")}
    stalk = [frame(at_s, "Stalk", BLINK_L=a, BLINK_R=b, Turn=turn) for at_s, (a, b, turn) in changes.items()]
    drive = read(saved("drive.blf", wheel()[:200] + wheel()[250:] + stalk), STEERING, *columns)
    assert drive.signals["indicator"].values[30::60].tolist() == [0, 0, 1, 0, 0, 0, 0, -1, -1, -1]
    assert np.flatnonzero(np.isnan(drive.signals["steering"].values[30::60])).tolist() == [4]


def test_a_table_may_have_a_flashing_lamp_for_each_side(write):
    time_s = np.arange(120) / 10
    flashing = np.arange(120) % 8 < 4
    left, right = flashing & (time_s < 3) | flashing & (time_s > 8), flashing & (time_s > 4.7)
    right &= (time_s < 7) | (time_s > 8)
    rows = [f"{at_s},{int(a)},{'on' if b else 'off'}" for at_s, a, b in zip(time_s, left, right, strict=True)]
    path = write("drive.csv", "\n".join(["time_s,Left Blinker,blinker_right", *rows]))
    assert read_recording(path).signals["indicator"].values[30::60].tolist() == [1, 1, 1, 0, 0, -1, -1, 0, 0, 0, 0, 0]
    with pytest.raises(InputError, match="is one side"):
        read_recording(path, Reading(columns=("indicator_right=",)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Rest : 16|8", "Rest : 8|8"),
        ("Rest : 16|8", "Rest : 30|8"),
        ("Rest : 16|8@1+ (1,0)", "Rest : 16|8@1+ (1;0)"),
        ("VAL_ 200", "VAL_ 100 Rest 0 Off ;\nVAL_ 200"),
        ('ENUM "StandardCAN"', "ENUM StandardCAN"),
        ("BO_ 300 Stalk", "BO_ 305419896 4WD"),
    ],
)
def test_a_flaw_in_the_dbc_beside_the_signal_changes_nothing(dbc, old, new):
    dbc.write_text(DBC.replace(old, new))
    assert_steering(read(saved("drive.blf", wheel()), STEERING))


@pytest.mark.parametrize(("flag", "lost"), [("STEER_VALID", 540), ("SteerAngleInvalid", 60), ("TORQUE_VALID", 0)])
def test_a_signals_own_flag_for_validity_makes_gaps(dbc, flag, lost):
    frames = wheel()
    for each in frames[100:150]:
        each.data[2] = 1
    dbc.write_text(DBC.replace("Rest : 16|8", f"{flag} : 16|1"))
    assert np.isnan(read(saved("drive.blf", frames), STEERING).signals["steering"].values).sum() == lost


@pytest.mark.parametrize(
    ("flag", "table", "lost"),
    [
        ("SteerAngle_D_Qf", '0 "OK" 1 "No_Data_Exists"', 60),
        ("STEER_ANGLE_Q", '0 "Q_NORMAL" 1 "Q_NOT_INITIALIZED"', 60),
        ("SteerAngle_D_Qf", '0 "OK" 1 "Degraded"', 0),
        ("Torque_D_Qf", '0 "OK" 1 "Faulty"', 0),
    ],
)
def test_a_signals_quality_factor_makes_gaps_by_its_value_table(dbc, flag, table, lost):
    frames = wheel()
    for each in frames[100:150]:
        each.data[2] = 1
    dbc.write_text(DBC.replace("Rest : 16|8", f"{flag} : 16|1") + f"VAL_ 100 {flag} {table} ;\n")
    assert np.isnan(read(saved("drive.blf", frames), STEERING).signals["steering"].values).sum() == lost


def test_another_vehicles_dbc_is_refused_though_an_identifier_is_the_same(dbc):
    others = [frame(1, "Stalk", identifier=number, BLINK_L=0, BLINK_R=0, Turn=0) for number in range(500, 530)]
    path = saved("drive.blf", wheel() + others)
    assert_steering(read(path, STEERING))  # a file of the few messages that are needed
    messages = "".join(f"BO_ {number} Other{number}: 8 Car\n" for number in range(600, 630))
    dbc.write_text(DBC.replace("BO_ 100", messages + "BO_ 100"))
    with pytest.raises(InputError, match=r"only 1 of the 31 identifiers .* another vehicle's.* --dbc 1=FILE"):
        read(path, STEERING)
    assert_steering(read(path, STEERING, dbc="1=car.dbc"))


def test_an_angle_without_its_sign_is_refused_and_a_mapping_can_add_that(dbc, write):
    dbc.write_text(DBC.replace("7|16@0- (0.001,0) [-30|30]", "7|16@0+ (0.001,0) [0|30]").replace("16|8", "16|1"))
    frames = [
        frame(at_s, "Wheel", STEER_ANGLE=math.radians(abs(angle_deg(at_s))), Rest=int(angle_deg(at_s) > 0))
        for at_s in np.arange(500) / 50
    ]
    with pytest.raises(InputError, match="another signal has its sign"):
        read(saved("drive.blf", frames), STEERING)
    write(
        "car.toml", '[can]\ndbc = "car.dbc"\nsend.steering = { signal = "STEER_ANGLE", sign = "Rest", invert = true }'
    )
    assert_steering(read("drive.blf", dbc="car.toml"))


def test_the_dbc_counts_in_the_hash_by_its_text(dbc):
    def digest(name):
        return find_recordings(Path("drive.blf"), Reading(dbc=name))[0].digest

    saved("drive.blf", wheel())
    Path("windows.dbc").write_bytes(DBC.replace("\n", "\r\n").encode())
    Path("other.dbc").write_text(DBC.replace("0.001", "0.002"))
    assert digest("car.dbc") == digest("windows.dbc") != digest("other.dbc") != digest("1=other.dbc")


@pytest.mark.usefixtures("in_this_process")
def test_a_run_takes_a_folder_of_logs_and_says_how_to_replay_them(cli):
    Path("logs").mkdir()
    saved("logs/drive.asc", wheel())
    Path("logs/notes.log").write_text("Dry road.\n")
    done = cli("run", "logs", "--dbc", "car.dbc", "--column", STEERING, "--detector", "steering", "--kss", 3)
    assert [each["scenario"] for each in done.results["drives"]] == ["drive"], done.stderr
    assert "--dbc car.dbc" in json.dumps(done.results).replace('", "', " ")


def test_a_log_that_its_logger_left_unfinished_is_read_and_a_garbled_one_is_not():
    text = Path(saved("drive.log", wheel())).read_text()
    Path("cut.log").write_text(text + "(1709301910.0")
    assert "it is cut short, so it may end early" in read("cut.log", STEERING).notices
    Path("garbled.log").write_text(text + "(1709301910.0\n" + text)
    with pytest.raises(InputError, match="line 501"):
        read("garbled.log", STEERING)
    Path("twice.log").write_text(text + text)
    with pytest.raises(InputError, match="time runs backwards"):
        read("twice.log", STEERING)


def test_limits_hold_for_what_a_log_unpacks_to(monkeypatch):
    blf = bytearray(Path(saved("drive.blf", wheel())).read_bytes())
    blf[24:32] = bytes(8)  # the unpacked size that its header states
    Path("drive.blf").write_bytes(blf)
    Path("drive.log.gz").write_bytes(gzip.compress(Path(saved("drive.log", wheel())).read_bytes()))
    shutil.copy("drive.log", "many.log")
    with monkeypatch.context() as patch:
        patch.setattr(sheets, "MAX_FILE_BYTES", 15_000)
        for name in ("drive.blf", "drive.log.gz"):
            assert Path(name).stat().st_size < 15_000
            with pytest.raises(InputError, match="more than the limit"):
                read(name, STEERING)
    monkeypatch.setattr(gathering, "MAX_FRAMES", 499)
    with pytest.raises(InputError, match="limit of 499 frames"):
        read("many.log", STEERING)
