"""Drive a road: the journey, the path through it, and the closed loop that follows that path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...pipeline.signals import Flags, Floats
from ...scenarios import World
from ..constants import for_kernel
from ..drive import Route, TrueEvent
from ..grid import GRID_HZ, VEHICLE_SAMPLES_PER_TICK, samples_between
from ..noise import upsample
from ..random_streams import RandomStreams
from .impairment import drowsy_mood, impairment_in_spells
from .journey import Journey, plan_journey
from .layout import Road
from .loop import LANE_CENTRING, ControlArguments, StyleArguments, VehicleArguments, close_loop
from .loop_inputs import loop_inputs
from .path import departure_times_s, plan_path


@dataclass(frozen=True, kw_only=True, eq=False)
class Driving:
    """How the vehicle was truly driven, before any sensor.

    The signals are at 60 Hz. Those that follow from others are made anew at each use, as a long drive's take much room.
    """

    steering_deg: Floats
    deviation_m: Floats  # left of the middle of the lane that the driver wants
    swing_rad_s: Floats  # the yaw rate, less that of the planned path
    path_yaw_rate_rad_s: Floats  # on the slow grid
    mood: Floats  # on the slow grid: how near the driver was to a drowsy spell, in SDs
    journey: Journey
    route: Route
    departures_s: Floats
    events: list[TrueEvent]  # as they turned out: leaving the lane cuts a microsleep short

    @property
    def yaw_rate_deg_s(self) -> Floats:
        yaw_rate = upsample(self.path_yaw_rate_rad_s, VEHICLE_SAMPLES_PER_TICK)
        yaw_rate += self.swing_rad_s
        return np.degrees(yaw_rate, out=yaw_rate)

    @property
    def speed_mps(self) -> Floats:
        return upsample(self.journey.speed_mps, VEHICLE_SAMPLES_PER_TICK)

    @property
    def lane_offset_m(self) -> Floats:
        """From the middle of the lane that the vehicle's centre is in."""
        width_m = upsample(self.journey.lane_width_m, VEHICLE_SAMPLES_PER_TICK)
        lane = upsample(self.journey.lane, VEHICLE_SAMPLES_PER_TICK)
        lane += self.deviation_m / width_m
        lane -= lane.round()
        lane *= width_m
        return lane


def simulate_driving(
    road: Road,
    vehicle_name: str,
    kss: Floats,
    events: Sequence[TrueEvent],
    traits: Mapping[str, float],
    world: World,
    streams: RandomStreams,
) -> Driving:
    """Drive a road, with the KSS given on the slow grid."""
    vehicle, style = world.vehicles.of(vehicle_name)
    mood = drowsy_mood(len(kss), events, world.steering.impairment, streams)
    impaired = impairment_in_spells(kss, mood, traits, world.steering.impairment)
    journey = plan_journey(road, vehicle, impaired, events, traits, world, streams.within("journey"))
    events = [each for each in journey.events if not _nods_off_while_standing(each, journey)]
    path = plan_path(journey, vehicle, style, world.steering)
    inputs = loop_inputs(journey, path, style, impaired, events, traits, world.steering, streams)
    loop = close_loop(
        inputs=inputs,
        car=for_kernel(VehicleArguments, vehicle),
        style=for_kernel(StyleArguments, style),
        control=for_kernel(ControlArguments, world.steering.control),
        build_up_rng=streams.stream("build-up"),
        motor_rng=streams.stream("hands"),
    )
    left_asleep = (loop.asleep > 0) | (inputs.mode == LANE_CENTRING)
    turned_out = [_until_woken(event, left_asleep) if event.kind == "microsleep" else event for event in events]
    deviation_m = loop.deviation_m[::VEHICLE_SAMPLES_PER_TICK]
    return Driving(
        steering_deg=np.degrees(loop.wheel_rad) * traits["steering_ratio"],
        deviation_m=loop.deviation_m,
        swing_rad_s=loop.swing_rad_s,
        path_yaw_rate_rad_s=path.yaw_rate_rad_s,
        mood=mood,
        journey=journey,
        route=Route(
            vehicle=vehicle_name,
            vehicle_size_m=(vehicle.length_m, vehicle.width_m),
            distance_m=journey.distance_m,
            speed_mps=journey.speed_mps,
            across_m=journey.lane * journey.lane_width_m + deviation_m,
            curvature_per_m=journey.curvature_per_m,
            lane_width_m=journey.lane_width_m,
            lanes=journey.lanes,
        ),
        departures_s=departure_times_s(deviation_m, path, journey, world.steering.clear_of_line_m),
        events=[event for event in turned_out if event.end_s > event.start_s],
    )


def _nods_off_while_standing(event: TrueEvent, journey: Journey) -> bool:
    """Whether this is a microsleep by chance in a vehicle that stands, or all but stands. Those are left out."""
    by_chance = event.kind == "microsleep" and not event.scripted
    return by_chance and bool(journey.speed_mps[int(event.start_s * GRID_HZ)] < 1)


def _until_woken(microsleep: TrueEvent, asleep: Flags) -> TrueEvent:
    """The microsleep, ended at the first tick at which the driver was awake."""
    awake = np.flatnonzero(~asleep[samples_between(microsleep.start_s, microsleep.end_s)])
    return replace(microsleep, end_s=microsleep.start_s + int(awake[0]) / GRID_HZ) if len(awake) else microsleep
