"""Reading ten hours against reading one, in each format that `generate` writes."""

import tempfile
import time
from pathlib import Path

from drowsebench.bench import read_recording
from drowsebench.bench.recordings.folders import write_folder
from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate

MOST_RATIO = 15


def reading_s(folder: Path) -> float:
    started_s = time.process_time()
    read_recording(folder)
    return time.process_time() - started_s


def main() -> None:
    drives = [simulate(load_scenario("ring-alert", [f"duration={hours}h"])) for hours in (1, 10)]
    ratios = []
    for format in ("csv", "edf", "mdf"):
        with tempfile.TemporaryDirectory() as scratch:
            short, long = Path(scratch, "short"), Path(scratch, "long")
            write_folder(drives[0], short, format)
            write_folder(drives[1], long, format)
            one_s, ten_s = (min(reading_s(folder) for _ in range(3)) for folder in (short, long))
        ratios.append(ten_s / one_s)
        print(f"{format}: one hour {one_s:.2f} s, ten hours {ten_s:.2f} s, ratio {ratios[-1]:.1f}")
    if max(ratios) > MOST_RATIO:
        raise SystemExit(f"ten hours took more than {MOST_RATIO} times as long as one")


if __name__ == "__main__":
    main()
