"""The gate against a baseline, on drives whose alarms are written out by hand.

Each is alert for an hour after its warm-up, and then drowsy from 3,900 s to its end.
"""

from dataclasses import replace

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.reports.formatting import remarks, standing
from drowsebench.bench.reports.leads import Leads
from drowsebench.bench.reports.tables import comparison_table, ddaw_line
from drowsebench.bench.scoring.assessment import Driven, assess
from drowsebench.bench.scoring.gates import GateOptions, Gates
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.results import Results
from drowsebench.bench.scoring.run_record import Run
from drowsebench.scenarios import Scoring

LEVELS = np.repeat(np.array([3, 9], np.int8), [3900, 900])
TIMELY, STUCK = [(3960, 4800)], [(0, 4800)]


def false(count, length_s=10):
    return [(400 + 280 * n, 400 + 280 * n + length_s) for n in range(count)]


def scored(drives, require=(), levels=LEVELS, **more):
    outcomes = [Outcome(len(levels), np.reshape(each, (-1, 2)).astype(float), levels, **more) for each in drives]
    return judged(outcomes, require)


def judged(outcomes, require=()):
    driven = [Driven("drive", driver, "hash", outcome) for driver, outcome in enumerate(outcomes)]
    results = assess(driven, Run(detector="d", seed=0, scoring=Scoring(), versions={}))
    return Gates.of(GateOptions(require=require)).judge(results)


@pytest.fixture
def compare(tmp_path):
    def compare(old, new, *tolerances):
        for name, side in (("old", old), ("new", new)):
            (tmp_path / name).write_text((side if isinstance(side, Results) else scored(side)).model_dump_json())
        return bench.compare(tmp_path / "old", tmp_path / "new", tolerances)

    return compare


def failed(results):
    assert (results.verdict == "fail") == bool(results.reasons)
    return [check.name.removesuffix(" against the baseline") for check in results.checks if not check.passed]


def test_alarms_that_stick_for_three_drivers_in_thirty_fail_although_chance_could_explain_it(compare):
    results = compare([false(3) + TIMELY] * 30, [false(3) + TIMELY] * 27 + [STUCK] * 3)
    assert results.summary["false_alarms_per_hour"] == pytest.approx(3.9)
    assert failed(results) == ["false_alarms_per_hour", "alarm_share_of_alert_time", "no driver flooded"]
    # A change of 9 in one driver of ten has a mean of 0.9 and an SD of 2.7, and (2.8 * 2.7 / 0.9) ** 2 is 71.
    (difference,) = (each for each in results.comparison.differences if each.metric == "false_alarms_per_hour")
    assert difference.drivers_to_settle == pytest.approx(71, abs=6)
    assert f"Chance could explain that: about {difference.drivers_to_settle} drivers" in results.reasons[0]


def test_a_change_in_every_driver_is_beyond_chance(compare):
    assert "Chance" not in compare([TIMELY] * 10, [false(1) + TIMELY] * 10).reasons[0]


def test_one_flooded_driver_fails_even_if_the_others_make_up_for_it(compare):
    old, new = [false(1) + TIMELY] * 30, [TIMELY] * 29 + [false(10) + TIMELY]
    assert failed(compare(old, new)) == ["no driver flooded"]
    assert failed(compare(old, new, "false_alarms_per_hour=2")) == []


@pytest.mark.parametrize(
    ("old", "new", "fails"),
    [
        ([TIMELY, [], [], []], [[]] * 4, ["in_time_rate"]),
        ([TIMELY] * 4, [TIMELY] * 3 + [[]], []),
        ([TIMELY] * 4, [TIMELY] * 2 + [[]] * 2, ["in_time_rate"]),
        ([TIMELY] * 30, [TIMELY] * 28 + [[]] * 2, ["in_time_rate"]),
        ([TIMELY] * 2, [TIMELY, false(1, 200) + TIMELY], []),
        ([TIMELY] * 2, [TIMELY, false(2) + TIMELY], ["false_alarms_per_hour"]),
        ([TIMELY] * 2, [TIMELY, [(4160, 4800)]], []),
        ([TIMELY] * 2, [[(4000, 4800)]] * 2, ["delay_s"]),
    ],
)
def test_one_episode_or_false_alarm_alone_is_not_enough_unless_no_timely_warning_is_left(compare, old, new, fails):
    results = compare(old, new)
    assert failed(results) == fails
    assert fails or any("not enough to fail" in remark for remark in remarks(results))


def test_a_loss_that_is_too_small_to_fail_is_not_called_ok(compare):
    results = compare([TIMELY] * 4, [TIMELY] * 3 + [[]])
    verdicts = {row[0]: row[-1] for row in comparison_table(results, Leads(results)).rows}
    assert (verdicts["Warned in time"], verdicts["False alarms an hour"]) == ("unsettled", "ok")


@pytest.mark.parametrize("drivers", [1, 30])
def test_false_alarms_that_only_grow_longer_fail(compare, drivers):
    results = compare([false(2) + TIMELY] * drivers, [false(2, 200) + TIMELY] * drivers)
    assert failed(results) == ["alarm_share_of_alert_time"]
    assert results.comparison.worse_drives[0].how == "alert time in alarm went from 0.6% to 11.1%"


def test_a_tolerance_on_an_undefined_metric_fails(compare):
    late = [(4500, 4800)]
    assert failed(compare([late] * 2, [[]] * 2, "precision=0.01")) == ["precision"]
    assert failed(compare([[]] * 2, [[]] * 2, "latency_median_s=10")) == ["latency_median_s"]
    assert failed(compare([late] * 2, [late] * 2, "precision=0.01")) == []


def test_a_comparison_of_nothing_fails(compare):
    neutral = scored([[]], levels=np.full(900, 7, np.int8))
    assert failed(compare(neutral, neutral)) == ["something was compared"]


def test_compare_keeps_the_runs_own_limits_and_forgets_its_earlier_baseline(compare):
    assert failed(compare([TIMELY], scored([TIMELY], ["latency_median_s<=10"]))) == ["latency_median_s<=10"]
    worse = compare([TIMELY] * 4, [[]] * 4)
    assert (worse.verdict, compare([[]] * 4, worse).verdict) == ("fail", "pass")


@pytest.mark.parametrize(
    ("new", "outcome"),
    [
        ([TIMELY] * 20, "better"),
        ([TIMELY] * 19 + [false(8) + TIMELY], "mixed"),
        ([[]] * 20, "worse"),
        ([STUCK] * 20, "worse"),
    ],
)
def test_a_run_that_is_better_overall_and_fails_a_rule_is_mixed(compare, new, outcome):
    results = compare([false(1) + TIMELY] * 10 + [false(1)] * 10, new)
    assert (results.comparison.outcome, results.verdict) == (outcome, "pass" if outcome == "better" else "fail")


def test_results_without_their_true_kss_are_counted_again_by_todays_rules(compare):
    drowsy = np.full(1200, 9, np.int8)
    stored = scored([[(200, 301)]] * 3, levels=drowsy).model_dump()
    for drive in stored["drives"]:
        drive.update(alarms=[(200, 201)], kss_from_s=None)  # a warning in time by the rules of 0.1, and none today
    for new in ([(200, 201)], []):
        assert failed(compare(Results(**stored), scored([new] * 3, levels=drowsy))) == []


@pytest.mark.parametrize("limit", ["false_alarms<=0", "false_alarms_per_hour<=1", "alarm_share_of_alert_time<=0.1"])
def test_a_detector_that_never_decided_meets_no_limit_on_false_alarms(limit):
    results = scored([[]], [limit], first_decision_s=None)
    assert (
        results.verdict == "fail" and "too little alert time in which the detector could decide" in results.reasons[0]
    )
    assert scored([[]], [limit], first_decision_s=1).verdict == "pass"


def test_time_before_the_first_decision_or_without_a_signal_does_not_dilute_false_alarms():
    alarms = [(3000, 3010)]
    assert scored([alarms], first_decision_s=360).summary["alert_hours"] == 1
    assert scored([alarms], first_decision_s=2100).summary["false_alarms_per_hour"] == 2
    assert scored([alarms], no_signal=np.array([[300.0, 2100]])).summary["false_alarms_per_hour"] == 2
    assert scored([alarms], no_signal=np.array([[2090.0, 3900]])).summary["false_alarms_per_hour"] == 2


def test_the_silence_of_a_detector_that_speaks_only_to_warn_counts_and_that_of_one_that_learns_does_not():
    def alert_hours(*first_alarms_s, **habits):
        habits = {"said_all_is_well": False} | habits
        warned = [
            Outcome(4800, np.array([[at, 4800.0]]), LEVELS, first_decision_s=at, **habits) for at in first_alarms_s
        ]
        return judged(warned).summary["alert_hours"]

    assert alert_hours(3960, 3960) == alert_hours(3960, 4000, repeated_an_alarm=True) == 2
    assert alert_hours(3960, 3960, repeated_an_alarm=True) == alert_hours(3960, 4000, said_all_is_well=True) == 0


def test_a_sliver_of_alert_time_meets_no_limit_and_no_baseline(compare):
    sliver = scored([TIMELY] * 8, ["false_alarms_per_hour<=1"], first_decision_s=3880)
    results = compare([false(8) + TIMELY] * 8, sliver)
    assert failed(results) == ["false_alarms_per_hour<=1", "alert time kept"]
    assert results.comparison.outcome == "worse"


def test_only_a_gate_makes_a_pass():
    assert [standing(scored([TIMELY], limits)) for limits in ([], ["recall>0"])] == ["scored", "pass"]


def test_the_eu_rule_shows_nothing_where_a_blind_detector_passes_it_too():
    reports = np.array([[300.0 * n, kss] for n, kss in enumerate([3] * 11 + [7, 7, 8, 8, 8])])
    luck = np.random.default_rng(0)
    random = [[(at, at + 1) for at in np.flatnonzero(luck.random(480) < 0.02) * 10] for _ in range(20)]
    blind, seeing = (ddaw_line(scored(drives, reports=reports)) for drives in (random, [[(3700, 4800)]] * 20))
    assert blind.startswith("In the style of EU 2021/1341: this shows nothing")
    assert seeing.startswith("In the style of EU 2021/1341: this shows nothing")  # as a clock would do as well

    def perfect(onset_s):
        levels = np.repeat(np.int8([3, 9]), [onset_s, 4800 - onset_s])
        rated = np.array([[at_s, 3 if at_s <= onset_s else 9] for at_s in range(0, 4800, 300)], float)
        return Outcome(4800, np.array([[onset_s, 4800.0]]), levels, reports=rated)

    spread = [perfect(onset_s) for onset_s in range(600, 4200, 300)]
    assert ddaw_line(judged(spread)).startswith("In the style of EU 2021/1341: pass")
    # One pulse at 10 minutes catches two drivers in three, for the four false alarms that this detector has too.
    late = [replace(perfect(3900), alarms=np.array([[400, 401], [3900, 4800.0]]))] * 4
    assert "shows nothing" in ddaw_line(judged([perfect(600)] * 8 + late))
