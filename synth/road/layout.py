"""A road, as the vehicle meets it metre by metre."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats

STEP_M = 10.0  # between the points of a road, at most
_PROFILES = ("curvature_per_m", "speed_limit_mps", "lane_width_m", "lanes", "camber", "roughness", "traffic")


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

    def first(self, length_m: float) -> "Road":
        """This much of the road, over as many laps as that takes."""
        laps_m = np.arange(0, length_m, self.length_m)[:, None]
        distance_m, junctions_m = (laps_m + self.distance_m[:-1]).ravel(), (laps_m + self.junctions_m).ravel()
        distance_m = np.append(distance_m[distance_m < length_m], length_m)
        profiles = {name: self.at(getattr(self, name), distance_m) for name in _PROFILES}
        profiles["lanes"] = profiles["lanes"].round()
        return Road(distance_m=distance_m, junctions_m=junctions_m[junctions_m < length_m], **profiles)


def points_along(length_m: float) -> Floats:
    """Distances from 0 to the first at or past `length_m`."""
    return np.arange(np.ceil(length_m / STEP_M) + 1) * STEP_M


def joined(roads: Sequence[Road], link_m: float) -> Road:
    """One road after another. A link leads evenly from the end of each to the next, and from the last to the first."""
    shares = np.linspace(0, 1, int(np.ceil(link_m / STEP_M)) + 1)[1:-1]
    starts_m = np.cumsum([0, *(road.length_m + link_m for road in roads)])
    distances_m, junctions_m = [], []
    for road, start_m in zip(roads, starts_m[:-1], strict=True):
        distances_m += [start_m + road.distance_m, start_m + road.length_m + shares * link_m]
        junctions_m.append(start_m + road.junctions_m)
    profiles = {}
    for name in _PROFILES:
        own = [getattr(road, name) for road in roads]
        parts = []
        for values, following in zip(own, [*own[1:], own[0]], strict=True):
            parts += [values, values[-1] + shares * (following[0] - values[-1])]
        profiles[name] = np.concatenate([*parts, own[0][:1]])
    profiles["lanes"] = profiles["lanes"].round()
    return Road(
        distance_m=np.concatenate([*distances_m, starts_m[-1:]]), junctions_m=np.concatenate(junctions_m), **profiles
    )
