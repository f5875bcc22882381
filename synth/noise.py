"""The kinds of noise that the generator is made of, and the filters that shape them."""

import numpy as np

from ..pipeline.signals import Floats, kernel

_SAMPLES_PER_MEMORY = 16  # a smooth drift is smoothed over one such part of its memory


def drift(rng: np.random.Generator, size: int, memory: float) -> Floats:
    """Ornstein-Uhlenbeck noise with SD 1 from its first sample on, and a time constant of `memory` samples."""
    return _autoregress(rng, size, np.exp(-1 / memory))


def smooth_drift(rng: np.random.Generator, size: int, memory: float) -> Floats:
    """Like `drift`, but with a slope that changes gradually.

    Every sample has noise of its own, so it has no straight pieces against which a slow factor would show.
    """
    smoothing = memory / _SAMPLES_PER_MEMORY
    weight = -np.expm1(-1 / smoothing)
    both_keep = np.exp(-1 / smoothing - 1 / memory)
    covariance = weight / (1 - both_keep)  # of the rough drift and the smoothed one
    variance = covariance * (1 + both_keep) / (2 - weight)
    own_start = np.sqrt(max(variance - covariance**2, 0)) * rng.standard_normal()
    rough = drift(rng, size + 1, memory)
    return np.asarray(low_pass(rough[1:], smoothing, covariance * rough[0] + own_start) / np.sqrt(variance))


@kernel
def _autoregress(rng: np.random.Generator, size: int, keep: float) -> Floats:
    """Each sample keeps this share of the one before, and the SD stays 1."""
    out = np.empty(size)
    level = 0.0
    for n in range(size):
        white = rng.standard_normal()
        out[n] = level = keep * level + np.sqrt(1 - keep**2) * white if n else white
    return out


@kernel
def resonate(white: Floats, centre: float, width: float) -> Floats:
    """White noise through a resonance, with SD 1. Its centre and width are in cycles a sample."""
    radius = np.exp(-np.pi * width)
    a1 = 2 * radius * np.cos(2 * np.pi * centre)
    a2 = -(radius**2)
    gain = np.sqrt((1 + a2) * ((1 - a2) ** 2 - a1**2) / (1 - a2))
    out = np.empty(len(white))
    last = before_last = 0.0
    for n in range(len(white)):
        out[n] = a1 * last + a2 * before_last + gain * white[n]
        before_last = last
        last = out[n]
    return out


@kernel
def low_pass(values: Floats, memory: float, start: float = 0.0) -> Floats:
    """A first-order low-pass with a time constant of `memory` samples, whose output was `start` before the first."""
    out = np.empty(len(values))
    weight = 1 - np.exp(-1 / memory)
    level = start
    for n in range(len(values)):
        level += weight * (values[n] - level) + 1e-30  # never decays into the slow, denormal numbers
        out[n] = level
    return out


@kernel
def upsample(values: Floats, factor: int) -> Floats:
    """`factor` samples for each one, on straight lines. The last one holds."""
    out = np.empty(len(values) * factor)
    for n in range(len(values)):
        slope = (values[min(n + 1, len(values) - 1)] - values[n]) / factor
        for k in range(factor):
            out[n * factor + k] = values[n] + slope * k
    return out
