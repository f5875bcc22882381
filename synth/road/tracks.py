"""The tracks, each with its vehicle and the way that vehicle is steered."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...pipeline.signals import Floats

LANE_WIDTH_M = 3.5


class Vehicle(NamedTuple):
    """A bicycle model."""

    mass_kg: float
    inertia_kg_m2: float
    front_m: float
    rear_m: float
    front_n_per_rad: float
    rear_n_per_rad: float
    ratio: float


class Style(NamedTuple):
    """The gains of two-point steering (Salvucci and Gray), applied in steps (Markkula et al.)."""

    near_gain: float
    near_rate_gain: float
    far_rate_gain: float
    urgency: float  # how fast an error builds up to a correction
    move_s: float  # how long a correction takes
    disturbance_rad_s: float
    foresight_s: float  # the driver is alarmed by where the vehicle will be this much later


@dataclass(frozen=True)
class Track:
    """A closed circuit, driven anticlockwise: a circle with `waves` sinusoidal curves laid over it."""

    length_m: float
    waves: int
    wave_curvature_per_m: float
    lanes: int
    speeds_kmh: tuple[float, float]
    vehicle: Vehicle
    style: Style

    def curvature(self, distance_m: Floats) -> Floats:
        lap = 2 * np.pi / self.length_m
        return lap + self.wave_curvature_per_m * np.sin(self.waves * lap * distance_m)


CAR = Vehicle(1462.0, 2500.0, 1.08, 1.62, 192_150.0, 202_500.0, 15.4)
BUS = Vehicle(13_000.0, 141_050.0, 3.67, 1.93, 198_000.0, 470_000.0, 20.0)

TRACKS = {
    "ring-highway": Track(
        2 * np.pi * 2000, 0, 0.0, 3, (100, 120), CAR, Style(0.1, 0.95, 0.45, 190.0, 0.33, 0.0034, 0.5)
    ),
    "bus-track": Track(16_000, 12, 1 / 1500, 1, (72, 88), BUS, Style(0.73, 0.15, 13.0, 37.0, 0.45, 0.0013, 1.3)),
}
