from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.studies.search import findings
from drowsebench.bench.studies.search.space import Space
from drowsebench.scenarios import InputError, load_scenario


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
def test_failures_are_written_as_a_suite_that_fails_again_and_the_right_parameters_matter(files, cli):
    done = cli("search", files[0], "--detector", files[1], "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert len(Path("out/search/failure-1.toml").read_text().splitlines()) < 25
    assert Path("out/search/search.png").stat().st_size > 10_000
    shares = dict(line.split() for line in done.stdout.partition("What matters")[2].splitlines() if "driver." in line)
    assert list(shares)[-1] == "driver.report_bias" and int(shares["driver.report_bias"][:-1]) < 3
    summary = cli("run", "out/search/failures.toml", "--detector", files[1], "--jobs", 1).results["summary"]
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
