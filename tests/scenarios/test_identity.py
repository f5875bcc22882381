"""Hashes and random streams stay as release 0.1.0 made them, whatever fields are added. It wrote the values here."""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from pydantic import Field

from drowsebench.scenarios import (
    Day,
    Driver,
    Event,
    Reports,
    Scenario,
    Sensors,
    Sleepiness,
    ThreeProcess,
    World,
)
from drowsebench.scenarios.faults import Fault
from drowsebench.scenarios.identity import faults_text
from drowsebench.scenarios.quantities import Value, Within
from drowsebench.scenarios.world.vehicles import Vehicle, VehicleConstants
from drowsebench.synth import simulate

RELEASED = json.loads(Path(__file__).with_name("released_hashes.json").read_text())
FULL_HASH = "d8745fad9475c45c0bc866fed5e88a371c795b84c74026904747b36336e9de29"
FULL = {
    "name": "full",
    "track": "bus-track",
    "duration": {"uniform": ["1h", "2h"]},
    "sleepiness": {
        "three_process": {"clock": "02:30", "history": [{"sleep": "6h", "awake": "18h"}], "mapping": "fips"},
        "waxing": 1e-7,
    },
    "reports": {"every": "10min"},
    "driver": RELEASED["driver"] | {"body_signs": 0.5, "pace": {"normal": [0.5, 0.1]}},
    "sensors": {"placement": "wrist"},
    "events": [{"at": 60, "kind": "clipping", "channel": "eda"}],
    "faults": [{"kind": "delay", "by": {"lognormal": [0.5, 0.2]}, "seed": 3}],
    "rates": {"yawn": 0, "talking": [1, 5]},
}
LATER_DRAW = Annotated[Value, Within(0, 9), Field(default={"normal": [4, 1]}, validate_default=True)]


# The schema as a later release might have it, with a new field at every depth.
class LaterDay(Day):
    naps: int = 0


class LaterThreeProcess(ThreeProcess):
    history: tuple[LaterDay, ...]
    chronotype: LATER_DRAW


class LaterSleepiness(Sleepiness):
    three_process: LaterThreeProcess | None = None
    boredom: LATER_DRAW


class LaterReports(Reports):
    scale: str = "kss"


class LaterDriver(Driver):
    blink_rate: LATER_DRAW


class LaterSensors(Sensors):
    cameras: list[str] = Field(default_factory=list)


class LaterEvent(Event):
    side: str | None = None


class LaterFault(Fault):
    repeats: int = 1


class LaterScenario(Scenario):
    sleepiness: LaterSleepiness
    reports: LaterReports = LaterReports()
    driver: LaterDriver = LaterDriver()
    sensors: LaterSensors = LaterSensors()
    events: tuple[LaterEvent, ...] = ()
    faults: tuple[LaterFault, ...] = ()


def later_with(path, value):
    data = part = json.loads(json.dumps(FULL))
    for step in path[:-1]:
        part = part[step]
    part[path[-1]] = value
    return LaterScenario(**data)


def test_each_scenario_of_the_release_keeps_its_hash():
    for digest, written in RELEASED["scenarios"].items():
        tables = written | {"driver": RELEASED["driver"] | written.get("driver", {})}  # the defaults have changed since
        assert Scenario(**tables).digest == LaterScenario(**tables).digest == digest, tables["name"]


def test_new_fields_at_their_defaults_leave_the_hash_alone():
    assert Scenario(**FULL).digest == LaterScenario(**FULL).digest == FULL_HASH


@pytest.mark.parametrize(
    ("path", "default", "other"),
    [
        (("sleepiness", "three_process", "history", 0, "naps"), 0, 1),
        (("sleepiness", "three_process", "chronotype"), {"normal": [4, 1]}, {"normal": [4, 2]}),
        (("sleepiness", "boredom"), {"normal": [4, 1]}, 4),
        (("reports", "scale"), "kss", "sss"),
        (("driver", "blink_rate"), {"normal": [4, 1]}, 0),
        (("sensors", "cameras"), [], ["face"]),
        (("events", 0, "side"), None, "left"),
        (("faults", 0, "repeats"), 1, 2),
        (("world",), {"heart": {"mayer_hz": 0.095}}, {"heart": {"mayer_hz": 0.1}}),
    ],
)
def test_a_new_field_counts_once_it_differs_from_its_default(path, default, other):
    assert later_with(path, default).digest == FULL_HASH != later_with(path, other).digest


def test_new_fields_and_traits_shift_no_random_draw():
    short = FULL | {"duration": {"uniform": [100, 200]}, "faults": [{"kind": "delay", "by": {"uniform": [1, 2]}}]}
    now, later = simulate(Scenario(**short), 3), simulate(LaterScenario(**short), 3)
    assert all(np.array_equal(later.signals[name].values, signal.values) for name, signal in now.signals.items())
    assert np.array_equal(later.reports, now.reports)
    assert (later.origin, later.truth.events) == (now.origin, now.truth.events)
    assert later.truth.traits.items() > now.truth.traits.items()
    assert faults_text(later.faults) == faults_text(now.faults)


def test_a_new_constant_leaves_the_hash_of_a_changed_world_alone():
    class LaterVehicle(Vehicle):
        height_m: float

    class LaterVehicles(VehicleConstants):
        car: LaterVehicle = LaterVehicle(**dict(World().vehicles.car), height_m=1.5)
        friction: float = 1.0

    class LaterWorld(World):
        vehicles: LaterVehicles = LaterVehicles()

    changed = {"vehicles": {"car": {"ratio": 23}}}
    assert World(**changed).digest == LaterWorld(**changed).digest != LaterWorld().digest
    assert LaterWorld(vehicles={"car": {"ratio": 23, "height_m": 2}}).digest != World(**changed).digest


@pytest.mark.parametrize("schema", [Fault, LaterFault])
def test_faults_have_their_released_text(schema):
    dropout = schema(kind="dropout", channel="ppg", at={"uniform": [60, 120]})
    lost = schema(kind="lost-frames", share=1e-5, seed=3)
    unset = "size_bytes=None, every=None, by=None, ppm=None, range_deg=None, width_deg=None"
    dropout_text = (
        "Fault(at=Draw(kind='uniform', parameters=(60.0, 120.0), low=60.0, high=120.0), kind='dropout', "
        f"duration=None, seed=None, channel='ppg', share=None, {unset})"
    )
    lost_text = f"Fault(at=0.0, kind='lost-frames', duration=None, seed=3, channel=None, share=1e-05, {unset})"
    assert faults_text([dropout, lost]) == f"({dropout_text}, {lost_text})"
    assert faults_text([lost]) == f"({lost_text},)"


def test_a_new_field_of_a_fault_is_in_its_text_once_it_is_used():
    assert faults_text([LaterFault(kind="unplug", repeats=2)]).endswith("width_deg=None, repeats=2),)")
