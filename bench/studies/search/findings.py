"""What a search found: which parameters matter, and its distinct failures."""

import numpy as np

from .study import Attempt, Search

MAX_FAILURES = 10
FOLDS = 4
SHUFFLES = 10
DISTINCT = 0.25  # failures differ if their quantiles lie this far apart, weighed by how much each parameter matters


def importances(search: Search) -> dict[str, float]:
    """The share of the harm's variance that each parameter explains, largest first.

    It is the permutation importance in a forest, on drives that the forest has not seen, so chance earns about 0.
    """
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.inspection import permutation_importance

    scored = [each for each in search.attempts if not np.isnan(each.harm)]
    rows = np.array([[each.quantiles[key] for key in search.space.draws] for each in scored])
    harm = np.array([each.harm for each in scored])
    if len(rows) < 2 * FOLDS or not harm.var():
        return dict.fromkeys(search.space.draws, 0.0)
    added_errors = []
    for fold in range(FOLDS):
        held_out = np.arange(len(rows)) % FOLDS == fold
        forest = ExtraTreesRegressor(100, min_samples_leaf=2, random_state=0).fit(rows[~held_out], harm[~held_out])
        copies = np.flatnonzero(held_out).repeat(SHUFFLES)  # one shuffle of ten copies is quicker than ten of one
        found = permutation_importance(
            forest, rows[copies], harm[copies], scoring="neg_mean_squared_error", n_repeats=1, random_state=fold
        )
        added_errors.append(found.importances_mean)
    # Shuffling a parameter adds twice the variance that it explains to the squared error.
    shares = np.clip(np.mean(added_errors, axis=0) / (2 * harm.var()), 0, 1)
    return dict(sorted(zip(search.space.draws, shares.tolist(), strict=True), key=lambda each: -each[1]))


def distinct_failures(search: Search, weights: dict[str, float]) -> list[Attempt]:
    """The worst of each group of like failures. Drives that broke come first."""
    total = sum(weights.values())

    def differ(one: Attempt, other: Attempt) -> bool:
        gaps = [
            (weight / total if total else 1 / len(weights)) * abs(one.quantiles[key] - other.quantiles[key])
            for key, weight in weights.items()
        ]
        return one.broke != other.broke or sum(gaps) > DISTINCT

    failures = [each for each in search.attempts if each.failure]
    failures.sort(key=lambda each: -np.nan_to_num(each.harm, nan=np.inf))
    kept: list[Attempt] = []
    for attempt in failures:
        if len(kept) < MAX_FAILURES and all(differ(attempt, other) for other in kept):
            kept.append(attempt)
    return kept
