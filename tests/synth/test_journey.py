"""Stories of a driver on roads that are laid by hand, and the speed on the drawn ones against real traffic."""

from dataclasses import fields, replace

import numpy as np
import pytest

from drowsebench.scenarios import DEFAULT_WORLD, World
from drowsebench.synth.drive import TrueEvent
from drowsebench.synth.random_streams import RandomStreams
from drowsebench.synth.road import road_of
from drowsebench.synth.road.journey import plan_journey
from drowsebench.synth.road.layout import Road

HZ = 4
METRES = np.arange(0, 20_001, 5.0)
VEHICLES = ["car", "bus", "lorry"]


def road(kmh=120, curvature=0, lanes=2, traffic=0, width=3.5, junctions=()):
    ones = np.ones(len(METRES))
    return Road(
        distance_m=METRES,
        curvature_per_m=curvature * ones,
        speed_limit_mps=kmh / 3.6 * ones,
        lane_width_m=width * ones,
        lanes=lanes * ones,
        camber=0 * ones,
        roughness=ones,
        traffic=traffic * ones,
        junctions_m=np.array(junctions, dtype=float),
    )


def between(start_m, end_m):
    return (start_m <= METRES) & (end_m >= METRES)


def event(kind, start_s, end_s, size=1.0):
    return TrueEvent(kind=kind, start_s=start_s, end_s=end_s, size=size, scripted=True)


def drive(on, *events, vehicle="car", seconds=600, luck=0, impairment=0.0, world=DEFAULT_WORLD, **traits):
    traits = {"pace": 0.5, "signalling": 1} | traits
    impaired, streams = np.full(seconds * HZ, impairment), RandomStreams(str(luck))
    return plan_journey(on, getattr(world.vehicles, vehicle), impaired, events, traits, world, streams)


def during(values, start_s, end_s):
    return values[round(start_s * HZ) : round(end_s * HZ)]


def spans(flags):
    """The first tick of each run of true flags, and the tick after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def kmh(journey):
    return 3.6 * journey.speed_mps


def sideways_mps2(journey):
    return np.abs(journey.speed_mps**2 * journey.curvature_per_m)


@pytest.fixture(scope="module")
def shipped(steady):
    def shipped(track, luck=0, seconds=3600):
        return road_of(steady(track=track), seconds, DEFAULT_WORLD.road, RandomStreams(f"road {luck}"))

    return shipped


@pytest.mark.parametrize(
    ("track", "vehicle", "low", "high"),
    [("ring-highway", "car", 100, 120), ("bus-track", "bus", 72, 88), ("ring-highway", "lorry", 80, 89)],
)
def test_on_a_test_track_speed_stays_in_its_range_and_follows_the_pace(shipped, track, vehicle, low, high):
    slow, fast = (drive(shipped(track), vehicle=vehicle, pace=pace, impairment=1.5, seconds=1800) for pace in (0, 1))
    assert low <= kmh(slow).min() < kmh(slow).mean() < kmh(fast).mean() - 5 < kmh(fast).max() <= high
    assert not slow.lane.any() and not slow.events
    assert np.mean(np.diff(np.sign(np.diff(slow.speed_mps))) != 0) > 0.05  # a foot is never still


def test_speed_on_the_motorway_covers_the_range_of_a_real_interstate(shipped):
    """Over 65 km/h, the SD in a minute of Interstate 24 has 5th, 50th and 95th percentiles of 1.9, 4.3 and 9.5."""
    speeds = [kmh(drive(shipped("motorway", n), seconds=3600, luck=n, pace=n / 11)) for n in range(12)]
    minutes = np.reshape(speeds, (-1, 60 * HZ))
    low, middle, high = np.percentile(minutes[minutes.min(axis=1) > 65].std(axis=1), [5, 50, 95])
    assert 1.3 < low < 2.1 and 3.7 < middle < 5 and 9.5 < high < 14


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize(("start_m", "end_m"), [(0, 100), (40, 100), (3000, 3100), (3005, 3005)])
def test_the_driver_is_slow_by_the_time_of_a_hairpin_however_soon_or_short(vehicle, start_m, end_m):
    journey = drive(road(curvature=between(start_m, end_m) / 20), vehicle=vehicle, pace=1, seconds=300)
    cornering_mps2 = getattr(DEFAULT_WORLD.vehicles, vehicle).cornering_mps2
    speed_mps = np.interp(start_m, journey.distance_m, journey.speed_mps)
    assert 0.7 * cornering_mps2 < speed_mps**2 / 20 < 1.1 * cornering_mps2
    assert sideways_mps2(journey).max() < 1.1 * cornering_mps2
    assert kmh(journey)[-1] > 80


def test_the_driver_sees_a_bend_at_the_start_of_the_next_lap():
    journey = drive(road(curvature=between(0, 100) / 30), seconds=900)
    assert journey.distance_m[-1] > 21_000
    assert sideways_mps2(journey).max() < 2.4


def test_the_driver_slows_before_a_lower_limit_and_speeds_up_after_it():
    journey = drive(road(kmh=np.where(between(5000, 7000), 60, 120)))
    at = np.interp([4000, 5000, 6000, 7000, 8000], journey.distance_m, kmh(journey))
    assert at == pytest.approx([120, 60, 60, 60, 120], rel=0.12)


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_whatever_happens_the_ride_is_smooth(shipped, vehicle):
    kinds = ["town", "jam", "roadworks", "rest-break", "cruise-control", "lane-change", "lane-centring"]
    limits = getattr(DEFAULT_WORLD.vehicles, vehicle)
    for luck in range(8):
        rng = np.random.default_rng(luck)
        starts_s = [0, *rng.uniform(0, 1190, 13)]
        events = [
            event(kinds[(luck + n) % 7], at_s, min(at_s + rng.choice([0.5, 20, 300]), 1200), rng.uniform(0, 3))
            for n, at_s in enumerate(starts_s)
        ]
        on = shipped(["motorway", "country-road"][luck % 2], luck, 1200)
        journey = drive(on, *events, vehicle=vehicle, seconds=1200, luck=luck, pace=1)
        acceleration = np.diff(journey.speed_mps) * HZ
        assert 0 <= kmh(journey).min() <= kmh(journey).max() <= limits.top_speed_kmh
        assert -3.01 < acceleration.min() < acceleration.max() <= limits.acceleration_mps2 + 1e-9
        assert np.abs(np.diff(acceleration)).max() * HZ < 3
        assert sideways_mps2(journey).max() < limits.cornering_mps2 + 1
        assert np.abs(np.diff(journey.lane_width_m)).max() < 0.1
        assert np.abs(np.diff(journey.lane)).max() < 0.11
        assert journey.distance_m[-1] == pytest.approx(journey.speed_mps.sum() / HZ, abs=10)


def test_a_break_stops_the_vehicle_and_lane_centring():
    journey = drive(road(130), event("rest-break", 100, 300), event("lane-centring", 50, 500), pace=1)
    assert kmh(journey)[100 * HZ] > 130 and during(kmh(journey), 360, 600).min() > 120
    assert not during(journey.speed_mps, 140, 300).any()
    assert spans(journey.assist > 0) / HZ == pytest.approx(np.array([[50, 133], [304, 500]]), abs=4)


@pytest.mark.parametrize(("vehicle", "radius_m"), [("car", 12), ("lorry", 15), ("bus", 19)])
def test_a_turn_is_a_right_angle_that_is_indicated_and_has_no_lines(vehicle, radius_m):
    world = World(journey={"junctions": {"turn_share": 1, "stop_share": 0.5}})
    journey = drive(road(80, junctions=range(500, 20_000, 700)), vehicle=vehicle, world=world)
    turns = spans(journey.curvature_per_m != 0)[:-1]
    assert len(turns) >= 4
    for number, (first, last) in enumerate(turns):
        angle_deg = np.degrees((journey.curvature_per_m * journey.speed_mps)[first:last].sum() / HZ)
        assert abs(angle_deg) == pytest.approx(90, abs=1)
        assert journey.distance_m[first] == pytest.approx(500 + 700 * number, abs=3)
        assert not journey.markings[first:last].any()
        assert (journey.indicator[first - 2 * HZ : first + HZ] == np.sign(angle_deg)).all()
    assert np.abs(journey.curvature_per_m).max() <= 1 / radius_m
    assert 0 < len(spans(journey.speed_mps == 0)) <= len(turns)


def test_a_very_careful_driver_still_drives_on_after_a_stop():
    world = World(journey={"junctions": {"stop_share": 1}, "pedals": {"foresight_s": 20}})
    journey = drive(road(50, junctions=[1000]), world=world)
    assert journey.speed_mps.min() < 0.05 and journey.distance_m[-1] > 2000


def test_the_driver_overtakes_where_there_is_a_lane_and_seldom_by_the_oncoming_one():
    def overtakes(on, **how):
        journey = drive(on, seconds=4 * 3600, **how)
        assert [each.kind for each in journey.events] == ["lane-change"] * len(spans(journey.lane > 0.5))
        return len(journey.events)

    usual = overtakes(road(traffic=1))
    assert 40 < usual < 100
    assert 0 < overtakes(road(traffic=1), vehicle="lorry") < usual / 1.5
    assert 0 < overtakes(road(90, traffic=1, lanes=1)) < usual / 2
    assert overtakes(road(90, traffic=1, lanes=1, curvature=1 / 400)) == overtakes(road(traffic=0)) == 0


def test_a_driver_who_cannot_pass_is_held_up_for_longer():
    one, two = (kmh(drive(road(100, traffic=1, lanes=lanes), seconds=3600)).mean() for lanes in (1, 2))
    assert one < two - 3


@pytest.mark.parametrize("lanes", [1, 2])
@pytest.mark.parametrize(("vehicle", "shortest_s", "longest_s"), [("car", 4.5, 7.25), ("lorry", 6.5, 10.25)])
def test_a_scripted_lane_change_goes_out_and_back_whatever_the_traffic(lanes, vehicle, shortest_s, longest_s):
    for luck in range(10):
        journey = drive(road(lanes=lanes, traffic=2), event("lane-change", 200, 225), vehicle=vehicle, luck=luck)
        lane, lever = during(journey.lane, 199, 236), during(journey.indicator, 199, 236)
        out, back = spans((lane > 0) & (lane < 1)) / HZ + 199
        assert (out[0], back[0]) == pytest.approx((200, 225), abs=0.3)
        assert shortest_s <= out[1] - out[0] <= longest_s
        assert (lever[0], lever[15 * HZ], lever[25 * HZ]) == (1, 0, -1)


def test_no_lane_is_changed_on_the_spot():
    by_chance = TrueEvent(kind="lane-change", start_s=150, end_s=175)
    journey = drive(road(), event("rest-break", 50, 300), by_chance, event("lane-change", 200, 400))
    assert by_chance not in journey.events
    assert not during(journey.lane, 0, 300).any() and journey.lane[330 * HZ] == 1


def test_the_indicator_is_forgotten_as_often_as_the_driver_tends_to_however_sleepy():
    changes = [event("lane-change", at_s, at_s + 20) for at_s in range(10, 3560, 40)]
    alert, sleepy = (drive(road(), *changes, seconds=3600, signalling=0.7, impairment=each) for each in (0, 1))
    assert len(spans(alert.indicator != 0)) / (2 * len(changes)) == pytest.approx(0.7, abs=0.1)
    assert np.array_equal(alert.indicator, sleepy.indicator)


def test_a_jam_is_stop_and_go_and_a_larger_one_is_slower():
    light, usual, heavy = (kmh(drive(road(), event("jam", 100, 1700, size), seconds=1800)) for size in (0.3, 1, 3))
    means = [during(each, 140, 1700).mean() for each in (light, usual, heavy)]
    assert means[0] > 60 > 30 > means[1] > 15 > means[2]
    assert len(spans(usual == 0)) >= 4 and usual[-1] > 110


def test_a_town_is_slow_with_stops_turns_and_poor_lines_and_a_larger_one_has_more():
    small, usual = (drive(road(), event("town", 100, 1700, size), seconds=1800) for size in (0.3, 1))
    assert 45 < during(kmh(usual), 140, 1700).max() < 62 and kmh(usual)[-1] > 110
    assert len(spans(usual.speed_mps == 0)) >= 8
    assert len(spans(usual.curvature_per_m != 0)) > len(spans(small.curvature_per_m != 0)) > 0
    assert 0.2 < during(usual.markings, 140, 1700).mean() < 0.6
    assert during(usual.markings, 0, 100).min() == usual.markings[-1] == 1


def test_roadworks_are_slow_narrow_rough_and_swing_aside_and_back():
    journey = drive(road(), event("roadworks", 100, 400))
    assert during(kmh(journey), 130, 400).mean() == pytest.approx(80, abs=4)
    assert journey.lane_width_m[[0, 250 * HZ, -1]] == pytest.approx([3.5, 3, 3.5])
    assert journey.roughness[250 * HZ] > 1.5 and during(journey.markings, 130, 400).mean() < 0.7
    step_m = journey.speed_mps / HZ
    aside_m = np.cumsum(np.cumsum(journey.curvature_per_m * step_m) * step_m)
    assert aside_m[[99 * HZ, 140 * HZ]] == pytest.approx([0, 2], abs=0.1)
    assert aside_m[405 * HZ] - aside_m[385 * HZ] == pytest.approx(-2, abs=0.1)
    assert drive(road(), event("roadworks", 100, 400, 3), vehicle="lorry").lane_width_m.min() == pytest.approx(3.2)


def test_cruise_control_holds_the_speed_and_hides_sleepiness_but_yields():
    on, cruise = road(traffic=1), event("cruise-control", 0, 600)
    held = drive(on, cruise)
    assert np.ptp(kmh(held)) < 3 < 20 < np.ptp(kmh(drive(on)))
    assert np.array_equal(held.speed_mps, drive(on, cruise, impairment=1).speed_mps)
    assert kmh(drive(road(curvature=between(3000, 3200) / 100), cruise)).min() < 55
    for kind in ("jam", "town"):
        assert during(kmh(drive(on, cruise, event(kind, 100, 500))), 140, 500).mean() < 45


def test_lane_centring_drops_out_where_the_lines_are_gone_and_a_larger_one_less_often():
    weak, usual = (drive(road(), event("lane-centring", 50, 600, size), event("town", 200, 600)) for size in (0.5, 1))
    assert not during(usual.assist, 0, 50).any() and during(usual.assist, 50, 200).all()
    assert usual.curvature_per_m.any() and not usual.assist[usual.curvature_per_m != 0].any()
    assert during(weak.assist, 220, 600).mean() < during(usual.assist, 220, 600).mean() < 0.9


def test_sleepiness_widens_the_drift_of_speed_far_less_than_minutes_differ():
    alert, sleepy = (
        kmh(drive(road(), seconds=4 * 3600, impairment=each, luck=each)).reshape(-1, 60 * HZ).std(axis=1)
        for each in (0, 0.5)
    )
    assert 0.52 < np.mean(sleepy[:, None] > alert) < 0.65


def test_a_nudge_stays_a_nudge_and_a_slightly_other_world_keeps_the_luck(shipped):
    on, events = shipped("country-road"), [event("town", 300, 900), event("jam", 1500, 2000)]
    usual = drive(on, *events, seconds=3600)
    nudged = drive(replace(on, speed_limit_mps=on.speed_limit_mps * (1 + 1e-15)), *events, seconds=3600)
    for field in fields(usual)[:-1]:
        assert np.abs(getattr(nudged, field.name) - getattr(usual, field.name)).max() < 1e-8, field.name
    other = drive(on, *events, seconds=3600, world=World(journey={"pace": {"wander_sd": 0.301}}))
    assert 0 < np.abs(kmh(other) - kmh(usual)).mean() < 0.5
