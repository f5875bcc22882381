"""The CPU time of a driver-hour of `standard` with `fusion`, beside that of release 0.1.0. It needs the git history.

Each is a whole run, with its start-up, its worker, the scoring and the reports.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from targets import judge

RELEASE = "b0c5ee0"
DRIVERS = 10
CHECKOUT = Path(__file__).resolve().parents[2]

RUN = """
import os, sys
from drowsebench import bench

assert bench.__file__.startswith(os.getcwd()), f"this would measure {bench.__file__}"
results = bench.run("standard", "fusion", drivers=int(sys.argv[1]), jobs=1, out="out")
assert results.verdict == "pass", results.reasons
user_s, system_s, workers_user_s, workers_system_s, _ = os.times()
assert workers_user_s > 0, "the worker's time was not counted"
print((user_s + system_s + workers_user_s + workers_system_s) / sum(each.duration_s / 3600 for each in results.drives))
"""


def unpack_release(folder):
    """Returns why that cannot be done, if so."""
    if not shutil.which("git"):
        return "git is not installed"
    archive = folder / "release.zip"
    words = ["git", "-C", CHECKOUT, "archive", "--prefix=drowsebench/", "--output", archive, RELEASE]
    if subprocess.run(words, capture_output=True).returncode:
        return f"this copy has no git history back to {RELEASE}"
    shutil.unpack_archive(archive, folder)
    return None


def cpu_s_an_hour(folders, drivers):
    """For the package in each folder. They run at the same time, so that they meet the same load."""
    words = [sys.executable, "-c", RUN, str(drivers)]
    runs = [
        subprocess.Popen(words, cwd=each, env=os.environ | {"PYTHONPATH": str(each)}, stdout=subprocess.PIPE)
        for each in folders
    ]
    return [float(said) for said in [run.communicate()[0] for run in runs]]


def figures(folders):
    cpu_s_an_hour(folders, 1)  # compiles
    release_s, today_s = cpu_s_an_hour(folders, DRIVERS)
    name = f"a driver-hour of standard: {today_s * 1000:.0f} ms, in the release {release_s * 1000:.0f} ms"
    yield name, today_s / release_s, "<=", 1.5


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as release, tempfile.TemporaryDirectory() as today:
        if reason := unpack_release(Path(release)):
            print(f"skipped the comparison with the release: {reason}")
        else:
            Path(today, "drowsebench").symlink_to(CHECKOUT)
            judge(figures([Path(release).resolve(), Path(today).resolve()]))
