"""What sleepiness and events do to the driver's control, laid out over time for the loop to play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...pipeline.signals import VEHICLE_HZ, Floats
from ...scenarios import World
from ...scenarios.world.steering import SteeringEventConstants
from ...scenarios.world.vehicles import SteeringStyle
from ..constants import at_kss, for_kernel
from ..drive import Route, TrueEvent
from ..events import event_level
from ..grid import GRID_HZ, samples_between
from ..noise import drift, low_pass, smooth_drift, upsample
from ..random_streams import RandomStreams
from .journey import Journey, plan_journey
from .layout import Road
from .loop import (
    DOZING,
    LOOKING_AWAY,
    SCRIPTED_SLEEP,
    ControlArguments,
    LoopInputs,
    StyleArguments,
    VehicleArguments,
    close_loop,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Driving:
    """How the vehicle was truly driven, before any sensor. The arrays are at 60 Hz."""

    steering_deg: Floats
    lane_offset_m: Floats  # from the centre of the lane that the vehicle's centre is in
    speed_mps: Floats
    yaw_rate_deg_s: Floats
    journey: Journey
    route: Route
    departures_s: Floats
    events: list[TrueEvent]  # as they turned out: leaving the lane cuts a microsleep short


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
    vehicle, style = getattr(world.vehicles, vehicle_name), getattr(world.vehicles, f"{vehicle_name}_style")
    impairment = world.steering.impairment
    impaired = at_kss(impairment.by_kss, kss) * traits["effect"] * traits["steering_signs"]
    impaired = np.minimum(impaired, impairment.largest)
    journey = plan_journey(road, vehicle, impaired, events, traits, world, streams.within("journey"))
    parked = journey.speed_mps < 1
    events = [  # nobody nods off by chance while parked
        each
        for each in journey.events
        if each.kind != "microsleep" or each.scripted or not parked[int(each.start_s * GRID_HZ)]
    ]
    inputs = _loop_inputs(journey, style, impaired, events, traits, world, streams)
    wheel_rad, offset_m, asleep = close_loop(
        inputs=inputs,
        car=for_kernel(VehicleArguments, vehicle),
        style=for_kernel(StyleArguments, style),
        control=for_kernel(ControlArguments, world.steering.control),
        lane_width_m=world.road.lane_width_m,
        rng=streams.stream("driver"),
    )
    turned_out = [_until_woken(event, asleep) if event.kind == "microsleep" else event for event in events]
    per_tick = VEHICLE_HZ // GRID_HZ
    outside = np.abs(offset_m[::per_tick]) > (journey.lane_width_m - vehicle.width_m) / 2
    return Driving(
        steering_deg=np.degrees(wheel_rad),
        lane_offset_m=offset_m,
        speed_mps=upsample(journey.speed_mps, per_tick),
        yaw_rate_deg_s=np.degrees(upsample(journey.speed_mps * journey.curvature_per_m, per_tick)),
        journey=journey,
        route=Route(
            vehicle=vehicle_name,
            vehicle_size_m=(vehicle.length_m, vehicle.width_m),
            distance_m=journey.distance_m,
            speed_mps=journey.speed_mps,
            across_m=offset_m[::per_tick] + journey.lane.round() * journey.lane_width_m,
            curvature_per_m=journey.curvature_per_m,
            lane_width_m=journey.lane_width_m,
            lanes=journey.lanes,
        ),
        departures_s=np.flatnonzero(outside[1:] & ~outside[:-1]) / GRID_HZ,
        events=[event for event in turned_out if event.end_s > event.start_s],
    )


def _loop_inputs(
    journey: Journey,
    style: SteeringStyle,
    impaired: Floats,
    events: Sequence[TrueEvent],
    traits: Mapping[str, float],
    world: World,
    streams: RandomStreams,
) -> LoopInputs:
    steering, impairment, by_event = world.steering, world.steering.impairment, world.steering.events
    size = len(impaired)

    def slow_noise(name: str, memory_s: float) -> Floats:
        return smooth_drift(streams.stream(name), size, memory_s * GRID_HZ)

    def fast_noise(name: str, memory_s: float) -> Floats:
        return drift(streams.stream(name), size, memory_s * GRID_HZ)

    lateness = impaired * 2 * (1 - traits["wander_share"])
    wander_m = traits["lane_wander_m"] + impairment.wander_m * np.maximum(impaired, 0) * 2 * traits["wander_share"]
    aim_m = traits["lane_bias_m"] + wander_m * fast_noise("aim", steering.aim_s)

    urgency = np.exp(
        steering.drift_sd * slow_noise("attention", steering.drift_s)
        - impairment.slowing * np.minimum(lateness, impairment.slowing_reach)
        - by_event.talking_slowing * event_level(events, "talking", size)
    )
    effort = np.exp(
        steering.drift_sd * slow_noise("effort", steering.drift_s)
        + steering.spell_sd * slow_noise("spells", steering.spell_s)
        - steering.spell_sd**2
        - steering.drift_sd**2
    )
    push = traits["unsteadiness"] * effort * fast_noise("disturbance", steering.disturbance_s)
    wind = by_event.crosswind * low_pass(event_level(events, "crosswind", size), by_event.wind_rise_s * GRID_HZ)
    if wind.max() > 1e-9:
        push += wind * (by_event.steady_wind + fast_noise("gusts", by_event.gust_s))
    creep = effort * fast_noise("creep", steering.creep_s)
    creep -= low_pass(creep, steering.creep_return_s * GRID_HZ)
    return LoopInputs(
        speed_mps=np.maximum(journey.speed_mps, 20),
        moving=np.minimum(journey.speed_mps / 20, 1),
        curvature_per_m=journey.curvature_per_m,
        lane_m=world.road.lane_width_m * journey.lane,
        aim_m=np.clip(aim_m, -steering.largest_aim_m, steering.largest_aim_m),
        urgency=style.urgency * traits["attention"] * urgency,
        build_up_noise=steering.build_up_noise - impairment.calming * np.minimum(lateness, impairment.calming_reach),
        push_rad_s=style.disturbance_rad_s * push,
        creep_rad_s=steering.creep_rad_s * traits["creep"] * creep,
        lapse=_lapses(events, size, by_event),
        jerk_rad=_jerks_rad(events, size, by_event, streams),
    )


def _lapses(events: Sequence[TrueEvent], size: int, constants: SteeringEventConstants) -> Floats:
    """At each tick, 0 or the reason why the driver is not steering. Sleep overrides a look away."""
    lapse = np.zeros(size)
    for event in sorted(events, key=lambda each: (each.kind == "microsleep", each.scripted)):
        if event.kind == "distraction" and event.size:
            glance_s = constants.glance_s * event.size
            for at_s in np.arange(event.start_s, event.end_s, glance_s + constants.glance_back_s).tolist():
                lapse[samples_between(at_s, min(at_s + glance_s, event.end_s))] = LOOKING_AWAY
        elif event.kind == "yawn":
            from_s, to_s = constants.yawn_lapse_s
            lapse[samples_between(event.start_s + from_s, min(event.start_s + to_s, event.end_s))] = LOOKING_AWAY
        elif event.kind == "microsleep":
            lapse[samples_between(event.start_s, event.end_s)] = SCRIPTED_SLEEP if event.scripted else DOZING
    return lapse


def _jerks_rad(
    events: Sequence[TrueEvent], size: int, constants: SteeringEventConstants, streams: RandomStreams
) -> Floats:
    """At each tick, how far a fright jerks the wheel. Of two in one tick, the scripted one counts."""
    jerk_rad = np.zeros(size)
    for event in sorted(events, key=lambda each: each.scripted):
        if event.kind == "startle":
            side = 1 if streams.uniform(f"startle at {event.start_s:.2f}") < 0.5 else -1
            jerk_rad[int(event.start_s * GRID_HZ)] = side * constants.startle_rad * event.size
    return jerk_rad


def _until_woken(microsleep: TrueEvent, asleep: Floats) -> TrueEvent:
    """The microsleep, ended at the first tick at which the driver was awake."""
    awake = np.flatnonzero(asleep[samples_between(microsleep.start_s, microsleep.end_s)] == 0)
    return replace(microsleep, end_s=microsleep.start_s + int(awake[0]) / GRID_HZ) if len(awake) else microsleep
