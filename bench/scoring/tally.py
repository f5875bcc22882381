"""One drive's alarms against its demands, as counts that add up over drives."""

from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import Scoring
from .spans import joined, overlap, seconds_in
from .truth import Episode, GroundTruth


@dataclass(frozen=True)
class EpisodeResult:
    """How a counted episode was answered. A miss has no latency."""

    onset_s: float
    end_s: float
    latency_s: float | None
    in_time: bool


@dataclass(frozen=True)
class Tally:
    episodes: tuple[EpisodeResult, ...]
    censored: int
    false_alarms: int
    alert_s: int
    alert_alarm_s: float  # by the alarms' exact times; the next two count whole seconds
    false_positive_s: int
    true_positive_s: int
    drowsy_s: int


def tally(truth: GroundTruth, alarms: Floats, rules: Scoring) -> Tally:
    """`alarms` are sorted and do not overlap."""
    needless = overlap(alarms, truth.alert_spans)
    lengths_s = np.diff(joined(needless, rules.alarm_gap)).round(9)
    on = seconds_in(alarms, len(truth.alert))
    return Tally(
        episodes=tuple(_answer(episode, alarms, rules) for episode in truth.episodes if not episode.censored),
        censored=sum(episode.censored for episode in truth.episodes),
        false_alarms=int(np.maximum(np.ceil(lengths_s / rules.false_alarm_span), 1).sum()),
        alert_s=int(np.count_nonzero(truth.alert)),
        alert_alarm_s=float(np.diff(needless).sum()),
        false_positive_s=int(np.count_nonzero(on & truth.alert)),
        true_positive_s=int(np.count_nonzero(on & truth.drowsy)),
        drowsy_s=int(np.count_nonzero(truth.drowsy)),
    )


def _answer(episode: Episode, alarms: Floats, rules: Scoring) -> EpisodeResult:
    from_s = max(episode.start_s, episode.onset_s - rules.early)
    first = np.searchsorted(alarms[:, 1], from_s, side="right")
    if first == len(alarms) or alarms[first, 0] >= episode.end_s:
        return EpisodeResult(episode.onset_s, episode.end_s, None, False)
    latency_s = round(max(float(alarms[first, 0]), from_s) - episode.onset_s, 9)
    return EpisodeResult(episode.onset_s, episode.end_s, latency_s, latency_s <= rules.in_time)
