"""Whether failures are more frequent under a condition, with drivers as the independent units."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ...pipeline.signals import Flags, Floats
from .cases import Cases, Labels
from .metrics import CONFIDENCE

SHUFFLES = 2000
_SHUFFLES_AT_ONCE = 100  # all at once would take tens of megabytes for 600 drivers


def crossed(*labels: Labels | Flags) -> Labels:
    """A label from 0 for each combination of these that occurs."""
    combined = np.zeros(len(labels[0]), dtype=np.int64)
    for each in labels:
        combined = combined * (int(each.max()) + 1) + each
    return np.unique(combined, return_inverse=True)[1]


@dataclass(frozen=True, kw_only=True, eq=False)
class Contrast:
    """A condition against its absence, within strata, as in the tests of Mantel and Haenszel."""

    surpluses: Floats  # each driver's part of the failures under the condition, less those expected
    weights: Floats  # each driver's part of the exposure that tells the condition from its absence
    variance: float  # of the whole surplus, were all failures independent

    @property
    def excess(self) -> float:
        """Of the rate under the condition over that without it."""
        return float(self.surpluses.sum() / self.weights.sum())

    @property
    def standard_errors(self) -> float:
        """The surplus, by the variance of independent failures."""
        return float(self.surpluses.sum() / np.sqrt(self.variance))

    def interval(self) -> tuple[float, float]:
        """By the jackknife over drivers, and no narrower than for independent failures."""
        from scipy.special import stdtrit

        weight = self.weights.sum()
        weights_of_others = np.maximum(weight - self.weights, 1e-9 * weight)
        shifts = (self.surpluses - self.excess * self.weights) / weights_of_others  # of the excess, without each driver
        error_if_independent = np.sqrt(self.variance) / weight
        error = max(np.linalg.norm(shifts), error_if_independent)
        effective_drivers = weight**2 / np.sum(self.weights**2)  # fewer, if some weigh much more than others
        half = float(error * stdtrit(max(effective_drivers - 1, 1), (1 + CONFIDENCE) / 2))
        return self.excess - half, self.excess + half


class Strata:
    """Rows in groups, within which the rate of failures is the same unless a condition matters."""

    def __init__(self, cases: Cases, people: Labels, labels: Labels) -> None:
        """`people` gives each row's driver, and `labels` its stratum."""
        self._cases, self._people, self._labels = cases, people, labels
        exposures = np.bincount(labels, cases.exposures)
        self._exposures = np.where(exposures > 0, exposures, np.inf)  # so that dividing by none gives 0
        counts = np.bincount(labels, cases.counts)
        rates = counts / self._exposures
        self.expected = cases.exposures * rates[labels]  # failures in each row, at its stratum's rate
        is_comparable = exposures[labels] > 0  # a false alarm may have no alert time in its stratum
        self._residuals = np.where(is_comparable, cases.counts - self.expected, 0)
        self._variances = counts * (1 - rates) if cases.failure == "misses" else counts  # binomial, or Poisson

    def weight(self, holds: Flags) -> float:
        """How much exposure there is to compare: none if the condition holds in all of a stratum or in nothing."""
        under = self._exposure_under(holds)
        return float(np.sum(under * (1 - under / self._exposures)))

    def contrast(self, holds: Flags) -> Contrast:
        shares = self._exposure_under(holds) / self._exposures  # of each stratum that lie under the condition
        centred = holds - shares[self._labels]
        return Contrast(
            surpluses=np.bincount(self._people, centred * self._residuals).astype(np.float64),
            weights=np.bincount(self._people, centred**2 * self._cases.exposures).astype(np.float64),
            variance=float(np.sum(self._variances * shares * (1 - shares))),
        )

    def _exposure_under(self, holds: Flags) -> Floats:
        return np.bincount(self._labels[holds], self._cases.exposures[holds], len(self._exposures)).astype(np.float64)


def beyond_chance(contrasts: Sequence[Contrast], risk: float) -> Flags:
    """Which have a surplus that chance gives to any of them at most this often. Each must pass two tests.

    The first flips the signs of whole drivers, so it holds however their failures cluster. It trusts many small
    surpluses too much, as when eight episodes in a jam are missed by a detector that misses most. The second does
    not: it counts failures, with their variance widened by how much they cluster under the median condition.
    """
    surpluses = np.array([each.surpluses for each in contrasts])  # a row for each contrast, a column for each driver
    spreads = np.linalg.norm(surpluses, axis=1) + 1e-12
    random, batch = np.random.default_rng(0), (_SHUFFLES_AT_ONCE, surpluses.shape[1])
    sums = np.vstack([random.choice([-1.0, 1.0], batch) @ surpluses.T for _ in range(SHUFFLES // _SHUFFLES_AT_ONCE)])
    observed, flipped = surpluses.sum(axis=1) / spreads, sums / spreads
    passes_by_drivers = _beyond_the_largest(observed, flipped.max(axis=1), risk)

    clustering = max(float(np.median(spreads**2 / [each.variance for each in contrasts])), 1)
    needed = NormalDist().inv_cdf(1 - risk / len(contrasts)) * np.sqrt(clustering)  # by Bonferroni's rule
    passes_by_counts: Flags = np.array([each.standard_errors for each in contrasts]) > needed
    return passes_by_drivers & passes_by_counts


def group_scores(groups: Flags, values: Floats, risk: float) -> Floats:
    """For each row of flags, how far the values of those drivers lie above the others', or 0 within chance.

    Traits are drawn at random, so dealing the values out anew gives exactly what chance does.
    """
    shares = groups.mean(axis=1, keepdims=True)
    scaled = groups - shares
    scaled /= np.sqrt(len(values) * shares * (1 - shares))  # to a length of 1
    random, batch = np.random.default_rng(0), np.tile(values, (_SHUFFLES_AT_ONCE, 1))
    largest = [(random.permuted(batch, axis=1) @ scaled.T).max(axis=1) for _ in range(SHUFFLES // _SHUFFLES_AT_ONCE)]
    scores = scaled @ values
    return np.where(_beyond_the_largest(scores, np.concatenate(largest), risk), scores, 0)


def _beyond_the_largest(observed: Floats, largest: Floats, risk: float) -> Flags:
    """Westfall and Young's test: each is held against the largest of all in each shuffle."""
    as_large = (largest[:, None] >= observed - 1e-9).sum(axis=0)
    beyond: Flags = (as_large + 1) / (len(largest) + 1) <= risk
    return beyond
