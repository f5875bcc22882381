"""What the true KSS asks of a detector: the episodes to warn of, and the time in which to keep quiet."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from .spans import joined, spans_of

UNSCORED = 0  # the level of a second that lacks a truth or a signal


def levels(kss: Floats) -> NDArray[np.int8]:
    """The KSS rounded half up, and UNSCORED where it is NaN."""
    rounded = np.floor(kss + (0.5 + 1e-9))  # or a line that passes through 7.5 could miss it by a rounding error
    return np.where(np.isnan(kss), UNSCORED, rounded).astype(np.int8)


@dataclass(frozen=True)
class Episode:
    start_s: float
    onset_s: float
    end_s: float
    censored: bool  # scoring stops too soon after the onset to say whether a warning would have come in time


@dataclass(frozen=True, eq=False)
class GroundTruth:
    episodes: tuple[Episode, ...]
    drowsy: Flags  # each second after warm-up
    alert: Flags  # each second of alert time
    alert_spans: Floats
    scored_spans: Floats  # the time that has both a truth and a signal, with the warm-up


def ground_truth(kss: NDArray[np.int8], duration_s: float, rules: Scoring) -> GroundTruth:
    """`kss` has a level for each second. Unscored time is neither alert nor drowsy, and no episode runs across it."""
    scored, after_warm_up = kss != UNSCORED, np.arange(len(kss)) >= rules.warm_up
    drowsy = (kss >= rules.drowsy_kss) & after_warm_up
    alert = (kss <= rules.alert_kss) & after_warm_up & scored
    scored_spans = spans_of(scored)
    episodes = []
    for first, last in scored_spans.astype(np.int64).tolist():
        scored_until_s = duration_s if last == len(kss) else last
        for start, end in _drowsy_stretches(kss, first, last, rules):
            alert[start : int(np.ceil(end + rules.recovery))] = False
            if drowsy[start:end].any():
                onset_s = float(start + drowsy[start:end].argmax())
                censored = scored_until_s - onset_s < rules.in_time
                episodes.append(Episode(start_s=float(start), onset_s=onset_s, end_s=float(end), censored=censored))
    return GroundTruth(
        episodes=tuple(episodes), drowsy=drowsy, alert=alert, alert_spans=spans_of(alert), scored_spans=scored_spans
    )


def _drowsy_stretches(kss: NDArray[np.int8], first: int, last: int, rules: Scoring) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch from `first` to `last` that is not alert and holds a drowsy second."""
    not_alert = first + joined(spans_of(kss[first:last] > rules.alert_kss), rules.episode_gap)
    for start, end in not_alert.astype(np.int64).tolist():
        if kss[start:end].max() >= rules.drowsy_kss:
            yield start, end
