"""Runs in several worlds. The detector warns on a noisy speedometer, so a world decides what it does."""

import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from drowsebench import bench
from drowsebench.bench.drives.targets import DriveOptions, plan
from drowsebench.bench.reports.formatting import remarks
from drowsebench.scenarios import InputError, World

pytestmark = pytest.mark.usefixtures("in_this_process")

DETECTOR = """
    import numpy as np
    from drowsebench.pipeline import Decision

    class Scripted:
        channels, window_s, step_s = ("speed",), 10, 10

        def __init__(self, quiet=(600, 900), noisy=(600, 900)):
            self.spans = {False: quiet, True: noisy}

        def update(self, block):
            start_s, end_s = self.spans[bool(np.abs(np.diff(block["speed"])).max() > 0.5)]
            return Decision(alarm=start_s <= block.time_s < end_s)
"""
NOISY = "instruments.speed = { noise = 1 }"
BOTH = ["central", "noisy.toml"]
NEVER, TOO_SOON = (0, 0), (100, 110)


@pytest.fixture(autouse=True)
def files(write):
    write("d.py", DETECTOR)
    write("noisy.toml", NOISY)
    write("s.toml", "duration = 1000\nsleepiness.kss = [[599, 3], [600, 8]]\ndriver.effect = 0\nrates.startle = 0")


def run(world=BOTH, quiet=(600, 900), noisy=(600, 900), **options):
    options = {"drivers": 2, "scoring": ["warm_up=0", "early=60"], "params": {"quiet": quiet, "noisy": noisy}} | options
    return bench.run("s.toml", "d.py:Scripted", world=world, **options)


def test_the_headline_takes_each_figure_from_its_worst_world_and_counts_each_driver_once():
    both = run(quiet=(100, 900), noisy=NEVER)
    central, noisy = (run(world, quiet=(100, 900), noisy=NEVER) for world in BOTH)
    assert both.worlds == central.worlds | noisy.worlds and len(both.drives) == 4
    assert central.summary["false_alarms"] > 0 == noisy.summary["false_alarms"] == noisy.summary["in_time"]
    for name, worst in [("in_time_rate", noisy), ("latency_median_s", noisy), ("false_alarms_per_hour", central)]:
        assert (both.summary[name], both.intervals.get(name)) == (worst.summary[name], worst.intervals.get(name))
    assert both.summary["episodes"] == 2 and both.baselines == central.baselines


def test_a_limit_must_hold_in_each_world_and_every_report_says_where_it_does_not():
    results = run(noisy=NEVER, require=["in_time_rate>=0.5", "s:detected>=1"], out="out")
    assert results.reasons == [
        "In the world noisy: The share of episodes warned in time is 0%. It must be at least 50%.",
        "In the world noisy: In s, the number of episodes with a warning is 0. It must be at least 1.",
    ]
    assert bench.load_results("out") == results
    assert all("0% to 100%" in Path("out", name).read_text() for name in ("summary.md", "report.html", "junit.xml"))
    cases = {case.get("name"): len(case) for case in ElementTree.parse("out/junit.xml").iter("testcase")}
    assert len(cases) == 8 and [name[:7] for name, failed in cases.items() if failed] == ["noisy: "] * 2


def test_a_gain_in_one_world_does_not_hide_a_loss_in_another(cli):
    run(quiet=NEVER, out="before")
    traded = run(noisy=NEVER, baseline="before")
    assert (traded.verdict, traded.comparison.outcome, traded.comparison.in_every_world) == ("fail", "mixed", False)
    assert traded.comparison.worlds == {"central": "better", "noisy": "worse"}
    assert {each.world for each in traded.comparison.worse_drives} == {"noisy"}
    run(BOTH[::-1], out="after")
    assert "Against the baseline: better in central; the same in noisy" in cli("compare", "before", "after").stdout
    run(quiet=NEVER, noisy=NEVER, out="silent")
    assert "Against the baseline: better in every world" in cli("compare", "silent", "after").stdout


def test_a_baseline_from_other_worlds_is_refused(write):
    run(out="both", drivers=1)
    run("noisy.toml", out="one", drivers=1)
    with pytest.raises(InputError, match="it was driven in central, noisy, and this run in central"):
        run((), baseline="both", drivers=1)
    write("noisy.toml", NOISY.replace("1", "1.1"))
    for world, baseline in [(BOTH, "both"), ("noisy.toml", "one")]:
        with pytest.raises(InputError, match="the world noisy has changed"):
            run(world, baseline=baseline, drivers=1)


def test_a_world_that_changes_nothing_says_so(write):
    run(write("empty.toml", ""), drivers=1, out="out")
    assert "the world empty changes no constant" in Path("out/summary.md").read_text()


def test_a_baseline_of_generator_1_opens_and_is_refused_with_the_step_to_take(root):
    path = root / "tests" / "released" / "results" / "direct.json"
    assert bench.load_results(path).worlds == {}
    with pytest.raises(InputError, match=r"generator version is 1, not .* run the baseline's detector again"):
        run(baseline=path)


def test_a_replay_drives_one_drive_in_its_own_world(cli):
    results = run(["all", "noisy.toml"], noisy=TOO_SOON, drivers=1, overrides=["sleepiness.waxing=0.1"])
    drive = results.drives[-1]
    assert cli(*shlex.split(results.run.replay_command(drive))[1:]).returncode == 0
    assert bench.load_results("out/replay").drives == [drive] and drive.alarms != results.drives[0].alarms
    assert run(["central", World(heart={"mayer_hz": 0.11})], drivers=1).run.replay == []


def test_resuming_ends_as_an_unbroken_run_unless_a_world_has_changed(write):
    def killed(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(noisy=TOO_SOON, out="out", progress=killed)
    write("noisy.toml", NOISY.replace("1", "1.1"))
    with pytest.raises(InputError, match="differs in its worlds"):
        run(noisy=TOO_SOON, out="out", resume=True)
    write("noisy.toml", NOISY)
    assert run(noisy=TOO_SOON, out="out", resume=True).drives == run(noisy=TOO_SOON).drives


def test_the_option_goes_before_a_scenario_and_a_scenario_before_its_suite(write):
    write("lab/own.toml", 'extends = "../s.toml"\nworld = "faint"')
    write("lab/suite.toml", 'world = "../noisy.toml"\nscenarios = ["../s.toml", "own.toml"]\ndrivers = 1')

    def worlds(**options):
        return [each.world_name for each in plan(DriveOptions(targets="lab/suite.toml", **options)).sources]

    assert worlds() == ["noisy", "faint"]
    assert worlds(world="strong") == worlds(overrides=["world=strong"]) == ["strong", "strong"]
    assert worlds(world="central", only="own") == ["central"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("generate s.toml --out g --world all", "this command takes one world"),
        ("view s.toml --world fain", "did you mean 'faint'"),
        ("search ring-gradual --detector fusion --world all", "takes one world"),
        ("run s.toml --detector fusion --world faint --set world=strong", "--set world would be lost"),
        ("run r.csv --detector fusion --world faint", "--world changes scenarios, and none is named"),
        ("run r.csv s.toml --detector fusion --world all", "a recording cannot be driven in several worlds"),
    ],
)
def test_a_world_is_never_silently_dropped(cli, write, words, message):
    write("r.csv", "time_s,speed\n0,30\n1,30\n")
    done = cli(*words.split())
    assert done.returncode == 2 and message in done.stderr


def test_an_export_keeps_its_world_and_calibration_asks_for_its_file():
    (folder,) = bench.generate("s.toml", "g", split="test", world="noisy.toml", overrides=["duration=30"])
    assert bench.read_recording(folder).origin.world == "noisy"
    with pytest.raises(InputError, match="generated in the world 'noisy'; give its file as --world"):
        bench.calibrate(folder, "people.toml")


def test_a_report_says_when_it_pools_worlds(write):
    write("t.toml", 'extends = "s.toml"\nworld = "noisy.toml"')
    pooled = bench.run(["s.toml", "t.toml"], "d.py:Scripted", drivers=1)
    assert not pooled.worlds and any("pool drives of the worlds central, noisy" in each for each in remarks(pooled))
    assert not any("pool" in each for each in remarks(run(drivers=1)))
