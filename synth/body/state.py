"""The slow state of the body: each level is the driver's own, moved by sleepiness, by events and by plain drift."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...pipeline.signals import Floats
from ...scenarios import World
from ...scenarios.world.body import BodyConstants, LevelChanges
from ..constants import at_kss
from ..drive import TrueEvent
from ..events import event_level
from ..grid import GRID_HZ
from ..noise import drift, low_pass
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
        self._signs = at_kss(constants.signs, kss) * traits["effect"] * traits["body_signs"] * constants.sign_scale
        self._arousal = drift(streams.stream("arousal"), self.size, constants.arousal_s * GRID_HZ)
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
        own_drift = drift(self.streams.stream(f"{level} drift"), self.size, constants.drift_s * GRID_HZ)
        shift = constants.heart_rate_shift if level == "heart_rate" else 0
        log_factor = level_drift.sd * own_drift + level_drift.by_arousal * self._arousal
        log_factor += (np.log1p(self.traits[f"{level}_change"]) + shift) * self._signs
        # The drift is rough at every scale, and is smoothed together with the signs: no filter can part the two.
        for _ in range(2):
            log_factor = low_pass(log_factor, constants.settling_s * GRID_HZ, log_factor[0])
        for strength, changes in self._influences:
            if change := getattr(changes, level):
                log_factor += change * strength
        return np.asarray(np.exp(np.clip(log_factor, *constants.log_factor_range)))


def felt_events(
    events: Sequence[TrueEvent], body_signs: float, constants: BodyConstants, streams: RandomStreams
) -> list[TrueEvent]:
    """The events, sized as the body shows them. No two brief ones are alike, and a microsleep's mark is a sign."""
    scales = {"yawn": 1.0, "startle": 1.0, "microsleep": body_signs * constants.sign_scale}
    rngs = {kind: streams.stream(f"{kind} sizes") for kind in scales}
    sigma = constants.brief_event_sigma
    return [
        replace(each, size=each.size * scales[each.kind] * rngs[each.kind].lognormal(-(sigma**2) / 2, sigma))
        if each.kind in scales
        else each
        for each in sorted(events, key=lambda event: event.start_s)
    ]


def _waking_startle(microsleep: TrueEvent, constants: BodyConstants) -> TrueEvent:
    slept_s = microsleep.end_s - microsleep.start_s
    return TrueEvent(
        kind="startle",
        start_s=microsleep.end_s,
        end_s=microsleep.end_s + constants.waking_startle_s,
        size=min(constants.waking_startle_per_s * slept_s, constants.largest_waking_startle) * microsleep.size,
    )
