"""Named states against true closures, on drives that are written out by hand.

Each is alert, and lasts an hour after its warm-up, so a count of false events is also their rate.
"""

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.reports.junit import junit
from drowsebench.bench.reports.leads import Leads
from drowsebench.bench.reports.markdown import summary
from drowsebench.bench.scoring.assessment import Driven
from drowsebench.bench.scoring.gates import GateOptions, Gates
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.run_record import Run
from drowsebench.bench.scoring.states import namings_of
from drowsebench.bench.scoring.worlds import assess_worlds
from drowsebench.pipeline.detector import STATES
from drowsebench.scenarios import InputError, Scoring
from drowsebench.scenarios.metrics import STATE_NAMES
from drowsebench.scenarios.suite import rescored

END_S = 3900
MICRO, SLEEP, UNRESPONSIVE = 1, 2, 3
LONG = [(1000, 1008)]  # qualifies at 1001, 1003 and 1006 s


def drive(closures, namings=(), alarms=(), **more):
    return Outcome(
        duration_s=END_S,
        alarms=np.reshape(alarms, (-1, 2)).astype(float),
        levels=np.full(END_S, 3, np.int8),
        closures_s=None if closures is None else np.reshape(closures, (-1, 2)).astype(float),
        namings=np.array(namings, dtype=float) if len(namings) else None,
        **more,
    )


def scored(*drives, require=(), rules=()):
    driven = [Driven("drive", driver, "hash", outcome) for driver, outcome in enumerate(drives)]
    run = Run(detector="d", seed=0, scoring=rescored(Scoring(), rules), versions={})
    return Gates.of(GateOptions(require=require)).judge(assess_worlds(driven, run))


def figures(results, name):
    return [results.summary[f"{state}_{name}"] for state in STATES]


def every(period_s, length_s, depth=MICRO):
    return [(at_s, at_s + length_s, depth) for at_s in np.arange(0, END_S, period_s).round(3)]


def test_the_metrics_know_the_states_that_a_detector_may_name():
    assert STATE_NAMES == STATES


def test_a_run_of_one_state_lasts_until_another_answer_or_the_end():
    found = namings_of(np.arange(1.0, 8), np.array([0, 1, 1, 2, 0, 3, 3], np.int8), end_s=9)
    assert found.tolist() == [[2, 4, 1], [4, 5, 2], [6, 9, 3]]


STORIES = {  # the namings; then for each state the latency of LONG, and the false events
    "each in time": ([(1001.1, 1003, 1), (1003, 1006.2, 2), (1006.2, 1008.1, 3)], [0.1, 0, 0.2], [0, 0, 0]),
    "at the edge of the tolerance": ([(1000.8, 1008, 1)], [-0.2, None, None], [0, 0, 0]),
    "too early": ([(1000.7, 1008, 1)], [None] * 3, [1, 0, 0]),
    "too early, and again in time": ([(1000.2, 1000.3, 1), (1001, 1008, 1)], [None] * 3, [2, 0, 0]),
    "only sleep": ([(1003, 1008, 2)], [2, 0, None], [0, 0, 0]),
    "unresponsive for everything": ([(1001, 1008, 3)], [None] * 3, [0, 0, 1]),
    "too deep, then stepping down": ([(1001, 1001.1, 3), (1001.1, 1008, 1)], [None] * 3, [0, 0, 1]),
    "as the eyes open": ([(1008.2, 1009, 1)], [7.2, None, None], [0, 0, 0]),
    "after the fact": ([(1008.3, 1009, 3)], [None] * 3, [0, 0, 0]),
    "long after the fact": ([(1010.5, 1011, 3)], [None] * 3, [0, 0, 1]),
    "held for as long as allowed": ([(1001, 1010, 1)], [0, None, None], [0, 0, 0]),
    "held for 25 s more": ([(1001, 1035, 1)], [0, None, None], [3, 0, 0]),
    "stepping down as they open": ([(1006, 1008, 3), (1008, 1009, 2), (1009, 1010, 1)], [5, 3, 0], [0, 0, 0]),
    "stepping down and staying": ([(1006, 1008, 3), (1008, 1015, 1)], [5, 3, 0], [1, 0, 0]),
    "flickering in the closure": ([(1001, 1002, 1), (1002.1, 1003, 1), (1004, 1008, 1)], [0, None, None], [2, 0, 0]),
    "without a closure": ([(2000, 2000.001, 2)], [None] * 3, [0, 1, 0]),
    "in the warm-up": ([(100, 110, 2)], [None] * 3, [0, 0, 0]),
    "always": ([(0, END_S, 1)], [None] * 3, [360, 0, 0]),
    "flickering blindly": (every(0.5, 0.25), [None] * 3, [7200, 0, 0]),
}


@pytest.mark.parametrize(("namings", "latencies_s", "false_events"), STORIES.values(), ids=STORIES)
def test_a_state_counts_only_for_its_own_closure(namings, latencies_s, false_events):
    results = scored(drive(LONG, namings))
    assert figures(results, "latency_median_s") == latencies_s
    assert figures(results, "detected_rate") == [float(each is not None) for each in latencies_s]
    assert figures(results, "false_events") == figures(results, "false_per_hour") == false_events


@pytest.mark.parametrize(("length_s", "closures", "false_events"), [(0.79, 0, 1), (0.8, 0, 0), (0.99, 0, 0), (1, 1, 0)])
def test_a_closure_within_the_tolerance_of_its_limit_may_be_named_but_need_not(length_s, closures, false_events):
    found = scored(drive([(1000.1, 1000.1 + length_s)], [(1000.9, 1001.2, MICRO)])).summary
    assert (found["microsleep_closures"], found["microsleep_false_events"]) == (closures, false_events)


def test_a_state_may_be_held_from_one_closure_into_the_next():
    results = scored(drive([(1000, 1002), (1002.5, 1004), (1010, 1012)], [(1001.1, 1012, MICRO)]))
    assert results.table("closures").latency_s.fillna(-1).tolist() == [0.1, 0, -1]
    assert results.table("false_states")[["start_s", "end_s"]].values.tolist() == [[1006, 1012]]


def test_a_miss_is_infinitely_late():
    closures = [(at_s, at_s + 2) for at_s in range(400, 900, 100)]
    namings = [(401.1, 402, MICRO), (501.2, 502, MICRO), (601.3, 602, MICRO)]
    results = scored(drive(closures, namings), require=["microsleep_latency_p90_s<=1"])
    assert results.summary["microsleep_latency_median_s"] == 0.3
    assert "too many closures were missed" in results.reasons[0]


def test_states_count_only_at_speed_and_after_the_warm_up():
    speeds_kmh = np.repeat(np.array([20, 19.9, np.nan], np.float32), [1500, 1800, 600])
    closures = [(100, 102), (1000, 1002), (2000, 2002), (3500, 3502), (3898.9, 3900)]
    found = scored(drive(closures, [(1200, 1201, MICRO), (2500, 2501, MICRO)], speeds_kmh=speeds_kmh)).summary
    assert (found["microsleep_closures"], found["microsleep_false_events"], found["closure_hours"]) == (2, 1, 0.5)


def test_the_limits_of_closure_are_rules():
    results = scored(drive(LONG, [(1002, 1008, MICRO)]), rules=["microsleep=2s", "unresponsive=10"])
    assert (figures(results, "closures"), results.summary["microsleep_latency_median_s"]) == ([1, 1, 0], 0)
    for wrong in ("microsleep=4", "microsleep=0.3", "closure_tolerance=1", "state_hold=0"):
        with pytest.raises(InputError, match=wrong.split("=")[0]):
            rescored(Scoring(), [wrong])


@pytest.mark.parametrize(
    ("outcome", "limit", "why"),
    [
        (drive([]), "sleep_detected_rate>=0", "never shut for that long"),
        (drive([]), "sleep_latency_median_s<=1", "never shut for that long"),
        (drive(LONG), "sleep_latency_median_s<=1", "named no state"),
        (drive(None, [(1, 2, 1)]), "sleep_false_events<=0", "not known"),
        (drive([], first_decision_s=None), "sleep_false_events<=0", "too little time"),
        (drive([], first_decision_s=3800.0), "sleep_false_per_hour<=1", "too little time"),
        (drive([], speeds_kmh=np.zeros(END_S, np.float32)), "sleep_false_events<=0", "too little time"),
    ],
)
def test_a_limit_fails_where_there_was_nothing_to_test_it(outcome, limit, why):
    results = scored(outcome, require=[limit])
    assert results.verdict == "fail" and why in results.reasons[0]


def test_a_perfect_record_on_few_closures_has_wide_intervals():
    intervals = scored(*[drive(LONG, [(1001, 1008, MICRO)])] * 2).intervals
    assert intervals["microsleep_detected_rate"] == pytest.approx((0.025**0.5, 1))
    assert intervals["microsleep_false_per_hour"] == pytest.approx((0, -np.log(0.025) / 2))


@pytest.mark.parametrize(
    ("alarms", "share", "chance"),
    [([], 0, 0), ([(0, END_S)], 1, 1), ([(1003.5, 1035.5)], 0.5, 0.01), ([(1004, 1036)], 0, 0.01)],
)
def test_an_alarm_at_a_microsleep_stands_beside_what_chance_gives(alarms, share, chance):
    results = scored(drive([(1000, 1002), (2000, 2002)], alarms=alarms))
    assert results.summary["microsleep_alarmed_rate"] == share
    assert results.summary["microsleep_alarmed_by_chance"] == pytest.approx(chance)
    assert results.summary["microsleep_detected_rate"] == 0
    assert f"it would have been on at {chance:.0%}" in summary(results) and "Eye closures" not in summary(results)


def test_a_drive_without_closure_truth_has_no_such_figure_and_says_so():
    results = scored(drive(None, [(1001, 1008, MICRO)]))
    assert all(value is None for name, value in results.summary.items() if name.startswith((*STATES, "closure")))
    assert "states are not scored; those named were 1 microsleep" in summary(results)
    assert "Eye closures" not in summary(results)


def test_a_failed_limit_leads_to_its_drive_and_the_figures_reach_ci():
    right = drive(LONG, [(1003, 1008, SLEEP)])
    results = scored(right, drive(LONG), right, require=["sleep_latency_p90_s<=0.2"])
    assert Leads(results).of_check(results.checks[0])[0] == 1
    assert "| sleep | 67% (2/3) | +0.00 s | missed | 0.00 |" in summary(results)
    assert '<property name="sleep_false_per_hour" value="0.0"' in junit(results)


@pytest.fixture
def compare(tmp_path):
    def compare(old, new, **options):
        for name, namings in (("old", old), ("new", new)):
            (tmp_path / name).write_text(scored(*[drive(LONG, namings)] * 6).model_dump_json())
        return bench.compare(tmp_path / "old", tmp_path / "new", **options)

    return compare


RIGHT, SLOW, NOISY = [(1001, 1008, MICRO)], [(1001.5, 1008, MICRO)], [(1001, 1008, MICRO), (2000, 2001, MICRO)]


@pytest.mark.parametrize(
    ("old", "new", "outcome", "how"),
    [
        (RIGHT, RIGHT, "same", None),
        (SLOW, RIGHT, "better", None),
        (RIGHT, SLOW, "worse", "0.50 s later"),
        (RIGHT, NOISY, "worse", "events went from 0 to 1"),
        (NOISY, [], "worse", "went from 1 to 0"),
    ],
)
def test_states_are_gated_against_a_baseline(compare, old, new, outcome, how):
    results = compare(old, new)
    assert (results.comparison.outcome, results.verdict) == (outcome, "fail" if how else "pass")
    assert [how in each.how for each in results.comparison.worse_drives] == ([True] * 6 if how else [])


@pytest.mark.parametrize(
    ("changed", "delay_s", "tolerances", "reason"),
    [
        (1, None, [], 'for driver 0 ("microsleep" from 2 to 0)'),
        (4, 3, [], 'Of the 60 closures that both runs detect as "microsleep", 8 are now named over 0.2 s later'),
        (3, 3, [], None),
        (4, 0.2, [], None),
        (4, 3, ["microsleep_latency_median_s=2"], None),
    ],
)
def test_the_gate_sees_what_a_share_or_a_median_hides(tmp_path, changed, delay_s, tolerances, reason):
    """Of thirty drivers with two closures each, a few are now answered late or never."""

    def answered(delay_s):
        namings = [] if delay_s is None else [(at_s + 1 + delay_s, at_s + 8, MICRO) for at_s in (1000, 2000)]
        return drive([(1000, 1008), (2000, 2008)], namings)

    (tmp_path / "old").write_text(scored(*[answered(0)] * 30).model_dump_json())
    new = scored(*[answered(delay_s)] * changed, *[answered(0)] * (30 - changed))
    (tmp_path / "new").write_text(new.model_dump_json())
    results = bench.compare(tmp_path / "old", tmp_path / "new", tolerances=tolerances)
    assert [reason in each for each in results.reasons] == ([True] if reason else [])
    assert results.comparison.outcome == ("worse" if reason else "same")
    assert not reason or Leads(results).of_check(next(each for each in results.checks if not each.passed))[0] < changed


@pytest.mark.parametrize(("new", "verdict"), [(RIGHT, "pass"), ([], "fail")])
def test_states_that_cannot_be_scored_must_not_change(tmp_path, new, verdict):
    for name, namings in (("old", RIGHT), ("new", new)):
        (tmp_path / name).write_text(scored(drive(None, namings)).model_dump_json())
    results = bench.compare(tmp_path / "old", tmp_path / "new")
    assert results.verdict == verdict
    assert ("its states changed; there were 1, and are 0" in summary(results)) == (verdict == "fail")


def test_an_exact_comparison_sees_states_and_one_without_states_does_not_list_them(compare):
    assert "states changed in 6 of 6" in compare(RIGHT, [(1001.05, 1008, MICRO)], exact=True).reasons[0]
    assert not [each for each in compare([], []).comparison.differences if "sleep" in each.metric]


def test_outside_alarms_may_name_states(write):
    alarms = write("alarms.csv", "start_s,end_s,State\n1001.1,1008,Microsleep\n1003,1008, sleep\n2000,2005,\n")
    closures = write("closures.csv", "start_s,end_s\n1000,1004\n1004,1008\n3000,3002\n")
    results = bench.score(3, alarms, closures=closures, duration_s=END_S)
    assert (figures(results, "detected"), figures(results, "closures")) == ([1, 1, 0], [2, 1, 1])
    assert (figures(results, "false_events"), results.summary["false_alarms"]) == ([0, 0, 0], 2)
    without = bench.score(3, alarms, duration_s=END_S)
    assert without.summary["sleep_closures"] is None and "--closures" in without.drives[0].notices[0]
    with pytest.raises(InputError, match="line 2: state: got 'nap'; allowed: microsleep"):
        bench.score(3, write("other.csv", "start_s,end_s,state\n1,2,nap\n"), closures=closures, duration_s=END_S)
    with pytest.raises(InputError, match="1 of its 3 closures start after"):
        bench.score(3, alarms, closures=closures, duration_s=2500)
