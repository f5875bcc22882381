"""How well boosted trees tell drowsy from alert in one minute of one channel, on people whom they have not seen."""

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier

LAGS_S = (0.07, 0.13, 0.25, 0.4, 0.6, 1, 1.5, 2.5, 4, 8, 20)  # beside those of one and two samples
FOLDS = 4
TINY = 1e-12


def describe(minutes, rate_hz):
    """For each row of samples: its level, its spread, and the size and shape of its first and second differences.

    Sizes are logarithms, so that centring on a person leaves a relative change. Trees cannot divide, so they also get
    the ratios between lags.
    """
    level = minutes.mean(axis=1)
    around = (minutes - level[:, None]).astype(np.float32)
    columns = [level, np.log(np.abs(level) + TINY), *_shape(around[:, ::2])]
    columns += list(np.percentile(around[:, ::8], [5, 25, 50, 75, 95], axis=1))
    sizes = []
    for lag in (1, 2, *(round(lag_s * rate_hz) for lag_s in LAGS_S)):
        stride = max(each for each in (1, 2, 3, 4, 5, 8, 15, 16) if lag % each == 0 and each <= max(lag / 4, 1))
        values, apart = around[:, ::stride], lag // stride
        first = values[:, apart:] - values[:, :-apart]
        shapes = _shape(first), _shape(first[:, apart:] - first[:, :-apart])
        sizes.append([shape[0] for shape in shapes])
        columns += [*shapes[0], *shapes[1], shapes[1][0] - shapes[0][0]]
    columns += list(np.diff(sizes, axis=0).reshape(-1, len(minutes)))
    return np.column_stack(columns)


def _shape(rows):
    """The size of each row, how peaked and how skewed it is, and how much of it lies at or near zero."""
    size, squares = np.abs(rows), rows * rows
    mean, rms = size.mean(axis=1) + TINY, np.sqrt(squares.mean(axis=1)).astype(np.float64) + TINY
    return [
        np.log(mean),
        np.log(rms / mean),
        np.log(size.max(axis=1) / mean + TINY),
        np.einsum("ij,ij->i", squares, rows) / rows.shape[1] / rms**3,
        np.count_nonzero(size < mean[:, None] / 4, axis=1) / rows.shape[1],
    ]


def auc(scores):
    """For each person, the chance that a drowsy minute scores above an alert one. Axes: person, state, minute."""
    people, _, minutes = scores.shape
    ranks = rankdata(scores.reshape(people, -1), axis=1)[:, minutes:]
    return (ranks.mean(axis=1) - (minutes + 1) / 2) / minutes


def centred(features):
    """Less each person's own mean. Axes: person, state (alert, then drowsy), minute, feature."""
    return features - features.mean(axis=(1, 2), keepdims=True)


def unseen_aucs(features, model, folds):
    """Each person's AUC under a model that was fitted on the people of the other folds."""
    drowsy = np.broadcast_to([[False], [True]], features.shape[:3])
    scores, fold_of = np.empty(drowsy.shape), np.arange(len(features)) % folds
    for fold in range(folds):
        held = fold_of == fold
        model.fit(features[~held].reshape(-1, features.shape[-1]), drowsy[~held].ravel())
        scores[held] = model.decision_function(features[held].reshape(-1, features.shape[-1])).reshape(
            held.sum(), 2, -1
        )
    return auc(scores)


def boosted_aucs(features, trees=120, folds=FOLDS):
    """The better of two attackers. The raw features add to the centred ones, but trees may learn people from them."""
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=min(8 / trees, 0.3),
        max_depth=4,
        min_samples_leaf=30,
        max_features=0.3,
        max_bins=31,
        early_stopping=False,
        random_state=0,
    )
    own = centred(features)
    return max(
        (unseen_aucs(each, model, folds) for each in (own, np.concatenate([features, own], axis=-1))), key=np.mean
    )
