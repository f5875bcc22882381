"""Roads drawn as they are designed: a straight, a clothoid, an arc and a clothoid, over and over.

A section is a few such bends that share a character, from winding to gentle. Every stream is drawn in the order of the
road, so a longer road starts as a shorter one does.
"""

from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.quantities import NORMAL_REACH_SD
from ...scenarios.world.road import RoadConstants, RoadDesign
from ..random_streams import RandomStreams
from .layout import Road, points_along


@dataclass(frozen=True, kw_only=True, eq=False)
class Alignment:
    """The first three are by section, bend, and the end of its straight, clothoid, arc and second clothoid."""

    ends_m: Floats
    curvature_per_m: Floats
    camber: Floats
    gentleness: Floats  # of each section, from 0 to 1


def designed_road(design: RoadDesign, length_m: float, constants: RoadConstants, streams: RandomStreams) -> Road:
    """A road of this design, of `length_m` rounded up to its next point."""
    distance_m = points_along(length_m)
    sections = 32
    while (alignment := _alignment(design, sections, constants, streams)).ends_m[-2, -1, -1] < distance_m[-1]:
        sections *= 2

    # Each section's value holds to its end, and the next takes over within the transition.
    ends_m = alignment.ends_m[:, -1, -1]
    transitions_m = np.minimum(constants.transition_m, np.diff(ends_m) / 2)
    changes_m = np.column_stack([ends_m[:-1], ends_m[:-1] + transitions_m]).ravel()

    def by_section(values: Floats) -> Floats:
        return np.asarray(np.interp(distance_m, changes_m, np.repeat(values, 2)[1:-1]))

    def scattered(median: float, name: str) -> Floats:
        return by_section(median * np.exp(constants.section_spread * _normal(streams, name, (sections,))))

    limit_kmh = np.interp(alignment.gentleness, (0, 1), design.speed_limit_kmh)
    fewest, most = design.lanes
    lanes = fewest + np.floor(streams.stream("lanes").random(sections) * (most - fewest + 1))
    return Road(
        distance_m=distance_m,
        curvature_per_m=np.interp(distance_m, alignment.ends_m.ravel(), alignment.curvature_per_m.ravel()),
        speed_limit_mps=by_section(limit_kmh.round(-1) / 3.6),
        lane_width_m=by_section(streams.stream("lane width").uniform(*design.lane_width_m, sections)),
        lanes=by_section(lanes).round(),
        camber=np.interp(distance_m, alignment.ends_m.ravel(), alignment.camber.ravel()),
        roughness=scattered(design.roughness, "roughness"),
        traffic=scattered(design.traffic, "traffic"),
        junctions_m=_junctions_m(design.junctions_per_km / 1000, constants.least_junction_gap, length_m, streams),
    )


def _alignment(design: RoadDesign, sections: int, constants: RoadConstants, streams: RandomStreams) -> Alignment:
    shape = (sections, design.bends)

    def scatter(name: str) -> Floats:
        return np.exp(constants.bend_spread * _normal(streams, name, shape))

    gentleness = streams.stream("character").random((sections, 1))
    speed_mps = np.interp(gentleness, (0, 1), design.design_speed_kmh) / 3.6
    ease = np.exp(np.interp(gentleness, (0, 1), np.log(design.ease)))
    radius_m = speed_mps**2 / constants.design_cornering_mps2 * (1 + (ease - 1) * scatter("radii"))
    arc_per_m = np.where(streams.stream("sides").random(shape) < 0.5, 1, -1) / radius_m

    clothoid_s, level = np.full(shape, constants.clothoid_s), np.zeros(shape)
    times_s = [design.straight_s * scatter("straights"), clothoid_s, design.arc_s * scatter("arcs"), clothoid_s]
    on_straight = constants.camber_sd * _normal(streams, "straight camber", shape) - constants.crossfall
    on_arc = constants.camber_sd * _normal(streams, "arc camber", shape)
    on_next_straight = np.roll(on_straight, -1)
    return Alignment(
        ends_m=np.cumsum(np.dstack(times_s) * speed_mps[:, :, None]).reshape(*shape, 4),
        curvature_per_m=np.dstack([level, arc_per_m, arc_per_m, level]),
        camber=np.dstack([on_straight, on_arc, on_arc, on_next_straight]),
        gentleness=gentleness[:, 0],
    )


def _junctions_m(per_m: float, least_gap: float, length_m: float, streams: RandomStreams) -> Floats:
    if not per_m:
        return np.empty(0)
    most = int(length_m * per_m / least_gap) + 1
    gaps = least_gap + streams.stream("junctions").exponential(1 - least_gap, most)
    junctions_m = np.cumsum(gaps) / per_m
    return junctions_m[junctions_m < length_m]


def _normal(streams: RandomStreams, name: str, shape: tuple[int, ...]) -> Floats:
    return np.clip(streams.stream(name).standard_normal(shape), -NORMAL_REACH_SD, NORMAL_REACH_SD)
