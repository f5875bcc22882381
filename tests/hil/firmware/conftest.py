import subprocess
from dataclasses import replace
from functools import cache

import pytest

from drowsebench.bench.firmware import export_firmware
from drowsebench.bench.scoring.parity import Parity
from drowsebench.bench.subjects import SubjectOptions, choose_subject
from drowsebench.scenarios import load_scenario
from drowsebench.scenarios.faults import Fault
from drowsebench.synth import simulate


@pytest.fixture(scope="session")
def make(needs):
    def make(folder, *words):
        needs("make", "cc")
        done = subprocess.run(["make", "-j2", "CFLAGS=-Werror", *words], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return make


@pytest.fixture(scope="session")
def firmware(tmp_path_factory, make):
    """The folder of a model's firmware, exported and built as a user would."""

    @cache
    def firmware(name, port="host"):
        folder = tmp_path_factory.mktemp("firmware")
        export_firmware(name, folder / "model.h", with_sources=True)
        make(folder, port)
        return folder

    return firmware


@pytest.fixture(scope="session")
def drive():
    """A driver whose sleepiness shows plainly. A fault is a kind, a start, a duration and any other keys."""

    @cache
    def simulated(duration_s, driver):
        return simulate(load_scenario("hil-drowsy", [f"duration={duration_s}", "driver.effect=2"]), driver=driver)

    def drive(duration_s, *faults, driver=1):
        laid_over = [
            Fault(kind=kind, at=at, duration=lasts, seed=1, **dict(*more)) for kind, at, lasts, *more in faults
        ]
        return replace(simulated(duration_s, driver), faults=tuple(laid_over))

    return drive


@pytest.fixture(scope="session")
def validate():
    """Play a drive to a unit and its detector: how they compare, the names of the failed checks, all diagnostics."""

    def validate(unit, detector, drive, **options):
        response, _ = choose_subject(SubjectOptions(unit=unit, against=str(detector), **options)).respond(drive)
        found = response.diagnostics
        return Parity(**found["parity"]), [name for name, passed, _ in found["checks"] if not passed], found

    return validate
