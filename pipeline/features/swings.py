"""Find the swings of a waveform as they happen: each is a rise and a fall that are large for its recent size."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..signals import BODY_HZ, Floats, kernel


class SwingRules(NamedTuple):
    low_pass_hz: float
    high_pass_hz: float
    memory_s: float  # of the signal's size
    rise: float  # a swing rises by this many times the mean absolute signal,
    fall: float  # and its peak is known once it has fallen by this many
    above_noise: float  # the least height of a swing, in standard deviations of the sensor's noise
    bridge_s: float  # a longer gap in the samples breaks the chain of swings
    slope_samples: int  # a slope is taken over this many


Records = NDArray[Any]

SWING = np.dtype(
    [
        (name, np.float64)
        for name in (
            "time_s",  # of its peak
            "known_s",  # when the finder could first tell
            "is_first",  # 1 for the first since the signal began, or came back after a gap
            "gaps_s",  # the length of such gaps since the last swing
            "peak",
            "height",  # from the trough before it
            "noise",  # the SD of the sensor's noise
            "steepest",  # its steepest rise
            "steepest_fall",
            "pitch_hz",  # the frequency of a sine whose slope changes as fast as the signal's since the last swing
        )
    ]
)

# What the finder carries from one sample to the next.
_STATE = np.dtype(
    [
        (name, np.float64)
        for name in (
            "count",  # samples so far
            "age",  # samples since the signal began, or came back after a long gap
            "lost",  # samples in the present gap
            "skipped",  # samples in long gaps since the last swing
            "origin",  # the first sample of that age, taken off the others so that the filter starts at rest
            "is_first",  # 1 until the first swing of that age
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
            "slope",  # the last slope of the low-passed signal,
            "slope_end",  # the sample at which it ended,
            "slope_age",  # and the age at that sample
            "steepest",  # since the last swing: the greatest slope,
            "steepest_fall",
            "slopes",  # the sum of the squares of the slopes,
            "bends",  # and of their changes
        )
    ]
)


class SwingFinder:
    def __init__(self, rules: SwingRules) -> None:
        self._rules = rules
        self._state = np.zeros(1, _STATE)

    def push(self, samples: Floats) -> Records:
        """A `SWING` for each that these samples complete."""
        found = np.empty(len(samples) // 2 + 1, SWING)  # a rise and a fall each take a sample
        count = _find(np.ascontiguousarray(samples, dtype=np.float64), self._state, self._rules, found)
        return found[:count]


@kernel
def _find(samples: Floats, states: Records, rules: SwingRules, found: Records) -> int:
    """Fill `found` from its start, and return how far. `states` holds one record of `_STATE`, which is updated."""
    s = states[0]
    count = 0
    warp = np.tan(np.pi * rules.low_pass_hz / BODY_HZ)  # a second-order Butterworth low-pass
    scale = 1 / (1 + np.sqrt(2) * warp + warp**2)
    b0 = warp**2 * scale
    a1 = 2 * (warp**2 - 1) * scale
    a2 = (1 - np.sqrt(2) * warp + warp**2) * scale
    delay_s = 1 / (np.sqrt(2) * warp * BODY_HZ)
    mean_gain = 2 * np.pi * rules.high_pass_hz / BODY_HZ
    for sample in samples:
        s.count += 1
        s.lost = s.lost + 1 if np.isnan(sample) else 0
        if s.lost > rules.bridge_s * BODY_HZ or (s.lost and not s.age):
            s.age = 0
            s.skipped += 1
            continue
        if not s.age:
            _start_chain(s, sample)
        s.age += 1
        x = s.x1 if s.lost else sample - s.origin
        y = b0 * (x + 2 * s.x1 + s.x2) - a1 * s.y1 - a2 * s.y2
        s.mean += mean_gain * (y - s.mean)
        band = y - s.mean
        size_gain = 1 / min(s.age, rules.memory_s * BODY_HZ)
        s.size += size_gain * (abs(band) - s.size)
        s.noise += size_gain * (abs(x - 2 * s.x1 + s.x2) / 1.95 - s.noise)  # 1.95 SD is this for white noise
        if s.age == s.slope_age + rules.slope_samples:
            _add_slope(s, y)

        if s.rising:
            s.extreme = max(s.extreme, band)
            if y > s.peak:
                s.peak, s.peak_at, s.before = y, s.count, s.y1
            elif s.count == s.peak_at + 1:
                s.after = y
            if band < s.extreme - rules.fall * s.size and y < s.peak - 0.2 * rules.fall * s.size:
                if s.peak - s.trough > rules.above_noise * s.noise:
                    _end_swing(s, rules, delay_s, found[count])
                    count += 1
                s.rising = 0.0
                s.extreme = band
                s.trough = y
        else:
            s.extreme = min(s.extreme, band)
            s.trough = min(s.trough, y)
            if band > s.extreme + rules.rise * s.size and y > s.trough + 0.5 * rules.rise * s.size + 1e-9 * abs(y):
                s.rising = 1.0
                s.extreme = band
                s.peak, s.peak_at, s.before = y, s.count, s.y1
        s.x2, s.x1 = s.x1, x
        s.y2, s.y1 = s.y1, y
    return count


@kernel
def _start_chain(s: Any, sample: float) -> None:
    s.origin, s.is_first = sample, 1.0
    s.x1 = s.x2 = s.y1 = s.y2 = s.mean = s.size = s.noise = s.rising = s.extreme = s.trough = 0.0
    s.slope = s.slope_end = s.slope_age = s.steepest = s.steepest_fall = s.slopes = s.bends = 0.0


@kernel
def _add_slope(s: Any, y: float) -> None:
    slope = y - s.slope_end
    s.steepest = max(s.steepest, slope)
    s.steepest_fall = max(s.steepest_fall, -slope)
    s.slopes += slope**2
    s.bends += (slope - s.slope) ** 2
    s.slope, s.slope_end, s.slope_age = slope, y, s.age


@kernel
def _end_swing(s: Any, rules: SwingRules, delay_s: float, swing: Any) -> None:
    """Describe the swing whose peak has just been confirmed, and begin the sums of the next."""
    swing.time_s = (s.peak_at - 1 + _vertex(s.before, s.peak, s.after)) / BODY_HZ - delay_s
    swing.known_s = s.count / BODY_HZ
    swing.is_first = s.is_first
    swing.gaps_s = s.skipped / BODY_HZ
    swing.peak = s.peak
    swing.height = s.peak - s.trough
    swing.noise = s.noise
    swing.steepest = s.steepest
    swing.steepest_fall = s.steepest_fall
    swing.pitch_hz = np.sqrt(s.bends / s.slopes) * BODY_HZ / rules.slope_samples / (2 * np.pi)
    s.is_first = s.skipped = s.steepest = s.steepest_fall = s.slopes = s.bends = 0.0


@kernel
def _vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three samples is highest, in samples from the middle one: -0.5 to 0.5."""
    curvature = before - 2 * peak + after
    return min(max((before - after) / (2 * curvature), -0.5), 0.5) if curvature < 0 else 0.0
