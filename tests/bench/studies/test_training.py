import importlib.util
from pathlib import Path

import pytest

from drowsebench import bench
from drowsebench.pipeline.models import load_model, shipped_models
from drowsebench.scenarios import InputError


def test_a_model_repeats_by_seed_says_what_it_learnt_from_and_works_on_others(cli, request):
    for name, seed, jobs in (("b", 1, 2), ("a", 1, 1), ("c", 2, 1)):
        if jobs == 1:
            request.getfixturevalue("in_this_process")
        words = ["--drivers", 6, "--seed", seed, "--jobs", jobs, "--out", f"{name}.json"]
        assert cli("train", "pca-svm", "sudden-onset", *words).returncode == 0
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes() != Path("c.json").read_bytes()
    trained_on = load_model(Path("a.json")).trained_on
    assert (list(trained_on.scenarios), trained_on.hours) == (["sudden-onset"], 4.5)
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


def test_a_network_without_torch_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"needs torch.*`train`"):
        bench.train("physio")


@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_learnt_from_training_drivers_at_one_false_alarm_an_hour(name):
    trained_on = load_model(shipped_models()[name]).trained_on
    assert {split for split, _, _ in trained_on.people} == {"train"}
    assert trained_on.false_alarms_per_hour == 1
