"""The scoring rules, on cases worked by hand and against a second, naive reading of them."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as peer

from drowsebench.bench.scoring import ddaw
from drowsebench.bench.scoring.assessment import Driven, assess
from drowsebench.bench.scoring.metrics import Pool, Scored
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.run_record import Run
from drowsebench.bench.scoring.spans import joined
from drowsebench.bench.scoring.tally import EpisodeResult, Tally
from drowsebench.bench.scoring.truth import levels
from drowsebench.scenarios import Scoring

WORKED = [(3, 1800), (7, 300), (8, 1500)]


def outcome(stages, alarms, scores=None):
    kss = np.repeat(*np.array(stages).T).astype(np.int8)
    return Outcome(float(len(kss)), np.array(alarms, dtype=float).reshape(-1, 2), kss, scores)


def results(*outcomes):
    drives = [Driven("s", driver, "", each) for driver, each in enumerate(outcomes)]
    return assess(drives, Run(detector="d", seed=0, scoring=Scoring(), versions={}))


def summary(stages, alarms, *names):
    found = results(outcome(stages, alarms)).summary
    return tuple(found[name] for name in names)


@pytest.mark.parametrize(
    ("alarms", "expected"),
    [
        ([2160, 2170], (60, 1, 0)),
        ([1900, 3600], (-200, 1, 0)),
        ([2500, 3600], (400, 0, 0)),
        ([600, 610, 650, 660, 900, 910], (None, 0, 2)),
        ([0, 3600], (-300, 1, 5)),
        ([2400, 2400.1], (300, 1, 0)),
        ([700.2, 700.3, 2400.1, 2400.2], (300.1, 0, 1)),
        ([600, 610, 670, 680], (None, 0, 2)),
        ([600, 900, 1790, 1800], (None, 0, 2)),
        ([0, 300], (None, 0, 0)),
    ],
)
def test_worked_cases(alarms, expected):
    assert summary(WORKED, alarms, "latency_median_s", "in_time", "false_alarms", "alert_hours") == (
        *expected,
        1500 / 3600,
    )


def test_episodes():
    names = "episodes", "censored", "latency_median_s", "alert_hours"
    assert summary([(3, 400), (8, 400), (6, 59), (8, 400)], [], *names) == (1, 0, None, 100 / 3600)
    assert summary([(3, 400), (8, 400), (6, 60), (8, 400)], [], "episodes") == (2,)
    assert summary([(3, 400), (7, 400), (3, 100)], [], *names) == (0, 0, None, 200 / 3600)
    assert summary([(8, 1000)], [100, 300], *names) == (1, 0, None, 0)  # it ends within the warm-up
    assert summary([(8, 1000)], [100, 301], *names) == (1, 0, -200, 0)
    assert summary([(8, 250), (3, 750)], [], *names) == (0, 0, None, 630 / 3600)
    assert summary([(3, 701), (8, 299)], [705, 800], *names) == (0, 1, None, 401 / 3600)
    assert summary([(3, 400), (7, 1000), (8, 400)], [500, 800], "detected") == (0,)
    assert summary([(3, 400), (7, 1000), (8, 400)], [500, 801], "latency_median_s") == (-600,)
    assert levels(np.array([6.49, 6.5, 7.5 - 1e-13, 8.5])).tolist() == [6, 7, 8, 9]


def naive(kss, alarms):
    """In half seconds, one at a time. Level 0 is not scored."""
    on = [any(start <= half / 2 < end and end > 300 for start, end in alarms) for half in range(2 * len(kss))]
    stretches = []
    for second in (second for second, level in enumerate(kss) if level > 6):
        if stretches and second - stretches[-1][1] < 60 and 0 not in kss[stretches[-1][1] : second]:
            stretches[-1][1] = second + 1
        else:
            stretches.append([second, second + 1])
    episodes = [(start, end) for start, end in stretches if max(kss[start:end]) >= 8]
    latencies = []
    for start, end in episodes:
        onset = next((second for second in range(max(start, 300), end) if kss[second] >= 8), None)
        if onset is not None and [*kss, 0].index(0, onset) - onset >= 300:
            halves = range(2 * max(start, onset - 600), 2 * end)
            latencies.append(next((half / 2 - onset for half in halves if on[half]), None))
    alert = [
        0 < level <= 6 and t >= 300 and not any(a <= t < b + 120 for a, b in episodes) for t, level in enumerate(kss)
    ]
    false = []
    for half in (half for half, said in enumerate(on) if said and alert[half // 2]):
        if false and half - false[-1][1] < 120:
            false[-1][1] = half + 1
        else:
            false.append([half, half + 1])
    return latencies, sum(alert), sum(math.ceil((end - start) / 600) for start, end in false)


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 3, 6, 7, 8, 9]), st.sampled_from([1, 59, 60, 120, 299, 301, 700])),
        min_size=1,
        max_size=9,
    ),
    st.lists(st.tuples(st.integers(0, 4000), st.sampled_from([1, 20, 119, 600, 601, 1500])), max_size=6),
)
def test_any_drive_scores_as_a_naive_reading_of_the_rules(stages, halves):
    alarms = joined(np.array([[start / 2, (start + length) / 2] for start, length in halves]).reshape(-1, 2))
    driven = outcome(stages, alarms)
    tally = results(driven).drives[0].tally
    assert ([each.latency_s for each in tally.episodes], tally.alert_s, tally.false_alarms) == naive(
        driven.levels.tolist(), alarms.tolist()
    )


def test_second_by_second_metrics_equal_scikit_learn():
    rng = np.random.default_rng(0)
    scores = [
        (rng.normal(size=3600) + (np.arange(3600) > 2000) + shift).round(1).astype(np.float32) for shift in (0, 2)
    ]
    found = results(
        outcome(WORKED, [1000, 1200, 2500, 3600], scores[0]), outcome(WORKED, [2100, 2200], scores[1])
    ).summary
    counted = np.r_[300:1800, 2100:3600]
    truth, said = (
        np.tile(counted >= 2100, 2),
        np.r_[np.isin(counted, np.r_[1000:1200, 2500:3600]), np.isin(counted, np.r_[2100:2200])],
    )
    for name in ("accuracy", "balanced_accuracy", "recall", "precision"):
        assert found[name] == pytest.approx(getattr(peer, f"{name}_score")(truth, said))
    assert found["auc"] == pytest.approx(peer.roc_auc_score(truth, np.concatenate([each[counted] for each in scores])))


def test_the_confusion_matrix_of_the_steering_paper_gives_96_15_percent():
    found = Pool([Scored(0, Tally((), 0, 0, 25026, 814, 814, 9515, 10053))]).metrics()
    assert [found[name] for name in ("accuracy", "recall", "precision")] == pytest.approx(
        [0.9615, 0.9465, 0.9212], abs=5e-5
    )


def test_a_miss_is_infinitely_late():
    def quantiles(*latencies_s):
        tally = Tally(tuple(EpisodeResult(0, 1, each, True) for each in latencies_s), 0, 0, 0, 0, 0, 0, 0)
        found = Pool([Scored(0, tally)]).metrics()
        return found["latency_median_s"], found["latency_p90_s"]

    assert quantiles(10, 20, None, None) == (20, None)
    assert quantiles(10, None, None) == (None, None)
    assert quantiles(*range(9), None) == (4, 8)


def test_intervals_resample_drivers_and_are_never_sure_of_zero():
    quiet, noisy = outcome(WORKED, [2100, 3600]), outcome(WORKED, [0, 3600])
    ends = results(*[quiet] * 4).intervals
    assert ends["false_alarms_per_hour"] == pytest.approx((0, 3.689 / (4 * 1500 / 3600)), abs=1e-3)
    assert ends["in_time_rate"] == pytest.approx((0.025**0.25, 1))
    assert results(quiet, noisy).intervals["alarm_share_of_alert_time"] == (0, 1)
    assert results(quiet).intervals == {}


def test_blind_baselines():
    found = results(*[outcome(WORKED, [600, 610])] * 20).baselines
    figures = {
        key: (each.metrics["in_time_rate"], each.metrics["false_alarms_per_hour"]) for key, each in found.items()
    }
    assert (figures["never"], figures["always"], figures["clock"]) == ((0, 0), (1, 12), (1, 0))
    assert (found["clock"].after_s, found["periodic"].every_s) == (2100, 1500)
    assert figures["periodic"] == pytest.approx((600 / 1500, 2.4), abs=0.13)


@pytest.mark.parametrize(
    ("ratings", "alarms", "found"),
    [
        ([6, 7, 8], [120, 125], "true_positive"),
        ([5, 6, 6], [120, 125], "no_event"),
        ([7, 8, 8], [], "false_negative"),
        ([7, 9, 8], [], "false_negative"),
        ([7, 8], [], "false_negative"),
        ([7, 8, 7], [], "outlier"),
        ([7, 8, 6], [], "excluded"),
        ([7, 8, 8], [400, 405], "true_positive"),
        ([7, 8, 8, 8], [700, 705], "false_negative"),
        ([7, 8, 7, 8, 8], [], "false_negative"),
        ([8, 8, 9], [], "unscorable"),
        ([3, 4, 7, 8], [0, 900], "true_positive"),
    ],
)
def test_ddaw_findings(ratings, alarms, found):
    reports = np.column_stack([300.0 * np.arange(len(ratings)), ratings])
    assert ddaw.finding(reports, np.reshape(alarms, (-1, 2)), 0) == found


def test_ddaw_verdicts():
    def verdict(shares, interval_s=300, road=False):
        findings = [
            (person, "true_positive" if n < hits else "false_negative")
            for person, (hits, of) in enumerate(shares)
            for n in range(of)
        ]
        return ddaw.verdict(findings, interval_s, road)

    four = [(1, 1)] * 4 + [(0, 1)] * 6
    assert verdict([(1, 1)] * 5 + [(0, 1)] * 5).passed
    assert (verdict(four).passed, verdict(four, road=True).passed, round(verdict(four).sd, 2)) == (False, True, 48.99)
    mixed = verdict([(1, 2)] * 5 + [(1, 4)] * 5)
    assert (mixed.passed, round(mixed.bound, 2), round(mixed.bound_of_mean, 2)) == (False, 16.94, 31.0)
    assert verdict([(1, 3)] * 10).passed
    assert verdict([(1, 1)] * 9).passed is None
    assert (verdict(four, 1200).mean_limit, verdict(four, 1200).bound_limit) == (45, 22.5)
    assert (
        ddaw.finding(np.array([[0, 7.0], [300, 7], [600, 8], [900, 8]]), np.array([[100.0, 200]]), 300)
        == "false_negative"
    )
