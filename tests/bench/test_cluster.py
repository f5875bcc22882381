"""A real scheduler and two workers, on loopback, in a folder where the detector's files are not."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from drowsebench import bench
from drowsebench.scenarios import InputError, load_scenario

DETECTOR = """
import os, time, psutil
from pathlib import Path
from neighbour import FACTOR

class Mine:
    channels, step_s = ("speed",), 60

    def __init__(self, near, far, log, crash=False):
        self.limit, self.crash = FACTOR * float(Path(near).read_text()) + float(Path(far).read_text()), crash
        self.log = Path(log)

    def update(self, block):
        if block.time_s == 60:
            with (self.log / "drives").open("a") as log:
                print(psutil.Process().parent().ppid(), __file__, file=log)
            time.sleep(0.2)
        if self.crash and block.time_s == 60 and block["speed"][0] > self.limit:
            os._exit(1)
        return bool(block["speed"][0] > self.limit)
"""


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    from distributed import Client

    folder = tmp_path_factory.mktemp("cluster")
    where = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "scheduler.json"]
    where += ["--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", "0"], ["worker", "--nworkers", "2", "--nthreads", "1"]]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *each, *where], cwd=folder, start_new_session=True)
        for each in commands
    ]
    try:
        with Client(scheduler_file=folder / "scheduler.json", timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads((folder / "scheduler.json").read_text())["address"]
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@pytest.fixture
def run(write, tmp_path):
    write("code/mine.py", DETECTOR)
    write("code/neighbour.py", "FACTOR = 2")
    params = {"near": str(write("near.txt", "15").name), "far": str(write("far.txt", "0.5")), "log": str(tmp_path)}

    def run(crash=False, **options):
        Path("drives").write_text("")
        scenario = load_scenario("sudden-onset", ["duration=25min"])
        return bench.run(scenario, "code/mine.py:Mine", params=params | {"crash": crash}, jobs=1, **options)

    return run


def logged():
    return [line.split(" ", 1) for line in Path("drives").read_text().splitlines()]


@pytest.mark.slow
def test_the_results_equal_the_local_ones_also_when_a_worker_is_killed(run, scheduler):
    local, killed = run(drivers=12), []
    assert local.summary["false_alarms"] > 0

    def kill():
        deadline = time.perf_counter() + 90
        while len(logged()) < 5 and time.perf_counter() < deadline:
            time.sleep(0.01)
        killed.append(int(logged()[-1][0]))
        assert killed[0] != os.getpid()
        os.kill(killed[0], signal.SIGKILL)

    Path("drives").write_text("")
    (killer := threading.Thread(target=kill)).start()
    remote = run(drivers=12, scheduler=scheduler)
    killer.join()
    assert len(logged()) > 12 and len({worker for worker, _ in logged()}) >= 2
    assert not any(file.startswith(str(Path.cwd())) for _, file in logged())
    assert remote.model_dump(exclude={"cpu_ms_per_step"}) == local.model_dump(exclude={"cpu_ms_per_step"})


@pytest.mark.slow
def test_a_detector_that_dies_takes_only_its_own_drive(run, scheduler):
    local, remote = (run(crash=True, drivers=6, scheduler=each) for each in (None, scheduler))
    assert [each.status for each in remote.drives] == [each.status for each in local.drives]
    assert {each.status for each in remote.drives} == {"ok", "error"}


def test_wires_stay_on_this_machine():
    with pytest.raises(InputError, match="is for direct runs"):
        bench.run("smoke", "physio", via="hil", scheduler="tcp://127.0.0.1:1")
