"""Lockstep beside another version: `python tests/benchmarks/lockstep.py FOLDER [DETECTOR...]`. Exits with 1 on a miss.

FOLDER holds the other version's `drowsebench` folder. Both versions play the same recordings to the same model.
What lockstep costs is the time of a run with `--via hil`, less that of the same run without wires.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HOURS, LEAST_RATIO = 3, 3
OURS = Path(__file__).resolve().parents[3]


def bench(version, folder, *words):
    """The CPU time of all its processes, and its wall time."""
    before, started_at = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "drowsebench.bench", *map(str, words), "--jobs", "1"]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(version)}, check=True, capture_output=True)
    after = os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return cpu_s, time.perf_counter() - started_at


def cost_of_an_hour(version, folder, model):
    """Seconds of CPU and of wall time, and what the unit found."""
    run = ("run", "drives", "--detector", model, "--out", "out")
    direct = bench(version, folder, *run, "--quantise")
    wired = bench(version, folder, *run, "--via", "hil")
    drives = json.loads((folder / "out" / "results.json").read_text(encoding="utf-8"))["drives"]
    print(f"  {version}: {direct[0]:.1f} s of CPU without wires, and {wired[0]:.1f} s with them", flush=True)
    found = [(drive["alarms"], drive["metrics"]["auc"], drive["diagnostics"]["lines"]) for drive in drives]
    return [(more - less) / HOURS for more, less in zip(wired, direct, strict=True)], found


def compare(other, folder, detector):
    model = next((other / "drowsebench" / "pipeline").rglob(f"{detector}.json"))
    for version in (other, OURS):  # so that nothing is compiled on the clock
        bench(version, folder, "run", "drives", "--detector", model, "--span", ":5min", "--via", "hil", "--out", "out")
    (their_costs, theirs), (our_costs, ours) = (cost_of_an_hour(version, folder, model) for version in (other, OURS))
    same, alarms = theirs == ours, sum(len(each[0]) for each in theirs)
    print(f"{detector}: {alarms} alarms; the same alarms, AUC and bytes sent: {same}")
    ratios = []
    for what, theirs_s, ours_s in zip(("CPU", "wall"), their_costs, our_costs, strict=True):
        ratios.append(theirs_s / ours_s)
        print(
            f"  {what:5}{theirs_s:6.2f} s -> {ours_s:5.2f} s a driver-hour: {ratios[-1]:.1f} times as fast", flush=True
        )
    return same and ratios[0] >= LEAST_RATIO


if __name__ == "__main__":
    if not sys.argv[1:]:
        print("Skipped: it needs the folder of another version.")
        sys.exit()
    other = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        drives = ("hil-drowsy", "--set", 'duration="1h"', "--drivers", HOURS, "--split", "test", "--out", "drives")
        bench(other, Path(name), "generate", *drives)
        met = [compare(other, Path(name), detector) for detector in sys.argv[2:] or ["physio"]]
    sys.exit(not all(met))
