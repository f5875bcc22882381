"""Skin conductance: a tonic level, and Bateman responses on top of it."""

import numpy as np

from ...pipeline.signals import BODY_HZ, Floats, kernel
from ...scenarios.world.skin import SkinConstants
from ..grid import GRID_HZ
from ..noise import low_pass, smooth_drift, upsample
from .state import BodyState


def skin_conductance_us(state: BodyState, constants: SkinConstants) -> Floats:
    """At 64 Hz. Responses soak the skin, so the tonic level is set to be the driver's own at their usual rate."""
    traits = state.traits
    sizes = _response_sizes(state, constants)
    usual_per_s = traits["responses_per_min"] / 60 * traits["response_size"] * np.exp(constants.size_sigma**2 / 2)
    recent_per_s = low_pass(sizes * GRID_HZ, constants.drying_s * GRID_HZ, usual_per_s)
    lingering_s = constants.lingering * constants.drying_s
    soaked = lingering_s * low_pass(recent_per_s, constants.soaking_s * GRID_HZ, usual_per_s)
    dry_level_us = traits["eda_level_us"] * state.factor("eda_level") / (1 + lingering_s * usual_per_s)
    skin_us = upsample(dry_level_us * (1 + soaked), BODY_HZ // GRID_HZ)

    nerve_ticks = constants.nerve_s * GRID_HZ
    bursts_us = low_pass(low_pass(sizes * dry_level_us, nerve_ticks), nerve_ticks)
    skin_us += bateman(bursts_us, constants.rise_s, traits["response_decay_s"])
    return skin_us


def _response_sizes(state: BodyState, constants: SkinConstants) -> Floats:
    """At each tick, the size of the response that starts then, against the tonic level; mostly 0."""
    traits, streams = state.traits, state.streams
    cluster_drift = smooth_drift(streams.stream("bursts"), state.size, constants.cluster_s * GRID_HZ)
    clustering = np.exp(constants.cluster_sd * cluster_drift - constants.cluster_sd**2 / 2)
    chance = traits["responses_per_min"] / 60 / GRID_HZ * state.factor("responses")
    ticks = np.flatnonzero(streams.stream("responses").random(state.size) < chance * clustering)
    sizes = np.zeros(state.size)
    sizes[ticks] = streams.stream("response sizes").lognormal(0, constants.size_sigma, len(ticks))
    evoked = constants.evoked.by_kind()
    rngs = {kind: streams.stream(f"{kind} responses") for kind in evoked}
    for event in state.events:
        if event.kind in evoked:
            delay, size = rngs[event.kind].lognormal(0, (constants.latency_sigma, constants.size_sigma))
            if (tick := int((event.start_s + constants.latency_s * delay) * GRID_HZ)) < state.size:
                sizes[tick] += evoked[event.kind] * event.size * size
    return constants.largest_response * np.tanh(sizes * traits["response_size"] / constants.largest_response)


@kernel
def bateman(heights: Floats, rise_s: float, decay_s: float) -> Floats:
    """At 64 Hz, exp(-t / decay) - exp(-t / rise) from each height on the slow grid, scaled to peak at that height."""
    peak_s = np.log(decay_s / rise_s) * rise_s * decay_s / (decay_s - rise_s)
    gain = 1 / (np.exp(-peak_s / decay_s) - np.exp(-peak_s / rise_s))
    keep_slow = np.exp(-1 / (decay_s * BODY_HZ))
    keep_fast = np.exp(-1 / (rise_s * BODY_HZ))
    per_tick = BODY_HZ // GRID_HZ
    out = np.empty(len(heights) * per_tick)
    slow = fast = 0.0
    for tick in range(len(heights)):
        slow = slow + gain * heights[tick] + 1e-30  # never decays into the slow, denormal numbers
        fast = fast + gain * heights[tick] + 1e-30
        for n in range(tick * per_tick, (tick + 1) * per_tick):
            out[n] = slow - fast
            slow *= keep_slow
            fast *= keep_fast
    return out
