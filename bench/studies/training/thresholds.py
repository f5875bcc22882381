"""Set an alarm for a rate of false alarms, given the votes on some drives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....pipeline.models.alarm import Alarm
from ....pipeline.models.model import AlarmRule
from ....pipeline.signals import Floats
from ....pipeline.stepping import Response
from ....scenarios import Scoring
from ...scoring.tally import Tally, tally
from .examples import Example

BISECTIONS = 11  # of the range of thresholds, from 0 to 1

Voted = Sequence[tuple[Example, Floats]]  # drives, each with a vote for each of its rows


class TunedAlarm(NamedTuple):
    rule: AlarmRule
    threshold: float
    in_time: int  # the episodes of the drives that it warns of in time


def tally_at_threshold(
    rule: AlarmRule, threshold: float, step_s: float, example: Example, votes: Floats, rules: Scoring
) -> Tally:
    """How the drive is scored if these votes raise the alarm at this threshold."""
    alarm, score = Alarm(rule, step_s).push(votes, np.full(len(votes), threshold))
    response = Response(example.time_s, alarm, score)
    return tally(example.truth, response.alarms(len(example.truth.alert)), rules)


def tune_alarm(
    rule: AlarmRule, step_s: float, voted: Voted, rules: Scoring, false_alarms_per_hour: float
) -> TunedAlarm:
    """The rule with the lowest threshold that keeps to this rate of false alarms, found by bisection.

    The rate is over the alert time in which there is a score, so holding off earns no false alarms to spend elsewhere.
    """
    allowed = false_alarms_per_hour * sum(_watched_s(rule, step_s, *each) for each in voted) / 3600
    low, high = 0.0, 1.0
    in_time = 0
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        tallies = [tally_at_threshold(rule, middle, step_s, example, votes, rules) for example, votes in voted]
        if sum(each.false_alarms for each in tallies) > allowed:
            low = middle
        else:
            high = middle
            in_time = sum(episode.in_time for each in tallies for episode in each.episodes)
    return TunedAlarm(rule=rule, threshold=high, in_time=in_time)


def _watched_s(rule: AlarmRule, step_s: float, example: Example, votes: Floats) -> float:
    """The alert time in which these votes give a score."""
    _, score = Alarm(rule, step_s).push(votes, np.zeros(len(votes)))
    _, alert = example.labels()
    return step_s * np.count_nonzero(alert & ~np.isnan(score))
