"""Limits, and regressions planted in the shipped `fusion` detector."""

import json
import shlex
from pathlib import Path

import pytest

from drowsebench import bench
from drowsebench.bench.workers import Workers
from drowsebench.scenarios import InputError

FILES = {
    "suite.toml": 'scenarios = ["car.toml", "bus.toml", "alert.toml"]\ndrivers = 10\nworld = "strong"',
    "car.toml": 'duration = "22min"\nsleepiness.kss = [["11min", 3.5], ["14min", 9]]',
    "bus.toml": 'extends = "car.toml"\ntrack = "bus-track"',
    "alert.toml": 'duration = "20min"\nsleepiness.kss = [[0, 3], ["20min", 5]]',
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory, root):
    folder = tmp_path_factory.mktemp("planted")
    for name, text in FILES.items():
        (folder / name).write_text(text)

    def planted(harm, **options):
        detector = f"{root / 'tests/planted/regressions.py'}:Planted"
        with pytest.MonkeyPatch.context() as patch:  # as `in_this_process` does, which lasts for one test only
            patch.setattr(Workers, "map", lambda self, task, items: enumerate(map(task, items)))
            return bench.run(folder / "suite.toml", detector, params={"harm": harm}, out=folder / harm, **options)

    planted("none")
    planted.baseline = folder / "none"
    return planted


def failed(results):
    return [check.name.removesuffix(" against the baseline") for check in results.checks if not check.passed]


def test_an_unchanged_detector_passes_even_exactly(planted):
    results = planted("same", baseline=planted.baseline, exact=True)
    assert (results.verdict, results.comparison.outcome, results.comparison.worse_drives) == ("pass", "same", [])


def test_a_minute_slower_is_caught_and_its_replay_command_drives_that_one_drive(planted, cli):
    results = planted("slow", baseline=planted.baseline)
    assert "delay_s" in failed(results)
    worst = results.comparison.worse_drives[0]
    assert cli(*shlex.split(worst.replay)[1:]).returncode == 0
    (replayed,) = json.loads(Path("out/replay/results.json").read_text())["drives"]
    assert replayed == next(
        each
        for each in results.model_dump(mode="json")["drives"]
        if (each["scenario"], each["driver"]) == (worst.scenario, worst.driver)
    )

    slow = planted.baseline.with_name("slow")
    assert cli("compare", planted.baseline, slow).returncode == 1
    assert "baseline: better" in cli("compare", slow, planted.baseline).stdout
    lenient = ["--tolerance", "delay_s=2min", "--tolerance", "in_time_rate=30%"]
    assert cli("compare", planted.baseline, slow, *lenient).returncode == 0
    assert cli("compare", planted.baseline, slow, *lenient, "--exact").returncode == 1


def test_more_false_alarms_are_caught(planted):
    assert "false_alarms_per_hour" in failed(planted("jumpy", baseline=planted.baseline))


@pytest.mark.slow
def test_dead_channels_are_caught(planted):
    """A dead lane alone costs only one of these 20 episodes. benchmarks/sensitivity.py plants that in `standard`."""
    assert planted("dead vehicle", baseline=planted.baseline).verdict == "fail"


def test_a_fault_on_one_track_is_pinned_on_it(planted):
    results = planted("bus", baseline=planted.baseline)
    assert "in_time_rate in bus" in failed(results)
    assert {each.scenario for each in results.comparison.worse_drives} == {"bus"}


def edited(planted, tmp_path, edit):
    results = json.loads((planted.baseline / "results.json").read_text())
    edit(results)
    (tmp_path / "edited.json").write_text(json.dumps(results))
    return tmp_path / "edited.json"


def test_silence_for_one_driver_in_ten_is_caught(planted, tmp_path):
    drives = bench.load_results(planted.baseline).drives
    victim = next(n for n in range(10) if sum(each.metrics["in_time"] for each in drives if each.driver == n) == 2)

    def silence(results):
        for drive in (each for each in results["drives"] if each["driver"] == victim):
            drive["alarms"], drive["metrics"]["in_time"] = [], 0
            for episode in drive["tally"]["episodes"]:
                episode.update(latency_s=None, in_time=False)

    results = bench.compare(planted.baseline, edited(planted, tmp_path, silence))
    assert failed(results) == ["in_time_rate", "no driver lost"]
    assert {each.driver for each in results.comparison.worse_drives} == {victim}
    assert "Chance could explain that" in results.reasons[0]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda results: results["run"].update(seed=5), "its seed is 5, not 0"),
        (lambda results: results["run"]["versions"].update(generator="0"), "generator version is 0"),
        (lambda results: results["run"]["scoring"].update(in_time=60), "scoring rule in_time"),
        (lambda results: results["drives"][0].update(hash="0"), "car has changed"),
        (lambda results: results["drives"].pop(), "has no alert, driver 9"),
        (lambda results: results["drives"][0].update(status="error"), "car, driver 0, in strong broke"),
        (lambda results: results.update(format=2, drives=None), "format: got 2.*upgrade"),
        (lambda results: results["drives"][0]["metrics"].pop("in_time"), "damaged"),
        (lambda results: results.clear(), "damaged"),
    ],
)
def test_a_baseline_from_other_drives_or_a_damaged_one_is_refused(planted, tmp_path, edit, words):
    with pytest.raises(InputError, match=f"edited.json.*{words}"):
        planted("same", baseline=edited(planted, tmp_path, edit))


def test_a_run_does_not_overwrite_its_own_baseline(planted):
    with pytest.raises(InputError, match="own baseline"):
        planted("none", baseline=planted.baseline / "results.json")


@pytest.mark.usefixtures("in_this_process")
def test_limits_overall_by_scenario_and_on_an_undefined_metric(cli, write):
    write("always.py", "class Always:\n  channels, step_s = ['speed'], 60\n  def update(self, block): return True")
    write("suite.toml", 'scenarios = ["sudden-onset", "ring-alert"]\ndrivers = 1\n[limits]\nin_time_rate = ">=100%"')
    words = ["run", "suite.toml", "--detector", "always.py:Always", "--jobs", 1]
    assert cli(*words, "--require", "ring-alert:false_alarms==11").returncode == 0
    done = cli(*words, "--require", "false_alarms_per_hour<=1", "--require", "ring-alert: recall >= 0")
    assert (done.returncode, [check["passed"] for check in done.results["checks"]]) == (1, [True, False, False])
    assert "In ring-alert, the recall is undefined, as there was no episode" in done.stdout
    assert 'failures="2"' in Path("out/junit.xml").read_text()
