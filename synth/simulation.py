"""Put a drive together: sleepiness, then events, then the road, then the body that feels all three."""

import operator
from collections.abc import Collection

import numpy as np

from ..pipeline.signals import BODY, CHANNELS, Signal
from ..scenarios import KINDS, Draw, Scenario
from ..scenarios.identity import random_key
from .body import simulate_body
from .drive import Drive, Origin, Truth
from .events import RELIEFS, by_chance, scripted
from .noise import GRID_HZ, stretch
from .random_streams import RandomStreams, Split
from .road import simulate_road
from .sleepiness import relieved, self_reports, trend

GENERATOR_VERSION = 1  # raised whenever the same scenario, driver and seed give another drive
UNRESPONSIVE_SHARE, UNRESPONSIVE_SIGNS = 0.1, 0.1


def simulate(
    scenario: Scenario,
    driver: int = 0,
    seed: int = 0,
    split: Split = "test",
    channels: Collection[str] = CHANNELS,
    take: int = 0,
) -> Drive:
    """One driver's drive. Asking for fewer `channels` saves time and changes none of them.

    The drivers of the "train" split are other people than those of "test", which runs draw. Another `take` is the
    same person on another day; runs draw take 0.
    """
    driver, seed = operator.index(driver), operator.index(seed)
    if split not in ("test", "train") or min(driver, seed) < 0:
        raise ValueError(f'got driver {driver}, seed {seed}, split {split!r}; allowed: 0 or more; "test" or "train"')
    if not channels or set(channels) - set(CHANNELS):
        raise ValueError(f"channels: got {channels!r}; allowed: some of {', '.join(CHANNELS)}")
    person = RandomStreams(f"{split}/{seed}/{driver}")
    # Other scripts bring other luck, so two scenarios never count the same minutes twice. A new name does not.
    streams = person.within(f"{take} {scenario.track} {random_key(scenario.sleepiness)}")
    traits = draw_traits(scenario, person)
    duration_s = round(streams.draw(scenario.duration, "duration"))

    kss = trend(scenario.sleepiness, duration_s, person, streams)
    events = scripted(scenario, duration_s, streams) + by_chance(RELIEFS, scenario, kss, traits["effect"], streams)
    kss = relieved(kss, events)
    for kind in (kind for kind in KINDS if kind not in RELIEFS):
        signs = {"microsleep": traits["steering_signs"], "yawn": traits["body_signs"]}.get(kind, 1.0)
        events += by_chance([kind], scenario, kss, traits["effect"] * signs, streams)

    slow_kss = stretch(kss, GRID_HZ)
    values, events = simulate_road(scenario.track, slow_kss, events, traits, streams.within("road"))
    beats_s = breaths_s = np.empty(0)
    if wanted := [name for name in BODY if name in channels]:
        body, beats_s, breaths_s = simulate_body(
            wanted, scenario.sensors, slow_kss, events, values["steering"], traits, person, streams.within("body")
        )
        values |= body
    return Drive(
        scenario.name,
        {name: Signal(values[name], channel.rate_hz) for name, channel in CHANNELS.items() if name in channels},
        Signal(kss, 1),
        self_reports(kss, scenario.reports, traits["report_bias"], streams),
        Truth(beats_s, breaths_s, tuple(sorted(events, key=lambda event: event.start_s)), traits),
        Origin(scenario.digest, driver, seed, split, GENERATOR_VERSION, scenario.track, take),
        streams.settle(scenario.faults),
    )


def draw_traits(scenario: Scenario, person: RandomStreams) -> dict[str, float]:
    given: dict[str, float | Draw | None] = dict(scenario.driver)
    body_signs = UNRESPONSIVE_SIGNS if person.share("unresponsive") < UNRESPONSIVE_SHARE else 1.0
    return {name: body_signs if value is None else person.draw(value, name) for name, value in given.items()}
