"""What sleepiness and events do to the driver's control, laid out over time for the loop to play."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...pipeline.signals import VEHICLE_HZ, Floats
from ..drive import TrueEvent
from ..events import during
from ..noise import GRID_HZ, drift, lag, span, stretch, swell
from ..random_streams import RandomStreams
from .loop import DOZING, LOOKING_AWAY, SCRIPTED_SLEEP, LoopInputs, close_loop
from .tracks import LANE_WIDTH_M, TRACKS

# Impairment by KSS: 0 when alert and 1 at KSS 9, convex as the published spread of lane position is.
IMPAIRMENT = ((1, 3, 5.5, 7, 8, 9), (-0.05, 0, 0.22, 0.42, 0.62, 1))
MAX_IMPAIRMENT = 1.6
SLOWING = 1.1  # at full impairment, urgency falls by e to this power
WANDER_M = 0.3  # and the aim point spreads by this much more
DRIFT_SD, DRIFT_S = 0.2, 900  # slow changes of attention and effort that are not sleepiness
SPELL_SD, SPELL_S = 0.35, 35  # calm and busy spells
AIM_S, DISTURBANCE_S, SPEED_S = 10, 1, 40
CREEP_RAD_S, CREEP_S, CREEP_RETURN_S = 0.021, 0.25, 0.6
GLANCE_S, GLANCE_BACK_S = 1.5, 1.25
LANE_CHANGE_S, STOPPING_S = 10, 30
CROSSWIND, STARTLE_RAD = 1.5, 0.06


def simulate_road(
    track_name: str, kss: Floats, events: Sequence[TrueEvent], traits: Mapping[str, float], streams: RandomStreams
) -> tuple[dict[str, Floats], list[TrueEvent]]:
    """The vehicle's channels, and the events as they turned out: leaving the lane cuts a microsleep short."""
    track, size = TRACKS[track_name], len(kss)
    impaired = np.minimum(np.interp(kss, *IMPAIRMENT) * traits["effect"] * traits["steering_signs"], MAX_IMPAIRMENT)
    parked = during(events, "rest-break", size) > 0
    events = [
        each for each in events if each.kind != "microsleep" or each.scripted or not parked[int(each.start_s * GRID_HZ)]
    ]

    def slow(name: str, memory_s: float) -> Floats:
        return swell(streams.stream(name), size, memory_s * GRID_HZ)

    def fast(name: str, memory_s: float) -> Floats:
        return drift(streams.stream(name), size, memory_s * GRID_HZ)

    lowest, highest = np.array(track.speeds_kmh) / 3.6
    ease = np.tanh(1.2 * (2 * traits["pace"] - 1) + (0.3 + 0.2 * impaired) * slow("speed", SPEED_S))
    cruise_mps = (lowest + highest) / 2 + (highest - lowest) / 2 * ease
    moving = 1 - _eased(parked.astype(np.float64), STOPPING_S) if parked.any() else np.ones(size)
    distance_m = np.cumsum(cruise_mps * moving) / GRID_HZ + streams.share("start") * track.length_m
    lane_m = LANE_WIDTH_M * _eased(np.sign(during(events, "lane-change", size)), LANE_CHANGE_S)

    late = impaired * 2 * (1 - traits["wander_share"])
    wander_m = traits["lane_wander_m"] + WANDER_M * np.maximum(impaired, 0) * 2 * traits["wander_share"]
    urgency = np.exp(
        DRIFT_SD * slow("attention", DRIFT_S) - SLOWING * np.minimum(late, 1.4) - 0.25 * during(events, "talking", size)
    )
    effort = np.exp(DRIFT_SD * slow("effort", DRIFT_S) + SPELL_SD * slow("spells", SPELL_S) - SPELL_SD**2 - DRIFT_SD**2)
    wind = CROSSWIND * lag(during(events, "crosswind", size), 5.0 * GRID_HZ)
    push = traits["unsteadiness"] * effort * fast("disturbance", DISTURBANCE_S)
    if wind.max() > 1e-9:
        push += wind * (0.6 + fast("gusts", 3))
    attention, jerk_rad = _interruptions(events, size, streams)
    creep = effort * fast("creep", CREEP_S)
    plan = LoopInputs(
        speed_mps=cruise_mps,
        moving=moving,
        curvature_per_m=track.curvature(distance_m),
        lane_m=lane_m,
        aim_m=np.clip(traits["lane_bias_m"] + wander_m * fast("aim", AIM_S), -1.0, 1.0),
        urgency=track.style.urgency * traits["attention"] * urgency,
        restlessness=0.85 - 0.3 * np.minimum(late, 1.2),
        push_rad_s=track.style.disturbance_rad_s * push,
        creep_rad_s=CREEP_RAD_S * traits["creep"] * (creep - lag(creep, CREEP_RETURN_S * GRID_HZ)),
        attention=attention,
        jerk_rad=jerk_rad,
    )
    wheel_rad, offset_m, asleep = close_loop(plan, track.vehicle, track.style, streams.stream("driver"))
    speed_mps = stretch(cruise_mps * moving, VEHICLE_HZ // GRID_HZ)
    channels = {"steering": np.degrees(wheel_rad), "lane_offset": offset_m, "speed": speed_mps}
    turned_out = [_slept(event, asleep) if event.kind == "microsleep" else event for event in events]
    return channels, [event for event in turned_out if event.end_s > event.start_s]


def _eased(level: Floats, over_s: float) -> Floats:
    """Each change of level as an S-curve that starts with it and takes `over_s`."""
    if not level.any():
        return level
    bell = np.hanning(round(over_s * GRID_HZ))
    return np.asarray(np.clip(np.convolve(level, bell / bell.sum())[: len(level)].round(12), 0, 1))


def _interruptions(events: Sequence[TrueEvent], size: int, streams: RandomStreams) -> tuple[Floats, Floats]:
    """When the driver is not steering, and when a fright jerks the wheel."""
    attention, jerk_rad = np.zeros(size), np.zeros(size)
    for event in sorted(events, key=lambda each: (each.kind == "microsleep", each.scripted)):
        if event.kind == "distraction" and event.size:
            for at_s in np.arange(event.start_s, event.end_s, GLANCE_S * event.size + GLANCE_BACK_S).tolist():
                attention[span(at_s, min(at_s + GLANCE_S * event.size, event.end_s))] = LOOKING_AWAY
        elif event.kind == "yawn":
            attention[span(event.start_s + 1, min(event.start_s + 2, event.end_s))] = LOOKING_AWAY
        elif event.kind == "microsleep":
            attention[span(event.start_s, event.end_s)] = SCRIPTED_SLEEP if event.scripted else DOZING
        elif event.kind == "startle":
            side = 1 if streams.share(f"startle at {event.start_s:.2f}") < 0.5 else -1
            jerk_rad[int(event.start_s * GRID_HZ)] = side * STARTLE_RAD * event.size
    return attention, jerk_rad


def _slept(event: TrueEvent, asleep: Floats) -> TrueEvent:
    awake = np.flatnonzero(asleep[span(event.start_s, event.end_s)] == 0)
    return replace(event, end_s=event.start_s + int(awake[0]) / GRID_HZ) if len(awake) else event
