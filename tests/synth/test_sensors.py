"""Each sensor against the true signal behind it."""

import runpy

import numpy as np
import pytest

from drowsebench.pipeline import CHANNELS
from drowsebench.scenarios import DEFAULT_WORLD, Sensors, World, load_scenario
from drowsebench.synth import simulate, simulation
from drowsebench.synth.lane_camera import LaneCamera
from drowsebench.synth.random_streams import RandomStreams
from drowsebench.synth.readout import Readout

WIDTH_M = 3.5
GRADED = ("eda", "resp", "ppg", "steering", "lane_offset", "speed", "yaw_rate")


@pytest.fixture(scope="module")
def signals(steady):
    def signals(driver=0, channels=CHANNELS, **sensors):
        scenario = steady(duration=120, sensors=sensors, driver={"pulse_height": 1})
        return {name: each.values for name, each in simulate(scenario, driver, channels=channels).signals.items()}

    return signals


def readout(channel, **sensors):
    return Readout(channel=channel, sensors=Sensors(**sensors), person=RandomStreams("a"), streams=RandomStreams("b"))


def camera(across_m, markings=1.0, world=DEFAULT_WORLD, **sensors):
    """A camera on a vehicle that is this far left of the centre of its first lane."""
    ticks = len(across_m) // 15
    return LaneCamera(
        true_offset_m=lambda: (across_m + WIDTH_M / 2) % WIDTH_M - WIDTH_M / 2,
        lane_width_m=np.full(ticks, WIDTH_M),
        markings=np.broadcast_to(markings, ticks).copy(),
        constants=world.instruments,
        offset_readout=readout("lane_offset", **sensors),
        quality_readout=readout("lane_quality", **sensors),
    )


def weaving(duration_s, reach_m=0.3, period_s=20):
    return reach_m * np.sin(2 * np.pi * np.arange(60 * duration_s) / 60 / period_s)


def test_ideal_sensors_give_the_true_signals(steady, monkeypatch):
    seen, produce = [], simulation.produce
    monkeypatch.setattr(simulation, "produce", lambda *given: seen.append(given[1]) or produce(*given))
    for placement in ("finger", "wrist"):
        scenario = steady(
            8, 60, sensors={"ideal": True, "placement": placement}, events=[{"at": 5, "kind": "lane-change"}]
        )
        got = simulate(scenario).signals
        driving, body = seen[-1].driving, seen[-1].body
        true = [body.eda_us(), body.resp(), body.ppg(), driving.steering_deg, driving.lane_offset_m]
        for name, values in zip(GRADED, [*true, driving.speed_mps, driving.yaw_rate_deg_s], strict=True):
            assert np.array_equal(got[name].values, values), name
        assert np.array_equal(got["indicator"].values[::15], driving.journey.indicator)


@pytest.mark.parametrize("channel", GRADED)
def test_noise_resolution_and_rate_are_as_given(signals, channel):
    def through(**flaws):
        return signals(channels=[channel], ideal=True, **{channel: flaws})[channel]

    true, per_reading = through(), CHANNELS[channel].rate_hz // 2
    assert np.std(through(noise=0.05) - true) == pytest.approx(0.05, rel=0.05)
    assert through(resolution=0.25) == pytest.approx(np.round(true * 4) / 4)
    assert np.array_equal(through(rate_hz=2), np.repeat(true[::per_reading], per_reading))


def test_a_rate_that_does_not_divide_the_channels_keeps_time():
    held = readout("steering").hold(np.arange(3600.0), 24)
    assert held[:11].tolist() == [0, 0, 0, 3, 3, 5, 5, 5, 8, 8, 10]
    assert len(np.unique(held)) == 24 * 60


def test_every_sensor_has_flaws_by_default_and_they_touch_no_other_channel(signals):
    usual = signals()
    for channel in (*GRADED, "lane_quality"):
        changed = {
            name for name, values in signals(**{channel: {"ideal": True}}).items() if (values != usual[name]).any()
        }
        assert changed - {"lane_quality"} == {channel} - {"lane_quality"}
        assert ("lane_quality" in changed) == channel.startswith("lane")  # the camera is one sensor
    assert np.array_equal(signals(lane_offset={"noise": 0.1})["lane_quality"], usual["lane_quality"])
    assert np.array_equal(signals(ideal=True, speed={"ideal": False})["speed"], usual["speed"])


def test_a_channel_alone_is_as_it_is_among_all(signals):
    for name, values in signals().items():
        assert np.array_equal(signals(channels=[name])[name], values), name


def test_the_wheel_comes_in_tenths_of_a_degree_and_the_yaw_rate_has_a_bias(signals):
    tenths = signals(channels=["steering"])["steering"] * 10
    assert tenths == pytest.approx(tenths.round())
    errors = np.array(
        [
            signals(n, ["yaw_rate"], yaw_rate={"sway": 0})["yaw_rate"]
            - signals(n, ["yaw_rate"], ideal=True)["yaw_rate"]
            for n in range(16)
        ]
    )
    assert 0.1 < errors.mean(axis=1).std() < 0.3
    assert 0.09 < errors.std(axis=1).mean() < 0.14


def test_a_wristband_gives_four_coarse_readings_a_second(signals):
    eda_us = signals(channels=["eda"], placement="wrist")["eda"]
    steps = eda_us[::16] / 0.00128
    assert steps == pytest.approx(steps.round())
    assert eda_us[8:-16:16] == pytest.approx((eda_us[:-16:16] + eda_us[16::16]) / 2)


def test_the_noise_of_the_ppg_follows_its_gain(steady):
    small, large = (
        simulate(steady(duration=20, driver={"pulse_height": gain}), channels=["ppg"]).signals["ppg"].values
        for gain in (0.01, 100)
    )
    assert large / 100 == pytest.approx(small / 0.01, abs=3e-4)


def test_a_drawn_setting_differs_between_drivers(signals):
    sensors = {"ideal": True, "steering": {"rate_hz": {"uniform": [2, 20]}}}
    rates_hz = [np.count_nonzero(np.diff(signals(n, ["steering"], **sensors)["steering"])) / 120 for n in range(6)]
    assert 1.9 < min(rates_hz) < max(rates_hz) - 3 < 17


def test_a_standing_vehicle_reads_no_speed(steady):
    drive = simulate(
        steady(duration=300, events=[{"at": 20, "kind": "rest-break", "duration": 200}]), channels=["speed"]
    )
    speed_mps = drive.signals["speed"].values
    assert (speed_mps[150 * 60 : 200 * 60] == 0).all()
    assert speed_mps.min() == 0 and speed_mps[0] > 20


@pytest.mark.parametrize("side", [1, -1])
def test_the_camera_switches_lane_just_past_the_line(side):
    across_m = side * np.linspace(0, WIDTH_M, 1200)
    offset_m = camera(across_m, ideal=True, lane_offset={"hysteresis_m": 0.2}).offset_m()
    assert offset_m == pytest.approx(np.where(np.abs(across_m) < 1.95, across_m, across_m - side * WIDTH_M))


def test_riding_the_line_does_not_flip_the_lane():
    across_m = 1.74 + weaving(60, reach_m=0.06, period_s=4)
    assert np.ptp(camera(across_m, ideal=True).offset_m()) > 3
    assert np.ptp(camera(across_m).offset_m()) < 0.5


def test_the_camera_has_jitter_and_a_slow_bias():
    error_m = camera(np.zeros(60 * 1800), lane_offset={"losses": 0}).offset_m()
    assert np.diff(error_m[::3]).std() / np.sqrt(2) == pytest.approx(0.012, rel=0.1)
    assert error_m.reshape(-1, 60).mean(axis=1).std() == pytest.approx(0.03, rel=0.25)


@pytest.mark.parametrize("rate_hz", [7, 20, 60])
def test_quality_is_low_just_while_the_value_is_held(rate_hz):
    flaws = {"lane_offset": {"losses": 20, "resolution": 0, "rate_hz": rate_hz}, "lane_quality": {"noise": 0.3}}
    lens = camera(weaving(600), **flaws)
    frames = np.ceil(np.arange(600 * rate_hz) * 60 / rate_hz).astype(int)
    offset_m, quality = lens.offset_m(), lens.quality()
    held = np.diff(offset_m[frames]) == 0
    assert 0.03 < held.mean() < 0.2
    assert np.array_equal(held, quality[frames[1:]] < 0.3)
    assert not np.diff(offset_m)[quality[1:] < 0.3].any()
    assert quality.min() >= 0 and quality.max() <= 1 and len(np.unique(quality)) > 50


def test_worn_markings_lower_the_quality_and_lose_the_lane():
    clear, worn, none = (camera(weaving(1800), markings).quality() for markings in (1, 0.5, 0))
    assert 0 < np.mean(clear < 0.3) < 0.015 < 0.05 < np.mean(worn < 0.3) < 0.25
    assert np.median(worn) < np.median(clear) - 0.2
    assert (none < 0.3).all()
    assert (camera(weaving(60), 0, lane_offset={"losses": 0}).quality() > 0.3).all()


def test_losses_follow_crossings_and_nothing_else_that_the_driver_does():
    steady, wide, crossing = (camera(weaving(1800, reach_m)).quality() for reach_m in (0.1, 1.7, 2.5))
    assert np.array_equal(steady, wide)
    assert np.mean(crossing < 0.3) > 3 * np.mean(steady < 0.3)


def test_more_losses_add_to_those_that_there_were_and_can_match_a_phones():
    """UAH-DriveSet's phone loses the lane for 6% of the time, in gaps of 0.4, 2.6 and 6.5 s at these percentiles."""
    phone = World(instruments={"camera": {"losses_per_min": 3.6}})
    few, many = (camera(weaving(7200), world=world).quality() < 0.3 for world in (DEFAULT_WORLD, phone))
    assert many[few].all()
    assert many.mean() == pytest.approx(0.06, abs=0.015)
    gaps_s = np.diff(np.flatnonzero(np.diff(many, prepend=False, append=False)))[::2] / 60
    assert np.percentile(gaps_s, [50, 90, 99]) == pytest.approx([0.4, 2.6, 6.5], rel=0.25)


def test_the_tutorials_detector_gets_no_nan_from_a_camera_that_keeps_losing_the_lane(root, write, cli):
    mine = (root / "docs/tutorial.md").read_text(encoding="utf-8").split("# mine.py\n")[1].split("```")[0]
    checked = """
class Checked(Mine):
    def update(self, block):
        assert 0 < block["lane_offset"].std() < 3
        return super().update(block)
"""
    write("mine.py", mine + checked)
    changes = ["--set", "duration=10min", "--set", "sensors.lane_offset.losses=50"]
    done = cli(
        "run", "ring-alert", "--detector", "mine.py:Checked", "--drivers", 1, "--jobs", 1, *changes, "--out", "out"
    )
    assert [drive["status"] for drive in done.results["drives"]] == ["ok"]


class Block(dict):
    time_s = 0.0


def test_the_kinks_of_the_speed_no_longer_give_sleepiness_away(data):
    """The planted speed wanders on straight lines, by a size that grows with sleepiness, as that of 0.1.0 did."""
    leak = runpy.run_path(data.parent / "cases" / "shortcuts.py")["SpeedLeak"]

    def recovered(speed_mps):
        detector, scores = leak(), []
        for end_s in range(10, len(speed_mps) // 60, 5):
            block = Block(speed=speed_mps[60 * (end_s - 10) : 60 * end_s])
            block.time_s = end_s
            scores.append(detector.update(block).score)
        return np.array(scores)

    time_s = np.arange(1800 * 60) / 60
    wander = np.interp(time_s, np.arange(0, 1805, 5), np.random.default_rng(0).normal(0, 0.05, 361))
    planted_mps = (110 + 10 * np.tanh(np.exp(time_s / 1800) * wander)) / 3.6
    ideal, usual = (
        recovered(readout("speed", ideal=ideal).measure(planted_mps, DEFAULT_WORLD.instruments.speed))
        for ideal in (True, False)
    )
    sleepiness = np.arange(10, 1800, 5) / 1800
    assert np.abs(ideal - sleepiness).max() < 0.05
    assert np.abs(usual - sleepiness).mean() > 0.25

    rising = load_scenario("ring-alert", ["duration=20min", "sleepiness.kss=[[0, 3], ['20min', 9]]"])
    alert = load_scenario("ring-alert", ["duration=20min"])
    drowsy_ends, alert_ends = (
        np.array([recovered(simulate(each, n, channels=["speed"]).signals["speed"].values)[-1] for n in range(12)])
        for each in (rising, alert)
    )
    assert np.mean(np.sign(drowsy_ends[:, None] - alert_ends)) < 0.6  # an AUC under 0.8, where chance reaches 0.7


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("sensors.steering.noise=-1", "sensors.steering.noise: got -1; allowed: 0 to 100"),
        ("sensors.speed.rate_hz=0", "got 0; allowed: 0.1 to 1000"),
        ("sensors.steering.rate=10", "did you mean 'rate_hz'"),
        ("sensors.lane-offset.noise=1", "did you mean 'lane_offset'"),
        ("sensors.indicator.noise=1", "unknown key 'noise'; allowed: ideal, rate_hz"),
        ("sensors.ideal=speed", "valid boolean"),
    ],
)
def test_a_mistake_is_named(override, words):
    with pytest.raises(ValueError, match=words):
        load_scenario("ring-alert", [override])
