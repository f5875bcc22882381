"""A run's options reach its record, its replay command and the command line, all from the one spec."""

import json
import shlex
from dataclasses import fields
from importlib import import_module
from importlib.metadata import version

import numpy as np
import pytest
import typer.main

from drowsebench import bench
from drowsebench.bench.cli.shell import app
from drowsebench.bench.drives.recordings import Reading
from drowsebench.bench.runs.replay import flag, replay_words
from drowsebench.bench.runs.spec import RunSpec
from drowsebench.pipeline import Decision
from drowsebench.scenarios import InputError, Scenario, Suite
from drowsebench.scenarios.files import assignments

pytestmark = pytest.mark.usefixtures("in_this_process")

SCENARIO = Scenario(name="x", duration=1200, sleepiness={"kss": [[600, 3], [600, 9]]})


def test_every_option_of_the_spec_is_on_the_command_line():
    flags = {each for option in typer.main.get_command(app).commands["run"].params for each in option.opts}
    names = {each.name for each in (*fields(RunSpec), *fields(Reading))} - {"targets", "reading"}
    assert {flag(name) for name in names} <= flags


def test_a_scenario_from_python_takes_overrides_and_the_results_hold_the_whole_spec(tmp_path):
    class Local:
        channels, step_s = ("speed",), 1

        def __init__(self, weights):
            self.weights = weights

        def update(self, block):
            return Decision(False, 1 - 1e-9 / block.time_s)

    options = {"overrides": ["duration=25min"], "quantise": True, "params": {"weights": np.zeros(3)}}
    results = bench.run(Suite(scenarios=[SCENARIO], drivers=1), Local, jobs=1, out=tmp_path, **options)
    spec = json.loads((tmp_path / "results.json").read_text())["run"]["spec"]
    assert set(spec) == {each.name for each in fields(RunSpec)}
    assert (results.drives[0].duration_s, spec["quantise"]) == (1500, True)
    assert Scenario(**spec["targets"][0]["scenarios"][0]) == SCENARIO
    assert results.summary["auc"] == 1  # in 32 bits all of these scores are the same
    with pytest.raises(InputError, match="nonsense"):
        bench.run(SCENARIO, "physio", overrides=["nonsense.key=1"])


def test_parameters_come_back_from_a_replay_command_as_they_were():
    params = {"text": 'a "b"\n', "number": "3", "table": {"a b": [1, 2.5, True]}, "far": float("inf")}
    words = shlex.split(shlex.join(replay_words(RunSpec(targets="smoke", detector="d.py:D", params=params), 0)))
    assert assignments((words[at + 1] for at, word in enumerate(words) if word == "--param"), "") == params


def test_a_class_in_a_package_is_replayed_by_its_module(write, monkeypatch):
    write("lab_kit/__init__.py", ""), write("lab_kit/det.py", "class Det: pass")
    monkeypatch.syspath_prepend(".")
    assert "lab_kit.det:Det" in replay_words(RunSpec(targets="smoke", detector=import_module("lab_kit.det").Det), 0)


def test_only_can_be_repeated(cli):
    words = ["--only", "sudden-onset", "--only", "drowsy-start", "--drivers", 1, "--jobs", 1]
    results = cli("run", "standard", "--detector", "steering", *words).results
    assert set(results["scenarios"]) == {"sudden-onset", "drowsy-start"}


def test_the_version(cli):
    assert cli("--version").stdout == f"drowsebench {version('drowsebench')}\n"
