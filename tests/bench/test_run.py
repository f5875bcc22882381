"""The main job, as a user meets it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from drowsebench import bench
from drowsebench.pipeline import Decision
from drowsebench.scenarios import Scenario

SHORT = 'duration = "20min"\n[sleepiness]\nkss = [["10min", 3], ["10min", 9]]\n'
DETECTOR = """
import ctypes, os, sys, time
import numpy as np
from drowsebench.pipeline import Decision

class Mine:
    channels = ("speed",)
    {fields}
    def update(self, block):
        {body}
"""


@pytest.fixture
def run(cli, write):
    def run(body, *words, fields="", drivers=1):
        write("short.toml", SHORT)
        write("mine.py", DETECTOR.format(body=body, fields=fields))
        usual = {"--detector": "mine.py:Mine", "--drivers": drivers, "--jobs": 1}
        return cli(
            "run", "short.toml", *(f"{flag}={each}" for flag, each in usual.items() if flag not in words), *words
        )

    return run


def test_a_shipped_detector_is_scored_alike_by_any_number_of_workers(cli):
    one, two = (cli("run", "smoke", "--detector", "physio", "--jobs", jobs) for jobs in (1, 2))
    assert one.returncode == 0
    assert all(words in one.stdout for words in ("Warned in", "never warn", "always warn", "best clock", "SCORED"))
    assert "PASS" not in one.stdout + Path("out/summary.md").read_text() + Path("out/report.html").read_text()
    assert one.results | {"cpu_ms_per_step": 0} == two.results | {"cpu_ms_per_step": 0}
    assert [(each["scenario"], each["driver"], each["status"]) for each in one.results["drives"]][:2] == [
        ("ring-gradual", 0, "ok"),
        ("ring-gradual", 1, "ok"),
    ]
    assert (one.results["format"], one.results["verdict"], one.results["summary"]["episodes"]) == (1, "pass", 4)
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "junit.xml",
        "report.html",
        "results.json",
        "scores.npz",
        "summary.md",
    ]


@pytest.mark.usefixtures("in_this_process")
def test_decisions_are_stamped_with_the_end_of_their_block_and_none_means_no_change(run):
    body = "t, block.time_s = block.time_s, 0; return {660: np.True_, 700.5: Decision(False, 1)}.get(t)"
    drive = run(body, fields="step_s = 0.5").results["drives"][0]
    assert (drive["alarms"], drive["metrics"]["latency_median_s"]) == ([[660, 700.5]], 60)


@pytest.mark.usefixtures("in_this_process")
def test_a_window_is_full_from_the_first_call_and_is_the_detectors_own_copy(run):
    body = "x = block['speed']; ok = len(x) == 1800 and x.min() > 1; x[:] = 0; return bool(ok)"
    assert run(body, fields="step_s, window_s = 4, 30").results["drives"][0]["alarms"] == [[32, 1200]]


def test_a_detector_imports_its_neighbours_takes_params_and_all_enter_its_hash(cli, write):
    write("short.toml", SHORT)
    write(
        "lab/pipeline.py",
        """
        import os, pathlib, helper

        class Mine:
            channels = ("speed",)
            def __init__(self, weights, extra=0):
                assert os.environ["OMP_NUM_THREADS"] == "1"
                self.at = helper.AT + int(pathlib.Path(weights).read_text()) + extra
            def update(self, block):
                return block.time_s >= self.at
        """,
    )
    seen = {}
    for at, weight, extra in [(600, 1, 0), (1000, 1, 0), (1000, 2, 0), (1000, 2, 5)]:
        write("lab/helper.py", f"AT = {at}")
        write("w.txt", str(weight))
        params = ["--param", "weights=w.txt", "--param", f"extra={extra}"]
        results = cli("run", "short.toml", "--detector", "lab/pipeline.py:Mine", "--drivers", 1, *params).results
        seen[results["run"]["detector_hash"]] = results["drives"][0]["alarms"][0][0]
    assert list(seen.values()) == [601, 1001, 1002, 1007]


@pytest.mark.parametrize(
    ("act", "cause", "traced"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero at 700 s", True),
        pytest.param("sys.exit(0)", "SystemExit", True, marks=pytest.mark.slow),
        ("0.1", "update returned 0.1", False),
        ("sum(iter(int, 1))", "hung", True),
        ("ctypes.string_at(0)", "died", True),
        pytest.param("os._exit(0)", "died", False, marks=pytest.mark.slow),
    ],
)
def test_a_detector_that_breaks_spoils_only_that_drive(run, act, cause, traced):
    body = f"return ({act}) if block.time_s == 700 and not os.path.exists('done') and open('done', 'w') else False"
    done = run(body, "--timeout", 2 if cause == "hung" else 60, drivers=3)
    assert (done.returncode, done.results["verdict"]) == (3, "error")
    assert [drive["status"] for drive in done.results["drives"]] == ["error", "ok", "ok"]
    assert done.results["summary"]["episodes"] == 2
    assert cause in done.results["drives"][0]["error"] and cause in done.stderr
    assert not traced or 'mine.py", line' in done.results["drives"][0]["traceback"]


def test_a_detector_that_cannot_be_made_is_an_error_on_every_drive(run):
    done = run("return False", fields="import no_such_library", drivers=2)
    assert (done.returncode, [drive["status"] for drive in done.results["drives"]]) == (3, ["error", "error"])
    assert "no_such_library" in done.stderr


@pytest.mark.parametrize(
    ("fields", "words", "message"),
    [
        ("step_s = 0.0001", [], "step_s: got 0.0001"),
        ("channels = 'speed'", [], "a tuple such as"),
        ("channels = ('eeg',)", [], "got 'eeg'"),
        ("", ["--param", "gain=2"], "gain"),
        ("", ["--detector", "physo"], "unknown detector 'physo'"),
        ("", ["--detector", "mine.py:Other"], "it defines: Mine"),
        ("", ["--detector", "nowhere:Mine"], "no module 'nowhere'"),
        ("", ["--drivers", 0], "drivers: got 0"),
        ("", ["--set", "duration=49h"], "48 h"),
        ("", ["--scoring", "warmup=0"], "did you mean 'warm_up'"),
        ("", ["--require", "recall"], "METRIC<=X"),
        ("", ["--require", "other:recall>0"], "no such scenario"),
        ("", ["--exact"], "give --baseline"),
        ("", ["short.toml"], "named twice"),
        ("", ["--seed", 1, "--seed=2"], "--seed: takes one value, and got '1' and '2'"),
        ("", ["--param", "a=1", "--param", "a=2"], "--param a: got both 1 and 2"),
        ("", ["--set", "duration=1h", "--set", "duration=2h"], "--set duration: got both"),
        ("", ["--scoring", "early=1", "--scoring", "early=2"], "--scoring early: got both"),
        ("", ["smok"], "did you mean 'smoke'"),
    ],
)
def test_bad_input_is_exit_2_with_its_cause(run, fields, words, message):
    done = run("return False", *words, fields=fields)
    assert (done.returncode, done.results) == (2, None)
    assert message in done.stderr and len(done.stderr.splitlines()) == 1


@pytest.mark.usefixtures("in_this_process")
def test_a_recording_needs_the_detectors_channels_unless_it_can_do_without(cli, write):
    write("skin.csv", "time_s,eda_us,note\n" + "".join(f"{n / 4},{5 + n % 7 / 100},x\n" for n in range(800)))
    refused = cli("run", "skin.csv", "--detector", "steering")
    assert refused.returncode == 2 and "steering" in refused.stderr and "has eda" in refused.stderr
    done = cli("run", "skin.csv", "--detector", "physio")
    assert done.results["drives"][0]["missing_channels"] == ["resp", "ppg"]
    assert done.results["summary"]["false_alarms"] is None
    assert "ran without resp, ppg" in done.stdout and "note" in done.stdout


@pytest.mark.parametrize(
    ("folder", "detector", "count"), [("physio/signals", "physio", 55), ("steering/human", "steering", 6)]
)
@pytest.mark.usefixtures("in_this_process")
def test_the_real_recordings_run_as_they_are(data, cli, folder, detector, count):
    done = cli("run", data / folder, "--detector", detector, "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert [drive["status"] for drive in done.results["drives"]] == ["ok"] * count


def test_a_file_that_the_bench_did_not_write_is_left_alone(run, write):
    mine = write("out/summary.md", "my notes")
    done = run("return False")
    assert (done.returncode, mine.read_text(), done.results) == (2, "my notes", None)


@pytest.mark.usefixtures("in_this_process")
def test_a_full_disk_leaves_the_earlier_results_whole(run, monkeypatch):
    run("return False")
    before, real = {path: path.read_bytes() for path in Path("out").iterdir()}, Path.write_text

    def fill_up(path, text, **options):
        if path.name.endswith("report.html"):
            real(path, text[:100], **options)
            raise OSError(28, "No space left on device")
        return real(path, text, **options)

    monkeypatch.setattr(Path, "write_text", fill_up)
    done = run("return True")
    assert done.returncode == 3 and "No space left" in done.stderr
    assert {path: path.read_bytes() for path in Path("out").iterdir() if path.is_file()} == before


@pytest.mark.skipif(os.name != "posix", reason="sends signals to a process group")
@pytest.mark.parametrize("how", [pytest.param("SIGINT", marks=pytest.mark.slow), "SIGKILL"])
def test_a_killed_run_resumes_to_the_results_of_an_unbroken_one(run, cli, how):
    count = "def __init__(self): open('made', 'a').write('x')"
    body = "time.sleep(99) if os.path.exists('stall') and os.path.getsize('made') > 3 else 0; "
    body += "return bool(block['speed'][0] > 30)"
    unbroken = run(body, fields=count, drivers=5).results
    Path("made").unlink(), Path("stall").touch()
    words = ["run", "short.toml", "--detector", "mine.py:Mine", "--drivers", "5", "--jobs", "1"]
    process = subprocess.Popen([sys.executable, "-m", "drowsebench.bench", *words], start_new_session=True)
    deadline = time.perf_counter() + 60
    while len(list(Path("out").glob("unfinished/drive-*"))) < 2 and time.perf_counter() < deadline:
        time.sleep(0.05)
    os.killpg(process.pid, getattr(signal, how))
    assert process.wait(30) != 0
    assert json.loads(Path("out/results.json").read_text()) == unbroken
    Path("stall").unlink(), Path("made").unlink()

    assert "differs in its drives" in cli(*words, "--resume", "--seed", 1).stderr
    Path("made").unlink()
    resumed = cli(*words, "--resume").results
    assert Path("made").read_text() == "x" * 4  # once to ask what it needs, and three drives
    assert resumed | {"cpu_ms_per_step": 0} == unbroken | {"cpu_ms_per_step": 0}
    assert not Path("out/unfinished").exists()


def test_python_takes_a_class_and_a_scenario_as_they_are():
    class Clock:
        channels = ("speed",)

        def update(self, block):
            return Decision(block.time_s >= 630, block.time_s)

    scenario = Scenario(name="x", duration=1200, sleepiness={"kss": [[600, 3], [600, 9]]})
    summary = bench.run(scenario, Clock, drivers=2, jobs=1).summary
    assert (summary["latency_median_s"], summary["auc"]) == (30, 1)


@pytest.fixture
def score(cli, write):
    def score(alarms, *words, kss="0,3\n1800,3\n1800,7\n2099,7\n2100,8\n3600,8\n"):
        files = write("kss.csv", "time_s,kss\n" + kss), write("alarms.csv", "start_s,end_s\n" + alarms)
        return cli("score", "--kss", files[0], "--alarms", files[1], *words)

    return score


@pytest.mark.parametrize(
    ("alarms", "expected"),
    [
        ("2160,2170", [60, 1, 0]),
        ("900,910\n600,610\n650,660\n605,608", [None, 0, 2]),
        ("0,4000", [-300, 1, 5]),
        ("", [None, 0, 0]),
    ],
)
def test_score_gives_the_worked_cases(score, alarms, expected):
    summary = score(alarms).results["summary"]
    assert [summary[name] for name in ("latency_median_s", "in_time", "false_alarms")] == expected


def test_score_takes_a_duration_and_rules_and_says_what_it_left_out(score):
    done = score("2160,2170\n2500,2510", "--duration", "38min", "--scoring", "in_time=30s")
    assert [done.results["summary"][name] for name in ("episodes", "in_time")] == [1, 0]
    assert "1 of 2 alarms start after the drive ends" in done.stdout
    assert "line 2: end_s: got 5" in score("10,5").stderr
    assert "line 3: kss: got 12" in score("", kss="0,3\n60,12").stderr


def test_score_refuses_alarms_on_another_clock_and_leaves_out_a_hole_among_few_ratings(score):
    late = "36000,3\n36900,3\n37800,3\n"
    assert "none of its 2 alarms" in score("400,410\n900,910", kss=late).stderr
    assert score("36400,36410", kss="0,3\n" + late).results["summary"]["alert_hours"] == (600 + 900 + 1800) / 3600


def test_list_names_what_is_shipped(cli):
    assert all(name in cli("list").stdout for name in ("ring-gradual", "standard", "physio", "pca-cfnn"))
