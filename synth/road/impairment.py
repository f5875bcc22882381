"""How far sleepiness impairs the driving. It does so in spells, between which a drowsy driver steers nearly well."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from ...pipeline.signals import Floats
from ...scenarios.world.steering import ImpairmentConstants
from ..constants import at_kss
from ..drive import TrueEvent
from ..grid import GRID_HZ, samples_between
from ..noise import drift, low_pass
from ..random_streams import RandomStreams


def drowsy_mood(
    size: int, events: Sequence[TrueEvent], constants: ImpairmentConstants, streams: RandomStreams
) -> Floats:
    """At each tick, how near the driver is to a spell, in SDs."""
    mood = drift(streams.stream("drowsy spells"), size, constants.spell_s * GRID_HZ)
    for event in events:
        if event.kind == "microsleep" and not event.scripted:  # people nod off within a spell
            mood[samples_between(event.start_s - constants.lead_in_s, event.end_s)] += constants.lead_in
    return mood


def impairment_in_spells(
    kss: Floats, mood: Floats, traits: Mapping[str, float], constants: ImpairmentConstants
) -> Floats:
    """At each tick: near 0 for an attentive driver, and about 1 in a spell at KSS 9.

    Sleepiness makes spells more frequent and deeper. An alert driver's mind wanders too, so no spell proves sleepiness.
    """
    pressure = at_kss(constants.by_kss, kss) * constants.strength * traits["effect"] * traits["steering_signs"]
    pressure = np.clip(pressure, -constants.largest, constants.largest)
    beyond = mood + constants.spell_gain * pressure - constants.spell_threshold
    in_spell = low_pass(expit(beyond / constants.spell_softness), constants.onset_s * GRID_HZ)
    depth = constants.alert_depth + (1 - constants.alert_depth) * pressure
    return np.asarray(np.clip(depth * in_spell + constants.between_spells * pressure, 0, constants.largest))
