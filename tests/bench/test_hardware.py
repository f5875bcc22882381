"""Runs on a unit, as a user gives them."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import serial

from drowsebench.bench.subjects import SubjectOptions, choose_subject
from drowsebench.bench.subjects.unit import OutsideUnit
from drowsebench.hil.devices.profile import load_profile
from drowsebench.hil.devices.recorders import Recorders
from drowsebench.hil.wires.links import Pty
from drowsebench.pipeline import CHANNELS
from drowsebench.scenarios import InputError, load_scenario
from drowsebench.synth import simulate

SHORT = ("hil-smoke", "--set", "duration=8")
LOOPBACK = "listen://127.0.0.1:0"


def short_drive(seconds):
    return simulate(load_scenario("hil-drowsy", [f"duration={seconds}"]))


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
def test_the_example_unit_runs(cli, root):
    done = cli("run", "hil-smoke", "--set", "duration=300", "--unit", root / "examples/unit/lockstep.toml")
    assert done.returncode == 0
    assert done.results["drives"][0]["diagnostics"]["lines"]["body"]["sent_bytes"] == 300 * 64 * 9


FOURTH = """
class Fourth:
    channels, steps = ("ppg",), 0

    def update(self, block):
        self.steps += 1
        return self.steps == 4
"""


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
    write("fourth.py", FOURTH)
    with null_modem() as (body, its_body, _), null_modem() as (alarm, its_alarm, said):
        wiring = f'[[sensor]]\nport = "{body}"\n[alarm]\nport = "{alarm}"'
        path = write("board.toml", f'reset = {{ text = "RESET\\n" }}\ntimeout = 60\n{wiring}')
        ports = ("--sensor", f"kingfar={its_body}", "--alarm", its_alarm)
        with bench("unit", "--detector", "fourth.py:Fourth", "--clock", "lockstep", *ports) as board:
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
    assert "with the extra `uinput`" in done.stderr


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
