"""When events happen: as scripted, or by chance at a rate that follows sleepiness."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ..pipeline.signals import Floats
from ..scenarios import KINDS, Scenario
from .drive import TrueEvent
from .noise import GRID_HZ, span
from .random_streams import RandomStreams

RELIEFS = ("rest-break", "caffeine")  # these change the KSS, so they are placed before the others
# How far a rate has gone from its alert value to that at KSS 9. Most of the way is covered after KSS 8.
URGE = ((3, 5.5, 8, 9), (0, 0.13, 0.45, 1))
LENGTH_SIGMA = 0.4
MICROSLEEP_SHORTENING = 0.5  # a microsleep at low urge is this much shorter than at KSS 9


def scripted(scenario: Scenario, duration_s: int, streams: RandomStreams) -> list[TrueEvent]:
    events, seen = [], Counter[str]()
    for event in scenario.events:
        own = streams.within(f"{event.kind} {seen[event.kind]}")
        seen[event.kind] += 1
        start_s = min(own.draw(event.at, "at"), duration_s - 1 / GRID_HZ)
        end_s = min(start_s + own.draw(event.duration or KINDS[event.kind].usual_s, "duration"), duration_s)
        events.append(TrueEvent(event.kind, start_s, end_s, own.draw(event.size, "size"), True, event.channel))
    return events


def by_chance(
    kinds: Iterable[str], scenario: Scenario, kss: Floats, signs: float, streams: RandomStreams
) -> list[TrueEvent]:
    """Poisson events of these kinds. `signs` scales the part of each rate that is due to sleepiness."""
    urge = np.interp(kss, *URGE) * signs
    events = []
    for kind in kinds:
        alert, drowsy = (streams.draw(rate, f"{kind} rate") for rate in scenario.rates.get(kind, KINDS[kind].per_hour))
        if not (alert or drowsy):
            continue
        expected = np.cumsum(np.maximum(alert + (drowsy - alert) * urge, 0) / 3600)
        rng, due, end_s = streams.stream(f"{kind} by chance"), 0.0, 0.0
        while (due := due + rng.exponential()) < expected[-1]:
            second = int(np.searchsorted(expected, due))
            start_s, length_s = second + rng.uniform(0, 0.75), KINDS[kind].usual_s * rng.lognormal(0, LENGTH_SIGMA)
            if kind == "microsleep":
                length_s *= 1.1 - MICROSLEEP_SHORTENING * (1 - min(urge[second], 1))
            if start_s >= end_s:
                end_s = min(start_s + min(length_s, KINDS[kind].longest_s), len(kss))
                events.append(TrueEvent(kind, start_s, end_s))
    return events


def during(events: Sequence[TrueEvent], kind: str, size: int, rate_hz: int = GRID_HZ) -> Floats:
    """The size of the event of this kind that is going on at each sample, or 0."""
    level = np.zeros(size)
    for event in events:
        if event.kind == kind:
            part = level[span(event.start_s, event.end_s, rate_hz)]
            np.maximum(part, event.size, out=part)
    return level
