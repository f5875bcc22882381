"""Find pulses and breaths as they happen: the swings of a signal, less its second waves, while it can be trusted."""

from typing import NamedTuple

import numpy as np

from ..signals import BODY_HZ, Flags, Floats, kernel
from .quality import ENOUGH_TRUST, IN_DOUBT, TRUSTED_UNTIL, QualityJudge, QualityRules
from .second_waves import SecondWaves
from .swings import Records, SwingFinder, SwingRules


class Rhythm(NamedTuple):
    """How to find the cycles of one signal."""

    swings: SwingRules
    quality: QualityRules
    has_second_waves: bool
    shortest_s: float
    longest_s: float
    outlier_ratio: float  # an interval this many times longer or shorter than the median is a missed or false cycle


PULSE = Rhythm(
    swings=SwingRules(
        low_pass_hz=6.0,
        high_pass_hz=0.5,
        memory_s=2.5,
        rise=1.5,
        fall=0.7,
        above_noise=3.0,
        bridge_s=0.1,
        slope_samples=1,
    ),
    quality=QualityRules(
        shortest_s=0.27,
        longest_s=2.2,
        slow_s=2.2,
        smooth_hz=3.2,
        merit=5.2,
        interval_cost=23.0,
        height_cost=12.0,
        roughness_cost=19.0,
        steepness_gain=7.5,
        most_merit=5.0,
        steady_interval=0.05,
        first_trust_s=30.0,
        most_trust_s=40.0,
    ),
    has_second_waves=True,
    shortest_s=0.27,
    longest_s=2.2,
    outlier_ratio=1.6,
)
BREATH = Rhythm(
    swings=SwingRules(
        low_pass_hz=0.65,
        high_pass_hz=0.08,
        memory_s=15.0,
        rise=1.1,
        fall=0.9,
        above_noise=1.5,
        bridge_s=0.5,
        slope_samples=8,
    ),
    quality=QualityRules(
        shortest_s=1.0,
        longest_s=15.0,
        slow_s=11.5,
        smooth_hz=0.67,
        merit=2.2,
        interval_cost=1.1,
        height_cost=2.0,
        roughness_cost=7.5,
        steepness_gain=2.3,
        most_merit=5.0,
        steady_interval=0.14,
        first_trust_s=14.0,
        most_trust_s=60.0,
    ),
    has_second_waves=False,
    shortest_s=1.0,
    longest_s=20.0,
    outlier_ratio=4.0,
)
RHYTHMS = {"ppg": PULSE, "resp": BREATH}  # by channel

# The columns of a cycle. KNOWN is when the finder could first tell. INTERVAL is NaN for the first of a chain, and for a
# cycle that is in doubt.
TIME, KNOWN, HEIGHT, INTERVAL = range(4)


class PeakFinder:
    def __init__(self, rhythm: Rhythm) -> None:
        self._rhythm = rhythm
        self._swings = SwingFinder(rhythm.swings)
        self._second_waves = SecondWaves()
        self._judge = QualityJudge(rhythm.quality)
        self._last_s = np.full(1, np.nan)  # the time of the previous cycle
        # The verdicts of the last push that had any, after the one that held before.
        self._judged_s = np.zeros(1)
        self._trusted_until_s = np.full(1, rhythm.quality.first_trust_s)

    def push(self, samples: Floats) -> Floats:
        """A row for each cycle that these samples complete. There are none while the signal is lost."""
        swings = self._swings.push(samples)
        if self._rhythm.has_second_waves:
            swings = self._second_waves.without(swings)
        if not len(swings):
            return np.empty((0, 4))
        verdicts = self._judge.push(swings)
        self._judged_s = np.concatenate([self._judged_s[-1:], swings["known_s"]])
        self._trusted_until_s = np.concatenate([self._trusted_until_s[-1:], verdicts[:, TRUSTED_UNTIL]])
        return _cycles(swings, verdicts, self._rhythm.shortest_s, self._rhythm.longest_s, self._last_s)

    def lost_at(self, times_s: Floats) -> Flags:
        """For times within the last push, whether the signal was no pulse or breath then."""
        return times_s >= self._trusted_until_s[self._judged_s.searchsorted(times_s, side="right") - 1]


def lost_in_hindsight(samples: Floats, rhythm: Rhythm) -> Flags:
    """For each sample of a whole signal, whether it is no pulse or breath.

    The finder takes a while to be sure, so each loss is dated back here.
    """
    finder = PeakFinder(rhythm)
    finder.push(samples)
    lost = finder.lost_at(np.arange(len(samples) // BODY_HZ + 1.0))
    for start_s in np.flatnonzero(lost[1:] & ~lost[:-1]) + 1:
        lost[max(start_s - round(ENOUGH_TRUST * rhythm.quality.most_trust_s), 0) : start_s] = True
    return np.repeat(lost, BODY_HZ)[: len(samples)]


@kernel
def _cycles(swings: Records, verdicts: Floats, shortest_s: float, longest_s: float, last_s: Floats) -> Floats:
    """A row for each swing that is trusted, and does not come too soon. `last_s` holds one time, which is updated."""
    found = np.empty((len(swings), 4))
    count = 0
    for index, swing in enumerate(swings):
        interval_s = np.nan if swing.is_first else swing.time_s - last_s[0]
        if verdicts[index, TRUSTED_UNTIL] == 0:
            last_s[0] = np.nan
        elif not interval_s < shortest_s:
            found[count, TIME] = last_s[0] = swing.time_s
            found[count, KNOWN] = swing.known_s
            found[count, HEIGHT] = swing.height
            found[count, INTERVAL] = np.nan if verdicts[index, IN_DOUBT] or interval_s > longest_s else interval_s
            count += 1
    return found[:count]
