"""Entropies of short windows. Each function takes one window a row: finite, not flat, with its mean removed."""

import numpy as np
from numpy.typing import NDArray

from ..signals import Floats, kernel, vector_kernel

TOLERANCE_SD = 0.2  # r: samples match if they differ by less than this many of the window's SD
WAVELET_LEVELS = 4
_ONE = np.uint64(1)
# The low-pass filter of Daubechies' wavelet with four vanishing moments.
DB4 = np.array(
    [
        0.2303778133088965,
        0.7148465705529157,
        0.6308807679298589,
        -0.027983769416859854,
        -0.18703481171909309,
        0.030841381835560764,
        0.0328830116668852,
        -0.010597401785069032,
    ]
)


@kernel
def sample_entropies(windows: Floats, orders: NDArray[np.intp]) -> Floats:
    """The sample entropy of each row, with m = 2. Where no three samples match, it is the most that the length allows.

    `orders` sorts each row. The samples near a given one are then a run of ranks, held as bits by their place in time;
    shifting the next sample's bits by one place lines them up, so that 64 pairs are compared at once.
    """
    out = np.empty(len(windows))
    n = windows.shape[1]
    words = (n + 63) // 64
    below = np.zeros((n + 1, words), np.uint64)  # for each rank, the samples of lower rank
    near = np.zeros((n, words + 1), np.uint64)  # for each sample, those that match it
    starts = np.zeros(words, np.uint64)  # the places at which a template can start
    for i in range(n - 2):
        starts[i >> 6] |= _ONE << np.uint64(i & 63)
    for row in range(len(windows)):
        x, order = windows[row], orders[row]
        tolerance = TOLERANCE_SD * np.sqrt(np.mean(x * x))
        ranked = x[order]
        for rank in range(n):
            for word in range(words):
                below[rank + 1, word] = below[rank, word]
            below[rank + 1, order[rank] >> 6] |= _ONE << np.uint64(order[rank] & 63)
        low = high = 0
        for rank in range(n):
            while ranked[rank] - ranked[low] >= tolerance:
                low += 1
            while high < n and ranked[high] - ranked[rank] < tolerance:
                high += 1
            for word in range(words):
                near[order[rank], word] = below[high, word] ^ below[low, word]
        pairs = triples = 2 - n  # every template matches itself
        for i in range(n - 2):
            for word in range(words):
                two = near[i, word] & starts[word] & (_shifted(near[i + 1, word], near[i + 1, word + 1], 1))
                pairs += _popcount(two)
                triples += _popcount(two & (_shifted(near[i + 2, word], near[i + 2, word + 1], 2)))
        out[row] = np.log(pairs / triples if triples else (n - 2) * (n - 3) / 2)
    return out


@kernel
def _shifted(word: np.uint64, following: np.uint64, places: int) -> np.uint64:
    """The 64 bits that start `places` into `word`, and run on into the following one."""
    return word >> np.uint64(places) | following << np.uint64(64 - places)


@kernel
def _popcount(word: np.uint64) -> int:
    """How many bits are set. The compiler knows this loop, and makes it one instruction."""
    count = 0
    while word:
        word &= word - _ONE
        count += 1
    return count


@vector_kernel
def fuzzy_entropies(windows: Floats) -> Floats:
    """The fuzzy entropy of each row: m = 2, each template less its own mean, and similarity exp(-(distance / r)^2)."""
    out = np.empty(len(windows))
    n = windows.shape[1] - 2
    half = n // 2
    # A template of two is fixed by one number, and one of three by two. Stored twice over, every lag is one full loop.
    two, first, last = np.empty(2 * n), np.empty(2 * n), np.empty(2 * n)
    for row in range(len(windows)):
        x = windows[row] / (TOLERANCE_SD * np.sqrt(np.mean(windows[row] ** 2)))
        for i in range(n):
            mean = (x[i] + x[i + 1] + x[i + 2]) / 3
            two[i] = two[n + i] = (x[i + 1] - x[i]) / 2
            first[i] = first[n + i] = x[i] - mean
            last[i] = last[n + i] = x[i + 2] - mean
        pairs = triples = 0.0
        for lag in range(1, half + 1):
            other_two, other_first, other_last = two[lag:], first[lag:], last[lag:]
            for i in range(half if 2 * lag == n else n):
                a, b = first[i] - other_first[i], last[i] - other_last[i]
                pairs += _gaussian(two[i] - other_two[i])
                triples += _gaussian(max(abs(a), abs(b), abs(a + b)))
        out[row] = np.log(pairs / triples)
    return out


@vector_kernel
def _gaussian(distance: float) -> float:
    """exp(-distance^2) to within 1e-10, in arithmetic that vectorises, as the library's exp does not."""
    z = min(distance * distance, 32.0) * (-1 / 128)
    y = 1 + z * (1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120)))))
    for _ in range(7):
        y *= y
    return y


@vector_kernel
def wavelet_entropies(windows: Floats) -> Floats:
    """For each row, the entropy of its energy over the five bands of a periodic db4 transform.

    The length of a row must be a power of two.
    """
    out = np.zeros(len(windows))
    energy = np.empty(WAVELET_LEVELS + 1)
    for row in range(len(windows)):
        x = windows[row].copy()
        energy[:] = 0
        for level in range(WAVELET_LEVELS):
            smooth = np.zeros(len(x) // 2)
            for i in range(len(smooth)):
                detail = 0.0
                for k in range(8):
                    sample = x[(2 * i + k - 3) & (len(x) - 1)]
                    smooth[i] += DB4[k] * sample
                    detail += (-1 if k % 2 else 1) * DB4[7 - k] * sample
                energy[level] += detail * detail
            x = smooth
        energy[-1] = np.sum(x * x)
        for share in energy / energy.sum():
            if share > 0:
                out[row] -= share * np.log(share)
    return out
