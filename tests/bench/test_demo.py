"""`drowsebench demo`, with fewer drives than its own."""

import shlex
from pathlib import Path

from drowsebench.bench.cli import testing

ONE_DRIVE = "--only sudden-onset --driver 0"


def add_words(monkeypatch, **more):
    runs = {name: (purpose, f"{words} {more.get(name, '')}") for name, (purpose, words) in testing.DEMO.items()}
    monkeypatch.setattr(testing, "DEMO", runs)


def test_the_demo_prints_commands_that_a_user_can_type(cli, monkeypatch, in_this_process):
    add_words(monkeypatch, detectors=ONE_DRIVE, worlds=ONE_DRIVE)
    done = cli("demo", "--out", "my demo")
    assert done.returncode == 0, done.stderr
    assert all(words in done.stdout for words in ("Ranking", "Best timer", "poor-sensors", "Link health"))
    reports = [Path("my demo", name, "report.html").absolute() for name in testing.DEMO]
    assert all(each.is_file() and each.as_uri() in done.stdout for each in reports)

    typed = [shlex.split(line) for line in done.stdout.splitlines() if line.startswith("$ drowsebench ")]
    reports[1].unlink()
    assert cli(*typed[1][2:]).returncode == 0
    assert reports[1].is_file()


def test_the_demo_stops_at_a_run_that_fails(cli, monkeypatch, in_this_process):
    add_words(monkeypatch, detectors=f"{ONE_DRIVE} --require episodes>=5")
    done = cli("demo")
    assert done.returncode == 1, done.stderr
    assert done.stdout.count("$ drowsebench ") == 1
