"""What the true KSS asks of a detector: the episodes to warn of, and the time in which to keep quiet."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Flags, Floats
from ...scenarios import Scoring
from .spans import joined, spans_of


def levels(kss: Floats) -> NDArray[np.int8]:
    """Rounded half up. The nudge keeps a line that passes through 7.5 from missing it by a rounding error."""
    return np.floor(kss + (0.5 + 1e-9)).astype(np.int8)


@dataclass(frozen=True)
class Episode:
    start_s: float
    onset_s: float
    end_s: float
    censored: bool


@dataclass(frozen=True, eq=False)
class GroundTruth:
    episodes: tuple[Episode, ...]
    drowsy: Flags  # each second after warm-up
    alert: Flags  # each second of alert time
    alert_spans: Floats


def ground_truth(kss: NDArray[np.int8], duration_s: float, rules: Scoring) -> GroundTruth:
    time_s = np.arange(len(kss))
    warm, drowsy = time_s >= rules.warm_up, kss >= rules.drowsy_kss
    alert = (kss <= rules.alert_kss) & warm
    episodes = []
    for start, end in joined(spans_of(kss > rules.alert_kss), rules.episode_gap).astype(np.int64).tolist():
        if drowsy[start:end].any():
            alert[start : int(np.ceil(end + rules.recovery))] = False
            if len(counted := np.flatnonzero(drowsy[start:end] & warm[start:end])):
                onset_s = float(start + counted[0])
                episodes.append(Episode(float(start), onset_s, float(end), duration_s - onset_s < rules.in_time))
    return GroundTruth(tuple(episodes), drowsy & warm, alert, spans_of(alert))
