"""Breathing, breath by breath, as the volume that a belt follows."""

from typing import NamedTuple

import numpy as np

from ...pipeline.signals import Floats, kernel
from ...scenarios.world.breathing import BreathingConstants
from ..constants import for_kernel
from ..events import event_level
from ..grid import GRID_HZ
from ..noise import smooth_drift
from ..random_streams import RandomStreams
from .state import BodyState


class Breathing(NamedTuple):
    breaths: Floats  # as `plan_breaths` gives them
    duration_s: int

    @property
    def peaks_s(self) -> Floats:
        """When inhalations end."""
        peaks_s = self.breaths[:, 1]
        return peaks_s[peaks_s < self.duration_s]

    def volume(self, rate_hz: int) -> Floats:
        """Of the lungs, 1 being a usual breath."""
        return lung_volume(self.breaths, self.duration_s * rate_hz, rate_hz)


class BreathArguments(NamedTuple):
    """The fields of `BreathingConstants` that the kernel needs."""

    length_range_s: tuple[float, float]
    inhale_variation: float
    exhale_variation: float
    yawn_depth: float
    sigh_share: float
    sigh_variation: float
    largest_sigh_factor: float
    sigh_depth: float
    sigh_length: float
    sigh_sigma: float
    sigh_kept: float
    memory: float
    length_variation: float
    depth_variation: float
    depth_by_length: float
    floor_variation: float
    floor_memory: float
    least_exhaled: float


def breathe(state: BodyState, constants: BreathingConstants, person: RandomStreams) -> Breathing:
    low, high = constants.inhale_share_range
    inhale_share = low + (high - low) * person.uniform("inhale share")
    low, high = constants.exhale_speed_range
    exhale_speed = low + (high - low) * person.uniform("exhale speed")
    talking = event_level(state.events, "talking", state.size) > 0
    yawns = sorted((each.start_s, each.end_s - each.start_s, each.size) for each in state.events if each.kind == "yawn")
    rate_per_min = state.traits["breath_rate_per_min"] * state.factor("breath_rate")
    variation = state.traits["breath_variation"] * state.factor("breath_variation")
    bouts = smooth_drift(state.streams.stream("breathing bouts"), state.size, constants.bout_s * GRID_HZ)
    variation *= np.exp(constants.bout_sd * bouts - constants.bout_sd**2 / 2)
    breaths = plan_breaths(
        length_s=60 / np.clip(rate_per_min, *constants.rate_range_per_min),
        depth=state.factor("breath_depth"),
        variation=np.minimum(variation, constants.largest_variation),
        inhale_share=np.where(talking, constants.speech_inhale_share, inhale_share),
        exhale_speed=exhale_speed,
        yawns=np.array(yawns, dtype=np.float64).reshape(-1, 3),
        constants=for_kernel(BreathArguments, constants),
        rng=state.streams.stream("breaths"),
    )
    return Breathing(breaths, state.duration_s)


@kernel
def plan_breaths(
    length_s: Floats,
    depth: Floats,
    variation: Floats,
    inhale_share: Floats,
    exhale_speed: float,
    yawns: Floats,
    constants: BreathArguments,
    rng: np.random.Generator,
) -> Floats:
    """A row a breath: when it starts, peaks and ends, the volume at its peak and end, and how fast it empties.

    The first four arguments are on the slow grid. `yawns` has a row for each yawn: its start, length and size.
    """
    shortest_s, longest_s = constants.length_range_s
    breaths = np.empty((int(len(length_s) / GRID_HZ / shortest_s) + 2, 6))
    count = next_yawn = 0
    start_s = length_noise = depth_noise = floor = 0.0
    fresh_weight = np.sqrt(1 - constants.memory**2)
    own_depth_weight = np.sqrt(1 - constants.depth_by_length**2)
    while start_s * GRID_HZ < len(length_s):
        tick = int(start_s * GRID_HZ)
        spread = variation[tick]
        odds = inhale_share[tick] / (1 - inhale_share[tick])
        odds *= np.exp(constants.inhale_variation * spread * rng.standard_normal())
        emptying = exhale_speed * np.exp(constants.exhale_variation * spread * rng.standard_normal())
        length_noise = constants.memory * length_noise + fresh_weight * rng.standard_normal()
        depth_noise = constants.memory * depth_noise + fresh_weight * rng.standard_normal()
        deeper = constants.depth_by_length * length_noise + own_depth_weight * depth_noise
        size = depth[tick] * np.exp(constants.depth_variation * spread * deeper)
        sigma = constants.length_variation * spread
        lasts_s = length_s[tick] * np.exp(sigma * length_noise - sigma**2 / 2)
        usual_size = size
        sigh_size, sigh_length = np.exp(constants.sigh_sigma * rng.standard_normal(2))
        if rng.random() < constants.sigh_share * min(spread / constants.sigh_variation, constants.largest_sigh_factor):
            size *= 1 + constants.sigh_depth * sigh_size
            lasts_s *= 1 + constants.sigh_length * sigh_length
        if next_yawn < len(yawns):
            yawn_start_s, yawn_s, yawn_size = yawns[next_yawn]
            if yawn_start_s <= start_s + shortest_s:
                lasts_s = yawn_s
                size = usual_size * (1 + constants.yawn_depth * yawn_size)
                next_yawn += 1
            else:
                lasts_s = min(lasts_s, yawn_start_s - start_s)
        lasts_s = min(max(lasts_s, shortest_s), longest_s)
        top = floor + size
        floor_noise = constants.floor_variation * spread * depth[tick] * rng.standard_normal()
        floor = constants.floor_memory * floor + floor_noise + constants.sigh_kept * (size - usual_size)
        floor = min(floor, top - constants.least_exhaled * size)
        breaths[count] = start_s, start_s + odds / (1 + odds) * lasts_s, start_s + lasts_s, top, floor, emptying
        start_s += lasts_s
        count += 1
    return breaths[:count]


@kernel
def lung_volume(breaths: Floats, samples: int, rate_hz: int) -> Floats:
    """Planned breaths as samples: an S-shaped inhalation, and an exhalation that starts briskly and tails off."""
    out = np.empty(samples)
    n = 0
    floor = 0.0
    for start_s, peak_s, end_s, top, next_floor, emptying in breaths:
        while n < min(peak_s * rate_hz, samples):
            x = (n / rate_hz - start_s) / (peak_s - start_s)
            out[n] = floor + (top - floor) * x * x * (3 - 2 * x)
            n += 1
        left = (1 + emptying) * np.exp(-emptying)
        while n < min(end_s * rate_hz, samples):
            x = emptying * (n / rate_hz - peak_s) / (end_s - peak_s)
            out[n] = next_floor + (top - next_floor) * ((1 + x) * np.exp(-x) - left) / (1 - left)
            n += 1
        floor = next_floor
    return out
