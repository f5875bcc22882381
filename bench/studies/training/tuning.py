"""Fit a method's classifiers, and set its alarm for a rate of false alarms on the same training drives."""

from collections.abc import Sequence

import numpy as np

from ....pipeline.features import FEATURE_SETS
from ....pipeline.models.alarm import Alarm
from ....pipeline.models.methods import Method, fit_member
from ....pipeline.models.model import AlarmRule, Member
from ....pipeline.signals import Floats
from ....pipeline.stepping import Response
from ....scenarios import InputError, Scoring
from ...scoring.tally import Tally, tally
from .examples import Example, labelled

MIN_ROWS = 10  # of each class
HYSTERESES = (0.03, 0.15)
GIVE_UP_S = 30.0
_HALVINGS = 11


def fit_detector(
    method: Method, examples: Sequence[Example], rules: Scoring, false_alarms_per_hour: float, seed: int
) -> tuple[AlarmRule, tuple[Member, ...]]:
    """Combinations of channels that the drives lack get no member. The first member decides the alarm rule."""
    stream = FEATURE_SETS[method.feature_set]
    choices = [
        AlarmRule(smoothing_s=smoothing_s, hysteresis=hysteresis, give_up_s=GIVE_UP_S)
        for smoothing_s in method.smoothings_s
        for hysteresis in HYSTERESES
    ]
    members, most = [], (0, 0)
    for channels in method.channel_sets:
        data = labelled(examples, tuple(name for each in channels for name in stream.names_by_channel[each]), seed)
        counts = int(data.drowsy.sum()), int((~data.drowsy).sum())
        most = max(most, counts, key=sum)
        if min(counts) < MIN_ROWS or data.groups.max() < 1:
            continue
        member = fit_member(method, channels, data, seed)
        votes = [votes_of(member, each) for each in examples]
        tuned = [(*_tune(rule, stream.step_s, examples, votes, rules, false_alarms_per_hour), rule) for rule in choices]
        _, threshold, rule = max(tuned, key=lambda each: each[0])
        choices = [rule]
        members.append(member.model_copy(update={"threshold": threshold}))
    if not members:
        raise InputError(
            f"training needs both classes, and has {most[0]} drowsy windows (KSS {rules.drowsy_kss} or more) and "
            f"{most[1]} alert ones (KSS {rules.alert_kss} or less) with {', '.join(method.channel_sets[0])}, "
            f"after the first {rules.warm_up:g} s"
        )
    return choices[0], tuple(members)


def votes_of(member: Member, example: Example) -> Floats:
    rows, votes = example.rows(member.features), np.full(len(example.time_s), np.nan)
    whole = ~np.isnan(rows).any(axis=1)
    votes[whole] = member.vote(rows[whole])
    return votes


def tally_of(
    rule: AlarmRule, threshold: float, step_s: float, example: Example, votes: Floats, rules: Scoring
) -> Tally:
    response = Response(example.time_s, *Alarm(rule, step_s).push(votes, np.full(len(votes), threshold)))
    return tally(example.truth, response.alarms(len(example.truth.alert)), rules)


def _tune(
    rule: AlarmRule, step_s: float, examples: Sequence[Example], votes: Sequence[Floats], rules: Scoring, most: float
) -> tuple[int, float]:
    """The timely warnings at the lowest threshold that keeps to `most` false alarms an hour, and that threshold."""
    low, high, in_time = 0.0, 1.0, 0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        tallies = [tally_of(rule, middle, step_s, *each, rules) for each in zip(examples, votes, strict=True)]
        if sum(each.false_alarms for each in tallies) * 3600 > most * sum(each.alert_s for each in tallies):
            low = middle
        else:
            high, in_time = middle, sum(answer.in_time for each in tallies for answer in each.episodes)
    return in_time, high
