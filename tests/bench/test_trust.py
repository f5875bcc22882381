"""Ways in which a run could flatter without a word."""

import shlex
from pathlib import Path

import pytest

from drowsebench import bench
from drowsebench.scenarios import InputError

pytestmark = pytest.mark.usefixtures("in_this_process")

DETECTORS = """
import os

class After:
    channels, step_s = ("speed",), 60
    def __init__(self, at={"s": 600}): self.at = at
    def update(self, block):
        assert not os.path.exists("break") or block.time_s < 1300
        return block.time_s > self.at["s"]

class Silent(After):
    def update(self, block): pass

class Patient(After):
    window_s = 1800
"""


@pytest.fixture
def run(write):
    write("d.py", DETECTORS)
    write("a.toml", 'duration = "20min"\n[sleepiness]\nkss = [[600, 3], [600, 9]]')
    write("b.toml", 'extends = "a.toml"\nduration = "25min"')
    write("r.csv", "time_s,speed\n" + "".join(f"{n},{30 + n % 7 / 10}\n" for n in range(900)))
    return lambda targets, name, **more: bench.run(targets, f"d.py:{name}", **{"drivers": 1, "jobs": 1} | more)


def test_one_class_cannot_resume_the_run_of_another_in_the_same_file(run):
    Path("break").touch()
    assert run(["a.toml", "b.toml"], "After", out="out").verdict == "error"
    with pytest.raises(InputError, match="detector"):
        run(["a.toml", "b.toml"], "Silent", out="out", resume=True)


@pytest.mark.parametrize("detector", ["d.py:Silent", "d.py:Patient", "steering"])
def test_a_detector_that_never_gets_to_decide_meets_no_limit_on_false_alarms(run, detector):
    options = {"overrides": ["duration=55"], "scoring": ["warm_up=0"], "require": ["false_alarms<=0"]}
    assert bench.run("a.toml", detector, drivers=1, jobs=1, **options).verdict == "fail"


def test_other_targets_cannot_dilute_a_limit_and_only_keeps_its_scenarios(run, write):
    write("s.toml", 'scenarios = ["a.toml"]\n[limits]\nrecall = ">=0"\na.in_time = ">=5"')
    with pytest.raises(InputError, match="about its own drives"):
        run(["s.toml", "b.toml"], "After")
    assert [(each.name, each.passed) for each in run("s.toml", "After", only="a").checks] == [("a:in_time>=5", False)]


def test_a_baseline_covers_an_unrated_recording_and_its_faults(run, write):
    run(["a.toml", "r.csv"], "After", out="old")
    results = run(["a.toml", "r.csv"], "After", params={"at": {"s": 660}}, baseline="old", tolerances=["delay_s=99"])
    assert results.reasons == ["The alarms changed in 1 of 1 drives."]
    replay = results.run.replay_command(results.drives[0])
    assert 'at={"s" = 660}' in shlex.split(replay)

    write("f.toml", '[[faults]]\nat = 60\nkind = "unplug"\nduration = 60')
    run("r.csv", "After", faults="f.toml", out="faulty")
    with pytest.raises(InputError, match="has changed"):
        run("r.csv", "After", baseline="faulty")


def test_the_summary_tells_of_eased_rules_and_a_refused_run_disowns_it(run, cli):
    run("a.toml", "Silent", scoring=["in_time=9min"], overrides=["driver.effect=2"], out="out")
    summary = Path("out/summary.md").read_text().replace("\\", "")
    assert all(words in summary for words in ("in_time = 540", "driver.effect=2", "never gave a decision"))
    done = cli("run", "a.toml", "--detector", "nobody")
    assert done.returncode == 2 and "are those of an earlier run" in done.stderr


def test_ratings_from_zero_are_refused_when_the_files_start_apart(write):
    for name, column, start_s in (("a", "speed", 0), ("b", "lane_offset", 400)):
        rows = "".join(f"{1_700_000_000 + start_s + n},{1 + n % 7 / 10}\n" for n in range(900))
        write(f"{name}.csv", f"time_s,{column}\n{rows}")
    write("k.csv", "time_s,kss\n0,3\n500,9\n")
    with pytest.raises(InputError, match="start 400 s apart"):
        bench.read_recording("a.csv+b.csv+k.csv")


def test_what_a_folder_holds_besides_recordings_is_named(run, write):
    write("study/p01.csv", Path("r.csv").read_text()), write("study/p02/drive.csv", ""), write("study/p03.xls", "")
    assert "as no recordings: p02, p03.xls" in bench.read_recording("study").notices[-1]


def test_generate_keeps_an_edited_drive(run):
    (folder,) = bench.generate("r.csv", "drives", jobs=1)
    edited = (folder / "vehicle.csv").read_text().replace("30.0", "31.0")
    (folder / "vehicle.csv").write_text(edited)
    with pytest.raises(InputError, match="was edited"):
        bench.generate("r.csv", "drives", jobs=1)
    assert (folder / "vehicle.csv").read_text() == edited
