"""Breathing, breath by breath, as the volume that a belt follows."""

import numpy as np

from ...pipeline.signals import BODY_HZ, Floats, kernel
from ..events import during
from ..noise import GRID_HZ
from ..random_streams import RandomStreams
from .state import BodyState

INHALE_SHARE = (0.36, 0.46)  # between drivers
SPEECH_INHALE_SHARE = 0.17
SIGH_SHARE, SIGH_DEPTH, SIGH_LENGTH = 0.008, 2.0, 1.5
YAWN_DEPTH = 1.6  # more than a breath
MEMORY = 0.35  # of one breath's length and depth in the next
DEPTH_VARIATION, FLOOR_VARIATION = 1.1, 0.45  # against the variation in length


def breathe(state: BodyState, person: RandomStreams) -> tuple[Floats, Floats]:
    """Lung volume at 64 Hz, 1 being a usual breath, and the times at which inhalations end."""
    low, high = INHALE_SHARE
    talking = during(state.events, "talking", state.size) > 0
    yawns = sorted((each.start_s, each.end_s - each.start_s, each.size) for each in state.events if each.kind == "yawn")
    breaths = plan_breaths(
        60 / np.clip(state.traits["breath_rate_per_min"] * state.factor("breath_rate"), 4, 40),
        state.factor("breath_depth"),
        np.minimum(state.traits["breath_variation"] * state.factor("breath_variation"), 0.6),
        np.where(talking, SPEECH_INHALE_SHARE, low + (high - low) * person.share("inhale share")),
        np.array(yawns, dtype=np.float64).reshape(-1, 3),
        state.streams.stream("breaths"),
    )
    peaks_s = breaths[:, 1]
    return volume(breaths, state.duration_s * BODY_HZ), peaks_s[peaks_s < state.duration_s]


@kernel
def plan_breaths(
    length_s: Floats, depth: Floats, variation: Floats, inhale: Floats, yawns: Floats, rng: np.random.Generator
) -> Floats:
    """A row for each breath: when it starts, peaks and ends, and the volume at its peak and at its end."""
    breaths = np.empty((len(length_s) // GRID_HZ + len(yawns) + 2, 5))
    count = yawn = 0
    start_s = longer = deeper = floor = 0.0
    fresh = np.sqrt(1 - MEMORY**2)
    while start_s * GRID_HZ < len(length_s):
        now = int(start_s * GRID_HZ)
        spread, share = variation[now], inhale[now]
        longer = MEMORY * longer + fresh * rng.standard_normal()
        deeper = MEMORY * deeper + fresh * rng.standard_normal()
        size = depth[now] * np.exp(DEPTH_VARIATION * spread * (0.6 * longer + 0.8 * deeper))
        lasts_s = length_s[now] * np.exp(1.15 * spread * longer - (1.15 * spread) ** 2 / 2)
        if rng.random() < SIGH_SHARE * min(spread / 0.15, 2.0):
            size, lasts_s = size * SIGH_DEPTH, lasts_s * SIGH_LENGTH
        if yawn < len(yawns) and yawns[yawn, 0] <= start_s + 1.2:
            lasts_s, size, share = yawns[yawn, 1], depth[now] * (1 + YAWN_DEPTH * yawns[yawn, 2]), 0.5
            yawn += 1
        elif yawn < len(yawns):
            lasts_s = min(lasts_s, yawns[yawn, 0] - start_s)
        lasts_s = min(max(lasts_s, 1.2), 18.0)
        top = floor + size
        floor = min(0.7 * floor + FLOOR_VARIATION * spread * depth[now] * rng.standard_normal(), top - 0.5 * size)
        breaths[count] = start_s, start_s + share * lasts_s, start_s + lasts_s, top, floor
        start_s += lasts_s
        count += 1
    return breaths[:count]


@kernel
def volume(breaths: Floats, samples: int) -> Floats:
    """An S-shaped inhalation, and an exhalation that starts briskly and tails off into a pause."""
    out = np.empty(samples)
    n, floor = 0, 0.0
    for start_s, peak_s, end_s, top, next_floor in breaths:
        while n < min(peak_s * BODY_HZ, samples):
            x = (n / BODY_HZ - start_s) / (peak_s - start_s)
            out[n] = floor + (top - floor) * x * x * (3 - 2 * x)
            n += 1
        while n < min(end_s * BODY_HZ, samples):
            x = (n / BODY_HZ - peak_s) / (end_s - peak_s)
            out[n] = next_floor + (top - next_floor) * (1 - x) ** 4 * (1 + 4 * x)
            n += 1
        floor = next_floor
    return out
