"""What training does to generated drives, so that a model does not count on more than a real vehicle gives."""

import numpy as np

from ....pipeline.signals import VEHICLE_HZ, Floats

SPARSE_SHARE = 0.25  # of the drives; each of these lacks a context channel by an even chance
STRETCH_S = 300
STRETCH_SIGMA = 0.45  # of the logarithm of the wheel's size; neighbouring stretches then differ by a median of 1.5


def context_kept(context: tuple[str, ...], rng: np.random.Generator) -> tuple[str, ...]:
    """The context channels that this drive's vehicle is taken to have."""
    if rng.random() >= SPARSE_SHARE:
        return context
    return tuple(name for name in context if rng.random() < 0.5)


def in_uneven_stretches(angle_deg: Floats, rng: np.random.Generator) -> Floats:
    """The wheel, with a size of its own in each stretch. On a real road that size says little about the driver."""
    samples = STRETCH_S * VEHICLE_HZ
    sizes = rng.lognormal(0, STRETCH_SIGMA, len(angle_deg) // samples + 1)
    return angle_deg * np.repeat(sizes, samples)[: len(angle_deg)]
