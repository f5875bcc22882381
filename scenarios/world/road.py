"""The roads."""

from typing import Annotated

from pydantic import Field

from .constants import LOW_THEN_HIGH, Constants, Row, Spread, assumed, between, column

_NO_GEOMETRY = "The papers give no geometry"
_Kmh = Annotated[float, between(20, 250)]
_SpeedRange = Annotated[tuple[_Kmh, _Kmh], LOW_THEN_HIGH]
_Radius = Annotated[float, between(50, 1e6)]
_Width = Annotated[float, between(2.6, 10)]
_Ease = Annotated[float, between(1, 1000)]
_Lanes = Annotated[int, Field(ge=1, le=8, strict=True)]
_Slope = Annotated[float, between(0, 0.1)]


class RoadDesign(Row):
    """A kind of road, which is built section by section. The first three ranges run from winding to gentle."""

    design_speed_kmh: _SpeedRange = column("km/h", "Of a section. It sets the least radius, and the clothoids")
    speed_limit_kmh: _SpeedRange = column("km/h", "Of a section, rounded to 10 km/h")
    ease: Annotated[tuple[_Ease, _Ease], LOW_THEN_HIGH] = column("", "A section's median radius, over its least")
    bends: Annotated[int, Field(ge=1, le=100, strict=True)] = column("", "In a section")
    arc_s: Annotated[float, between(1, 300)] = column("s", "The median arc, at the design speed")
    straight_s: Annotated[float, between(1, 600)] = column("s", "The median straight, at the design speed")
    lane_width_m: Annotated[tuple[_Width, _Width], LOW_THEN_HIGH] = column("m", "Of a section")
    lanes: Annotated[tuple[_Lanes, _Lanes], LOW_THEN_HIGH] = column("", "Of a section, in one direction")
    roughness: Annotated[float, between(0, 5)] = column("", "The median; the papers' tracks have 1")
    traffic: Annotated[float, between(0, 5)] = column("", "The median; 1 is usual")
    junctions_per_km: Annotated[float, between(0, 2)] = column("per km", "At which a driver may have to stop or turn")


class RoadConstants(Constants):
    """The `ring-highway` is a circle, and the `bus-track` one with curves laid over it. Other roads are drawn."""

    lane_width_m: Annotated[float, between(2, 10)] = assumed(3.5, "m", "On both tracks", source=_NO_GEOMETRY)
    ring_radius_m: _Radius = assumed(2000, "m", "Of the ring", source=_NO_GEOMETRY)
    ring_speed_range_kmh: _SpeedRange = assumed((100, 120), "km/h", "On the ring")
    bus_track_length_m: Annotated[float, between(300, 1e7)] = assumed(16_000, "m", "Of a lap", source=_NO_GEOMETRY)
    bus_track_curves: Annotated[int, Field(ge=0, le=1000, strict=True)] = assumed(
        12, "", "Sinusoidal curves in a lap", source=_NO_GEOMETRY
    )
    bus_track_curve_radius_m: _Radius = assumed(1500, "m", "Of those curves", source=_NO_GEOMETRY)
    bus_track_speed_range_kmh: _SpeedRange = assumed((72, 88), "km/h", "On the bus track")
    motorway: RoadDesign = assumed(
        RoadDesign(
            design_speed_kmh=(90, 130),
            speed_limit_kmh=(90, 130),
            ease=(1.1, 36),
            bends=4,
            arc_s=12,
            straight_s=14,
            lane_width_m=(3.5, 3.75),
            lanes=(2, 4),
            roughness=1,
            traffic=1,
            junctions_per_km=0,
        ),
        meaning="The `motorway`",
        source="Set to span the curvature of I-24 and the steering of Udacity's highway",
    )
    country_road: RoadDesign = assumed(
        RoadDesign(
            design_speed_kmh=(30, 100),
            speed_limit_kmh=(60, 100),
            ease=(1.1, 2.5),
            bends=12,
            arc_s=4,
            straight_s=5,
            lane_width_m=(3.0, 3.5),
            lanes=(1, 1),
            roughness=1.2,
            traffic=0.6,
            junctions_per_km=0.3,
        ),
        meaning="The `country-road`",
        source="Set to span the steering of Chen's drive",
    )
    design_cornering_mps2: Annotated[float, between(0.5, 4)] = assumed(
        2.4, "m/s²", "Sideways, at the design speed on the least radius"
    )
    clothoid_s: Annotated[float, between(1, 10)] = assumed(2.5, "s", "A clothoid's length at the design speed")
    bend_spread: Spread = assumed(0.6, "", "SD of the logarithms of radii, arcs and straights within a section")
    section_spread: Spread = assumed(0.25, "", "SD of the logarithms of roughness and traffic between sections")
    crossfall: _Slope = assumed(0.02, "", "The slope to the right that drains a straight")
    camber_sd: _Slope = assumed(0.008, "", "Of the cross slope, from one straight or arc to the next")
    least_junction_gap: Annotated[float, between(0.01, 1)] = assumed(
        0.2, "", "Between junctions, against their mean gap"
    )
    transition_m: Annotated[float, between(20, 500)] = assumed(
        200, "m", "Over which a section becomes the next, and the link between two stretches"
    )
