import numpy as np
import pytest

from drowsebench.scenarios import InputError, World, load_scenario, load_world, load_worlds, shipped_worlds
from drowsebench.scenarios.loading import overridden
from drowsebench.synth import simulate

MINE = 'format = 1\ndescription = "Mine"\n[heart]\nmayer_hz = 0.11\n'
SHORT = 'duration = "2min"\nsleepiness = { kss = [[0, 8]], waxing = 0.3 }\n'


def test_each_shipped_world_is_another_and_central_is_the_default(root):
    worlds = load_worlds(["all", "faint"])
    assert [each.name for each in worlds] == ["central", "faint", "strong", "heart-rises", "poor-sensors"]
    assert set((root / "scenarios" / "worlds").glob("*.toml")) == {path.resolve() for path in shipped_worlds().values()}
    assert len({each.digest for each in worlds}) == 5 and worlds[0].digest == World().digest
    assert all(each.description and World(**each.tables()).digest == each.digest for each in worlds)


def test_a_name_a_path_and_a_value_give_one_drive_with_the_luck_of_central(write):
    path, scenario = write("mine.toml", MINE), load_scenario(write("short.toml", SHORT))
    central, *others = (
        simulate(scenario, channels=["ppg"], world=world)
        for world in ("central", "mine.toml", path, World(heart={"mayer_hz": 0.11}))
    )
    assert (central.origin.world, central.origin.scenario_hash) == ("central", scenario.digest)
    assert [each.origin.world[:7] for each in others] == ["mine", "mine", "custom-"]
    for drive in others:
        assert drive.origin.scenario_hash == others[0].origin.scenario_hash != scenario.digest
        assert np.array_equal(drive.signals["ppg"].values, others[0].signals["ppg"].values)
        assert np.array_equal(drive.kss.values, central.kss.values)
    assert not np.array_equal(others[0].signals["ppg"].values, central.signals["ppg"].values)


def test_a_scenario_names_its_world_from_its_own_folder_and_overrides_change_it(write):
    write("lab/mine.toml", MINE)
    scenario = load_scenario(write("lab/short.toml", f'world = "mine.toml"\n{SHORT}'))
    assert simulate(scenario, channels=["speed"]).origin.world == "mine"
    assert overridden(scenario, ["duration=1min"]).world == scenario.world
    assert overridden(scenario, ["world=faint"]).world == load_world("faint")
    changed = overridden(scenario, ["world.body.unresponsive_share=0.5"]).world
    assert (changed.heart.mayer_hz, changed.body.unresponsive_share, changed.name[:7]) == (0.11, 0.5, "custom-")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("w.toml", "format = 2", "w.toml: format: got 2"),
        ("w.toml", "[heart]\nmayer_hx = 1", "heart: unknown key 'mayer_hx'; did you mean 'mayer_hz'"),
        ("w.toml", "body.unresponsive_share = 2", "body.unresponsive_share: got 2; allowed: 0 to 1"),
        ("w.toml", "body.unresponsive_share = { uniform = [0, 1] }", "allowed: a finite number"),
        ("faint.toml", MINE, "differs from the shipped world 'faint'"),
        ("other/mine.toml", "heart.mayer_hz = 0.12", "both are called 'mine'"),
    ],
)
def test_a_wrong_world_is_refused_with_its_cause(write, name, text, message):
    with pytest.raises(InputError, match=message):
        load_worlds([write("mine.toml", MINE), write(name, text)])
