import warnings

import numpy as np
import pytest
from scipy.signal import find_peaks, lombscargle

from drowsebench.scenarios import World
from drowsebench.synth import simulate
from drowsebench.synth.body.breathing import BreathArguments, lung_volume, plan_breaths
from drowsebench.synth.body.heart import beat_times
from drowsebench.synth.body.skin import bateman
from drowsebench.synth.constants import for_kernel


def test_a_heart_at_80_beats_every_750_ms():
    """A generator that drops a part of a beat from a short signal gives fewer beats a minute than were asked for."""
    beats_s = beat_times(np.full(4 * 10, 80.0))
    assert len(beats_s) == 13
    assert np.diff(beats_s) == pytest.approx(0.75, abs=1e-12)


def test_15_breaths_a_minute_give_15_maxima_at_the_ends_of_inhalation():
    """A belt measures volume. A generator that gave the flow of air would peak in the middle of inhalation."""
    level = np.ones(4 * 60)
    breaths = plan_breaths(
        length_s=4 * level,
        depth=level,
        variation=0 * level,
        inhale_share=0.4 * level,
        exhale_speed=5.0,
        yawns=np.empty((0, 3)),
        constants=for_kernel(BreathArguments, World().breathing),
        rng=np.random.default_rng(0),
    )
    peaks_s = find_peaks(lung_volume(breaths, 64 * 60, 64))[0] / 64
    assert peaks_s == pytest.approx(1.6 + 4 * np.arange(15), abs=1 / 64)
    assert breaths[:, 1] == pytest.approx(peaks_s, abs=1 / 64)


def test_breathing_shows_in_the_intervals_and_in_the_pulse_height(steady):
    """Tools read breathing from a PPG by either sign, and find none in a generated one that lacks theirs."""
    driver = {"breath_rate_per_min": 15, "breath_variation": 0.02}
    drive = simulate(steady(duration=300, driver=driver, sensors={"movement": 0}), 2)
    beats_s, ppg = drive.truth.beats_s[1:-1], drive.signals["ppg"].values
    heights = [ppg[n] - ppg[n - 24 : n].min() for n in np.rint(beats_s * 64).astype(int)]
    hz = np.linspace(0.16, 0.45, 200)
    for series in (np.diff(beats_s), np.array(heights[1:])):
        power = lombscargle(beats_s[1:], series - series.mean(), 2 * np.pi * hz)
        assert hz[power.argmax()] == pytest.approx(len(drive.truth.breaths_s) / 300, abs=0.015)
        assert hz[power.argmax()] == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(("rise_s", "decay_s", "peak_s", "half_s"), [(0.7, 2, 1.131, 2.15), (1, 3.75, 1.802, 3.70)])
def test_a_response_has_the_bateman_shape(rise_s, decay_s, peak_s, half_s):
    response = bateman(np.append(0.4, np.zeros(80)), rise_s, float(decay_s))
    top = response.argmax()
    assert (top / 64, response[top]) == pytest.approx((peak_s, 0.4), abs=0.01)
    assert np.argmax(response[top:] < 0.2) / 64 == pytest.approx(half_s, abs=0.03)


def test_neurokit_finds_the_true_beats_and_breaths(steady):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import neurokit2 as nk

    def agreement(found_s, true_s, within_s):
        hits = np.sum(np.abs(found_s[:, None] - true_s).min(axis=0) < within_s)
        return 2 * hits / (len(found_s) + len(true_s))

    beats, breaths = [], []
    for driver in range(8):
        drive = simulate(steady(3 + 6 * (driver % 2)), driver)
        ppg, resp = drive.signals["ppg"].values, drive.signals["resp"].values
        beats.append(
            agreement(nk.ppg_findpeaks(nk.ppg_clean(ppg, 64), 64)["PPG_Peaks"] / 64, drive.truth.beats_s, 0.05)
        )
        breaths.append(
            agreement(nk.rsp_findpeaks(nk.rsp_clean(resp, 64), 64)["RSP_Peaks"] / 64, drive.truth.breaths_s, 0.5)
        )
    print(f"F1: beats {np.mean(beats):.3f}, breaths {np.mean(breaths):.3f}")
    assert np.mean(beats) > 0.98
    assert np.mean(breaths) > 0.93


def test_artefacts_follow_the_steering(steady):
    still = {"restlessness": 0}
    moved, clean = (simulate(steady(9, 1800, driver=still, sensors={"movement": scale}), 1) for scale in (5, 0))
    turning = np.abs(np.diff(moved.signals["steering"].values, append=0)).reshape(-1, 300).mean(axis=1)[:-1]
    for channel in ("ppg", "eda"):
        added = np.diff(moved.signals[channel].values - clean.signals[channel].values, append=0)
        assert np.corrcoef(np.abs(added).reshape(-1, 320).mean(axis=1)[:-1], turning)[0, 1] > 0.3
