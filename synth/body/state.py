"""The slow state of the body: each level is the driver's own, moved by sleepiness, by events and by plain drift."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...pipeline.signals import Floats
from ..drive import TrueEvent
from ..events import during
from ..noise import GRID_HZ, lag, swell
from ..random_streams import RandomStreams
from ..sleepiness import caffeine

SIGNS = ((1, 3, 5, 6, 7, 8, 9), (-0.15, 0, 0.2, 0.35, 0.6, 0.9, 1.1))  # by KSS: 0 at 3, and 1 at 8.5
DRIFT_S, AROUSAL_S = 1200, 420

# For each level, as logarithms: the SD of its own drift, and what one SD of arousal does to it.
LEVELS = {
    "heart_rate": (0.018, 0.018),
    "sinus_arrhythmia": (0.12, -0.08),
    "mayer_wave": (0.15, 0.0),
    "heart_wander": (0.1, 0.0),
    "pulse_height": (0.14, -0.07),
    "breath_rate": (0.04, 0.03),
    "breath_depth": (0.12, 0.0),
    "breath_variation": (0.2, 0.0),
    "eda_level": (0.13, 0.05),
    "responses": (0.25, 0.25),
}
# For each kind of event: the time constant with which it sets in and fades, and the logarithms of what it does.
INFLUENCES: dict[str, tuple[float, dict[str, float]]] = {
    "microsleep": (2, {"heart_rate": -0.06, "breath_depth": -0.4, "breath_rate": -0.15, "responses": -2.0}),
    "yawn": (3, {"heart_rate": 0.1, "pulse_height": -0.25}),
    "startle": (4, {"heart_rate": 0.3, "pulse_height": -0.9, "breath_rate": 0.5, "breath_depth": 0.5}),
    "rest-break": (40, {"heart_rate": 0.1, "sinus_arrhythmia": -0.25, "breath_variation": 0.4, "responses": 0.4}),
    "talking": (6, {"heart_rate": 0.05, "breath_rate": -0.2, "breath_variation": 0.7, "responses": 0.6}),
    "distraction": (6, {"heart_rate": 0.03, "breath_rate": 0.1, "sinus_arrhythmia": -0.2, "responses": 0.5}),
    "lane-change": (5, {"heart_rate": 0.03, "responses": 0.8}),
    "crosswind": (20, {"heart_rate": 0.025, "responses": 0.3}),
    "cabin-heat": (240, {"heart_rate": 0.07, "sinus_arrhythmia": -0.2, "eda_level": 0.45, "pulse_height": 0.35}),
    "relaxing": (
        90,
        {"heart_rate": -0.05, "sinus_arrhythmia": 0.25, "pulse_height": 0.15, "breath_rate": -0.14}
        | {"breath_depth": 0.1, "breath_variation": -0.15, "eda_level": -0.17, "responses": -0.6},
    ),
}
CAFFEINE = {"heart_rate": -0.015, "pulse_height": -0.15, "breath_rate": 0.03, "eda_level": 0.15, "responses": 0.3}
WAKING_STARTLE = 0.2  # for each second slept, up to one whole startle


class BodyState:
    def __init__(
        self, kss: Floats, events: Sequence[TrueEvent], traits: Mapping[str, float], streams: RandomStreams
    ) -> None:
        self.size, self.duration_s, self.traits, self.streams = len(kss), len(kss) // GRID_HZ, traits, streams
        self.events = [*events, *(_waking(event) for event in events if event.kind == "microsleep")]
        self._signs = np.interp(kss, *SIGNS) * traits["effect"] * traits["body_signs"]
        self._arousal = swell(streams.stream("arousal"), self.size, AROUSAL_S * GRID_HZ)
        kinds = {event.kind for event in self.events}
        self._influences = [
            (lag(during(self.events, kind, self.size), memory_s * float(GRID_HZ)), changes)
            for kind, (memory_s, changes) in INFLUENCES.items()
            if kind in kinds
        ]
        if "caffeine" in kinds:
            self._influences.append((np.minimum(caffeine(events, self.size, GRID_HZ), 3), CAFFEINE))

    def factor(self, level: str) -> Floats:
        """What the driver's alert level is multiplied by, over time."""
        own, aroused = LEVELS[level]
        log = own * swell(self.streams.stream(f"{level} drift"), self.size, DRIFT_S * GRID_HZ) + aroused * self._arousal
        log += np.log1p(self.traits[f"{level}_change"]) * self._signs
        for strength, changes in self._influences:
            if level in changes:
                log += changes[level] * strength
        return np.exp(np.clip(log, -3, 2))


def _waking(microsleep: TrueEvent) -> TrueEvent:
    size = min(WAKING_STARTLE * (microsleep.end_s - microsleep.start_s), 1) * microsleep.size
    return TrueEvent("startle", microsleep.end_s, microsleep.end_s + 2, size)
