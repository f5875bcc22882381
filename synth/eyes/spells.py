"""Brief spells that come by chance, whatever the sleepiness: glances, squints, reflections and a lost face."""

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.world.eyes import Spells
from ..drive import TrueEvent
from ..random_streams import RandomStreams


def spell_lengths_s(spells: Spells, rng: np.random.Generator, count: int) -> Floats:
    return np.minimum(spells.length_s * rng.lognormal(0, spells.length_sigma, count), spells.longest_s)


def chance_spells(
    kind: str, per_min: float, spells: Spells, duration_s: int, streams: RandomStreams, size_sigma: float = 0
) -> list[TrueEvent]:
    """Each second has its own lot, so a higher rate adds spells and moves none."""
    starts_s = np.arange(duration_s) + streams.stream(f"{kind} starts").random(duration_s)
    ends_s = starts_s + spell_lengths_s(spells, streams.stream(f"{kind} lengths"), duration_s)
    sizes = streams.stream(f"{kind} sizes").lognormal(0, size_sigma, duration_s)
    happens = streams.stream(f"{kind} by chance").random(duration_s) < per_min / 60
    return [TrueEvent(kind, *row) for row in np.column_stack([starts_s, ends_s, sizes])[happens].tolist()]
