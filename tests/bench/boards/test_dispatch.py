import os
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from drowsebench.bench.subjects.boards import diagnosis
from drowsebench.bench.workers.local import Workers, guarded


@pytest.fixture
def in_threads(monkeypatch):
    """Each board's thread does the work itself, which spares starting a worker."""
    monkeypatch.setattr(Workers, "map", lambda self, task, items: enumerate(guarded(task, each) for each in items))


@pytest.fixture
def run(cli, monkeypatch):
    naps = []  # each takes no time and counts as an hour, so a dead board is tried again once
    monkeypatch.setattr(diagnosis, "time", SimpleNamespace(sleep=naps.append, perf_counter=lambda: 3600 * len(naps)))

    def run(*words, drivers=6):
        done = cli("run", *words, "--unit", "pool.toml", "--drivers", drivers, "--scoring", "warm_up=0s")
        drives = done.results["drives"] if done.results else []
        done.errors = [each for each in drives if each["status"] == "error"]
        done.boards = Counter(each["board"] for each in drives if each["status"] != "error")
        return done

    return run


@pytest.mark.usefixtures("in_threads")
def test_a_board_that_dies_costs_one_drive_which_resume_gives_to_another(pool, run):
    pool(a="dies", b="")
    done = run("short.toml", drivers=4)
    assert (done.returncode, done.boards) == (3, {"b": 3})
    assert [each["board"] for each in done.errors] == ["a"]
    assert "The board was set aside" in done.errors[0]["error"]
    assert "a is set aside" in done.stderr
    again = run("short.toml", "--resume", drivers=4)
    assert (again.returncode, again.boards) == (0, {"b": 4})


@pytest.mark.slow
@pytest.mark.usefixtures("in_threads")
def test_a_board_that_passes_the_check_but_breaks_every_drive_does_not_eat_the_queue(pool, run):
    pool(a="weak", b="")
    done = run("short.toml", drivers=16)
    assert [each["board"] for each in done.errors] == ["a", "a"]
    assert "also breaks a drive that had gone well" in done.errors[1]["error"]


@pytest.mark.slow
@pytest.mark.usefixtures("in_threads")
@pytest.mark.parametrize("order", [("long.toml", "short.toml"), ("short.toml", "long.toml")])
@pytest.mark.parametrize("boards", ["a", "ab"])
def test_drives_that_crash_any_board_set_none_aside(pool, run, order, boards):
    pool(**dict.fromkeys(boards, "buggy"))
    done = run(*order)
    assert "set aside" not in done.stderr
    assert [each["scenario"] for each in done.errors] == ["long"] * 6
    assert {each["board"] for each in done.errors} == set(boards)


@pytest.mark.slow
@pytest.mark.usefixtures("in_threads")
def test_when_all_are_dead_the_run_ends_and_resume_drives_the_rest(pool, run):
    pool(a="dies", b="dead")
    done = run("short.toml")
    assert done.returncode == 3
    assert "every board was set aside" in done.stderr
    assert [each["board"] for each in done.errors] == ["a", "b", None, None, None, None]
    assert all(each["error"].startswith("not driven") for each in done.errors[2:])
    assert done.results["reasons"] == [
        "2 of 6 drives broke, no board was left for 4 more, and the metrics leave them out."
    ]
    pool(a="", b="")
    again = run("short.toml", "--resume")
    assert (again.returncode, again.boards.total(), set(again.boards)) == (0, 6, {"a", "b"})


@pytest.mark.slow
@pytest.mark.usefixtures("in_threads")
def test_a_lone_board_that_is_unplugged_ends_the_run(pool, run, write):
    pool()
    write("pool.toml", 'reset = "dtr"\ntimeout = 1\n[[sensor]]\nport = "./unplugged"\n[alarm]\nport = "body"')
    done = run("short.toml")
    assert [each["error"].split()[0] for each in done.errors] == ["cannot", *["not"] * 5]


@pytest.mark.slow
@pytest.mark.usefixtures("in_threads")
def test_the_benchs_own_lateness_sets_no_board_aside(pool, run, write):
    path = pool(a="", b="")
    write(
        "board.py",
        "import sys, socket\np = socket.create_connection(('127.0.0.1', sys.argv[2]))\nprint('fw 1 READY')\ninput()",
    )
    path.write_text("max_lateness = 0.001\n" + path.read_text())
    done = run("short.toml", "--clock", "realtime", "--time-scale", 1000)
    assert ["could not keep time" in each["error"] for each in done.errors] == [True] * 6
    assert "set aside" not in done.stderr


@pytest.mark.slow
@pytest.mark.usefixtures("in_threads")
def test_jobs_leaves_spare_boards_and_board_picks_one(pool, run):
    pool(a="dies", b="", c="")
    assert run("short.toml", "--jobs", 1, drivers=3).boards == {"b": 2}
    assert run("short.toml", "--board", "c", drivers=2).boards == {"c": 2}
    for words, complaint in [(("--jobs", 4), "allowed: up to 3"), (("--board", "d"), "allowed: a, b, c")]:
        done = run("short.toml", *words)
        assert (done.returncode, complaint in done.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.usefixtures("in_threads")
def test_sound_boards_do_not_hide_one_that_decodes_nothing(pool, run):
    pool(a="", b="deaf")
    done = run("hil-smoke", drivers=2)
    assert done.returncode == 3
    assert [each["name"] for each in done.results["checks"] if not each["passed"]] == ["board b was understood"]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends SIGKILL")
def test_a_killed_worker_costs_one_drive_and_leaves_no_program_behind(pool, run):
    pool(a="kills", b="")
    done = run("short.toml", drivers=4)
    assert [(each["board"], "died" in each["error"]) for each in done.errors] == [("a", True)]
    assert "set aside" not in done.stderr
    pid = int(Path("orphan").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
@pytest.mark.usefixtures("in_threads")
def test_each_board_is_compared_with_the_detector_and_plays_faults(pool, run, write):
    pool(a="", b="")
    write(
        "calm.py",
        """
        from drowsebench.pipeline import Decision
        class Calm:
            channels, window_s, step_s = ("eda",), 2, 2
            def update(self, block): return Decision(False, 0.5)
        """,
    )
    write("faults.toml", '[[faults]]\nkind = "bit-flips"\nat = "10s"\nduration = "20s"')
    done = run("short.toml", "--against", "calm.py:Calm", "--faults", "faults.toml", drivers=3)
    assert (done.errors, done.boards.total(), done.boards[None]) == ([], 3, 0)
    assert all("parity" in each["diagnostics"] for each in done.results["drives"])


def test_check_goes_through_the_pool_and_its_exit_status_is_that_of_run(pool, cli):
    pool(a="", b="dead", c="newer")
    done = cli("check", "--unit", "pool.toml")
    assert done.returncode == 3
    assert "ERROR: board b: the unit does not start" in done.stdout
    assert "board c differs from board a: it says '2' in place of '1'" in done.stdout
    assert cli("check", "--unit", "pool.toml", "--board", "a").returncode == 0
    assert cli("check", "--unit", "nowhere.toml").returncode == 2
