"""The suite that figures are quoted from must not be one that a clock can pass."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from drowsebench.scenarios import load_scenario, load_suite
from drowsebench.scenarios.track import track_name
from drowsebench.synth import simulate
from drowsebench.synth.simulation import simulate_sleepiness

clocks = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/clocks.py")))
SCRIPTED = ("relaxing", "crosswind", "cabin-heat", "ectopic-beats")


@pytest.fixture(scope="module")
def drives():
    return clocks.scripted("standard", drivers=30)


def everyday(scenario):
    """Its rates, but for the confounders that `alert-confounders` scripts."""
    return {kind: rate for kind, rate in scenario.rates.items() if kind not in SCRIPTED}


def on_a_road(scenario):
    return track_name(scenario.track) not in ("ring-highway", "bus-track")


def test_the_kss_alone_is_that_of_the_whole_drive():
    scenario = load_scenario("relapse-after-break")
    assert np.array_equal(
        simulate_sleepiness(scenario, 3, 1)[0], simulate(scenario, 3, 1, channels=["speed"]).kss.values
    )


def test_the_time_into_a_drive_says_little(drives):
    timer = clocks.timer(drives)
    assert timer["false_alarms_per_hour"] == pytest.approx(1, abs=0.01)
    assert timer["in_time_rate"] <= 0.3
    assert clocks.time_auc(drives) < 0.65
    assert clocks.clock_accuracy(drives) < 0.62


def test_a_break_does_not_say_when_the_relapse_comes(drives):
    on_the_ring = [each for each in drives if each.break_end_s and not on_a_road(each.scenario)]
    timer = clocks.timer([clocks.from_break(each) for each in on_the_ring], false_alarms_per_hour=0.3)
    assert timer["episodes"] >= 25
    assert timer["in_time_rate"] < 0.4


def test_it_is_short_and_a_third_of_it_is_on_real_roads(drives):
    sizes = np.array([(1, len(each.kss) / 3600, len(each.truth.episodes)) for each in drives])
    assert sizes[:, 1].sum() / 30 < 21.5
    assert sizes[:, 1].max() <= 2.5
    on_roads = sizes[[on_a_road(each.scenario) for each in drives]]
    assert on_roads.sum(axis=0) / sizes.sum(axis=0) == pytest.approx([1 / 3] * 3, abs=0.04)


@pytest.mark.parametrize("suite", ["standard", "roads"])
def test_what_happens_on_the_way_says_nothing_of_sleepiness(suite):
    scenarios = load_suite(suite).scenarios
    assert all(alert == drowsy for each in scenarios for alert, drowsy in each.rates.values())
    for alert in (each for each in scenarios if "alert" in each.name):
        drowsy = [each for each in scenarios if each.track == alert.track and "alert" not in each.name]
        assert any(everyday(each) == everyday(alert) for each in drowsy)
