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


PULSE = Rhythm(
    low_pass_hz=6.0,
    high_pass_hz=0.5,
    memory_s=2.5,
    rise=1.5,
    fall=0.7,
    above_noise=3.0,
    shortest_s=0.27,
    longest_s=2.2,
    bridge_s=0.1,
    outlier_ratio=1.6,
)
BREATH = Rhythm(
    low_pass_hz=0.65,
    high_pass_hz=0.08,
    memory_s=15.0,
    rise=1.1,
    fall=0.9,
    above_noise=1.5,
    shortest_s=1.0,
    longest_s=20.0,
    bridge_s=0.5,
    outlier_ratio=4.0,
)

# The columns of a cycle. KNOWN is when the finder could first tell. INTERVAL is NaN for the first of a chain.
TIME, KNOWN, HEIGHT, INTERVAL = range(4)

# What the finder carries from one sample to the next.
_STATE = np.dtype(
    [
        (name, np.float64)
        for name in (
            "count",  # samples so far
            "age",  # samples since the signal began, or came back after a long gap
            "lost",  # samples in the present gap
            "origin",  # the first sample of that age, taken off the others so that the filter starts at rest
            "x1",  # the low-pass filter's last two inputs
            "x2",
            "y1",  # and its last two outputs
            "y2",
            "mean",  # the running mean of its output; the output less this mean is the band-passed signal
            "size",  # the running mean of the absolute band-passed signal
            "noise",  # the running SD of the sensor's noise
            "rising",  # 1 from the start of a rise until its peak is confirmed
            "extreme",  # of the band-passed signal: the highest in this rise, or the lowest in this fall
            "trough",  # of the low-passed signal, before this rise
            "peak",  # of the low-passed signal, in this rise
            "peak_at",  # the count at that peak
            "before",  # the low-passed samples on either side of it
            "after",
            "last_s",  # the time of the previous cycle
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
    """A row for each cycle that these samples complete. `states` holds one record of `_STATE`, which is updated."""
    s = states[0]
    found = np.empty((int(len(samples) / BODY_HZ / rhythm.shortest_s) + 2, 4))
    count = 0
    warp = np.tan(np.pi * rhythm.low_pass_hz / BODY_HZ)  # a second-order Butterworth low-pass
    scale = 1 / (1 + np.sqrt(2) * warp + warp**2)
    b0 = warp**2 * scale
    a1 = 2 * (warp**2 - 1) * scale
    a2 = (1 - np.sqrt(2) * warp + warp**2) * scale
    delay_s = 1 / (np.sqrt(2) * warp * BODY_HZ)
    mean_gain = 2 * np.pi * rhythm.high_pass_hz / BODY_HZ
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
        s.mean += mean_gain * (y - s.mean)
        band = y - s.mean
        size_gain = 1 / min(s.age, rhythm.memory_s * BODY_HZ)
        s.size += size_gain * (abs(band) - s.size)
        s.noise += size_gain * (abs(x - 2 * s.x1 + s.x2) / 1.95 - s.noise)  # 1.95 SD is this for white noise

        if s.rising:
            s.extreme = max(s.extreme, band)
            if y > s.peak:
                s.peak, s.peak_at, s.before = y, s.count, s.y1
            elif s.count == s.peak_at + 1:
                s.after = y
            if band < s.extreme - rhythm.fall * s.size and y < s.peak - 0.2 * rhythm.fall * s.size:
                time_s = (s.peak_at - 1 + _vertex(s.before, s.peak, s.after)) / BODY_HZ - delay_s
                height = s.peak - s.trough
                interval_s = time_s - s.last_s
                if height > rhythm.above_noise * s.noise and not interval_s < rhythm.shortest_s and count < len(found):
                    found[count, TIME] = time_s
                    found[count, KNOWN] = s.count / BODY_HZ
                    found[count, HEIGHT] = height
                    found[count, INTERVAL] = interval_s if interval_s <= rhythm.longest_s else np.nan
                    s.last_s = time_s
                    count += 1
                s.rising = 0.0
                s.extreme = band
                s.trough = y
        else:
            s.extreme = min(s.extreme, band)
            s.trough = min(s.trough, y)
            if band > s.extreme + rhythm.rise * s.size and y > s.trough + 0.5 * rhythm.rise * s.size + 1e-9 * abs(y):
                s.rising = 1.0
                s.extreme = band
                s.peak, s.peak_at, s.before = y, s.count, s.y1
        s.x2, s.x1 = s.x1, x
        s.y2, s.y1 = s.y1, y
    return found[:count]


@kernel
def _vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three samples is highest, in samples from the middle one: -0.5 to 0.5."""
    curvature = before - 2 * peak + after
    return min(max((before - after) / (2 * curvature), -0.5), 0.5) if curvature < 0 else 0.0
