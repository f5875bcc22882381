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

INERTIA, PULL = 0.95, 2.0
MAX_SPEED = 0.2  # the paper's swarm is unstable without a limit
COST_OF_A_FEATURE = 0.002  # in balanced error, so that chance alone does not keep a useless one
_LOWEST, _HIGHEST = np.array([[-0.25], [0.02]]), np.array([[1.25], [0.6]])
_BINS, _MOST_ROWS, _CENTRES, _FINALISTS = 16, 4000, 100, 5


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
    """Those over the threshold, or else the best one."""
    return np.asarray((degrees > THRESHOLD) | (np.arange(len(degrees)) == np.argmax(degrees)))


class NeuroFuzzySelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer. With `iterations=0` the fuzzy system is left untuned.

    After fitting, `indexes_`, `sets_` and `importance_` say how it chose.
    """

    def __init__(self, particles: int = 50, iterations: int = 30, random_state: int | None = 0) -> None:
        self.particles, self.iterations, self.random_state = particles, iterations, random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """With `groups`, such as drivers, the SVM is judged on groups that it was not fitted on."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        classes, counts = np.unique(labels, return_counts=True)
        if len(classes) != 2 or counts.min() < 2:
            raise ValueError(f"needs two classes with two rows or more each; got {len(classes)} class(es)")
        positive, rng = labels == classes[1], np.random.default_rng(self.random_state)
        self.indexes_, self.sets_ = scaled(filter_indexes(rows, positive)), UNTUNED
        if self.iterations:
            judge = Judge(rows, positive, groups, rng)
            tried: dict[bytes, tuple[float, Floats]] = {}

            def cost(sets: Floats, error: Callable[[Flags], float]) -> float:
                keep = selected(importance(self.indexes_, sets))
                return error(keep) + COST_OF_A_FEATURE * int(keep.sum())

            def quick_cost(sets: Floats) -> float:
                if (key := selected(importance(self.indexes_, sets)).tobytes()) not in tried:
                    tried[key] = cost(sets, judge.stand_in_error), sets.copy()
                return tried[key][0]

            _swarm(quick_cost, self.particles, self.iterations, rng)
            finalists = [sets for _, sets in sorted(tried.values(), key=lambda each: each[0])[:_FINALISTS]]
            self.sets_ = min(finalists, key=lambda sets: cost(sets, judge.exact_error))
        self.importance_ = importance(self.indexes_, self.sets_)
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return selected(self.importance_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class Judge:
    """The balanced error of an SVM on a choice of features, on rows that it was not fitted on."""

    def __init__(self, rows: Floats, positive: Flags, groups: ArrayLike | None, rng: np.random.Generator) -> None:
        held_out = np.zeros(len(rows), np.bool_)
        if groups is not None:
            held_out = np.unique(np.asarray(groups), return_inverse=True)[1] % 2 == 1
        if any(len(np.unique(positive[side])) < 2 for side in (held_out, ~held_out)):
            for members in (np.flatnonzero(positive), np.flatnonzero(~positive)):
                held_out[members] = rng.permutation(len(members)) % 2
        standard = (rows - rows.mean(axis=0)) / np.where(rows.std(axis=0) > 0, rows.std(axis=0), 1)

        def some(side: Flags) -> tuple[Floats, Flags]:
            halves = [rng.permutation(np.flatnonzero(side & (positive == each)))[: _MOST_ROWS // 2] for each in (0, 1)]
            picked = rng.permutation(np.concatenate(halves))
            return standard[picked], positive[picked]

        (self._rows, self._positive), (self._test_rows, self._test_positive) = some(~held_out), some(held_out)

    def exact_error(self, keep: Flags) -> float:
        machine = SVC(gamma=1 / keep.sum(), class_weight="balanced").fit(self._rows[:, keep], self._positive)
        return self._error(machine.predict(self._test_rows[:, keep]))

    def stand_in_error(self, keep: Flags) -> float:
        """Least squares on a hundred of the SVM's kernel functions: about as good, and some fifty times quicker."""
        centres = self._rows[:_CENTRES, keep]
        train, test = (rbf_kernel(each[:, keep], centres, 1 / keep.sum()) for each in (self._rows, self._test_rows))
        weights = np.where(self._positive, 0.5 / self._positive.mean(), 0.5 / (1 - self._positive.mean()))
        middle = np.average(train, axis=0, weights=weights)
        train -= middle
        weighed = train.T * weights
        solution = np.linalg.solve(weighed @ train + 0.1 * np.eye(len(centres)), weighed @ (2.0 * self._positive - 1))
        return self._error((test - middle) @ solution > 0)

    def _error(self, said: Flags) -> float:
        return float((~said[self._test_positive]).mean() + said[~self._test_positive].mean()) / 2


def _swarm(cost: Callable[[Floats], float], particles: int, iterations: int, rng: np.random.Generator) -> None:
    """Calls `cost` wherever the particles go. The first starts at the untuned sets."""
    places = rng.uniform(_LOWEST, _HIGHEST, (particles, *UNTUNED.shape))
    places[:, :, 0] = np.sort(places[:, :, 0], axis=2)
    places[0] = UNTUNED
    speeds, bests, best_costs = np.zeros_like(places), places.copy(), np.full(particles, np.inf)
    for _ in range(iterations):
        costs = np.array([cost(place) for place in places])
        better = costs < best_costs
        bests[better], best_costs[better] = places[better], costs[better]
        own, shared = rng.random((2, *places.shape))
        speeds = (
            INERTIA * speeds + PULL * own * (bests - places) + PULL * shared * (bests[best_costs.argmin()] - places)
        )
        speeds = np.clip(speeds, -MAX_SPEED, MAX_SPEED)
        places = np.clip(places + speeds, _LOWEST, _HIGHEST)


def _mutual_information(column: Floats, positive: Flags) -> float:
    bins = np.searchsorted(np.quantile(column, np.arange(1, _BINS) / _BINS), column)
    joint = np.bincount(2 * bins + positive, minlength=2 * _BINS).reshape(_BINS, 2) / len(column)
    apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
    return float(np.sum(joint[joint > 0] * np.log(joint[joint > 0] / apart[joint > 0])))
