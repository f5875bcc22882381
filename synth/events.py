"""When events happen: as scripted, or by chance at a rate that follows sleepiness."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ..pipeline.signals import Floats
from ..scenarios import KINDS, Scenario
from ..scenarios.world.events import EventConstants
from ..scenarios.world.steering import SteeringEventConstants
from .constants import at_kss
from .drive import TrueEvent
from .grid import GRID_HZ, samples_between
from .random_streams import RandomStreams
from .story import Story


def scripted_events(
    scenario: Scenario, story: Story, constants: EventConstants, streams: RandomStreams
) -> list[TrueEvent]:
    """The scenario's events, with a number in place of each draw."""
    events = []
    seen = Counter[str]()
    for event in scenario.events:
        own = streams.within(f"{event.kind} {seen[event.kind]}")
        seen[event.kind] += 1
        length_s = own.draw(event.duration or constants.kinds.of(event.kind).usual_s, "duration")
        start_s = own.draw(event.at, "at")
        if event.moves or not start_s:
            start_s, length_s = story.placed(start_s, length_s)
        if start_s > story.drive_s:  # it does not move, and this drive is short
            continue
        start_s = min(start_s, story.drive_s - 1 / GRID_HZ)
        events.append(
            TrueEvent(
                kind=event.kind,
                start_s=start_s,
                end_s=min(start_s + length_s, story.drive_s),
                size=own.draw(event.size, "size"),
                scripted=True,
                channel=event.channel,
            )
        )
    return events


def chance_events(
    kind: str, scenario: Scenario, kss: Floats, signs: float, constants: EventConstants, streams: RandomStreams
) -> list[TrueEvent]:
    """Chance events of one kind, which never overlap. `signs` scales the part of the rate that sleepiness causes.

    Each second has its own lot, so a higher rate adds events and moves none.
    """
    usual = constants.kinds.of(kind)
    rates = scenario.rates.get(kind, (usual.alert_per_h, usual.drowsy_per_h))
    alert_per_h, drowsy_per_h = (streams.draw(rate, f"{kind} rate") for rate in rates)
    if not (alert_per_h or drowsy_per_h):
        return []
    urge = at_kss(constants.urge, kss) * signs
    chance = (alert_per_h + (drowsy_per_h - alert_per_h) * urge) / 3600
    lots = streams.stream(f"{kind} by chance").random(len(kss))
    events = []
    end_s = 0.0
    for second in np.flatnonzero(lots < chance).tolist():
        own = streams.within(f"{kind} in second {second}")
        start_s = second + own.uniform("start") * (1 - 1 / GRID_HZ)
        length_s = usual.usual_s * math.exp(constants.length_sigma * NormalDist().inv_cdf(own.uniform("length")))
        if kind == "microsleep":
            length_s *= constants.microsleep_length - constants.microsleep_shortening * (1 - min(urge[second], 1))
        if start_s >= end_s:
            end_s = min(start_s + min(length_s, KINDS[kind].longest_s), len(kss))
            events.append(TrueEvent(kind=kind, start_s=start_s, end_s=end_s))
    return events


def without_chance_at_closures(events: Sequence[TrueEvent]) -> list[TrueEvent]:
    """The events, but for those by chance that would lengthen a scripted `eyes-shut` or `long-blink`."""
    exact = [each for each in events if each.scripted and each.kind in ("eyes-shut", "long-blink")]

    def lengthens_one(event: TrueEvent) -> bool:
        shuts_by_chance = KINDS[event.kind].shuts_eyes and not event.scripted
        return shuts_by_chance and any(event.start_s <= each.end_s and each.start_s <= event.end_s for each in exact)

    return [each for each in events if not lengthens_one(each)]


def glances_s(distraction: TrueEvent, constants: SteeringEventConstants) -> list[tuple[float, float]]:
    """The start and end of each look away from the road during a distraction."""
    if not (glance_s := constants.glance_s * distraction.size):
        return []
    starts_s = np.arange(distraction.start_s, distraction.end_s, glance_s + constants.glance_back_s).tolist()
    return [(at_s, min(at_s + glance_s, distraction.end_s)) for at_s in starts_s]


def event_level(events: Sequence[TrueEvent], kind: str, size: int, rate_hz: int = GRID_HZ) -> Floats:
    """For each of `size` samples, the size of the event of this kind that is going on, or 0."""
    level = np.zeros(size)
    for event in events:
        if event.kind == kind:
            part = level[samples_between(event.start_s, event.end_s, rate_hz)]
            np.maximum(part, event.size, out=part)
    return level
