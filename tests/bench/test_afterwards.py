"""What a user can learn from the folder of a run, once it is over."""

import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench import run
from drowsebench.bench.runs.spec import RunSpec
from drowsebench.bench.viewer.stored import stored_showing
from drowsebench.bench.workers.local import Workers, guarded
from drowsebench.hil.captures import read_capture
from drowsebench.scenarios import InputError, Scenario

pytestmark = pytest.mark.usefixtures("in_this_process")

STORY = 'name = "{}"\nduration = {}\n[sleepiness]\nkss = [[0, 3], [30, 9]]\n'
TIMED = """
    class Timed:
        channels = ("steering",)

        def update(self, block):
            from drowsebench.pipeline import Decision
            return Decision(20 <= block.time_s < 30, float(block["steering"][-1]))
"""
STEADY = """
    class D:
        channels = ("eda",)

        def __init__(self, on):
            self.on = on

        def update(self, block):
            return self.on
"""


def shown(folder, notes=None, **options):
    return stored_showing(Path(folder, "results.json"), RunSpec(**options), ([] if notes is None else notes).append)


@pytest.fixture
def level(root, write, monkeypatch):
    monkeypatch.setattr(Workers, "map", lambda self, task, items: enumerate(guarded(task, each) for each in items))
    shutil.copytree(root / "examples/debug", "debug")
    return Path("debug/level.py")


@pytest.mark.slow
def test_a_planted_decoding_bug_is_found_from_the_capture_alone(cli, level):
    command = ("run", "hil-smoke", "--unit", "debug/level.toml", "--jobs", 1, "--timeout", "60s")
    assert cli(*command, "--capture").results["summary"]["auc"] < 0.7
    folder = Path("out/captures/hil-plain/driver-0")

    # Which reading of the last frame of each second gives the count that the unit printed?
    frames = [chunk.data[-9:] for chunk in read_capture(folder).drive if chunk.link == "body" and chunk.data]
    printed = [int(line.split()[-1]) for line in (folder / "console.txt").read_text().splitlines() if "count" in line]
    readings = [(order, place) for order in "<>" for place in range(8)]
    fits = [(o, p) for o, p in readings if [struct.unpack_from(o + "H", each, p)[0] for each in frames] == printed]
    assert len(printed) == 1200 and fits == [(">", 5)]  # the profile says "<"
    assert frames[0].hex(" ").upper() in cli("show-capture", folder, "--span", "1s:1s", "--width", 9).stdout

    assert "answers are those of the capture" in cli("play-capture", folder, "--unit", "debug/level.toml").stdout
    level.write_text(level.read_text().replace("frame[5:7]", 'frame[5:7], "little"'))
    again = cli("play-capture", folder, "--unit", "debug/level.toml").stdout
    assert "first differ at 1 s" in again and f"last count {struct.unpack_from('<H', frames[0], 5)[0]}'" in again
    assert cli(*command).results["summary"]["auc"] > 0.95
    assert [path.name for path in folder.iterdir()] == ["console.txt"]


def test_a_unit_that_breaks_keeps_its_bytes_and_no_report_has_a_traceback(cli, write, level):
    level.write_text(level.read_text().replace("    data =", "    assert step != '70', 'no room'\n    data ="))
    write("short.toml", STORY.format("short", 60))
    write("long.toml", STORY.format("long", 80))
    done = cli("run", "short.toml", "long.toml", "--drivers", 1, "--unit", "debug/level.toml", "--timeout", "60s")
    kept = {path.relative_to("out/captures").as_posix() for path in Path("out/captures").glob("*/*/*")}
    assert kept == {"short/driver-0/console.txt", "long/driver-0/console.txt", "long/driver-0/bytes.cap"}
    assert done.returncode == 3 and "captures/long/driver-0" in done.stdout
    assert "at 70 s of the drive" in done.stderr and "AssertionError: no room" in done.stderr
    assert done.results["drives"][1]["diagnostics"]["version"] == "1.0"
    reports = [Path("out", name).read_text() for name in ("results.json", "junit.xml", "summary.md", "report.html")]
    assert not any("most recent call" in text for text in (done.stdout, done.stderr, *reports))
    notes = []
    assert shown("out", notes, only="long").broke_at_s == 70 and "only its alarms up to 70 s" in notes[0]


@pytest.mark.slow
def test_a_drive_keeps_its_bytes_if_it_fails_parity(cli, write, level):
    write("short.toml", STORY.format("short", 60))
    write("same.py", STEADY)
    for on, files in (("true", ["bytes.cap", "console.txt"]), ("false", ["console.txt"])):
        done = cli(
            "run",
            "short.toml",
            "--drivers",
            1,
            "--unit",
            "debug/level.toml",
            "--against",
            "same.py:D",
            "--param",
            f"on={on}",
        )
        assert sorted(path.name for path in Path("out/captures/short/driver-0").iterdir()) == files
        assert ("failed parity" in done.stdout) == (on == "true")


def test_a_stored_drive_is_shown_with_its_own_alarms_and_scores_and_without_its_detector(cli, write):
    story, detector = write("story.toml", STORY.format("story", 60)), write("timed.py", TIMED)
    run("story.toml", "timed.py:Timed", drivers=2, seed=5, world=["central", "faint"], out="out")
    detector.unlink()
    for driver, world in ((0, "central"), (1, "faint")):
        showing = shown("out", driver=driver, world=world)
        assert showing.alarms.tolist() == [[20, 30]]
        assert showing.scores[1:] == pytest.approx(showing.drive.signals["steering"].values[59:-1:60], rel=1e-6)
    assert cli("view", "out", "--driver", 1, "--world", "faint", "--at", "25s", "--screenshot", "a.png").returncode == 0
    for options, why in (
        ({}, "--driver: is needed.*0, 1"),
        ({"driver": 2}, "--driver: got 2"),
        ({"driver": 0}, "--world: is needed"),
        ({"seed": 1}, "--seed: a stored run is shown as it was"),
    ):
        with pytest.raises(InputError, match=why):
            shown("out", **options)

    path, one, notes = Path("out/results.json"), {"driver": 0, "world": "central"}, []
    stored = path.read_text()
    path.write_text(stored + " ")
    assert np.isnan(shown("out", notes, **one).scores).all() and "was not written with results.json" in notes[0]
    for key, change, why in (
        ("versions", {"generator": "1"}, "generator 1 made it"),
        ("spec", {"targets": 3}, "targets"),
    ):
        results = json.loads(stored)
        results["run"][key] |= change
        path.write_text(json.dumps(results))
        with pytest.raises(InputError, match=f"cannot be made again as it was.*{why}"):
            shown("out", **one)
    path.write_text(stored)
    story.write_text(STORY.format("story", 61))
    with pytest.raises(InputError, match=r"cannot be made again as it was.*changed since"):
        shown("out", **one)


def test_a_scenario_that_was_made_in_python_is_shown_too(write):
    write("timed.py", TIMED)
    scenario = Scenario.model_validate(
        {
            "name": "story",
            "duration": 60,
            "sleepiness": {"kss": [[0, 3], [30, 9]]},
            "events": [{"at": 9, "kind": "lane-change"}],
        }
    )
    run(scenario, "timed.py:Timed", drivers=1, out="out")
    assert shown("out").alarms.tolist() == [[20, 30]]


def test_scores_never_take_the_place_of_a_file_of_the_users(write):
    write("story.toml", STORY.format("story", 60))
    mine = write("out/scores.npz", "mine")
    with pytest.raises(InputError, match=r"scores\.npz: is there already"):
        run("story.toml", "steering", drivers=1, out="out")
    assert mine.read_text() == "mine"


def test_a_drive_that_broke_is_shown_with_the_alarms_that_came_until_then(level, write):
    acknowledges = 'print("ACK", step, flush=True)'
    warns = 'print("ALARM", "ON" if 5 <= int(step) < 8 or int(step) > 11 else "OFF")'
    dies = f'{warns}; assert step != "15"; {acknowledges}'
    level.write_text(level.read_text().replace(acknowledges, dies))
    run(write("short.toml", STORY.format("short", 40)), unit="debug/level.toml", drivers=1, jobs=1, out="out")
    showing = shown("out")
    assert (showing.alarms.tolist(), showing.broke_at_s) == ([[5, 8], [12, 15]], 15)
    assert showing.detector == "debug/level.toml"
