"""Steering as the median wheel angle of each second, measured a minute at a time, beside real people's.

Those drove by day and late at night (probably Brown et al. 2014). Their KSS is unknown, and was probably under 8. Our
drivers differ less from each other in reversals, stillness and kurtosis, and their wheel's stillness rises more.
"""

from dataclasses import dataclass

import numpy as np
from one_minute import TINY, centred, unseen_aucs
from sklearn.linear_model import LogisticRegression

STILL_DEG = 0.1


@dataclass(frozen=True)
class Real:
    """Of 65 people on a straight simulated road."""

    alert: tuple[float, float, float]  # the 5th, 50th and 95th percentile of people
    change: str  # within a person, from day to late night
    relative: bool = True


REAL = {
    "SD, deg": Real((0.49, 0.60, 0.83), "+8 ± 26%"),
    "mean step, deg": Real((0.31, 0.49, 0.77), "+7 ± 32%"),
    "largest step, deg": Real((1.4, 1.9, 3.3), "+14 ± 44%"),
    "still share": Real((0.14, 0.22, 0.47), "+0.01", relative=False),
    "kurtosis of steps": Real((3.1, 4.0, 6.1), "+11 ± 28%"),
    "0.5 deg reversals": Real((12, 20, 26), "-3 ± 19%"),
    "3 deg reversals": Real((0, 0.2, 2.0), "+0.4 ± 1.6", relative=False),
}


def measure(minutes, rate_hz):
    """For each row of samples, the measures of `REAL`."""
    angle_deg = np.median(minutes.reshape(len(minutes), -1, round(rate_hz)), axis=2)
    steps = np.diff(angle_deg)
    size, around = np.abs(steps), steps - steps.mean(axis=1, keepdims=True)
    # A sensor with steps of just this size puts many on the limit. Half of those were truly under it.
    still = np.where(np.isclose(size, STILL_DEG), 0.5, size < STILL_DEG)
    return np.column_stack(
        [
            angle_deg.std(axis=1),
            size.mean(axis=1),
            size.max(axis=1),
            still.mean(axis=1),
            ((around**4).mean(axis=1) + TINY) / ((around**2).mean(axis=1) ** 2 + TINY),
            reversals(angle_deg, 0.5),
            reversals(angle_deg, 3),
        ]
    )


def reversals(angle_deg, gap_deg):
    """In each row, how often the wheel turns back by at least the gap, after it has moved the other way by as much."""
    count, direction = np.zeros(len(angle_deg)), np.zeros(len(angle_deg))
    low = high = angle_deg[:, 0]
    for now in angle_deg.T:
        low, high = np.minimum(low, now), np.maximum(high, now)
        up, down = (direction <= 0) & (now - low >= gap_deg), (direction >= 0) & (high - now >= gap_deg)
        turned = up | down
        count += turned & (direction != 0)
        direction = np.where(turned, np.where(up, 1, -1), direction)
        low, high = np.where(turned, now, low), np.where(turned, now, high)
    return count


def alert_percentiles(measures):
    """By name, the 5th, 50th and 95th percentile of people. Axes: person, state, minute, measure."""
    return dict(zip(REAL, np.percentile(measures[:, 0].mean(axis=1), [5, 50, 95], axis=0).T, strict=True))


def changes(measures):
    """By name, each person's change from alert to drowsy: in per cent, or as a difference."""
    alert, drowsy = measures.mean(axis=2).transpose(1, 2, 0)
    return {
        name: 100 * (after / (before + TINY) - 1) if real.relative else after - before
        for (name, real), before, after in zip(REAL.items(), alert, drowsy, strict=True)
    }


def logistic_aucs(measures):
    """Each person is left out in turn."""
    features = centred(measures)
    features /= features.std(axis=(0, 1, 2)) + TINY
    return unseen_aucs(features, LogisticRegression(solver="newton-cholesky"), folds=len(features))
