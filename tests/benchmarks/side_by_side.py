"""Three variants side by side, beside three single runs. The CPU time of the command and all its workers."""

import os
import subprocess
import sys
import tempfile

from targets import judge

THRESHOLDS = ("-0.05", "0", "0.05")
DETECTORS = ("fusion", "physio", "steering")


def cpu_s(*words):
    before = os.times()
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "drowsebench.bench", "run", "standard", "--drivers", "3", "--jobs", "1"]
        subprocess.run([*command, "--out", out, *words], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def ratio(name, together_s, alone_s):
    return f"{name}: {together_s:.0f} s side by side, over {alone_s:.0f} s alone", together_s / alone_s, "<=", 0.8


def figures():
    cpu_s("--detector", "fusion", "--only", "ring-alert")  # compiles
    alone_s = sum(cpu_s("--detector", "fusion", "--param", f"threshold={each}") for each in THRESHOLDS)
    yield ratio(
        "three thresholds", cpu_s("--detector", "fusion", "--sweep", f"threshold={','.join(THRESHOLDS)}"), alone_s
    )
    alone_s = sum(cpu_s("--detector", each) for each in DETECTORS)
    yield ratio("three detectors", cpu_s(*(f"--detector={each}" for each in DETECTORS)), alone_s)


if __name__ == "__main__":
    judge(figures())
