"""How often a pulse or a breath has no rate, on real sensors, generated ones and noise. Give it the folder of data."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from drowsebench.pipeline import extract
from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate

RATES = {"ppg": "heart_rate_mean", "resp": "breath_rate_mean"}
RIGS = {"central": (None, []), "poor-sensors": ("poor-sensors", []), "wrist": (None, ['sensors.placement="wrist"'])}


def signals(data):
    """The group, channel and samples of each."""
    for path in sorted(Path(data, "physio/signals").iterdir()):
        group = path.name[:13] if path.name.startswith("physiokit") else path.name.split("_")[0]
        for column, samples in pd.read_csv(path).filter(regex="ppg|resp").items():
            yield group, column.removesuffix("_ear"), samples.to_numpy()
    for group, (world, settings) in RIGS.items():
        for driver in range(20):
            drive = simulate(load_scenario("ring-gradual", settings), driver=driver, channels=RATES, world=world)
            yield from ((group, channel, drive.signals[channel].values) for channel in RATES)
    for seed in range(2000, 2100):
        white = np.random.default_rng(seed).normal(size=64 * 600)
        for channel in RATES:
            yield "white noise", channel, white
            yield "brown noise", channel, np.cumsum(white)


if __name__ == "__main__":
    rows = defaultdict(list)
    for group, channel, samples in signals(sys.argv[1]):
        table = extract("physio", {channel: samples})
        rows[channel, group] += [np.c_[table.no_signal[channel], np.isnan(table[RATES[channel]])][table.time_s >= 60]]
    for (channel, group), flags in sorted(rows.items()):
        lost, empty = np.concatenate(flags).mean(axis=0)
        print(f"{channel:5}{group:15} lost {lost:6.1%}, without a rate {empty:6.1%}")
