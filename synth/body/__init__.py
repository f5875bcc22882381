"""Breathing, pulse and skin conductance, as the driver makes them and as the sensors pick them up."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import Sensors
from ..drive import TrueEvent
from ..random_streams import RandomStreams
from .breathing import breathe
from .heart import beat, pulse_wave
from .sensors import Worn
from .skin import sweat
from .state import BodyState


def simulate_body(
    channels: Collection[str],
    sensors: Sensors,
    kss: Floats,
    events: Sequence[TrueEvent],
    steering_deg: Floats,
    traits: Mapping[str, float],
    person: RandomStreams,
    streams: RandomStreams,
) -> tuple[dict[str, Floats], Floats, Floats]:
    """The wanted channels, the true beats (if PPG is among them) and the true breaths."""
    state = BodyState(kss, events, traits, streams)
    worn = Worn(sensors, events, steering_deg, traits["restlessness"], person, streams.within("sensors"))
    lungs, breaths_s = breathe(state, person)
    values, beats_s = {}, np.empty(0)
    if "eda" in channels:
        values["eda"] = worn.electrodes(sweat(state))
    if "resp" in channels:
        values["resp"] = worn.belt(lungs)
    if "ppg" in channels:
        beats_s, heights = beat(state, lungs)
        pulse = pulse_wave(state, beats_s, heights, lungs, sensors.placement == "wrist")
        values["ppg"] = worn.photodiode(pulse, traits["pulse_height"])
        beats_s = beats_s[(beats_s >= 0) & (beats_s < state.duration_s)]
    return values, beats_s, breaths_s
