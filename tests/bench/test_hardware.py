"""Runs over wires, as a user gives them."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import serial

from drowsebench.bench.subjects import Direct, SubjectOptions, behind_wires, choose_subject
from drowsebench.bench.subjects.behind_wires import DetectorBehindWires
from drowsebench.bench.subjects.unit import OutsideUnit
from drowsebench.hil.devices.profile import load_profile
from drowsebench.hil.devices.recorders import Recorders
from drowsebench.hil.wires.links import Pty
from drowsebench.pipeline import CHANNELS, Decision
from drowsebench.pipeline.signals import USUAL_CHANNELS
from drowsebench.scenarios import InputError, load_scenario, load_suite
from drowsebench.synth import simulate

SHORT = ("hil-smoke", "--set", "duration=8")
LOOPBACK = "listen://127.0.0.1:0"
GAPS = """
import numpy as np

class Gaps:
    channels = ("ppg",)

    def update(self, block):
        return bool(np.isnan(block["ppg"]).any())
"""


def short_drive(seconds):
    return simulate(load_scenario("hil-drowsy", [f"duration={seconds}"]))


def both_ways(detector, drive):
    direct = Direct.of(SubjectOptions(detector=detector, timeout_s=120, quantise=True))
    return direct.respond(drive)[0], DetectorBehindWires.of(
        SubjectOptions(detector=detector, timeout_s=120, via="hil")
    ).respond(drive)[0]


@pytest.mark.parametrize(
    "detector", ["fusion", *(pytest.param(name, marks=pytest.mark.slow) for name in ("physio", "steering"))]
)
def test_lockstep_equals_a_direct_run_on_quantised_samples(detector):
    drive = short_drive(900)
    direct, wired = both_ways(detector, drive)
    seconds = np.arange(901.0)
    assert np.array_equal(direct.alarms(900), wired.alarms(900))
    assert np.isfinite(direct.score).sum() > 50
    assert wired.score_at(seconds) == pytest.approx(direct.score_at(seconds), abs=1e-9, nan_ok=True)


def test_each_shipped_detector_warns_in_the_wiring_check():
    (scenario,) = load_suite("hil-smoke").scenarios
    for driver in range(2):
        drive = simulate(scenario, driver=driver)
        for detector in ("physio", "steering", "fusion"):
            alarms = (
                Direct.of(SubjectOptions(detector=detector, timeout_s=120, quantise=True))
                .respond(drive)[0]
                .alarms(drive.duration_s)
            )
            assert len(alarms) and 540 < alarms[0, 0] < 900, (detector, driver)  # sleepiness rises from 540 s


def test_a_users_detector_gets_the_same_blocks_over_sockets_with_gaps_and_a_missing_channel(monkeypatch):
    class Fingerprint:
        channels, optional_channels, step_s, window_s = USUAL_CHANNELS, ("speed",), 2.25, 5.0

        def update(self, block):
            values = np.nan_to_num(np.concatenate([[block.time_s], *block.values()]), nan=99)
            return Decision(False, float(np.sum(values * np.sin(np.arange(len(values))))))

    monkeypatch.setattr(behind_wires, "OWN_PORT", LOOPBACK)  # as on Windows
    drive, luck = short_drive(20), np.random.default_rng(0)
    drive = replace(drive, signals={name: each for name, each in drive.signals.items() if name != "speed"})
    drive.signals["indicator"].values[:] = luck.integers(-1, 2, 1200)
    drive.signals["assist"].values[:] = luck.integers(0, 2, 1200)
    for each in drive.signals.values():
        each.values[luck.random(len(each.values)) < 0.03] = np.nan
        each.values[:70] = each.values[500:800] = np.nan
    direct, wired = both_ways(Fingerprint, drive)
    assert direct.time_s.tolist() == [6.75, 9, 11.25, 13.5, 15.75, 18]
    assert wired.time_s.tolist() == [6.75, 11.25, 11.25, 13.5, 15.75, 18]  # at 9 s, the gap may yet be a delay
    assert wired.score.tolist() == direct.score.tolist()


OPTIONAL = """
import numpy as np
from drowsebench.pipeline import Decision

class Sum:
    context_channels = ("speed", "lane_quality", "yaw_rate", "indicator", "assist")
    channels = optional_channels = ("lane_offset", *context_channels)

    def update(self, block):
        return Decision(False, float(sum(np.nan_to_num(values, nan=9).mean() for values in block.values())))
"""


def reference_unit(write, *devices):
    write("sum.py", OPTIONAL)
    words = ["{python}", "-m", "drowsebench.bench", "unit", "--detector", "sum.py:Sum", "--clock", "lockstep"]
    words += ["--alarm", "{alarm}", *(f"--sensor={name}={{{name}}}" for name in devices)]
    sensors = "".join(f'[[sensor]]\nname = "{name}"\ndevice = "{name}"\nport = "{LOOPBACK}"\n' for name in devices)
    alarm = f'[alarm]\nport = "{LOOPBACK}"\nscore = "SCORE {{value}}"\ntime = "TIME {{value}}"'
    return write("unit.toml", f'command = {json.dumps(words)}\nclock = "lockstep"\ntimeout = 120\n{sensors}{alarm}')


@pytest.mark.parametrize("devices", [["vehicle"], pytest.param(["adas", "vehicle"], marks=pytest.mark.slow)])
def test_a_unit_gets_only_the_channels_that_it_is_wired_for_and_so_does_its_twin(write, devices):
    path, drive = reference_unit(write, *devices), short_drive(6)
    subject = choose_subject(SubjectOptions(unit=path, against="sum.py:Sum", timeout_s=120))
    subject.profile()
    response, received = subject.respond(drive)
    sent = [name for device in devices for name in load_profile(device).channels]
    assert sorted(received) == sorted(sent)
    expected = sum(drive.signals[name].values.reshape(6, 60).mean(axis=1) for name in sent) + 9 * (6 - len(sent))
    assert response.score == pytest.approx(expected, abs=0.01)
    assert response.diagnostics["parity"]["scores"] and all(passed for _, passed, _ in response.diagnostics["checks"])


def test_a_unit_that_gets_only_context_has_nothing_to_be_compared_on(write):
    with pytest.raises(InputError, match="Sum needs lane_offset, which no device"):
        choose_subject(SubjectOptions(unit=reference_unit(write, "adas"), against="sum.py:Sum")).profile()


@pytest.mark.usefixtures("in_this_process")
def test_a_run_shows_the_links_what_a_fault_cost_and_which_tested_nothing(cli, write):
    write("gaps.py", GAPS)
    write(
        "faults.toml",
        """
        faults = [
            { kind = "bit-flips", at = 20, duration = 3, share = 1 },
            { kind = "stuck-axis", at = 30 },
        ]
        """,
    )
    options = ("--set", "duration=60", "--scoring", "warm_up=0", "--faults", "faults.toml")
    done = cli("run", "hil-smoke", "--detector", "gaps.py:Gaps", "--via", "hil", *options)
    (drive,) = done.results["drives"]
    assert (done.returncode, drive["alarms"]) == (0, [[23, 24]])  # for 2 s, the frames may only be late
    assert drive["metrics"]["signal_lost_share"] == pytest.approx(0.05)
    assert drive["diagnostics"]["lines"] == {"kingfar": {"sent_bytes": 60 * 64 * 9, "dropped_bytes": 3 * 64 * 9}}
    for words in ("34,560", "0.00 -> 60.00", "stuck-axis tested nothing: the subject gets no steering"):
        assert words in done.stdout


@pytest.mark.usefixtures("in_this_process")
def test_a_direct_run_has_sample_faults_and_tells_of_one_after_a_recording(cli, write):
    write("gaps.py", GAPS)
    write("drive.csv", "time_s,ppg\n" + "".join(f"{n / 64},{2000 + n % 50}\n" for n in range(640)))
    write("faults.toml", 'faults = [{ kind = "unplug", at = 2, duration = 1 }, { kind = "lost-frames", at = 60 }]')
    done = cli("run", "drive.csv", "--detector", "gaps.py:Gaps", "--faults", "faults.toml", "--quantise")
    assert done.results["drives"][0]["alarms"] == [[3, 4]]
    assert "lost-frames tested nothing: it starts at 60 s" in done.stdout
    assert "ppg does not fit its device's range" in done.stdout


def test_the_reference_unit_in_real_time_through_an_unplug(write):
    write("gaps.py", GAPS)
    scenario = load_scenario("hil-drowsy", ["duration=32", 'faults=[{ kind = "unplug", at = 2, duration = 3 }]'])
    subject = DetectorBehindWires(
        Direct.of(SubjectOptions(detector="gaps.py:Gaps", timeout_s=60)),
        {"time_scale": 8, "max_lateness": 600, "timeout": 60},
    )
    response, _ = subject.respond(simulate(scenario))
    assert response.alarm.any()
    assert not response.alarm[np.argmax(response.alarm) :].all()
    assert response.diagnostics["response_ms"]
    assert not response.diagnostics["response_is_lower_bound"]


@pytest.mark.usefixtures("in_this_process")
def test_a_detector_that_raises_behind_the_wires_gives_exit_3(cli, write):
    write("gaps.py", GAPS.replace("return", "return block.time_s > 2 and 1 / 0 or"))
    done = cli("run", *SHORT, "--detector", "gaps.py:Gaps", "--via", "hil")
    assert done.returncode == 3
    assert "ZeroDivisionError: division by zero | at 3 s of the drive" in done.results["drives"][0]["error"]


@pytest.mark.usefixtures("in_this_process")
def test_the_example_unit_runs(cli, root):
    done = cli("run", "hil-smoke", "--set", "duration=300", "--unit", root / "examples/unit/lockstep.toml")
    assert done.returncode == 0
    assert done.results["drives"][0]["diagnostics"]["lines"]["body"]["sent_bytes"] == 300 * 64 * 9


@contextmanager
def null_modem():
    """Two serial ports joined by a cable, and all that has passed from the second to the first."""
    passed, done = bytearray(), threading.Event()
    with closing(Pty("near")) as near, closing(Pty("far")) as far:

        def relay():
            while not done.is_set():
                far.write(near.read(0.001), 30)
                near.write(data := far.read(), 30)
                passed.extend(data)

        thread = threading.Thread(target=relay)
        thread.start()
        try:
            yield near.address, far.address, passed
        finally:
            done.set()
            thread.join()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")
def test_the_unit_command_serves_drive_after_drive_as_a_board(write):
    write(
        "gaps.py",
        GAPS.replace('return bool(np.isnan(block["ppg"]).any())', "self.n += 1; return self.n == 4\n    n = 0"),
    )
    with null_modem() as (body, its_body, _), null_modem() as (alarm, its_alarm, said):
        wiring = f'[[sensor]]\nport = "{body}"\n[alarm]\nport = "{alarm}"'
        path = write("board.toml", f'reset = {{ text = "RESET\\n" }}\ntimeout = 60\n{wiring}')
        ports = ("--sensor", f"kingfar={its_body}", "--alarm", its_alarm)
        with bench("unit", "--detector", "gaps.py:Gaps", "--clock", "lockstep", *ports) as board:
            try:
                while b"READY" not in said and board.poll() is None:
                    time.sleep(0.01)
                for _ in range(2):
                    response, _ = OutsideUnit.of(SubjectOptions(unit=path, clock="lockstep")).respond(short_drive(6))
                    assert response.alarms(6).tolist() == [[4, 5]]
            finally:
                board.kill()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("faults --detector steering", "fault-bit-flips: faults: got bit-flips, which needs --via hil"),
        ("hil-smoke --detector steering --clock realtime", "--clock and --time-scale: are for"),
        ("hil-smoke --detector steering --via hil --time-scale 2", "needs --clock realtime"),
        ("hil-smoke --detector steering --via hil --clock realtime --time-scale 0", "time_scale: got 0"),
        ("hil-smoke --detector steering --via hil --quantise", "--quantise: is for a direct run"),
        ("hil-smoke --detector steering --unit board.toml", "--unit: takes the place of --detector"),
        ("hil-smoke --detector physio --against steering", "give --unit too"),
        ("hil-smoke --unit board.toml --jobs 2", "takes one drive at a time"),
        ("fault-unplug --drivers 1 --unit board.toml", "reset: is missing"),
    ],
)
def test_options_that_make_no_sense_are_refused(cli, write, words, complaint):
    write("board.toml", '[[sensor]]\nport = "./no-such-port"\n[alarm]\nport = "body"')
    done = cli("run", *words.split())
    assert done.returncode == 2
    assert complaint in done.stderr


def test_a_board_that_is_not_plugged_in_is_named(write):
    path = write("board.toml", '[[sensor]]\nport = "./no-such-port"\n[alarm]\nport = "body"')
    with pytest.raises(OSError, match=r"cannot open body \(.*no-such-port\)"):
        OutsideUnit.of(SubjectOptions(unit=path)).respond(short_drive(2))
    with pytest.raises(InputError, match="lockstep needs an alarm port of its own"):
        OutsideUnit.of(SubjectOptions(unit=path, clock="lockstep"))


@pytest.mark.skipif(os.name != "posix", reason="a gadget needs Linux")
@pytest.mark.parametrize(
    ("wiring", "words", "complaint"),
    [
        ('port = "./hidg0"', "", "hidg0 is no device; `sudo drowsebench gadget up`"),
        ('port = "./hidg0"', "--clock lockstep", "raw reports, not a joystick"),
        ('port = "./hidg0"\nbaud = 9600', "", "baud: is for a serial port"),
        ('port = "./hidg0"', "--jobs 2", "takes one drive at a time"),
    ],
)
@pytest.mark.usefixtures("in_this_process")
def test_a_gadget_that_cannot_work_gives_exit_2(cli, write, wiring, words, complaint):
    write("unit.toml", f'command = ["true"]\n[wheel]\n{wiring}\n[alarm]')
    done = cli("run", *SHORT, "--unit", "unit.toml", *words.split())
    assert done.returncode == 2
    assert complaint in done.stderr


def test_uinput_without_its_extra_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "evdev", None)
    done = cli("emulate", "hil-drowsy", "--set", "duration=8", "--wheel", "uinput")
    assert done.returncode == 2
    assert 'pip install "drowsebench[uinput]"' in done.stderr


def bench(*words, **options):
    return subprocess.Popen([sys.executable, "-m", "drowsebench.bench", *words], text=True, **options)


def test_emulate_says_where_to_connect():
    with bench("emulate", "hil-drowsy", "--sensor", f"vehicle={LOOPBACK}", stdout=subprocess.PIPE) as process:
        try:
            name, address, *_ = process.stdout.readline().split()
            port = serial.serial_for_url(address, timeout=30)
            batch = Recorders(load_profile(name), CHANNELS).read(port.read(100))[0]
        finally:
            process.kill()
    truth = simulate(load_scenario("hil-drowsy"), channels=["speed"]).signals["speed"].values
    assert batch.samples["speed"] == pytest.approx(truth[batch.numbers], abs=0.0051)


@pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")
def test_ctrl_c_leaves_no_child_and_no_port(write):
    with closing(socket.create_server(("127.0.0.1", 0))) as server:
        script = (
            f"exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]}; cat $0 >/dev/null & echo READY; echo $0 >&3; wait"
        )
        command = json.dumps(["bash", "-c", script, "{body}"])
        write("unit.toml", f'command = {command}\nmax_lateness = 600\n[[sensor]]\nport = "pty"\n[alarm]')
        server.settimeout(60)
        with bench("run", "hil-smoke", "--unit", "unit.toml", start_new_session=True) as process:
            try:
                held_by_the_unit = server.accept()[0]
                held_by_the_unit.settimeout(60)
                port = Path(held_by_the_unit.recv(999).decode().strip())
                assert port.exists()
            finally:
                os.killpg(process.pid, signal.SIGINT)
    with closing(held_by_the_unit):
        assert held_by_the_unit.recv(1) == b""
    assert process.returncode == 130
    assert not port.parent.exists()
