import runpy
import shlex
import shutil
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from drowsebench.bench.scoring.truth import ground_truth, levels
from drowsebench.scenarios import load_suite
from drowsebench.synth.simulation import simulate_sleepiness

TRAINED = [
    pytest.param(name, marks=pytest.mark.slow) for name in ("sklearn_detector", "torch_detector", "onnx_detector")
]


@pytest.mark.parametrize("name", ["lane_wander", *TRAINED])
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


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_the_workflow_of_the_example_project_passes_with_the_same_alarms(project, cli):
    workflow = (project / ".github/workflows/drowsebench.yml").read_text()
    command = next(line for line in workflow.splitlines() if "run: drowsebench" in line).partition("drowsebench")[2]
    done = cli(*shlex.split(command), "--exact", "--jobs", 1)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.results["summary"]["episodes"] >= 50


@pytest.mark.slow
def test_the_tests_of_the_example_project_pass(project):
    assert subprocess.run([sys.executable, "-m", "pytest", "-q"]).returncode == 0


@pytest.mark.parametrize("source", ["examples/ci/suite.toml", "docs/tutorial.md"])
def test_no_fixed_schedule_meets_the_limits(root, write, source):
    """The best one for recall knows these very drives, and warns where most are drowsy for each one that is alert."""
    text = (root / source).read_text().split("# suite.toml")[-1].partition("```")[0]
    suite, truths = load_suite(write("suite.toml", text)), []
    limits = {limit.metric: limit.value for limit in suite.limits}
    for scenario, driver in product(suite.scenarios, range(suite.drivers)):
        kss = levels(simulate_sleepiness(scenario, driver, suite.seed)[0])
        truths.append(ground_truth(kss, len(kss), suite.scoring))
    alert, drowsy = np.zeros((2, max(len(each.alert) for each in truths)))
    for each in truths:
        alert[: len(each.alert)] += each.alert
        drowsy[: len(each.drowsy)] += each.drowsy
    best_first = np.argsort(np.arctan2(alert, drowsy))
    share, recall = (np.cumsum(each[best_first]) / each.sum() for each in (alert, drowsy))
    assert 0.1 < np.interp(limits["alarm_share_of_alert_time"], share, recall) < limits["recall"]


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_the_pytest_fixture_passes_and_on_failure_names_the_drive_and_its_replay(project, write, cli):
    write(
        "test_strict.py",
        """
        from detector import Weaving

        def test_lenient(drowsebench):
            drowsebench("sudden-onset", Weaving, drivers=1, params={"on": 0, "off": 0}, require=["in_time_rate>=1"])

        def test_strict(drowsebench):
            drowsebench("sudden-onset", Weaving, drivers=1, params={"on": 9}, require=["in_time_rate>=1"])
        """,
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-q", "test_strict.py"], capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout
    assert "sudden-onset, driver 0: The episode at" in done.stdout
    replay = next(line for line in done.stdout.splitlines() if line.strip().startswith("drowsebench run"))
    assert "0% (0/1)" in cli(*shlex.split(replay)[1:]).stdout.partition("All drives")[2].splitlines()[0]
