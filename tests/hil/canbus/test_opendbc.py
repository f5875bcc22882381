"""Real vehicles' buses, judged by the parser of the opendbc package."""

import logging
import re
from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.subjects import SubjectOptions
from drowsebench.bench.subjects.unit import OutsideUnit
from drowsebench.hil.canbus.dbc import Dbc
from drowsebench.hil.canbus.dbc_text import read_dbc
from drowsebench.hil.canbus.sender import Sender
from drowsebench.hil.canbus.settings import BusSettings
from drowsebench.hil.units.file import load_unit
from drowsebench.scenarios import InputError, load_scenario
from drowsebench.scenarios.faults import Fault
from drowsebench.synth import simulate

opendbc = pytest.importorskip("opendbc", reason="opendbc needs Python below 3.13")
CANParser = pytest.importorskip("opendbc.can.parser").CANParser

# As opendbc's own car ports read them, for which left is positive: the message, angle, its sign and rate; wheel speeds.
CARS = {
    "honda.toml": (("STEERING_SENSORS", "STEER_ANGLE", None, "STEER_ANGLE_RATE"), "WHEEL_SPEEDS", "WHEEL_SPEED_"),
    "hyundai-canfd.toml": (("STEERING_SENSORS", "STEERING_ANGLE", None, "STEERING_RATE"), "WHEEL_SPEEDS", "WHL_Spd"),
    "vw-mqb.toml": (("LWI_01", "LWI_Lenkradwinkel", "LWI_VZ_Lenkradwinkel", "LWI_Lenkradw_Geschw"), "ESP_19", "ESP_"),
}


@pytest.fixture(scope="module")
def drive():
    signals = simulate(load_scenario("hil-drowsy"), driver=0, seed=0).signals
    return {name: signals[name] for name in ("steering", "speed", "yaw_rate", "indicator")}


def start_of(signals, duration_s):
    return {name: type(each)(each.values[: duration_s * 60], each.rate_hz) for name, each in signals.items()}


def parse(dbc, messages):
    """The parser's values by message and signal, the frames that it rejected, and its count of counters' faults."""
    identifiers = {message.arbitration_id for message in messages}
    parser = CANParser(dbc.removeprefix("opendbc:"), [(each, 0) for each in identifiers], 0)
    values, rejected, miscounts = {}, [], 0
    for message in messages:
        state = parser.message_states[message.arbitration_id]
        is_first, failures = not state.timestamps, state.counter_fail  # the parser expects a first count of 1
        if not parser.update([(int(message.timestamp * 1e9), [(message.arbitration_id, bytes(message.data), 0)])]):
            rejected.append(message)
            continue
        miscounts += state.counter_fail > failures and not is_first
        for name, value in parser.vl[state.name].items():
            values.setdefault(state.name, {}).setdefault(name, []).append(value)
    arrays = {name: {key: np.array(row) for key, row in rows.items()} for name, rows in values.items()}
    return arrays, rejected, miscounts


def at_rate(signal, rate_hz, count):
    return np.interp(np.arange(count) / rate_hz, signal.time_s, signal.values)


@pytest.mark.parametrize("duration_s", [20, pytest.param(120, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", CARS)
def test_the_parser_accepts_every_frame_and_reads_the_drive_back(example, sent, drive, name, duration_s):
    can, signals = load_unit(example(name=name)).can, start_of(drive, duration_s)
    messages = sent(can.build(Path()), signals)
    values, rejected, miscounts = parse(can.dbc, messages)
    assert (rejected, miscounts, set(values)) == ([], 0, set(can.messages))
    assert len(messages) == duration_s * sum(each.rate_hz for each in can.messages.values())
    assert {(each.is_fd, each.bitrate_switch) for each in messages} == {("canfd" in name,) * 2}

    (steering, angle, sign, rate), wheels, prefix = CARS[name]
    true_deg = at_rate(signals["steering"], 100, 100 * duration_s)
    assert true_deg.min() < -0.5 < 0.5 < true_deg.max()
    read = values[steering]
    assert read[angle] * (1 - 2 * read[sign] if sign else 1) == pytest.approx(true_deg, abs=0.0501)
    true_deg_s = 100 * np.diff(true_deg, prepend=true_deg[0])
    expected, step = (true_deg_s, 1) if name == "honda.toml" else (np.abs(true_deg_s), 5)
    assert np.abs(read[rate] - expected).max() <= step / 2 + 1e-6 < np.abs(expected).max()
    speeds_kmh = [row for key, row in values[wheels].items() if key.startswith(prefix)]
    assert len(speeds_kmh) == 4
    assert np.abs(speeds_kmh - 3.6 * at_rate(signals["speed"], 50, 50 * duration_s)).max() < 0.016


@pytest.mark.parametrize("name", CARS)
def test_without_the_checksums_the_run_is_refused_and_zeros_are_rejected(example, sent, drive, name):
    path = example(name=name)
    text = path.read_text()
    path.write_text(re.sub(r"(?m)^checksum.*\n", "", text))
    with pytest.raises(InputError, match=r"can\.messages\.\w+\.checksum: is needed, as \w+\.CHECKSUM looks like one"):
        OutsideUnit.of(SubjectOptions(unit=path)).profile()

    zeros = re.sub(r"(?m)^(constants|checksum\.data_id).*\n", "", text)
    path.write_text(re.sub(r"(?m)^checksum.*", "constants = { CHECKSUM = 0 }", zeros))
    can = load_unit(path).can
    messages = [each for each in sent(can.build(Path()), start_of(drive, 4)) if each.arbitration_id != 0xB2]  # has none
    _, rejected, _ = parse(can.dbc, messages)
    assert len(rejected) > 0.8 * len(messages)  # one in 16 of Honda's is 0 by chance


def test_a_counter_with_an_editors_range_of_0_to_1_counts_as_the_parser_expects(sent, drive):
    dbc = "opendbc:subaru_global_2017_generated"
    checksum = {"signal": "CHECKSUM", "kind": "sum", "before": ["id"]}
    settings = BusSettings(
        dbc=dbc,
        ranges={"Steering_2.Steering_Angle": (-600, 600)},
        send={"steering": {"signal": "Steering_2.Steering_Angle", "unit": "deg"}},
        messages={"Steering_2": {"checksum": checksum}},
    )
    values, rejected, miscounts = parse(dbc, sent(Sender(settings, Path()), start_of(drive, 1)))
    assert (rejected, miscounts) == ([], 0)
    assert values["Steering_2"]["COUNTER"].tolist() == [number % 16 for number in range(60)]


@pytest.mark.parametrize("name", CARS)
def test_faults_leave_checksums_right_and_only_a_loss_shows_in_the_counter(example, sent, drive, name):
    can, signals = load_unit(example(name=name)).can, start_of(drive, 4)
    steering = CARS[name][0][0]
    late = [Fault(kind="bursts"), Fault(kind="stuck-axis", at=1, duration=1), Fault(kind="clock-drift", ppm=5000)]
    assert parse(can.dbc, sent(can.build(Path()), signals, late))[1:] == ([], 0)

    lost = [Fault(kind="lost-frames", channel="steering", share=1, at=1, duration=0.1)]
    values, rejected, miscounts = parse(can.dbc, sent(can.build(Path()), signals, lost))
    assert (rejected, miscounts) == ([], 1)
    counts = values[steering]["COUNTER"]
    assert counts.tolist() == [number % (counts.max() + 1) for number in [*range(99), *range(110, 400)]]


def test_toyotas_angle_is_a_coarse_and_a_fine_part(sent, drive):
    angle = {"signal": "STEER_ANGLE_SENSOR.STEER_ANGLE", "fine": "STEER_FRACTION", "rate_hz": 60}
    settings = BusSettings(dbc="opendbc:toyota_nodsu_pt_generated", send={"steering": angle})
    sender, steering = Sender(settings, Path()), start_of(drive, 20)["steering"]
    read = parse(settings.dbc, sent(sender, {"steering": steering}))[0]["STEER_ANGLE_SENSOR"]
    assert read["STEER_ANGLE"] + read["STEER_FRACTION"] == pytest.approx(steering.values, abs=0.0501)
    assert read["STEER_ANGLE"] + read["STEER_FRACTION"] == pytest.approx(sender.quantise("steering", steering.values))
    assert np.abs(read["STEER_ANGLE"] - steering.values).max() > 0.7


def test_toyotas_checksum_is_a_sum_with_the_identifier_and_the_length(sent, drive):
    checksum = {"signal": "CHECKSUM", "kind": "sum", "after": ["id", "length"]}
    settings = BusSettings(
        dbc="opendbc:toyota_nodsu_pt_generated",
        send={"speed": "SPEED.SPEED"},
        messages={"SPEED": {"checksum": checksum}},
    )
    values, rejected, _ = parse(settings.dbc, sent(Sender(settings, Path()), start_of(drive, 2)))
    assert (len(values["SPEED"]["CHECKSUM"]), rejected) == (120, [])


def test_a_wrongly_declared_range_is_refused_until_it_is_corrected(example, drive):
    path = example(('"STEERING_SENSORS.STEERING_ANGLE" = [-780, 780]', ""), name="hyundai-canfd.toml")
    with pytest.raises(InputError, match=r"holds only 0 to 255; .* \[can.ranges\]"):
        load_unit(path).can.build(Path()).prepare(drive)


def layout(message):
    signals = [(each.name, each.start, each.length, each.scale, str(each.choices)) for each in message.signals]
    return message.frame_id, message.length, message.cycle_time, message.is_fd, message.signal_tree, signals


@pytest.mark.slow
def test_every_file_gives_its_sound_messages_as_cantools_reads_them_from_the_whole(caplog):
    import cantools

    caplog.set_level(logging.ERROR)
    names = [f"opendbc:{path.stem}" for path in Path(opendbc.DBC_PATH).glob("*.dbc")]
    assert len(names) >= 57
    for name in names:
        dbc, sound = Dbc(name, Path(), {}), {}
        texts = {each.name: each for each in dbc.texts}
        for message in dbc.message_names[:25]:
            try:
                parsed = dbc.message(message, "key")
                for signal in set(texts[message].signal_names) - {each.name for each in parsed.signals}:
                    dbc.find(f"{message}.{signal}", "key")  # only a flawed one may be left out, and that raises
                sound[message] = layout(parsed)
            except InputError as error:
                assert re.search("overlapping|does not fit|more than 11 bits|Invalid syntax at line", str(error))
        assert sound or name == "opendbc:gm_global_a_lowspeed", name  # whose identifiers all lack the extended flag
        try:
            whole = cantools.database.load_string(read_dbc(name, Path()), "dbc", strict=False)
        except cantools.database.UnsupportedDatabaseFormatError:
            continue
        assert sound == {message: layout(whole.get_message_by_name(message)) for message in sound}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*CARS, "j1939.toml"])
def test_the_examples_run_from_the_command_line(example, cli, name):
    path = example(("time_scale = 2", "time_scale = 1\nmax_lateness = 600\ntimeout = 60"), name=name)
    for monitor in Path().glob("*_monitor.py"):
        monitor.write_text(monitor.read_text().replace("120, 300", "1, 1").replace("1200, 3000", "5, 5"))
    done = cli("run", "hil-smoke", "--set", "duration=4", "--unit", path, "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert done.results["drives"][0]["diagnostics"]["heard"]["scores"] >= 2
