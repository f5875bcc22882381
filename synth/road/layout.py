"""A road, as the vehicle meets it metre by metre."""

from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Road:
    """Each array has a value for each of `distance_m`. Beyond its length, the road repeats. Traffic keeps right."""

    distance_m: Floats  # rising, from 0 to the road's length
    curvature_per_m: Floats  # left positive
    speed_limit_mps: Floats
    lane_width_m: Floats
    lanes: Floats  # in the vehicle's direction
    camber: Floats  # the cross slope that the bend does not call for; positive pulls to the left
    roughness: Floats  # of the surface; 1 is usual
    traffic: Floats  # how busy it is; 1 is usual, and 0 an empty test track
    junctions_m: Floats  # the distances at which a driver may have to stop or turn

    @property
    def length_m(self) -> float:
        return float(self.distance_m[-1])

    def at(self, values: Floats, distance_m: Floats) -> Floats:
        """One of this road's arrays at these distances, with straight lines between its points."""
        return np.asarray(np.interp(distance_m % self.length_m, self.distance_m, values))
