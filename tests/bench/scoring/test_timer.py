"""The blind timer: as strong as a schedule can be, and no stronger."""

from itertools import product

import numpy as np
import pytest

from drowsebench.bench.reports.markdown import summary
from drowsebench.bench.scoring.assessment import Driven, assess
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.run_record import Run
from drowsebench.bench.scoring.schedules import Cells, Stakes, best_schedules
from drowsebench.bench.scoring.spans import spans_of
from drowsebench.bench.scoring.tally import tally
from drowsebench.bench.scoring.timer import best_timer
from drowsebench.bench.scoring.truth import ground_truth
from drowsebench.scenarios import Scoring

RULES = Scoring()


def kss(onset_s, length_s=7200, drowsy_s=600):
    levels = np.full(length_s, 3, np.int8)
    levels[onset_s : onset_s + drowsy_s] = 8
    return levels


def timer(onsets_s, rate, people=None):
    drives = [ground_truth(kss(int(each)), 7200, RULES) for each in onsets_s]
    return best_timer(drives, people or range(len(drives)), rate, RULES)


@pytest.mark.parametrize("seed", range(4))
def test_no_schedule_is_worth_more_than_the_one_found(seed):
    rules = Scoring(warm_up=30, in_time=60, early=30, recovery=0, episode_gap=0, alarm_gap=30, false_alarm_span=60)
    rng = np.random.default_rng(seed)
    levels = [np.repeat(rng.choice([3, 3, 7, 8], rng.integers(6, 12)), 30).astype(np.int8) for _ in range(6)]
    drives = [ground_truth(each, len(each), rules) for each in levels]
    cells, prices = Cells.covering(drives, rules), np.array([3, 0.7, 0.3, 0.05])
    stakes = Stakes.of(drives, cells)
    allowed = [each for each in map(np.array, product([False, True], repeat=cells.count)) if longest(each) <= 2]
    found = best_schedules([([stakes], 1e-3)], prices, cells)[0]
    in_time, false_alarms = stakes.outcome(np.array(allowed))
    own = stakes.outcome(found)
    assert own[0] - prices * own[1] == pytest.approx((in_time - prices[:, None] * false_alarms).max(axis=1))
    for schedule, counts in zip(found, own.T, strict=True):
        tallies = [tally(each, cells.alarms(schedule), rules) for each in drives]
        assert sum(episode.in_time for each in tallies for episode in each.episodes) >= counts[0]
        assert sum(each.false_alarms for each in tallies) == counts[1]


def longest(schedule):
    return np.diff(spans_of(schedule)).max(initial=0)


def test_an_onset_at_a_fixed_time_is_caught_for_nothing():
    found = timer([3000] * 4, 0)
    assert (found.metrics["in_time_rate"], found.metrics["false_alarms"], found.fitted_on) == (1, 0, "other drivers")


def test_it_uses_alarms_as_long_as_count_as_one():
    """Onsets lie evenly in 6,000 s. An alarm of 300 s is in time for those of 600 s, and a pulse for half as many."""
    onsets_s = np.random.default_rng(0).uniform(600, 6600, 400)
    found = timer(onsets_s, 2).metrics
    alarms = 2 * 6180 / 3600 / 0.9  # one in ten falls in the episode, and is free
    assert found["in_time_rate"] == pytest.approx(alarms * 600 / 6000, abs=0.05)
    assert 1.95 < found["false_alarms_per_hour"] <= 2


def test_it_never_learns_from_the_driver_that_it_is_scored_on():
    onsets_s = [1500] * 3 + [5500] * 3
    assert timer(onsets_s, 0.6, people=[0, 0, 0, 1, 1, 1]).metrics["in_time"] == 0
    assert timer(onsets_s, 0.6, people=[0, 1, 2, 0, 1, 2]).metrics["in_time"] == 6
    alone = timer(onsets_s, 0.6, people=[0] * 6)
    assert (alone.metrics["in_time"], alone.fitted_on) == (6, "these drives")


def test_few_drivers_do_not_make_it_weak():
    rng = np.random.default_rng(1)
    few = [timer(rng.normal(3600, 500, 4), 1.5).metrics["in_time_rate"] for _ in range(8)]
    assert np.mean(few) > timer(rng.normal(3600, 500, 100), 1.5).metrics["in_time_rate"] - 0.15


@pytest.mark.parametrize("rules", [{"warm_up": 9000}, {"false_alarm_span": 1}, {"alarm_gap": 9000}, {"in_time": 0}])
def test_it_keeps_to_the_rate_under_odd_rules(rules):
    rules = Scoring(**rules)
    drives = [ground_truth(kss(each, 3600), 3600, rules) for each in (900, 1700, 2000)]
    assert (best_timer(drives, range(3), 3, rules).metrics["false_alarms_per_hour"] or 0) <= 3


def judged(onsets_s, **more):
    drives = [Driven("s", n, "", Outcome(7200, np.empty((0, 2)), kss(at), **more)) for n, at in enumerate(onsets_s)]
    return assess(drives, Run(detector="d", seed=0, scoring=RULES, versions={}))


def test_it_gets_no_free_alarms_while_the_detector_is_idle():
    assert judged([1000, 2000, 3000, 4000], first_decision_s=6000).baselines["timer"].metrics["in_time"] == 0


def test_reports_lead_with_it_and_say_when_it_had_no_other_driver():
    text = summary(judged([3000]))
    assert text.index("| Best timer | 100% (1/1) | 0.00 |") < text.index("### Metrics")
    assert "no other driver" in text
    assert "no more often than the timer" in text
    assert "no other driver" not in summary(judged([3000, 3000]))
