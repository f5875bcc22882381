import runpy
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.scenarios import load_suite

# Drives of the example project that take another path when the steering loop's inputs change in their last digit,
# as they do from one processor to another.
SWAYED_BY_ROUNDING = {("sudden-onset", 6), ("sudden-onset", 17), ("sudden-onset", 23), ("bus-gradual", 21)}


@pytest.mark.parametrize("name", ["lane_wander", "sklearn_detector", "torch_detector"])
def test_an_example_runs_as_its_docstring_says_and_has_learnt_something(root, cli, monkeypatch, name):
    shutil.copytree(root / "examples", "examples")
    for line in (root / "examples" / f"{name}.py").read_text().split('"""')[1].strip().splitlines()[2:]:
        program, *words = shlex.split(line)
        if program == "python":
            monkeypatch.setattr(sys, "argv", words)
            runpy.run_path(words[0], run_name="__main__")
        else:
            done = cli(*words, "--only", "ring-gradual", "--drivers", 3, "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert done.results["summary"]["auc"] > 0.7


@pytest.fixture
def project(root, write, tmp_path):
    shutil.copytree(root / "examples" / "ci", tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.mark.usefixtures("in_this_process")
def test_the_workflow_of_the_example_project_passes_and_its_baseline_is_current(project, cli):
    workflow = (project / ".github/workflows/drowsebench.yml").read_text()
    command = next(line for line in workflow.splitlines() if "run: drowsebench" in line).partition("drowsebench")[2]
    done = cli(*shlex.split(command), "--jobs", 1)
    assert done.returncode == 0, done.stdout + done.stderr
    then, now = (bench.load_results(project / path).drives for path in ("baseline.json", "out/results.json"))
    changed = {(old.scenario, old.driver) for old, new in zip(then, now, strict=True) if old.alarms != new.alarms}
    assert changed <= SWAYED_BY_ROUNDING


def test_no_fixed_schedule_meets_the_limits_of_the_example_project(root):
    """The best one for recall spends all the alarm time that the alert hour allows on the drowsiest seconds."""
    results = bench.load_results(root / "examples/ci/baseline.json")
    limits = {limit.metric: limit.value for limit in load_suite(root / "examples/ci/suite.toml").limits}
    drowsy = np.zeros(3600)
    for drive in (each for each in results.drives if each.scenario == "sudden-onset"):
        (episode,) = drive.tally.episodes
        drowsy[int(episode.onset_s) : int(episode.end_s)] += 1
    allowed_s = int(limits["alarm_share_of_alert_time"] * 3300)
    assert 0.3 < np.sort(drowsy)[-allowed_s:].sum() / drowsy.sum() < limits["recall"]
    assert results.summary["episodes"] >= 50


def test_the_pytest_fixture_passes_and_on_failure_names_the_drive_and_its_replay(project, write, cli):
    write(
        "test_strict.py",
        """
        from detector import Weaving

        def test_strict(drowsebench):
            drowsebench("sudden-onset", Weaving, drivers=1, params={"on": 9}, require=["in_time_rate>=1"])
        """,
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-k", "strict or sudden"], capture_output=True, text=True
    )
    assert "1 failed, 1 passed" in done.stdout
    assert "sudden-onset, driver 0: onset at" in done.stdout
    replay = next(line for line in done.stdout.splitlines() if line.strip().startswith("drowsebench run"))
    assert "0% (0/1)" in cli(*shlex.split(replay)[1:]).stdout.partition("All drives")[2].splitlines()[0]
