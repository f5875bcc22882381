"""The path that the driver plans along the road, and how the vehicle then lay in its lane."""

from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.world.steering import SteeringConstants
from ...scenarios.world.vehicles import SteeringStyle, Vehicle
from ..grid import GRID_HZ
from .journey import Journey

GRAVITY_MPS2 = 9.81


@dataclass(frozen=True, kw_only=True, eq=False)
class PlannedPath:
    """The middle of the lane that the driver wants, on the slow grid."""

    yaw_rate_rad_s: Floats
    wheel_rad: Floats  # that keeps the vehicle on it
    room_m: Floats  # between a tyre and the line


def plan_path(journey: Journey, vehicle: Vehicle, style: SteeringStyle, constants: SteeringConstants) -> PlannedPath:
    speed_mps = journey.speed_mps
    sideways_mps2 = np.diff(journey.lane, 2, prepend=journey.lane[0], append=journey.lane[-1]) * GRID_HZ**2
    sideways_mps2 *= journey.lane_width_m
    curvature_per_m = journey.curvature_per_m + sideways_mps2 / np.maximum(speed_mps, constants.slowest_mps) ** 2

    # The textbook steady turn, made a little early, as the vehicle takes time to answer.
    tyres_mps2 = speed_mps**2 * curvature_per_m - GRAVITY_MPS2 * journey.camber
    wheel_rad = vehicle.ratio * (vehicle.wheelbase_m * curvature_per_m + vehicle.understeer_rad_per_mps2 * tyres_mps2)
    ticks = np.arange(len(wheel_rad))
    return PlannedPath(
        yaw_rate_rad_s=speed_mps * curvature_per_m,
        wheel_rad=np.interp(ticks + style.lead_s * GRID_HZ, ticks, wheel_rad),
        room_m=(journey.lane_width_m - vehicle.width_m) / 2,
    )


def departure_times_s(deviation_m: Floats, path: PlannedPath, journey: Journey, clear_m: float) -> Floats:
    """When a tyre reached a line, other than in a change of lane or where there is none.

    `deviation_m` is on the slow grid. A departure is over when the tyre is `clear_m` inside again.
    """
    keeping_lane = (np.abs(journey.lane - journey.lane.round()) < 1e-9) & (journey.markings > 0)
    clearance_m = path.room_m - np.abs(deviation_m)
    on_line = keeping_lane & (clearance_m <= 0)
    decided = np.flatnonzero(on_line | (clearance_m > clear_m))
    return decided[1:][on_line[decided[1:]] & ~on_line[decided[:-1]]] / GRID_HZ
