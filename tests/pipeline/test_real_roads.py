"""An alert human on public roads: the five Udacity files, joined. No model was trained or tuned on them."""

from itertools import permutations

import numpy as np
import pytest

from drowsebench.bench import read_recording
from drowsebench.pipeline import load_detector

WARM_UP_S = 300
ORDERS = list(permutations(range(5)))


@pytest.fixture(scope="module")
def parts(data):
    return [read_recording(path).signals for path in sorted((data / "steering/human").glob("udacity_*"))]


def share_in_alarm(detector, parts, order):
    """Of the time after the warm-up."""
    signals = {name: np.concatenate([parts[index][name].values for index in order]) for name in parts[0]}
    time_s, alarm, score = load_detector(detector)().push(signals)
    assert np.isfinite(score).mean() > 0.1  # it may hold off at low speeds, but not throughout
    return alarm[time_s > WARM_UP_S].mean()


@pytest.mark.parametrize("orders", [ORDERS[::17], pytest.param(ORDERS, marks=pytest.mark.slow)], ids=["some", "all"])
@pytest.mark.parametrize("detector", ["steering", "fusion"])
def test_a_shipped_detector_is_seldom_in_alarm_in_any_order(parts, detector, orders):
    shares = [share_in_alarm(detector, parts, order) for order in orders]
    print(f"{detector}: in alarm for {np.mean(shares):.1%} on average, and {max(shares):.1%} at most")
    assert max(shares) <= 0.1
