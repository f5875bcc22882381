import numpy as np
import pytest
from scipy.stats import kurtosis

from drowsebench.synth.noise import smooth_drift


@pytest.mark.parametrize("memory", [0.04, 3, 200, 1e5])
def test_a_smooth_drift_has_an_sd_of_1_from_its_first_sample_on(memory):
    rng = np.random.default_rng(0)
    drifts = np.array([smooth_drift(rng, 100, memory) for _ in range(2000)])
    assert drifts.std(axis=0)[[0, 10, -1]] == pytest.approx(1, abs=0.05)


def test_a_smooth_drift_has_no_straight_pieces():
    """Between straight pieces, all the bending is in a few corners."""
    values = smooth_drift(np.random.default_rng(0), 20_000, 400)
    assert abs(kurtosis(np.diff(values, 2))) < 0.2
    assert np.diff(values, 2).std() < 0.4 * np.diff(values).std()


def test_a_smooth_drift_keeps_its_luck_with_another_memory_or_length():
    usual, other = (smooth_drift(np.random.default_rng(0), size, memory) for size, memory in ((9000, 399), (9500, 401)))
    assert np.abs(usual - other[:9000]).max() < 0.02
