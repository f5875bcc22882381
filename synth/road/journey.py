"""Where the vehicle is on its road, how fast it goes, and which lane the driver wants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import World
from ...scenarios.world.vehicles import Vehicle
from ..drive import TrueEvent
from ..events import event_level
from ..grid import GRID_HZ
from ..noise import smooth_drift
from ..random_streams import RandomStreams
from .layout import Road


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
    drift = smooth_drift(streams.stream("speed"), size, constants.speed_s * GRID_HZ)
    pace = np.tanh(constants.pace_gain * (2 * traits["pace"] - 1) + constants.speed_sd * drift)
    moving = 1 - _eased(np.sign(event_level(events, "rest-break", size)), constants.stopping_s)
    speed_mps = road.speed_limit_mps[0] * (1 + 0.09 * pace) * moving
    distance_m = np.cumsum(speed_mps) / GRID_HZ
    return Journey(
        distance_m=distance_m,
        speed_mps=speed_mps,
        curvature_per_m=road.at(road.curvature_per_m, distance_m),
        lane_width_m=road.at(road.lane_width_m, distance_m),
        lanes=road.at(road.lanes, distance_m).round(),
        lane=_eased(np.sign(event_level(events, "lane-change", size)), constants.lane_change_s),
        camber=road.at(road.camber, distance_m),
        roughness=road.at(road.roughness, distance_m),
        markings=np.ones(size),
        indicator=np.zeros(size),
        assist=np.zeros(size),
        events=list(events),
    )


def _eased(level: Floats, over_s: float) -> Floats:
    """Each change of level as an S-curve that starts with it and takes `over_s`."""
    if not level.any():
        return level
    bell = np.hanning(round(over_s * GRID_HZ))
    return np.asarray(np.clip(np.convolve(level, bell / bell.sum())[: len(level)].round(12), 0, 1))
