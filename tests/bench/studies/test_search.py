import shlex
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.studies.search import findings
from drowsebench.bench.studies.search.parameters import parameter
from drowsebench.bench.studies.search.space import Space
from drowsebench.scenarios import InputError, Scenario, load_scenario
from drowsebench.scenarios.faults import KINDS


@pytest.fixture
def files(root):
    return root / "tests/planted/ranges.toml", f"{root / 'tests/planted/blind_spot.py'}:Blind"


@pytest.mark.usefixtures("in_this_process")
def test_a_short_search_writes_failures_that_fail_again(files, cli, write):
    write("mute.py", "class Mute:\n  channels, step_s = ['speed'], 60\n  def update(self, block): return False")
    assert cli("search", files[0], "--detector", "mute.py:Mute", "--drives", 4, "--jobs", 1).returncode == 0
    summary = cli("run", "out/search/failures.toml", "--detector", "mute.py:Mute", "--jobs", 1).results["summary"]
    assert summary["episodes"] >= 1 and summary["in_time"] == 0


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
def test_failures_are_written_as_a_suite_that_fails_again_and_the_right_parameters_matter(files, cli, open_page):
    done = cli("search", files[0], "--detector", files[1], "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert len(Path("out/search/failure-1.toml").read_text().splitlines()) < 25
    assert Path("out/search/search.png").stat().st_size > 10_000
    lines = done.stdout.partition("What matters")[2].splitlines()
    shares = dict(line.split()[-2:] for line in lines if "driver." in line)
    assert list(shares)[-1] == "driver.report_bias" and int(shares["driver.report_bias"][:-1]) < 3
    page = open_page(Path("out/search/search.html"), width=390)
    assert len(page.all("figure.chart .plot[tabindex] svg")) == 3 and page.width <= 390
    _, *again = shlex.split(page.texts(".command code")[0])
    assert cli(*again, "--jobs", 1).returncode == 0
    summary = bench.load_results("out/replay").summary
    assert summary["episodes"] >= 1 and summary["in_time"] == 0


def test_importances_are_the_shares_of_variance_that_were_planted(files):
    space = Space.of(load_scenario(files[0]), all_traits=False)
    first, second, third = space.draws
    points = [dict(zip(space.draws, row, strict=True)) for row in np.random.default_rng(0).random((200, 3))]
    attempts = [SimpleNamespace(quantiles=point, harm=2 * point[first] + point[second]) for point in points]
    found = findings.importances(SimpleNamespace(space=space, attempts=attempts))
    assert found == pytest.approx({first: 4 / 5, second: 1 / 5, third: 0}, abs=0.06)
    too_few = findings.importances(SimpleNamespace(space=space, attempts=attempts[:7]))
    assert too_few == {first: 0, second: 0, third: 0}


@pytest.mark.slow
def test_the_search_repeats_by_seed_with_any_number_of_workers(files):
    one, two = (bench.search(*files, drives=20, seed=3, jobs=jobs).attempts for jobs in (1, 2))
    assert [(each.values, each.harm) for each in one] == [(each.values, each.harm) for each in two]


@pytest.mark.usefixtures("in_this_process")
def test_false_alarms_are_sought_too(write):
    write(
        "fast.py",
        "class Fast:\n  channels, step_s = ['speed'], 60\n  def update(self, b): return bool(b['speed'][0] > 32.5)",
    )
    scenario = load_scenario("ring-alert", ["duration=10min", "driver.pace={ uniform = [0, 1] }"])
    found = bench.search(scenario, "fast.py:Fast", "false-alarms", drives=32, jobs=1)
    assert mean(each.values["driver.pace"] for each in found.attempts if each.failure) > 0.7
    assert next(iter(findings.importances(found))) == "driver.pace"
    with pytest.raises(InputError, match="no drive had an episode"):
        bench.search(scenario, "fast.py:Fast", drives=2, jobs=1)


def test_every_range_that_a_scenario_can_have_is_named_in_words():
    def between(low, high):
        return {"uniform": [low, high]}

    share, time = between(0.5, 0.9), between(60, 120)
    lane = dict.fromkeys(("rate_hz", "noise", "resolution", "bias", "losses", "hysteresis_m"), share)
    faults = [
        {"kind": kind, "at": time, "duration": time}
        | {name: between(usual, usual * 2) for name, usual in each.defaults.items()}
        for kind, each in KINDS.items()
        if each.defaults
    ]
    common = {
        "name": "all",
        "duration": between(1800, 3600),
        "track": [{"road": "motorway", "length": between(1000, 5000)}],
        "reports": {"noise": share},
        "driver": {"effect": share, "body_signs": share},
        "sensors": {"movement": share, "lane_offset": lane, "yaw_rate": {"sway": share}},
        "events": [{"kind": "talking", "at": time, "duration": time, "size": share}],
        "faults": faults,
        "rates": {"yawn": [share, share]},
    }
    night = {
        "clock": between("01:00", "03:00"),
        "history": [{"sleep": time, "awake": time}],
        "start_level": between(7, 9),
    }
    named = {}
    for source in ({"kss": [[time, between(3, 8)]]}, {"three_process": night}):
        sleepiness = source | {"waxing": share, "waxing_time": time, "shift": time}
        scenario = Scenario.model_validate(common | {"sleepiness": sleepiness})
        named |= {key: parameter(scenario, each.place) for key, each in Space.of(scenario, True).draws.items()}
    assert len({each.words for each in named.values()}) == len(named) > 80
    assert named["sleepiness.kss.0.0"].label == "time of KSS keyframe 1 (min)"
    assert named["sleepiness.kss.0.0"].amount(90) == "1.5 min"
    assert named["sleepiness.three_process.history.0.sleep"].amount(5400) == "1.5 h"
    assert named["faults.0.share"].words == "share of frames of fault 1, lost-frames"
    assert named["driver.heart_rate_change"].amount(-0.07) == "-7%"
    assert named["sensors.lane_offset.noise"].label == "noise of the lane_offset sensor (m)"
