"""model.c as a library and as FMUs, beside the same model in Python."""

import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.subjects.compiled import load_any_detector
from drowsebench.pipeline import DetectorInputError, Signal
from drowsebench.pipeline.detector import closed_after
from drowsebench.pipeline.stepping import respond

KINDS = pytest.mark.parametrize("version", [0, 2, 3], ids=["library", "FMI 2", "FMI 3"])
TWIN = """
import math
from drowsebench.pipeline import Decision

class Twin:
    channels, step_s = ("steering", "speed", "lane_offset"), 0.02

    def __init__(self, limit):
        self.limit, self.mean, self.offsets = limit, 0.0, []

    def update(self, block):
        self.offsets = [*self.offsets, *block["lane_offset"]][-3:]
        if len(self.offsets) < 3:
            return None
        self.mean += 0.01 * (abs(math.radians(block["steering"][-1])) * block["speed"][-1] * 3.6 - self.mean)
        score = self.mean + (self.offsets[0] + 2 * self.offsets[1] + 4 * self.offsets[2]) / 10
        return Decision(score > self.limit, score)
"""


@pytest.fixture
def signals():
    luck = np.random.default_rng(0)
    spans = {"steering": (-3, 3), "speed": (20, 30), "lane_offset": (-1, 1)}
    return {name: Signal(luck.uniform(*span, 600), 60) for name, span in spans.items()}


def answers(spec, signals, **params):
    usual = {} if spec.endswith("Twin") else {"Enable": True}
    with closed_after(load_any_detector(spec, usual | params)()) as detector:
        return respond(detector, signals)


def notices(spec, signals, **params):
    return " ".join(each.text for each in load_any_detector(spec, {"Enable": 1} | params)().notices(signals))


@KINDS
def test_compiled_code_answers_as_its_twin_and_is_closed_once(build, write, signals, version):
    write("twin.py", TWIN)
    ours, twin = (answers(spec, signals, limit=2.2) for spec in (build(version), "twin.py:Twin"))
    assert ours.time_s[:2].tolist() == [0.04, 0.06]  # the third sample is taken at 33 ms
    assert Path("closed.txt").read_text() == "499\n"
    assert ours.score == pytest.approx(twin.score, abs=1e-12)
    assert np.array_equal(ours.alarms(10), twin.alarms(10))
    assert 0.1 < ours.alarm.mean() < 0.9


def test_no_sample_reaches_a_step_that_ends_before_it_is_taken(build, signals):
    before = answers(build(2), signals)
    for signal in signals.values():
        signal.values[300:] += 1  # from 5 s on
    after = answers(build(2), signals)
    assert after.time_s[np.flatnonzero(after.score != before.score)[0]] == 5.02


@pytest.mark.parametrize(
    ("changes", "params", "factor"),
    [
        ({"In.SteeringAngle": "u1"}, {"u1": "steering"}, 1),
        ({'unit="rad"': ""}, {"In.SteeringAngle": "steering:rad"}, 1),
        ({'unit="rad"': "", "In.SteeringAngle": "SteeringWheelAngle_rad"}, {}, 1),
        ({'unit="rad"': "", "In.SteeringAngle": "steering_deg"}, {}, 180 / np.pi),
        ({'unit="km/h"': 'unit="m/s"'}, {}, 1 / 3.6),
        ({'unit="km/h"': 'unit="knot"'}, {}, 1 / 1.852),  # by its definition in the FMU
        ({}, {"In.VehicleSpeed": "speed:-0.1km/h"}, -10),
    ],
)
def test_an_input_gets_its_channel_in_its_own_unit(build, signals, changes, params, factor):
    signals["lane_offset"].values[:] = 0
    usual = answers(build(3), signals).score
    assert answers(build(3, changes), signals, **params).score == pytest.approx(factor * usual, rel=1e-5)


def test_an_input_called_lane_offset_gets_metres_but_one_called_speed_needs_its_unit(build, signals):
    in_metres = answers(build(3, {'unit="cm"': 'unit="m"'}), signals).score
    assert np.array_equal(answers(build(3, {'unit="cm"': ""}), signals).score, in_metres)
    with pytest.raises(DetectorInputError, match="speed: names no unit"):
        answers(build(3, {'unit="km/h"': "", "In.VehicleSpeed": "speed"}), signals)


def test_an_integer_input_is_rounded_and_stops_at_its_limit_with_a_notice(build, signals):
    line = 'name="In.VehicleSpeed" valueReference="1" causality="input" variability="discrete" unit="km/h" start="0"'
    spec = build(3, {f"<Float64 {line}></Float64>": f"<UInt8 {line}/>", "In.VehicleSpeed": "speed_kph"})
    signals["steering"].values[:], signals["lane_offset"].values[:] = np.degrees(100), 0
    with pytest.raises(DetectorInputError, match="speed_kph: is an integer, so its unit must be that of one count"):
        answers(spec, signals)
    for speed_mps, counts in ((24.9, 179), (100, 255)):
        signals["speed"].values[:] = speed_mps
        assert answers(spec, signals, speed_kph="speed:0.5km/h").score[0] == pytest.approx(counts)
        assert ("stopped at its limit" in notices(spec, signals, speed_kph="speed:0.5km/h")) == (counts == 255)


@pytest.mark.parametrize(
    ("source", "samples", "expected"),
    [
        ("indicator:off=0,left=1,right=2", [1, 0, -1], [1, 0, 2]),
        ("indicator:right", [1, 0, -1], [0, 0, 1]),
        ("assist", [1, 0, 1], [1, 0, 1]),
        ("assist:on=3, off=1", [1, 0, 1], [3, 1, 3]),
        ("lane_quality:%", [1, 0, 0.5], [100, 0, 50]),
    ],
)
def test_a_state_comes_in_the_codes_that_are_given(build, source, samples, expected):
    """With these constants the score is a 250th of the last element of lane_offset."""
    signals = {source.partition(":")[0]: Signal(np.repeat(samples, 60).astype(float), 60)}
    zeros = dict.fromkeys(("In.SteeringAngle", "In.VehicleSpeed", "lane_offset[1]", "lane_offset[2]"), 0)
    score = answers(build(2, {'unit="cm"': ""}), signals, **zeros, **{"lane_offset[3]": source}).score
    assert 250 * score[25::50] == pytest.approx(expected)


@pytest.mark.parametrize("version", [2, 3])
def test_the_elements_of_an_array_may_be_different_signals(build, signals, version):
    params = {"lane_offset[1]": 0, "lane_offset[2]": 500, "lane_offset[3]": "speed:m/s", "In.SteeringAngle": 0}
    score = answers(build(version), signals, **params, **{"In.VehicleSpeed": 0}).score
    assert score[:2] == pytest.approx(1 + 0.004 * signals["speed"].values[1:3])


def test_samples_that_an_input_misses_are_pointed_out(build, signals):
    said = notices(build(2), signals)
    assert "In.SteeringAngle gets 50 of the 60 samples" in said
    assert "lane_offset gets" not in said
    assert "lane_offset gets 30 of the 60" in notices(build(2), signals, step_s=0.1)


def test_a_lost_sample_is_nan_for_a_library_and_held_for_an_fmu_which_may_be_told(build, signals):
    signals["steering"].values[120:180] = np.nan
    assert np.isnan(answers(build(0), signals).score[-1])
    held = answers(build(2), signals, limit=-9, Enable="steering:valid")
    assert held.alarms(10).tolist() == [[0.04, 2.02], [3.02, 10]]
    assert "kept its last value" in notices(build(2), signals)
    assert "kept its last value" not in notices(build(2), signals, Enable="steering:valid")
    signals["steering"].values[120:180] = signals["steering"].values[119]
    assert np.array_equal(held.score, answers(build(2), signals).score)


def test_an_output_with_levels_is_an_alarm_only_from_the_level_that_is_given(build, signals):
    usual = answers(spec := build(3), signals, limit=2.2)
    assert np.array_equal(answers(spec, signals, limit=2.2, **{"Out.Level": "alarm>=2"}).alarm, usual.alarm)
    with pytest.raises(ValueError, match=r"Out\.Level is 2; allowed: 0 or 1"):
        answers(spec, signals, limit=2.2, **{"Out.Level": "alarm"})
    learning = answers(spec, signals, limit=2.2, **{"Out.Level": "ready==2"})
    assert learning.time_s[0] == usual.alarms(10)[0, 0]


@KINDS
def test_an_error_in_a_step_says_what_the_code_said_and_still_closes(build, signals, version):
    with pytest.raises(Exception, match="gave up at step 100" if version else "drowsebench_step returned 1"):
        answers(build(version), signals, mishap=3)
    assert Path("closed.txt").read_text() == "100\n"


@pytest.mark.parametrize(
    ("changes", "params", "message"),
    [
        ({"In.SteeringAngle": "u1"}, {}, 'like the input u1; give --param "u1=CHANNEL:UNIT"'),
        ({'unit="rad"': 'unit="furlong"'}, {}, "has the unit 'furlong'"),
        ({'unit="rad"': 'unit="rad/s"'}, {}, "has the unit 'rad/s'"),
        ({'unit="rad"': ""}, {}, "In.SteeringAngle: names no unit"),
        ({"In.SteeringAngle": "steering_deg"}, {}, "has the unit 'rad' and 'deg'"),
        ({'unit="rad"': "", "In.SteeringAngle": "Steering"}, {}, "Steering: names no unit"),
        ({'unit="rad"': "", "In.SteeringAngle": "LaneConfidence"}, {}, "LaneConfidence: names no unit"),
        ({'unit="rad"': "", "In.SteeringAngle": "TurnSignal"}, {}, "TurnSignal: names no codes"),
        ({}, {"In.SteeringAngle": "indicator:left=1,right=2"}, "got 'left=1,right=2'"),
        ({}, {"Enable": "indicator:off=0,left=1,right=2"}, "true or false"),
        ({"In.SteeringAngle": "Lead.Speed", '"rad"': '"m/s"'}, {}, "both Lead.Speed and In.VehicleSpeed"),
        ({"In.VehicleSpeed": "Lead.Speed"}, {"In.SteeringAngle": "speed:m/s"}, 'give --param "Lead.Speed='),
        ({"Out.Alarm": "LaneWarning"}, {}, "which output is the alarm"),
        ({'stepSize="0.02"': ""}, {}, "declares no step size"),
        ({"<CoSimulation": "<ModelExchange"}, {}, "export it for co-simulation"),
        ({"</ModelVariables>": ""}, {}, "cannot be read as an FMU"),
        ({}, {"step_s": 0.03}, "whole multiple of its fixed step"),
        ({}, {"limt": 1}, "did you mean 'limit'"),
        ({}, {"limit": "high"}, "allowed: a number"),
        ({}, {"mishap": 0.5}, "a whole number"),
        ({}, {"Enable": 2}, "true or false"),
        ({}, {"Enable": "indicator"}, "indicator:left or indicator:off"),
        ({}, {"Enable": "stearing"}, "did you mean 'steering'"),
        ({}, {"In.VehicleSpeed": "speed:rad"}, "got the unit 'rad'"),
        ({}, {"Out.Level": 2}, "allowed for an output"),
    ],
)
def test_what_cannot_be_connected_is_refused(build, signals, changes, params, message):
    with pytest.raises(DetectorInputError, match=message):
        answers(build(2, changes), signals, **params)


def test_a_file_that_cannot_run_here_is_refused(build, write, binary, signals):
    Path("other.so").write_bytes(binary(2))
    for spec, message in (
        (build(3, platform="x86_64-windows"), "it has binaries for: x86_64-windows"),
        ("other.so", "exports no drowsebench_describe"),
        (write("text.dll", "MZ").name, "cannot be loaded on this system"),
        (write("text.fmu", "PK").name, "cannot be read as an FMU"),
        ("absent.dylib", "no such detector file"),
    ):
        with pytest.raises(DetectorInputError, match=message):
            answers(spec, signals)


@pytest.fixture
def run(cli):
    def run(spec, *words):
        drives = "hil-drowsy", "--set", "duration=40s", "--drivers", 2, "--jobs", 1
        return cli("run", *drives, "--detector", spec, "--param", "Enable=true", "--param", "limit=2", *words)

    return run


@pytest.mark.slow
def test_a_drive_is_the_same_alone_and_behind_wires_and_the_file_is_in_the_hash(build, run):
    spec = build(3)
    both = run(spec, "--quantise").results
    assert Path("closed.txt").read_text() == "1999\n1999\n"
    wired = run(spec, "--via", "hil", "--driver", 1).results
    assert Path("closed.txt").read_text() == "1999\n" * 3
    assert both["drives"][1]["alarms"] == wired["drives"][0]["alarms"] != []
    assert "50 of the 60 samples" in str(wired["drives"][0]["diagnostics"]["notices"])
    assert wired["run"]["detector_hash"] == both["run"]["detector_hash"]
    changed = run(build(3, {'modelName="model"': 'modelName="other"'}), "--quantise", "--driver", 1).results
    assert changed["run"]["detector_hash"] != both["run"]["detector_hash"]


@pytest.mark.slow
@pytest.mark.parametrize(("version", "mishap", "cause"), [(2, 1, "Segmentation fault"), (0, 2, "hung")])
def test_a_crash_or_a_hang_is_an_error_of_its_drive_and_leaves_no_files(
    build, run, monkeypatch, version, mishap, cause
):
    (scratch := Path("scratch").absolute()).mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", None)
    done = run(build(version), "--param", f"mishap={mishap}", "--timeout", "2s" if cause == "hung" else "60s")
    assert (done.returncode, [drive["status"] for drive in done.results["drives"]]) == (3, ["error", "error"])
    assert cause in done.stderr
    assert not list(scratch.rglob("*.so"))


@pytest.mark.slow
def test_the_c_example_builds_as_its_comment_says_and_has_learnt_something(root, cli, needs):
    needs("cc")
    shutil.copytree(root / "examples", "examples")
    header, compiling, running = (
        shlex.split(line)[1:] for line in Path("examples/lane_wander.c").read_text().splitlines()[2:5]
    )
    Path(header[-1]).write_text(cli(*header[1:-2]).stdout)
    subprocess.run([*compiling, "-Wall", "-Wextra", "-Werror"], check=True)
    done = cli(*running[1:], "--only", "ring-gradual", "--drivers", 2, "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert done.results["summary"]["auc"] > 0.7


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_a_python_detector_is_closed_after_a_drive_that_it_broke(write, cli):
    code = """
        class Mine:
            channels, step_s, steps = ("speed",), 0.02, 0

            def update(self, block):
                self.steps += 1
                assert self.steps < 7

            def close(self):
                print(self.steps, file=open("closed.txt", "a"), flush=True)
        """
    write("mine.py", code)
    done = cli("run", "hil-drowsy", "--set", "duration=10s", "--drivers", 2, "--detector", "mine.py:Mine")
    assert (done.returncode, Path("closed.txt").read_text().split()) == (3, ["0", "7", "7"])  # first only to ask it
