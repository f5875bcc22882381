"""Detectors that see no signal. Whatever they score, a real detector has not earned."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import Scoring
from .metrics import Metrics, Pool, Scored
from .results import Blind
from .tally import tally
from .truth import GroundTruth

PULSE_S = 1.0
GOLDEN = (np.sqrt(5) - 1) / 2  # the fractional parts of its multiples spread evenly, without chance


def blind_baselines(
    drives: Sequence[GroundTruth], false_alarms_per_hour: float | None, rules: Scoring
) -> dict[str, Blind]:
    if not drives:
        return {}
    lengths_s = [len(truth.alert) for truth in drives]
    after_s = best_fixed_time_s(drives)
    every_s = max(3600 / false_alarms_per_hour, 2 * PULSE_S) if false_alarms_per_hour else None
    return {
        "never": Blind(metrics=metrics_for_alarms(drives, on_from(np.inf, lengths_s), rules)),
        "always": Blind(metrics=metrics_for_alarms(drives, on_from(0.0, lengths_s), rules)),
        "clock": Blind(metrics=metrics_for_alarms(drives, on_from(after_s, lengths_s), rules), after_s=after_s),
        "periodic": Blind(metrics=metrics_for_alarms(drives, pulses(every_s, lengths_s), rules), every_s=every_s),
    }


def metrics_for_alarms(drives: Iterable[GroundTruth], alarms: Iterable[Floats], rules: Scoring) -> Metrics:
    """The metrics that these drives would have, each with these alarms."""
    return Pool([Scored(0, tally(truth, spans, rules)) for truth, spans in zip(drives, alarms, strict=True)]).metrics()


def on_from(start_s: float, lengths_s: Iterable[float]) -> list[Floats]:
    """For drives of these lengths, an alarm from `start_s` to the end."""
    return [np.array([[start_s, end_s]]) if start_s < end_s else np.empty((0, 2)) for end_s in lengths_s]


def pulses(every_s: float | None, lengths_s: Iterable[float], pulse_s: float = PULSE_S) -> list[Floats]:
    """For drives of these lengths, regular alarms. The phases are spread evenly, so none is lucky with the onsets."""
    alarms = []
    for index, end_s in enumerate(lengths_s):
        starts_s = np.arange((index + 0.5) * GOLDEN % 1 * every_s, end_s, every_s) if every_s else np.empty(0)
        alarms.append(np.column_stack([starts_s, starts_s + pulse_s]))
    return alarms


def best_pulses(drives: Sequence[GroundTruth], false_alarms: float, rules: Scoring) -> Floats:
    """Pulses at whole minutes, the same in every drive, that warn of many first episodes for this many false alarms.

    Each is put where it warns in time in the most drives that have had no such warning yet.
    """
    time_s = np.arange(0, max(len(each.alert) for each in drives), 60)
    costs, in_time = np.zeros(len(time_s)), np.zeros((len(drives), len(time_s)), dtype=np.bool_)
    for row, truth in zip(in_time, drives, strict=True):
        alert = truth.alert[::60]
        costs[: len(alert)] += alert
        for first in truth.episodes[:1]:
            from_s = max(first.start_s, rules.warm_up)
            row[(time_s >= from_s) & (time_s < min(first.onset_s + rules.in_time, first.end_s))] = True
    starts_s = []
    while (gains := in_time.sum(axis=0) * (costs <= false_alarms)).any():
        best = gains.argmax()
        starts_s.append(time_s[best])
        false_alarms -= costs[best]
        in_time = in_time[~in_time[:, best]]
    ordered = np.sort(starts_s)
    return np.column_stack([ordered, ordered + PULSE_S])


def best_fixed_time_s(drives: Sequence[GroundTruth]) -> float:
    """The time from which warning gives the best balanced accuracy on these very drives; the latest, among equals."""
    counts = np.zeros((2, max(len(each.alert) for each in drives) + 1))
    for each in drives:
        counts[0, : len(each.drowsy)] += each.drowsy
        counts[1, : len(each.alert)] += each.alert
    later = np.cumsum(counts[:, ::-1], axis=1)
    recall, false_share = later / np.maximum(later[:, -1:], 1)
    return float(counts.shape[1] - 1 - np.argmax(recall - false_share))
