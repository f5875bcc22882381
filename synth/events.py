"""When events happen: as scripted, or by chance at a rate that follows sleepiness."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..pipeline.signals import Floats
from ..scenarios import KINDS, Scenario
from ..scenarios.world.events import EventConstants
from .constants import at_kss
from .drive import TrueEvent
from .grid import GRID_HZ, samples_between
from .random_streams import RandomStreams


def scripted_events(
    scenario: Scenario, duration_s: int, constants: EventConstants, streams: RandomStreams
) -> list[TrueEvent]:
    """The scenario's events, with a number in place of each draw."""
    events = []
    seen = Counter[str]()
    for event in scenario.events:
        own = streams.within(f"{event.kind} {seen[event.kind]}")
        seen[event.kind] += 1
        start_s = min(own.draw(event.at, "at"), duration_s - 1 / GRID_HZ)
        length_s = own.draw(event.duration or constants.kinds.of(event.kind).usual_s, "duration")
        events.append(
            TrueEvent(
                kind=event.kind,
                start_s=start_s,
                end_s=min(start_s + length_s, duration_s),
                size=own.draw(event.size, "size"),
                scripted=True,
                channel=event.channel,
            )
        )
    return events


def chance_events(
    kind: str, scenario: Scenario, kss: Floats, signs: float, constants: EventConstants, streams: RandomStreams
) -> list[TrueEvent]:
    """Poisson events of one kind, which never overlap. `signs` scales the part of the rate that sleepiness causes."""
    usual = constants.kinds.of(kind)
    rates = scenario.rates.get(kind, (usual.alert_per_h, usual.drowsy_per_h))
    alert_per_h, drowsy_per_h = (streams.draw(rate, f"{kind} rate") for rate in rates)
    if not (alert_per_h or drowsy_per_h):
        return []
    urge = at_kss(constants.urge, kss) * signs
    expected_count = np.cumsum(np.maximum(alert_per_h + (drowsy_per_h - alert_per_h) * urge, 0) / 3600)
    rng = streams.stream(f"{kind} by chance")
    events = []
    due = end_s = 0.0
    while (due := due + rng.exponential()) < expected_count[-1]:
        second = int(np.searchsorted(expected_count, due))
        start_s = second + rng.uniform(0, 1 - 1 / GRID_HZ)
        length_s = usual.usual_s * rng.lognormal(0, constants.length_sigma)
        if kind == "microsleep":
            length_s *= constants.microsleep_length - constants.microsleep_shortening * (1 - min(urge[second], 1))
        if start_s >= end_s:
            end_s = min(start_s + min(length_s, KINDS[kind].longest_s), len(kss))
            events.append(TrueEvent(kind=kind, start_s=start_s, end_s=end_s))
    return events


def event_level(events: Sequence[TrueEvent], kind: str, size: int, rate_hz: int = GRID_HZ) -> Floats:
    """For each of `size` samples, the size of the event of this kind that is going on, or 0."""
    level = np.zeros(size)
    for event in events:
        if event.kind == kind:
            part = level[samples_between(event.start_s, event.end_s, rate_hz)]
            np.maximum(part, event.size, out=part)
    return level
