"""Fit a method's classifiers, and set their alarms by their votes on drivers whom they have not seen."""

from collections.abc import Sequence

import numpy as np

from ....pipeline.beats import BEATS
from ....pipeline.features import FEATURE_SETS
from ....pipeline.models.methods import LabelledRows, Method, fit_member, refit_member
from ....pipeline.models.model import AlarmRule, Member
from ....pipeline.signals import Floats
from ....scenarios import InputError, Scoring
from .examples import BLOCK_S, Example, draw_rows, row_groups
from .thresholds import Voted, tally_at_threshold, tune_alarm

__all__ = ["fit_detector", "tally_at_threshold", "window_votes"]

MIN_ROWS = 10  # of each class
HYSTERESES = (0.03, 0.15)
GIVE_UP_S = 30.0
MANY_PEOPLE = 100  # from this many, half of them are kept for the thresholds
FOLDS = 3  # with fewer, everyone is learnt from, and the thresholds come from cross-fitting


def fit_detector(
    method: Method,
    examples: Sequence[Example],
    rules: Scoring,
    false_alarms_per_hour: float,
    seed: int,
    unseen_thresholds: bool = False,
) -> tuple[AlarmRule, tuple[Member, ...]]:
    """The alarm rule, and a member for each combination of channels that the drives have enough of.

    The rule is the one under which the first member warns in time most often. Each member has its own threshold,
    which without `unseen_thresholds` is set on the very rows that it learnt from.
    """
    stream = FEATURE_SETS[method.feature_set]
    candidates = [
        AlarmRule(smoothing_s=smoothing_s, hysteresis=hysteresis, give_up_s=GIVE_UP_S)
        for smoothing_s in method.smoothings_s
        for hysteresis in HYSTERESES
    ]
    by_beats = [each.by_beats() for each in examples]
    members: list[Member] = []
    insufficient = []
    for channels in method.channel_sets:
        if members and not method.any_channels:  # a paper's model takes beats only from drives without a PPG
            break
        drives = by_beats if BEATS in channels else examples
        learnt, kept = _halves(drives) if unseen_thresholds else (drives, [])
        data = draw_rows(learnt, method.features_of(channels), seed)
        if not _is_enough(data):
            insufficient.append(data)
            continue
        member = fit_member(method, channels, data, seed)
        voted: Voted = [(each, window_votes(member, each)) for each in kept]
        if not any((example.labels()[1] & ~np.isnan(votes)).any() for example, votes in voted):
            voted = _cross_fitted(method, member, learnt, data, seed, FOLDS if unseen_thresholds else 0)
        per_hour = false_alarms_per_hour * method.share_of_false_alarms(channels)
        tuned = [tune_alarm(rule, stream.step_s, voted, rules, per_hour) for rule in candidates]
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


def _halves(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """The drives to learn from, and those of every second person, if there are many, to set thresholds on."""
    people = list(dict.fromkeys(each.person for each in examples))
    kept = set(people[1::2] if len(people) >= MANY_PEOPLE else ())
    return [each for each in examples if each.person not in kept], [each for each in examples if each.person in kept]


def _cross_fitted(
    method: Method, member: Member, examples: Sequence[Example], data: LabelledRows, seed: int, folds: int
) -> Voted:
    """Each row's vote by a classifier like the member's that was fitted without the row's fold.

    The member votes itself where the other folds hold too little to learn from.
    """
    votes = [window_votes(member, each) for each in examples]
    groups = row_groups(examples)
    for fold in range(folds):
        others = data.subset(data.groups % folds != fold)
        if _is_enough(others):
            stand_in = refit_member(method, member, others, seed)
            for example, its_votes, its_groups in zip(examples, votes, groups, strict=True):
                if (in_fold := its_groups % folds == fold).any():
                    its_votes[in_fold] = window_votes(stand_in, example)[in_fold]
    return list(zip(examples, votes, strict=True))


def _is_enough(data: LabelledRows) -> bool:
    return min(data.class_sizes) >= MIN_ROWS and len(np.unique(data.groups)) > 1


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
