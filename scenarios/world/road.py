"""The roads."""

from typing import Annotated

from pydantic import Field

from .constants import (
    LOW_THEN_HIGH,
    Constants,
    assumed,
    between,
)

_NO_GEOMETRY = "The papers give no geometry"
_Kmh = Annotated[float, between(20, 250)]
_SpeedRange = Annotated[tuple[_Kmh, _Kmh], LOW_THEN_HIGH]
_Radius = Annotated[float, between(50, 1e6)]


class RoadConstants(Constants):
    """A car drives the `ring-highway`, and a bus the `bus-track`, which is a circle with curves laid over it."""

    lane_width_m: Annotated[float, between(2, 10)] = assumed(3.5, "m", "On both tracks", source=_NO_GEOMETRY)
    ring_radius_m: _Radius = assumed(2000, "m", "Of the ring", source=_NO_GEOMETRY)
    ring_speed_range_kmh: _SpeedRange = assumed((100, 120), "km/h", "On the ring")
    bus_track_length_m: Annotated[float, between(300, 1e7)] = assumed(16_000, "m", "Of a lap", source=_NO_GEOMETRY)
    bus_track_curves: Annotated[int, Field(ge=0, le=1000, strict=True)] = assumed(
        12, "", "Sinusoidal curves in a lap", source=_NO_GEOMETRY
    )
    bus_track_curve_radius_m: _Radius = assumed(1500, "m", "Of those curves", source=_NO_GEOMETRY)
    bus_track_speed_range_kmh: _SpeedRange = assumed((72, 88), "km/h", "On the bus track")
