"""Where the vehicle is on its road, how fast it goes, and which lane the driver wants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import World
from ...scenarios.world.journey import RoadEventConstants
from ...scenarios.world.vehicles import Vehicle
from ..drive import TrueEvent
from ..events import event_level
from ..grid import GRID_HZ
from ..noise import drift
from ..random_streams import RandomStreams
from .junctions import crossings_of, in_junction, plan_junctions, progress_through, with_turns
from .layout import Road
from .manoeuvres import Excursion, PassingView, announce_turns, as_event, change_lanes, indicator, overtakes, spans_s
from .speed import drive_along, reach_m
from .traffic import slower_vehicles, speed_wishes


@dataclass(frozen=True, kw_only=True, eq=False)
class Journey:
    """All on the slow grid. The steering loop follows it."""

    distance_m: Floats
    speed_mps: Floats  # 0 when standing
    curvature_per_m: Floats  # of the road, or of the turn at a junction
    lane_width_m: Floats
    lanes: Floats
    lane: Floats  # that the driver wants: 0 is the usual one and 1 the next to its left, with an S-curve between
    camber: Floats
    roughness: Floats
    markings: Floats  # how well a camera can see the lines: 1 when clear, 0 where there are none
    indicator: Floats  # 1 left, 0, -1 right
    assist: Floats  # 1 while lane centring steers
    events: list[TrueEvent]  # those given, and those that the road and its traffic brought about


def plan_journey(
    road: Road,
    vehicle: Vehicle,
    impairment: Floats,
    events: Sequence[TrueEvent],
    traits: Mapping[str, float],
    world: World,
    streams: RandomStreams,
) -> Journey:
    """`impairment` is on the slow grid: 0 when alert, and about 1 in the worst minutes at KSS 9."""
    size, constants = len(impairment), world.journey
    by_event = constants.events
    town, works = event_level(events, "town", size), event_level(events, "roadworks", size)

    has_traffic = road.traffic.any() or town.any()
    slower = slower_vehicles(size / GRID_HZ, constants.traffic, streams) if has_traffic else None
    wishes = speed_wishes(traits["pace"], impairment, events, slower, constants, streams)
    farthest_m = reach_m(vehicle, size, constants.pedals)
    junctions = plan_junctions(road, vehicle, farthest_m, bool(town.any()), constants.junctions, streams)
    distance_m, speed_mps, taken = drive_along(
        road, vehicle, wishes, junctions, constants.junctions.clearance_m, constants.pedals
    )
    crossings = crossings_of(junctions, taken)
    crossing = in_junction(distance_m, crossings)
    lap_m = distance_m % road.length_m

    def met(values: Floats) -> Floats:
        """One of the road's arrays at each tick."""
        return np.asarray(np.interp(lap_m, road.distance_m, values))

    events = [  # nobody changes lane by chance while standing
        each for each in events if each.kind != "lane-change" or each.scripted or speed_mps[int(each.start_s * GRID_HZ)]
    ]
    changing = event_level(events, "lane-change", size)
    given = [Excursion(name=f"change {n}", out_s=out, back_s=back) for n, (out, back) in enumerate(spans_s(changing))]
    slowness = (vehicle.mass_kg / world.vehicles.car.mass_kg) ** constants.lane_changes.heavy_power
    margin_s = slowness * constants.lane_changes.change_s[1] + constants.lane_changes.lead_s[1]
    view = PassingView(
        speed_mps=speed_mps,
        limit_mps=met(road.speed_limit_mps),
        traffic=met(road.traffic),
        lanes=met(road.lanes).round(),
        curvature_per_m=_smoothed(met(road.curvature_per_m), constants.bend_smoothing_s),
        busy=changing + crossing + town + works + wishes.resting + np.isfinite(wishes.queue_mps),
    )
    passes = overtakes(slower or [], view, margin_s, constants.traffic)
    lane, announcements = change_lanes([*given, *passes], speed_mps, slowness, constants.lane_changes, streams)
    announcements += announce_turns(crossings, distance_m, constants.lane_changes, streams)

    bends_per_m = view.curvature_per_m + _lane_shifts(works, distance_m, by_event)
    in_works = _eased(works, by_event.onset_s)
    width_m = met(road.lane_width_m)
    spare_m = np.maximum(width_m - vehicle.width_m - by_event.works_room_m, 0)
    width_m -= np.minimum(by_event.works_narrowing_m * in_works, spare_m)
    wear = np.maximum(in_works, _eased(np.sign(town), by_event.onset_s))
    markings = _markings(wear, distance_m, by_event, streams) * (1 - crossing)
    parked = (wishes.resting > 0) & (speed_mps < 1)
    return Journey(
        distance_m=distance_m,
        speed_mps=speed_mps,
        curvature_per_m=with_turns(bends_per_m, distance_m, crossings),
        lane_width_m=_smoothed(width_m, constants.width_smoothing_s),
        lanes=view.lanes,
        lane=lane,
        camber=met(road.camber),
        roughness=met(road.roughness) * (1 + by_event.works_roughness * in_works),
        markings=markings,
        indicator=indicator(announcements, traits["signalling"], size, streams),
        assist=_assist(event_level(events, "lane-centring", size), np.where(parked, 0, markings), by_event),
        events=[*events, *map(as_event, passes)],
    )


def _lane_shifts(works: Floats, distance_m: Floats, constants: RoadEventConstants) -> Floats:
    """The curvature with which the lanes swing aside in roadworks and back, where those are long enough for both."""
    curvature_per_m, length_m = np.zeros(len(works)), constants.works_shift_length_m
    for start_s, end_s in spans_s(works):
        first, last = int(min(start_s + constants.onset_s, end_s - 1 / GRID_HZ) * GRID_HZ), int(end_s * GRID_HZ) - 1
        if distance_m[last] - distance_m[first] > 2 * length_m:
            tightest_per_m = 2 * np.pi * constants.works_shift_m * works[first] / length_m**2
            for side, start_m in ((1, distance_m[first]), (-1, distance_m[last] - length_m)):
                ticks, done = progress_through(distance_m, start_m, length_m)
                curvature_per_m[ticks] += side * tightest_per_m * np.sin(2 * np.pi * done)
    return curvature_per_m


def _markings(wear: Floats, distance_m: Floats, constants: RoadEventConstants, streams: RandomStreams) -> Floats:
    """How clear the lines are. Where they are worn, they are so in patches."""
    if not wear.any():
        return np.ones(len(wear))
    patch = distance_m / constants.markings_patch_m
    patches = drift(streams.stream("markings"), int(patch[-1]) + 2, 1)
    loss = constants.markings_loss * np.exp(constants.markings_sigma * np.interp(patch, range(len(patches)), patches))
    return np.asarray(np.maximum(1 - wear * loss, 0))


def _assist(centring: Floats, markings: Floats, constants: RoadEventConstants) -> Floats:
    """1 while lane centring is on and has seen the lines for a while. A larger one makes do with fainter lines."""
    if not centring.any():
        return centring
    ticks = np.arange(len(centring))
    blind = (centring > 0) & (markings <= constants.centring_markings**centring)
    last_blind = np.maximum.accumulate(np.where(blind, ticks, -np.inf))
    return np.asarray((centring > 0) & (ticks - last_blind > constants.centring_return_s * GRID_HZ), dtype=float)


def _bell(over_s: float) -> Floats:
    """Weights that add up to 1, of which there is an odd number."""
    bell = np.hanning(2 * round(over_s * GRID_HZ / 2) + 1)
    return np.asarray(bell / bell.sum())


def _eased(level: Floats, over_s: float) -> Floats:
    """Each change of level as an S-curve that starts with it and takes `over_s`."""
    return np.convolve(level, _bell(over_s))[: len(level)] if level.any() else level


def _smoothed(values: Floats, over_s: float) -> Floats:
    """Each step as an S-curve that is centred on it."""
    bell = _bell(over_s)
    return np.convolve(np.pad(values, len(bell) // 2, mode="edge"), bell, mode="valid")
