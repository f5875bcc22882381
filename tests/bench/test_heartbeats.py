"""Features, detectors and training on drives that have heartbeats and no PPG."""

import json

import numpy as np
import pandas as pd
import pytest

from drowsebench import bench
from drowsebench.bench.studies.calibration.measures import measure
from drowsebench.pipeline import extract, feature_stream
from drowsebench.pipeline.models import load_model, shipped_models
from drowsebench.scenarios import InputError, Scenario
from drowsebench.synth import simulate

CLEAR_SIGNS = {"effect": 3, "heart_rate_change": -0.04, "sinus_arrhythmia_change": 0.2}
RISING = Scenario(name="rising", duration=1500, sleepiness={"kss": [[0, 2], [700, 2], [800, 9]]}, driver=CLEAR_SIGNS)


@pytest.fixture(scope="module")
def drive():
    return simulate(RISING, channels=["ppg", "since_beat"])


def save_list(drive, path):
    beats_s = drive.truth.beats_s
    kss = np.interp(beats_s, drive.kss.time_s, drive.kss.values)
    pd.DataFrame({"time_s": beats_s, "rr_s": np.diff(beats_s, prepend=np.nan), "kss": kss}).to_csv(path, index=False)
    return path


def test_the_generator_makes_beats_only_on_request_and_they_are_the_true_ones(drive):
    assert "since_beat" not in simulate(RISING.model_copy(update={"duration": 5})).signals
    step = np.diff(drive.signals["since_beat"].values)
    assert (1 / 64 - step[step < 0])[1:] == pytest.approx(np.diff(drive.truth.beats_s))


def test_beats_give_the_heart_of_the_ppg_in_blocks_of_any_size(drive):
    ppg, beats = drive.signals["ppg"].values, drive.signals["since_beat"].values
    by_pulse, by_beats = extract("physio", {"ppg": ppg, "since_beat": beats}), extract("physio", {"since_beat": beats})
    assert np.array_equal(by_pulse.values, extract("physio", {"ppg": ppg}).values, equal_nan=True)
    assert np.nanmedian(np.abs(by_beats["heart_rate_mean"] - by_pulse["heart_rate_mean"])) < 0.05
    assert np.nanmedian(np.abs(by_beats["vagal_ratio"] - by_pulse["vagal_ratio"])) < 0.03
    stream = feature_stream("physio")
    rows = np.vstack([stream.push({"since_beat": piece}).values for piece in np.array_split(beats, 311)])
    assert np.array_equal(rows, by_beats.values, equal_nan=True)


def test_calibration_measures_the_heart_in_beats(drive):
    by_beats = measure({"since_beat": drive.signals["since_beat"]})
    assert np.mean(by_beats["heart_rate_bpm"]) == pytest.approx(len(drive.truth.beats_s) / 25, rel=0.02)
    assert "pulse_height" not in by_beats


@pytest.mark.parametrize("detector", ["physio", "fusion"])
def test_a_shipped_detector_scores_a_list_of_intervals(drive, tmp_path, in_this_process, detector):
    (result,) = bench.run(save_list(drive, tmp_path / "rr.csv"), detector, jobs=1).drives
    assert "ppg" not in result.missing_channels
    assert result.metrics["auc"] > 0.8


def test_whoever_cannot_take_beats_is_told_so_and_gets_no_ppg(drive, tmp_path, in_this_process):
    class Pulse:
        channels = ("ppg",)

        def update(self, block):
            return False

    path = save_list(drive, tmp_path / "rr.csv")
    with pytest.raises(InputError, match="can ask for since_beat"):
        bench.run(path, Pulse, jobs=1)
    with pytest.raises(InputError, match="only without wires"):
        bench.run(path, "physio", via="hil", jobs=1)
    older = json.loads(shipped_models()["physio"].read_text())
    older["members"] = [each for each in older["members"] if "since_beat" not in each["channels"]]
    (tmp_path / "older.json").write_text(json.dumps(older))
    with pytest.raises(InputError, match="has to be trained again"):
        bench.run(path, str(tmp_path / "older.json"), jobs=1)


def test_a_model_is_trained_on_lists_of_intervals(tmp_path, in_this_process):
    pytest.importorskip("torch")
    lists = [save_list(simulate(RISING, each, channels=["since_beat"]), tmp_path / f"{each}.csv") for each in range(3)]
    bench.train("physio", lists, tmp_path / "own.json", jobs=1)
    (member,) = load_model(tmp_path / "own.json").members
    assert member.channels == ("since_beat",)
    assert [name for name in member.features if name.startswith(("heart", "pulse"))] == [
        "heart_rate_mean",
        "heart_rate_sd",
    ]
