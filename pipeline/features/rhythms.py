"""Rates, heights and heart-rate variability, from the cycles in a trailing window."""

from functools import cache
from typing import Protocol

import numpy as np

from ..signals import Flags, Floats, kernel
from .peaks import HEIGHT, INTERVAL, KNOWN, TIME

RATE_WINDOW_S = 60.0
SPECTRUM_WINDOW_S = 120.0
RATE_COVERAGE = 0.5  # the least share of the window that valid intervals must fill
SPECTRUM_COVERAGE = 0.7
SPECTRUM_HZ = 4
PAUSE_RATIO = 1.3  # a cycle came early if the next interval is this many times its own
EARLY_SHARE = 0.3  # so many early cycles are part of the rhythm, as in bigeminy and trigeminy,
EARLY_OUTLIER_RATIO = 2.2  # and then only an interval this far from the mean is an outlier
BANDS_HZ = ((0.0, 0.04), (0.04, 0.15), (0.15, 0.4))  # very low, low and high frequency


class CycleFinder(Protocol):
    def push(self, samples: Floats) -> Floats:
        """A row for each cycle that these samples complete."""

    def lost_at(self, times_s: Floats) -> Flags:
        """For times within the last push, whether the signal was no pulse or breath then."""


class Cycles:
    """The cycles of one signal that are recent enough to fall in a window."""

    def __init__(self, finder: CycleFinder) -> None:
        self._finder = finder
        self.lost_at = finder.lost_at
        self._recent = np.empty((0, 4))

    def push(self, samples: Floats, ends_s: Floats) -> Floats:
        """Take new samples. Returns a row for each cycle that can lie in a window that ends at one of `ends_s`."""
        kept = self._recent[self._recent[:, TIME] >= ends_s[0] - SPECTRUM_WINDOW_S]
        self._recent = np.concatenate([kept, self._finder.push(samples.ravel())])
        return self._recent


def band_powers(beats_s: Floats) -> Floats:
    """The very low, low and high frequency power of the intervals between beats, in ms²."""
    span_s = beats_s[-1] - beats_s[0] if len(beats_s) else 0.0
    if span_s < SPECTRUM_WINDOW_S:
        raise ValueError(f"{span_s:.0f} s of beats is too short for a spectrum; it needs {SPECTRUM_WINDOW_S:.0f} s")
    even = np.empty((1, int(span_s) * SPECTRUM_HZ))
    _resample(beats_s[1:], np.diff(beats_s), even[0])
    powers: Floats = _spectral_powers(even)[0]
    return powers


def band_ratios(cycles: Floats, ends_s: Floats, outlier_ratio: float) -> Floats:
    """For the window up to each end: low over high frequency power, and the share of each in all three bands."""
    powers = _spectral_powers(_even_intervals(cycles, ends_s, outlier_ratio))
    powers[powers[:, 2] < 1e-6] = np.nan  # a metronome has no balance to report
    total = powers.sum(axis=1)
    return np.array([powers[:, 1] / powers[:, 2], powers[:, 1] / total, powers[:, 2] / total]).T


@kernel
def rates_and_heights(cycles: Floats, ends_s: Floats, outlier_ratio: float) -> Floats:
    """For the window up to each end: the mean and SD of the rate a minute, then of the height."""
    out = np.full((len(ends_s), 4), np.nan)
    for row, end_s in enumerate(ends_s):
        valid = _valid_cycles(cycles, end_s, RATE_WINDOW_S, RATE_COVERAGE, outlier_ratio)
        if valid.shape[1]:
            out[row, 0] = 60 / valid[INTERVAL].mean()
            out[row, 1] = (60 / valid[INTERVAL]).std()
            out[row, 2] = valid[HEIGHT].mean()
            out[row, 3] = valid[HEIGHT].std()
    return out


@kernel
def _valid_cycles(cycles: Floats, end_s: float, window_s: float, coverage: float, outlier_ratio: float) -> Floats:
    """The cycles known by `end_s` whose interval is plausible and in the window, a column each; none if too few."""
    first = np.searchsorted(cycles[:, TIME], end_s - window_s) + 1
    last = np.searchsorted(cycles[:, KNOWN], end_s, side="right")
    valid = np.empty((4, max(int(last - first), 0)))
    count = 0
    covered_s = 0.0
    if end_s >= window_s:
        shortest_s, longest_s = _plausible_range(cycles[first:last, INTERVAL], outlier_ratio)
        for index in range(first, last):
            if shortest_s < cycles[index, INTERVAL] < longest_s:
                for column in range(4):
                    valid[column, count] = cycles[index, column]
                covered_s += cycles[index, INTERVAL]
                count += 1
    return valid[:, : count if count >= 3 and covered_s >= coverage * window_s else 0]


@kernel
def _plausible_range(intervals_s: Floats, outlier_ratio: float) -> tuple[float, float]:
    """The limits beyond which one of these intervals is a missed or a false cycle."""
    shortest_s, longest_s, last_s = np.inf, 0.0, np.nan
    early = 0
    for interval_s in intervals_s:
        if not np.isnan(interval_s):
            shortest_s = min(shortest_s, interval_s)
            longest_s = max(longest_s, interval_s)
        early += interval_s > PAUSE_RATIO * last_s
        last_s = interval_s
    if longest_s < shortest_s * outlier_ratio:  # none can be, and the median is slow to find
        return 0.0, np.inf
    if outlier_ratio < EARLY_OUTLIER_RATIO and early > EARLY_SHARE * len(intervals_s):
        usual_s, ratio = float(np.nanmean(intervals_s)), EARLY_OUTLIER_RATIO
    else:
        usual_s, ratio = float(np.nanmedian(intervals_s)), outlier_ratio
    return usual_s / ratio, usual_s * ratio


@kernel
def _even_intervals(cycles: Floats, ends_s: Floats, outlier_ratio: float) -> Floats:
    """For the window up to each end, a row of its intervals, evenly resampled; NaN if too few are valid."""
    even = np.full((len(ends_s), int(SPECTRUM_WINDOW_S * SPECTRUM_HZ)), np.nan)
    for row, end_s in enumerate(ends_s):
        valid = _valid_cycles(cycles, end_s, SPECTRUM_WINDOW_S, SPECTRUM_COVERAGE, outlier_ratio)
        if valid.shape[1]:
            _resample(valid[TIME], valid[INTERVAL], even[row])
    return even


@kernel
def _resample(times_s: Floats, intervals_s: Floats, even: Floats) -> None:
    """Fill `even` with the detrended intervals, in ms, up to the last of them: a natural cubic spline.

    Straight lines would lose a quarter of the power at 0.25 Hz. They serve only across a gap, where a spline swings.
    """
    cubics = _spline_cubics(times_s, intervals_s)
    size = len(even)
    first_s = times_s[-1] - (size - 1) / SPECTRUM_HZ
    begins = np.zeros(size, np.intp)  # at each sample, the cubic that begins there; searching would take twice as long
    for i in range(len(cubics)):
        begins[min(max(int(np.ceil((times_s[i] - first_s) * SPECTRUM_HZ)), 0), size - 1)] = i
    middle = (size - 1) / 2
    total = moment = 0.0  # for the straight line that is taken out
    i = 0
    for k in range(size):
        i = max(i, begins[k])
        t = max(first_s + k / SPECTRUM_HZ - times_s[i], 0.0)
        even[k] = 1000 * (intervals_s[i] + t * (cubics[i, 0] + t * (cubics[i, 1] + t * cubics[i, 2])))
        total += even[k]
        moment += even[k] * (k - middle)
    mean = total / size
    slope = moment * 12 / (size * (size**2 - 1))
    for k in range(size):
        even[k] -= mean + slope * (k - middle)


@kernel
def _spline_cubics(x: Floats, y: Floats) -> Floats:
    """From each point to the next, the spline's factors of t, t² and t³, where t runs from that point."""
    curvature = _spline_curvatures(x, y)
    cubics = np.empty((len(x) - 1, 3))
    for i in range(len(x) - 1):
        width = x[i + 1] - x[i]
        left, right = (curvature[i], curvature[i + 1]) if width < 2.5 else (0.0, 0.0)
        cubics[i, 0] = (y[i + 1] - y[i]) / width - width * (2 * left + right) * (1 / 6)
        cubics[i, 1] = left / 2
        cubics[i, 2] = (right - left) / (6 * width)
    return cubics


@kernel
def _spline_curvatures(x: Floats, y: Floats) -> Floats:
    """The second derivative of the natural cubic spline at each point, by the Thomas algorithm."""
    n = len(x)
    curvature = np.zeros(n)
    carry = np.zeros(n)
    slope = (y[1] - y[0]) / (x[1] - x[0])
    for i in range(1, n - 1):
        left = x[i] - x[i - 1]
        right = x[i + 1] - x[i]
        last_slope, slope = slope, (y[i + 1] - y[i]) / right
        per_pivot = 1 / (2 * (left + right) - left * carry[i - 1])
        carry[i] = right * per_pivot
        curvature[i] = (6 * (slope - last_slope) - left * curvature[i - 1]) * per_pivot
    for i in range(n - 2, 0, -1):
        curvature[i] -= carry[i] * curvature[i + 1]
    return curvature


def _spectral_powers(even: Floats) -> Floats:
    """For each row of evenly resampled intervals, its power in each of the three bands."""
    hann, scale, edges = _spectrum_setup(even.shape[1])
    spectrum = np.fft.rfft(even * hann)[:, : edges[-1][1]]
    power = (spectrum.real**2 + spectrum.imag**2) * 2 / scale
    return np.array([power[:, low:high].sum(axis=1) for low, high in edges]).T


@cache
def _spectrum_setup(size: int) -> tuple[Floats, float, list[list[int]]]:
    """The window for so many intervals, what it scales the power by, and the first and last bin of each band."""
    hann = np.hanning(size + 1)[:-1]
    edges = [[max(1, int(np.ceil(hz * size / SPECTRUM_HZ - 1e-9))) for hz in band] for band in BANDS_HZ]
    return hann, float(size * np.sum(hann**2)), edges
