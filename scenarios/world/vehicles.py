"""The vehicles, and the way that each is steered."""

from typing import Annotated

from .constants import Constants, Positive, Row, Share, Size, assumed, between, column, measured, published


class Vehicle(Row):
    """A bicycle model."""

    mass_kg: Positive = column("kg", "Mass")
    inertia_kg_m2: Positive = column("kg m²", "Moment of inertia in yaw")
    front_m: Positive = column("m", "From the centre of mass to the front axle")
    rear_m: Positive = column("m", "The same, to the rear axle")
    front_n_per_rad: Positive = column("N/rad", "Cornering stiffness of the front axle")
    rear_n_per_rad: Positive = column("N/rad", "The same, of the rear axle")
    ratio: Positive = column("", "Of the steering wheel's angle to that of the road wheels")
    width_m: Positive = column("m", "Over the tyres")
    length_m: Positive = column("m", "Over all")
    top_speed_kmh: Annotated[float, between(20, 300)] = column("km/h", "That it is ever driven at")
    acceleration_mps2: Annotated[float, between(0.1, 10)] = column("m/s²", "With which it is driven off")
    cornering_mps2: Annotated[float, between(0.3, 10)] = column("m/s²", "Sideways, that its driver accepts in a bend")

    @property
    def wheelbase_m(self) -> float:
        return self.front_m + self.rear_m

    @property
    def understeer_rad_per_mps2(self) -> float:
        """How much further the road wheels must turn, for each m/s² of sideways acceleration."""
        slip = self.rear_m / self.front_n_per_rad - self.front_m / self.rear_n_per_rad
        return self.mass_kg / self.wheelbase_m * slip


class SteeringStyle(Row):
    """The gains of two-point steering (Salvucci and Gray), applied in steps (Markkula et al.)."""

    speed_kmh: Annotated[float, between(20, 250)] = column(
        "km/h", "At which these gains hold; corrections scale from it"
    )
    near_gain: Size = column("", "On the angle to the near point")
    near_rate_gain: Size = column("s", "On the rate of that angle")
    far_rate_gain: Size = column("s", "On the rate of the angle to the far point")
    urgency: Positive = column("per rad s", "How fast an error builds up to a correction")
    move_s: Annotated[float, between(0.1, 5)] = column("s", "How long a correction takes")
    disturbance_rad_s: Share = column("rad/s", "SD of the disturbance of the heading")
    foresight_s: Size = column("s", "The driver is alarmed by where the vehicle will be this much later")
    lead_s: Size = column("s", "How much earlier than a bend the wheel is turned")
    misjudging: Share = column("", "Relative SD of the angle that the driver gives a bend")
    centring_rad_s: Annotated[float, between(0.05, 2)] = column("rad/s", "Natural frequency of lane centring")


class VehicleConstants(Constants):
    """The vehicles that a scenario can choose."""

    car: Vehicle = published(
        Vehicle(
            mass_kg=1462,
            inertia_kg_m2=2500,
            front_m=1.08,
            rear_m=1.62,
            front_n_per_rad=192_150,
            rear_n_per_rad=202_500,
            ratio=15.4,
            width_m=1.8,
            length_m=4.5,
            top_speed_kmh=180,
            acceleration_mps2=1.5,
            cornering_mps2=2.2,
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
            width_m=2.5,
            length_m=12,
            top_speed_kmh=100,
            acceleration_mps2=0.9,
            cornering_mps2=1.5,
        ),
        meaning="A city bus",
    )
    lorry: Vehicle = assumed(
        Vehicle(
            mass_kg=16_000,
            inertia_kg_m2=110_000,
            front_m=2.9,
            rear_m=1.9,
            front_n_per_rad=290_000,
            rear_n_per_rad=640_000,
            ratio=21,
            width_m=2.5,
            length_m=9.5,
            top_speed_kmh=89,
            acceleration_mps2=0.6,
            cornering_mps2=1.3,
        ),
        meaning="A laden rigid lorry with two axles",
    )
    car_style: SteeringStyle = measured(
        SteeringStyle(
            speed_kmh=110,
            near_gain=0.1,
            near_rate_gain=0.95,
            far_rate_gain=0.45,
            urgency=230,
            move_s=0.33,
            disturbance_rad_s=0.0022,
            foresight_s=0.5,
            lead_s=0.15,
            misjudging=0.03,
            centring_rad_s=0.8,
        ),
        meaning="How the car is steered",
        source="Fitted to alert steering only",
    )
    bus_style: SteeringStyle = assumed(
        SteeringStyle(
            speed_kmh=80,
            near_gain=0.5,
            near_rate_gain=0.4,
            far_rate_gain=10.5,
            urgency=80,
            move_s=0.45,
            disturbance_rad_s=0.001,
            foresight_s=1.3,
            lead_s=0.4,
            misjudging=0.02,
            centring_rad_s=0.5,
        ),
        meaning="How the bus is steered",
        source="Set for a stable loop that keeps within the lane",
    )
    lorry_style: SteeringStyle = assumed(
        SteeringStyle(
            speed_kmh=80,
            near_gain=0.4,
            near_rate_gain=0.4,
            far_rate_gain=8,
            urgency=90,
            move_s=0.45,
            disturbance_rad_s=0.001,
            foresight_s=1.3,
            lead_s=0.4,
            misjudging=0.02,
            centring_rad_s=0.5,
        ),
        meaning="How the lorry is steered",
    )

    def of(self, name: str) -> tuple[Vehicle, SteeringStyle]:
        return getattr(self, name), getattr(self, f"{name}_style")
