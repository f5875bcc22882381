"""Where the driver stops or turns: at some of the road's own junctions, and at those of a town."""

from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.world.journey import JunctionConstants
from ...scenarios.world.vehicles import Vehicle
from ..random_streams import RandomStreams
from .layout import Road
from .speed import Junctions


@dataclass(frozen=True, kw_only=True)
class Crossing:
    """A junction at which the driver did stop or turn."""

    number: int  # among all that were planned
    at_m: float
    length_m: float
    curvature_per_m: float  # at the middle of the turn; 0 for straight on
    wait_s: float


def plan_junctions(
    road: Road, vehicle: Vehicle, reach_m: float, has_town: bool, constants: JunctionConstants, streams: RandomStreams
) -> Junctions:
    """A town's junctions lie all along the road, as densely as its largest size needs. They count only in a town."""
    laps_m = np.arange(0, reach_m, road.length_m)
    own_m = (laps_m[:, None] + np.sort(road.junctions_m)).ravel()
    largest_town = 3
    block_m = constants.town_every_m / largest_town
    blocks = int(reach_m / block_m) if has_town else 0
    place, town_over = streams.stream("town").random((blocks, 2)).T
    at_m = np.concatenate([own_m, (np.arange(blocks) + place) * block_m])
    town_over = np.concatenate([np.full(len(own_m), -1.0), largest_town * town_over])
    luck = [streams.stream(name).random((count, 5)) for name, count in (("junctions", len(own_m)), ("streets", blocks))]
    stop, wait, turn, side, width = np.concatenate(luck).T

    stops = stop < np.where(town_over < 0, constants.stop_share, constants.town_stop_share)
    turns = turn < np.where(town_over < 0, constants.turn_share, constants.town_turn_share)
    radius_m = max(constants.radius_m, constants.radius_lengths * vehicle.length_m) * constants.widest**width
    order = np.argsort(at_m, kind="stable")
    kept = order[(stops | turns)[order]]
    return Junctions(
        at_m=at_m[kept],
        length_m=np.where(turns, np.pi * radius_m, 2 * constants.radius_m)[kept],
        curvature_per_m=(turns * np.where(side < 0.5, 1, -1) / radius_m)[kept],
        speed_mps=np.where(turns, np.sqrt(vehicle.cornering_mps2 * radius_m), vehicle.top_speed_kmh / 3.6)[kept],
        wait_s=(stops * np.interp(wait, (0, 1), constants.wait_s))[kept],
        town_over=town_over[kept],
    )


def crossings_of(junctions: Junctions, taken: Floats) -> list[Crossing]:
    return [
        Crossing(
            number=n,
            at_m=junctions.at_m[n],
            length_m=junctions.length_m[n],
            curvature_per_m=junctions.curvature_per_m[n],
            wait_s=junctions.wait_s[n],
        )
        for n in np.flatnonzero(taken).tolist()
    ]


def progress_through(distance_m: Floats, start_m: float, length_m: float) -> tuple[slice, Floats]:
    """The ticks that are spent on a stretch, and at each the share of it that lies behind."""
    ticks = slice(*np.searchsorted(distance_m, (start_m, start_m + length_m)))
    return ticks, (distance_m[ticks] - start_m) / length_m


def with_turns(curvature_per_m: Floats, distance_m: Floats, crossings: list[Crossing]) -> Floats:
    """The road's curvature, which gives way to that of each turn."""
    turned = curvature_per_m.copy()
    for each in crossings:
        if each.curvature_per_m:
            ticks, done = progress_through(distance_m, each.at_m, each.length_m)
            turned[ticks] += np.sin(np.pi * done) ** 2 * (each.curvature_per_m - turned[ticks])
    return turned


def in_junction(distance_m: Floats, crossings: list[Crossing]) -> Floats:
    """1 at each tick on a junction, and else 0."""
    inside = np.zeros(len(distance_m))
    for each in crossings:
        inside[progress_through(distance_m, each.at_m, each.length_m)[0]] = 1
    return inside
