"""Put a drive together: sleepiness, then events, then the road, then the body that feels all three."""

import operator
from collections.abc import Collection, Mapping

import numpy as np

from ..pipeline.signals import BODY, CHANNELS, USUAL_CHANNELS, Floats, Signal
from ..scenarios import KINDS, Scenario, World
from ..scenarios.track import track_name
from ..scenarios.world_files import CENTRAL, WorldChoice
from .body import Body
from .drive import Drive, Origin, TrueEvent, Truth
from .events import chance_events, scripted_events, without_chance_at_closures
from .eyes import Eyes, EyeState
from .grid import GRID_HZ
from .noise import upsample
from .producers import Models, check_channels, produce
from .random_streams import RandomStreams, Split
from .road import road_of, simulate_driving, vehicle_of
from .sleepiness import relieved_kss, scripted_kss, self_reports
from .story import Story

GENERATOR_VERSION = 2  # raised whenever the same scenario, driver and seed give another drive


def simulate(
    scenario: Scenario,
    driver: int = 0,
    seed: int = 0,
    split: Split = "test",
    channels: Collection[str] = USUAL_CHANNELS,
    take: int = 0,
    *,
    world: WorldChoice | None = None,
) -> Drive:
    """Generate one driver's drive. Asking for fewer `channels` saves time and changes none of them.

    The drivers of the "train" split are other people than those of "test", which runs draw. Another `take` is the
    same person on another day; runs draw take 0. A `world`, by name, path or value, takes the place of the
    scenario's own: it has other constants, and the same random streams.
    """
    driver, seed = operator.index(driver), operator.index(seed)
    if split not in ("test", "train") or min(driver, seed) < 0:
        raise ValueError(f'got driver {driver}, seed {seed}, split {split!r}; allowed: 0 or more; "test" or "train"')
    scenario = scenario.in_world(world)
    world = scenario.world or CENTRAL
    check_channels(channels)
    person, streams = _random_streams(scenario, driver, seed, split, take)
    traits = draw_traits(scenario, world, person)
    story = Story.drawn(scenario, streams)
    duration_s = story.drive_s

    kss, events = _sleepiness_and_events(scenario, story, traits, world, person, streams)
    grid_kss = upsample(kss, GRID_HZ)
    road = road_of(scenario, duration_s, world.road, streams.within("layout"))
    driving = simulate_driving(road, vehicle_of(scenario), grid_kss, events, traits, world, streams.within("road"))
    body = Body(
        sensors=scenario.sensors,
        kss=grid_kss,
        events=driving.events,
        steering_deg=driving.steering_deg,
        traits=traits,
        world=world,
        person=person,
        streams=streams.within("body"),
    )
    eyes = Eyes(
        state=EyeState(kss, driving.mood[::GRID_HZ], traits, world, streams.within("eyes")),
        events=driving.events,
        steering=world.steering.events,
    )
    models = Models(
        driving=driving,
        body=body,
        eyes=eyes,
        sensors=scenario.sensors,
        world=world,
        person=person,
        streams=streams.within("sensors"),
    )
    return Drive(
        name=scenario.name,
        signals={name: produce(name, models, duration_s) for name in CHANNELS if name in channels},
        kss=Signal(kss, 1),
        reports=self_reports(kss, scenario.reports, traits["report_bias"], world.sleepiness, streams),
        truth=Truth(
            beats_s=body.beats_s if "ppg" in channels or "since_beat" in channels else np.empty(0),
            breaths_s=body.breaths_s if any(name in channels for name in BODY) else np.empty(0),
            events=tuple(sorted(driving.events, key=lambda event: event.start_s)),
            traits=traits,
            route=driving.route,
            departures_s=driving.departures_s,
            closures_s=eyes.closures_s,
        ),
        origin=Origin(
            scenario_hash=scenario.digest,
            driver=driver,
            seed=seed,
            split=split,
            generator=GENERATOR_VERSION,
            track=track_name(scenario.track),
            take=take,
            world=world.name,
        ),
        faults=tuple(map(story.with_fault_placed, streams.settle(scenario.faults))),
        notices=story.notices(scenario),
    )


def simulate_sleepiness(scenario: Scenario, driver: int = 0, seed: int = 0) -> tuple[Floats, list[TrueEvent]]:
    """The true KSS at each second of the drive that `simulate` gives, and its events before any driving."""
    world = scenario.world or CENTRAL
    person, streams = _random_streams(scenario, driver, seed, "test", 0)
    traits = draw_traits(scenario, world, person)
    return _sleepiness_and_events(scenario, Story.drawn(scenario, streams), traits, world, person, streams)


def drive_length_s(scenario: Scenario, driver: int, seed: int, split: Split, take: int) -> int:
    """How long the drive that `simulate` gives will last."""
    _, streams = _random_streams(scenario, driver, seed, split, take)
    return Story.drawn(scenario, streams).drive_s


def _random_streams(
    scenario: Scenario, driver: int, seed: int, split: Split, take: int
) -> tuple[RandomStreams, RandomStreams]:
    """Those of the person, and those of this drive of theirs."""
    person = RandomStreams(f"{split}/{seed}/{driver}")
    return person, person.within(f"{take} {scenario.noise_key}")


def draw_traits(scenario: Scenario, world: World, person: RandomStreams) -> dict[str, float]:
    """This person's value of each trait. Each is drawn under its own name, so a new trait moves no other."""
    given = dict(scenario.driver)
    if given["body_signs"] is None:
        unresponsive = person.uniform("unresponsive") < world.body.unresponsive_share
        given["body_signs"] = world.body.unresponsive_signs if unresponsive else 1.0
    if given["glasses"] is None:
        given["glasses"] = float(person.uniform("wears glasses") < world.eyes.camera.glasses_share)
    return {name: person.draw(value, name) for name, value in given.items()}


def _sleepiness_and_events(
    scenario: Scenario,
    story: Story,
    traits: Mapping[str, float],
    world: World,
    person: RandomStreams,
    streams: RandomStreams,
) -> tuple[Floats, list[TrueEvent]]:
    """The true KSS at each second, and the events. Those that lower the KSS are placed before those that follow it."""

    def by_chance(kind: str, kss: Floats) -> list[TrueEvent]:
        body_signs = traits["body_signs"] * world.body.sign_scale
        signs = {"microsleep": traits["steering_signs"], "yawn": body_signs}.get(kind, 1.0)
        return chance_events(kind, scenario, kss, traits["effect"] * signs, world.events, streams)

    kss = scripted_kss(scenario.sleepiness, story, world.sleepiness, person, streams)
    events = scripted_events(scenario, story, world.events, streams)
    for name, kind in KINDS.items():
        if kind.lowers_kss:
            events += by_chance(name, kss)
    kss = relieved_kss(kss, events, world.sleepiness)
    for name, kind in KINDS.items():
        if not kind.lowers_kss:
            events += by_chance(name, kss)
    return kss, without_chance_at_closures(events)
