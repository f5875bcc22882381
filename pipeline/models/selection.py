"""The adaptive neuro-fuzzy feature selection of Arefnezhad et al. (2019), for any table with two classes.

Four filter indexes rate each feature. A fuzzy system turns them into one importance, and a particle swarm tunes that
system on the error of an SVM that uses the features which it selects.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from ..signals import Flags, Floats

INDEXES = ("fisher", "correlation", "t-test", "mutual-information")
THRESHOLD = 0.5
# For each index, the centres and then the widths of its three Gaussian sets: low, medium and high.
UNTUNED = np.tile([[0.0, 0.5, 1.0], [0.2, 0.2, 0.2]], (len(INDEXES), 1, 1))
RULES = np.array(list(product(range(3), repeat=len(INDEXES))))
RULE_OUTPUTS = np.floor(RULES.mean(axis=1) + 0.5) / 2  # the mean level of the inputs, rounded to 0, 0.5 or 1

INERTIA = 0.95
ACCELERATION = 2.0  # of a particle, towards its own best position and towards the swarm's
MAX_SPEED = 0.2  # the paper's swarm is unstable without a limit
COST_OF_A_FEATURE = 0.002  # in balanced error, so that chance alone does not keep a useless one
# The swarm's bounds on the centre and the width of a set.
_LOWEST = np.array([[-0.25], [0.02]])
_HIGHEST = np.array([[1.25], [0.6]])
_BINS = 16  # of a feature, for its mutual information
_MAX_ROWS = 4000  # to fit the SVM on, and as many to test it
_CENTRES = 100  # the kernel functions of the SVM's surrogate
_FINALISTS = 5  # the best selections by the surrogate, among which the exact SVM decides


def filter_indexes(rows: Floats, positive: Flags) -> Floats:
    """A row for each feature, with its four indexes."""
    one, other = rows[positive], rows[~positive]
    gap = np.abs(one.mean(axis=0) - other.mean(axis=0))
    floor = 1e-12 * rows.var(axis=0) + 1e-300
    spreads = [side.var(axis=0, ddof=min(len(side) - 1, 1)) + floor for side in (one, other)]
    indexes = [
        gap**2 / (spreads[0] + spreads[1]),
        gap * positive.std() / np.sqrt(rows.var(axis=0) + floor),
        gap / np.sqrt(spreads[0] / len(one) + spreads[1] / len(other)),
        [_mutual_information(column, positive) for column in rows.T],
    ]
    return np.where((np.ptp(rows, axis=0) > 0)[:, None], np.column_stack(indexes), 0.0)


def scaled(indexes: Floats) -> Floats:
    """Each index from 0, for the feature that it rates worst, to 1 for the best."""
    spread = np.ptp(indexes, axis=0)
    unit: Floats = (indexes - indexes.min(axis=0)) / np.where(spread > 0, spread, 1)
    return unit


def importance(indexes: Floats, sets: Floats) -> Floats:
    """Takagi-Sugeno inference on scaled indexes: the mean of the 81 rules' outputs, weighed by their strengths."""
    logs = -((indexes[:, :, None] - sets[:, 0]) ** 2) / (2 * sets[:, 1] ** 2)
    strengths = logs[:, np.arange(len(INDEXES)), RULES].sum(axis=2)
    strengths = np.exp(strengths - strengths.max(axis=1, keepdims=True))
    degree: Floats = strengths @ RULE_OUTPUTS / strengths.sum(axis=1)
    return degree


def selected(degrees: Floats) -> Flags:
    """For each feature, whether its importance is over the threshold. The most important one is always kept."""
    return np.asarray((degrees > THRESHOLD) | (np.arange(len(degrees)) == np.argmax(degrees)))


class NeuroFuzzySelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer. With `iterations=0` the fuzzy system is left untuned.

    After fitting, `indexes_`, `sets_` and `importance_` say how it chose.
    """

    def __init__(self, particles: int = 50, iterations: int = 30, random_state: int | None = 0) -> None:
        self.particles = particles
        self.iterations = iterations
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """With `groups`, such as drivers, the SVM is judged on groups that it was not fitted on."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        classes, counts = np.unique(labels, return_counts=True)
        if len(classes) != 2 or counts.min() < 2:
            raise ValueError(f"needs two classes with two rows or more each; got {len(classes)} class(es)")
        positive = labels == classes[1]
        self.indexes_ = scaled(filter_indexes(rows, positive))
        self.sets_ = self._tuned_sets(rows, positive, groups) if self.iterations else UNTUNED
        self.importance_ = importance(self.indexes_, self.sets_)
        return self

    def _tuned_sets(self, rows: Floats, positive: Flags, groups: ArrayLike | None) -> Floats:
        """The fuzzy sets whose selection of features costs least."""
        rng = np.random.default_rng(self.random_state)
        holdout = HoldoutSvm(rows, positive, groups, rng)
        tried: dict[bytes, tuple[float, Floats]] = {}  # for each selection: its cost, and the first sets that gave it

        def cost(sets: Floats, error: Callable[[Flags], float]) -> float:
            keep = selected(importance(self.indexes_, sets))
            return error(keep) + COST_OF_A_FEATURE * int(keep.sum())

        def surrogate_cost(sets: Floats) -> float:
            key = selected(importance(self.indexes_, sets)).tobytes()
            if key not in tried:
                tried[key] = cost(sets, holdout.surrogate_error), sets.copy()
            return tried[key][0]

        _swarm(surrogate_cost, self.particles, self.iterations, rng)
        finalists = [sets for _, sets in sorted(tried.values(), key=lambda each: each[0])[:_FINALISTS]]
        return min(finalists, key=lambda sets: cost(sets, holdout.exact_error))

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return selected(self.importance_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class HoldoutSvm:
    """The balanced error of an SVM on a choice of features, on rows that it was not fitted on."""

    def __init__(self, rows: Floats, positive: Flags, groups: ArrayLike | None, rng: np.random.Generator) -> None:
        held_out = np.zeros(len(rows), np.bool_)
        if groups is not None:
            held_out = np.unique(np.asarray(groups), return_inverse=True)[1] % 2 == 1
        if any(len(np.unique(positive[side])) < 2 for side in (held_out, ~held_out)):
            for members in (np.flatnonzero(positive), np.flatnonzero(~positive)):
                held_out[members] = rng.permutation(len(members)) % 2
        standard = (rows - rows.mean(axis=0)) / np.where(rows.std(axis=0) > 0, rows.std(axis=0), 1)

        def subsample(side: Flags) -> tuple[Floats, Flags]:
            halves = [rng.permutation(np.flatnonzero(side & (positive == each)))[: _MAX_ROWS // 2] for each in (0, 1)]
            picked = rng.permutation(np.concatenate(halves))
            return standard[picked], positive[picked]

        self._rows, self._positive = subsample(~held_out)
        self._test_rows, self._test_positive = subsample(held_out)

    def exact_error(self, keep: Flags) -> float:
        machine = SVC(gamma=1 / keep.sum(), class_weight="balanced").fit(self._rows[:, keep], self._positive)
        return self._error(machine.predict(self._test_rows[:, keep]))

    def surrogate_error(self, keep: Flags) -> float:
        """The error of least squares on a hundred of the SVM's kernel functions: alike, and fifty times quicker."""
        centres = self._rows[:_CENTRES, keep]
        train, test = (rbf_kernel(each[:, keep], centres, 1 / keep.sum()) for each in (self._rows, self._test_rows))
        weights = np.where(self._positive, 0.5 / self._positive.mean(), 0.5 / (1 - self._positive.mean()))
        middle = np.average(train, axis=0, weights=weights)
        train -= middle
        weighed = train.T * weights
        solution = np.linalg.solve(weighed @ train + 0.1 * np.eye(len(centres)), weighed @ (2.0 * self._positive - 1))
        return self._error((test - middle) @ solution > 0)

    def _error(self, predicted: Flags) -> float:
        return float((~predicted[self._test_positive]).mean() + predicted[~self._test_positive].mean()) / 2


def _swarm(cost: Callable[[Floats], float], particles: int, iterations: int, rng: np.random.Generator) -> None:
    """Particle swarm optimisation of the fuzzy sets. It returns nothing: `cost` sees every position tried."""
    positions = rng.uniform(_LOWEST, _HIGHEST, (particles, *UNTUNED.shape))
    positions[:, :, 0] = np.sort(positions[:, :, 0], axis=2)
    positions[0] = UNTUNED
    velocities = np.zeros_like(positions)
    bests = positions.copy()
    best_costs = np.full(particles, np.inf)
    for _ in range(iterations):
        costs = np.array([cost(position) for position in positions])
        better = costs < best_costs
        bests[better] = positions[better]
        best_costs[better] = costs[better]
        cognitive, social = ACCELERATION * rng.random((2, *positions.shape))
        swarm_best = bests[best_costs.argmin()]
        velocities = INERTIA * velocities + cognitive * (bests - positions) + social * (swarm_best - positions)
        velocities = np.clip(velocities, -MAX_SPEED, MAX_SPEED)
        positions = np.clip(positions + velocities, _LOWEST, _HIGHEST)


def _mutual_information(column: Floats, positive: Flags) -> float:
    bins = np.searchsorted(np.quantile(column, np.arange(1, _BINS) / _BINS), column)
    joint = np.bincount(2 * bins + positive, minlength=2 * _BINS).reshape(_BINS, 2) / len(column)
    independent = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
    return float(np.sum(joint[joint > 0] * np.log(joint[joint > 0] / independent[joint > 0])))
