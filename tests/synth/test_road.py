import numpy as np
import pytest

from drowsebench.scenarios import World
from drowsebench.synth import simulate
from drowsebench.synth.road import tracks_of

TRACKS = tracks_of(World().road)
VEHICLE = ["steering", "lane_offset", "speed"]


@pytest.mark.parametrize("track", TRACKS)
def test_no_driver_of_1000_diverges_at_kss_9(steady, track):
    scenario = steady(9, 900, track=track)
    offsets_m = (
        simulate(scenario, driver, channels=["lane_offset"]).signals["lane_offset"].values for driver in range(1000)
    )
    worst_m, sdlp_m = np.array([(np.abs(y).max(), y.reshape(-1, 3600).std(axis=1).mean()) for y in offsets_m]).T
    print(f"{track}: worst {worst_m.max():.1f} m, SDLP {np.median(sdlp_m):.2f} m")
    assert worst_m.max() < 7  # two lanes; a diverging loop passes that within seconds
    assert sdlp_m.max() < 1.2
    assert 0.35 < np.median(sdlp_m) < 0.5


@pytest.mark.parametrize("track", TRACKS)
def test_the_track_closes_on_itself(track):
    step_m = TRACKS[track].length_m / 100_000
    heading = np.cumsum(TRACKS[track].curvature((np.arange(100_000) + 0.5) * step_m)) * step_m
    assert heading[-1] == pytest.approx(2 * np.pi)
    assert abs(np.exp(1j * heading).sum() * step_m) < 1


def test_the_car_keeps_its_speed_and_steers_as_the_ring_demands(steady):
    for driver in range(10):
        signals = simulate(steady(), driver, channels=VEHICLE).signals
        speed = signals["speed"].values
        assert 100 <= 3.6 * speed.min() < 3.6 * speed.max() <= 120
        # The textbook steady turn: wheelbase over radius, plus understeer.
        understeer = 1462 / 2.7 * (1.62 / 192_150 - 1.08 / 202_500)
        expected_deg = np.degrees(15.4 * (2.7 + understeer * speed.mean() ** 2) / 2000)
        assert signals["steering"].values.mean() == pytest.approx(expected_deg, rel=0.1)


def test_steering_left_moves_the_vehicle_left(steady):
    signals = simulate(steady(), channels=VEHICLE).signals
    sideways = np.diff(signals["lane_offset"].values[::30], 2)
    assert np.corrcoef(signals["steering"].values[::30][1:-1], sideways)[0, 1] > 0.5


def test_holds_creep_and_calm_spells_alternate_with_busy_ones(steady):
    angle = simulate(steady(duration=3600), channels=VEHICLE).signals["steering"].values
    assert np.mean(np.diff(angle) == 0) < 0.001
    activity = np.abs(np.diff(angle, append=angle[-1])).reshape(-1, 600).mean(axis=1)
    assert np.corrcoef(activity[:-2], activity[2:])[0, 1] > 0.1
