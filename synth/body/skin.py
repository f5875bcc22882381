"""Skin conductance: a tonic level, and Bateman responses on top of it."""

import numpy as np

from ...pipeline.signals import BODY_HZ, Floats, kernel
from ..noise import GRID_HZ, lag, stretch, swell
from .state import BodyState

RISE_S, LATENCY_S, NERVE_S = 0.8, 1.2, 0.3  # the last spreads the burst of the nerve
SIZE_SIGMA = 0.9
BURST_SD, BURST_S = 0.7, 30  # responses come in clusters
LINGERING, LINGERING_S = 0.35, 70  # the share of a response that soaks the skin, and dries slowly
EVOKED = {"startle": 6.0, "yawn": 2.5, "lane-change": 2.0}  # against a usual response


def sweat(state: BodyState) -> Floats:
    """Microsiemens at 64 Hz."""
    traits, streams = state.traits, state.streams
    bursts = np.exp(BURST_SD * swell(streams.stream("bursts"), state.size, BURST_S * GRID_HZ) - BURST_SD**2 / 2)
    chance = traits["responses_per_min"] / 60 / GRID_HZ * state.factor("responses")
    ticks = np.flatnonzero(streams.stream("responses").random(state.size) < chance * bursts)
    sizes = np.zeros(state.size)
    sizes[ticks] = streams.stream("response sizes").lognormal(0, SIZE_SIGMA, len(ticks))
    for event in state.events:
        if event.kind in EVOKED and (tick := int((event.start_s + LATENCY_S) * GRID_HZ)) < state.size:
            sizes[tick] += EVOKED[event.kind] * event.size
    sizes = 0.6 * np.tanh(sizes * traits["response_size"] / 0.6)  # the glands saturate

    usual = traits["responses_per_min"] / 60 * traits["response_size"] * np.exp(SIZE_SIGMA**2 / 2)
    soaked = (
        LINGERING * LINGERING_S * lag(lag(sizes * GRID_HZ, LINGERING_S * float(GRID_HZ), usual), 3.0 * GRID_HZ, usual)
    )
    level_us = traits["eda_level_us"] * state.factor("eda_level") / (1 + LINGERING * LINGERING_S * usual)
    skin_us = stretch(level_us * (1 + soaked), BODY_HZ // GRID_HZ)
    skin_us += bateman(
        lag(lag(sizes * level_us, NERVE_S * GRID_HZ), NERVE_S * GRID_HZ), RISE_S, traits["response_decay_s"]
    )
    return skin_us


@kernel
def bateman(heights: Floats, rise_s: float, decay_s: float) -> Floats:
    """At 64 Hz, exp(-t / decay) - exp(-t / rise) from each height on the slow grid, scaled to peak at that height."""
    peak_s = np.log(decay_s / rise_s) * rise_s * decay_s / (decay_s - rise_s)
    gain = 1 / (np.exp(-peak_s / decay_s) - np.exp(-peak_s / rise_s))
    keep_slow, keep_fast = np.exp(-1 / (decay_s * BODY_HZ)), np.exp(-1 / (rise_s * BODY_HZ))
    per_tick = BODY_HZ // GRID_HZ
    out = np.empty(len(heights) * per_tick)
    slow = fast = 0.0
    for tick in range(len(heights)):
        slow, fast = slow + gain * heights[tick] + 1e-30, fast + gain * heights[tick] + 1e-30
        for n in range(tick * per_tick, (tick + 1) * per_tick):
            out[n] = slow - fast
            slow, fast = slow * keep_slow, fast * keep_fast
    return out
