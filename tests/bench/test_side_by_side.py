"""A variant side by side has the run that it would have had alone."""

import shlex
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.drives import generated
from drowsebench.bench.runs import side_by_side
from drowsebench.bench.runs.spec import RunSpec
from drowsebench.bench.runs.variants import parse_sweeps, variants
from drowsebench.pipeline import DetectorInputError, load_detector
from drowsebench.pipeline.models.alarm import Alarm
from drowsebench.pipeline.models.model import AlarmRule
from drowsebench.scenarios import InputError

TIMER = """
import os
class Timer:
    channels, step_s = ("speed",), 60
    def __init__(self, at_s=650):
        self.at_s = at_s
    def update(self, block):
        if block.time_s == 60:
            with open("drives.log", "a") as log:
                print(self.at_s, file=log)
        assert not (os.path.exists(f"break-{self.at_s}") and block.time_s > 1200)
        return block.time_s > self.at_s
"""
# On import it changes a library and a neighbour, as the other copy of it does; and it spoils the samples that it gets.
MEDDLER = """
import random
import numpy as np
import helper
np.meddled = getattr(np, "meddled", 0) + 1
class Det:
    channels, step_s = ("steering",), 30
    def update(self, block):
        level = float(np.std(block["steering"])) * np.meddled + random.random()
        block["steering"][:] = 0
        return level > helper.LIMIT
"""
SWEEP = ("--detector", "timer.py:Timer", "--sweep", "at_s=650,1000", "--drivers", "1", "--jobs", "1")


@pytest.fixture(autouse=True)
def files(write):
    write("a.toml", 'duration = "20min"\n[sleepiness]\nkss = [[600, 3], [600, 9]]')
    write("b.toml", 'extends = "a.toml"\nduration = "25min"')
    write("timer.py", TIMER)


def labels(detectors, **sweep):
    return list(variants(RunSpec(), detectors, [], sweep))


def comparable(results):
    return results.model_dump(exclude={"cpu_ms_per_step"})


@pytest.mark.slow
def test_each_variant_has_the_results_of_running_it_alone(write):
    for folder, limit in (("a", 2.0), ("b", 1.5)):
        write(f"{folder}/det.py", MEDDLER)
        write(f"{folder}/helper.py", f"LIMIT = {limit}")
    write("dies.py", "import os\nos._exit(9)")
    write("faults.toml", '[[faults]]\nkind = "dropout"\nchannel = "eda"\nat = 300\nduration = 60')
    detectors = ["a/det.py:Det", "dies.py:Dies", "physio", "b/det.py:Det", "steering"]
    options = {"drivers": 1, "jobs": 1, "faults": "faults.toml", "world": ["central", "faint"], "require": "recall>0.5"}
    found = bench.side_by_side("a.toml", detectors, out="out", **options)
    assert list(found.results) == ["a-det.py-Det", "Dies", "physio", "b-det.py-Det", "steering"]
    for detector, (label, results) in zip(detectors, found.results.items(), strict=True):
        assert (results.verdict == "error") == (label == "Dies")
        assert bench.load_results(f"out/{label}") == results
        if label != "Dies":
            assert comparable(results) == comparable(bench.run("a.toml", detector, **options))
    assert found.results["a-det.py-Det"].drives[0].alarms != found.results["b-det.py-Det"].drives[0].alarms
    assert found.exit_status == 3


@pytest.mark.usefixtures("in_this_process")
def test_each_drive_is_generated_once_in_batches(monkeypatch):
    made, simulate = [], generated.simulate
    monkeypatch.setattr(generated, "simulate", lambda *given, **more: made.append(0) or simulate(*given, **more))
    monkeypatch.setattr(side_by_side, "STORED_S", 2000)
    found = bench.side_by_side(["a.toml", "b.toml"], "timer.py:Timer", sweep={"at_s": np.array([650, 1000])}, drivers=1)
    assert len(made) == 2
    assert Path("drives.log").read_text().split() == ["650", "1000", "650", "1000"]
    assert [each.drives[1].alarms for each in found.results.values()] == [[(660, 1500)], [(1020, 1500)]]


@pytest.mark.usefixtures("in_this_process")
def test_a_sweep_has_a_verdict_and_a_replay_command_for_each_value_and_no_stale_results(cli):
    assert cli("run", "a.toml", "--detector", "timer.py:Timer", "--drivers", "1").results
    done = cli("run", "a.toml", *SWEEP, "--require", "in_time_rate>=1")
    assert (done.returncode, done.results) == (1, None)
    assert "FAIL: Timer_at_s=1000:" in done.stdout
    assert "FAIL: Timer_at_s=650:" not in done.stdout
    suites = {each.get("name"): each.get("failures") for each in ElementTree.parse("out/junit.xml").getroot()}
    assert suites == {"Timer_at_s=650": "0", "Timer_at_s=1000": "1"}
    assert sorted(path.name for path in Path("out").iterdir()) == [
        *sorted(suites),
        "junit.xml",
        "report.html",
        "summary.md",
    ]
    assert not list(Path("out").rglob("unfinished"))
    late = bench.load_results("out/Timer_at_s=1000")
    cli(*shlex.split(late.run.replay_command(late.drives[0]))[1:])
    assert bench.load_results("out/replay").drives == late.drives


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_resume_drives_only_what_broke_and_each_variant_meets_its_own_baseline(cli, write):
    fault = write("break-1000", "")
    assert cli("run", "a.toml", "b.toml", *SWEEP).returncode == 3
    assert bench.load_results("out/Timer_at_s=650").verdict == "pass"
    fault.unlink()
    Path("drives.log").unlink()
    assert cli("run", "a.toml", "b.toml", *SWEEP, "--resume").returncode == 0
    assert Path("drives.log").read_text().split() == ["1000"]
    assert not Path("out/unfinished").exists()

    assert cli("run", "a.toml", "b.toml", *SWEEP, "--baseline", "out", "--exact", "--out", "next").returncode == 0
    one = ("--baseline", "out/Timer_at_s=650", "--exact")
    assert cli("run", "a.toml", "b.toml", *SWEEP, *one, "--out", "next").returncode == 1
    assert "overwrite its own baseline" in cli("run", "a.toml", "b.toml", *SWEEP, *one).stderr


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_a_killed_run_leaves_no_earlier_results_that_pass_for_its_own():
    def killed(done, total):
        if done:
            raise KeyboardInterrupt

    options = {"sweep": {"at_s": [650, 1000]}, "drivers": 1, "out": "out"}
    bench.side_by_side("a.toml", "timer.py:Timer", **options)
    with pytest.raises(KeyboardInterrupt):
        bench.side_by_side("a.toml", "timer.py:Timer", progress=killed, **options)
    with pytest.raises(InputError, match="from an earlier run"):
        bench.load_results("out/Timer_at_s=1000")


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_compare_takes_any_number_of_runs(cli):
    for out, at_s in (("x/run", 650), ("y/run", 650), ("late", 1150)):
        bench.run("a.toml", "timer.py:Timer", params={"at_s": at_s}, drivers=1, out=out)
    assert cli("compare", "x/run", "y/run", "x/run").returncode == 0
    done = cli("compare", "x/run", "y/run", "late", "--out", "page")
    assert done.returncode == 1
    assert "PASS: y/run against x/run: same" in done.stdout
    assert "FAIL: late against x/run: worse" in done.stdout
    assert "../late/report.html" in Path("page/report.html").read_text()
    assert "holds a run" in cli("compare", "x/run", "late", "--out", "y/run").stderr
    Path("break-650").touch()
    for out, at_s in (("broke", 650), ("whole", 700)):
        bench.run("b.toml", "timer.py:Timer", params={"at_s": at_s}, drivers=1, out=out)
    assert cli("compare", "broke", "whole").returncode == 2
    assert cli("compare", "broke", "whole", "--out", "ranked").returncode == 3
    assert Path("ranked/report.html").exists()
    assert cli("compare", "x/run", "late", "whole", "--out", "page").returncode == 2


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_the_page_of_a_comparison_has_its_verdicts_and_no_earlier_ones(cli):
    one = {"targets": "a.toml", "detector": "timer.py:Timer", "drivers": 1}
    bench.run(**one, out="early")
    assert bench.run(**one, params={"at_s": 1150}, baseline="early", out="judged").verdict == "fail"
    assert bench.run(**one, params={"at_s": 1150}, out="late").verdict == "pass"

    done = cli("compare", "early", "early", "late", "--out", "page")
    assert done.returncode == 1 and "FAIL: late: " in done.stdout
    assert "check fails for late" in Path("page/summary.md").read_text()
    done = cli("compare", "late", "judged", "early", "--out", "page")
    assert done.returncode == 0 and "FAIL" not in done.stdout
    assert "fails" not in Path("page/summary.md").read_text()

    assert cli("compare", "early", "late", "--tolerance", "bad", "--out", "refused").returncode == 2
    assert not Path("refused").exists()
    cli("run", "a.toml", *SWEEP, "--out", "sweep")
    assert "holds a run" in cli("compare", "early", "late", "--out", "sweep").stderr


def test_labels_are_harmless_and_distinct_on_any_disk():
    assert labels(["fusion", "models/mine.json", "lab/det.py:Eyes"]) == ["fusion", "mine", "Eyes"]
    assert labels(["fusion"], threshold=[-0.1, 0]) == ["fusion_threshold=-0.1", "fusion_threshold=0"]
    awkward = ["a/det.py:D", "A/det.py:D", "a-det.py:D", "unfinished.json", "NUL.json", "report.html.json", "眠.json"]
    found = labels([*awkward, "...json", lambda: 1, lambda: 2]) + labels(["x"], file=["../../etc", "A", "a", "b" * 300])
    assert len({label.lower() for label in found}) == len(found) == 14
    for label in found:
        assert label == Path(label).name == label.strip(".")
        assert label.isascii()
        assert len(label) < 100
        assert label.lower() not in ("unfinished", "nul", "report.html")
    assert labels(awkward[::-1]) == labels(awkward)[::-1]


def test_swept_values_are_read_as_parameters_are():
    sweeps = parse_sweeps(["a=0.1, 2", "b=fast,slow", "c=[1,2],[3]", 'd="x,y",true'])
    assert sweeps == {"a": [0.1, 2], "b": ["fast", "slow"], "c": [[1, 2], [3]], "d": ["x,y", True]}


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--sweep threshold", "allowed: NAME=V1,V2"),
        ("--sweep threshold=0,,1", "allowed: NAME=V1,V2"),
        ("--sweep threshold=0.1", "two or more values"),
        ("--sweep threshold=0.1,0.10", "each once"),
        ("--sweep threshold=0,0.1 --param threshold=0", "--param sets that too"),
        ("--sweep a=1,2,3,4,5,6,7,8 --sweep b=1,2,3,4,5,6,7", "got 56; allowed: 2 to 50"),
        ("--sweep threshold=0,7", "That was the variant steering_threshold=7"),
        ("--sweep limit=0,1", "what it takes, by --param name=value: threshold"),
        ("--unit a --unit b", "takes the place of --detector"),
    ],
)
def test_what_makes_no_sense_is_refused_before_any_drive(cli, words, complaint):
    done = cli("run", "a.toml", "--detector", "steering", *words.split())
    assert done.returncode == 2
    assert complaint in done.stderr
    assert not Path("out").exists()


def test_the_hysteresis_follows_the_threshold():
    scores = np.array([0.1, 0.25, 0.15, 0.05, 0.15, 0.25])
    alarm, score = Alarm(AlarmRule(smoothing_s=6, hysteresis=0.1), 6.0, 0.2).push(scores + 0.5, np.full(6, 0.5))
    assert alarm.tolist() == [False, True, True, False, False, True]
    assert score == pytest.approx(scores)


@pytest.mark.usefixtures("in_this_process")
def test_a_threshold_of_zero_is_the_models_own_and_a_lower_one_warns_more():
    found = bench.side_by_side("a.toml", "steering", sweep={"threshold": [-0.3, 0, 0.9]}, drivers=1)
    low, own, high = (each.drives[0] for each in found.results.values())
    assert own == bench.run("a.toml", "steering", drivers=1).drives[0]
    assert np.diff(low.alarms).sum() > np.diff(own.alarms).sum()
    assert high.alarms == []


@pytest.mark.parametrize("threshold", [1, -1, float("nan"), "high", True, [0.1]])
def test_a_threshold_that_is_no_score_is_refused(threshold):
    with pytest.raises(DetectorInputError, match="between -1 and 1"):
        load_detector("steering", {"threshold": threshold})()
