"""What users stored with release 0.1.0 opens whole, and means what it meant. README.md says what the files are."""

import json
import runpy
from pathlib import Path

import pytest

from drowsebench import bench
from drowsebench.pipeline.models import load_model
from drowsebench.scenarios import loading
from drowsebench.synth import GENERATOR_VERSION

pytestmark = pytest.mark.usefixtures("in_this_process")

HERE = Path(__file__).parent
OBSERVE = runpy.run_path(str(HERE / "observe.py"))
RESULTS = ["direct", "compared", "broken", "faults", "hardware", "recording", "folders", "score"]
RECORDING = ["recording.csv", "--column", "steering=wheel:deg", "--kss", "scenarios/ratings.csv"]
SWING = ["--detector", "detectors.py:Swing"]


def stored(name):
    return json.loads((HERE / name).read_text(encoding="utf-8"))


def lost(before, after, where=""):
    """The places at which `after` lacks a value of `before`, or has another. It may have further keys."""
    if isinstance(before, dict) and isinstance(after, dict):
        gone = [f"{where}.{key} is gone" for key in before if key not in after]
        return gone + [
            place for key in before if key in after for place in lost(before[key], after[key], f"{where}.{key}")
        ]
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return [place for n in range(len(before)) for place in lost(before[n], after[n], f"{where}[{n}]")]
    return [] if before == after else [f"{where} was {before!r}, and is {after!r}"]


def then_and_now(kind, name):
    return stored("expected.json")[f"{kind} {name}"], OBSERVE["as_json"](OBSERVE[kind](name))


def names(kind):
    return OBSERVE["CASES"][OBSERVE[kind]]


@pytest.fixture
def released_traits(monkeypatch):
    """A trait that a file leaves out takes the release's default. Today's defaults belong to today's generator."""
    defaults, checked = stored("../scenarios/released_hashes.json")["driver"], loading._checked

    def with_defaults(data, *rest):
        return checked(data | {"driver": defaults | data.get("driver", {})}, *rest)

    monkeypatch.setattr(loading, "_checked", with_defaults)


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """`drowsebench run` from this folder, as make.sh gave it. The reports go elsewhere."""
    monkeypatch.chdir(HERE)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return lambda *words: cli("run", *words, "--jobs", 1, "--out", tmp_path / "out")


def test_a_lost_or_changed_value_is_noticed_and_an_added_one_is_not():
    before = {"a": [{"b": 1, "c": None}], "d": [1]}
    assert lost(before, {"a": [{"b": 1, "c": None, "new": 2}], "d": [1]}) == []
    assert lost(before, {"a": [{"b": 2}], "d": []}) == [
        ".a[0].c is gone",
        ".a[0].b was 1, and is 2",
        ".d was [1], and is []",
    ]


@pytest.mark.parametrize("name", RESULTS)
def test_results_open_whole(name):
    file = f"results/{name}.json"
    assert lost(stored(file), bench.load_results(HERE / file).model_dump(mode="json")) == []


@pytest.mark.parametrize("name", names("model_scores"))
def test_a_model_opens_whole_and_gives_the_same_scores(name):
    assert lost(stored(name), load_model(HERE / name).model_dump(mode="json")) == []
    then, now = then_and_now("model_scores", name)
    assert len(set(then)) > 3
    assert now == pytest.approx(then, abs=1e-7)


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, name) for kind in ("drive", "scenario", "population", "suite", "unit", "profile") for name in names(kind)],
)
def test_a_file_opens_whole_with_the_same_hashes(kind, name, released_traits):
    if name == "units/can.toml":
        pytest.importorskip("cantools")
    assert lost(*then_and_now(kind, name)) == []


def test_the_releases_fusion_gives_the_same_scores():
    now = runpy.run_path(str(HERE / "fusion/observe_fusion.py"))["scores"]()
    assert now == pytest.approx(stored("fusion/scores.json"), abs=1e-9)


@pytest.mark.parametrize("name", [name for name in RESULTS if name != "broken"])
def test_results_can_be_compared(name):
    path = HERE / f"results/{name}.json"
    comparison = bench.compare(path, path, exact=True).comparison
    assert (comparison.outcome, comparison.changed_drives) == ("same", 0)


def test_compare_sees_the_drives_that_changed(cli):
    before, after = (HERE / f"results/{name}.json" for name in ("direct", "compared"))
    changed = stored("results/compared.json")["comparison"]["changed_drives"]
    assert bench.compare(before, after).comparison.changed_drives == changed > 0
    assert cli("compare", before, after, "--exact").returncode == 1


def test_results_on_a_recording_stay_a_baseline_under_a_new_generator(run, tmp_path):
    words = ["--span", "10s:7min", "--faults", "scenarios/faults.toml", "--scoring", "warm_up=1min"]
    done = run(*RECORDING, *words, *SWING, "--baseline", "results/recording.json")
    assert done.returncode in (0, 1), done.stderr
    assert bench.load_results(tmp_path / "out").comparison.changed_drives == 0


def test_scored_files_keep_their_hash():
    results = bench.score(HERE / "scenarios/ratings.csv", HERE / "scenarios/alarms.csv", scoring=["warm_up=30s"])
    assert results.drives[0].hash == stored("results/score.json")["drives"][0]["hash"]


def test_results_of_an_older_generator_open_and_are_no_baseline(run, tmp_path):
    results = stored("results/direct.json")
    results["run"]["versions"]["generator"] = str(GENERATOR_VERSION - 1)
    (path := tmp_path / "older.json").write_text(json.dumps(results), encoding="utf-8")
    assert lost(results, bench.load_results(path).model_dump(mode="json")) == []
    done = run("scenarios/suite.toml", *SWING, "--baseline", path)
    assert done.returncode == 2
    assert f"its generator version is {GENERATOR_VERSION - 1}" in done.stderr and "make a new one" in done.stderr


def test_a_model_still_knows_the_recording_that_it_was_trained_on(run):
    done = run(*RECORDING, "--detector", "models/recording.json")
    assert done.returncode == 2 and "trained on 0 s to 190 s of this recording" in done.stderr
