import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

# The tests run side by side, and a library's idle threads would spin on the other's core.
os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")})

# A shell ignores Ctrl-C for a job in the background, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


def pytest_runtest_setup(item):
    for mark, why in (("emulated", "needs QEMU and a cross compiler"), ("slow", "takes long, or needs a cluster")):
        if item.get_closest_marker(mark) and mark not in item.config.option.markexpr:
            pytest.skip(f"{why}: `make test-slow` runs it")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    """Real recordings. Their licences keep them out of this repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the real recordings are not at {folder}")
    return folder


@pytest.fixture(scope="session")
def needs():
    """Skips the test without these programs or absolute paths. CI installs them, so there it fails."""

    def needs(*tools):
        missing = [
            each for each in tools if not ((Path(each).is_absolute() and Path(each).exists()) or shutil.which(each))
        ]
        if missing:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(map(str, missing))}")

    return needs


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a text file into the test's own working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def in_this_process(monkeypatch):
    """For work that takes no longer than starting a worker would. A user's detector still drives in a fork."""
    from drowsebench.bench.workers import Workers

    monkeypatch.setattr(Workers, "map", lambda self, task, items: enumerate(map(task, items)))


@pytest.fixture
def cli(write, capfd, monkeypatch):
    """Run the command line in this process, which spares its imports. `.results` is out/results.json, if written."""
    from drowsebench.bench.cli import main

    def cli(*words):
        monkeypatch.setattr(sys, "argv", ["drowsebench", *map(str, words)])
        with pytest.raises(SystemExit) as leaving:
            main()
        done = subprocess.CompletedProcess(words, leaving.value.code or 0, *capfd.readouterr())
        path = Path("out/results.json")
        done.results = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else None
        return done

    return cli
