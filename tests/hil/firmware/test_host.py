"""The firmware as a process, under the address and undefined-behaviour sanitizers."""

import json
import shutil
import socket
import subprocess
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from drowsebench.bench.firmware import export_firmware
from drowsebench.bench.subjects import SubjectOptions, choose_subject
from drowsebench.hil.reference.identity import identity
from drowsebench.pipeline.models import TrainedDetector, load_model, shipped_models
from drowsebench.scenarios import load_suite
from drowsebench.synth import simulate

LOSSES = [
    ("lost-frames", 200, 30),
    ("unplug", 250, 45),
    ("bit-flips", 430, 20),
    ("garbage", 450, 30, {"share": 0.2}),
    ("overrun", 480, 100),
    ("stuck-axis", 480, 40),
    ("wrong-range", 540, 30),
    ("dead-zone", 580, 30, {"width_deg": 2}),
    ("dropout", 600, 40, {"channel": "ppg"}),
    ("jitter-filter", 620, 30),
]


@pytest.mark.parametrize("name", ["physio", "steering", pytest.param("fusion", marks=pytest.mark.slow)])
def test_it_equals_its_model_through_damage_wraps_and_an_onset(firmware, drive, validate, name):
    parity, failed, _ = validate(firmware(name) / "host.toml", name, drive(1200, *LOSSES))
    assert not failed and not parity.partings
    assert parity.starts and all(start.delay_s == 0 for start in parity.starts)
    assert parity.scores.seconds > 900 and parity.scores.largest_difference < 1e-4


LATE = [("delay", 130, 40, {"by": 2}), ("bursts", 190, 30), ("overrun", 230, 20)]
DRIFTS = [("clock-drift", 250, 50, {"channel": key, "ppm": ppm}) for key, ppm in (("ppg", -9000), ("resp", 9000))]


@pytest.mark.parametrize("name", ["physio", pytest.param("fusion", marks=pytest.mark.slow)])
def test_it_equals_its_model_though_frames_come_late_and_clocks_drift(firmware, drive, validate, name):
    parity, failed, _ = validate(firmware(name) / "host.toml", name, drive(300, *LATE, *DRIFTS))
    assert not failed and parity.scores.seconds > 200 and parity.scores.largest_difference < 1e-4


def test_the_wheel_comes_back_into_step(firmware, drive, validate):
    late = [("delay", 330, 10, {"by": 0.5}), ("bursts", 345, 10)]  # after the baseline, which would remember them
    parity, _, _ = validate(firmware("steering") / "host.toml", "steering", drive(900, *late))
    assert parity.partings[0].start_s >= 330 and parity.partings[-1].end_s < 750  # the mean vote forgets slowly


@pytest.mark.slow
@pytest.mark.parametrize("model", ["fusion/model", "models/pca-knn"])
def test_the_models_of_the_release_export_and_agree(firmware, drive, validate, root, model):
    path = root / f"tests/released/{model}.json"
    parity, failed, _ = validate(firmware(path) / "host.toml", path, drive(400, *LOSSES[:2]))
    assert not failed and parity.scores.seconds > 100


@pytest.mark.parametrize("name", ["physio", "steering"])
def test_late_and_drifting_frames_are_placed_as_the_reference_unit_places_them(firmware, drive, name):
    late = [("delay", 70, 20, {"by": 10}), ("bursts", 110, 30), ("delay", 160, 15, {"by": 0.5})]
    drifts = [("clock-drift", 0, 240, {"channel": key, "ppm": ppm}) for key, ppm in (("ppg", -5000), ("resp", 9000))]
    played, time_s = drive(240, *late, *drifts), np.arange(240.0)
    played = replace(played, signals={key: each for key, each in played.signals.items() if key != "speed"})
    ours = choose_subject(SubjectOptions(unit=firmware(name) / "host.toml")).respond(played)[0].score_at(time_s)
    reference = choose_subject(SubjectOptions(detector=name, via="hil")).respond(played)[0].score_at(time_s)
    assert np.isfinite(reference).sum() > 100
    assert ours == pytest.approx(reference, abs=2e-5, nan_ok=True)


@pytest.mark.parametrize("name", ["physio", "steering"])
def test_the_wiring_check_compares_an_alarm(firmware, validate, name):
    (scenario,) = load_suite("hil-smoke").scenarios
    parity, failed, _ = validate(firmware(name) / "host.toml", name, simulate(scenario))
    assert parity.starts and not failed


# A board on which time passes with the wheel's reports: 12 bytes, 60 times a second.
COUNTING_BOARD = """
#define board_read true_read
#define board_wait true_wait
#define board_time_s true_time_s
#include "board.inc"
#undef board_read
#undef board_wait
#undef board_time_s
static long bytes;
static bool report_is_new;
bool board_read(Port port, uint8_t *byte) {
    if (port == CONSOLE) return true_read(port, byte);
    if (report_is_new || !true_read(port, byte)) return false;
    report_is_new = ++bytes % 12 == 0;
    return true;
}
void board_wait(void) { if (!report_is_new) true_wait(); report_is_new = false; }
double board_time_s(void) { return (double)(bytes / 12) / 60; }
"""


def test_it_equals_its_model_in_real_time(firmware, make, drive, validate, fake_time, tmp_path):
    """The wheel's reports have no counter, so a stall would move them. Here neither end goes by the machine's clock."""
    folder = shutil.copytree(firmware("steering"), tmp_path / "counting")
    board = folder / "ports/host/board.c"
    board.rename(board.with_suffix(".inc"))
    board.write_text(COUNTING_BOARD)
    make(folder, "host")
    fake_time.may_go_on = lambda sent, heard: heard.count(b"TIME") >= (len(sent) / 720 - 0.25) // 1.5
    parity, _, _ = validate(folder / "host.toml", "steering", drive(100), clock="realtime", time_scale=50)
    assert parity.scores.seconds > 20 and parity.scores.largest_difference < 1e-4


def test_without_steps_the_same_image_follows_its_own_clock_at_its_time_scale(firmware):
    """It gets one byte, so only its clock can bring it to 90 s. At life's pace the watchdog would come first."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        command = [firmware("steering") / "build/host", str(server.getsockname()[1]), "200"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as unit:
            watchdog = threading.Timer(30, unit.kill)
            watchdog.start()
            with server.accept()[0] as cable:
                assert "READY\n" in unit.stdout
                started_at = time.perf_counter()
                cable.sendall(b"\0")
                reached_90_s = any(line.endswith("TIME 90.0\n") for line in unit.stdout)
                took_s = time.perf_counter() - started_at
            watchdog.cancel()
            unit.kill()
    assert reached_90_s and took_s >= 90 / 200


def test_other_classifiers_and_a_personal_model(firmware, make, drive, validate, tmp_path):
    luck, model = np.random.default_rng(0), json.loads(shipped_models()["physio"].read_text())

    def layer(outputs, inputs):
        return {"weights": luck.normal(0, 0.4, (outputs, inputs)).tolist(), "bias": luck.normal(0, 1, outputs).tolist()}

    rows = np.repeat(luck.normal(0, 1.5, (40, 3)), 2, axis=0).tolist()  # each twice, so that distances tie
    neighbours = {"kind": "neighbours", "k": 5, "rows": rows, "drowsy": (luck.random(80) < 0.5).tolist()}
    network = {"kind": "network", "cascade": False, "layers": [layer(6, 3), layer(4, 6), layer(1, 4)]}
    pulse = {"channels": ["ppg"], "features": ["vagal_ratio", "heart_rate_sd"], "classifier": neighbours}
    skin = {"channels": ["eda"], "features": ["eda_sd", "eda_mean"], "classifier": network}
    members = [member | {"projection": layer(3, 2)} for member in (pulse, skin)]
    (path := tmp_path / "mine.json").write_text(json.dumps(model | {"baseline_s": None, "members": members}))
    folder = shutil.copytree(firmware("physio"), tmp_path / "firmware")
    export_firmware(path, folder / "model.h")
    make(folder, "host")
    parity, failed, _ = validate(folder / "host.toml", path, drive(240))
    assert not failed and parity.scores.seconds > 230 and parity.scores.largest_difference < 1e-4


BUGS = {
    "swapped bytes": ("frames.c", "int32_t count = bits,", "int32_t count = __builtin_bswap16(bits),", 240, []),
    "the counter is ignored": (
        "track.c",
        "if (!track_is_counted(track))",
        "if (true)",
        240,
        [("lost-frames", 150, 20)],
    ),
    "no recovery after a bad checksum": (
        "frames.c",
        "return is_framed(layout, latest) && is_intact(layout, latest);",
        "static int n, bad; return !(++n % 9) && is_framed(layout, latest) && !(bad += !is_intact(layout, latest));",
        240,
        [("bit-flips", 150, 5)],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(firmware, make, drive, validate, tmp_path, bug):
    file, right, wrong, duration_s, faults = BUGS[bug]
    folder = shutil.copytree(firmware("physio"), tmp_path / "firmware")
    source = (folder / "core" / file).read_text()
    assert source.count(right) == 1
    (folder / "core" / file).write_text(source.replace(right, wrong))
    make(folder, "host")
    parity, failed, _ = validate(folder / "host.toml", "physio", drive(duration_s, *faults))
    assert "the same scores" in failed
    if faults:
        assert 150 <= parity.partings[0].start_s <= 160


@pytest.fixture
def converse(firmware):
    """Give the running firmware bytes on its console and from its device, and hear so many lines."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        command = [firmware("physio") / "build/host", str(server.getsockname()[1])]
        with (
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as unit,
            server.accept()[0] as cable,
        ):
            watchdog = threading.Timer(30, unit.kill)

            def converse(lines, console=b"", device=b""):
                unit.stdin.write(console)
                unit.stdin.flush()
                cable.sendall(device)
                return [unit.stdout.readline().decode().strip() for _ in range(lines)]

            watchdog.start()
            assert converse(2)[-1] == "READY"
            yield converse
            watchdog.cancel()


def test_it_names_itself_and_its_model_as_the_reference_unit_does(converse):
    reference = identity(TrainedDetector(load_model(shipped_models()["physio"])))
    assert converse(2, b"RESET\n") == [reference.replace("reference-unit", "firmware"), "READY"]
    assert reference != identity(TrainedDetector(load_model(shipped_models()["steering"])))


def test_noise_is_passed_over_and_reset_starts_anew(converse):
    noise, first = np.random.default_rng(0).bytes(20_000), ["ALARM OFF SCORE nan TIME 2.0", "ACK 1"]
    assert converse(2, noise + b"\nSTEP 1 2 20000\r\n", noise) == first
    assert converse(2, b"STEP " * 100 + b"\nRESET\n")[-1] == "READY"
    assert converse(2, b"STEP 1 2.0 0\n") == first


@pytest.mark.parametrize("step", ["1 2 0 0", "1 2", "1 x 0", "1 -2 0", "1 9 0", "1 2 " + "9" * 40, "1 2 9\nSTEP 2 4 0"])
def test_a_step_that_it_cannot_follow_stops_it(converse, step):
    said, after = converse(2, f"STEP {step}\n".encode())
    assert said.startswith("FAULT a STEP") and not after
