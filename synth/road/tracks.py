"""The tracks, each with its vehicle and the way that vehicle is steered."""

from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.world.road import RoadConstants, SteeringStyle, Vehicle


@dataclass(frozen=True, kw_only=True)
class Track:
    """A closed circuit, driven anticlockwise: a circle with `waves` sinusoidal curves laid over it."""

    length_m: float
    waves: int
    wave_curvature_per_m: float
    lanes: int  # only drawn; they do not change a drive
    speeds_kmh: tuple[float, float]
    vehicle: Vehicle
    style: SteeringStyle

    def curvature(self, distance_m: Floats) -> Floats:
        lap = 2 * np.pi / self.length_m
        return lap + self.wave_curvature_per_m * np.sin(self.waves * lap * distance_m)


def tracks_of(road: RoadConstants) -> dict[str, Track]:
    """The tracks of a world, by the names that scenarios use."""
    return {
        "ring-highway": Track(
            length_m=2 * np.pi * road.ring_radius_m,
            waves=0,
            wave_curvature_per_m=0.0,
            lanes=3,
            speeds_kmh=road.ring_speed_range_kmh,
            vehicle=road.car,
            style=road.car_style,
        ),
        "bus-track": Track(
            length_m=road.bus_track_length_m,
            waves=road.bus_track_curves,
            wave_curvature_per_m=1 / road.bus_track_curve_radius_m,
            lanes=1,
            speeds_kmh=road.bus_track_speed_range_kmh,
            vehicle=road.bus,
            style=road.bus_style,
        ),
    }
