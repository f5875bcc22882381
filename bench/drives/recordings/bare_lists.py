"""Whether numbers without a heading are the intervals between heartbeats. Raw samples of a sensor can be as large."""

import re
from pathlib import Path

import numpy as np

from ....pipeline.signals import Floats
from ....scenarios.tables.cells import plain

LEAST_INTERVALS = 30
DRIVERS_INTERVALS_MS = (550, 1500)  # the median; a converter of 10 bits rests at 512
HEARTS_INTERVALS_MS, LEAST_SHARE = (300, 2000), 0.97
USUAL_STEPS = (0.01, 0.1)  # from beat to beat, as a share of the interval
LEAST_CORRELATION = 0.1  # of an interval with the next; noise has none
SWING_ROWS, SMALL_STEP = 61, 0.2  # a waveform's usual step is a smaller share of its swings over so many rows,
SMOOTH_CORRELATION = 0.3  # and goes the way of the one before


def is_named_as_a_list(path: Path) -> bool:
    return re.search(r"(?<![a-z])(rri?|r_r|ibi|nni|ppi|kubios|intervals)(?![a-z])|hrv", plain(path.name)) is not None


def fit_their_times(time_s: Floats, values: Floats) -> bool:
    """Whether each is the step from the time before, or to the next, and those steps are no sampling rate's."""
    if np.isfinite(np.diff(time_s) + values[1:]).sum() < 2:
        return False
    steps_s, values_s = np.diff(time_s), _in_ms(values) / 1000
    fit_share = max(np.mean(np.abs(steps_s - each) < 0.002) for each in (values_s[1:], values_s[:-1]))
    return bool(fit_share > 0.8 and np.nanstd(steps_s) > 0.002)


def vary_as_a_heart(values: Floats) -> bool:
    """Whether they are whole milliseconds that vary as a healthy driver's do. Many a true list is not so plain."""
    ms = _in_ms(values[~np.isnan(values)])
    usual_ms = np.median(ms)
    if len(ms) < LEAST_INTERVALS or not DRIVERS_INTERVALS_MS[0] <= usual_ms <= DRIVERS_INTERVALS_MS[1]:
        return False
    swings = np.clip(ms, *np.quantile(ms, [0.05, 0.95]))
    swings -= swings.mean()
    return bool(
        np.abs(ms - ms.round()).max() < 1e-3
        and np.mean(ms == np.clip(ms, *HEARTS_INTERVALS_MS)) > LEAST_SHARE
        and USUAL_STEPS[0] < np.median(np.abs(np.diff(ms))) / usual_ms < USUAL_STEPS[1]
        and swings[1:] @ swings[:-1] > LEAST_CORRELATION * (swings @ swings)
        and not _is_smooth(ms)
    )


def _in_ms(values: Floats) -> Floats:
    return values * 1000 if np.nanmedian(values) < 10 else values


def _is_smooth(values: Floats) -> bool:
    from scipy.ndimage import median_filter

    steps = np.diff(values)
    large_swing = np.quantile(np.abs(values - median_filter(values, SWING_ROWS)), 0.95)
    has_small_steps = np.median(np.abs(steps)) < SMALL_STEP * large_swing
    return bool(has_small_steps and steps[1:] @ steps[:-1] > SMOOTH_CORRELATION * (steps @ steps))
