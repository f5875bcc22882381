"""Evidence gathered over minutes: weighted running means of a measure, as levels and as changes."""

import numpy as np

from ..signals import Floats, kernel

MEMORIES_S = {"brief": 30.0, "short": 120.0, "long": 600.0}
BASELINE_S = 600.0  # a measure's usual size is its mean over this much driving that counts, from the start
SETTLE_S = 60.0  # there is no feature before this much,
STALE_S = 60.0  # nor after this long in which none counted
LARGEST_RATIO = 4.0  # one step counts as at most this many times the usual size, so that it raises no alarm alone
DOUBT_S = 12.0  # every mean takes in this much of the usual size, so that little evidence shows little change

_MEMORIES_S = np.array(list(MEMORIES_S.values()))


class Evidence:
    """Follows some measures, which are all positive, from step to step."""

    def __init__(self, measures: int, step_s: float) -> None:
        self._step_s = step_s
        self._baselines = np.zeros((measures, 3))
        self._sums = np.zeros((measures, len(MEMORIES_S), 2))

    def push(self, measures: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """By step, measure and memory: the mean, and the logarithm of its ratio to the usual size.

        A step counts by its weight, from 0 to 1, and not at all where its measure is NaN.
        """
        return _gather(measures, weights, self._step_s, self._baselines, self._sums)


@kernel
def _gather(measures: Floats, weights: Floats, step_s: float, baselines: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """`sums` carries, by measure and memory, the fading sums of the weighted values and of the weights."""
    levels = np.full((len(measures), measures.shape[1], len(_MEMORIES_S)), np.nan)
    changes = levels.copy()
    kept = np.exp(-step_s / _MEMORIES_S)
    for k in range(measures.shape[1]):
        usual, counted_s, idle_s = baselines[k]
        for row in range(len(measures)):
            value, weight_s = measures[row, k], weights[row, k] * step_s
            if value > 0 and weight_s > 0:
                value = min(value, LARGEST_RATIO * usual) if counted_s >= SETTLE_S else value
                counted_s += weight_s
                if counted_s <= BASELINE_S:
                    usual += (value - usual) * weight_s / counted_s
                idle_s = 0.0
            else:
                value = weight_s = 0.0
                idle_s += step_s
            for memory in range(len(kept)):
                total = sums[k, memory, 0] = sums[k, memory, 0] * kept[memory] + weight_s * value
                total_s = sums[k, memory, 1] = sums[k, memory, 1] * kept[memory] + weight_s
                if counted_s >= SETTLE_S and idle_s < STALE_S:
                    levels[row, k, memory] = (total + DOUBT_S * usual) / (total_s + DOUBT_S)
                    changes[row, k, memory] = np.log(levels[row, k, memory] / usual)
        baselines[k] = usual, counted_s, idle_s
    return levels, changes
