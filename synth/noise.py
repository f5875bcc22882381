"""The kinds of noise that the generator is made of, and the filters that shape them."""

import numpy as np

from ..pipeline.signals import Floats, kernel

_SAMPLES_PER_MEMORY = 8  # enough to follow a drift


def drift(rng: np.random.Generator, size: int, memory: float) -> Floats:
    """Ornstein-Uhlenbeck noise with SD 1 from its first sample on, and a time constant of `memory` samples."""
    return _autoregress(rng.standard_normal(size), np.exp(-1 / memory))


def smooth_drift(rng: np.random.Generator, size: int, memory: float) -> Floats:
    """Like `drift` for a long memory, but smooth from sample to sample, and cheaper."""
    stride = max(int(memory / _SAMPLES_PER_MEMORY), 1)
    return upsample(drift(rng, size // stride + 2, memory / stride), stride)[:size]


@kernel
def _autoregress(white: Floats, keep: float) -> Floats:
    """In place: each sample keeps this share of the one before, and the SD stays 1."""
    for n in range(1, len(white)):
        white[n] = keep * white[n - 1] + np.sqrt(1 - keep**2) * white[n]
    return white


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
