"""Fit a method's classifiers, and set its alarm for a rate of false alarms on the same training drives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....pipeline.features import FEATURE_SETS
from ....pipeline.models.alarm import Alarm
from ....pipeline.models.methods import LabelledRows, Method, fit_member
from ....pipeline.models.model import AlarmRule, Member
from ....pipeline.signals import Floats
from ....pipeline.stepping import Response
from ....scenarios import InputError, Scoring
from ...scoring.tally import Tally, tally
from .examples import BLOCK_S, Example, draw_rows

MIN_ROWS = 10  # of each class
HYSTERESES = (0.03, 0.15)
GIVE_UP_S = 30.0
BISECTIONS = 11  # of the range of thresholds, from 0 to 1


class TunedAlarm(NamedTuple):
    rule: AlarmRule
    threshold: float
    in_time: int  # the episodes of the training drives that it warns of in time


def fit_detector(
    method: Method, examples: Sequence[Example], rules: Scoring, false_alarms_per_hour: float, seed: int
) -> tuple[AlarmRule, tuple[Member, ...]]:
    """The alarm rule, and a member for each combination of channels that the drives have enough of.

    The rule is the one under which the first member warns in time most often. Each member has its own threshold.
    """
    stream = FEATURE_SETS[method.feature_set]
    candidates = [
        AlarmRule(smoothing_s=smoothing_s, hysteresis=hysteresis, give_up_s=GIVE_UP_S)
        for smoothing_s in method.smoothings_s
        for hysteresis in HYSTERESES
    ]
    members, insufficient = [], []
    for channels in method.channel_sets:
        data = draw_rows(examples, tuple(name for each in channels for name in stream.names_by_channel[each]), seed)
        if min(data.class_sizes) < MIN_ROWS or data.groups.max() < 1:
            insufficient.append(data)
            continue
        member = fit_member(method, channels, data, seed)
        votes = [window_votes(member, each) for each in examples]
        tuned = [_tune(rule, stream.step_s, examples, votes, rules, false_alarms_per_hour) for rule in candidates]
        best = max(tuned, key=lambda each: each.in_time)
        candidates = [best.rule]
        members.append(member.model_copy(update={"threshold": best.threshold}))
    if not members:
        raise InputError(_what_is_lacking(max(insufficient, key=lambda data: len(data.rows)), method, rules))
    return candidates[0], tuple(members)


def window_votes(member: Member, example: Example) -> Floats:
    """The member's vote on each row of the drive; NaN where one of its features is missing."""
    rows = example.rows(member.features)
    complete = ~np.isnan(rows).any(axis=1)
    votes = np.full(len(rows), np.nan)
    votes[complete] = member.vote(rows[complete])
    return votes


def tally_at_threshold(
    rule: AlarmRule, threshold: float, step_s: float, example: Example, votes: Floats, rules: Scoring
) -> Tally:
    """How the drive is scored if these votes raise the alarm at this threshold."""
    alarm, score = Alarm(rule, step_s).push(votes, np.full(len(votes), threshold))
    response = Response(example.time_s, alarm, score)
    return tally(example.truth, response.alarms(len(example.truth.alert)), rules)


def _tune(
    rule: AlarmRule,
    step_s: float,
    examples: Sequence[Example],
    votes: Sequence[Floats],
    rules: Scoring,
    false_alarms_per_hour: float,
) -> TunedAlarm:
    """The rule with the lowest threshold that keeps to this rate of false alarms, found by bisection."""
    low, high = 0.0, 1.0
    in_time = 0
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        tallies = [
            tally_at_threshold(rule, middle, step_s, example, its_votes, rules)
            for example, its_votes in zip(examples, votes, strict=True)
        ]
        false_alarms = sum(each.false_alarms for each in tallies)
        alert_s = sum(each.alert_s for each in tallies)
        if false_alarms * 3600 > false_alarms_per_hour * alert_s:
            low = middle
        else:
            high = middle
            in_time = sum(episode.in_time for each in tallies for episode in each.episodes)
    return TunedAlarm(rule=rule, threshold=high, in_time=in_time)


def _what_is_lacking(data: LabelledRows, method: Method, rules: Scoring) -> str:
    drowsy, alert = data.class_sizes
    if min(drowsy, alert) >= MIN_ROWS:
        return (
            f"training needs usable windows from two drivers, or from two blocks of {BLOCK_S} s of a lone one, "
            f"after the first {rules.warm_up:g} s; all {drowsy + alert} are from one"
        )
    return (
        f"training needs both classes, and has {drowsy} drowsy windows (KSS {rules.drowsy_kss} or more) and "
        f"{alert} alert ones (KSS {rules.alert_kss} or less) with {', '.join(method.channel_sets[0])}, "
        f"after the first {rules.warm_up:g} s; it needs {MIN_ROWS} of each"
    )
