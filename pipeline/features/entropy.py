"""Entropies of short windows. Each function takes one window a row: finite, not flat, with its mean removed."""

import numpy as np

from ..signals import Floats, vector_kernel

TOLERANCE_SD = 0.2
WAVELET_LEVELS = 4
DB4 = np.array(
    [
        *(0.2303778133088965, 0.7148465705529157, 0.6308807679298589, -0.027983769416859854),
        *(-0.18703481171909309, 0.030841381835560764, 0.0328830116668852, -0.010597401785069032),
    ]
)


@vector_kernel
def sample_entropies(windows: Floats) -> Floats:
    """With m = 2. Where no three samples match, it is the most that the length allows, not infinity."""
    out = np.empty(len(windows))
    n = windows.shape[1] - 2
    for row in range(len(windows)):
        x = windows[row]
        tolerance = TOLERANCE_SD * np.sqrt(np.mean(x * x))
        pairs = triples = 0
        for lag in range(1, n):
            y = x[lag:]
            for i in range(n - lag):
                pair = (abs(x[i] - y[i]) < tolerance) & (abs(x[i + 1] - y[i + 1]) < tolerance)
                pairs += pair
                triples += pair & (abs(x[i + 2] - y[i + 2]) < tolerance)
        out[row] = np.log(pairs / triples if triples else n * (n - 1) / 2)
    return out


@vector_kernel
def fuzzy_entropies(windows: Floats) -> Floats:
    """With m = 2, each template less its own mean, and the likeness exp(-(distance / r)^2)."""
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
                pairs += _bell(two[i] - other_two[i])
                triples += _bell(max(abs(a), abs(b), abs(a + b)))
        out[row] = np.log(pairs / triples)
    return out


@vector_kernel
def _bell(distance: float) -> float:
    """exp(-distance^2) to within 1e-10, in arithmetic that vectorises, as the library's exp does not."""
    z = min(distance * distance, 32.0) * (-1 / 128)
    y = 1 + z * (1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120)))))
    for _ in range(7):
        y *= y
    return y


@vector_kernel
def wavelet_entropies(windows: Floats) -> Floats:
    """Of the shares of energy in the five bands of a periodic db4 transform. The length must be a power of two."""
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
