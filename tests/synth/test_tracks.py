import numpy as np
import pytest

from drowsebench.scenarios import DEFAULT_WORLD, InputError, load_scenario
from drowsebench.synth.random_streams import RandomStreams
from drowsebench.synth.road import road_of

PROFILES = ("curvature_per_m", "speed_limit_mps", "lane_width_m", "lanes", "camber", "roughness", "traffic")
CHAIN = '[{road="motorway", length="10km"}, {road="country-road", length={uniform=["4km", "6km"]}}]'


def roads(track, drivers=1, duration_s=3600, constants=DEFAULT_WORLD.road):
    scenario = load_scenario("bus-gradual", [f"track={track}"])
    return [road_of(scenario, duration_s, constants, RandomStreams(str(driver))) for driver in range(drivers)]


@pytest.mark.parametrize("track", ["motorway", "country-road", CHAIN.replace("]}}]", ']}}, {road="bus-track"}]')])
def test_a_longer_drive_starts_on_the_same_road_and_another_driver_on_another(track):
    (short, other), (long,) = roads(track, 2, 900), roads(track, 1, 36_000)
    distance_m = np.arange(0, 900 * 45, 7.0)
    for name in PROFILES:
        assert np.array_equal(short.at(getattr(short, name), distance_m), long.at(getattr(long, name), distance_m))
    assert np.array_equal(short.junctions_m, long.junctions_m[: len(short.junctions_m)])
    assert not np.allclose(short.curvature_per_m[:500], other.curvature_per_m[:500])


@pytest.mark.parametrize("track", ["motorway", "country-road", CHAIN])
def test_nothing_jumps_along_a_road_or_where_it_repeats(track):
    for road in roads(track, 5):
        assert 0 < np.diff(road.distance_m).min() <= np.diff(road.distance_m).max() < 10.001
        for name in PROFILES:
            assert getattr(road, name)[0] == getattr(road, name)[-1]
        assert np.abs(np.diff(road.lane_width_m)).max() < 0.05
        assert np.abs(np.diff(road.speed_limit_mps)).max() < 1
        # At the speed that a bend allows, the sideways jerk stays comfortable.
        assert (
            np.abs(np.diff(road.curvature_per_m)).max() / 10 * (90 / 3.6 if track == "motorway" else 30 / 3.6) ** 3 < 1
        )


def test_motorways_range_from_as_straight_as_i24_to_as_bendy_as_udacity():
    minutes = np.vstack([road.curvature_per_m[: 60 * 180].reshape(60, 180) for road in roads("motorway", 20)]) * 1000
    mean_per_km = np.abs(minutes).mean(axis=1)
    assert np.mean(mean_per_km < 0.02) > 0.01 and np.mean(mean_per_km < 0.19) > 0.3
    assert np.mean(minutes.std(axis=1) > 1) > 0.03  # the car's wheel then has an SD of nearly 4 degrees


def test_a_motorway_can_be_driven_at_its_limit_and_a_country_road_cannot():
    sideways = {
        track: max((road.speed_limit_mps**2 * np.abs(road.curvature_per_m)).max() for road in roads(track, 5))
        for track in ("motorway", "country-road")
    }
    assert sideways["motorway"] < 4 < sideways["country-road"]


def test_a_country_road_changes_its_character_and_has_junctions():
    (road,) = roads("country-road")
    bendiness = np.abs(road.curvature_per_m[:16_000]).reshape(-1, 200).mean(axis=1)
    assert bendiness.max() > 8 * bendiness.min()
    assert 0.2 < len(road.junctions_m) / road.length_m * 1000 < 0.4
    assert np.diff(road.junctions_m).min() > 600


def test_a_chain_keeps_its_order_and_draws_its_lengths():
    chains = roads(CHAIN, 4)
    for road in chains:
        assert road.lanes[road.distance_m <= 10_000].min() >= 2
        assert set(road.lanes[(road.distance_m >= 10_200) & (road.distance_m <= 14_200)]) == {1}
        assert (road.junctions_m > 10_200).all() and 14_400 <= road.length_m <= 16_410
    assert len({road.length_m for road in chains}) == 4


def test_a_small_change_of_a_constant_changes_a_road_only_a_little():
    changed = DEFAULT_WORLD.road.model_copy(update={"clothoid_s": 2.502})
    (before,), (after,) = roads("motorway"), roads("motorway", constants=changed)
    assert 0.99 < np.corrcoef(before.curvature_per_m, after.curvature_per_m)[0, 1] < 1


@pytest.mark.parametrize(
    ("track", "message"),
    [
        ("motorways", "track: got 'motorways'; did you mean 'motorway'"),
        ("3", "track: got 3; allowed: ring-highway"),
        ("[]", "got 0 stretches"),
        ('[{road="motorway"}, {road="country-road"}]', "stretch 0 has no length"),
        ('[{road="motorway", length=40}]', r"track\[0\].length: got 40; allowed: 100 m to 10000 km"),
        ('[{road="motorway", length="20min"}]', 'a length such as "800m"'),
        ('[{road="lane"}]', r"track\[0\].road: got 'lane'"),
    ],
)
def test_a_wrong_track_is_refused(track, message):
    with pytest.raises(InputError, match=message):
        roads(track)
