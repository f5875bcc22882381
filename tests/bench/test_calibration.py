import re
import tomllib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from drowsebench.bench.drives.recordings import Reading, find_recordings
from drowsebench.bench.drives.recordings.folders import write_folder
from drowsebench.bench.studies.calibration import calibrate, findings
from drowsebench.bench.studies.calibration.findings import Finding, of_population
from drowsebench.bench.studies.calibration.fitting import Estimate, Step
from drowsebench.bench.studies.calibration.measures import measure
from drowsebench.bench.studies.calibration.study import observe
from drowsebench.bench.studies.calibration.toml_file import file_text
from drowsebench.bench.studies.calibration.traits import TRAITS
from drowsebench.bench.studies.realism import realism
from drowsebench.bench.studies.realism.discriminator import WINDOW_S
from drowsebench.bench.studies.realism.report import page as realism_page
from drowsebench.pipeline import Signal
from drowsebench.scenarios import InputError, Scenario, load_scenario
from drowsebench.synth import simulate

# Far from the default population, and with effects against its signs. Beside each, how close a fit must come.
KNOWN = {
    "heart_rate_bpm": (55, 3),
    "heart_rate_change": (0.2, 0.08),
    "pulse_rise_s": (0.16, 0.015),
    "pulse_reflection": (0.4, 0.1),  # it trades off against the delay and the run-off, which are fitted too
    "breath_rate_per_min": (20, 1.8),
    "breath_rate_change": (0.25, 0.17),
    "eda_level_us": (18, 5),
    "eda_level_change": (0.8, 0.5),
}
RATINGS = [[0, 3], [900, 3], [1200, 9], [2400, 9], [2700, 3], [3600, 3]]

pytestmark = pytest.mark.usefixtures("in_this_process")


@pytest.mark.slow
def test_a_participant_is_recovered_as_a_scenario(cli, write):
    traits = {name: value for name, (value, _) in KNOWN.items()} | {"body_signs": 1}
    truth = Scenario.model_validate({"name": "x", "duration": 3600, "sleepiness": {"kss": RATINGS}, "driver": traits})
    drive = simulate(truth, channels=("eda", "resp", "ppg"))
    write_folder(replace(drive, kss=None), Path("d"), "edf")
    name = Path("d/drive.edf").rename('$p_"07$.edf')
    write("log.csv", "time_s,kss\n" + "".join(f"{at},{kss}\n" for at, kss in RATINGS))

    done = cli("calibrate", name, "--kss", "log.csv", "--scenario", "p07.toml", "--jobs", 1)
    twins = [simulate(load_scenario("p07.toml"), driver, channels=("resp",)) for driver in range(9)]
    np.testing.assert_allclose(twins[0].kss.values, drive.kss.values)
    for trait, (value, within) in KNOWN.items():
        assert np.median([twin.truth.traits[trait] for twin in twins]) == pytest.approx(value, abs=within), trait
    assert "Not determined (no usable signal): attention" in done.stdout
    assert "attention" not in tomllib.loads(Path("p07.toml").read_text())["driver"]
    assert Path("p07.png").read_bytes().startswith(b"\x89PNG")
    assert "10 twins: mean and range" in Path("p07.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_steering_style_is_recovered_but_no_effect_without_ratings(write):
    style = ["duration=30min", "driver.creep=2.4", "driver.lane_bias_m=-0.3", "driver.pace=0.9"]
    style.append("driver.steering_ratio=1.5")
    drive = simulate(load_scenario("ring-alert", style), channels=("steering", "lane_offset", "speed"))
    write_folder(replace(drive, kss=None), Path("d"), "mdf")
    found = {each.name: each for each in calibrate("d", "style.toml", jobs=1).findings}
    for trait, within in {"creep": 0.7, "lane_bias_m": 0.1, "pace": 0.15, "steering_ratio": 0.3}.items():
        assert found[trait].value == pytest.approx(drive.truth.traits[trait], abs=within), trait
    assert (found["steering_signs"].written, found["steering_signs"].doubt) == (None, "no ratings")
    assert (found["wander_share"].written, found["wander_share"].doubt) == (None, "nothing is measured for it")


@pytest.mark.parametrize(("every_s", "size"), [(30, 0.08), (30, 0.02), (10, 0.02)])
def test_the_amplitude_of_skin_responses_does_not_depend_on_their_rate(every_s, size):
    since_s = (np.arange(120 * 64) / 64 - 2) % every_s
    skin_us = 12 * (1 + size * np.sin(np.pi * np.minimum(since_s / 4, 1)) ** 2)
    found = measure({"eda": Signal(skin_us, 64)})
    assert found["responses_per_min"] == 60 / every_s
    assert found["response_amplitude"] == pytest.approx(6 * size, rel=0.05)


def export(folder, *overrides):
    scenario = load_scenario("ring-alert", ["duration=3min", *overrides])
    write_folder(simulate(scenario, len(folder), channels=("steering", "speed", "assist")), Path(folder), "csv")
    return find_recordings(Path(folder))[0]


def test_twins_drive_the_vehicle_of_the_recording(write):
    lorry, _ = export("lorry", "vehicle=lorry"), export("car")
    assert observe(None, "finger", lorry).scenario.vehicle == "lorry"
    assert observe(None, "finger", lorry, vehicle="bus").scenario.vehicle == "bus"
    with pytest.raises(InputError, match="in a car and a lorry; calibrate each vehicle by itself"):
        calibrate(["lorry", "car"], "both.toml", jobs=1)


def test_neither_study_takes_lane_centring_for_the_driver(write):
    centred = export("centred", 'events=[{ at = 70, kind = "lane-centring", duration = "5min" }]')
    assert np.isnan(observe(None, "finger", centred).windows["angle_sd_deg"]).tolist() == [False, True, True]
    study = realism(centred, load_scenario("ring-alert", ["duration=1min"]), drivers=1, jobs=1)
    (person,) = study.matches[0].real.people
    assert np.isfinite(person.statistics["angle_sd_deg"]).sum() == 2 and len(person.windows) <= 70 / WINDOW_S


@pytest.mark.parametrize("with_index", [False, True])
def test_realism_takes_each_exported_driver_for_one_person(cli, write, with_index):
    """Two drivers share a scenario's name, the first drives again, and the last has its number in another seed."""
    for number, (name, driver, seed) in enumerate([("a", 0, 0), ("a", 1, 0), ("b", 0, 0), ("c", 0, 1)]):
        scenario = load_scenario("ring-alert", [f"name={name}", f"duration={120 + number}"])
        write_folder(simulate(scenario, driver, seed, channels=("resp",)), Path(f"g/{number}"), "csv")
    index = ["--index", write("index.csv", "record,set,person\na,s,p\nb,s,p\nc,s,p\n")] if with_index else []
    done = cli("realism", "g", *index, "--drivers", 2, "--set", "duration=2min", "--jobs", 1)
    assert re.search(r"resp +real, synthetic +3 ", done.stdout), done
    assert "real, synthetic" in Path("out/realism/realism.html").read_text(encoding="utf-8")


def test_a_correction_that_overshoots_is_cut_back_to_the_truth():
    """The truth is 1, and each step is three times too long."""
    first, second = Step(start=0, end=3), Step(start=3, end=-3)
    assert first.end_after(None) == 3 and second.end_after(first) == 1
    assert Step(start=3, end=4).end_after(first) == 4


def test_each_finding_is_a_line_of_toml_with_its_error_and_doubt():
    findings = [
        Finding("creep", doubt="no usable signal"),
        Finding("pace", value=0.5, error=1e-05, written=1e-05),
        Finding("heart_rate_change", value=-0.1, error=0.25, written={"normal": [-0.1, 0.25]}, doubt="too faint"),
    ]
    content = {"name": 'a "b"\\\x7f', "driver": {"body_signs": 1}, "sleepiness": {"kss": [[0, 3.0], [60, 9.0]]}}
    text = file_text(content, findings)
    driver = {"body_signs": 1, "pace": 1e-05, "heart_rate_change": {"normal": [-0.1, 0.25]}}
    assert tomllib.loads(text) == content | {"driver": driver}
    assert text.splitlines()[-2:] == [
        "heart_rate_change.normal = [-0.1, 0.25]  # standard error 0.25; not determined: too faint",
        "# creep keeps its default; not determined: no usable signal",
    ]


def test_both_studies_name_a_channel_that_they_make_no_use_of(write):
    drive = simulate(load_scenario("ring-alert", ["duration=2min"]), channels=("eda", "speed"))
    write_folder(drive, Path("d"), "mdf")
    (recording,) = find_recordings(Path("d"))
    assert "no trait is fitted to its speed" in observe(None, "finger", recording).notices
    study = realism("d", load_scenario("ring-alert", ["duration=2min"]), drivers=1, jobs=1)
    assert realism_page(study).sections[0].parts[0].note.endswith("Not compared: speed.")


@pytest.mark.slow
def test_realism_is_closer_on_the_halves_that_were_not_seen(write, data):
    patients = [each for each in find_recordings(data / "physio" / "signals") if each.name.startswith("bidmc")][::4]
    first, second = ([replace(each, reading=Reading(span=span)) for each in patients] for span in (":4min", "4min:"))
    calibrate(first, "ward.toml", jobs=1)

    def distance(*overrides):
        study = realism(second, load_scenario("ring-alert", ["duration=4min", *overrides]), drivers=12, jobs=1)
        pairs = [(match, name) for match in study.matches for name in match.real.people[0].statistics]
        return np.mean(
            [abs(np.log(each.synthetic.spread(name)[1] / each.real.spread(name)[1])) for each, name in pairs]
        )

    assert distance("population=ward.toml") < 0.7 * distance()


def test_the_noise_of_estimates_is_not_taken_for_differences_between_people(monkeypatch):
    monkeypatch.setattr(findings, "TRAITS", {"heart_rate_bpm": TRAITS["heart_rate_bpm"]})
    rng, trait = np.random.default_rng(0), TRAITS["heart_rate_bpm"]
    true_bpm = rng.lognormal(np.log(80), 0.1, 2000)
    estimates = [{trait.name: Estimate(trait.score(bpm) + rng.normal(), 1, 1)} for bpm in true_bpm]
    people = [SimpleNamespace(person=str(number)) for number in range(len(estimates))]
    (found,) = (each for each in of_population(people, estimates) if each.written)
    assert found.written["lognormal"] == pytest.approx([80, 0.1], rel=0.06) and not found.doubt
    (alone,) = (each for each in of_population(people[:1], estimates[:1]) if each.written)
    assert "too few people" in alone.doubt
    (repeated,) = (each for each in of_population(people[:1] * 50, estimates[:50]) if each.written)
    assert repeated.doubt == "too few people: 1"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ring-alert"], "takes recordings"),
        (["a.csv", "b.csv", "--scenario", "p.toml"], "one participant"),
        (["a.csv", "b.csv", "--kss", "a.csv"], "rates one drive"),
        (["a.csv", "--out", "mine.toml"], "did not write it"),
        (["a.csv", "--jobs", 1], "nothing to fit"),
    ],
)
def test_what_cannot_be_fitted_is_refused(cli, write, words, message):
    for level, name in enumerate(("a.csv", "b.csv", "mine.toml"), 5):
        write(name, "time_s,eda\n" + "".join(f"{at},{level}\n" for at in range(300)))
    done = cli("calibrate", *words)
    assert done.returncode == 2 and message in done.stderr and not Path("population.toml").exists()
