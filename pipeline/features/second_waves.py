"""Tell a pulse's beats from its second and third waves, and from the ripples of noise between slow beats.

A wave comes soon after its beat, and is lower. So is every other beat of a fast pulse whose height alternates, but that
one lies midway between its neighbours and moves with both, whereas a wave keeps its delay whatever the rate does.
"""

from typing import Any

import numpy as np

from ..signals import kernel
from .swings import Records

# A swing this long after a beat is a wave if it is under this share of the beat. Straight lines join the points.
WAVE_DELAYS_S = (0.36, 0.41, 0.45, 0.7, 0.8)
WAVE_SHARES = (0.9, 0.63, 0.45, 0.35, 0.0)
ALTERNATING_SHARE = 0.45  # but a low beat that lies midway is a beat from this share on
MIDWAY = 0.12  # its intervals before and after differ by less than this part of their mean
TIMING_S = 0.001  # a peak is not timed better than this
MEMORY_SWINGS = 8  # of the low swings' timing
RIPPLE_SHARE, RIPPLE_NOISE = 0.44, 15.0  # a ripple is under this share of the last beat, and so many SDs of the noise
RIPPLE_REACH_S = 2.0
JOLT_RATIO = 1.1  # a beat counts as at most this many times the two before it, so that a jolt hides no true beat

_STATE = np.dtype(
    [
        (name, np.float64)
        for name in (
            "beat_s",  # the last beat: its time, height and peak
            "height",
            "peak",
            "height_2",  # the heights of the two beats before it
            "height_3",
            "swing_s",  # the last swing: its time,
            "interval_s",  # and its interval
            "delay_s",  # the last low swing that came soon after a beat: how soon,
            "gap_s",  # and the interval before that beat
            "offset_s",  # running means for such swings: how far delay and gap differ,
            "delay_change_s",  # and how far each changes from one to the next
            "gap_change_s",
        )
    ]
)


class SecondWaves:
    def __init__(self) -> None:
        self._state = np.zeros(1, _STATE)

    def without(self, swings: Records) -> Records:
        """Those of the next swings that are beats."""
        return _beats(swings, self._state)


@kernel
def _beats(swings: Records, states: Records) -> Records:
    s = states[0]
    is_beat = np.zeros(len(swings), np.bool_)
    for index, swing in enumerate(swings):
        if swing.is_first or not _is_wave(s, swing):
            is_beat[index] = True
            s.height_3, s.height_2 = s.height_2, s.height
            s.beat_s, s.height, s.peak = swing.time_s, swing.height, swing.peak
        s.swing_s, s.interval_s = swing.time_s, swing.time_s - s.swing_s
    return swings[is_beat]


@kernel
def _is_wave(s: Any, swing: Any) -> bool:
    delay_s = swing.time_s - s.beat_s
    earlier = max(s.height_2, s.height_3)
    share = swing.height / (min(s.height, JOLT_RATIO * earlier) if earlier else s.height)
    is_ripple = delay_s < RIPPLE_REACH_S and share < RIPPLE_SHARE and swing.height < RIPPLE_NOISE * swing.noise
    if delay_s < WAVE_DELAYS_S[1]:  # so soon, the baseline has hardly moved: a wave may rise from a dip below it
        share = min(share, 1 - (s.peak - swing.peak) / s.height)
    limit = _wave_share(delay_s)
    if share < limit and s.swing_s == s.beat_s and _alternates(s, delay_s):
        limit = min(limit, ALTERNATING_SHARE)
    return bool(is_ripple or share < limit)


@kernel
def _wave_share(delay_s: float) -> float:
    """The share of a beat under which a swing this long after it is a wave."""
    share = WAVE_SHARES[0]
    for k in range(1, len(WAVE_SHARES)):
        part = (delay_s - WAVE_DELAYS_S[k - 1]) / (WAVE_DELAYS_S[k] - WAVE_DELAYS_S[k - 1])
        share += min(max(part, 0.0), 1.0) * (WAVE_SHARES[k] - WAVE_SHARES[k - 1])
    return share


@kernel
def _alternates(s: Any, delay_s: float) -> bool:
    """Take in the timing of one more low swing. Returns whether such swings are timed as beats are."""
    gap_s = s.interval_s
    most_s = MIDWAY * (delay_s + gap_s)  # so that one stray swing changes little
    s.offset_s += (min(abs(delay_s - gap_s), most_s) - s.offset_s) / MEMORY_SWINGS
    s.delay_change_s += (min(abs(delay_s - s.delay_s), most_s / 2) - s.delay_change_s) / MEMORY_SWINGS
    s.gap_change_s += (min(abs(gap_s - s.gap_s), most_s / 2) - s.gap_change_s) / MEMORY_SWINGS
    s.delay_s, s.gap_s = delay_s, gap_s
    return bool(s.offset_s < MIDWAY * delay_s and s.gap_change_s < 2 * s.delay_change_s + TIMING_S)
