"""Overrides change a scenario that was made in Python as they would change its file."""

import pytest

from drowsebench.scenarios import Event, InputError, Scenario, Sleepiness, load_scenario, shipped_scenarios
from drowsebench.scenarios.loading import overridden

NIGHT = '{ clock = "00:00", history = [{ sleep = "4h", awake = "20h" }] }'
# Each fits at least one shipped scenario.
OVERRIDES = [
    ["duration=3h", "track=bus-track", "name=other"],
    ['duration={ uniform = ["3h", "4h"] }', "duration.uniform.1=5h"],
    ["duration=25min"],
    ["driver.effect={ normal = [1, 0.2] }", "driver.effect={ uniform = [0, 1] }", "driver.body_signs=0"],
    ["sensors.placement=wrist", "reports.every=10min"],
    ["sleepiness.waxing=0.1"],
    ["sleepiness.kss=[[0, 2], [60, 9]]"],
    ["sleepiness.kss[0][1]=2"],
    ["sleepiness.kss.0.1.uniform.0=1"],
    ["sleepiness.log=kss.csv"],
    [f"sleepiness.three_process={NIGHT}"],
    ["sleepiness.three_process.clock=03:30", "sleepiness.three_process.history.1.sleep=0"],
    ["sleepiness.three_process.offset.normal.1=0"],
    ["population=people.toml"],
    ["driver.pace=1", "population=people.toml", "driver.heart_rate_bpm.normal.0=50"],
    ["events=[]", "faults=[]"],
    ['events=[{ at = 5, kind = "yawn" }]', "events.0.size=2"],
    ["events[0].at=1min", "events[0].duration=10"],
    ["events.0.at.uniform.0=0"],
    ["faults.0.duration=5", "faults[0].seed=1"],
    ["rates.yawn=0", "rates.talking=[1, 2]"],
    ["rates.talking.1=20"],
    ["rates.talking.uniform=[1, 2]"],
    ["rates.talking={ uniform = [1, 2] }", "rates.talking.uniform.1=3"],
]
# These fit none.
MISTAKES = [
    "nonsense.key=1",
    "driver.efect=0",
    "duration",
    "duration=-1",
    "events.99.at=1",
    "events.first.at=1",
    "driver.heart_rate_bpm.normal.0=50",
    "sleepiness.log=missing.csv",
    "population=kss.csv",
    "extends=ring-alert",
    "format=2",
    "rates.sneeze=1",
    "rates.talking.2=1",
]


@pytest.fixture(autouse=True)
def files(write):
    write("kss.csv", "time_s,kss\n0,3\n600,8\n")
    write("people.toml", "[driver]\nheart_rate_bpm = { normal = [60, 5] }\npace = 0")


@pytest.fixture(scope="module")
def shipped():
    return {name: load_scenario(name) for name in shipped_scenarios()}


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except InputError:
        return None


@pytest.mark.parametrize("overrides", OVERRIDES, ids=" ".join)
def test_an_object_changes_as_its_file_does(shipped, overrides):
    from_files = {name: outcome(load_scenario, name, overrides) for name in shipped}
    assert {name: outcome(overridden, scenario, overrides) for name, scenario in shipped.items()} == from_files
    assert any(changed not in (None, shipped[name]) for name, changed in from_files.items())


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize("name", ["alert-confounders", "night-shift", "fault-dropout"])
def test_a_mistake_is_refused_for_both(shipped, name, mistake):
    assert outcome(overridden, shipped[name], [mistake]) is outcome(load_scenario, name, [mistake]) is None


def test_all_else_stays_as_it_was_built():
    def built(duration):
        scenario = Scenario(
            name="built",
            duration=duration,
            sleepiness=Sleepiness(kss=[(0, {"normal": [8.5, 2]})], three_process=None),
            events=[Event(at=60, kind="yawn", duration=None)],
            rates={"yawn": ({"uniform": [1, 2]}, 5)},
        )
        return scenario.model_copy(update={"track": "bus-track"})

    assert overridden(built(600), ["duration=25min"]) == built(1500)
    with pytest.raises(InputError, match=r"built --set nonsense\.key=1: unknown key 'nonsense'"):
        overridden(built(600), ["nonsense.key=1"])
