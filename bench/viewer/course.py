"""Where the road goes, and where the vehicle is on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...pipeline.signals import VEHICLE_HZ, Floats
from ...scenarios import DEFAULT_WORLD
from ...synth import Drive

Track, tracks_of = object, lambda road: {}

UNKNOWN_SPEED_MPS = 25.0


@dataclass(frozen=True, eq=False)
class Course:
    track: Track | None  # a recording's road is unknown, and drawn straight
    distance_m: Floats  # at the vehicle's rate
    across_m: Floats  # left of the centre of the first lane; NaN if not recorded

    @classmethod
    def of(cls, drive: Drive) -> Self:
        size = round(drive.duration_s * VEHICLE_HZ)
        speed_mps, across_m, angle_deg = (
            drive.signals[name].values[:size] if name in drive.signals else np.full(size, np.nan)
            for name in ("speed", "lane_offset", "steering")
        )
        distance_m = np.cumsum(np.nan_to_num(speed_mps, nan=UNKNOWN_SPEED_MPS)) / VEHICLE_HZ
        track = tracks_of(DEFAULT_WORLD.road).get(drive.origin.track) if drive.origin else None
        if track:  # the offset jumps by a lane's width halfway through a change of lane
            across_m = np.unwrap(across_m, period=DEFAULT_WORLD.road.lane_width_m)
        if track and track.waves:  # a drive does not say where on the lap it began, but its wheel follows the bends
            per_m = 2 * np.pi * track.waves / track.length_m
            turns = np.column_stack([np.sin(per_m * distance_m), np.cos(per_m * distance_m), np.ones(size)])
            along, ahead, _ = np.linalg.lstsq(turns, np.nan_to_num(angle_deg))[0]
            distance_m += np.arctan2(ahead, along) / per_m
        return cls(track, distance_m, across_m)

    def centre_line(self, distance_m: Floats, facing_m: float) -> tuple[Floats, Floats]:
        """Points at these even distances, and the unit vectors to their left, as seen from the one at `facing_m`.

        The first coordinate is ahead, and the second to the left.
        """
        step_m = distance_m[1] - distance_m[0]
        here = int(np.searchsorted(distance_m, facing_m))
        heading = np.cumsum(self.track.curvature(distance_m) * step_m) if self.track else np.zeros(len(distance_m))
        heading -= heading[here]
        points = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]) * step_m, axis=0)
        return points - points[here], np.column_stack([-np.sin(heading), np.cos(heading)])
