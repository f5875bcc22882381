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

FALSE_SHARES = np.linspace(0, 1, 101)  # where ROC curves are sampled


@dataclass(frozen=True, eq=False)
class Windows:
    """How well single windows were classified."""

    accuracy: float
    recall: float
    precision: float
    auc: float
    roc: Floats
    training_s: float = 0.0
    features: int = 0

    @classmethod
    def of(cls, drowsy: Flags, votes: Floats) -> "Windows":
        said = votes > 0.5
        hits = np.count_nonzero(said & drowsy)
        roc = np.interp(FALSE_SHARES, *roc_curve(drowsy, votes)[:2])
        return cls(
            float(np.mean(said == drowsy)),
            hits / drowsy.sum(),
            hits / max(said.sum(), 1),
            auc(votes[drowsy], votes[~drowsy]),
            roc,
        )


def rated_rows(feature_set: str, rules: Scoring, source: Source) -> LabelledRows:
    """One drive's raw features, labelled as the papers do: by straight lines between the driver's own ratings."""
    table, drive = feature_table(feature_set, source)
    kss = levels(np.interp(table.time_s, *drive.reports.T))
    keep = ((kss >= rules.drowsy_kss) | (kss <= rules.alert_kss)) & ~np.isnan(table.values).any(axis=1)
    return LabelledRows(
        table.names, table.values[keep], kss[keep] >= rules.drowsy_kss, np.full(keep.sum(), source.driver)
    )


def huang_protocol(task: tuple[str, LabelledRows, int]) -> list[Windows]:
    """One driver's own model, again and again: 60% to train, and for a network 20% to validate; the rest to test."""
    name, data, repeats = task
    method, found = METHODS[name], []
    for repeat in range(repeats):
        order = np.random.default_rng(repeat).permutation(len(data.rows))
        train, test = np.split(order, [round(len(order) * (0.8 if method.is_network else 0.6))])
        started_s = time.perf_counter()
        member = fit_member(method, method.channel_sets[0], _part(data, train), repeat)
        took_s = time.perf_counter() - started_s
        found.append(replace(Windows.of(data.drowsy[test], _votes(member, data, test)), training_s=took_s))
    return found


def arefnezhad_protocol(task: tuple[str, LabelledRows]) -> Windows:
    """All drivers pooled, features selected on all windows, and the exact SVM on a random 70% of them."""
    name, data = task
    train, test = np.split(np.random.default_rng(0).permutation(len(data.rows)), [round(0.7 * len(data.rows))])
    keep = select_features(METHODS[name].selection, replace(data, groups=np.zeros_like(data.groups)), 0)
    chosen = replace(data, names=tuple(np.array(data.names)[keep].tolist()), rows=data.rows[:, keep])
    exact = replace(METHODS[name], classifier="svm", selection="all")
    member = fit_member(exact, ("steering",), _part(chosen, train), 0)
    return replace(Windows.of(data.drowsy[test], _votes(member, data, test)), features=int(keep.sum()))


def unseen(task: tuple[str, Sequence[Example], Sequence[Example], Scoring]) -> list[tuple[Windows, Scored]]:
    """The detector that `train` makes from some drivers, on each of the others."""
    name, seen, others, rules = task
    rule, (member,) = fit_detector(METHODS[name], seen, rules, 1.0, 0)
    found = []
    for example in others:
        votes, (drowsy, alert) = window_votes(member, example), example.labels()
        counted = (drowsy | alert) & ~np.isnan(votes)
        tally = tally_at_threshold(
            rule, member.threshold, FEATURE_SETS[METHODS[name].feature_set].step_s, example, votes, rules
        )
        windows = replace(Windows.of(drowsy[counted], votes[counted]), features=len(member.features))
        found.append((windows, Scored(example.person, tally)))
    return found


def _part(data: LabelledRows, rows: NDArray[np.int64]) -> LabelledRows:
    return LabelledRows(data.names, data.rows[rows], data.drowsy[rows], np.arange(len(rows)))


def _votes(member: Member, data: LabelledRows, rows: NDArray[np.int64]) -> Floats:
    return member.vote(data.rows[rows][:, [data.names.index(name) for name in member.features]])
