"""The speed that the driver wishes for: their own pace, the traffic about them, and the events of the road."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.world.journey import JourneyConstants, PaceConstants, RoadEventConstants, TrafficConstants
from ..drive import TrueEvent
from ..events import event_level
from ..grid import GRID_HZ, samples_between
from ..noise import drift, low_pass, resonate, smooth_drift
from ..random_streams import RandomStreams
from .speed import Wishes


@dataclass(frozen=True, kw_only=True)
class SlowerVehicle:
    """One that the driver comes up behind, if the road has any traffic then."""

    met_s: float
    loss: float  # of speed behind it, in logarithms
    waiting_s: float  # behind it, where there is a lane to pass in
    following_s: float  # behind it on a single lane
    passing_s: float
    reluctance: float  # from 0 to 1: it is overtaken if the chance of that is greater


def slower_vehicles(duration_s: float, constants: TrafficConstants, streams: RandomStreams) -> list[SlowerVehicle]:
    """They come at random times, whatever the driver's state."""
    rng = streams.stream("slower vehicles")
    vehicles = []
    met_s = 0.0
    while (met_s := met_s + constants.slower_every_s * rng.gamma(2) / 2) < duration_s:
        vehicles.append(
            SlowerVehicle(
                met_s=met_s,
                loss=rng.uniform(*constants.slower_by),
                waiting_s=rng.uniform(*constants.waiting_s),
                following_s=rng.uniform(*constants.following_s),
                passing_s=rng.uniform(*constants.passing_s),
                reluctance=rng.random(),
            )
        )
    return vehicles


def speed_wishes(
    pace: float,
    impairment: Floats,
    events: Sequence[TrueEvent],
    slower: Sequence[SlowerVehicle] | None,
    constants: JourneyConstants,
    streams: RandomStreams,
) -> Wishes:
    """`slower` is None for a drive that meets no traffic at all."""
    size = len(impairment)
    town, works = event_level(events, "town", size), event_level(events, "roadworks", size)
    cruise = np.minimum(event_level(events, "cruise-control", size), 1) * (town == 0)
    keenness = _keenness(pace, impairment, cruise, constants.pace, streams)
    flow, single_lane_flow = np.zeros((2, size)) if slower is None else _flows(slower, size, constants.traffic, streams)
    return Wishes(
        of_limit=1 + constants.pace.reach * keenness,
        of_utmost=1 - constants.pace.reach * (1 - keenness) / 2,
        flow=flow * (1 - cruise),
        single_lane_flow=single_lane_flow * (1 - cruise),
        limit_share=np.where(works > 0, constants.events.works_limit, 1.0),
        limit_mps=np.where(town > 0, constants.events.town_kmh / 3.6, np.inf),
        queue_mps=_queue_mps(event_level(events, "jam", size), constants.events, streams),
        town=town,
        resting=event_level(events, "rest-break", size),
    )


def _keenness(
    pace: float, impairment: Floats, cruise: Floats, constants: PaceConstants, streams: RandomStreams
) -> Floats:
    """From -1 at the driver's slowest to 1 at their fastest. Sleepiness only widens a drift that swells anyway."""
    size = len(impairment)
    unrest = np.exp(constants.unrest_sd * smooth_drift(streams.stream("unrest"), size, constants.unrest_s * GRID_HZ))
    wander = constants.wander_sd * drift(streams.stream("wander"), size, constants.wander_s * GRID_HZ)
    wander *= np.exp(constants.sleepy_wander * impairment)
    pedal = constants.pedal_sd * drift(streams.stream("pedal"), size, constants.pedal_s * GRID_HZ)
    drifts = unrest * ((1 - cruise) * (wander + pedal) + cruise * constants.cruise_ripple * pedal)
    return np.asarray(np.tanh(constants.gain * (2 * pace - 1) + drifts))


def _flows(
    slower: Sequence[SlowerVehicle], size: int, constants: TrafficConstants, streams: RandomStreams
) -> tuple[Floats, Floats]:
    """What traffic adds to the speed, in logarithms: where there is a lane to pass in, and where there is none."""
    unrest = smooth_drift(streams.stream("traffic unrest"), size, constants.unrest_s * GRID_HZ)
    flow = constants.flow_sd * np.exp(constants.unrest_sd * unrest)
    flow *= smooth_drift(streams.stream("flow"), size, constants.flow_s * GRID_HZ)
    flow += constants.jostle_sd * smooth_drift(streams.stream("jostle"), size, constants.jostle_s * GRID_HZ)
    passing, following = np.zeros(size), np.zeros(size)
    for each in slower:
        out_s = each.met_s + each.waiting_s
        passing[samples_between(each.met_s, out_s)] = -each.loss
        passing[samples_between(out_s, out_s + each.passing_s)] = constants.passing_gain
        following[samples_between(each.met_s, each.met_s + each.following_s)] = -each.loss

    def with_flow(change: Floats) -> Floats:
        total = flow + low_pass(change, constants.closing_s * GRID_HZ)
        return np.asarray(total / (1 + np.maximum(total, 0) / (constants.largest_gain + 1e-9)))

    return with_flow(passing), with_flow(following)


def _queue_mps(jam: Floats, constants: RoadEventConstants, streams: RandomStreams) -> Floats:
    """The speed of the queue, which comes in waves of stop and go. It is infinite outside a jam."""
    if not jam.any():
        return np.full(len(jam), np.inf)
    per_tick = 1 / (constants.jam_wave_s * GRID_HZ)
    waves = resonate(streams.stream("jam").standard_normal(len(jam)), per_tick, per_tick / 2)
    queue_kmh = constants.jam_kmh / np.maximum(jam, 1e-9) + constants.jam_swing_kmh * waves
    return np.where(jam > 0, np.maximum(queue_kmh, 0) / 3.6, np.inf)
