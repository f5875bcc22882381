"""The eyes, their true closures, and the camera's flaws."""

import numpy as np
import pytest

from drowsebench.scenarios import World, load_scenario
from drowsebench.scenarios.driver import EYE_TRAITS
from drowsebench.synth import simulate

EYES = ["eyelid", "eye_quality"]
IDEAL = {"ideal": True}


def runs(flags):
    """Rows of the first sample of each run, and the one after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def eyelid(scenario, driver=0, **given):
    return simulate(scenario, driver, channels=EYES, **given).signals["eyelid"].values


@pytest.mark.parametrize("driver", range(6))
def test_the_closures_are_those_of_the_noiseless_signal_to_a_sample(steady, driver):
    rates = {"distraction": 20, "squinting": 20, "glance-down": 60, "yawn": 60, "long-blink": 60, "microsleep": 200}
    drive = simulate(steady(9, 900, sensors=IDEAL, rates=rates, driver={"effect": 2}), driver, channels=EYES)
    shut = runs(drive.signals["eyelid"].values < 0.2 * drive.truth.traits["eye_opening"])
    true = drive.truth.closures_s * 60
    matches = (np.abs(shut[:, None] - true[None]) <= 1).all(axis=2)
    assert len(true) > 30 and (matches.sum(axis=0) == 1).all()
    assert matches.any(axis=1)[np.diff(shut)[:, 0] > 31].all()


def test_closures_are_the_same_without_the_eyes_and_cost_no_samples(steady, monkeypatch):
    with_eyes = simulate(steady(9), channels=EYES).truth.closures_s
    monkeypatch.delattr("drowsebench.synth.eyes.Eyes.opening")
    monkeypatch.delattr("drowsebench.synth.eyes.Eyes.looking_down")
    assert len(with_eyes) and np.array_equal(simulate(steady(9), channels=["speed"]).truth.closures_s, with_eyes)


def test_the_eyes_are_shut_in_each_microsleep_as_it_turned_out(steady):
    drive = simulate(steady(9, 3600, driver={"long_blinks": 0}), channels=["speed"])
    asleep = [(each.start_s, each.end_s) for each in drive.truth.events if each.kind == "microsleep"]
    expected = [(start_s, end_s) for start_s, end_s in asleep if end_s - start_s > 0.4999]
    assert len(expected) > 20
    np.testing.assert_allclose(drive.truth.closures_s, expected, atol=1e-6)


@pytest.mark.parametrize("length_s", [0.5, 0.99, 2.9, 30, 60])
def test_a_scripted_closure_is_exact_among_chance_ones_and_the_car_stays_near_its_lane(steady, length_s):
    events = [{"at": 20.3, "kind": "eyes-shut", "duration": length_s}]
    scenario = steady(9, 120, events=events, rates={"microsleep": 600}, driver={"long_blinks": 10})
    for driver in range(8):
        truth = simulate(scenario, driver, channels=["speed"]).truth
        assert [20.3, round(20.3 + length_s, 9)] in truth.closures_s.tolist()
        assert np.abs(truth.route.across_m).max() < 6


def test_chance_can_be_switched_off(steady):
    quiet = {"long_blinks": 0, "glances_per_min": 0, "squints_per_h": 0, "blinks_per_min": 0, "glasses": 1}
    sensors = {"eyelid": {"losses": 0, "glare": 0}}
    drive = simulate(steady(3, 3600, driver=quiet, sensors=sensors, rates={"yawn": 0}), channels=EYES)
    assert drive.truth.closures_s.shape == (0, 2)
    assert drive.signals["eyelid"].values.min() > 0.5 and drive.signals["eye_quality"].values.min() > 0.6


def test_a_blink_closes_faster_than_it_opens(steady):
    steps = np.diff(eyelid(steady(sensors=IDEAL, driver={"glances_per_min": 0})))
    assert np.sum(steps > 0.005) > 1.8 * np.sum(steps < -0.005)


def test_no_glance_squint_or_yawn_shuts_the_eyes_but_the_camera_may_think_so(steady):
    events = [{"at": 10, "kind": kind, "duration": 6, "size": 3} for kind in ("glance-down", "squinting", "yawn")]
    driver = {"blinks_per_min": 0, "long_blinks": 0, "eye_opening": 1}
    drive = simulate(steady(3, 30, events=events, driver=driver), channels=EYES)
    assert (
        not len(drive.truth.closures_s)
        and eyelid(steady(3, 30, events=events, driver=driver, sensors=IDEAL)).min() > 0.2
    )
    assert drive.signals["eyelid"].values[11 * 60 : 15 * 60].mean() < 0.2


@pytest.mark.parametrize("rate_hz", [60, 25, 7])
def test_the_quality_tells_every_lost_sample(steady, rate_hz):
    sensors = {"eyelid": {"losses": 20, "rate_hz": rate_hz, "ideal": True}, "eye_quality": {"noise": 0.5}}
    signals = simulate(steady(sensors=sensors), channels=EYES).signals
    lost = signals["eyelid"].values == 0
    assert lost.mean() > 0.05 and np.array_equal(lost, signals["eye_quality"].values < 0.3)


def test_glasses_and_poor_sensors_make_a_worse_view(steady):
    def flaws(glasses, world):
        drive = simulate(steady(3, 3600, driver={"glasses": glasses}), channels=EYES, world=world)
        quality = drive.signals["eye_quality"].values
        return np.array([np.median(np.abs(np.diff(drive.signals["eyelid"].values))), np.mean(quality < 0.5)])

    plain = flaws(0, "central")
    assert (flaws(1, "central") > 1.3 * plain).all() and (flaws(0, "poor-sensors") > 1.5 * plain).all()


def test_without_an_effect_the_eyes_are_the_same_at_any_kss():
    def at(kss, *overrides):
        script = ["duration=900", f"sleepiness.kss=[[0, {kss}]]", 'luck="same"', *overrides]
        signals = simulate(load_scenario("ring-alert", script), channels=EYES).signals
        return np.array([signals[name].values for name in EYES])

    assert np.array_equal(at(2, "driver.effect=0"), at(9, "driver.effect=0"))
    alert, drowsy = at(2), at(9)
    assert not np.array_equal(alert[0], drowsy[0]) and np.array_equal(alert[1], drowsy[1])


def test_the_eyes_do_not_tell_the_time(steady):
    """The first minutes, which a detector takes for its baseline, are like any others."""
    scenario = steady(3, 1200, sensors=IDEAL)
    perclos = np.mean([(eyelid(scenario, driver) < 0.3).reshape(4, -1).mean(axis=1) for driver in range(40)], axis=0)
    assert perclos == pytest.approx(perclos.mean(), rel=0.1)


def test_a_world_without_bodily_signs_has_none_in_the_blinks(steady):
    def at(kss):
        scenario = steady(kss, luck="same", rates={"microsleep": 0})
        return eyelid(scenario, world=World(body={"sign_scale": 0}))

    assert np.array_equal(at(3), at(9))


def test_the_signs_follow_the_bodily_signs_of_the_world_by_their_power(steady):
    def at(eye_signs, **world):
        scenario = steady(9, driver={"eye_signs": eye_signs}, sensors=IDEAL, rates={"yawn": 0})
        return eyelid(scenario, world=World(**world))

    np.testing.assert_allclose(at(1, body={"sign_scale": 0.25}, eyes={"sign_power": 0.5}), at(0.5), atol=1e-9)


def test_the_traits_of_the_eyes_move_no_other_channel(steady):
    usual = simulate(steady(9, 60))
    other = simulate(steady(9, 60, driver=dict.fromkeys(EYE_TRAITS, 0.7) | {"blink_s": 0.3}))
    differs = [
        name for name, each in usual.signals.items() if each.values.tobytes() != other.signals[name].values.tobytes()
    ]
    assert differs == EYES
