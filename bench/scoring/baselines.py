"""Detectors that see no signal. Whatever they score, a real detector has not earned."""

from collections.abc import Callable, Sequence

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import Scoring
from .metrics import Metrics, Pool, Scored
from .results import Blind
from .tally import tally
from .truth import GroundTruth

PULSE_S = 1.0
_GOLDEN = (np.sqrt(5) - 1) / 2


def blind_baselines(
    drives: Sequence[GroundTruth], false_alarms_per_hour: float | None, rules: Scoring
) -> dict[str, Blind]:
    if not drives:
        return {}
    after_s = best_fixed_time_s(drives)
    every_s = max(3600 / false_alarms_per_hour, 2 * PULSE_S) if false_alarms_per_hour else None

    def scored(alarms: Callable[[int, int], Floats]) -> Metrics:
        tallies = [tally(truth, alarms(index, len(truth.alert)), rules) for index, truth in enumerate(drives)]
        return Pool([Scored(0, each) for each in tallies]).metrics()

    def start_at(start_s: float) -> Metrics:
        return scored(lambda _, end_s: np.array([[start_s, end_s]] if start_s < end_s else []).reshape(-1, 2))

    def pulses(index: int, end_s: int) -> Floats:
        # Each drive has another phase, spread evenly, so that none is lucky with the onsets.
        starts_s = np.arange((index + 0.5) * _GOLDEN % 1 * every_s, end_s, every_s) if every_s else np.empty(0)
        return np.column_stack([starts_s, starts_s + PULSE_S])

    return {
        "never": Blind(metrics=start_at(np.inf)),
        "always": Blind(metrics=start_at(0.0)),
        "clock": Blind(metrics=start_at(after_s), after_s=after_s),
        "periodic": Blind(metrics=scored(pulses), every_s=every_s),
    }


def best_fixed_time_s(drives: Sequence[GroundTruth]) -> float:
    """The time from which warning gives the best balanced accuracy on these very drives; the latest, among equals."""
    counts = np.zeros((2, max(len(each.alert) for each in drives) + 1))
    for each in drives:
        counts[0, : len(each.drowsy)] += each.drowsy
        counts[1, : len(each.alert)] += each.alert
    later = np.cumsum(counts[:, ::-1], axis=1)
    recall, false_share = later / np.maximum(later[:, -1:], 1)
    return float(counts.shape[1] - 1 - np.argmax(recall - false_share))
