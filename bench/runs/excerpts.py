"""The few pieces of a drive's signals that are kept for its timeline."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Floats, Signal
from ...scenarios import Scoring
from ..scoring.outcome import EXCERPT_HZ
from ..scoring.tally import false_alarm_spans, tally
from ..scoring.truth import GroundTruth

BEFORE_S, AFTER_S = 30, 10  # a detector answers to what came before
MOST_EXCERPTS = 4  # of one drive; each takes 2.6 kB a channel


def excerpt_starts_s(
    truth: GroundTruth | None, alarms: Floats, faults_s: Sequence[float], rules: Scoring, end_s: float
) -> Floats:
    """Around the moments that matter most: the worst of each kind, then the second worst, and so on."""
    kinds = [alarms[:, 0].tolist(), faults_s]
    timely_s = []
    if truth:
        episodes = sorted(tally(truth, alarms, rules).episodes, key=lambda each: each.latency_s is not None)
        false = false_alarm_spans(truth, alarms, rules)
        longest_first = np.argsort(false[:, 0] - false[:, 1], kind="stable")
        kinds = [[each.onset_s for each in episodes if not each.in_time], false[longest_first, 0].tolist(), faults_s]
        timely_s = [each.onset_s + (each.latency_s or 0) for each in episodes if each.in_time]
    moments_s = [kind[rank] for rank in range(MOST_EXCERPTS) for kind in kinds if rank < len(kind)] + timely_s
    starts_s = (max(min(each - BEFORE_S, end_s - BEFORE_S - AFTER_S), 0) for each in moments_s if each < end_s)
    return np.array(list(dict.fromkeys(starts_s))[:MOST_EXCERPTS], dtype=np.float64)


def excerpts(signals: Sequence[Signal], starts_s: Floats) -> NDArray[np.float32]:
    """By start, then by signal, then by sample. They are NaN beyond the end of a short drive."""
    time_s = starts_s[:, None] + np.arange((BEFORE_S + AFTER_S) * EXCERPT_HZ) / EXCERPT_HZ
    found = np.full((len(starts_s), len(signals), time_s.shape[1]), np.nan, np.float32)
    for place, signal in enumerate(signals):
        samples = (time_s * signal.rate_hz).astype(np.int64)
        within = samples < len(signal.values)
        found[:, place][within] = signal.values[samples[within]]
    return found
