"""Every constant of the generator is in the world, and every constant of the world is in the generator."""

import ast
import dis
import importlib
import pickle
import pkgutil
import re

import numpy as np
import pytest
from numba.extending import is_jitted
from pydantic import BaseModel, ValidationError

from drowsebench import synth
from drowsebench.pipeline import CHANNELS
from drowsebench.scenarios import DEFAULT_WORLD, KINDS, Scenario, World
from drowsebench.scenarios.world.constants import ByEventKind, Constants, Row
from drowsebench.synth import simulate

# Rates and sizes of grids and tables, how much road is laid, the codes of lapses, gravity, and what a closure is.
STRUCTURAL = {
    *("GRID_HZ", "BODY_HZ", "VEHICLE_HZ", "VEHICLE_SAMPLES_PER_TICK", "_SAMPLES_PER_MEMORY", "_JOLTS_PER_TICK"),
    *("_SHAPE_HZ", "_SHAPE_FROM_S", "_SHAPE_TO_S", "_STEP_S", "_STEPS_PER_TICK", "_KEPT_BITS"),
    *("_KNOTS_PER_SWING", "STEP_M", "_PROFILES", "_FASTEST_MPS", "_IN_SIGHT_M", "GRAVITY_MPS2"),
    *("ATTENTIVE", "HOLDING", "LOOKING_AWAY", "DOZING", "SCRIPTED_SLEEP", "LANE_CENTRING"),
    *("CAMERA_HZ", "SHUT", "SHORTEST_CLOSURE_S"),
}

SCRIPT = [{"at": 2 + 3 * index, "kind": kind} for index, kind in enumerate(KINDS) if kind != "rest-break"]
NIGHT = {"clock": "05:00", "history": [{"sleep": "9h", "awake": "16h"}, {"sleep": "5h", "awake": "1h"}]}
DRIVER = 18  # one of those who show almost no bodily sign
BUSY = {"body_signs": 1, "restlessness": 10, "responses_per_min": 20}
# Between them, these short drives meet every part of the model. The first meets the most.
SCENARIOS = [
    Scenario(name="probe", **fields)
    for fields in (
        {
            "duration": 80,
            "sleepiness": {"kss": [[0, 1], [60, 9]]},
            "driver": BUSY,
            "events": [*SCRIPT, {"at": 65, "kind": "rest-break"}],
            "rates": {"microsleep": [300, 600]},
        },
        {
            "duration": 90,
            "track": "bus-track",
            "sleepiness": {"three_process": NIGHT | {"offset": 0}},
            "sensors": {"placement": "wrist"},
            "driver": {"breath_variation": 0.6},
            "events": [{"at": 2, "kind": "rest-break", "duration": 10}, {"at": 60, "kind": "distraction", "size": 3}],
        },
        {
            "duration": 30,
            "sleepiness": {"three_process": NIGHT | {"mapping": "fips", "offset": 0}},
            "events": [{"at": 5, "kind": "yawn"}],
        },
        {
            "duration": 400,
            "sleepiness": {"kss": [[0, 3], [100, 9]]},
            "driver": {"breath_variation": 0.6, "effect": 2, "body_signs": 1, "squints_per_h": 60},
        },
    )
]
ROAD_EVENTS = {"town": 6, "jam": 3, "roadworks": 4, "cruise-control": 2, "lane-centring": 3, "lane-change": 10}
CENTRING = [{"at": 100, "kind": "lane-centring", "duration": 400}]
# Long drives on real roads, in which only the vehicle is looked at.
JOURNEYS = [
    Scenario(name="probe", duration=duration, sleepiness={"kss": [[0, 3.5], [600, 9]]}, **fields)
    for duration, fields in (
        (1500, {"track": "motorway", "vehicle": "lorry", "rates": ROAD_EVENTS, "events": CENTRING}),
        (1500, {"track": "country-road", "rates": ROAD_EVENTS}),
        (1500, {"track": "motorway", "vehicle": "bus", "rates": ROAD_EVENTS, "events": CENTRING}),
        (3600, {"track": "country-road"}),  # with a pass by the oncoming lane
        (3600, {"track": [{"road": "motorway", "length": "60km"}, {"road": "country-road"}]}),
    )
]
# The first is a range from 1 to 1. The others say how the eyes follow a scale, which is 1 by default.
NOT_ALONE = {("road", "country_road", "lanes", 0), ("eyes", "sign_power"), ("eyes", "camera", "by_movement")}
ON_THE_ROAD = ("road", "journey", "vehicles", "steering")


def numbers(value, path=()):
    """Each number in a world's data, with the keys and indices that lead to it."""
    if isinstance(value, dict | tuple):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers(part, (*path, key))
    else:
        yield path, value


def change_at(data, path, number):
    """The least that `World` needs to be given to have this number there."""
    if not path:
        return number
    changed = change_at(data[path[0]], path[1:], number)
    if isinstance(data, dict):
        return {path[0]: changed}
    return (*data[: path[0]], changed, *data[path[0] + 1 :])


def content(drive):
    arrays = [signal.values for signal in (*drive.signals.values(), drive.kss)]
    return [
        each.tobytes() for each in (*arrays, drive.reports, drive.truth.departures_s, drive.truth.route.lanes)
    ], drive.truth.events


class Probe:
    """A drive in any world, beside the same in the default one."""

    def __init__(self, scenario, channels):
        self.drive = lambda world: simulate(scenario, DRIVER, channels=channels, world=world)
        self.usual = content(self.drive(DEFAULT_WORLD))

    def differs_in(self, world):
        try:
            return content(self.drive(world)) != self.usual
        except ValueError:  # the model is unstable there
            return False


def probes_of(section):
    """The body takes most of the time, so it is left out where the vehicle and the KSS tell enough."""
    vehicle = ["steering", "indicator", "lane_quality"]
    short = [
        Probe(each, vehicle if section in ("sleepiness", "events", *ON_THE_ROAD) else CHANNELS) for each in SCENARIOS
    ]
    long = JOURNEYS if section in ON_THE_ROAD else JOURNEYS[1:2] if section in ("instruments", "sleepiness") else []
    return short + [Probe(each, vehicle) for each in long]


def changes_a_drive(probes, data, path, number):
    """A limit needs a large change to be felt, and a rare event a high rate."""
    others = [number * factor for factor in (0.9, 0.25, 3, 0.005, 100, 0.6, 2)] if number else [1, 600, 0.1]
    for other in [*others, number + 1]:
        try:
            world = World(**change_at(data, path, type(number)(other)))
        except ValidationError:
            continue
        if found := next((probe for probe in probes if probe.differs_in(world)), None):
            probes.insert(0, probes.pop(probes.index(found)))  # it is the likeliest to show the next constant too
            return True
    return False


@pytest.mark.slow
@pytest.mark.parametrize("section", [name for name, value in DEFAULT_WORLD if isinstance(value, Constants)])
def test_every_constant_changes_some_drive(section):
    data, probes = DEFAULT_WORLD.model_dump(), probes_of(section)
    idle = [path for path, each in numbers(data[section], (section,)) if not changes_a_drive(probes, data, path, each)]
    idle = [path for path in idle if path not in NOT_ALONE]
    assert not idle, " ".join(".".join(map(str, path)) for path in idle)


def modules():
    return [importlib.import_module(each.name) for each in pkgutil.walk_packages(synth.__path__, "drowsebench.synth.")]


def test_no_kernel_reads_a_constant_of_the_model_from_its_module():
    """Numba would freeze it into the cached code."""
    read = set()
    for kernel in (value for module in modules() for value in vars(module).values() if is_jitted(value)):
        function = kernel.py_func
        for step in dis.get_instructions(function):
            if step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__:
                value = function.__globals__[step.argval]
                if value is not np and not (is_jitted(value) and value.__module__ == kernel.__module__):
                    read.add(step.argval)
    assert "GRID_HZ" in read
    assert read - {"LoopOutputs"} <= STRUCTURAL


def test_the_generator_holds_no_constant_of_its_own(root):
    nodes = [node for path in (root / "synth").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    named = {name for name in assigned if re.fullmatch(r"[A-Z_]{2,}", name)}
    assert named - STRUCTURAL == {"GENERATOR_VERSION", "PRODUCERS"}
    fractions = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, float)}
    structural = {0.2, 0.75, 1.5, 9.81, 10, 50, 2000}  # the values of the names above
    assert fractions - structural <= {0, 1e-30, 1e-9, 0.5, 1, 2, 3.6}  # tiny and plain numbers, and km/h


def sections(section):
    yield section
    for _, value in section:
        if isinstance(value, BaseModel):
            yield from sections(value)


def test_every_constant_has_its_unit_standing_and_source():
    for section in sections(DEFAULT_WORLD):
        for name, value in section:
            declared = type(section).model_fields[name].json_schema_extra
            if isinstance(section, Row):
                assert "unit" in declared, name
            elif not isinstance(value, Constants):
                assert "unit" in declared and declared["source"], name
                assert declared["standing"] in ("measured", "published", "assumed"), name


def test_the_world_knows_the_kinds_of_event():
    assert list(DEFAULT_WORLD.events.kinds.by_kind()) == list(KINDS)
    for section in sections(DEFAULT_WORLD):
        assert not isinstance(section, ByEventKind) or set(section.by_kind()) <= set(KINDS)


def test_a_constant_of_a_kernel_takes_effect_and_leaves_nothing_behind(steady):
    scenario = steady(driver={"creep": 0}, sensors={"ideal": True})
    before = simulate(scenario)
    slow = simulate(scenario, world=World(vehicles={"car": {"ratio": 30.8}}))
    ratio = slow.signals["steering"].values.mean() / before.signals["steering"].values.mean()
    assert ratio == pytest.approx(2, rel=0.03)  # twice the ratio needs twice the wheel to hold the ring
    assert content(simulate(scenario)) == content(before)


def test_a_delay_of_seconds_is_as_long_as_it_says(steady):
    """It is longer than the loop's buffers are in the default world."""
    scenario = steady(duration=20, driver={"creep": 0}, sensors={"ideal": True})
    worlds = [World(steering={"control": {"motor_steps": steps}}) for steps in (6, 300, 600)]
    usual, late, never = (simulate(scenario, world=each).signals["steering"].values for each in worlds)
    assert np.flatnonzero(late - never)[0] - np.flatnonzero(usual - never)[0] == 300 - 6


def test_the_origin_covers_the_world(steady):
    scenario = steady(duration=5)
    worlds = [World(), World(heart={"mayer_hz": 0.1}), World(heart={"mayer_hz": 0.11}), World(skin={"rise_s": 1})]
    hashes = [simulate(scenario, world=world).origin.scenario_hash for world in worlds]
    assert hashes[0] == scenario.digest
    assert len(set(hashes)) == len(worlds)
    assert simulate(scenario, world=World(heart={"mayer_hz": 0.095})).origin == simulate(scenario).origin
    assert simulate(steady(duration=6), world=worlds[1]).origin.scenario_hash != hashes[1]


def test_a_row_given_in_part_keeps_its_other_defaults_and_survives_a_round_trip():
    world = World(sensors={"wrist": {"ppg_tremor": 0.3}}, body={"influences": {"yawn": {"heart_rate": 0}}})
    assert dict(world.sensors.wrist) == dict(DEFAULT_WORLD.sensors.wrist) | {"ppg_tremor": 0.3}
    assert (world.body.influences.yawn.heart_rate, world.body.influences.yawn.pulse_height) == (0, -0.25)
    assert World.model_validate_json(world.model_dump_json()) == pickle.loads(pickle.dumps(world)) == world
    assert world.digest != World(sensors={"wrist": {"ppg_tremor": 0.3}}).digest
    assert len({world, World(), World()}) == 2


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"heart": {"mayer_hertz": 0.1}}, "did you mean 'mayer_hz'"),
        ({"vehicles": {"car": {"mass": 900}}}, "did you mean 'mass_kg'"),
        ({"breathing": {"memory": 2}}, "got 2; allowed: 0 to 1"),
        ({"breathing": {"memory": {"uniform": [0, 1]}}}, "a finite number"),
        ({"breathing": {"length_range_s": [5, 2]}}, "lower end comes first"),
        ({"body": {"signs": [[5, 0], [3, 1]]}}, "higher KSS"),
        ({"events": {"kinds": {"yawn": {"usual_s": 60}}}}, "up to 15 s"),
        ({"sleepiness": {"three_process": {"brake_level": 15}}}, "brake_level < highest_level"),
    ],
)
def test_a_mistake_in_a_world_is_named(given, words):
    with pytest.raises(ValueError, match=words):
        World(**given)


def test_what_is_no_world_or_an_unstable_one_is_an_error(steady):
    with pytest.raises(TypeError, match="world: got 3"):
        simulate(steady(), world=3)
    with pytest.raises(ValueError, match="not finite"):
        simulate(steady(), channels=["lane_offset"], world=World(vehicles={"car": {"mass_kg": 1}}))
