import runpy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from drowsebench.bench.reports.ranking import conclusions, ranking_table, reversals
from drowsebench.bench.reports.side_by_side import write_side_by_side
from drowsebench.bench.reports.sweeps import limit_conclusions
from drowsebench.bench.scoring.assessment import Driven
from drowsebench.bench.scoring.checks import Check
from drowsebench.bench.scoring.gates import GateOptions, Gates
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.ranking import rank
from drowsebench.bench.scoring.results import load_results
from drowsebench.bench.scoring.run_record import Run, versions
from drowsebench.bench.scoring.worlds import assess_worlds
from drowsebench.bench.workers import Broken
from drowsebench.scenarios import InputError, Scoring

causes = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/causes.py")))
pulses = causes.pulses


def onset_s(driver):
    return 1200 + 97 * driver


def scored(answer, drivers=8, scenarios=("day",), worlds=(), require=(), **run):
    """`answer` gives a drive's alarms, or changes to its outcome, or a Broken. Each drive has one sudden episode."""
    drives = []
    for world in worlds or ["central"]:
        for scenario in scenarios:
            for driver in range(drivers):
                levels = np.repeat([3, 8], [onset_s(driver), 400]).astype(np.int8)
                drive = Driven(scenario, driver, scenario + world, Outcome(len(levels), pulses([]), levels), world)
                given = answer(drive)
                changes = given if isinstance(given, dict) else {"alarms": given}
                outcome = given if isinstance(given, Broken) else replace(drive.outcome, **changes)
                drives.append(replace(drive, outcome=outcome))
    record = {"detector": "mine", "seed": 0, "scoring": Scoring(), "versions": versions()} | run
    results = assess_worlds(drives, Run(**record, world_options={name: name for name in worlds}))
    return Gates.of(GateOptions(require=require)).judge(results)


def warns(drive, up_to=99, false_s=()):
    """In time for the drivers under `up_to`."""
    return pulses([*false_s, *[onset_s(drive.driver)] * (drive.driver < up_to)])


@cache
def good(up_to=99, **run):
    return scored(partial(warns, up_to=up_to), **run)


def test_warning_often_wins_no_place():
    variants = {
        "always": scored(lambda drive: pulses([0], 9000)),
        "noisy": scored(lambda drive: pulses(np.arange(0, 3000, 240))),
        "silent": good(0),
        "modest": good(3),
    }
    assert [variants[name].summary["in_time_rate"] for name in variants] == [1, 1, 0, 3 / 8]
    ranking = rank(variants)
    assert [each.label for each in ranking.variants if each.places] == ["modest"] == [ranking.variants[0].label]
    del variants["modest"]
    assert conclusions(rank(variants))[0] == "No variant has a place."


def test_merit_by_hand():
    alert_h = sum(onset_s(driver) - 300 for driver in range(8)) / 3600
    table = rank({"a": good(), "b": scored(partial(warns, up_to=6, false_s=[500]))}).table()
    assert table.merit.tolist() == pytest.approx([1, 6 / 8 - 0.25 * 8 / alert_h - 80 / 3600 / alert_h])


@pytest.mark.slow
def test_the_interval_of_a_gap_is_near_that_of_the_paired_t_test():
    gap = rank({"a": good(drivers=30), "b": good(18, drivers=30)}).variants[1].standing.gap
    expected = stats.ttest_rel(np.arange(30) < 18, np.ones(30)).confidence_interval()
    assert gap.is_beyond_chance and gap.interval == pytest.approx(expected, abs=0.03)


def test_gaps_within_chance_are_ties():
    ranking = rank({"b": good(7), "a": good(), "copy": good(), "poor": good(1)})
    assert {each.label: each.places for each in ranking.variants} == {
        "a": (1, 3),
        "copy": (1, 3),
        "b": (1, 3),
        "poor": (4, 4),
    }
    assert conclusions(ranking)[0].startswith("a, copy and b tie for first")


def test_a_variant_without_a_place_takes_none_from_the_others():
    ranking = rank({"a": good(drivers=5), "b": good(1, drivers=5), "silent": good(0, drivers=5)})
    assert [each.places for each in ranking.variants] == [(1, 2), (1, 2), None]


def test_few_drivers_tell_nothing_apart():
    ranking = rank({"a": good(drivers=5), "b": good(1, drivers=5)})
    assert [each.places for each in ranking.variants] == [(1, 2), (1, 2)]
    assert ranking.variants[1].standing.gap.interval is None and "it takes 6 drivers" in conclusions(ranking)[0]


def test_a_variant_gains_nothing_by_breaking_or_by_not_deciding():
    variants = {
        "breaks": scored(lambda drive: warns(drive) if drive.driver < 4 else Broken("too hard")),
        "waits": scored(lambda drive: {"alarms": warns(drive), "first_decision_s": onset_s(drive.driver) - 200}),
        "all broken": scored(lambda drive: Broken("it raised")),
        "honest": good(5),
    }
    assert variants["breaks"].summary["in_time_rate"] == variants["waits"].summary["in_time_rate"] == 1
    ranking = rank(variants)
    assert [each.unplaced for each in ranking.variants] == [None, "error", "idle", "error"]
    assert "only because no other can be compared" in conclusions(ranking)[0]
    assert not any("100%" in cell for row in ranking_table(ranking).rows for cell in row)


def test_a_variant_that_only_reads_the_clock_is_not_called_first():
    variants = {"clock": scored(lambda drive: pulses([1450]), drivers=3), "silent": good(0, drivers=3)}
    said = conclusions(rank(variants))
    assert said[0].startswith("The top place shows nothing: a timer") and not any("is first" in line for line in said)
    assert len(conclusions(rank({"a": good(), "b": good(1)}))) == 1


@pytest.mark.slow
def test_a_variant_is_ranked_by_its_worst_world_and_a_reversal_is_said():
    def make(central, faint):
        up_to = {"central": central, "faint": faint}
        return scored(lambda drive: warns(drive, up_to[drive.world]), 16, worlds=list(up_to))

    ranking = rank({"brittle": make(16, 2), "steady": make(7, 7)})
    assert [(each.label, each.standing.merit) for each in ranking.variants] == [("steady", 7 / 16), ("brittle", 1 / 8)]
    assert ranking.variants[1].standing.world == "faint" and ranking.variants[1].summary["in_time"] == 2
    assert reversals(ranking) == [("central", "In central, steady falls behind brittle.")]


@pytest.mark.slow
def test_the_order_of_the_drives_does_not_matter():
    backwards = good(2).model_copy(update={"drives": good(2).drives[::-1]})
    assert rank({"a": good(), "b": backwards}) == rank({"a": good(), "b": good(2)})


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"seed": 1}, "its seed is 1, not 0"),
        ({"drivers": 7}, "it has no day, driver 7"),
        ({"drivers": 9}, "it alone has day, driver 8"),
        ({"scoring": Scoring(in_time=600)}, "its scoring rule in_time is 600"),
        ({"worlds": ("faint",)}, "in another world"),
        ({"worlds": ("central", "faint")}, "it was driven in central, faint"),
        ({"versions": {"generator": "1"}}, "its generator version is 1"),
    ],
)
def test_runs_on_other_drives_are_refused(other, reason):
    with pytest.raises(InputError, match=f"b: cannot be ranked beside a: .*{reason}"):
        rank({"a": good(), "b": scored(warns, **other)})


@cache
def sweep():
    settings = {0.1: (8, [400, 800]), 0.2: (6, []), 0.3: (1, [])}
    return {
        f"threshold={value}": scored(
            partial(warns, up_to=up_to, false_s=false_s),
            scenarios=("day", "<i>night"),
            require=["false_alarms_per_hour<=0.5"],
            params={"threshold": value},
        )
        for value, (up_to, false_s) in settings.items()
    }


@pytest.mark.slow
def test_a_sweep_says_which_value_meets_the_limit_and_what_that_is_worth():
    meeting, caution = limit_conclusions(rank(sweep()), sweep())
    assert meeting.startswith(
        "threshold=0.2 and threshold=0.3 meet false_alarms_per_hour<=0.5. Of those, threshold=0.2"
    )
    assert "other drivers may fail" in meeting and "--seed 1" in caution


def test_a_value_that_fails_another_check_is_not_recommended():
    variants = {name: good(up_to, require=("false_alarms_per_hour<=5",)) for name, up_to in (("a", 8), ("b", 6))}
    lost = Check(name="no driver lost", passed=False, detail="A driver was lost.", kind="baseline")
    variants["a"] = variants["a"].model_copy(update={"verdict": "fail", "checks": [*variants["a"].checks, lost]})
    (said,) = limit_conclusions(rank(variants), variants)
    assert "another check fails for a. Of the rest, b has the highest merit" in said


@pytest.mark.parametrize(
    ("limit", "is_narrow"),
    [
        ("false_alarms_per_hour<=0", True),
        ("in_time_rate>=1", True),
        ("in_time_rate<=1", False),
        ("latency_p90_s>=-2min", False),
    ],
)
def test_a_limit_that_is_only_just_met_is_said_to_be(limit, is_narrow):
    variants = dict.fromkeys("ab", good(require=(limit,)))
    assert ("other drivers may fail" in limit_conclusions(rank(variants), variants)[0]) == is_narrow


@pytest.mark.parametrize("name", ["direct", "broken", "faults", "hardware", "recording", "folders", "score"])
def test_released_results_can_be_set_side_by_side(root, tmp_path, name):
    variants = dict.fromkeys("ab", load_results(root / f"tests/released/results/{name}.json"))
    write_side_by_side(ranking := rank(variants), variants, tmp_path)
    assert len(ranking.best) != 1 and "| a |" in (tmp_path / "summary.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_equal_variants_are_told_apart_in_one_ranking_of_twenty_at_most():
    def variant(rng):
        return scored(lambda drive: warns(drive, 99 * (rng.random() < 0.7), [500] * (rng.random() < 0.2)), 12)

    runs = [variant(np.random.default_rng(seed)) for seed in range(120)]
    rankings = [rank(dict(zip("abc", runs[first::40], strict=True))) for first in range(40)]
    told_apart = [any(each.places not in (None, (1, 3)) for each in ranking.variants) for ranking in rankings]
    assert sum(told_apart) <= stats.binom.ppf(0.95, 40, 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_leads_from_a_scenario_to_all_variants_on_one_timeline(open_page, tmp_path, width):
    broken = scored(lambda drive: Broken("it raised") if drive.driver == 2 else warns(drive), 8, ("day", "<i>night"))
    variants = sweep() | {"<b>mine": broken}
    write_side_by_side(rank(variants), variants, tmp_path, {"threshold=0.2": tmp_path / "a b/report.html"})
    page = open_page(tmp_path / "report.html", width)
    assert page.width <= width and page.all("main b, main i") == []
    assert page.texts("tbody td")[0] == "threshold=0.2"
    assert "Limit" in page.one(".chart", "False alarms an hour, by threshold").text
    assert "Best timer" in page.one(".chart", "In time against false alarms").text
    assert page.one("a[href$='report.html']").get_attribute("href") == (tmp_path / "a b/report.html").as_uri()

    page.one("a[data-drives]", "<i>night").click()
    assert {text.partition(",")[0] for text in page.texts("#drives tbody tr:not([hidden]) a")} == {"<i>night"}
    page.one("#drives tbody a", "<i>night, driver 7").click()
    (shown,) = [text for text in page.texts("#timelines > *") if "<i>night, driver 7" in text]
    assert "threshold=0.1: The episode at 0:31:19 was warned in time" in shown
    assert "threshold=0.2: The episode at 0:31:19 was missed" in shown


@pytest.mark.slow
def test_each_variant_has_its_own_lane_and_commands_and_the_worst_leads(open_page, tmp_path):
    answers = {
        "0.1": warns,
        "0.2": partial(warns, false_s=[500]),
        "0.3": lambda drive: Broken("it raised") if drive.driver == 2 else warns(drive),
    }
    variants = {
        f"a_detector_with_a_name_that_is_too_long_for_any_lane_of_a_timeline_threshold={value}": scored(
            answer, replay=["day", "--param", value]
        )
        for value, answer in answers.items()
    }
    reports = {label: tmp_path / label[-3:] / "report.html" for label in variants}
    write_side_by_side(rank(variants), variants, tmp_path, reports)
    page = open_page(tmp_path / "report.html")
    page.one("#drives tbody a", "driver 2").click()
    assert [name[-3:] for name in page.texts("article .name") if name.startswith("Alarm")] == ["0.1", "0.2"]
    assert "False alarm at 0:08:20" in page.texts("article .moment")
    assert "--param 0.3 --only day --driver 2" in page.texts("article code")[1]

    page.one("article option", "0.2").click()
    page.one("article .moment", "Warning in time").click()
    view, replay = page.texts("article code")
    assert view.endswith(f"0.2/results.json --only day --driver 2 --at {onset_s(2)}s") and "--param 0.2" in replay
