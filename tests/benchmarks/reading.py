"""Reading ten hours against reading one, in each format that `generate` writes."""

import tempfile
import time
from pathlib import Path

from drowsebench.bench import read_recording
from drowsebench.bench.drives.recordings.folders import write_folder
from drowsebench.bench.workers import Workers
from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate

MOST_RATIO = 15


def reading_s(folder: Path) -> float:
    """CPU time in a new process, as in a run. An old one would read the short drive into memory that it has already."""

    def timed(folder: Path) -> float:
        read_recording(folder.with_name("1min"))  # imports the format's library
        started_s = time.process_time()
        read_recording(folder)
        return time.process_time() - started_s

    with Workers(1) as workers:
        return workers.all(timed, [folder])[0]


def main() -> None:
    drives = {span: simulate(load_scenario("ring-alert", [f"duration={span}"])) for span in ("1min", "1h", "10h")}
    ratios = []
    for format in ("csv", "parquet", "edf", "mdf"):
        with tempfile.TemporaryDirectory() as scratch:
            for span, drive in drives.items():
                write_folder(drive, Path(scratch, span), format)
            rounds = [[reading_s(Path(scratch, span)) for span in ("1h", "10h")] for _ in range(3)]
        one_s, ten_s = map(min, zip(*rounds, strict=True))
        ratios.append(ten_s / one_s)
        print(f"{format}: one hour {one_s:.2f} s, ten hours {ten_s:.2f} s, ratio {ratios[-1]:.1f}")
    if max(ratios) > MOST_RATIO:
        raise SystemExit(f"ten hours took more than {MOST_RATIO} times as long as one")


if __name__ == "__main__":
    main()
