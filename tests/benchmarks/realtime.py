"""Measure the wires: `python tests/benchmarks/realtime.py [MINUTES]`. Exits with 1 if a target is missed."""

import os
import sys
import tempfile
import time
from pathlib import Path

from drowsebench.bench.runs.runner import run

LOCKSTEP_S, LATENESS_MS = 30, 5

# Reads every device, and raises the alarm at the first sample that it lacks.
WITNESS = """
import numpy as np

class Witness:
    channels = ("eda", "resp", "ppg", "steering", "lane_offset", "speed")
    lost = False

    def update(self, block):
        self.lost |= any(np.isnan(values).any() for values in block.values())
        return bool(self.lost)
"""


def lockstep(detector):
    hour = {"overrides": ['duration="1h"'], "drivers": 1, "jobs": 1}
    direct = run("hil-drowsy", detector, quantise=True, **hour).drives[0]
    started = time.perf_counter()
    wired = run("hil-drowsy", detector, via="hil", **hour).drives[0]
    took_s = time.perf_counter() - started
    same = wired.status == "ok" and wired.alarms == direct.alarms
    print(f"{detector}: an hour in lockstep took {took_s:.1f} s; {len(wired.alarms)} alarms, as direct: {same}")
    return same and took_s < LOCKSTEP_S


def real_time(minutes):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "witness.py").write_text(WITNESS)
        options = {"overrides": [f"duration={60 * minutes}"], "drivers": 1, "announce": print}
        (drive,) = run("hil-drowsy", f"{folder}/witness.py:Witness", via="hil", clock="realtime", **options).drives
    if drive.status != "ok":
        print(drive.error)
        return False
    health = drive.diagnostics
    sent, dropped = (sum(line[key] for line in health["lines"].values()) for key in ("sent_bytes", "dropped_bytes"))
    print(f"{sent:,} bytes sent, {dropped} dropped; the detector lacked a sample: {bool(drive.alarms)}")
    print(f"lateness {health['lateness_ms']} ms; response {health['response_ms']} ms")
    return not dropped and not drive.alarms and health["lateness_ms"]["p99"] < LATENESS_MS


if __name__ == "__main__":
    met = [real_time(float(sys.argv[1]) if sys.argv[1:] else 10)]
    if hasattr(os, "getloadavg"):
        print("load over 1, 5 and 15 minutes: {:.1f}, {:.1f}, {:.1f}".format(*os.getloadavg()))
    met += [lockstep(detector) for detector in ("physio", "steering", "fusion")]
    sys.exit(not all(met))
