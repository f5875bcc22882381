"""A drive depends on nothing but itself, and a detector's identity is all that it loads."""

import importlib
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.runs.folder import held
from drowsebench.bench.subjects.one_drive import OneDriveDetector
from drowsebench.bench.workers import Broken, fresh
from drowsebench.pipeline import Block, load_detector
from drowsebench.scenarios import InputError

# Each of these counts its calls somewhere that outlives the object, and warns from its eleventh.
LEAKY = """
import ctypes, random
import numpy as np
import neighbour

calls, library = [], ctypes.CDLL("./counter.so")

class Leaky:
    channels, step_s, seen = ("speed",), 60, []
    def update(self, block):
        calls.append(1), self.seen.append(1), neighbour.calls.append(1)
        return max(len(calls), len(self.seen), len(neighbour.calls), library.count()) > 10
"""
DETECTOR = """
import ctypes, os, random, threading, queue
from pathlib import Path
import numpy as np
from drowsebench.pipeline import Decision
{top}
class Mine:
    channels, step_s = ("speed",), 60
    def update(self, block):
        assert not os.path.exists("break") or block.time_s < 1300
        {body}
"""


@pytest.fixture
def run(write):
    write("a.toml", 'duration = "20min"\n[sleepiness]\nkss = [[600, 3], [600, 9]]')
    write("b.toml", 'extends = "a.toml"\nduration = "25min"')

    def run(body=None, top="", targets="a.toml", **options):
        if body:
            write("mine.py", DETECTOR.format(top=top, body=body))
        return bench.run(targets, **{"detector": "mine.py:Mine", "drivers": 1, "jobs": 1} | options)

    return run


@pytest.fixture
def compile_c(needs, write):
    needs("cc")
    return lambda name, code, *flags: subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", f"{name}.so", write(f"{name}.c", code), *flags], check=True
    )


def alarms(results):
    assert results.verdict == "pass", [each.error for each in results.drives]
    return [each.alarms for each in results.drives]


@pytest.mark.parametrize("given", ["leaky.py:Leaky", "leaky:Leaky", "the class"])
def test_no_state_reaches_the_next_drive_or_the_same_drive_without_its_faults(
    run, write, compile_c, monkeypatch, given
):
    compile_c("counter", "int count(void) { static int calls; return ++calls; }")
    write("leaky.py", LEAKY), write("neighbour.py", "calls = []")
    write("f.toml", '[[faults]]\nat = 60\nkind = "unplug"\nduration = 10')
    if given == "the class":
        monkeypatch.syspath_prepend(".")
        given = importlib.import_module("leaky").Leaky
    results = run(detector=given, drivers=3, faults="f.toml")
    assert alarms(results) == [[(660, 1200)]] * 3
    assert results.scenarios["a"].without_faults["latency_median_s"] == 60


def test_what_cannot_be_forked_is_loaded_for_each_drive(run):
    top = """
asked, answers, calls = queue.Queue(), queue.Queue(), []
def serve():
    while True:
        calls.append(asked.get()), answers.put(len(calls) > 10)
threading.Thread(target=serve, daemon=True).start()"""
    assert alarms(run("asked.put(1); return answers.get()", top, drivers=2, timeout_s=60)) == [[(660, 1200)]] * 2


def test_on_wires_too_it_is_loaded_once_and_each_drive_starts_afresh(run):
    top = "calls = []; print('loaded', file=open('log', 'a'))"
    body = "calls.append(1); print('call', len(calls)); return Decision(len(calls) > 10, random.random())"
    wired = run(body, top, drivers=2, via="hil", out="out")
    assert alarms(wired) == [[(660, 1200)]] * 2
    assert Path("log").read_text().split() == ["loaded"]
    assert [each.metrics["auc"] for each in wired.drives] == [each.metrics["auc"] for each in run(drivers=2).drives]
    consoles = [path.read_text() for path in Path("out").rglob("console*")]
    assert [("call 20" in text, "Traceback" in text) for text in consoles] == [(True, False)] * 2


@pytest.mark.parametrize("via", ["direct", "hil"])
def test_a_log_that_the_detector_never_closes_is_whole(run, via):
    body = "self.log = getattr(self, 'log', None) or open('log', 'w'); print(block.time_s, file=self.log); return False"
    run(body, via=via)
    assert len(Path("log").read_text().split()) == 20


def test_on_wires_what_cannot_be_forked_is_loaded_in_the_unit(run):
    top = """
asked, answers = queue.Queue(), queue.Queue()
threading.Thread(target=lambda: [answers.put(asked.get() > 600) for _ in range(99)], daemon=True).start()"""
    assert alarms(run("asked.put(block.time_s); return answers.get()", top, via="hil", timeout_s=60)) == [[(660, 1200)]]


def test_slow_loading_is_paid_once_and_so_is_a_library_that_is_imported_late(run):
    top = "import sys; print('loaded', file=open('log', 'a'))"
    body = "block.time_s == 60 and print('wave' in sys.modules, file=open('log', 'a')); import wave; return False"
    run(body, top, drivers=3)
    assert Path("log").read_text().split() == ["loaded", "False", "True", "True"]


def test_a_detector_that_draws_lots_repeats_alone_and_differs_between_drives(run, cli):
    together = run("return Decision(random.random() < 0.5, np.random.rand() + hash('x') % 7)", drivers=3, jobs=2)
    assert len({str(each) for each in alarms(together)}) == 3
    cli(*shlex.split(together.run.replay_command(together.drives[2]))[1:])
    assert bench.load_results("out/replay").drives == together.drives[2:]


def test_without_fork_each_piece_of_work_gets_a_new_interpreter(monkeypatch):
    monkeypatch.setattr(fresh, "CAN_FORK", False)
    assert fresh.in_fresh_process(lambda: "pytest" in sys.modules) is False


def test_a_fork_reports_bad_input_and_its_own_death():
    def refuse():
        raise InputError("no")

    with pytest.raises(InputError, match="no"):
        fresh.in_fresh_process(refuse)
    assert isinstance(fresh.in_fresh_process(partial(importlib.import_module("os")._exit, 0)), Broken)


def test_the_reference_unit_meets_a_new_process_in_each_drive(write):
    write("mine.py", DETECTOR.format(top="import kept", body="kept.calls += 1; return Decision(False, kept.calls)"))
    write("kept.py", "calls = 0")
    load, block = partial(load_detector, "mine.py:Mine"), Block(60, {"speed": np.ones(9)})
    for detector in (OneDriveDetector(load), OneDriveDetector(load)):
        assert (detector.step_s, [detector.update(block).score for _ in range(2)]) == (60, [1, 2])


def test_two_detectors_in_one_process_keep_their_own_neighbours(write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for number in (1, 2):
        write(f"v{number}/early_helper.py", f"N = {number}"), write(f"v{number}/late/helper.py", f"N = {number}0")
        body = "from late import helper; return early_helper.N + helper.N"
        write(f"v{number}/det.py", DETECTOR.format(top="import early_helper", body=body))
    one, two = (load_detector(f"v{number}/det.py:Mine")() for number in (1, 2))
    assert [each.update(Block(60, {})) for each in (one, two, one, two)] == [11, 22, 11, 22]


def refused_after(run, edit, why, **options):
    """A run breaks in its second drive, and is resumed after `edit`."""
    Path("break").touch()
    options |= {"targets": ["a.toml", "b.toml"], "out": "out"}
    broken = run(**options)
    assert [each.status for each in broken.drives] == ["ok", "error"]
    Path("break").unlink()
    edit()
    with pytest.raises(InputError, match=f"differs in its detector.*{why}"):
        run(**options | {"body": None}, resume=True)
    return broken


@pytest.mark.usefixtures("in_this_process")
def test_weights_that_it_opens_itself_are_part_of_the_detector(run, write):
    write("weights.txt", "600")
    body = "return block.time_s > int(Path('weights.txt').read_text())"
    before = refused_after(run, partial(write, "weights.txt", "700"), "weights.txt has changed", body=body)
    assert run().run.detector_hash != before.run.detector_hash
    write("weights.txt", "600")
    resumed = run(targets=["a.toml", "b.toml"], out="out", resume=True)
    assert (alarms(resumed), resumed.run.detector_hash) == ([[(660, 1200)], [(660, 1500)]], before.run.detector_hash)


@pytest.mark.parametrize("via", ["direct", "hil"])
@pytest.mark.usefixtures("in_this_process")
def test_so_is_a_late_import(run, write, via):
    write("late.py", "AT = 600")
    body = "import late; return block.time_s > late.AT"
    refused_after(run, partial(write, "late.py", "AT = 60"), "late.py has changed", body=body, via=via)


def test_so_is_a_library_that_its_own_library_needs(run, compile_c):
    compile_c("libinner", "int at(void) { return 600; }")
    compile_c("outer", "int at(void); int ask(void) { return at(); }", "-L.", "-linner", "-Wl,-rpath,$ORIGIN")
    rebuild = partial(compile_c, "libinner", "int at(void) { return 601; }")
    body, top = "return block.time_s > library.ask()", "library = ctypes.CDLL('./outer.so')"
    refused_after(run, rebuild, "libinner.so has changed", body=body, top=top)


def test_what_native_code_reads_is_caught_by_driving_again(run, write, compile_c):
    code = '#include <stdio.h>\nint at(void) { int n; FILE *f = fopen("w", "r"); fscanf(f, "%d", &n); return n; }'
    compile_c("reader", code), write("w", "600")
    body, top = "return block.time_s > library.at()", "library = ctypes.CDLL('./reader.so')"
    refused_after(run, partial(write, "w", "700"), "answers otherwise", body=body, top=top)


@pytest.mark.usefixtures("in_this_process")
def test_so_is_a_setting_in_the_environment(run, monkeypatch):
    body = "return block.time_s > int(os.environ.get('AT', 600))"
    refused_after(run, partial(monkeypatch.setenv, "AT", "700"), "answers otherwise", body=body)


def test_weights_that_change_during_a_run_are_an_error(run, write):
    write("weights.txt", "600")
    edit = lambda done, total: done == 1 and write("weights.txt", "700")  # noqa: E731
    results = run("return block.time_s > int(Path('weights.txt').read_text())", drivers=3, progress=edit)
    assert results.verdict == "error" and "weights.txt" in results.drives[2].error


@pytest.mark.usefixtures("in_this_process")
def test_state_kept_in_a_file_is_an_error_but_logs_and_scratch_files_are_not(run):
    kept = "n = len(Path('n').read_text()) if Path('n').exists() else 0; Path('n').write_text('x' * (n + 1))"
    assert "one drive depends on another" in run(f"{kept}; return n > 9", drivers=2).drives[1].error
    scratch = "print(1, file=open('log', 'a+')); Path('t').write_text(str(block['speed'][0])); Path('t').read_text()"
    assert alarms(
        run(f"{scratch}; filelock.FileLock('lock').acquire(); return False", "import filelock", drivers=2)
    ) == [[], []]


@pytest.mark.usefixtures("in_this_process")
def test_state_kept_in_a_database_or_read_back_from_a_log_is_an_error(run):
    rows = "db = sqlite3.connect('db'); db.execute('create table if not exists t(x)')"
    rows += "; db.execute('insert into t values(1)'); db.commit()"
    rows += "; return db.execute('select count(*) from t').fetchone()[0] > 10"
    lines = "log = open('log', 'a+'); log.write('x'); log.seek(0); return len(log.read()) > 10"
    for body in (rows, lines):
        assert "one drive depends on another" in run(body, "import sqlite3", drivers=2).drives[0].error


@pytest.mark.usefixtures("in_this_process")
def test_a_folder_takes_one_run_at_a_time_and_an_unfinished_run_outdates_its_results(run, write, cli):
    run("return block.time_s > 600", out="out")
    Path("old.json").write_bytes(Path("out/results.json").read_bytes())
    write("k.csv", "time_s,kss\n0,3\n900,3"), write("alarms.csv", "start_s,end_s\n")
    with pytest.raises(KeyboardInterrupt), held(Path("out")):
        with pytest.raises(InputError, match="another run is writing"):
            run(out="out")
        assert "another run is writing" in cli("score", "--kss", "k.csv", "--alarms", "alarms.csv").stderr
        raise KeyboardInterrupt
    for words in (["old.json", "out"], ["out/results.json", "old.json"]):
        done = cli("compare", *words)
        assert done.returncode == 2 and "earlier run than the unfinished one" in done.stderr
    with pytest.raises(InputError, match="earlier run than the unfinished one"):
        run(baseline="out")
    run(out="out", resume=True)
    assert cli("compare", "old.json", "out").returncode == 0
