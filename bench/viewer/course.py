"""Where the road goes, and where the vehicle is on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...pipeline.signals import VEHICLE_HZ, Floats
from ...scenarios import DEFAULT_WORLD
from ...synth import Drive
from ...synth.drive import Route
from ...synth.grid import GRID_HZ, VEHICLE_SAMPLES_PER_TICK

UNKNOWN_SPEED_MPS = 25.0


@dataclass(frozen=True, eq=False)
class Course:
    route: Route
    is_known: bool  # otherwise the route is a car's on one straight lane, with the speed and offset that were recorded

    @classmethod
    def of(cls, drive: Drive) -> Self:
        if drive.truth.route:
            return cls(drive.truth.route, is_known=True)
        size = max(round(drive.duration_s * VEHICLE_HZ), 1)
        picked = np.arange(0, size, VEHICLE_SAMPLES_PER_TICK)
        speed_mps, across_m = (
            drive.signals[name].values[picked] if name in drive.signals else np.full(len(picked), np.nan)
            for name in ("speed", "lane_offset")
        )
        speed_mps, car = np.abs(np.nan_to_num(speed_mps, nan=UNKNOWN_SPEED_MPS)), DEFAULT_WORLD.vehicles.car
        route = Route(
            vehicle="car",
            vehicle_size_m=(car.length_m, car.width_m),
            distance_m=np.cumsum(speed_mps) / GRID_HZ,
            speed_mps=speed_mps,
            across_m=across_m,
            curvature_per_m=np.zeros(len(speed_mps)),
            lane_width_m=np.full(len(speed_mps), DEFAULT_WORLD.road.lane_width_m),
            lanes=np.ones(len(speed_mps)),
        )
        return cls(route, is_known=False)

    def when(self, values: Floats, time_s: float) -> float:
        """One of the route's arrays at this time."""
        tick, share = divmod(min(time_s * GRID_HZ, len(values) - 1), 1)
        return float(np.interp(share, (0, 1), values.take([int(tick), int(tick) + 1], mode="clip")))

    def where(self, values: Floats, distance_m: Floats) -> Floats:
        """One of the route's arrays at these distances."""
        return np.asarray(np.interp(distance_m, self.route.distance_m, values))

    def centre_line(self, distance_m: Floats, facing_m: float) -> tuple[Floats, Floats]:
        """The usual lane's centre at these even distances, and unit vectors to its left, as seen from `facing_m`.

        The first coordinate is ahead, and the second to the left.
        """
        step_m = distance_m[1] - distance_m[0]
        here = int(np.abs(distance_m - facing_m).argmin())
        heading = np.cumsum(self.where(self.route.curvature_per_m, distance_m) * step_m)
        heading -= heading[here]
        points = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]) * step_m, axis=0)
        return points - points[here], np.column_stack([-np.sin(heading), np.cos(heading)])
