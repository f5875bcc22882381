"""Heartbeats as the channel `since_beat`: each sample is the time since the last beat, and NaN where that is unknown.

A sample's time less its value is the time of a beat. So beats keep their exact times at any rate of sampling.
"""

from collections.abc import Collection

import numpy as np

from .signals import CHANNELS, Flags, Floats

BEATS = "since_beat"
BEATS_HZ = CHANNELS[BEATS].rate_hz
SHORTEST_INTERVAL_S, LONGEST_INTERVAL_S = 0.25, 2.5  # 240 and 24 beats a minute
LAST_BEAT_S = 2.5 / BEATS_HZ  # for so long a beat shows, though the interval after it is unknown


def beats_stand_in(channels: Collection[str]) -> bool:
    """Whether the heart is to be taken from beats, which is where there are some and there is no PPG."""
    return BEATS in channels and "ppg" not in channels


def with_beats_for_ppg(channels: Collection[str]) -> tuple[str, ...]:
    return tuple(BEATS if name == "ppg" else name for name in channels)


def since_beat_s(beats_s: Floats, is_followed: Flags, duration_s: float) -> Floats:
    """The samples for beats at these times. `is_followed` says of each that no beat was missed before the next."""
    time_s = np.arange(round(duration_s * BEATS_HZ)) / BEATS_HZ
    last = np.searchsorted(beats_s, time_s, side="right")
    since_s: Floats = time_s - np.append(np.nan, beats_s)[last]
    since_s[~np.append(False, is_followed)[last] & (since_s > LAST_BEAT_S)] = np.nan
    return since_s


class BeatReader:
    """Reads the beats back from samples, which may come in pieces of any length."""

    def __init__(self) -> None:
        self._count = 0
        self._last_beat_s = self._last_sample_s = -np.inf

    def push(self, samples: Floats) -> tuple[Floats, Floats, Floats]:
        """For each new beat: its time, the end of the sample that showed it, and its interval, or NaN after a gap."""
        known = np.flatnonzero(np.isfinite(samples))
        sample_s = np.append(self._last_sample_s, (self._count + known) / BEATS_HZ)
        beat_s = np.append(self._last_beat_s, sample_s[1:] - samples[known])
        self._count += len(samples)
        self._last_sample_s, self._last_beat_s = sample_s[-1], beat_s[-1]
        # Rounding moves a beat by less than this, and a gap that is shorter can hide none.
        margin_s = SHORTEST_INTERVAL_S / 2
        new = np.flatnonzero(np.diff(beat_s) > margin_s) + 1
        intervals_s = beat_s[new] - beat_s[new - 1]
        is_possible = (intervals_s >= SHORTEST_INTERVAL_S) & (intervals_s <= LONGEST_INTERVAL_S)
        is_whole = is_possible & (sample_s[new] - sample_s[new - 1] < margin_s)
        return beat_s[new], sample_s[new] + 1 / BEATS_HZ, np.where(is_whole, intervals_s, np.nan)
