"""Every feature of the C against that of the Python, on the same samples."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from drowsebench.hil.firmware.device import DEVICES
from drowsebench.hil.samples import quantise
from drowsebench.pipeline import Signal
from drowsebench.pipeline.features import feature_stream

RELEASED_FUSION = Path(__file__).parents[2] / "released/fusion/model.json"


def eventful(signals):
    """The drive with each thing that holds wheel and lane back, and with gaps and a flat stretch in every channel."""
    values = {name: each.values.copy() for name, each in signals.items() if not name.startswith("eye")}

    def during(name, start_s, end_s):
        return values[name][start_s * 60 : end_s * 60]

    during("speed", 300, 400)[:] = np.interp(np.arange(6000), [0, 1500, 4500, 6000], [27, 14, 19, 27])
    during("yaw_rate", 600, 630)[:] = np.linspace(2, 7, 1800)
    during("steering", 640, 700)[:] += 30 * np.sin(np.linspace(0, np.pi, 3600)) ** 4
    during("indicator", 720, 723)[:] = -1
    during("assist", 760, 840)[:] = 1
    during("lane_quality", 880, 930)[:] = np.linspace(0.7, 0.2, 3000)
    during("lane_offset", 960, 1000)[:] -= 3
    during("lane_offset", 1050, 1053)[:] += 0.9
    rng, body_s = np.random.default_rng(0), np.arange(64 * 60) / 64
    # A marked second wave, a fast alternating pulse, bigeminy, and then both sensors come off.
    for start_s, period_s, delay_s, height in ((540, 0.81, 0.3, 0.5), (600, 0.74, 0.37, 0.7), (660, 1.61, 0.52, 0.7)):
        bells = (np.exp(-0.5 * (((body_s - at_s) % period_s - 0.2) / 0.06) ** 2) for at_s in (0, delay_s))
        wave = next(bells) + height * next(bells) + 0.02 * rng.normal(size=len(body_s))
        values["ppg"][start_s * 64 :][: len(wave)] = wave * np.std(values["ppg"]) + np.mean(values["ppg"])
    for name in ("ppg", "resp"):
        values[name][1110 * 64 :] = values[name][1110 * 64] + 0.002 * np.cumsum(rng.normal(size=90 * 64))
    for each in values.values():
        each[9000:9003], each[12000:12150], each[15000:15400], each[30000:31000] = np.nan, np.nan, np.nan, each[30000]
    rounded = quantise({name: Signal(each, signals[name].rate_hz) for name, each in values.items()})
    return {name: each.values for name, each in rounded.items()}


@pytest.mark.parametrize(
    ("model", "feature_set"),
    [
        ("physio", "physio"),
        ("steering", "steering"),
        pytest.param("fusion", "fusion-2", marks=pytest.mark.slow),
        pytest.param(RELEASED_FUSION, "fusion", marks=pytest.mark.slow),
    ],
)
def test_every_feature_equals_pythons(firmware, drive, model, feature_set, tmp_path):
    folder, stream, samples = firmware(model), feature_stream(feature_set), eventful(drive(1200).signals)
    signals = {channel.name: samples[channel.name] for each in DEVICES[feature_set] for channel in each.channels}
    sources = [Path(__file__).with_name("rows.c"), *folder.glob("build/objects/host/features/*.o")]
    flags = ["-fsanitize=address,undefined", f"-I{folder}", f"-I{folder}/features"]
    subprocess.run(["cc", *flags, *sources, "-lm", "-o", tmp_path / "rows"], check=True)
    steps = [values.reshape(round(1200 / stream.step_s), -1) for values in signals.values()]
    longest = max(each.shape[1] for each in steps)
    blocks = np.hstack([np.pad(each, ((0, 0), (0, longest - each.shape[1]))) for each in steps])
    done = subprocess.run(
        [tmp_path / "rows"], input=blocks.astype(np.float32).tobytes(), capture_output=True, check=True
    )

    table = stream.push(signals)
    rows = np.frombuffer(done.stdout, np.float32).reshape(len(blocks), -1)[-len(table.time_s) :]
    for channel, features in stream.names_by_channel.items():
        for feature in features:
            expected = np.where(table.no_signal[channel], np.nan, table[feature])
            assert np.isfinite(expected).mean() > 0.6
            close = pytest.approx(expected, rel=1e-3, abs=1e-4 * np.nanstd(expected), nan_ok=True)
            assert rows[:, table.names.index(feature)] == close, feature
