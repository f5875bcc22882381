"""What a drive's signals must not give away."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate


def steady_then(name, duration_s, later_kss):
    script = f"sleepiness.kss=[[0, 4], [200, 4], [210, {later_kss}]]"
    return simulate(load_scenario(name, ["sleepiness.shift=0", f"duration={duration_s}", script]), 1).signals


@pytest.mark.parametrize("name", ["bus-gradual", "journey-waves", "coach-recovery"])
def test_no_signal_foretells_the_length_of_the_drive_or_a_later_onset(name):
    short, long = steady_then(name, 240, 4), steady_then(name, 900, 9)
    for channel, signal in short.items():
        past = slice(170 * signal.rate_hz)  # a spell may lead into a microsleep by 20 s
        assert np.array_equal(signal.values[past], long[channel].values[past]), channel
    assert not np.array_equal(short["ppg"].values, long["ppg"].values[: len(short["ppg"].values)])


def unexplained_yaw(driver, kss, *overrides):
    """The logarithm of the size of those changes of yaw rate that the wheel does not account for."""
    scenario = load_scenario("ring-alert", ["duration=300", f"sleepiness.kss=[[0, {kss}]]", *overrides])
    signals = simulate(scenario, driver, channels=["steering", "yaw_rate"]).signals
    wheel, yaw = (np.diff(signals[name].values.reshape(-1, 15).mean(axis=1)) for name in ("steering", "yaw_rate"))
    around = sliding_window_view(np.pad(wheel, (6, 2)), 9)
    return np.log(np.abs(yaw - around @ np.linalg.lstsq(around, yaw)[0]).mean())


def test_the_road_does_not_go_quiet_for_a_drowsy_driver():
    def change(*overrides):
        return np.mean([unexplained_yaw(n, 9, *overrides) - unexplained_yaw(n, 3, *overrides) for n in range(24)])

    without_sway = change("sensors.yaw_rate.sway=0")
    assert without_sway < -0.05
    assert abs(change()) < abs(without_sway) / 2
