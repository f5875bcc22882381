"""MDF files as a vehicle's logger writes them."""

import asammdf
import numpy as np
import pytest

from drowsebench.bench import read_recording
from drowsebench.scenarios import InputError


def logged(path, *groups):
    with asammdf.MDF(version="4.10") as mdf:
        for group in groups:
            mdf.append(group, common_timebase=True)
        return mdf.save(path)


def wheel(time_s, **options):
    return asammdf.Signal(5 * np.sin(np.arange(len(time_s)) / 30), time_s, name="steering", unit="deg", **options)


def test_counts_are_converted_and_invalid_samples_are_gaps_in_their_channel_alone(tmp_path):
    time_s = np.arange(2 * 3600 * 60) / 60  # more than is read at once
    invalid = (time_s >= 7000) & (time_s < 7010)
    counts = np.arange(len(time_s), dtype=np.uint16) % 1000
    speed = asammdf.Signal(counts, time_s, name="speed", unit="km/h", conversion={"a": 0.036, "b": 72.0})
    skin = asammdf.Signal(np.full(7200 * 4, 3.0), np.arange(7200 * 4) / 4, name="eda", unit="uS")
    steering = wheel(time_s, invalidation_bits=invalid)
    signals = read_recording(logged(tmp_path / "log.mf4", [steering, speed], [skin])).signals
    np.testing.assert_array_equal(signals["steering"].values, np.where(invalid, np.nan, steering.samples))
    np.testing.assert_allclose(signals["speed"].values, 20 + counts / 100)
    assert signals["eda"].values.tolist() == [3.0] * 7200 * 64


def test_a_group_that_is_not_sampled_over_time_is_refused(tmp_path):
    by_distance = wheel(np.arange(600) / 2, master_metadata=("distance", 3))
    with pytest.raises(InputError, match="steering: is not sampled over time"):
        read_recording(logged(tmp_path / "log.mf4", [by_distance]))


def test_time_running_backwards_is_refused(tmp_path):
    path = logged(tmp_path / "log.mf4", [wheel(np.arange(600) / 60)])
    path.write_bytes(path.read_bytes().replace(np.float64(301 / 60).tobytes(), np.float64(1).tobytes()))
    with pytest.raises(InputError, match="steering: time runs backwards after 5 s"):
        read_recording(path)
