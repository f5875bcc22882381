"""A classifier two-sample test: how well a random forest separates two sets of people by 30 s of one signal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import butter, sosfiltfilt, welch
from scipy.stats import kurtosis, skew

from ....pipeline.signals import CHANNELS, Floats
from ...scoring.metrics import auc, percentiles

WINDOW_S = 30
MAX_WINDOWS = 20  # of one person, so that a long recording does not speak for all
# Above these frequencies, a recording shows its recorder and how it was exported, not the person.
TOP_HZ = {"ppg": 8.0, "resp": 2.0, "eda": 1.5, "steering": 4.0}
BANDS = 10  # of the spectrum
FOLDS = 8
TREES = 100
RESAMPLES = 500  # of the people, for the AUC's interval


@dataclass(frozen=True)
class Separability:
    """The classifier's AUC, with its 95% interval. At 0.5 the two sets look alike, and at 1 it never confuses them."""

    auc: float
    interval: tuple[float, float]


def waveform_features(channel: str, windows: Floats) -> Floats:
    """A row of features for each window: band powers, moments of the signal and its slope, burstiness and regularity.

    The signal's size is a feature only if the channel has a unit.
    """
    rate_hz = CHANNELS[channel].rate_hz
    top_hz = TOP_HZ[channel]
    x = sosfiltfilt(butter(4, top_hz, fs=rate_hz, output="sos"), windows - windows.mean(axis=1, keepdims=True))
    sd = x.std(axis=1)
    x /= sd[:, None]
    slope = np.diff(x)
    hz, power = welch(x, rate_hz, nperseg=16 * rate_hz)
    edges = np.unique(np.searchsorted(hz, np.geomspace(1 / 16, top_hz, BANDS + 1) - 1e-9))
    swings = np.log(np.ptp(x.reshape(len(x), WINDOW_S // 2, -1), axis=2) + 1e-6)
    share = power[:, 1 : edges[-1]] / power[:, 1 : edges[-1]].sum(axis=1, keepdims=True)
    columns = [
        *np.log(np.add.reduceat(power, edges, axis=1)[:, :-1]).T,
        *(measure(each, axis=1) for each in (x, slope) for measure in (skew, kurtosis)),
        np.log(slope.std(axis=1)),
        np.mean(slope > 0, axis=1),
        np.mean(np.diff(slope > 0), axis=1),
        swings.std(axis=1),
        swings.max(axis=1) - np.median(swings, axis=1),
        hz[1 + share.argmax(axis=1)],
        -(share * np.log(share)).sum(axis=1),
    ]
    if channel == "eda":
        columns += [windows.mean(axis=1), sd / np.maximum(windows.mean(axis=1), 1e-3)]
    if CHANNELS[channel].unit:
        columns.append(sd)
    return np.column_stack(columns)


def separability(first: Sequence[Floats], second: Sequence[Floats]) -> Separability | None:
    """How well the two sets are separated, on people whom the forest has not seen. None if a set has under two.

    Each array holds one person's rows of features.
    """
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    folds = min(FOLDS, len(first), len(second))
    if folds < 2:
        return None
    people = [*first, *second]
    person = np.repeat(np.arange(len(people)), [len(each) for each in people])
    is_first = person < len(first)
    split = PredefinedSplit(np.where(is_first, person, person - len(first)) % folds)
    forest = RandomForestClassifier(TREES, min_samples_leaf=2, class_weight="balanced", random_state=0)
    scores = cross_val_predict(forest, np.concatenate(people), is_first, cv=split, method="predict_proba")[:, 1]
    by_person = [scores[person == index] for index in range(len(people))]
    return Separability(
        auc=auc(scores[is_first], scores[~is_first]),
        interval=_bootstrap_interval(by_person[: len(first)], by_person[len(first) :]),
    )


def _bootstrap_interval(first: Sequence[Floats], second: Sequence[Floats]) -> tuple[float, float]:
    """The 95% interval of the AUC, from resampling the people of each set. Each array holds one person's scores."""
    rng = np.random.default_rng(0)

    def resampled(people: Sequence[Floats]) -> Floats:
        return np.concatenate([people[index] for index in rng.integers(len(people), size=len(people))])

    return percentiles(np.array([auc(resampled(first), resampled(second)) for _ in range(RESAMPLES)]))
