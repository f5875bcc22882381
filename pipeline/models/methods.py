"""Every way to make a classifier that `train` knows: the shipped ones, and each model of the two papers."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from ..beats import with_beats_for_ppg
from ..features import FEATURE_SETS, FeatureSetName
from ..features.evidence import MEMORIES_S
from ..features.eyes import PLAIN_EYE_FEATURES
from ..signals import Flags, Floats
from . import fitting
from .classifiers import Classifier
from .model import Member, features_by_channel

# The features that Arefnezhad et al. selected.
PAPER_FIVE = (
    "angle_energy",
    "angle_sample_entropy",
    "velocity_zero_crossing_rate",
    "velocity_kurtosis",
    "velocity_sample_entropy",
)
HUANG_GAMMA = 0.01  # of the Gaussian kernel in Huang and Deng's SVM
# Neighbouring windows say nearly the same, so more drivers help and more rows do not.
MAX_ROWS = {"bpnn": 30_000, "cfnn": 30_000, "small-svm": 30_000, "svm": 6000, "knn": 6000}
# Real roads hold more surprises than ours, and a wheel or a lane camera alone has no second channel to doubt them by.
# So each gets only a share of the false alarms that training allows.
SHARES_ALONE: dict[tuple[str, ...], float] = {("steering",): 0.4, ("lane_offset",): 0.2}
# Of the path in the lane, only its spread is known from real drivers. It also needs no baseline, so suits a short trip.
LANE_ALONE = tuple(f"lane_stray_{memory}_level" for memory in MEMORIES_S)


@dataclass(frozen=True)
class Method:
    """A recipe for training."""

    feature_set: FeatureSetName
    classifier: Literal["bpnn", "cfnn", "svm", "small-svm", "knn"]
    pca: bool = False
    selection: str = "all"  # of features: all, five, fuzzy, tuned, or the name of one filter index
    any_channels: bool = False  # a classifier for every combination of channels
    vary_wheel: bool = False  # in size, from stretch to stretch of the generated drives
    decay: float = 0.0  # of a network's weights; the paper has none
    smoothings_s: tuple[float, ...] = (60, 120, 240)  # of the votes; training picks one

    @property
    def is_network(self) -> bool:
        return self.classifier in ("bpnn", "cfnn")

    def features_of(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        """The features that the classifier for these channels is offered."""
        if channels == ("lane_offset",):
            return LANE_ALONE
        names = features_by_channel(self.feature_set)
        return tuple(name for each in channels for name in names[each] if name not in PLAIN_EYE_FEATURES)

    def share_of_false_alarms(self, channels: tuple[str, ...]) -> float:
        """Of the rate that training allows, how much the classifier for these channels may use."""
        return SHARES_ALONE.get(channels, 1.0) if self.any_channels else 1.0

    @property
    def channel_sets(self) -> list[tuple[str, ...]]:
        """The combinations of channels that get a classifier, largest first. One with `ppg` has a twin with beats."""
        channels = tuple(FEATURE_SETS[self.feature_set].names_by_channel)
        sizes = range(len(channels), 0, -1) if self.any_channels else [len(channels)]
        sets = [each for size in sizes for each in combinations(channels, size)]
        return list(dict.fromkeys(twin for each in sets for twin in (each, with_beats_for_ppg(each))))


HUANG = {
    f"pca-{classifier}" if pca else classifier: Method("physio", classifier, pca=pca)
    for pca in (True, False)
    for classifier in ("bpnn", "cfnn", "svm", "knn")
}
AREFNEZHAD = {
    f"steering-{selection}": Method("steering", "small-svm", selection=selection)
    for selection in ("all", "fisher", "t-test", "correlation", "mutual-information", "fuzzy")
} | {"steering": Method("steering-at-speed", "small-svm", selection="tuned", vary_wheel=True)}
METHODS = {
    "physio": Method("physio", "cfnn", pca=True, any_channels=True, decay=0.002),
    "steering": AREFNEZHAD["steering"],
    "fusion": Method("fusion-2", "cfnn", any_channels=True, decay=0.001, smoothings_s=(18, 48)),
    "eyes": Method("eyes", "cfnn", any_channels=True, decay=0.001, smoothings_s=(18, 48)),
    "fusion-eyes": Method("fusion-eyes", "cfnn", any_channels=True, decay=0.001, smoothings_s=(18, 48)),
    **HUANG,
    **AREFNEZHAD,
    "steering-five": Method("steering", "small-svm", selection="five"),
}


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """Rows in random order, without NaN. Every fourth group is the networks' validation set."""

    names: tuple[str, ...]
    rows: Floats
    drowsy: Flags
    groups: NDArray[np.int64]  # for each row, the number of its driver, or of its block of time

    @property
    def class_sizes(self) -> tuple[int, int]:
        """How many rows are drowsy, and how many alert."""
        return int(self.drowsy.sum()), int((~self.drowsy).sum())

    def subset(self, keep: Flags) -> Self:
        return replace(self, rows=self.rows[keep], drowsy=self.drowsy[keep], groups=self.groups[keep])


def select_features(selection: str, data: LabelledRows, seed: int) -> Flags:
    """For each feature, whether this kind of selection keeps it."""
    if selection in ("all", "five"):
        return np.array([selection == "all" or name in PAPER_FIVE for name in data.names])
    from .selection import INDEXES, NeuroFuzzySelector, filter_indexes, scaled, selected

    if selection in INDEXES:
        return selected(scaled(filter_indexes(data.rows, data.drowsy))[:, INDEXES.index(selection)])
    selector = NeuroFuzzySelector(random_state=seed) if selection == "tuned" else NeuroFuzzySelector(iterations=0)
    return np.asarray(selector.fit(data.rows, data.drowsy, data.groups).get_support())


def fit_member(method: Method, channels: tuple[str, ...], data: LabelledRows, seed: int) -> Member:
    """Select features, fit their projection, and fit the classifier on that. The threshold is left at its default."""
    return _fit(method, channels, select_features(method.selection, data, seed), data, seed)


def refit_member(method: Method, member: Member, data: LabelledRows, seed: int) -> Member:
    """A member with the same features, fitted on other rows."""
    return _fit(method, member.channels, np.isin(data.names, member.features), data, seed)


def _fit(method: Method, channels: tuple[str, ...], keep: Flags, data: LabelledRows, seed: int) -> Member:
    used = slice(MAX_ROWS[method.classifier])
    rows = data.rows[used][:, keep]
    drowsy = data.drowsy[used]
    validation = np.unique(data.groups[used], return_inverse=True)[1] % 4 == 1
    training_rows = rows[~validation] if method.is_network else rows
    projection = fitting.fit_pca(training_rows) if method.pca else fitting.fit_scaling(training_rows)
    rows = projection(rows)
    gamma = HUANG_GAMMA if method.feature_set == "physio" else 1 / int(keep.sum())
    classifier: Classifier
    if method.is_network:
        cascade = method.classifier == "cfnn"
        classifier = fitting.fit_network(rows, drowsy, validation, seed, cascade=cascade, decay=method.decay)
    elif method.classifier == "svm":
        classifier = fitting.fit_svm(rows, drowsy, gamma)
    elif method.classifier == "small-svm":
        classifier = fitting.fit_small_svm(rows, drowsy, gamma, seed)
    else:
        classifier = fitting.fit_neighbours(rows, drowsy)
    features = tuple(name for name, kept in zip(data.names, keep, strict=True) if kept)
    return Member(channels=channels, features=features, projection=projection, classifier=classifier)
