import warnings

import numpy as np
import pandas as pd
import pytest
import pywt
from scipy import stats
from scipy.spatial.distance import pdist

from drowsebench.bench import read_recording
from drowsebench.pipeline import extract
from drowsebench.pipeline.features.peaks import BREATH, PULSE, PeakFinder
from drowsebench.pipeline.features.rhythms import band_powers


@pytest.fixture(scope="module")
def nk():
    import neurokit2

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield neurokit2


def rates(times_s, ends_s):
    windows = (times_s[(times_s > end_s - 60) & (times_s <= end_s)] for end_s in ends_s)
    return np.array([60 / np.diff(each).mean() if len(each) > 2 else np.nan for each in windows])


def test_skin_features_equal_their_definitions_in_scipy_and_pywavelets(signals):
    table = extract("physio", {"eda": signals["eda"][: 128 * 30]})
    for x, row in zip(signals["eda"].reshape(-1, 128), table.values, strict=False):
        z = (x - x.mean()) / x.std()
        templates = (np.lib.stride_tricks.sliding_window_view(z, m)[:126] for m in (2, 3))
        likeness = [
            np.exp(-((pdist(t - t.mean(axis=1, keepdims=True), "chebyshev") / 0.2) ** 2)).sum() for t in templates
        ]
        fuzzy = np.log(likeness[0] / likeness[1])
        wavelet = stats.entropy([band @ band for band in pywt.wavedec(z, "db4", "periodization", 4)])
        assert row[:4] == pytest.approx([x.mean(), x.std(), fuzzy, wavelet], rel=1e-6)


def test_a_feature_is_nan_until_its_window_is_full_or_if_its_channel_is_absent(signals):
    table = extract("physio", signals)
    first_s = {name: table.time_s[np.isfinite(table[name])][0] for name in table.names}
    assert len(first_s) == 15
    assert first_s == {name: 2 if name.startswith("eda") else 120 if "ratio" in name else 60 for name in table.names}
    alone = extract("physio", {"resp": signals["resp"]})
    for name in table.names:
        assert np.array_equal(alone[name], table[name] if "breath" in name else table[name] * np.nan, equal_nan=True)


def test_rates_match_the_true_beats_and_breaths(drive, signals):
    table = extract("physio", signals)
    for name, true_s, within in (("heart", drive.truth.beats_s, 0.3), ("breath", drive.truth.breaths_s, 0.6)):
        assert np.mean(np.abs(table[f"{name}_rate_mean"] - rates(true_s, table.time_s))[30:]) < within


def test_amplitudes_run_from_trough_to_peak():
    time_s = np.arange(64 * 100) / 64
    table = extract("physio", {"ppg": 500 + 3 * np.sin(2 * np.pi * 1.25 * time_s), "resp": np.sin(np.pi / 2 * time_s)})
    last = dict(zip(table.names, table.values[-1], strict=True))
    assert [
        last[f"{name}_mean"] for name in ("heart_rate", "pulse_amplitude", "breath_rate", "breath_amplitude")
    ] == pytest.approx([75, 6, 15, 2], rel=0.02)


def test_band_powers_have_the_right_scale():
    """Powers are easily off scale, or NaN on a short window. Waves of 40 and 20 ms hold 800 and 200 ms²."""
    beats_s = [0.0]
    while (now := beats_s[-1]) < 300:
        beats_s.append(now + 0.8 + 0.04 * np.sin(2 * np.pi * 0.1 * now) + 0.02 * np.sin(2 * np.pi * 0.25 * now))
    beats_s = np.array(beats_s)
    assert band_powers(beats_s)[1:] == pytest.approx([800, 200], rel=0.05)
    ppg = np.exp(-0.5 * ((np.arange(64 * 300)[:, None] / 64 - beats_s) / 0.09) ** 2).sum(axis=1)
    assert extract("physio", {"ppg": ppg}).values[-1, -3:] == pytest.approx([4, 0.8, 0.2], rel=0.05)
    with pytest.raises(ValueError, match="too short"):
        band_powers(beats_s[beats_s < 30])


@pytest.mark.parametrize("level", [0.0, 5.1, np.nan, np.inf])
def test_flat_or_lost_signal_gives_no_peaks_and_a_flag(level):
    """A peak finder that has found no candidates can raise an error at its next step."""
    flat = np.full(64 * 130, level)
    table = extract("physio", dict.fromkeys(("eda", "resp", "ppg"), flat))
    assert all(flags.all() for flags in table.no_signal.values())
    assert np.isnan(table.values[:, 2:]).all()
    assert not len(PeakFinder(PULSE).push(flat)) and not len(PeakFinder(BREATH).push(flat))


def test_noise_and_a_signal_that_stops_give_no_rates(signals):
    noise = np.random.default_rng(0).normal(size=64 * 600)
    assert np.isnan(extract("physio", {"ppg": noise, "resp": noise}).values).all()
    for name in ("ppg", "resp"):
        signals[name][64 * 300 :] = signals[name][64 * 300]
    table = extract("physio", signals)
    assert np.isnan(table.values[table.time_s > 340, 4:]).all()


def test_a_recording_at_25_hz_gives_the_same_heart_rate(signals, tmp_path):
    """At a low rate the landmarks of a pulse can fall on one sample, which must cost no beat."""
    time_s = np.arange(25 * 300) / 25
    slow = np.interp(time_s, np.arange(len(signals["ppg"])) / 64, signals["ppg"])
    pd.DataFrame({"time_s": time_s, "ppg": slow}).to_csv(tmp_path / "slow.csv", index=False)
    found = extract("physio", {"ppg": read_recording(tmp_path / "slow.csv").signals["ppg"].values})["heart_rate_mean"]
    assert np.abs(found - extract("physio", signals)["heart_rate_mean"][:150])[30:].mean() < 0.1


def test_on_patients_the_rates_are_no_worse_than_neurokits(data, nk):
    errors, ends_s = {"heart": [], "breath": []}, np.arange(60, 481, 2)
    for path in sorted((data / "physio/signals").glob("bidmc*")):
        name, values = path.name[:8], {name: each.values for name, each in read_recording(path).signals.items()}
        ours = extract("physio", values)
        marks = pd.read_csv(data / f"physio/breaths/{name}_breaths.csv").groupby("annotator")["time_s"]
        truth = np.nanmean([rates(each.to_numpy(), ends_s) for _, each in marks], axis=0)
        theirs = np.array(nk.rsp_peaks(nk.rsp_clean(values["resp"], 64), 64)[1]["RSP_Peaks"]) / 64
        errors["breath"].append(np.abs([ours["breath_rate_mean"][29:], rates(theirs, ends_s)] - truth))
        if (beats := data / f"physio/beats/{name}_beats.csv").exists():
            truth = rates(pd.read_csv(beats)["time_s"].to_numpy(), ends_s)
            theirs = nk.ppg_peaks(nk.ppg_clean(values["ppg"], 64), 64)[1]["PPG_Peaks"] / 64
            errors["heart"].append(np.abs([ours["heart_rate_mean"][29:], rates(theirs, ends_s)] - truth))
    for name, records in errors.items():
        both = np.hstack(records)
        mean, median = np.nanmean(both, axis=1), np.nanmedian(both, axis=1)
        print(f"{name}, ours and NeuroKit2's, {len(records)} records: mean {mean.round(3)}, median {median.round(3)}")
        assert np.isnan(both[0]).sum() <= np.isnan(both[1]).sum()  # no hard window is left out
        assert mean[0] <= mean[1] and median[0] <= median[1]
