import numpy as np
import pytest

from drowsebench.scenarios import World
from drowsebench.synth import simulate
from drowsebench.synth.road import driving, loop_inputs

IDEAL = {"ideal": True}
EVERYTHING = {"jam": 1, "town": 2, "roadworks": 2, "lane-centring": 1, "crosswind": 1, "distraction": 6}
ROADS = [("ring-highway", "car"), ("bus-track", "bus")]
ROADS += [(track, vehicle) for track in ("motorway", "country-road") for vehicle in ("car", "bus", "lorry")]


@pytest.fixture
def drivings(monkeypatch):
    """What the loop gave in each drive of the test."""
    found, close_loop = [], driving.close_loop

    def spy(**arguments):
        found.append(close_loop(**arguments))
        return found[-1]

    monkeypatch.setattr(driving, "close_loop", spy)
    return found


@pytest.mark.parametrize("count", [15, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("track", "vehicle"), ROADS)
def test_no_driver_diverges_at_kss_9(steady, drivings, track, vehicle, count):
    scenario = steady(9, 600, track=track, vehicle=vehicle, rates=EVERYTHING)
    worst_m, spreads_m = 0, []
    for driver in range(count):
        simulate(scenario, driver, channels=["assist"])
        deviation_m = drivings.pop().deviation_m
        worst_m = max(worst_m, np.abs(deviation_m).max())
        spreads_m.append(deviation_m.std())
    print(f"{vehicle} on {track}: worst {worst_m:.1f} m, SDLP {np.median(spreads_m):.2f} m")
    assert worst_m < 7  # two lanes; a diverging loop passes that within seconds
    assert max(spreads_m) < 1.2
    assert 0.2 < np.median(spreads_m) < 0.5


def test_the_last_digits_of_exp_change_no_drive(steady, monkeypatch):
    """Processors differ in them, and the loop amplifies any difference that reaches it."""
    scenarios = [steady(9, 900, track=track, sensors=IDEAL) for track in ("ring-highway", "country-road")]

    def wheels():
        drives = [simulate(each, driver, channels=["steering"]) for each in scenarios for driver in range(6)]
        return np.array([drive.signals["steering"].values for drive in drives])

    def on_another_processor():
        with monkeypatch.context() as patch:
            patch.setattr(driving, "impairment_in_spells", lambda *given: np.nextafter(impairment(*given), 9))
            return wheels()

    impairment = driving.impairment_in_spells
    assert np.array_equal(wheels(), on_another_processor())
    monkeypatch.setattr(loop_inputs, "_without_last_digits", lambda values: values)
    assert not np.array_equal(wheels(), on_another_processor())


def test_the_car_keeps_its_speed_and_steers_as_the_ring_demands(steady):
    for driver in range(10):
        drive = simulate(steady(sensors=IDEAL), driver, channels=["steering", "speed", "yaw_rate"])
        speed = drive.signals["speed"].values
        assert 100 <= 3.6 * speed.min() < 3.6 * speed.max() <= 120
        # The textbook steady turn: wheelbase over radius, plus understeer.
        understeer = 1462 / 2.7 * (1.62 / 192_150 - 1.08 / 202_500)
        ratio = 15.4 * drive.truth.traits["steering_ratio"]
        expected_deg = np.degrees(ratio * (2.7 + understeer * speed.mean() ** 2) / 2000)
        assert drive.signals["steering"].values.mean() == pytest.approx(expected_deg, rel=0.05)
        assert drive.signals["yaw_rate"].values.mean() == pytest.approx(np.degrees(speed.mean() / 2000), rel=0.01)


def test_yaw_rate_speed_and_lane_offset_tell_one_story_on_a_winding_road(steady):
    """Dead reckoning: what the vehicle turns beyond the road's own bend is what moves it across the lane."""
    scenario = steady(9, 900, track="country-road", sensors=IDEAL)
    drive = simulate(scenario, 1, channels=["yaw_rate", "steering"])
    route, yaw_rate = drive.truth.route, np.radians(drive.signals["yaw_rate"].values[::15])
    reckoned = route.speed_mps * (yaw_rate - route.speed_mps * route.curvature_per_m)
    smooth = np.hanning(13)
    seen = np.diff(route.across_m, 2)
    assert np.corrcoef(np.convolve(reckoned[1:-1], smooth), np.convolve(seen, smooth))[0, 1] > 0.85
    assert np.corrcoef(drive.signals["steering"].values[::15], route.curvature_per_m)[0, 1] > 0.9


def test_steering_left_moves_the_vehicle_left(steady):
    signals = simulate(steady(sensors=IDEAL), channels=["steering", "lane_offset"]).signals
    sideways = np.diff(signals["lane_offset"].values[::30], 2)
    assert np.corrcoef(signals["steering"].values[::30][1:-1], sideways)[0, 1] > 0.5


def test_holds_creep_and_calm_spells_alternate_with_busy_ones(steady):
    angle = simulate(steady(duration=3600, sensors=IDEAL), channels=["steering"]).signals["steering"].values
    assert np.mean(np.diff(angle) == 0) < 0.001
    activity = np.abs(np.diff(angle, append=angle[-1])).reshape(-1, 600).mean(axis=1)
    assert np.corrcoef(activity[:-2], activity[2:])[0, 1] > 0.1


def test_a_drowsy_driver_has_good_minutes_and_bad_ones(steady):
    def sdlp_m(kss):
        routes = [simulate(steady(kss, 1800), driver, channels=["assist"]).truth.route for driver in range(12)]
        return np.array([route.across_m.reshape(-1, 240).std(axis=1) for route in routes])

    alert, drowsy = sdlp_m(3), sdlp_m(8)
    against_own = drowsy / np.median(alert, axis=1, keepdims=True)
    assert np.mean(against_own < 1) > 0.15
    assert np.mean(against_own > 1.8) > 0.15


def test_under_lane_centring_wheel_and_lane_show_no_sleepiness_and_the_body_does(steady):
    assisted = [{"at": 0, "kind": kind, "duration": 600} for kind in ("lane-centring", "cruise-control")]
    shown, hidden = (
        simulate(steady(9, events=assisted, driver={"effect": effect, "body_signs": 1}, sensors=IDEAL))
        for effect in (1, 0)
    )
    for name, within in (("steering", 0.05), ("lane_offset", 0.01)):
        assert np.abs(shown.signals[name].values - hidden.signals[name].values)[3600:].max() < within
    assert len(shown.truth.departures_s) == 0
    assert len(shown.truth.beats_s) != len(hidden.truth.beats_s)
    assert any(event.kind == "microsleep" for event in shown.truth.events)


def test_a_departure_is_a_tyre_on_the_line_and_a_change_of_lane_is_none(steady):
    events = [{"at": 60, "kind": "lane-change"}, {"at": 200, "kind": "microsleep", "duration": 15}]
    drive = simulate(steady(duration=230, events=events, driver={"unsteadiness": 1.5}, sensors=IDEAL), 3)
    offset_m = drive.signals["lane_offset"].values
    first_s = 200 + np.argmax(np.abs(offset_m[200 * 60 :]) > (3.5 - 1.8) / 2) / 60
    assert 200 < first_s < 216
    assert drive.truth.departures_s[0] == pytest.approx(first_s, abs=0.25)
    assert drive.truth.route.across_m[: 100 * 4].max() > 3
    assert np.abs(offset_m).max() <= 3.5 / 2


def test_a_world_without_strength_leaves_the_driving_alert(steady):
    scenario = steady(9, rates={"microsleep": 0, "yawn": 0})
    none = simulate(scenario, channels=["steering"], world=World(steering={"impairment": {"strength": 0}}))
    alert = simulate(steady(9, rates=scenario.rates, driver={"effect": 0}), channels=["steering"])
    assert np.array_equal(none.signals["steering"].values, alert.signals["steering"].values)
