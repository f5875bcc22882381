"""Slow signals on the generator's common grid, and the kinds of noise that it is made of."""

import numpy as np

from ..pipeline.signals import Floats, kernel

GRID_HZ = 4  # all that changes slowly is worked out at this rate


def drift(rng: np.random.Generator, size: int, memory: float) -> Floats:
    """Ornstein-Uhlenbeck noise with SD 1 from its first sample on, and a time constant of `memory` samples."""
    return _remember(rng.standard_normal(size), np.exp(-1 / memory))


def swell(rng: np.random.Generator, size: int, memory: float) -> Floats:
    """Like `drift` for a long memory, but smooth from sample to sample, and cheaper."""
    stride = max(int(memory / 8), 1)
    return stretch(drift(rng, size // stride + 2, memory / stride), stride)[:size]


@kernel
def _remember(white: Floats, keep: float) -> Floats:
    for n in range(1, len(white)):
        white[n] = keep * white[n - 1] + np.sqrt(1 - keep**2) * white[n]
    return white


@kernel
def ring(white: Floats, centre: float, width: float) -> Floats:
    """White noise through a resonance, with SD 1. Its centre and width are in cycles a sample."""
    radius = np.exp(-np.pi * width)
    a1, a2 = 2 * radius * np.cos(2 * np.pi * centre), -(radius**2)
    gain = np.sqrt((1 + a2) * ((1 - a2) ** 2 - a1**2) / (1 - a2))
    out = np.empty(len(white))
    last = before = 0.0
    for n in range(len(white)):
        last, before = a1 * last + a2 * before + gain * white[n], last
        out[n] = last
    return out


@kernel
def lag(values: Floats, memory: float, start: float = 0.0) -> Floats:
    """A first-order low-pass with a time constant of `memory` samples."""
    out = np.empty(len(values))
    weight = 1 - np.exp(-1 / memory)
    for n in range(len(values)):
        start += weight * (values[n] - start) + 1e-30  # never decays into the slow, denormal numbers
        out[n] = start
    return out


@kernel
def stretch(values: Floats, factor: int) -> Floats:
    """`factor` samples for each one, on straight lines. The last one holds."""
    out = np.empty(len(values) * factor)
    for n in range(len(values)):
        slope = (values[min(n + 1, len(values) - 1)] - values[n]) / factor
        for k in range(factor):
            out[n * factor + k] = values[n] + slope * k
    return out


def span(start_s: float, end_s: float, rate_hz: float = GRID_HZ) -> slice:
    return slice(max(round(start_s * rate_hz), 0), max(round(end_s * rate_hz), 0))
