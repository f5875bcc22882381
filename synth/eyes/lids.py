"""How far the eyes are truly open."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...pipeline.signals import CAMERA_HZ, Floats
from ...scenarios.world.steering import SteeringEventConstants
from ..drive import TrueEvent
from ..events import event_level, glances_s
from ..grid import samples_between
from ..noise import low_pass, upsample
from .blinks import Blinks, all_blinks, blink_in_place, closures_s
from .spells import chance_spells
from .state import EyeState


@dataclass(frozen=True, kw_only=True, eq=False)
class Eyes:
    """One driver's eyes on one drive. Samples are at the camera's rate, and are made only when asked for."""

    state: EyeState
    events: Sequence[TrueEvent]  # as they turned out
    steering: SteeringEventConstants  # which time the glances of a distraction

    @property
    def closures_s(self) -> Floats:
        return closures_s(self._blinks, self.state.constants.blinks.opening_skew, self.state.duration_s)

    def opening(self) -> Floats:
        """0 when shut, and the driver's `eye_opening` when alert and looking ahead."""
        state, constants = self.state, self.state.constants.narrowing
        log_narrowing = np.log(constants.glance_opening) * self.looking_down
        log_narrowing += np.log(constants.squint_opening) * self._squinting()
        log_narrowing += np.log(constants.yawn_opening) * self._yawning()
        opening = upsample(state.factor("eye_opening"), CAMERA_HZ) * np.exp(log_narrowing)
        np.maximum(opening, constants.least_opening, out=opening)
        blink_in_place(opening, self._blinks, float(state.constants.blinks.opening_skew), CAMERA_HZ)
        own_opening: Floats = opening * state.traits["eye_opening"]
        return own_opening

    @cached_property
    def looking_down(self) -> Floats:
        """The size of the glance down that is going on, or 0."""
        state, constants = self.state, self.state.constants.narrowing
        per_min, sigma = state.traits["glances_per_min"], constants.size_sigma
        glances = chance_spells("glance-down", per_min, constants.glance, state.duration_s, state.streams, sigma)
        for event in self.events:
            if event.kind == "distraction":
                rng = state.streams.stream(f"distraction at {event.start_s:.2f}")
                size = rng.lognormal(0, sigma)  # where the thing lies that the driver looks at
                glances += [TrueEvent("glance-down", *span_s, size) for span_s in glances_s(event, self.steering)]
        return self._followed("glance-down", glances)

    @cached_property
    def _blinks(self) -> Blinks:
        return all_blinks(self.state, self.events)

    def _squinting(self) -> Floats:
        state, constants = self.state, self.state.constants.narrowing
        per_min, sigma = state.traits["squints_per_h"] / 60, constants.size_sigma
        squints = chance_spells("squinting", per_min, constants.squint, state.duration_s, state.streams, sigma)
        return self._followed("squinting", squints)

    def _yawning(self) -> Floats:
        """Each yawn swells to its size and fades."""
        level = np.zeros(self.state.duration_s * CAMERA_HZ)
        for event in self.events:
            if event.kind == "yawn":
                rng = self.state.streams.stream(f"yawn at {event.start_s:.2f}")
                size = event.size if event.scripted else rng.lognormal(0, self.state.constants.narrowing.size_sigma)
                part = level[samples_between(event.start_s, event.end_s, CAMERA_HZ)]
                np.maximum(part, size * np.hanning(len(part)), out=part)
        return level

    def _followed(self, kind: str, by_chance: list[TrueEvent]) -> Floats:
        """The size of the event or spell of this kind, as the lid follows it."""
        level = event_level([*self.events, *by_chance], kind, self.state.duration_s * CAMERA_HZ, CAMERA_HZ)
        return low_pass(level, self.state.constants.narrowing.lag_s * CAMERA_HZ)
