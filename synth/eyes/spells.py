"""Brief spells that come by chance: long blinks, glances, squints, reflections and a lost face."""

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios.world.eyes import Spells
from ..drive import TrueEvent
from ..random_streams import RandomStreams


def spell_times_s(
    kind: str, per_min: float | Floats, spells: Spells, duration_s: int, streams: RandomStreams
) -> tuple[Floats, Floats]:
    """The start and the length of each. Every second has its own lot, so a higher rate adds spells and moves none."""
    seconds = np.flatnonzero(streams.stream(f"{kind} by chance").random(duration_s) < per_min / 60)
    lengths_s = spells.length_s * np.exp(
        spells.length_sigma * streams.stream(f"{kind} lengths").standard_normal(duration_s)[seconds]
    )
    starts_s = seconds + streams.stream(f"{kind} starts").random(duration_s)[seconds]
    return starts_s, np.minimum(lengths_s, spells.longest_s)


def chance_spells(
    kind: str, per_min: float, spells: Spells, duration_s: int, streams: RandomStreams, size_sigma: float = 0
) -> list[TrueEvent]:
    """Such spells as events, with sizes around 1."""
    starts_s, lengths_s = spell_times_s(kind, per_min, spells, duration_s, streams)
    sizes = streams.stream(f"{kind} sizes").lognormal(0, size_sigma, duration_s)[starts_s.astype(np.int64)]
    return [TrueEvent(kind, *row) for row in np.column_stack([starts_s, starts_s + lengths_s, sizes]).tolist()]
