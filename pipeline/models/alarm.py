"""From the votes of single windows to an alarm: smoothing, hysteresis, and silence when the signal is gone."""

import numpy as np

from ..signals import Flags, Floats, kernel
from .model import AlarmRule

# The places in an alarm's state: the smoothed vote and threshold, whether it is on, and the time since the last vote.
_VOTE, _THRESHOLD, _ON, _SILENT_S = range(4)


class Alarm:
    def __init__(self, rule: AlarmRule, step_s: float, on_above: float = 0.0) -> None:
        """The alarm comes on when the score passes `on_above`."""
        self._rule = rule
        self._step_s = step_s
        self._levels = on_above, on_above - rule.hysteresis
        self._state = np.zeros(4)
        self._state[_SILENT_S] = np.inf

    def push(self, votes: Floats, thresholds: Floats) -> tuple[Flags, Floats]:
        """The alarm after each vote (NaN: none), and the score: how far the mean vote is above its threshold."""
        rule = self._rule
        return _decide(votes, thresholds, self._state, self._step_s, rule.smoothing_s, *self._levels, rule.give_up_s)


@kernel
def _decide(
    votes: Floats,
    thresholds: Floats,
    state: Floats,
    step_s: float,
    smoothing_s: float,
    on_above: float,
    off_at: float,
    give_up_s: float,
) -> tuple[Flags, Floats]:
    alarm = np.zeros(len(votes), np.bool_)
    score = np.full(len(votes), np.nan)
    weight = step_s / smoothing_s
    for row in range(len(votes)):
        if np.isnan(votes[row]):
            state[_SILENT_S] += step_s
        else:
            if state[_SILENT_S] >= give_up_s:  # start again from "alert"
                state[_VOTE], state[_THRESHOLD] = 0.0, thresholds[row]
            state[_SILENT_S] = 0.0
            # The threshold is smoothed like the vote, so that a change of member moves both together.
            state[_VOTE] += weight * (votes[row] - state[_VOTE])
            state[_THRESHOLD] += weight * (thresholds[row] - state[_THRESHOLD])
        if state[_SILENT_S] < give_up_s:
            score[row] = state[_VOTE] - state[_THRESHOLD]
            alarm[row] = score[row] > (off_at if state[_ON] else on_above)
        state[_ON] = alarm[row]
    return alarm, score
