"""One drive's alarms against its ground truth, as counts that add up over drives."""

from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import Scoring
from .spans import in_pieces, joined, overlap, piece_counts, seconds_in
from .truth import Episode, GroundTruth


@dataclass(frozen=True)
class EpisodeResult:
    """How a counted episode was answered. A miss has no latency."""

    onset_s: float
    end_s: float
    latency_s: float | None
    in_time: bool
    departure_s: float | None = None  # the first lane departure from the onset on
    before_departure: bool = False  # there was one, and the warning came before it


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
    knows_departures: bool = False


def tally(truth: GroundTruth, alarms: Floats, rules: Scoring) -> Tally:
    """The counts for one drive. `alarms` has rows of start and end, which are sorted and do not overlap."""
    alarms = truth.while_active(alarms)
    alarms = alarms[alarms[:, 1] > rules.warm_up]  # one that ends within the warm-up costs nothing, so earns nothing
    counted = [episode for episode in truth.episodes if not episode.censored]
    ends_s = np.ascontiguousarray(alarms[:, 1])  # or each search would copy them
    in_alert_time = overlap(alarms, truth.alert_spans)
    on = seconds_in(alarms, len(truth.alert))
    return Tally(
        episodes=tuple(_episode_result(truth, episode, alarms[:, 0], ends_s, rules) for episode in counted),
        censored=len(truth.episodes) - len(counted),
        false_alarms=int(piece_counts(joined(in_alert_time, rules.alarm_gap), rules.false_alarm_span).sum()),
        alert_s=int(np.count_nonzero(truth.alert)),
        alert_alarm_s=float(np.diff(in_alert_time).sum()),
        false_positive_s=int(np.count_nonzero(on & truth.alert)),
        true_positive_s=int(np.count_nonzero(on & truth.drowsy)),
        drowsy_s=int(np.count_nonzero(truth.drowsy)),
        knows_departures=truth.knows_departures,
    )


def false_alarm_spans(truth: GroundTruth, alarms: Floats, rules: Scoring) -> Floats:
    """A row of start and end for each false alarm that `tally` counts. A long stretch is cut into several."""
    return in_pieces(joined(overlap(alarms, truth.alert_spans), rules.alarm_gap), rules.false_alarm_span)


def _episode_result(
    truth: GroundTruth, episode: Episode, starts_s: Floats, ends_s: Floats, rules: Scoring
) -> EpisodeResult:
    """When the first of the alarms with these starts and ends warned of the episode."""
    first = np.searchsorted(ends_s, episode.earliest_s, side="right")
    latency_s, before_departure = None, False
    if first < len(starts_s) and starts_s[first] < episode.end_s:
        warned_s = max(float(starts_s[first]), episode.earliest_s)
        latency_s = round(truth.active_s(episode.onset_s, warned_s), 9)
        before_departure = episode.departure_s is not None and warned_s < episode.departure_s
    return EpisodeResult(
        onset_s=episode.onset_s,
        end_s=episode.end_s,
        latency_s=latency_s,
        in_time=latency_s is not None and latency_s <= rules.in_time,
        departure_s=episode.departure_s,
        before_departure=before_departure,
    )
