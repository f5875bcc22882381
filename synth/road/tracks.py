"""From a scenario's track to the road of one drive."""

import numpy as np

from ...scenarios import Scenario
from ...scenarios.world.road import RoadConstants
from ..random_streams import RandomStreams
from .layout import Road


def road_of(scenario: Scenario, duration_s: int, constants: RoadConstants, streams: RandomStreams) -> Road:
    """The road of one drive, which starts at distance 0."""
    if scenario.track == "ring-highway":
        length_m, waves, lanes, speeds_kmh = 2 * np.pi * constants.ring_radius_m, 0, 3, constants.ring_speed_range_kmh
    else:
        length_m, waves = constants.bus_track_length_m, constants.bus_track_curves
        lanes, speeds_kmh = 1, constants.bus_track_speed_range_kmh
    distance_m = np.linspace(0, length_m, 4001)
    lap, ones = 2 * np.pi / length_m, np.ones(len(distance_m))
    phase = waves * lap * (distance_m + streams.uniform("start") * length_m)
    return Road(
        distance_m=distance_m,
        curvature_per_m=lap + np.sin(phase) / constants.bus_track_curve_radius_m,
        speed_limit_mps=np.mean(speeds_kmh) / 3.6 * ones,
        lane_width_m=constants.lane_width_m * ones,
        lanes=lanes * ones,
        camber=0 * ones,
        roughness=ones,
        traffic=0 * ones,
        junctions_m=np.empty(0),
    )


def vehicle_of(scenario: Scenario) -> str:
    """The name of the vehicle that drives the scenario."""
    return scenario.vehicle or ("bus" if scenario.track == "bus-track" else "car")
