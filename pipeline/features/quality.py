"""Judge whether swings are a pulse or a breath at all, or only what a sensor gives when it is off.

Noise swings too. But a true cycle is smooth, is like one just before it, and mostly rises faster than it falls.
Such a cycle earns seconds of trust, and time uses them up. The signal is lost when none are left.
"""

from typing import Any, NamedTuple

import numpy as np

from ..signals import Floats, kernel
from .swings import Records


class QualityRules(NamedTuple):
    """A cycle's merit is the seconds of trust that it earns for each second that it lasts."""

    shortest_s: float  # a shorter or longer cycle has no merit
    longest_s: float
    slow_s: float  # a longer cycle may be drift, and has merit only if it is steady
    smooth_hz: float  # a cycle of one second is rough above this pitch; a longer one a little sooner
    merit: float  # of a smooth cycle that is just like an earlier one,
    interval_cost: float  # less these times the logarithm of the ratio of their intervals,
    height_cost: float  # and of their heights,
    roughness_cost: float  # and of its pitch to a smooth one's,
    steepness_gain: float  # plus this times that of its steepest rise to its steepest fall
    most_merit: float
    steady_interval: float  # as STEADY_HEIGHT, of intervals
    first_trust_s: float  # with which a signal starts
    most_trust_s: float


PATTERN_CYCLES = 3  # a cycle is compared with this many before it, as a rhythm may repeat in twos or threes
MOST_UNLIKE, MOST_STEEPNESS = 0.4, 0.7  # larger logarithms count as these
# Two cycles in a row within these limits keep time too well to be noise, whatever their shape.
STEADY_MERIT, STEADY_HEIGHT, STEADY_ROUGHNESS = 3.5, 0.15, 0.7
REGULAR_CYCLES, REGULAR_INTERVAL = 3, 0.12  # so do this many whose intervals are like the last, whatever their heights
ENOUGH_TRUST = 0.75  # the share of the most at which a lost signal is back
SPENT_TRUST = 0.6  # once trust has fallen by this share of the most, a cycle without merit is in doubt
FAINT_SHARE = 0.15  # so is any under this share of the usual height,
MEMORY_CYCLES = 8  # which is a running mean over this many steady cycles

# The columns of a verdict. The signal is lost from TRUSTED_UNTIL on, unless a later swing puts that off.
TRUSTED_UNTIL, IN_DOUBT = range(2)

_STATE = np.dtype(
    [
        ("trust_s", np.float64),  # what was left when the last swing was known,
        ("known_s", np.float64),  # and when that was
        ("best_trust_s", np.float64),  # the most so far
        ("is_lost", np.bool_),
        ("was_steady", np.bool_),  # of the last cycle
        ("regular_cycles", np.int64),  # in a row, up to the last
        ("time_s", np.float64),  # of the last swing
        ("intervals_s", np.float64, PATTERN_CYCLES),  # of the last swings, newest first; NaN where there was none
        ("heights", np.float64, PATTERN_CYCLES),
        ("usual_height", np.float64),
    ]
)


class QualityJudge:
    def __init__(self, rules: QualityRules) -> None:
        self._rules = rules
        self._state = np.zeros(1, _STATE)
        self._state["trust_s"] = self._state["best_trust_s"] = rules.first_trust_s
        for name in ("time_s", "intervals_s", "heights"):
            self._state[name] = np.nan

    def push(self, swings: Records) -> Floats:
        """A row with the verdict on each swing."""
        return _judge(swings, self._state, self._rules)


@kernel
def _judge(swings: Records, states: Records, rules: QualityRules) -> Floats:
    s = states[0]
    verdicts = np.empty((len(swings), 2))
    for index, swing in enumerate(swings):
        spent_s = swing.known_s - s.known_s - swing.gaps_s  # a gap says nothing against the sensor,
        if not np.isnan(s.heights[-1]) or spent_s > rules.longest_s:  # nor do the first swings, with few to match
            s.trust_s -= spent_s
        s.known_s = swing.known_s
        if s.trust_s <= 0:
            s.trust_s, s.is_lost, s.usual_height = 0.0, True, 0.0
        interval_s = np.nan if swing.is_first else swing.time_s - s.time_s
        merit = 0.0
        is_faint = swing.height < FAINT_SHARE * s.usual_height
        if rules.shortest_s <= interval_s <= rules.longest_s:
            merit = _merit(s, swing, interval_s, rules)
            s.trust_s = min(s.trust_s + merit * interval_s, rules.most_trust_s)
            if s.was_steady:
                height = min(swing.height, 2 * s.usual_height) if s.usual_height else swing.height  # not a jolt's
                s.usual_height += (height - s.usual_height) / MEMORY_CYCLES
        if s.trust_s >= ENOUGH_TRUST * rules.most_trust_s:
            s.is_lost = False
        verdicts[index, TRUSTED_UNTIL] = 0.0 if s.is_lost else s.known_s + s.trust_s
        s.best_trust_s = max(s.best_trust_s, s.trust_s)
        is_failing = s.best_trust_s - s.trust_s > SPENT_TRUST * rules.most_trust_s
        verdicts[index, IN_DOUBT] = merit < 1 and (is_faint or is_failing)
        s.time_s = swing.time_s
        for k in range(PATTERN_CYCLES - 1, 0, -1):
            s.intervals_s[k], s.heights[k] = s.intervals_s[k - 1], s.heights[k - 1]
        s.intervals_s[0], s.heights[0] = interval_s, swing.height
    return verdicts


@kernel
def _merit(s: Any, swing: Any, interval_s: float, rules: QualityRules) -> float:
    roughness = np.log(max(swing.pitch_hz * np.sqrt(np.sqrt(interval_s)) / rules.smooth_hz, 1.0))
    steepness = np.log(swing.steepest / swing.steepest_fall) if swing.steepest > swing.steepest_fall else 0.0
    cost, is_steady = np.inf, False
    for k in range(PATTERN_CYCLES):
        in_interval, in_height = _unlikeness(interval_s, s.intervals_s[k]), _unlikeness(swing.height, s.heights[k])
        cost = min(cost, rules.interval_cost * in_interval + rules.height_cost * in_height)
        is_steady |= in_interval < rules.steady_interval and in_height < STEADY_HEIGHT and roughness < STEADY_ROUGHNESS
    merit = (
        rules.merit - cost - rules.roughness_cost * roughness + rules.steepness_gain * min(steepness, MOST_STEEPNESS)
    )
    is_regular = _unlikeness(interval_s, s.intervals_s[0]) < REGULAR_INTERVAL and roughness < STEADY_ROUGHNESS
    s.regular_cycles = s.regular_cycles + 1 if is_regular else 0
    least = STEADY_MERIT if (is_steady and s.was_steady) or s.regular_cycles >= REGULAR_CYCLES else 0.0
    s.was_steady = is_steady
    return float(min(merit, rules.most_merit) if merit > least and interval_s <= rules.slow_s else least)


@kernel
def _unlikeness(value: float, earlier: float) -> float:
    """The size of the logarithm of their ratio, up to a limit. It is the limit if `earlier` is NaN."""
    size = abs(np.log(value / earlier))
    return float(size if size < MOST_UNLIKE else MOST_UNLIKE)
