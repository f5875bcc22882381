import runpy
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

from drowsebench.bench.reports.causes import cause_sentence, causes_note
from drowsebench.bench.scoring.assessment import Driven
from drowsebench.bench.scoring.attribution import find_causes
from drowsebench.bench.scoring.cases import Cases
from drowsebench.bench.scoring.contrasts import Strata
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.results import load_results
from drowsebench.bench.workers import Broken

causes = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/causes.py")))


def made_up(drivers=20):
    """Full of traps: lorries get drowsy later and more suddenly, and jams come only late in their drives."""
    rng, drives = np.random.default_rng(1), []
    for driver in range(drivers):
        traits = {"heart_rate_bpm": 60 + 24 * (driver + 0.5) / drivers, "pace": rng.random(), "creep": rng.random()}
        for scenario, vehicle in enumerate(["bus", "car", "car", "lorry"]):
            alert_s = int(rng.uniform(1200, 2400) + 2400 * (vehicle == "lorry"))
            marks = [("talking", at_s, at_s + 30) for at_s in rng.uniform(0, alert_s + 900, 3)]
            marks += [("jam", at_s, at_s + 300) for at_s in rng.uniform(3000, 4500, int(vehicle == "lorry"))]
            levels = np.repeat([3, 7, 8], [alert_s, 1 if vehicle == "lorry" else 600, 400]).astype(np.int8)
            outcome = Outcome(len(levels), np.empty((0, 2)), levels, marks=marks, traits=traits, vehicle=vehicle)
            drives.append(Driven(f"scenario-{scenario}", driver, "", outcome, "central"))
    return drives


DRIVES = made_up()


def findings(detector, drives=DRIVES):
    return find_causes(causes.answered(drives, detector, 0), causes.RULES).findings


def perfect(outcome, *_):
    return causes.pulses([each.onset_s for each in outcome.truth(causes.RULES).episodes])


def with_marks(marks_of):
    return [replace(each, outcome=replace(each.outcome, marks=marks_of(each.outcome))) for each in DRIVES]


def test_the_excess_is_that_of_mantel_and_haenszel():
    """Two strata: 3 of 4 against 1 of 4, and 1 of 2 against 0 of 6. Their weights are 2 and 1.5."""
    strata = np.repeat([0, 1], 8)
    holds = np.array([1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0], dtype=bool)
    missed = np.array([1, 1, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0], dtype=float)
    each = np.arange(16)
    cases = Cases(
        failure="misses",
        places=each,
        counts=missed,
        exposures=np.ones(16),
        footings=strata,
        times=strata,
        conditions={},
    )
    contrast = Strata(cases, each, strata).contrast(holds)
    assert contrast.excess == pytest.approx(0.5) and contrast.weights.sum() == pytest.approx(3.5)
    assert contrast.variance == pytest.approx(2 * 0.25 + 1.5 * 7 / 64)


def test_a_false_alarm_with_no_time_to_compare_it_to_adds_nothing():
    each = np.arange(3)
    counts, hours = np.array([0.0, 0, 1]), np.array([1.0, 1, 0])
    cases = Cases(
        failure="false_alarms", places=each, counts=counts, exposures=hours, footings=each, times=each, conditions={}
    )
    assert Strata(cases, each, np.array([0, 0, 1])).contrast(np.array([True, False, True])).excess == 0


def test_a_planted_blind_spot_is_named_with_its_size_and_drives():
    (found,) = findings(lambda outcome, *_: perfect(outcome)[: not causes.has_fast_heart(outcome)])
    assert (found.rate, found.rate_otherwise, found.count, found.total) == (1, 0, 20, 20)
    assert sorted(found.drives) == [place for place, each in enumerate(DRIVES) if each.driver >= 15]
    assert found.interval[0] < found.excess == pytest.approx(1)
    assert cause_sentence(found).startswith(
        "100% of episodes get no warning in time for drivers whose heart rate is over 78 beats a minute, against 0%"
    )


@pytest.mark.parametrize(("eye_channels", "named"), [((), []), (("eyelid",), ["blink_s"])])
def test_a_trait_of_the_eyes_is_a_cause_only_for_a_detector_that_gets_them(eye_channels, named):
    def with_eyes(each):
        return replace(each.outcome, traits={"blink_s": 0.1 + each.driver / 100}, eye_channels=eye_channels)

    drives = [replace(each, outcome=with_eyes(each)) for each in DRIVES]
    found = findings(lambda outcome, *_: perfect(outcome)[: outcome.traits["blink_s"] < 0.245], drives)
    assert [each.condition.name for each in found] == named


def test_a_planted_trigger_is_named_with_its_size():
    (found,) = findings(partial(causes.fair, trigger=("talking", 0.5)))
    assert (found.failure, found.condition.name, found.matched_by) == ("false_alarms", "talking", "scenario and time")
    assert found.interval[0] < 0.5 * 3600 / 90 < found.interval[1]  # half of the talks, each with its minute after
    assert "false alarms an hour around talking" in cause_sentence(found)


def test_a_vehicle_is_named_with_what_only_comes_along_with_it():
    drives = with_marks(lambda outcome: [("crosswind", 0, 9000)] * (outcome.vehicle == "bus"))
    (found,) = findings(lambda outcome, *_: perfect(outcome)[: outcome.vehicle != "bus"], drives)
    assert (found.condition.name, [each.name for each in found.alike]) == ("bus", ["crosswind"])
    assert "compares scenarios" in cause_sentence(found)


def test_an_event_at_a_fixed_time_is_not_told_from_the_time():
    drives = with_marks(lambda outcome: [("startle", 900, 905)])
    (found,) = findings(lambda *_: causes.pulses([910]), drives)
    assert found.condition.name == "startle" and "the time may be the cause" in cause_sentence(found)


@pytest.mark.parametrize("from_s", [0, 2700, 9000])
def test_a_clock_has_no_cause(from_s):
    assert findings(lambda *_: causes.pulses([from_s], 9000)) == []


def test_one_flooded_driver_is_no_cause():
    def flooded(outcome, *_):
        return causes.pulses(np.arange(0, 5000, 90) if outcome.traits["heart_rate_bpm"] > 83 else [])

    assert findings(flooded) == []


@pytest.mark.parametrize("detector", [causes.BLIND["Random, 8 an hour"], causes.drifting])
def test_nothing_is_named_for_a_random_detector(detector):
    assert findings(detector) == []


@pytest.mark.slow
@pytest.mark.parametrize("worlds", [1, 3])
def test_chance_is_named_in_one_run_of_twenty_at_most(worlds):
    """A blind detector gives the same alarms in each world, which must not count as more evidence."""
    named = []
    for number, detector in enumerate(causes.BLIND.values()):
        for seed in range(15 // worlds):
            once = causes.answered(DRIVES, detector, (worlds, number, seed))
            drives = [replace(each, world=f"world-{world}") for world in range(worlds) for each in once]
            named.append(bool(find_causes(drives, causes.RULES).findings))
    assert sum(named) <= binom.ppf(0.95, len(named), 0.05)


def test_with_too_few_drivers_it_says_so_and_names_nothing():
    drives = [each if each.driver < 9 else replace(each, outcome=Broken("it raised")) for each in DRIVES]
    drives[:36] = causes.answered(drives[:36], partial(causes.fair, trigger=("talking", 1)), 0)
    found = find_causes(drives, causes.RULES)
    assert found.findings == []
    assert "that needs 10 with alert time, and this run has 9" in causes_note(SimpleNamespace(causes=found))


@pytest.mark.slow
def test_a_run_names_what_its_detector_is_blind_to_and_what_sets_it_off(cli, write, open_page):
    write(
        "short.toml",
        """
        duration = "20min"
        sleepiness.kss = [["0min", 3], ["13min", 3], ["14min", 9]]
        rates.lane-change = 12
        """,
    )
    write(
        "planted.py",
        """
        class Planted:
            channels, step_s, is_blind = ("eda", "indicator"), 5, None

            def update(self, block):
                if self.is_blind is None:
                    self.is_blind = block["eda"].mean() > 6.5
                if block.time_s < 780:
                    return bool(block["indicator"].any())
                return bool(block.time_s > 860 and not self.is_blind)
        """,
    )
    done = cli("run", "short.toml", "--detector", "planted.py:Planted", "--drivers", 24, "--jobs", 1)
    blind, trigger = done.results["causes"]["findings"]
    assert (blind["condition"]["name"], blind["condition"]["side"]) == ("eda_level_us", "over")
    assert trigger["condition"]["name"] == "lane-change" and "Why it misses" in done.stdout

    table = load_results("out").table("false_alarms")
    assert table.event_lane_change.sum() == trigger["count"] and len(table) == trigger["total"]
    page = open_page(Path("out/report.html"))
    page.one("a[data-about*='microsiemens']").click()
    shown = {text.rpartition(" ")[2] for text in page.texts("#drives tbody tr:not([hidden]) a")}
    assert shown == set(map(str, blind["drives"]))
    assert all("missed" in row for row in page.texts("#drives tbody tr"))

    page.one("a[data-about*='around a lane change']").click()
    triggered = table[table.event_lane_change].groupby("driver").size()
    shown = [int(text.rpartition(" ")[2]) for text in page.texts("#drives tbody a")]
    assert triggered[shown].tolist() == sorted(triggered, reverse=True)
    page.one("article .moment", "False alarm").click()
    assert "lane-change, " in page.texts("article .readout")[0]
