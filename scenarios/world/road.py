"""The tracks, their vehicles, and the way that each vehicle is steered."""

from typing import Annotated

from pydantic import Field

from .constants import (
    LOW_THEN_HIGH,
    Constants,
    Positive,
    Row,
    Share,
    Size,
    assumed,
    between,
    column,
    measured,
    published,
)

_NO_GEOMETRY = "The papers give no geometry"
_Kmh = Annotated[float, between(20, 250)]
_SpeedRange = Annotated[tuple[_Kmh, _Kmh], LOW_THEN_HIGH]
_Radius = Annotated[float, between(50, 1e6)]


class Vehicle(Row):
    """A bicycle model."""

    mass_kg: Positive = column("kg", "Mass")
    inertia_kg_m2: Positive = column("kg m²", "Moment of inertia in yaw")
    front_m: Positive = column("m", "From the centre of mass to the front axle")
    rear_m: Positive = column("m", "The same, to the rear axle")
    front_n_per_rad: Positive = column("N/rad", "Cornering stiffness of the front axle")
    rear_n_per_rad: Positive = column("N/rad", "The same, of the rear axle")
    ratio: Positive = column("", "Of the steering wheel's angle to that of the road wheels")


class SteeringStyle(Row):
    """The gains of two-point steering (Salvucci and Gray), applied in steps (Markkula et al.)."""

    near_gain: Size = column("", "On the angle to the near point")
    near_rate_gain: Size = column("s", "On the rate of that angle")
    far_rate_gain: Size = column("s", "On the rate of the angle to the far point")
    urgency: Positive = column("per rad s", "How fast an error builds up to a correction")
    move_s: Annotated[float, between(0.1, 5)] = column("s", "How long a correction takes")
    disturbance_rad_s: Share = column("rad/s", "SD of the disturbance of the heading")
    foresight_s: Size = column("s", "The driver is alarmed by where the vehicle will be this much later")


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
    car: Vehicle = published(
        Vehicle(
            mass_kg=1462,
            inertia_kg_m2=2500,
            front_m=1.08,
            rear_m=1.62,
            front_n_per_rad=192_150,
            rear_n_per_rad=202_500,
            ratio=15.4,
        ),
        meaning="A Honda Civic",
        source="openpilot",
    )
    bus: Vehicle = assumed(
        Vehicle(
            mass_kg=13_000,
            inertia_kg_m2=141_050,
            front_m=3.67,
            rear_m=1.93,
            front_n_per_rad=198_000,
            rear_n_per_rad=470_000,
            ratio=20,
        ),
        meaning="A city bus",
    )
    car_style: SteeringStyle = measured(
        SteeringStyle(
            near_gain=0.1,
            near_rate_gain=0.95,
            far_rate_gain=0.45,
            urgency=190,
            move_s=0.33,
            disturbance_rad_s=0.0034,
            foresight_s=0.5,
        ),
        meaning="How the car is steered",
        source="Fitted to alert steering only",
    )
    bus_style: SteeringStyle = assumed(
        SteeringStyle(
            near_gain=0.73,
            near_rate_gain=0.15,
            far_rate_gain=13,
            urgency=37,
            move_s=0.45,
            disturbance_rad_s=0.0013,
            foresight_s=1.3,
        ),
        meaning="How the bus is steered",
        source="Set for a stable loop and 0.2 m of spread",
    )
