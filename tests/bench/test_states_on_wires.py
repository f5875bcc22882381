"""Eye closures, from a camera's frames to the states in the results."""

import os
import shutil

import numpy as np
import pytest

from drowsebench.bench import run
from drowsebench.bench.scoring.parity import compare_responses
from drowsebench.bench.subjects import SubjectOptions, choose_subject
from drowsebench.hil.session import real_time
from drowsebench.pipeline import Signal
from drowsebench.pipeline.detector import STATES
from drowsebench.pipeline.stepping import Response
from drowsebench.synth import Drive

STOPWATCH = """
from drowsebench.pipeline import Decision

class Stopwatch:
    channels, step_s, window_s = ("eyelid", "eye_quality"), 0.1, 0.1
    shut_steps = 0

    def update(self, block):
        self.shut_steps = self.shut_steps + 1 if (block["eyelid"] < 0.2).all() else 0
        state = "sleep" if self.shut_steps >= 30 else "microsleep" if self.shut_steps >= 10 else None
        return Decision(state is not None, state=state)
"""


def shut_from_1_to_5_s():
    eyelid = np.where((np.arange(360) >= 60) & (np.arange(360) < 300), 0.03, 1.04)
    return Drive("closure", {"eyelid": Signal(eyelid, 60), "eye_quality": Signal(np.full(360, 0.9), 60)})


def changes(**options):
    response, _ = choose_subject(SubjectOptions(timeout_s=120, **options)).respond(shut_from_1_to_5_s())
    at = np.flatnonzero(np.diff(response.depth, prepend=0))
    assert response.depth[at].tolist() == [1, 2, 0]
    return response.time_s[at]


def test_in_lockstep_states_come_when_they_do_directly(write):
    stopwatch = f"{write('it.py', STOPWATCH)}:Stopwatch"
    assert changes(detector=stopwatch, via="hil").tolist() == changes(detector=stopwatch).tolist() == [2, 4, 5.1]


@pytest.mark.slow
def test_in_real_time_a_state_comes_no_sooner_than_its_last_sample(write, monkeypatch):
    monkeypatch.setattr(real_time, "moment_s", lambda time_scale: 600)  # the bench may be as late as it likes
    stopwatch = f"{write('it.py', STOPWATCH)}:Stopwatch"
    assert (changes(detector=stopwatch, via="hil", clock="realtime") >= np.array([2, 4, 5.1]) - 1 / 60).all()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")
def test_the_example_on_can_names_its_states(root, tmp_path):
    shutil.copytree(root / "examples/can", tmp_path, dirs_exist_ok=True)
    assert (changes(unit=tmp_path / "camera.toml") >= np.array([2, 4, 5]) - 1 / 50).all()


@pytest.mark.parametrize(
    ("time_s", "depth", "agrees"),
    [
        ([5.1, 7.1], [1, 0], True),
        ([5.2, 7], [1, 0], False),
        ([5, 7.2], [1, 0], False),
        ([5, 7], [2, 0], False),
        ([5, 7, 50, 50.001], [1, 0, 1, 0], False),
        ([5, 7], None, False),
    ],
)
def test_parity_needs_every_naming_within_a_step(time_s, depth, agrees):
    def response(time_s, depth):
        quiet, unscored = np.zeros(len(time_s), bool), np.full(len(time_s), np.nan)
        return Response(np.array(time_s, float), quiet, unscored, depth=depth and np.array(depth, np.int8))

    parity = compare_responses(response(time_s, depth), response([5, 7], [1, 0]), 3600, against="it", step_s=0.1)
    assert all(check.passed for check in parity.checks()) == agrees
    assert bool(parity.partings) != agrees


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_eyes_passes_ncap_on_wires_as_it_does_directly_and_fails_when_half_a_second_slow(root):
    def figures(results):
        return {name: value for name, value in results.summary.items() if name.startswith(STATES)}

    direct, wired = (run("ncap", "eyes", drivers=1, jobs=1, via=via) for via in ("direct", "hil"))
    assert (direct.verdict, wired.verdict) == ("pass", "pass")
    assert figures(wired) == pytest.approx(figures(direct)) and figures(wired)["unresponsive_detected"] > 3
    slow = run("ncap", f"{root}/tests/planted/slow_eyes.py:SlowEyes", drivers=1, jobs=1, via="hil")
    assert slow.verdict == "fail"
    assert slow.summary["sleep_latency_median_s"] > wired.summary["sleep_latency_median_s"] + 0.45
