"""Time without a signal is no alert time. That must not flatter a detector that decides in it all the same."""

import numpy as np
import pytest

from drowsebench.bench.scoring.assessment import Driven, assess
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.run_record import Run
from drowsebench.bench.scoring.spans import seconds_in
from drowsebench.scenarios import Scoring

LOST = np.array([[start_s, start_s + 100.0] for start_s in range(400, 7200, 400)])  # a quarter of the time
NONE = np.empty((0, 2))


def judged(alarms):
    """Alert for 100 minutes, then drowsy for 20. The score is 1 for noise, and knows nothing of the driver."""
    levels = np.repeat(np.int8([3, 8]), [6000, 1200])
    outcome = Outcome(7200, alarms, levels, scores=seconds_in(LOST, 7200).astype(float), no_signal=LOST)
    run = Run(detector="noise", seed=0, scoring=Scoring(warm_up=400), versions={})
    return assess([Driven("wrist", None, "hash", outcome)], run)


def test_false_alarms_in_lost_time_count():
    summary = judged(LOST).summary
    assert (summary["false_alarms"], summary["alert_hours"]) == (14, pytest.approx(5600 / 3600))
    assert summary["auc"] == pytest.approx(0.5, abs=0.001)


def test_an_episode_in_lost_time_is_missed():
    summary = judged(NONE).summary
    assert (summary["episodes"], summary["in_time"], summary["alert_hours"]) == (1, 0, pytest.approx(4200 / 3600))


def test_a_score_for_noise_is_no_better_than_chance():
    assert judged(NONE).summary["auc"] == pytest.approx(0.375, abs=0.001)


def test_a_lower_threshold_pays_for_its_alarms_in_lost_time():
    (point,) = judged(NONE).trade_off
    assert (point.threshold, point.in_time_rate) == (0, 1)
    assert point.false_alarms_per_hour == pytest.approx(judged(LOST).summary["false_alarms_per_hour"])
