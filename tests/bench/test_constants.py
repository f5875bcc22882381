"""`constants` prints every trait and constant, as TOML that reads back to the same values."""

import tomllib

import pytest

from drowsebench.scenarios import World, load_world, shipped_worlds
from drowsebench.scenarios.driver import Driver


@pytest.mark.parametrize("name", shipped_worlds())
def test_what_is_printed_reads_back_as_that_world_and_the_default_drivers(cli, name):
    tables = tomllib.loads(cli("constants", "--world", name).stdout)
    driver = tables.pop("driver")
    assert Driver(**driver) == Driver()
    assert set(Driver.model_fields) - set(driver) == {"body_signs", "glasses"}
    assert World(**tables).digest == load_world(name).digest
    assert list(tables) == list(World.model_fields)
    assert set(tables["sensors"]) == set(type(World().sensors).model_fields)


def test_a_value_comes_under_its_meaning_unit_standing_and_source(cli):
    shown = cli("constants").stdout
    assert "\n# Heart rate. Measured.\nheart_rate_bpm = { normal = [72.0, 9.0] }\n" in shown
    assert "\n# What a wristband's filter passes (Hz). Measured: An Empatica E4.\nwrist_band_hz = [0.16, 7.5]" in shown
    assert "\n#   usual_s: Its length, unless a scenario gives one (s)\n" in shown


def test_a_section_comes_with_those_within_it_and_no_other(cli):
    tables = tomllib.loads(cli("constants", "eyes").stdout)
    assert list(tables) == ["eyes"]
    assert "camera" in tables["eyes"]


def test_an_unknown_section_is_refused_with_the_known_ones(cli):
    done = cli("constants", "eye")
    assert done.returncode == 2
    assert "got 'eye'; allowed: driver, sleepiness, sleepiness.three_process," in done.stderr


def test_a_changed_constant_does_not_pass_for_a_measured_one(cli, write):
    write("mine.toml", "format = 1\n[body]\nsign_scale = 2\ncaffeine = { heart_rate = 0 }\n")
    shown = cli("constants", "body", "--world", "mine.toml").stdout
    assert "\n# That standing is of 1.0, which this world changes.\nsign_scale = 2.0\n" in shown
    assert tomllib.loads(shown)["body"]["caffeine"]["heart_rate"] == 0
    assert "this world changes" not in cli("constants").stdout
