"""What sleepiness and the road do to the body, and what the body must not give away."""

import numpy as np
import pytest

from drowsebench.pipeline.features.peaks import PULSE, PeakFinder
from drowsebench.scenarios import Sensors, World
from drowsebench.synth import simulate
from drowsebench.synth.body.sensors import WornSensors
from drowsebench.synth.random_streams import RandomStreams

CLEAN = {"ideal": True, "movement": 0}
BODY = ["eda", "resp", "ppg"]


def rate_bpm(drive):
    return 60 / np.diff(drive.truth.beats_s).mean()


def mean_pulse(drive):
    """From 0.25 s before the true beats to 0.5 s after, scaled to run from 0 to 1. The beat is at index 16."""
    ppg = drive.signals["ppg"].values
    samples = drive.truth.beats_s[1:-2, None] * 64 + np.arange(-16, 32)
    pulse = np.interp(samples, np.arange(len(ppg)), ppg).mean(axis=0)
    return (pulse - pulse.min()) / np.ptp(pulse)


@pytest.fixture(scope="module")
def people(steady):
    return [simulate(steady(duration=60), driver, channels=["ppg", "resp"]) for driver in range(100)]


def test_heart_rate_rises_in_a_good_share_of_people_and_falls_in_more(people):
    changes = np.array([drive.truth.traits["heart_rate_change"] for drive in people])
    assert 0.3 < np.mean(changes > 0) < 0.5


@pytest.mark.parametrize(("body", "factor"), [({}, 0.9), ({"sign_scale": 2}, 0.81), ({"heart_rate_shift": 0.2}, 1.099)])
def test_a_world_scales_and_shifts_the_change_of_heart_rate(steady, body, factor):
    fields = {"driver": {"heart_rate_change": -0.1, "body_signs": 1}, "rates": {"microsleep": 0, "yawn": 0}}
    drowsy, without = (
        simulate(steady(8.5, 300, **fields), channels=["ppg"], world=World(body=each))
        for each in (body, {"sign_scale": 0})
    )
    assert rate_bpm(drowsy) / rate_bpm(without) == pytest.approx(factor, abs=0.01)


def test_a_world_without_signs_leaves_no_trace_of_sleepiness_in_the_body(steady):
    world = World(body={"sign_scale": 0}, sensors={"movement": {"scale": 0}})
    sleepy, unmoved = (
        simulate(steady(9, 900, driver={"effect": effect}), channels=BODY, world=world) for effect in (1, 0)
    )
    assert any(event.kind == "microsleep" for event in sleepy.truth.events)
    for name in BODY:
        assert sleepy.signals[name].values == pytest.approx(unmoved.signals[name].values, abs=1e-3), name


def test_true_beats_are_the_peaks_of_every_shape_of_pulse(people):
    assert {mean_pulse(drive).argmax() for drive in people} == {16}


def test_some_people_have_a_second_peak_and_others_none(people):
    falls = np.array([mean_pulse(drive)[16:] for drive in people])
    rebounds = (falls - np.minimum.accumulate(falls, axis=1))[:, :24].max(axis=1)
    assert np.mean(rebounds > 0.1) > 0.1
    assert np.mean(rebounds < 0.01) > 0.2


def test_a_marked_second_wave_is_not_counted_as_a_beat(steady):
    pulse = {"heart_rate_bpm": 60, "pulse_fall_s": 0.06, "pulse_reflection_s": 0.3}
    for reflection in (0.1, 0.7):
        drive = simulate(steady(duration=120, driver=pulse | {"pulse_reflection": reflection}), channels=["ppg"])
        found = PeakFinder(PULSE).push(drive.signals["ppg"].values)
        assert len(found) / len(drive.truth.beats_s) == pytest.approx(1, rel=0.05)


def test_the_shape_of_a_pulse_does_not_tell_the_alert_heart_rate(steady):
    """Two hearts beat at 60 a minute: one always does, and the other has slowed from 80."""
    fields = {"sensors": CLEAN, "rates": {"microsleep": 0, "yawn": 0}}
    hearts = [{"heart_rate_bpm": 60, "heart_rate_change": 0}, {"heart_rate_bpm": 80, "heart_rate_change": -0.25}]
    slow, slowed = (
        simulate(steady(8.5, 120, driver=heart | {"body_signs": 1}, **fields), channels=["ppg"]) for heart in hearts
    )
    assert mean_pulse(slow) == pytest.approx(mean_pulse(slowed), abs=0.01)


def test_the_belt_does_not_tell_how_deep_an_alert_breath_is(people):
    swings = [np.abs(np.diff(each.signals["resp"].values[::32])).sum() / len(each.truth.breaths_s) for each in people]
    assert np.std(np.log(swings)) > 0.35


def test_yawns_differ_in_depth(steady):
    yawns = [{"at": at_s, "kind": "yawn"} for at_s in range(20, 1200, 30)]
    drive = simulate(steady(3, 1200, events=yawns, sensors=CLEAN, driver={"breath_variation": 0}), channels=["resp"])
    resp = drive.signals["resp"].values
    depths = np.array([np.ptp(resp[64 * yawn["at"] :][: 64 * 3]) for yawn in yawns])
    assert depths.max() > 2 * depths.min()


@pytest.mark.parametrize("kind", ["jam", "town", "roadworks", "lane-centring"])
def test_a_busy_road_quickens_the_heart_and_lane_centring_calms_it(steady, kind):
    plain, changed = (
        simulate(steady(duration=400, events=events), channels=["ppg"])
        for events in ([], [{"at": 0, "kind": kind, "duration": 400}])
    )
    assert (rate_bpm(changed) / rate_bpm(plain) - 1) * (-1 if kind == "lane-centring" else 1) > 0.005


def test_spinning_the_wheel_jolts_the_sensors_little_more_than_turning_it_briskly():
    def jolts(deg_s):
        worn = WornSensors(
            sensors=Sensors(),
            events=[],
            steering_deg=deg_s * np.arange(60 * 60) / 60,
            restlessness=0,
            constants=World().sensors,
            person=RandomStreams("person"),
            streams=RandomStreams("drive"),
        )
        return worn.photodiode(np.zeros(60 * 64), 1).std()

    assert 5 * jolts(2) < jolts(200) < jolts(1000) < 1.3 * jolts(200)
