"""Streams that follow the heart: by its pulse, or by its beats where there is no PPG."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..beats import BEATS, BeatReader, beats_stand_in
from ..signals import Flags, Floats
from .peaks import HEIGHT, INTERVAL, KNOWN, PULSE, TIME, PeakFinder
from .rhythms import Cycles
from .table import FeatureStream, FeatureTable

HEIGHT_FEATURES = ("pulse_amplitude_", "pulse_height_")  # how the names start of those that beats do not give


class BeatFinder:
    """Gives the beats in `since_beat` as a `PeakFinder` gives pulses. They have no height."""

    def __init__(self) -> None:
        self._reader = BeatReader()

    def push(self, samples: Floats) -> Floats:
        time_s, known_s, interval_s = self._reader.push(samples)
        cycles = np.empty((len(time_s), 4))
        cycles[:, TIME], cycles[:, KNOWN], cycles[:, INTERVAL], cycles[:, HEIGHT] = time_s, known_s, interval_s, np.nan
        return cycles

    def lost_at(self, times_s: Floats) -> Flags:
        """Never: beats are only given where they are known."""
        return np.zeros(len(times_s), dtype=np.bool_)


class HeartStream(FeatureStream):
    """If its first push has `since_beat` and no `ppg`, the beats take the place of the PPG from then on."""

    def __init__(self) -> None:
        super().__init__()
        self._pulses = Cycles(PeakFinder(PULSE))
        self._takes_beats: bool | None = None

    def push(self, signals: Mapping[str, ArrayLike]) -> FeatureTable:
        if self._takes_beats is None:
            self._takes_beats = beats_stand_in(signals)
            if self._takes_beats:
                self._pulses = Cycles(BeatFinder())
        if self._takes_beats:
            signals = {"ppg" if name == BEATS else name: signals[name] for name in signals if name != "ppg"}
        return super().push(signals)
