import json
import tomllib

import jsonschema
import numpy as np
import pytest

from drowsebench.scenarios import (
    Draw,
    Event,
    InputError,
    Scenario,
    Sleepiness,
    load_scenario,
    load_suite,
    scenario_schema,
    seconds,
    shipped_scenarios,
    shipped_suites,
)

PLAIN = 'duration = "10min"\n[sleepiness]\nkss = [["0min", 3], ["5min", 8]]\n'


@pytest.mark.parametrize(("text", "value"), [(90, 90), ("90", 90), ("45s", 45), ("90min", 5400), (" 1.5 H ", 5400)])
def test_times(text, value):
    assert seconds(text) == value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLAIN.replace("duration", "duraton"), ["unknown key 'duraton'", "did you mean 'duration'"]),
        (PLAIN.replace("8]", "12]"), ["sleepiness.kss[1][1]", "got 12", "1 to 9"]),
        (PLAIN.replace('"0min"', '"7min"'), ["out of order", "300 s", "420 s"]),
        (PLAIN.replace('"0min"', '{ uniform = [0, "6min"] }'), ["out of order", "360 s"]),
        (PLAIN.replace('"10min"', '"-5min"'), ["duration", "got '-5min'", "1 s to 48 h"]),
        (PLAIN.replace('"10min"', '"49h"'), ["duration", "got '49h'", "48 h"]),
        (PLAIN.replace('"10min"', '"10 minutes"'), ["duration", "such as"]),
        (PLAIN.replace('"10min"', "nan"), ["duration", "finite"]),
        (PLAIN.replace('"10min"', "true"), ["duration", "got True"]),
        ("format = 2\n" + PLAIN, ["format", "got 2"]),
        ('track = "moon"\n' + PLAIN, ["track", "'moon'", "ring-highway"]),
        ('duration = "10min"', ["sleepiness", "is missing"]),
        (PLAIN + 'log = "kss.csv"', ["kss and log", "give one"]),
        (PLAIN + "[driver]\nheart_rate_bpm = { uniform = [80, 60] }", ["driver.heart_rate_bpm", "lower end"]),
        (PLAIN + "[driver]\neffect = { poisson = 3 }", ["driver.effect", "a draw is"]),
        (PLAIN + '[[events]]\nat = 5\nkind = "yawm"', ["events[0].kind", "did you mean 'yawn'"]),
        (PLAIN + '[[events]]\nat = "1h"\nkind = "yawn"', ["events[0].at", "before the end at 600 s"]),
        (PLAIN + '[[events]]\nat = 5\nkind = "microsleep"\nduration = "3min"', ["events[0]", "up to 15 s"]),
        (PLAIN + "[rates]\nsneeze = 3", ["rates", "'sneeze'"]),
        ('extends = "bad.toml"', ["extends", "leads back"]),
        ('extends = "ring-gradul"', ["extends", "did you mean 'ring-gradual'"]),
        ("duration = 10min", ["not valid TOML", "line 1"]),
    ],
)
def test_a_mistake_is_named_with_its_file_field_and_value(write, text, words):
    with pytest.raises(InputError) as error:
        load_scenario(write("bad.toml", text))
    assert all(word in str(error.value) for word in ["bad.toml", *words]), error.value
    assert "\n" not in str(error.value)


def test_a_file_from_windows_and_a_scenario_built_in_python_are_the_same(write):
    path = write("a.toml", "")
    path.write_bytes(
        b"\xef\xbb\xbf" + (PLAIN + '[[events]]\nat = "1min"\nkind = "yawn"').replace("\n", "\r\n").encode()
    )
    built = Scenario(
        name="b", duration=600, sleepiness=Sleepiness(kss=[(0, 3), (300, 8)]), events=[Event(at=60, kind="yawn")]
    )
    assert load_scenario(path).digest == built.digest != load_scenario(path, ["driver.effect=0.5"]).digest


def test_extending_merges_tables_and_replaces_lists_draws_and_the_source_of_sleepiness(write):
    write("study/p07.csv", "Time (s);KSS\n0;3\n600;7,5\n")
    write("study/base.toml", 'extends = "night-shift"\n[driver]\neffect = 0.5\npace = { uniform = [0, 1] }')
    child = 'extends = "study/base.toml"\n[sleepiness]\nlog = "study/p07.csv"\n[driver]\npace = { normal = [0.5, 0.1] }'
    scenario = load_scenario(write("child.toml", child))
    assert (scenario.name, scenario.duration, scenario.driver.effect) == ("child", 4500, 0.5)
    assert scenario.driver.pace.kind == "normal"
    assert scenario.sleepiness == Sleepiness(kss=[(0, 3), (600, 7.5)], waxing=0.4)


def test_overrides_reach_any_field():
    changes = ["track=bus-track", "events[0].at=30min", "sleepiness.kss.0.1=2", "driver.effect={uniform=[0,1]}"]
    scenario = load_scenario("relapse-after-break", changes)
    assert (scenario.track, scenario.events[0].at, scenario.events[0].kind) == ("bus-track", 1800, "rest-break")
    assert scenario.sleepiness.kss[0] == (1080, 2)
    assert scenario.driver.effect == Draw("uniform", (0, 1), 0, 1)
    for wrong, words in [("driver.efect=0", "did you mean"), ("events.7.at=1", "2 items"), ("duration", "key=value")]:
        with pytest.raises(InputError, match=words):
            load_scenario("relapse-after-break", [wrong])


def test_a_normal_draw_has_its_spread_and_stays_in_range():
    kss = Sleepiness(kss=[(0, {"normal": [5, 0.5]}), (1, {"normal": [8.5, 2]})]).kss
    middle, high = (np.array([level.quantile(share) for share in np.linspace(1e-9, 1 - 1e-9, 999)]) for _, level in kss)
    assert (middle.mean(), middle.std()) == pytest.approx((5, 0.5), abs=0.01)
    assert high.max() <= 9


@pytest.fixture(scope="module")
def validator():
    schema = scenario_schema()
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


@pytest.mark.parametrize("name", shipped_scenarios())
def test_a_shipped_scenario_fits_the_schema_and_survives_a_round_trip(validator, name):
    validator.validate(tomllib.loads(shipped_scenarios()[name].read_text()))
    scenario = load_scenario(name)
    assert scenario.description
    assert Scenario.model_validate(scenario.model_dump(mode="json")) == scenario


def test_the_published_schema_is_current_and_rejects_mistakes(root, validator):
    schema = json.loads((root / "docs/scenario.schema.json").read_text())
    assert schema == validator.schema, "drowsebench schema > docs/scenario.schema.json"
    for wrong in ({"duraton": 5}, {"sleepiness": {"kss": [[0, 12]]}}, {"events": [{"at": 1, "kind": "yawm"}]}):
        with pytest.raises(jsonschema.ValidationError):
            validator.validate(wrong)


def test_a_suite_finds_its_files_from_its_own_folder_and_reads_limits(write):
    write("team/mine.toml", PLAIN)
    text = 'scenarios = ["mine.toml", "ring-alert"]\n[scoring]\nin_time = "2min"\n'
    text += '[limits]\nrecall = ">=80%"\nmine.latency_p90_s = "<2min"'
    suite = load_suite(write("team/suite.toml", text))
    assert ([each.name for each in suite.scenarios], suite.scoring.in_time) == (["mine", "ring-alert"], 120)
    assert list(map(str, suite.limits)) == ["recall>=0.8", "mine:latency_p90_s<120"]
    assert all(load_suite(name).description for name in shipped_suites())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("drivers = 0", "drivers: got 0"),
        ("limits.recall = 0.8", "with its sign"),
        ('limits.recal = ">0.8"', "did you mean 'recall'"),
        ('limits.signal_lost_share = "<=5"', "0 to 1"),
        ("scoring.alert_kss = 8", "under drowsy_kss"),
    ],
)
def test_a_mistake_in_a_suite_is_named(write, line, words):
    with pytest.raises(InputError, match=f"suite.toml.*{words}"):
        load_suite(write("suite.toml", f'scenarios = ["ring-alert"]\n{line}'))
