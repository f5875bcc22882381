import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from drowsebench.pipeline import CHANNELS, extract
from drowsebench.pipeline.signals import USUAL_CHANNELS
from drowsebench.scenarios import load_scenario, shipped_scenarios
from drowsebench.synth import simulate


def same(one, other, channels=USUAL_CHANNELS):
    return all(np.array_equal(one.signals[name].values, other.signals[name].values) for name in channels)


@pytest.mark.parametrize("name", shipped_scenarios())
def test_every_shipped_scenario_gives_whole_finite_signals(name):
    drive = simulate(load_scenario(name), 1, 2)
    assert {name: signal.rate_hz for name, signal in drive.signals.items()} == {
        name: CHANNELS[name].rate_hz for name in USUAL_CHANNELS
    }
    for signal in drive.signals.values():
        assert signal.duration_s == len(drive.kss.values)
        assert np.isfinite(signal.values).all()
    assert 1 <= drive.kss.values.min() <= drive.kss.values.max() <= 9


@pytest.mark.parametrize("placement", ["finger", "wrist"])
def test_a_drive_of_one_second_works(steady, placement):
    for driver in range(20):
        assert len(simulate(steady(duration=1, sensors={"placement": placement}), driver).signals["ppg"].values) == 64


def test_a_seed_repeats_and_anything_else_differs(steady):
    """An inner step that seeds itself anew would make two calls with one seed differ."""
    drive = simulate(steady(), 0, 1234)
    assert same(drive, simulate(steady(), 0, 1234))
    for other in ({"driver": 1}, {"seed": 1}, {"split": "train"}, {"take": 1}):
        changed = simulate(steady(), **{"driver": 0, "seed": 1234} | other)
        assert not any(same(drive, changed, [name]) for name in USUAL_CHANNELS if not CHANNELS[name].is_state)


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_channel_does_not_depend_on_which_others_are_made(steady, channel):
    alone = simulate(steady(8), channels=[channel])
    assert list(alone.signals) == [channel]
    assert same(alone, simulate(steady(8), channels=CHANNELS), [channel])


def test_an_eda_artefact_leaves_all_else_as_it_was(steady):
    clean, loose = simulate(steady()), simulate(steady(events=[{"at": 100, "kind": "loose-electrode"}]))
    assert same(clean, loose, set(USUAL_CHANNELS) - {"eda"})
    changed_s = np.flatnonzero(clean.signals["eda"].values != loose.signals["eda"].values) / 64
    assert 99.5 < changed_s[0] < changed_s[-1] < 160.5


def test_a_driver_is_the_same_person_in_every_scenario_and_no_training_driver_is():
    ring, bus = (simulate(load_scenario(name), 3, 1, channels=["speed"]) for name in ("ring-alert", "bus-gradual"))
    assert ring.truth.traits == bus.truth.traits
    trained = simulate(load_scenario("ring-alert"), 3, 1, "train", ["speed"])
    assert trained.truth.traits["heart_rate_bpm"] != ring.truth.traits["heart_rate_bpm"]


def test_people_differ_in_the_sign_of_effects_and_one_in_ten_shows_almost_none(steady):
    traits = [simulate(steady(duration=1), driver, channels=["speed"]).truth.traits for driver in range(400)]
    assert 0.06 < np.mean([each["body_signs"] < 0.2 for each in traits]) < 0.14
    assert 0.33 < np.mean([each["heart_rate_change"] > 0 for each in traits]) < 0.5


def test_fixed_traits_show_in_the_signals(steady):
    fixed = {"heart_rate_bpm": 90, "breath_rate_per_min": {"uniform": [10, 11]}, "eda_level_us": 12}
    drives = [simulate(steady(driver=fixed), driver) for driver in range(12)]
    assert np.mean([len(each.truth.beats_s) for each in drives]) / 10 == pytest.approx(90, abs=2)
    assert np.mean([len(each.truth.breaths_s) for each in drives]) / 10 == pytest.approx(10.5, abs=0.5)
    assert np.mean([each.signals["eda"].values for each in drives]) == pytest.approx(12, rel=0.15)


def test_the_body_drifts_without_any_sleepiness(steady):
    drives = [simulate(steady(duration=7200, driver={"effect": 0}), driver, channels=["ppg"]) for driver in range(4)]
    rates = np.array([np.histogram(each.truth.beats_s, 12)[0] for each in drives])
    assert np.mean(rates.std(axis=1) / rates.mean(axis=1)) > 0.012


def leak_auc(effect, drivers):
    """The interval of boosted trees' AUC on all features, over drivers whom they have not seen."""
    scenario = load_scenario("sudden-onset", [f"driver.effect={effect}", "duration=30min"])

    def table(driver, split):
        drive = simulate(scenario, driver, 0, split)
        values = {name: signal.values for name, signal in drive.signals.items()}
        body, wheel = extract("physio", values), extract("steering", values)
        time_s = np.arange(126, 1800, 6)
        rows = np.hstack([each.values[np.searchsorted(each.time_s, time_s)] for each in (body, wheel)])
        return rows, drive.kss.values[time_s] > 7.5

    train = [table(driver, "train") for driver in range(drivers // 2)]
    trees = HistGradientBoostingClassifier(max_iter=40, random_state=0).fit(
        *map(np.concatenate, zip(*train, strict=True))
    )
    tests = (table(driver, "test") for driver in range(drivers))
    aucs = np.array([roc_auc_score(drowsy, trees.decision_function(rows)) for rows, drowsy in tests])
    margin = 1.96 * aucs.std(ddof=1) / np.sqrt(drivers)
    print(f"effect {effect}: AUC {aucs.mean():.3f} +- {margin:.3f}")
    return aucs.mean() - margin, aucs.mean() + margin


@pytest.mark.slow
def test_nothing_leaks_when_no_sign_shows():
    low, high = leak_auc(0, 100)
    assert low < 0.5 < high
    assert leak_auc(1, 24)[0] > 0.6  # the same check does find signs


@pytest.mark.parametrize("effect", [0, 0.01])
def test_without_effect_the_kss_changes_no_sample(steady, monkeypatch, effect):
    drives = []
    for kss in (2.0, 9.0):
        monkeypatch.setattr("drowsebench.synth.simulation.scripted_kss", lambda *_, kss=kss: np.full(600, kss))
        drives.append(simulate(steady(driver={"effect": effect})))
    assert drives[1].kss.values.min() == 9
    assert same(*drives) == (effect == 0)
