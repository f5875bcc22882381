"""Pulses of every shape give their true rate, and what is no pulse or breath is lost."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from drowsebench.pipeline import extract, feature_stream
from drowsebench.pipeline.features.peaks import RHYTHMS, PeakFinder, lost_in_hindsight

RATE = {"ppg": "heart_rate_mean", "resp": "breath_rate_mean"}
SAMPLES = 64 * 400


def pulse(bpm, waves=(), gaps=(1,), heights=(1,), noise=0.01, rate_hz=64, jitter=0.005, duration_s=90, end_bpm=None):
    """A PPG at 64 Hz, and its beats. `waves` has each later wave's delay and height. `gaps` and `heights` repeat."""
    rng = np.random.default_rng(bpm)
    time_s = np.arange(duration_s * rate_hz) / rate_hz
    ppg = noise * rng.normal(size=len(time_s)) + 0.05 * np.sin(1.5 * time_s)
    beats_s = [-0.1]
    while (now_s := beats_s[-1]) < duration_s:
        now_bpm = np.interp(now_s, [30, 50], [bpm, end_bpm or bpm])
        width_s = 0.07 * min(1, (90 / now_bpm) ** 0.5)
        near = np.abs(time_s - now_s) < 1.2
        for delay_s, height in ((0, 1), *waves):
            bell = np.exp(-0.5 * ((time_s[near] - now_s - delay_s) / width_s) ** 2)
            ppg[near] += heights[len(beats_s) % len(heights)] * height * bell
        sway = 1 + 0.03 * np.sin(1.5 * now_s) + jitter * rng.normal()
        beats_s.append(now_s + 60 / now_bpm * gaps[len(beats_s) % len(gaps)] * sway)
    return np.interp(np.arange(duration_s * 64) / 64, time_s, ppg), np.array(beats_s)


def assert_true_rate(bpm, **shape):
    ppg, beats_s = pulse(bpm, **shape)
    found = extract("physio", {"ppg": ppg})["heart_rate_mean"][-1]
    assert found == pytest.approx(60 / np.diff(beats_s[beats_s > 30]).mean(), rel=0.03), (bpm, shape)


@pytest.mark.parametrize("bpm", [35, 50, 65, 80, 98, 120, 150, 200])
def test_a_second_wave_is_no_beat(bpm):
    for delay_s, height in product((0.18, 0.25, 0.3, 0.36), (0.25, 0.45, 0.7)):
        if delay_s < 0.62 * 60 / bpm:
            assert_true_rate(bpm, waves=[(delay_s, height)])


@pytest.mark.parametrize(
    ("bpm", "shape"),
    [
        (98, {"waves": [(0.15, -0.3), (0.3, 0.33)]}),  # from a dip, and midway between beats
        (45, {"waves": [(0.3, 0.5), (0.55, 0.3)]}),
        (70, {"waves": [(0.25, 0.6), (0.45, 0.35)]}),
        (45, {"waves": [(0.3, 0.4)], "rate_hz": 30, "noise": 0.08}),
        (65, {"waves": [(0.3, 0.4)], "rate_hz": 30, "noise": 0.08}),
        (180, {"rate_hz": 30, "noise": 0.08}),
    ],
)
def test_third_waves_and_a_cameras_noise_are_no_beats(bpm, shape):
    assert_true_rate(bpm, **shape)


@pytest.mark.parametrize(("bpm", "low"), list(product([60, 110, 150, 175, 200], [0.6, 0.8, 1])))
def test_a_fast_or_alternating_pulse_is_not_halved(bpm, low):
    assert_true_rate(bpm, heights=(1, low))


@pytest.mark.parametrize("bpm", [55, 75])
@pytest.mark.parametrize("normal_beats", [0, 1, 7])
def test_early_beats_count(bpm, normal_beats):
    """Bigeminy, trigeminy, and one now and then."""
    assert_true_rate(bpm, gaps=(1.35, *[1] * normal_beats, 0.65), heights=(0.65, *[1] * (normal_beats + 1)))


def test_a_narrow_pulse_of_uneven_height_is_still_a_pulse():
    time_s = np.arange(64 * 120) / 64
    heights = np.random.default_rng(0).lognormal(0, 0.25, 120).repeat(64)
    table = extract("physio", {"ppg": heights * np.exp(-0.5 * ((time_s % 1 - 0.5) / 0.035) ** 2)})
    assert table["heart_rate_mean"][30:] == pytest.approx(60, abs=0.5)


def test_an_irregular_pulse_is_still_a_pulse():
    assert_true_rate(85, jitter=0.15)


@pytest.mark.parametrize(("bpm", "end_bpm"), [(50, 150), (150, 50)])
def test_every_beat_is_found_while_the_rate_changes(bpm, end_bpm):
    ppg, beats_s = pulse(bpm, waves=[(0.22, 0.5)], end_bpm=end_bpm)
    found_s = PeakFinder(RHYTHMS["ppg"]).push(ppg)[:, 0]
    first_s, last_s = beats_s[10] - 0.1, beats_s[-4] + 0.1
    assert found_s[(found_s > first_s) & (found_s < last_s)] == pytest.approx(beats_s[10:-3], abs=0.03)


def dead(kind):
    rng = np.random.default_rng(5)
    white, time_s = rng.normal(size=SAMPLES), np.arange(SAMPLES) / 64
    walk = np.cumsum(rng.normal(size=SAMPLES))
    return {
        "white": white,
        "pink": np.fft.irfft(np.fft.rfft(white) / np.sqrt(np.arange(1, SAMPLES // 2 + 2))),
        "brown": walk,
        "rail with spikes": 4095 - 40.0 * (rng.random(SAMPLES) < 0.005),
        "chatter": np.rint(0.3 * walk / walk.std() + 0.15 * white),
        "50 Hz": np.sin(2 * np.pi * 50 * time_s) + 0.02 * white,
        "60 Hz": np.sin(2 * np.pi * 60 * time_s) + 0.02 * white,
        "drift": np.sin(time_s / 15) + time_s / 100 + 0.001 * white,
    }[kind]


def alive(channel):
    time_s = np.arange(SAMPLES) / 64
    return pulse(70, duration_s=400)[0] if channel == "ppg" else np.sin(np.pi / 2 * time_s + np.sin(time_s / 5))


@pytest.mark.parametrize("channel", RATE)
@pytest.mark.parametrize("kind", ["white", "pink", "brown", "rail with spikes", "chatter", "50 Hz", "60 Hz", "drift"])
def test_what_is_no_pulse_or_breath_is_lost(channel, kind):
    table = extract("physio", {channel: dead(kind)})
    assert np.isnan(table.values).all()
    assert table.no_signal[channel][table.time_s > 100].all()
    assert lost_in_hindsight(dead(kind), RHYTHMS[channel]).mean() > 0.85
    for name in ("fusion", "fusion-2"):
        assert extract(name, {channel: dead(kind)}).no_signal[channel][17:].all()


def off_and_on(channel):
    samples = alive(channel)
    samples[64 * 120 : 64 * 270] = 0.02 * dead("pink")[: 64 * 150] / dead("pink").std()
    return samples


@pytest.mark.parametrize(("channel", "true_rate"), [("ppg", 70), ("resp", 15)])
def test_a_sensor_that_comes_off_gives_no_wrong_rate_and_is_trusted_again(channel, true_rate):
    table = extract("physio", {channel: off_and_on(channel)})
    rate, lost, time_s = table[RATE[channel]], table.no_signal[channel], table.time_s
    assert np.isnan(rate[(time_s > 160) & (time_s < 290)]).all() and np.isfinite(rate[time_s > 330]).all()
    assert rate[np.isfinite(rate)] == pytest.approx(true_rate, abs=2)
    assert lost[(time_s > 185) & (time_s < 270)].all() and not lost[(time_s < 120) | (time_s > 300)].any()


@pytest.mark.parametrize("channel", RATE)
def test_a_gap_costs_no_trust(channel):
    samples = alive(channel)
    samples[64 * 100 : 64 * 250] = np.nan
    table = extract("physio", {channel: samples})
    assert not table.no_signal[channel][table.time_s > 256].any()


@pytest.mark.parametrize("feature_set", ["physio", "fusion-2"])
def test_the_verdict_is_the_same_however_the_samples_are_split(feature_set):
    signals = {channel: off_and_on(channel) for channel in RATE}
    signals["ppg"][: 64 * 90] = pulse(70, waves=[(0.3, 0.5)])[0]
    whole, stream = extract(feature_set, signals), feature_stream(feature_set)
    cuts = np.sort(np.random.default_rng(0).integers(SAMPLES, size=150))
    blocks = zip(np.split(signals["ppg"], cuts), np.split(signals["resp"], cuts), strict=True)
    pieces = whole.joined([stream.push({"ppg": ppg, "resp": resp}) for ppg, resp in blocks])
    assert pieces.values == pytest.approx(whole.values, nan_ok=True)
    assert all(np.array_equal(pieces.no_signal[name], whole.no_signal[name]) for name in RATE)


def test_of_real_sensors_the_dead_belt_is_lost_and_fingers_ears_and_sound_belts_are_not(data):
    paths = [path for path in sorted((data / "physio/signals").iterdir()) if "stresspredict" not in path.name]
    assert len(paths) > 30
    for path in paths:
        for column, samples in pd.read_csv(path).filter(regex="ppg|resp").items():
            share = lost_in_hindsight(samples.to_numpy(), RHYTHMS[column.removesuffix("_ear")]).mean()
            if column != "resp" or "physiokit" not in path.name:
                assert share < (0.06 if "drivedb" in path.name else 0.001), (path.name, column)  # a driver moves
            elif "P12" in path.name:  # the other person's belt is between the two: its breaths come and go
                assert share > 0.9, path.name
