"""The scores of the release's `fusion` on waves that owe nothing to the generator. Run, it prints scores.json."""

import json
from pathlib import Path

import numpy as np

from drowsebench.pipeline import load_detector


def wave(rate_hz, frequency_hz):
    time_s = np.arange(600 * rate_hz) / rate_hz
    phase = frequency_hz * time_s * (1 - time_s / 4000) + 0.1 * np.sin(0.6 * time_s) + 0.05 * np.sin(1.5 * time_s)
    return (1 + 0.3 * np.sin(time_s / 17) + time_s / 600) * np.sin(2 * np.pi * phase)


def scores():
    """Every fifth score with all channels, then with the lane alone."""
    lane = {"lane_offset": 0.2 * wave(60, 0.07)}
    others = {
        "eda": 6 + 0.1 * wave(64, 0.05),
        "resp": wave(64, 0.25),
        "ppg": wave(64, 1.2),
        "steering": wave(60, 0.13) + 0.2 * wave(60, 0.9),
    }
    make = load_detector(str(Path(__file__).with_name("model.json")))
    found = np.concatenate([make().push(signals)[2] for signals in (lane | others, lane)])
    return found[np.isfinite(found)][::5].tolist()


if __name__ == "__main__":
    print(json.dumps(scores()))
