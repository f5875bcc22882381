"""Entropies of short windows. Each function takes one window a row: finite, not flat, with its mean removed."""

import numpy as np
from numpy.typing import NDArray

from ..signals import Floats, kernel, vector_kernel

TOLERANCE_SD = 0.2  # r: samples match if they differ by less than this many of the window's SD
WAVELET_LEVELS = 4
_ONE, _TWO = np.uint64(1), np.uint64(2)
_TEMPLATES_PER_WORD = 62  # of three samples each, in 64 bits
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
    shifting the next sample's bits by one place lines them up, so that a whole word of pairs is compared at once.
    """
    out = np.empty(len(windows))
    n = windows.shape[1]
    below = np.zeros(n + 1, np.uint64)  # for each rank, the samples of lower rank
    near = np.empty(n, np.uint64)  # for each sample, those that match it
    for row in range(len(windows)):
        order = orders[row].view(np.uint64)  # an index without a sign is quicker
        lows, highs = _matching_ranks(windows[row], order)
        pairs = triples = 2 - n  # every template matches itself
        for first in range(0, n - 2, _TEMPLATES_PER_WORD):  # the lowest bit stands for this sample
            starts = (_ONE << np.uint64(min(_TEMPLATES_PER_WORD, n - 2 - first))) - _ONE
            bits = np.uint64(0)
            for rank in range(n):
                place = order[rank] - np.uint64(first)
                bits |= np.uint64(place < np.uint64(64)) << (place & np.uint64(63))
                below[rank + 1] = bits
            for rank in range(n):
                near[order[rank]] = below[highs[rank]] ^ below[lows[rank]]
            for i in range(n - 2):
                two = starts & near[i] & (near[i + 1] >> _ONE)
                pairs += _popcount(two)
                triples += _popcount(two & (near[i + 2] >> _TWO))
        out[row] = np.log(pairs / triples if triples else (n - 2) * (n - 3) / 2)
    return out


@kernel
def _matching_ranks(x: Floats, order: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """For each rank, the lowest that matches it, and the first that is too high to."""
    n = len(x)
    ranked = np.full(2 * n, np.inf)
    squares = 0.0
    for i in range(n):
        ranked[i] = x[order[i]]
        squares += x[i] * x[i]
    tolerance = TOLERANCE_SD * np.sqrt(squares / n)
    highs = np.empty(n, np.uint64)
    for rank in range(n):
        highs[rank] = rank
    leap = 1 << int(np.log2(n))
    while leap:  # a binary search for all ranks together, so that no comparison waits for another
        for rank in range(n):
            further = highs[rank] + np.uint64(leap)
            highs[rank] += np.uint64(leap) * np.uint64(ranked[further] - ranked[rank] < tolerance)
        leap >>= 1
    lows = np.zeros(n + 1, np.uint64)
    for rank in range(n):
        highs[rank] += _ONE
        lows[highs[rank]] = rank + 1
    low = np.uint64(0)
    for rank in range(n):
        lows[rank] = low = max(low, lows[rank])
    return lows, highs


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
    size = windows.shape[1]
    n = size - 2
    half = n // 2
    # A template of two is fixed by one number, and one of three by two. Stored twice over, every lag is one full loop.
    two, first, last = np.zeros(2 * size), np.zeros(2 * size), np.zeros(2 * size)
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
            count = half if 2 * lag == n else n
            for i in range(size):  # a few more than count, as whole vectors are quicker than a remainder
                a, b = first[i] - other_first[i], last[i] - other_last[i]
                pair, triple = _gaussian(two[i] - other_two[i]), _gaussian(max(abs(a), abs(b), abs(a + b)))
                pairs += pair if i < count else 0.0
                triples += triple if i < count else 0.0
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
