import importlib.util
from pathlib import Path

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.drives.targets import DriveOptions, plan
from drowsebench.bench.scoring.truth import ground_truth
from drowsebench.bench.studies.training import sources, tuning
from drowsebench.bench.studies.training.examples import Example, load_example
from drowsebench.bench.studies.training.thresholds import tally_at_threshold, tune_alarm
from drowsebench.pipeline import feature_stream
from drowsebench.pipeline.models import load_model, shipped_models
from drowsebench.pipeline.models.methods import MAX_ROWS, Method
from drowsebench.pipeline.models.model import AlarmRule, Stretch
from drowsebench.scenarios import InputError, Scoring, load_scenario, shipped_worlds
from drowsebench.synth import simulate


def train(cli, path, seed=1, jobs=1):
    words = ["--drivers", 6, "--seed", seed, "--jobs", jobs, "--out", path]
    assert cli("train", "pca-svm", "sudden-onset", *words).returncode == 0
    return Path(path).read_bytes()


@pytest.mark.slow
def test_a_model_repeats_by_seed_with_any_number_of_workers(cli):
    assert train(cli, "a.json") == train(cli, "b.json", jobs=2) != train(cli, "c.json", seed=2)


@pytest.mark.usefixtures("in_this_process")
def test_a_model_says_what_it_learnt_from_and_works_on_others(cli):
    train(cli, "a.json")
    trained_on = load_model(Path("a.json")).trained_on
    drives = [simulate(load_scenario("sudden-onset"), driver, 1, "train", ["speed"]) for driver in range(6)]
    assert list(trained_on.scenarios) == ["sudden-onset"]
    assert trained_on.hours == round(sum(each.duration_s for each in drives) / 3600, 2)
    assert set(trained_on.worlds) == set(shipped_worlds())
    assert trained_on.people == tuple(("train", 1, driver) for driver in range(6))
    assert bench.run("sudden-onset", "a.json", drivers=8, seed=1, jobs=1).summary["auc"] > 0.65

    bench.generate("sudden-onset", "seen", drivers=1, seed=1, jobs=1)
    done = cli("run", "seen", "--detector", "a.json", "--jobs", 1)
    assert done.returncode == 2 and "was trained on driver 0 of seed 1" in done.stderr


@pytest.mark.usefixtures("in_this_process")
def test_a_personal_model_learns_from_other_days_and_says_so(write):
    bench.train("knn", "sudden-onset", "own.json", personal=True, driver=2, jobs=1)
    own, other = (bench.run("sudden-onset", "own.json", driver=each, jobs=1).model_dump_json() for each in (2, 1))
    assert "learnt from this same driver" in own
    assert "may have been made for another driver" in other


@pytest.mark.usefixtures("in_this_process")
def test_the_stretch_of_a_recording_that_was_learnt_is_refused_under_any_name(cli, write):
    write("twice.toml", 'duration = "40min"\n[sleepiness]\nkss = [[600, 3], [660, 9], [1200, 9], [1260, 3]]')
    assert cli("generate", "twice.toml", "--jobs", 1, "--drivers", 1, "--out", "drives").returncode == 0
    signals = next(Path("drives").rglob("*body*.csv*"), None) or next(Path("drives").rglob("*.csv*"))
    write("kss.csv", "time_s,kss\n0,3\n600,3\n660,9\n1200,9\n1260,3\n2400,3\n")
    reading = ["--kss", "kss.csv", "--jobs", 1]
    first = signals.rename(f"p07{''.join(signals.suffixes)}")
    done = cli("train", "svm", first, "--personal", "--span", ":1500", *reading, "--out", "p07.json")
    assert done.returncode == 0, done.stderr
    write("brief.csv", "time_s,kss\n0,3\n324,3\n325,9\n2400,9\n")
    done = cli("train", "svm", first, "--personal", "--span", ":350", "--kss", "brief.csv", "--out", "brief.json")
    assert done.returncode == 2 and "two blocks of 120 s of a lone one, after the first 300 s" in done.stderr
    copy = first.rename(f"other{''.join(first.suffixes)}")
    done = cli("run", copy, "--detector", "p07.json", "--span", "1200:", *reading)
    assert done.returncode == 2 and "trained on 0 s to 1500 s of this recording" in done.stderr
    assert cli("run", copy, "--detector", "p07.json", "--span", "1500:", *reading).returncode == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["svm", "ring-alert", "--drivers", 3, "--set", "duration=15min"], "both classes, and has 0 drowsy"),
        (["svm", "ring-gradual", "--drivers", 2], "needs 3 or more. For one, use --personal"),
        (["svm", "--world", "feint"], "faint"),
        (["cfn"], "cfnn"),
    ],
)
def test_what_cannot_be_learnt_is_named(cli, words, message):
    done = cli("train", *words, "--jobs", 1, "--out", "model.json")
    assert done.returncode == 2 and message in done.stderr
    assert not Path("model.json").exists()


def test_each_drive_gets_a_driver_and_a_world_unless_its_scenario_names_one(write):
    write("own.toml", 'duration = "10min"\nworld = "faint"\n[sleepiness]\nkss = [[0, 3]]')
    planned = plan(DriveOptions(targets=["ring-alert", "own.toml"], drivers=10), "train").sources
    dealt = sources.in_worlds(sources.with_a_driver_each(planned), [])
    assert sorted(each.driver for each in dealt) == list(range(20))
    assert {each.world_name for each in dealt if each.name == "ring-alert"} == set(shipped_worlds())
    assert {each.world_name for each in dealt if each.name == "own"} == {"faint"}
    assert {each.world_name for each in sources.in_worlds(planned, ["strong"])} == {"strong"}


def without_signs(person, minutes):
    """A drive that is drowsy in its last quarter, and whose features drift by chance alone."""
    names, rows = feature_stream("physio").names, 30 * minutes
    drift = np.repeat(np.random.default_rng(person).normal(size=(rows // 30, len(names))), 30, axis=0)
    kss = np.repeat(np.int8([3, 3, 3, 9]), 15 * minutes)
    return Example(
        origin=None,
        stretches=(Stretch(name=str(person), hashes=(), start_s=0, end_s=len(kss)),),
        probes={},
        time_s=2.0 * np.arange(1, rows + 1),
        names=names,
        changes=drift.astype(np.float32),
        truth=ground_truth(kss, len(kss), Scoring()),
    )


def false_alarms_an_hour(rule, threshold, voted):
    tallies = [tally_at_threshold(rule, threshold, 2.0, *each, Scoring()) for each in voted]
    return 3600 * sum(each.false_alarms for each in tallies) / sum(each.alert_s for each in tallies)


@pytest.mark.parametrize("many_people", [100, 6], ids=["cross-fitted", "held out"])
def test_a_threshold_holds_on_new_drivers_though_the_classifier_knows_its_own_by_heart(monkeypatch, many_people):
    monkeypatch.setattr(tuning, "MANY_PEOPLE", many_people)
    monkeypatch.setitem(MAX_ROWS, "knn", 1500)
    seen, new = [without_signs(n, 40) for n in range(6)], [without_signs(n, 40) for n in range(6, 16)]
    rates = []
    for unseen_thresholds in (True, False):
        method = Method("physio", "knn", smoothings_s=(60,))
        rule, (member,) = tuning.fit_detector(method, seen, Scoring(), 1.0, 0, unseen_thresholds)
        voted = [(each, tuning.window_votes(member, each)) for each in new]
        rates.append(false_alarms_an_hour(rule, member.threshold, voted))
    assert rates[0] < 3 < 6 < rates[1]


def test_holding_off_earns_no_false_alarms_to_spend():
    example, rule = without_signs(0, 2400), AlarmRule(smoothing_s=60)
    votes = np.where(example.time_s % 7200 < 1800, 0.5 + 0.1 * example.changes[:, 0].astype(float), np.nan)
    tuned = tune_alarm(rule, 2.0, [(example, votes)], Scoring(), 2.0)
    assert false_alarms_an_hour(rule, tuned.threshold, [(example, votes)]) == pytest.approx(2 / 4, rel=0.15)


def test_a_varied_wheel_changes_the_sizes_of_a_training_drive_and_not_its_shapes_or_probes():
    (source,) = plan(DriveOptions(targets="ring-alert", drivers=1, overrides=["duration=15min"]), "train").sources
    plain, varied = (load_example("steering", None, Scoring(), source, vary_wheel=each) for each in (False, True))
    rows = np.searchsorted(plain.time_s, [100, 200, 400])
    sizes, shapes = (
        varied.rows(["angle_sd", "angle_skewness"], rows) - plain.rows(["angle_sd", "angle_skewness"], rows)
    ).T
    assert sizes[0] == pytest.approx(sizes[1], abs=1e-5) != sizes[2]
    assert shapes == pytest.approx(0, abs=1e-5)
    assert varied.probes == plain.probes


def test_a_network_without_torch_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"needs torch.*`train`"):
        bench.train("physio")


@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_says_that_it_learnt_from_training_drivers_in_every_world(name):
    trained_on = load_model(shipped_models()[name]).trained_on
    assert {split for split, _, _ in trained_on.people} == {"train"}
    assert set(trained_on.worlds) == set(shipped_worlds())


@pytest.mark.slow
@pytest.mark.usefixtures("in_this_process")
@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_gives_new_drivers_about_the_false_alarms_that_it_was_set_for(name):
    """That is at most one an hour. Two drivers are a small sample, so this allows twice as many, or a tenth."""
    assert load_model(shipped_models()[name]).trained_on.false_alarms_per_hour == 1
    assert 0.1 < bench.run("standard", name, drivers=2, jobs=1).summary["false_alarms_per_hour"] < 2
