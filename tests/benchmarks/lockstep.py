"""Lockstep beside another version: `python tests/benchmarks/lockstep.py FOLDER [SUBJECT...]`. Exits with 1 on a miss.

FOLDER holds the other version's `drowsebench` folder. Both versions play the same recordings to the same subject:
a shipped detector of the other version, `own` for a user's trivial detector, or `firmware` for its host firmware.
What lockstep costs is the time of a run on wires, less that of a direct run of the same detector.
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
OWN = """
class Own:
    channels, step_s, window_s = ("eda",), 1.0, 1.0

    def update(self, block):
        return bool(block["eda"][-1] < block["eda"][0] - 0.02)
"""


def bench(version, folder, *words):
    """The CPU time of all its processes, and its wall time."""
    before, started_at = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "drowsebench.bench", *map(str, words)]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(version)}, check=True, capture_output=True)
    after = os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return cpu_s, time.perf_counter() - started_at


def options_of(subject, other, folder):
    """Those of its direct run, and those of its run on wires."""
    if subject == "firmware":
        bench(other, folder, "export", "physio", "--out", "firmware/model.h", "--sources")
        subprocess.run(["make", "-C", folder / "firmware", "host"], check=True, capture_output=True)
        return options_of("physio", other, folder)[0], ("--unit", "firmware/host.toml")
    if subject == "own":
        (folder / "own.py").write_text(OWN, encoding="utf-8")
        detector = "own.py:Own"
    else:
        detector = next((other / "drowsebench" / "pipeline").rglob(f"{subject}.json"))
    return ("--detector", detector, "--quantise"), ("--detector", detector, "--via", "hil")


def cost_of_an_hour(version, folder, options):
    """Seconds of CPU and of wall time, and what the unit found."""
    run = ("run", "drives", "--jobs", 1, "--out", "out")
    for each in options:
        bench(version, folder, *run, *each, "--span", ":4min")  # so that nothing is compiled on the clock
    direct, wired = (bench(version, folder, *run, *each) for each in options)
    drives = json.loads((folder / "out" / "results.json").read_text(encoding="utf-8"))["drives"]
    print(f"  {version}: {direct[0]:.1f} s of CPU without wires, and {wired[0]:.1f} s with them", flush=True)
    found = [(drive["alarms"], drive["metrics"]["auc"], drive["diagnostics"]["lines"]) for drive in drives]
    return [(more - less) / HOURS for more, less in zip(wired, direct, strict=True)], found


def compare(other, folder, subject):
    options = options_of(subject, other, folder)
    (their_costs, theirs), (our_costs, ours) = (cost_of_an_hour(version, folder, options) for version in (other, OURS))
    same, alarms = theirs == ours, sum(len(each[0]) for each in theirs)
    print(f"{subject}: {alarms} alarms; the same alarms, AUC and bytes sent: {same}")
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
        met = [compare(other, Path(name), subject) for subject in sys.argv[2:] or ["physio"]]
    sys.exit(not all(met))
