"""The slow state of the body: each level is the driver's own, moved by sleepiness, by events and by plain drift."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import World
from ...scenarios.world.body import BodyConstants, LevelChanges
from ..constants import at_kss
from ..drive import TrueEvent
from ..events import event_level
from ..grid import GRID_HZ
from ..noise import low_pass, smooth_drift
from ..random_streams import RandomStreams
from ..sleepiness import cups_in_blood


class BodyState:
    """All on the slow grid, which has `size` ticks."""

    def __init__(
        self,
        kss: Floats,
        events: Sequence[TrueEvent],
        traits: Mapping[str, float],
        world: World,
        streams: RandomStreams,
    ) -> None:
        self.size = len(kss)
        self.duration_s = len(kss) // GRID_HZ
        self.traits = traits
        self.streams = streams
        self._constants = constants = world.body
        self.events = [*events, *(_waking_startle(each, constants) for each in events if each.kind == "microsleep")]
        self._signs = at_kss(constants.signs, kss) * traits["effect"] * traits["body_signs"]
        self._arousal = smooth_drift(streams.stream("arousal"), self.size, constants.arousal_s * GRID_HZ)
        kinds = {event.kind for event in self.events}
        self._influences: list[tuple[Floats, LevelChanges]] = [
            (low_pass(event_level(self.events, kind, self.size), influence.lag_s * GRID_HZ), influence)
            for kind, influence in constants.influences.by_kind().items()
            if kind in kinds
        ]
        if "caffeine" in kinds:
            cups = cups_in_blood(events, self.size, GRID_HZ, world.sleepiness)
            self._influences.append((np.minimum(cups, constants.most_cups), constants.caffeine))

    def factor(self, level: str) -> Floats:
        """What the driver's alert value of a level, such as "heart_rate", is multiplied by at each tick."""
        constants = self._constants
        level_drift = getattr(constants.drifts, level)
        own_drift = smooth_drift(self.streams.stream(f"{level} drift"), self.size, constants.drift_s * GRID_HZ)
        log_factor = level_drift.sd * own_drift + level_drift.by_arousal * self._arousal
        log_factor += np.log1p(self.traits[f"{level}_change"]) * self._signs
        for strength, changes in self._influences:
            if change := getattr(changes, level):
                log_factor += change * strength
        return np.asarray(np.exp(np.clip(log_factor, *constants.log_factor_range)))


def _waking_startle(microsleep: TrueEvent, constants: BodyConstants) -> TrueEvent:
    slept_s = microsleep.end_s - microsleep.start_s
    return TrueEvent(
        kind="startle",
        start_s=microsleep.end_s,
        end_s=microsleep.end_s + constants.waking_startle_s,
        size=min(constants.waking_startle_per_s * slept_s, constants.largest_waking_startle) * microsleep.size,
    )
