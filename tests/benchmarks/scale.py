"""How time and memory grow with workers, duration and drivers. It needs two idle cores, and Linux."""

import subprocess
import sys
import time

from targets import judge

# In a process of its own, so that each run has its own peak of memory. The workers are kept alive to be asked.
RUN = """
import resource, sys, tempfile, time
import psutil
from drowsebench import bench

drivers, hours, jobs = map(int, sys.argv[1:])
worker_kb = 0

def look(done, total):
    global worker_kb
    for child in psutil.Process().children() if done == total else ():
        worker_kb = max(worker_kb, int(open(f"/proc/{child.pid}/status").read().split("VmHWM:")[1].split()[0]))

overrides = [f"duration={hours}h", f"sleepiness.kss=[[0, 3], ['{hours}h', 9]]"]
with tempfile.TemporaryDirectory() as out:
    bench.run("ring-gradual", "fusion", drivers=drivers, overrides=overrides, jobs=jobs, out=out, progress=look)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, worker_kb)
"""


def measure(*runs):
    """Wall time of these runs side by side; and of the first, the peak memory of its parent and of a worker, in MB."""
    started_s = time.perf_counter()
    processes = [subprocess.Popen([sys.executable, "-c", RUN, *map(str, run)], stdout=subprocess.PIPE) for run in runs]
    said = [process.communicate()[0] for process in processes]
    return time.perf_counter() - started_s, *(int(kb) / 1024 for kb in said[0].split())


def figures():
    measure((1, 1, 1))
    (few_s, *few_mb), (many_s, *many_mb) = measure((60, 1, 1)), measure((600, 1, 1))
    yield f"600 drivers against 60: {many_s:.1f} s, {few_s:.1f} s", many_s / few_s, "<=", 11
    yield f"a worker's memory, the same: {many_mb[1]:.0f} MB, {few_mb[1]:.0f} MB", many_mb[1] / few_mb[1], "<=", 1.1
    yield "results kept for each driver-hour, kB", (many_mb[0] - few_mb[0]) * 1024 / 540, "<=", 150
    two_s, apart_s = measure((600, 1, 2))[0], measure((300, 1, 1), (300, 1, 1))[0]
    name = f"speed-up of two workers ({many_s / two_s:.2f}) against two processes ({many_s / apart_s:.2f})"
    yield name, apart_s / two_s, ">=", 0.9
    short_s, long_s = measure((20, 2, 1))[0], measure((20, 20, 1))[0]
    yield f"drives of 20 h against 2 h: {long_s:.1f} s, {short_s:.1f} s", long_s / short_s, "<=", 11
    yield "a 24-hour drive, MB in the worker and its parent", sum(measure((1, 24, 1))[1:]), "<=", 1000


if __name__ == "__main__":
    judge(figures())
