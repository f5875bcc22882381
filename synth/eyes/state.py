"""The slow state of the eyes: each level is the driver's own, moved by sleepiness, by mood and by plain drift."""

from collections.abc import Mapping

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import World
from ..constants import at_kss
from ..noise import drift
from ..random_streams import RandomStreams


class EyeState:
    """All once a second. The `mood` is that which brings spells of poor steering, so eyes and wheel lapse together."""

    def __init__(
        self, kss: Floats, mood: Floats, traits: Mapping[str, float], world: World, streams: RandomStreams
    ) -> None:
        self.duration_s = len(kss)
        self.traits = traits
        self.streams = streams
        self.constants = constants = world.eyes
        self._mood = mood
        strength = traits["effect"] * traits["eye_signs"] * world.body.sign_scale**constants.sign_power
        self.signs: Floats = at_kss(constants.signs, kss) * strength * (1 + constants.in_spells * np.tanh(mood))

    def factor(self, level: str) -> Floats:
        """What the driver's alert value of a level, such as "blink_rate", is multiplied by at each second."""
        level_drift = getattr(self.constants, level)
        own_drift = drift(self.streams.stream(f"{level} drift"), self.duration_s, self.constants.drift_s)
        log_factor = level_drift.sd * own_drift + level_drift.by_mood * self._mood
        log_factor += np.log1p(self.traits[f"{level}_change"]) * self.signs
        return np.asarray(np.exp(np.clip(log_factor, *self.constants.log_factor_range)))
