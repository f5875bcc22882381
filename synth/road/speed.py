"""The vehicle's speed: the driver eases towards a wish, and brakes in good time for bends and junctions."""

from typing import NamedTuple

import numpy as np

from ...pipeline.signals import Floats, kernel
from ...scenarios.world.journey import PedalConstants
from ...scenarios.world.vehicles import Vehicle
from ..constants import for_kernel
from ..grid import GRID_HZ
from .layout import Road


class Wishes(NamedTuple):
    """What the driver and the moment ask of the speed, on the slow grid."""

    of_limit: Floats  # the driver's own speed against the limit
    of_utmost: Floats  # the same against what the vehicle or a bend allows; never over 1
    flow: Floats  # what usual traffic adds to the speed where there is a lane to pass in, in logarithms
    single_lane_flow: Floats
    limit_share: Floats  # of the road's limit that holds; under 1 in roadworks
    limit_mps: Floats  # of a town; else infinite
    queue_mps: Floats  # of a jam; else infinite
    town: Floats  # its size, or 0
    resting: Floats


class Junctions(NamedTuple):
    """The places at which the driver would stop or turn, in the order of the road."""

    at_m: Floats
    length_m: Floats
    curvature_per_m: Floats  # at the middle of the turn; 0 for straight on
    speed_mps: Floats
    wait_s: Floats  # 0 for no stop
    town_over: Floats  # it is there only in a town of a greater size; negative for the road's own


class _RoadAhead(NamedTuple):
    """The road at even steps, as far as the vehicle can get. The speeds leave room to brake for what follows."""

    step_m: float
    limit_mps: Floats
    bend_mps: Floats
    traffic: Floats
    lanes: Floats


class _PedalArguments(NamedTuple):
    """The fields of the world's `PedalConstants`."""

    easing_s: float
    response_s: float
    foresight_s: float
    braking_mps2: float
    hardest_braking_mps2: float
    jerk_mps3: float
    power_fade: float
    crawl_mps: float


def reach_m(vehicle: Vehicle, ticks: int, constants: PedalConstants) -> float:
    """No place beyond this can matter to a drive of so many ticks."""
    top_mps = vehicle.top_speed_kmh / 3.6
    return top_mps * (ticks / GRID_HZ + constants.easing_s + constants.foresight_s + top_mps / constants.braking_mps2)


def drive_along(
    road: Road, vehicle: Vehicle, wishes: Wishes, junctions: Junctions, clearance_m: float, constants: PedalConstants
) -> tuple[Floats, Floats, Floats]:
    """The distance and the speed at each tick, and for each junction whether the driver stopped or turned there."""
    return _follow_wishes(
        _road_ahead(road, vehicle, len(wishes.town), constants),
        wishes,
        junctions,
        for_kernel(_PedalArguments, constants),
        vehicle.top_speed_kmh / 3.6,
        vehicle.acceleration_mps2,
        clearance_m,
    )


def _road_ahead(road: Road, vehicle: Vehicle, ticks: int, constants: PedalConstants) -> _RoadAhead:
    steps = int(np.ceil(road.length_m / 10))
    step_m = road.length_m / steps
    places_m = np.arange(steps) * step_m
    count = int(reach_m(vehicle, ticks, constants) / step_m) + 2

    def sampled(values: Floats) -> Floats:
        return np.asarray(np.interp(places_m, road.distance_m, values))

    def lap_after_lap(values: Floats) -> Floats:
        return np.tile(values, count // steps + 1)[:count]

    def with_room_to_brake(speed_mps: Floats) -> Floats:
        return _brake_for(lap_after_lap(speed_mps), 2 * constants.braking_mps2 * step_m)

    # A bend that is shorter than a step must not fall between two places.
    tightest = np.abs(sampled(road.curvature_per_m))
    before = (road.distance_m / step_m).astype(int)
    for neighbour in (before, before + 1):
        np.maximum.at(tightest, neighbour % steps, np.abs(road.curvature_per_m))
    return _RoadAhead(
        step_m=step_m,
        limit_mps=with_room_to_brake(sampled(road.speed_limit_mps)),
        bend_mps=with_room_to_brake(np.sqrt(vehicle.cornering_mps2 / (tightest + 1e-9))),
        traffic=lap_after_lap(sampled(road.traffic)),
        lanes=lap_after_lap(sampled(road.lanes)),
    )


@kernel
def _brake_for(speed_mps: Floats, squared_per_step: float) -> Floats:
    """In place: no speed is too high to brake to the next."""
    for n in range(len(speed_mps) - 2, -1, -1):
        if speed_mps[n] > speed_mps[n + 1]:
            speed_mps[n] = min(speed_mps[n], np.sqrt(speed_mps[n + 1] ** 2 + squared_per_step))
    return speed_mps


@kernel
def _follow_wishes(
    road: _RoadAhead,
    wishes: Wishes,
    junctions: Junctions,
    pedals: _PedalArguments,
    top_mps: float,
    acceleration_mps2: float,
    clearance_m: float,
) -> tuple[Floats, Floats, Floats]:
    dt = 1 / GRID_HZ
    ticks = len(wishes.town)
    distances, speeds, taken = np.empty(ticks), np.empty(ticks), np.zeros(len(junctions.at_m))
    distance = acceleration = waited_s = 0.0
    speed = min(road.limit_mps[0], road.bend_mps[0], top_mps)
    coming, free_from_m = 0, clearance_m  # the next junction, and where the driver is ready for one
    for tick in range(ticks):
        here, steps_per_s = distance / road.step_m, speed / road.step_m
        limit = _lowest(road.limit_mps, here, here + steps_per_s * pedals.easing_s)
        limit = min(limit * wishes.limit_share[tick], wishes.limit_mps[tick])
        flow = wishes.flow[tick] if road.lanes[int(here)] > 1.5 else wishes.single_lane_flow[tick]
        traffic = max(road.traffic[int(here)], min(wishes.town[tick], 1.0))
        wish = limit * wishes.of_limit[tick] * np.exp(np.sqrt(traffic) * flow)
        wish = min(wish, top_mps * wishes.of_utmost[tick], wishes.queue_mps[tick])
        allowed = _lowest(road.bend_mps, here, here + steps_per_s * pedals.foresight_s) * wishes.of_utmost[tick]
        if tick == 0:
            speed = min(wish, allowed)

        # The driver makes up their mind about a junction shortly before they would have to brake for it.
        while coming < len(taken) and not taken[coming]:
            stoppable = _approach(junctions.at_m[coming] - distance, 0.0, pedals)
            if stoppable > speed + pedals.braking_mps2 * pedals.response_s:
                break
            exists = wishes.town[tick] > junctions.town_over[coming]
            if exists and stoppable >= speed and junctions.at_m[coming] >= free_from_m:
                taken[coming], waited_s = 1, 0.0
            else:
                coming += 1
        if coming < len(taken) and taken[coming]:
            gap_m = junctions.at_m[coming] - distance
            must_stop = waited_s < junctions.wait_s[coming]
            allowed = min(allowed, _approach(gap_m, 0.0 if must_stop else junctions.speed_mps[coming], pedals))
            if speed < pedals.crawl_mps / 10 and _approach(gap_m, 0.0, pedals) < pedals.crawl_mps:
                waited_s += dt
            if gap_m < -junctions.length_m[coming]:
                free_from_m = junctions.at_m[coming] + junctions.length_m[coming] + clearance_m
                coming += 1

        distances[tick], speeds[tick] = distance, speed
        wanted = min(
            max(_towards(0.0 if wishes.resting[tick] else wish, speed, pedals) / pedals.easing_s, -pedals.braking_mps2),
            max(_towards(allowed, speed, pedals) / pedals.response_s, -pedals.hardest_braking_mps2),
            acceleration_mps2 * (1 - pedals.power_fade * speed / top_mps),
        )
        acceleration += min(max(wanted - acceleration, -pedals.jerk_mps3 * dt), pedals.jerk_mps3 * dt)
        following = min(max(speed + acceleration * dt, 0.0), top_mps)
        distance += (speed + following) / 2 * dt
        speed = following
    return distances, speeds, taken


@kernel
def _lowest(values: Floats, start: float, end: float) -> float:
    """The lowest value between two fractional indices, with straight lines between the values."""
    first, last = int(start), int(end)
    lowest = min(
        values[first] + (start - first) * (values[first + 1] - values[first]),
        values[last] + (end - last) * (values[last + 1] - values[last]),
    )
    for n in range(first + 1, last + 1):
        lowest = min(lowest, values[n])
    return float(lowest)


@kernel
def _approach(gap_m: float, final_mps: float, pedals: _PedalArguments) -> float:
    """The speed from which the driver can still think, and then brake to the final speed within the gap (Gipps)."""
    margin = pedals.braking_mps2 * pedals.foresight_s
    return float(np.sqrt((final_mps + margin) ** 2 + 2 * pedals.braking_mps2 * max(gap_m, 0.0)) - margin)


@kernel
def _towards(target_mps: float, speed_mps: float, pedals: _PedalArguments) -> float:
    """The change of speed to aim for. Under a crawl the aim falls below zero, so that the vehicle comes to rest."""
    return min(target_mps, 2 * target_mps - pedals.crawl_mps) - speed_mps
