"""What the road, sleepiness and events do to the driver's control, laid out over time for the loop to play."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...pipeline.signals import Flags, Floats
from ...scenarios.world.steering import SteeringConstants, SteeringEventConstants
from ...scenarios.world.vehicles import SteeringStyle
from ..drive import TrueEvent
from ..events import event_level, glances_s
from ..grid import GRID_HZ, samples_between
from ..noise import drift, low_pass, smooth_drift
from ..random_streams import RandomStreams
from .journey import Journey
from .loop import DOZING, HOLDING, LANE_CENTRING, LOOKING_AWAY, SCRIPTED_SLEEP, LoopInputs
from .path import PlannedPath

_KEPT_BITS = 16  # of the 53 in a number


def loop_inputs(
    journey: Journey,
    path: PlannedPath,
    style: SteeringStyle,
    impaired: Floats,
    events: Sequence[TrueEvent],
    traits: Mapping[str, float],
    steering: SteeringConstants,
    streams: RandomStreams,
) -> LoopInputs:
    impairment, by_event = steering.impairment, steering.events
    size, by_hand = len(impaired), 1 - journey.assist
    sideways_mps2 = journey.speed_mps**2 * journey.curvature_per_m

    def slow_noise(name: str, memory_s: float) -> Floats:
        return smooth_drift(streams.stream(name), size, memory_s * GRID_HZ)

    def fast_noise(name: str, memory_s: float) -> Floats:
        return drift(streams.stream(name), size, memory_s * GRID_HZ)

    # A driver with little room keeps closer to the middle, until sleepiness makes the aim wander.
    roominess = np.clip(path.room_m / steering.usual_room_m, *steering.roominess_range)
    wander_m = traits["lane_wander_m"] * np.exp(steering.drift_sd * slow_noise("wander", steering.drift_s))
    aim_m = traits["lane_bias_m"] + wander_m * fast_noise("aim", steering.aim_s)
    aim_m += steering.cutting_s2 * sideways_mps2
    aim_m = roominess * steering.largest_aim_m * np.tanh(aim_m / steering.largest_aim_m)
    aim_m += impairment.wander_m * impaired * 2 * traits["wander_share"] * fast_noise("stray", impairment.wander_s)

    lateness = np.minimum(impaired * 2 * (1 - traits["wander_share"]), impairment.lateness_reach)
    in_bend = np.hypot(1, sideways_mps2 / steering.demanding_mps2)
    urgency = in_bend * np.exp(
        steering.drift_sd * slow_noise("attention", steering.drift_s)
        - impairment.slowing * lateness
        - by_event.talking_slowing * event_level(events, "talking", size)
    )
    effort = in_bend * np.exp(
        steering.drift_sd * slow_noise("effort", steering.drift_s)
        + steering.spell_sd * slow_noise("spells", steering.spell_s)
        - steering.spell_sd**2
        - steering.drift_sd**2
        - impairment.stilling * lateness
    )
    push = np.where(by_hand, traits["unsteadiness"] * effort, steering.centring_disturbance)
    push *= journey.roughness * fast_noise("disturbance", steering.disturbance_s)
    wind = by_event.crosswind * low_pass(event_level(events, "crosswind", size), by_event.wind_rise_s * GRID_HZ)
    if wind.max() > 1e-9:
        push += wind * (by_event.steady_wind + fast_noise("gusts", by_event.gust_s))
    creep = effort * fast_noise("creep", steering.creep_s)
    creep -= low_pass(creep, steering.creep_return_s * GRID_HZ)

    misjudged = style.misjudging * by_hand * low_pass(fast_noise("bends", steering.misjudging_s), GRID_HZ)
    hold_threshold = steering.hold_threshold * in_bend / np.minimum(roominess, 1) - impairment.holding * lateness
    holding = fast_noise("holds", steering.hold_s) > hold_threshold
    speed_mps = np.maximum(journey.speed_mps, steering.slowest_mps)
    inputs = LoopInputs(
        speed_mps=speed_mps,
        moving=journey.speed_mps / speed_mps,
        path_rad=path.wheel_rad,
        intended_rad=path.wheel_rad * (1 + misjudged),
        room_m=np.maximum(path.room_m, 0),
        aim_m=np.clip(aim_m, -impairment.largest_aim_m, impairment.largest_aim_m),
        tolerated_m=steering.tolerated_m * roominess + impairment.tolerated_m * lateness,
        urgency=style.urgency * traits["attention"] * urgency,
        care=1 + (steering.care - 1) * np.maximum(1 - impaired, 0),
        build_up_noise=steering.build_up_noise * np.exp(-impairment.calming * lateness),
        push_rad_s=style.disturbance_rad_s * push,
        creep_rad_s=steering.creep_rad_s * traits["creep"] * creep,
        mode=np.where(by_hand, _lapses(holding, events, by_event), LANE_CENTRING),
        jerk_rad=by_hand * _jerks_rad(events, size, by_event, streams),
    )
    return LoopInputs._make(map(_without_last_digits, inputs))


def _without_last_digits(values: Floats) -> Floats:
    """Rounded by Veltkamp's splitting. Processors differ in the last digit of exp, which the loop would amplify."""
    scaled = values * (2.0 ** (53 - _KEPT_BITS) + 1)
    return np.asarray(scaled - (scaled - values))


def _lapses(holding: Flags, events: Sequence[TrueEvent], constants: SteeringEventConstants) -> Floats:
    """At each tick, 0 or the reason why the driver is not steering. Sleep overrides a look away."""
    lapse = holding.astype(np.float64) * HOLDING
    for event in sorted(events, key=lambda each: (each.kind == "eyes-shut", each.kind == "microsleep", each.scripted)):
        if event.kind == "distraction":
            for span_s in glances_s(event, constants):
                lapse[samples_between(*span_s)] = LOOKING_AWAY
        elif event.kind == "glance-down" and event.size:
            lapse[samples_between(event.start_s, event.end_s)] = LOOKING_AWAY
        elif event.kind == "yawn":
            from_s, to_s = constants.yawn_lapse_s
            lapse[samples_between(event.start_s + from_s, min(event.start_s + to_s, event.end_s))] = LOOKING_AWAY
        elif event.kind == "microsleep":
            lapse[samples_between(event.start_s, event.end_s)] = SCRIPTED_SLEEP if event.scripted else DOZING
        elif event.kind == "eyes-shut":  # far from the lane a safety driver takes the wheel, and the eyes stay shut
            lapse[samples_between(event.start_s, event.end_s)] = SCRIPTED_SLEEP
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
