"""Find pulses and breaths as they happen: each is a swing that is large for the signal's recent size."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..signals import BODY_HZ, Floats, kernel


class Rhythm(NamedTuple):
    """How to find the cycles of one signal."""

    low_pass_hz: float
    high_pass_hz: float
    memory_s: float  # of the signal's size
    rise: float  # a cycle rises by this many times the mean absolute signal,
    fall: float  # and its peak is known once it has fallen by this many
    above_noise: float  # the least height of a cycle, in standard deviations of the sensor's noise
    shortest_s: float
    longest_s: float
    bridge_s: float  # a longer gap in the samples breaks the chain of intervals
    outlier_ratio: float  # an interval this many times longer or shorter than the median is a missed or false cycle


PULSE = Rhythm(6.0, 0.5, 2.5, 1.5, 0.7, 3.0, 0.27, 2.2, 0.1, 1.6)
BREATH = Rhythm(0.65, 0.08, 15.0, 1.1, 0.9, 1.5, 1.0, 20.0, 0.5, 4.0)

# The columns of a cycle. KNOWN is when the finder could first tell. INTERVAL is NaN for the first of a chain.
TIME, KNOWN, HEIGHT, INTERVAL = range(4)

_STATE = np.dtype(
    [
        (name, np.float64)
        for name in (
            *("count", "age", "lost", "origin", "x1", "x2", "y1", "y2", "mean", "size", "noise", "band", "rising"),
            *("extreme", "trough", "peak", "peak_at", "before", "after", "last_s"),
        )
    ]
)


class PeakFinder:
    def __init__(self, rhythm: Rhythm) -> None:
        self._rhythm = rhythm
        self._state = np.zeros(1, _STATE)

    def push(self, samples: Floats) -> Floats:
        """A row for each cycle that these samples complete."""
        return _find(np.ascontiguousarray(samples, dtype=np.float64), self._state, self._rhythm)


@kernel
def _find(samples: Floats, states: NDArray[Any], rhythm: Rhythm) -> Floats:
    s = states[0]
    found = np.empty((int(len(samples) / BODY_HZ / rhythm.shortest_s) + 2, 4))
    count = 0
    warp = np.tan(np.pi * rhythm.low_pass_hz / BODY_HZ)  # a second-order Butterworth low-pass
    scale = 1 / (1 + np.sqrt(2) * warp + warp**2)
    b0, a1, a2 = warp**2 * scale, 2 * (warp**2 - 1) * scale, (1 - np.sqrt(2) * warp + warp**2) * scale
    delay_s = 1 / (np.sqrt(2) * warp * BODY_HZ)
    follow = 2 * np.pi * rhythm.high_pass_hz / BODY_HZ
    for sample in samples:
        s.count += 1
        s.lost = s.lost + 1 if np.isnan(sample) else 0
        if s.lost > rhythm.bridge_s * BODY_HZ or (s.lost and not s.age):
            s.age = 0
            continue
        if not s.age:
            s.origin, s.last_s = sample, np.nan
            s.x1 = s.x2 = s.y1 = s.y2 = s.mean = s.size = s.noise = s.rising = s.extreme = s.trough = 0.0
        s.age += 1
        x = s.x1 if s.lost else sample - s.origin
        y = b0 * (x + 2 * s.x1 + s.x2) - a1 * s.y1 - a2 * s.y2
        s.mean += follow * (y - s.mean)
        band = y - s.mean
        forget = 1 / min(s.age, rhythm.memory_s * BODY_HZ)
        s.size += forget * (abs(band) - s.size)
        s.noise += forget * (abs(x - 2 * s.x1 + s.x2) / 1.95 - s.noise)  # 1.95 SD is this for white noise

        if s.rising:
            s.extreme = max(s.extreme, band)
            if y > s.peak:
                s.peak, s.peak_at, s.before = y, s.count, s.y1
            elif s.count == s.peak_at + 1:
                s.after = y
            if band < s.extreme - rhythm.fall * s.size and y < s.peak - 0.2 * rhythm.fall * s.size:
                bend = s.before - 2 * s.peak + s.after
                between = min(max((s.before - s.after) / (2 * bend), -0.5), 0.5) if bend < 0 else 0.0
                time_s = (s.peak_at - 1 + between) / BODY_HZ - delay_s
                height, interval_s = s.peak - s.trough, time_s - s.last_s
                if height > rhythm.above_noise * s.noise and not interval_s < rhythm.shortest_s and count < len(found):
                    found[count, TIME], found[count, KNOWN], found[count, HEIGHT] = time_s, s.count / BODY_HZ, height
                    found[count, INTERVAL] = interval_s if interval_s <= rhythm.longest_s else np.nan
                    s.last_s = time_s
                    count += 1
                s.rising, s.extreme, s.trough = 0.0, band, y
        else:
            s.extreme, s.trough = min(s.extreme, band), min(s.trough, y)
            if band > s.extreme + rhythm.rise * s.size and y > s.trough + 0.5 * rhythm.rise * s.size + 1e-9 * abs(y):
                s.rising, s.extreme = 1.0, band
                s.peak, s.peak_at, s.before = y, s.count, s.y1
        s.x2, s.x1, s.y2, s.y1 = s.x1, x, s.y1, y
    return found[:count]
