"""From a scenario's track to the road of one drive."""

import numpy as np

from ...scenarios import Scenario
from ...scenarios.opendrive import MappedRoad
from ...scenarios.track import RoadName, RoadStretch
from ...scenarios.world.road import RoadConstants
from ..random_streams import RandomStreams
from .design import designed_road
from .layout import Road, joined

_FASTEST_MPS = 50.0  # on average over a drive: so much road is laid, and a yet faster vehicle meets its start again
_IN_SIGHT_M = 2000.0  # laid beyond that, for the driver to look ahead


def road_of(scenario: Scenario, duration_s: int, constants: RoadConstants, streams: RandomStreams) -> Road:
    """The road of one drive, which starts at distance 0."""
    if scenario.track in ("ring-highway", "bus-track"):
        return _test_track(scenario.track, constants, streams)
    stretches = scenario.track if isinstance(scenario.track, tuple) else (RoadStretch(road=scenario.track),)
    roads, left_m = [], duration_s * _FASTEST_MPS + _IN_SIGHT_M
    for index, stretch in enumerate(stretches):
        own = streams.within(f"stretch {index}")
        length_m = left_m if stretch.length is None else min(own.draw(stretch.length, "length"), left_m)
        roads.append(_stretch(stretch.road, length_m, constants, own))
        if (left_m := left_m - length_m) <= 0:
            break
    return joined(roads, constants.transition_m)


def _stretch(road: RoadName | MappedRoad, length_m: float, constants: RoadConstants, streams: RandomStreams) -> Road:
    if isinstance(road, MappedRoad):
        return joined([_mapped(road)], constants.transition_m).first(length_m)
    if road in ("ring-highway", "bus-track"):
        return _test_track(road, constants, streams).first(length_m)
    design = constants.motorway if road == "motorway" else constants.country_road
    return designed_road(design, length_m, constants, streams)


def _mapped(road: MappedRoad) -> Road:
    """A file's road, with a usual surface and usual traffic. Its bends are taken to be banked as they call for."""
    ones = np.ones(len(road.lanes))
    return Road(
        distance_m=np.linspace(0, road.length_m, len(ones)),
        curvature_per_m=np.array(road.curvature_per_m),
        speed_limit_mps=np.array(road.speed_limit_kmh) / 3.6,
        lane_width_m=np.array(road.lane_width_m),
        lanes=np.array(road.lanes, dtype=np.float64),
        camber=0 * ones,
        roughness=ones,
        traffic=ones,
        junctions_m=np.empty(0),
    )


def _test_track(name: RoadName, constants: RoadConstants, streams: RandomStreams) -> Road:
    """A lap of one of the papers' two tracks, from a point that is drawn."""
    if name == "ring-highway":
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
