"""Can a classifier tell two sets of people apart, from half a minute of one signal?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import butter, sosfiltfilt, welch
from scipy.stats import kurtosis, skew

from ....pipeline.signals import CHANNELS, Floats
from ...scoring.metrics import auc, percentiles

WINDOW_S = 30
MOST_WINDOWS = 20  # of one person, so that a long recording does not speak for all
# Above these, a recording tells of its recorder and of how it was exported, not of the person.
TOP_HZ = {"ppg": 8.0, "resp": 2.0, "eda": 1.5, "steering": 4.0}
BANDS, FOLDS, TREES = 10, 8, 100


@dataclass(frozen=True)
class Told:
    """An AUC of 0.5 means that the classifier cannot tell; 1 that it always can."""

    auc: float
    interval: tuple[float, float]


def shapes(channel: str, windows: Floats) -> Floats:
    """For each row: its spectrum, the shape of it and of its slope, how bursty it is and how regular.

    Size counts only where the unit is real: for EDA and steering.
    """
    rate_hz, top_hz = CHANNELS[channel].rate_hz, TOP_HZ[channel]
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
    return np.column_stack([*columns, sd] if channel in ("eda", "steering") else columns)


def tell(first: Sequence[Floats], second: Sequence[Floats]) -> Told | None:
    """Each array is one person's rows. A random forest is scored on people it has not seen; None with too few."""
    from sklearn.ensemble import RandomForestClassifier

    folds = min(FOLDS, len(first), len(second))
    if folds < 2:
        return None
    people = [*first, *second]
    rows, person = np.concatenate(people), np.repeat(np.arange(len(people)), [len(each) for each in people])
    is_first = person < len(first)
    fold = np.where(is_first, person, person - len(first)) % folds
    scores = np.empty(len(rows))
    for held_out in range(folds):
        forest = RandomForestClassifier(TREES, min_samples_leaf=2, class_weight="balanced", random_state=0)
        forest.fit(rows[fold != held_out], is_first[fold != held_out])
        scores[fold == held_out] = forest.predict_proba(rows[fold == held_out])[:, 1]

    by_person = [scores[person == index] for index in range(len(people))]
    sides, rng = (by_person[: len(first)], by_person[len(first) :]), np.random.default_rng(0)
    drawn = [
        auc(*(np.concatenate([side[index] for index in rng.integers(len(side), size=len(side))]) for side in sides))
        for _ in range(500)
    ]
    return Told(auc(scores[is_first], scores[~is_first]), percentiles(np.array(drawn)))
