"""The experiments. The papers split windows at random, so a window's neighbours are in training: that leaks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from ....pipeline.features import FEATURE_SETS
from ....pipeline.models.methods import METHODS, LabelledRows, fit_member, select_features
from ....pipeline.models.model import Member
from ....pipeline.signals import Flags, Floats
from ....scenarios import Scoring
from ...drives.exports import feature_table
from ...drives.targets import Source
from ...scoring.metrics import Scored, auc
from ...scoring.truth import levels
from ..training.examples import Example
from ..training.tuning import fit_detector, tally_at_threshold, window_votes

FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)  # where ROC curves are sampled


@dataclass(frozen=True, eq=False)
class WindowMetrics:
    """How well single windows were classified."""

    accuracy: float
    recall: float
    precision: float
    auc: float
    roc: Floats  # the true positive rate at each of FALSE_POSITIVE_RATES
    training_s: float = 0.0
    features: int = 0  # how many the model uses

    @classmethod
    def of(cls, drowsy: Flags, votes: Floats) -> "WindowMetrics":
        flagged = votes > 0.5
        hits = np.count_nonzero(flagged & drowsy)
        false_positive_rates, true_positive_rates, _ = roc_curve(drowsy, votes)
        roc = np.interp(FALSE_POSITIVE_RATES, false_positive_rates, true_positive_rates)
        return cls(
            accuracy=float(np.mean(flagged == drowsy)),
            recall=hits / drowsy.sum(),
            precision=hits / max(flagged.sum(), 1),
            auc=auc(votes[drowsy], votes[~drowsy]),
            roc=roc,
        )


def rated_rows(feature_set: str, rules: Scoring, source: Source) -> LabelledRows:
    """One drive's raw features, labelled as the papers do: by straight lines between the driver's own ratings."""
    table, drive = feature_table(feature_set, source)
    kss = levels(np.interp(table.time_s, *drive.reports.T))
    keep = ((kss >= rules.drowsy_kss) | (kss <= rules.alert_kss)) & ~np.isnan(table.values).any(axis=1)
    return LabelledRows(
        names=table.names,
        rows=table.values[keep],
        drowsy=kss[keep] >= rules.drowsy_kss,
        groups=np.full(keep.sum(), source.driver),
    )


def huang_protocol(task: tuple[str, LabelledRows, int]) -> list[WindowMetrics]:
    """The metrics of a method on one driver's own windows, for each of several random splits.

    60% are for training, another 20% for a network's validation, and the rest for the test.
    """
    name, data, repeats = task
    method = METHODS[name]
    found = []
    for repeat in range(repeats):
        order = np.random.default_rng(repeat).permutation(len(data.rows))
        train, test = np.split(order, [round(len(order) * (0.8 if method.is_network else 0.6))])
        started_s = time.perf_counter()
        member = fit_member(method, method.channel_sets[0], _subset(data, train), repeat)
        took_s = time.perf_counter() - started_s
        found.append(replace(WindowMetrics.of(data.drowsy[test], _votes(member, data, test)), training_s=took_s))
    return found


def arefnezhad_protocol(task: tuple[str, LabelledRows]) -> WindowMetrics:
    """The metrics of a method on all drivers pooled: features selected on all windows, an exact SVM fitted on 70%."""
    name, data = task
    train, test = np.split(np.random.default_rng(0).permutation(len(data.rows)), [round(0.7 * len(data.rows))])
    keep = select_features(METHODS[name].selection, replace(data, groups=np.zeros_like(data.groups)), seed=0)
    chosen = replace(data, names=tuple(np.array(data.names)[keep].tolist()), rows=data.rows[:, keep])
    exact = replace(METHODS[name], classifier="svm", selection="all")
    member = fit_member(exact, ("steering",), _subset(chosen, train), seed=0)
    return replace(WindowMetrics.of(data.drowsy[test], _votes(member, data, test)), features=int(keep.sum()))


def unseen_protocol(
    task: tuple[str, Sequence[Example], Sequence[Example], Scoring],
) -> list[tuple[WindowMetrics, Scored]]:
    """For each of the other drivers, the window metrics and the tally of a detector trained on the seen ones."""
    name, seen, others, rules = task
    rule, (member,) = fit_detector(METHODS[name], seen, rules, false_alarms_per_hour=1.0, seed=0)
    step_s = FEATURE_SETS[METHODS[name].feature_set].step_s
    found = []
    for example in others:
        votes = window_votes(member, example)
        drowsy, alert = example.labels()
        counted = (drowsy | alert) & ~np.isnan(votes)
        tally = tally_at_threshold(rule, member.threshold, step_s, example, votes, rules)
        windows = replace(WindowMetrics.of(drowsy[counted], votes[counted]), features=len(member.features))
        found.append((windows, Scored(example.person, tally)))
    return found


def _subset(data: LabelledRows, rows: NDArray[np.int64]) -> LabelledRows:
    """These rows, each as a group of its own, so that a network validates on a random quarter of them."""
    return LabelledRows(names=data.names, rows=data.rows[rows], drowsy=data.drowsy[rows], groups=np.arange(len(rows)))


def _votes(member: Member, data: LabelledRows, rows: NDArray[np.int64]) -> Floats:
    return member.vote(data.rows[rows][:, [data.names.index(name) for name in member.features]])
