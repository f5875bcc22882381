"""A shift moves the whole story, and overrides leave a drive its luck."""

import pickle

import numpy as np
import pytest

from drowsebench.bench.drives.targets import DriveOptions, plan
from drowsebench.bench.studies.search.space import Space
from drowsebench.scenarios import InputError, Scenario, Suite, load_scenario
from drowsebench.scenarios.loading import overridden
from drowsebench.synth import simulate

STORY = """
    duration = "20min"
    events = [
        { at = "8min", kind = "rest-break", duration = "2min" },
        { at = 0, kind = "talking", duration = 30 },
        { at = 0, kind = "cabin-heat", duration = "20min" },
    ]
    faults = [{ at = "1min", kind = "unplug", duration = 5 }, { kind = "delay" }]
    [sleepiness]
    kss = [[0, 3], [{ uniform = ["2min", "7min"] }, 8], ["20min", 8.5]]
    waxing = 0.3
"""
NIGHT = 'sleepiness.three_process={ clock = "03:00", history = [{ sleep = "6h", awake = "15h" }] }'


@pytest.fixture
def story(write):
    path = write("story.toml", STORY)
    return lambda *overrides: load_scenario(path, overrides)


def drive(scenario, **options):
    return simulate(scenario, 1, channels=["speed"], **options)


def scripted(drive):
    return {event.kind: (event.start_s, event.end_s) for event in drive.truth.events if event.scripted}


@pytest.mark.parametrize("source", [[], [NIGHT]])
def test_a_shift_moves_the_kss_with_its_swings_and_its_break(story, source):
    plain, later, earlier = (drive(story(*source, f"sleepiness.shift={by}")).kss.values for by in (0, 300, -120))
    assert (len(plain), len(later), len(earlier)) == (1200, 1500, 1080)
    assert later[300:] == pytest.approx(plain) and earlier == pytest.approx(plain[120:])


def test_the_kss_holds_until_the_story_begins(story):
    assert (drive(story("sleepiness.waxing=0", "sleepiness.shift=25min")).kss.values[:1501] == 3).all()


def test_events_and_faults_move_unless_they_belong_to_the_start(story):
    later, earlier = (drive(story(f"sleepiness.shift={by}")) for by in (300, -120))
    assert scripted(later) == {"rest-break": (780, 900), "talking": (0, 30), "cabin-heat": (0, 1500)}
    assert scripted(earlier) == {"rest-break": (360, 480), "talking": (0, 30), "cabin-heat": (0, 1080)}
    assert [(fault.at, fault.duration) for fault in later.faults] == [(360, 5), (0, None)]
    assert [(fault.at, fault.duration) for fault in earlier.faults] == [(0, 5), (0, None)]


def test_what_is_laid_over_a_shifted_scenario_keeps_its_own_time(write):
    path = write("shifted.toml", STORY + 'shift = "-5min"')
    faults = write("faults.toml", 'faults = [{ at = "9min", kind = "garbage" }, { at = "18min", kind = "bursts" }]')
    events = 'events=[{ at = "8min", kind = "rest-break", duration = "2min" }, { at = "10min", kind = "yawn" }]'
    (source,) = plan(DriveOptions(targets=path, driver=1, overrides=[events], faults=faults)).sources
    laid = source.load(["speed"])
    assert np.array_equal(laid.kss.values, drive(load_scenario(path)).kss.values)
    assert [start_s for start_s, _ in scripted(laid).values()] == [180, 600]
    assert [fault.at for fault in laid.faults[2:]] == [540, 1080]
    assert laid.notices == ("the drive can end before its bursts begins",)


@pytest.mark.parametrize("shift", ["-20min", "48h", '{ uniform = ["-21min", 0] }'])
def test_a_shift_must_leave_a_drive_of_allowed_length(story, shift):
    with pytest.raises(InputError, match=r"sleepiness\.shift: .* allowed: 1 s to 48 h"):
        story(f"sleepiness.shift={shift}")


def test_a_duration_or_a_kss_of_ones_own_is_not_shifted(write):
    write("shifted.toml", STORY + 'shift = "5min"')
    write("longer.toml", 'extends = "shifted.toml"\nduration = "30min"')
    write("as-long.toml", 'extends = "shifted.toml"\nduration = "20min"')
    write("own-kss.toml", 'extends = "shifted.toml"\nsleepiness.kss = [[0, 3]]')
    write("own-fault.toml", 'extends = "shifted.toml"\nfaults = [{ at = 60, kind = "unplug" }]')
    write("bus.toml", 'extends = "shifted.toml"\nvehicle = "bus"')
    for name, overrides, length_s in [
        ("shifted", ["duration=30min"], 1800),
        ("shifted", ["duration=1200"], 1200),
        ("shifted", ["sleepiness.kss=[[0, 3], [600, 9]]"], 1200),
        ("shifted", [NIGHT], 1200),
        ("shifted", ["sleepiness.kss[0][1]=2"], 1500),
        ("as-long", [], 1200),
        ("shifted", ["sleepiness.shift=5min", "duration=30min"], 2100),
        ("longer", [], 1800),
        ("own-kss", [], 1200),
        ("own-fault", [], 1200),
        ("bus", [], 1500),
    ]:
        assert load_scenario(f"{name}.toml", overrides).drive_bounds_s == (length_s, length_s), (name, overrides)


@pytest.mark.parametrize("change", ["sleepiness.waxing=0.3001", "sleepiness.waxing_time=239.9", "track=bus-track"])
def test_an_override_keeps_the_luck(story, change):
    assert drive(story(change)).kss.values == pytest.approx(drive(story()).kss.values, abs=0.01)


def test_the_same_values_with_other_luck_are_another_drive(story, write):
    rewritten = load_scenario(write("other.toml", STORY.replace("0.3", "0.3001")))
    changed = story("sleepiness.waxing=0.3001")
    assert rewritten.sleepiness == changed.sleepiness and rewritten.digest != changed.digest
    assert np.abs(drive(rewritten).kss.values - drive(changed).kss.values).max() > 0.3
    assert story("luck=other").noise_key == "other" and story("luck=other").digest != story().digest


def test_an_override_to_the_value_as_written_is_the_same_drive(story):
    there_and_back = overridden(story("sleepiness.waxing=0.5"), ["sleepiness.waxing=0.3"])
    assert story("sleepiness.waxing=0.3") == there_and_back == story()
    assert story(f"luck='{story().noise_key}'").digest == story().digest


def test_luck_reaches_the_worker_whatever_names_the_scenario(story, write):
    write("suite.toml", 'scenarios = ["story.toml"]')
    faults = write("faults.toml", 'faults = [{ kind = "unplug" }]')
    for target in ("story.toml", "suite.toml", story(), Suite(scenarios=[story()])):
        options = DriveOptions(targets=target, driver=1, overrides=["sleepiness.waxing=0.3001"], faults=faults)
        (source,) = pickle.loads(pickle.dumps(plan(options).sources))
        assert source.scenario.noise_key == story().noise_key


def test_each_point_of_a_search_has_the_scenarios_luck_and_world(story, write):
    world = write("mine.toml", "heart.mayer_hz = 0.11")
    space = Space.of(story(f"world={world}"), all_traits=False)
    point = Scenario(**space.written(space.values(dict.fromkeys(space.draws, 0.3))))
    assert (point.noise_key, point.world.name, point.world.heart.mayer_hz) == (story().noise_key, "mine", 0.11)


def test_a_higher_rate_adds_events_and_moves_none(steady):
    def startles(per_hour):
        events = drive(steady(duration=3600, rates={"startle": per_hour})).truth.events
        return {event for event in events if event.kind == "startle"}

    assert set() < startles(10) < startles(25)
