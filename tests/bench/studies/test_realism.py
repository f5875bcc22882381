"""The generator against people, and the statistics by which the two are compared."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from drowsebench.bench import read_recording
from drowsebench.bench.studies.realism import discriminator, realism, statistics
from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate


@pytest.fixture(scope="module")
def alert():
    """The median of each statistic for each of 40 alert drivers."""
    scenario = load_scenario("ring-alert", ["duration=8min"])
    drivers = [statistics.statistics(simulate(scenario, driver).signals) for driver in range(40)]
    return pd.DataFrame([{k: np.nanmedian(v) for found in each.values() for k, v in found.items()} for each in drivers])


def test_steering_statistics_give_the_published_check_values(data):
    drive = read_recording(data / "steering/human/udacity_hmb1.csv.gz")
    first = {name: values[0] for name, values in statistics.statistics(drive.signals)["steering"].items()}
    assert [first[f"reversals_{gap}"] for gap in ("0.5", "1", "3")] == [31, 26, 11]
    measured = [first[name] for name in ("angle_sd_deg", "still_share", "velocity_kurtosis", "centroid_hz")]
    assert measured == pytest.approx([1.171, 0.383, 7.212, 0.475], abs=0.002)


@pytest.mark.parametrize(
    ("name", "low", "high"), [("velocity_kurtosis", 5.5, 10.3), ("centroid_hz", 0.36, 0.48), ("sdlp_m", 0.12, 0.28)]
)
def test_median_alert_steering_lies_within_the_real_range(alert, name, low, high):
    assert low <= alert[name].median() <= high


@pytest.mark.parametrize(
    ("name", "real"),
    [("angle_sd_deg", 1), ("reversals_0.5", 31), ("reversals_1", 24), ("reversals_3", 8), ("still_share", 0.52)],
)
def test_some_drivers_steer_as_much_as_the_one_of_udacity(alert, name, real):
    """These follow the size of the movements, in which that driver is far above the 65 of a simulator study."""
    assert alert[name].min() <= real <= alert[name].max()


@pytest.mark.parametrize(
    ("name", "real"),
    [
        ("heart_rate_bpm", (55.4, 70.3, 85.4)),
        ("sdnn_ms", (39.4, 56, 83.6)),
        ("rmssd_ms", (30.9, 46.7, 79.2)),
        ("lf_hf", (0.244, 1.23, 4.35)),
        ("breaths_per_min", (10.2, 14.5, 17.3)),
        ("breath_cv", (0.121, 0.189, 0.39)),
        ("eda_us", (2.67, 6.95, 13.5)),
        ("small_responses_per_min", (0.5, 2.5, 7.25)),
    ],
)
def test_the_population_covers_real_people(alert, name, real):
    low, middle, high = real
    assert low < alert[name].median() < high
    assert alert[name].min() < low + 0.25 * (middle - low)
    assert alert[name].max() > high - 0.35 * (high - middle)


def test_the_classifier_tells_different_people_apart_and_not_the_same_ones():
    rng = np.random.default_rng(0)

    def people(shift):
        return [rng.normal(shift + rng.normal(0, 1, 4), 0.1, (8, 4)) for _ in range(6)]

    # Each person is a tight cluster: a split by window would tell any two groups apart.
    same = [discriminator.separability(people(0), people(0)).auc for _ in range(2)]
    assert np.mean(same) < 0.75
    assert discriminator.separability(people(0), people(4)).auc > 0.95
    assert discriminator.separability(people(0)[:1], people(0)) is None


@pytest.mark.slow
def test_wristband_signals_are_hard_to_tell_from_real_ones(data):
    scenario = load_scenario("ring-alert", ["duration=5min", "sensors.placement=wrist"])
    study = realism(sorted((data / "physio/signals").glob("stresspredict*")), scenario, jobs=1)
    assert [len(match.real.people) for match in study.matches] == [16, 16]
    assert max(match.separability.auc for match in study.matches) <= 0.8


def heart_rows(beats_s, duration_s):
    found = statistics.heart(beats_s, duration_s, 60)
    return np.log(np.column_stack(list(found.values())))


def centred(rows, sleepy, keep):
    keep = keep & np.isfinite(rows).all(axis=1)
    return rows[keep] - rows[keep].mean(axis=0), sleepy[keep]


def sleep_onset_aucs(data):
    """The mean AUC over real people, of a classifier trained on synthetic drivers and of one trained on the others."""
    people = {}
    for path in sorted((data / "physio/sleep_onset").glob("*_stages.csv")):
        stages = pd.read_csv(path, dtype={"stage": str}).set_index("start_s")["stage"]
        beats_s = pd.read_csv(str(path).replace("stages.csv", "beats.csv.gz"))["time_s"].to_numpy()
        rows = heart_rows(beats_s, beats_s[-1])
        first, second = (stages.reindex(np.arange(len(rows)) * 60 + half).to_numpy() for half in (0, 30))
        keep = (first == second) & ((first == "W") | (first == "1"))
        people.setdefault(path.name[:5], []).append(centred(rows, first == "1", keep))
    real = [tuple(map(np.concatenate, zip(*nights, strict=True))) for nights in people.values()]
    synthetic = []
    for driver in range(60):
        drive = simulate(load_scenario("ring-gradual"), driver, split="train", channels=["ppg"])
        kss = drive.kss.values[30::60][: int(drive.duration_s // 60)]
        synthetic.append(centred(heart_rows(drive.truth.beats_s, drive.duration_s), kss > 7.5, abs(kss - 7) > 0.5))

    def fitted(sets):
        return LogisticRegression(class_weight="balanced").fit(*map(np.concatenate, zip(*sets, strict=True)))

    ours = fitted(synthetic)
    aucs = [
        [roc_auc_score(y, model.decision_function(x)) for model in (ours, fitted(real[:index] + real[index + 1 :]))]
        for index, (x, y) in enumerate(real)
    ]
    return np.mean(aucs, axis=0)


@pytest.mark.slow
def test_what_is_learnt_on_synthetic_hearts_carries_over_to_sleep_onset(data):
    from_synthetic, from_people = sleep_onset_aucs(data)
    print(f"AUC from synthetic drivers {from_synthetic:.3f}, from other people {from_people:.3f}")
    assert from_synthetic > 0.55
    assert from_synthetic >= from_people - 0.05


@pytest.mark.parametrize(("rate_bpm", "reflection"), [(60, 0.7), (85, 0.7), (120, 0.1)])
def test_a_marked_second_wave_is_no_beat(rate_bpm, reflection):
    traits = {"heart_rate_bpm": rate_bpm, "pulse_reflection": reflection, "pulse_fall_s": 0.06, "pulse_run_off": 0.2}
    overrides = ["duration=2min", *(f"driver.{name}={value}" for name, value in traits.items())]
    drive = simulate(load_scenario("ring-alert", overrides), channels=["ppg"])
    (found_bpm,) = statistics.statistics(drive.signals)["ppg"]["heart_rate_bpm"]
    assert found_bpm == pytest.approx(len(drive.truth.beats_s) / 2, rel=0.03)
