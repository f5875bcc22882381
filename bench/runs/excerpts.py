"""The few pieces of a drive's signals that are kept for its timeline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Floats, Signal
from ...scenarios import Scoring
from ..scoring.outcome import EXCERPT_HZ, EYE_EXCERPT_HZ, Outcome
from ..scoring.states import closure_tally
from ..scoring.tally import false_alarm_spans, tally
from ..scoring.truth import GroundTruth

BEFORE_S, AFTER_S = 30, 10  # a detector answers to what came before
MOST_EXCERPTS = 4  # of one drive; each takes 2.6 kB a channel
EYES_BEFORE_S, EYES_AFTER_S = 10, 10  # the camera's channels keep their own rate, which shows a blink
MOST_EYE_EXCERPTS = 9  # each takes 2.4 kB a channel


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


def with_eye_excerpts(outcome: Outcome, eyes: Mapping[str, Signal], rules: Scoring) -> Outcome:
    """Around missed, false and late states, each kind in turn, and then at the moments of the other excerpts."""
    if not eyes:
        return outcome
    closures = closure_tally(outcome, rules) if outcome.namings is not None else None
    kinds = [[time_s for _, time_s in kind] for kind in closures.failure_times_s(rules)] if closures else []
    moments_s = [kind[rank] for rank in range(MOST_EYE_EXCERPTS) for kind in kinds if rank < len(kind)]
    moments_s += (outcome.excerpts_s + BEFORE_S).tolist()
    if outcome.closures_s is not None:  # so that a drive without a failure shows a closure too
        moments_s += outcome.closures_s[np.argsort(-np.diff(outcome.closures_s).ravel())[:1], 0].tolist()
    length_s, starts_s = EYES_BEFORE_S + EYES_AFTER_S, list[float]()
    for moment_s in moments_s:
        if not any(start_s + 6 <= moment_s < start_s + length_s - 4 for start_s in starts_s):
            starts_s.append(float(max(int(min(moment_s - EYES_BEFORE_S, outcome.duration_s - length_s)), 0)))
    kept_s = np.array(list(dict.fromkeys(starts_s))[:MOST_EYE_EXCERPTS])
    pieces = excerpts(list(eyes.values()), kept_s, length_s, EYE_EXCERPT_HZ).astype(np.float16)
    return replace(outcome, eye_excerpts_s=kept_s, eye_excerpts=pieces, eye_channels=list(eyes))


def excerpts(
    signals: Sequence[Signal], starts_s: Floats, length_s: int = BEFORE_S + AFTER_S, rate_hz: int = EXCERPT_HZ
) -> NDArray[np.float32]:
    """By start, then by signal, then by sample. They are NaN beyond the end of a short drive."""
    time_s = starts_s[:, None] + np.arange(length_s * rate_hz) / rate_hz
    found = np.full((len(starts_s), len(signals), time_s.shape[1]), np.nan, np.float32)
    for place, signal in enumerate(signals):
        samples = (time_s * signal.rate_hz + 1e-6).astype(np.int64)
        within = samples < len(signal.values)
        found[:, place][within] = signal.values[samples[within]]
    return found
