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


@pytest.mark.parametrize("flags", [1, 4, 5])
def test_a_file_that_its_logger_did_not_close_is_read_and_left_alone(tmp_path, flags):
    steering = wheel(np.arange(600) / 60)
    content = bytearray((path := logged(tmp_path / "log.mf4", [steering])).read_bytes())
    content[:8], content[60] = b"UnFinMF ", flags
    if flags & 1:  # the count of records was never filled in
        at = content.index(b"##CG") + 80
        assert content[at : at + 8] == (600).to_bytes(8, "little")
        content[at : at + 8] = bytes(8)
    if flags & 4:  # nor was the length of the data
        at = content.index(b"##DT") + 8
        content[at : at + 8] = (24).to_bytes(8, "little")
    path.write_bytes(content)
    drive = read_recording(path)
    np.testing.assert_array_equal(drive.signals["steering"].values, steering.samples)
    assert "may end early" in drive.notices[0] and path.read_bytes() == content


def test_version_3_is_known_under_any_name(tmp_path):
    with asammdf.MDF(version="3.30") as mdf:
        mdf.append([steering := wheel(np.arange(600) / 60)])
        path = mdf.save(tmp_path / "log.mdf").rename(tmp_path / "log.dat")
    np.testing.assert_array_equal(read_recording(path).signals["steering"].values, steering.samples)


def test_a_value_table_marks_gaps_and_leaves_the_numbers(tmp_path):
    def coded(name, codes, words, unit=""):
        table = {"default_addr": b""}
        for number, (code, word) in enumerate(words.items()):
            table |= {f"val_{number}": code, f"text_{number}": word}
        samples = np.repeat(codes, 120).astype(np.uint8)
        return asammdf.Signal(samples, np.arange(360) / 60, name=name, unit=unit, conversion=table)

    speed = coded("speed", [0, 255, 20], {0: b"Stillstand", 255: b"Fehler"}, "m/s")
    indicator = coded("indicator", [0, 3, 2], {0: b"Off", 2: b"Left", 3: b"SNA"})
    kss = coded("kss", [3, 4, 9], {3: b"alert", 9: b"very sleepy"})
    empty = asammdf.Signal(np.empty(0), np.empty(0), name="eda", unit="uS")
    drive = read_recording(logged(tmp_path / "log.mf4", [speed, indicator, kss], [empty]))
    np.testing.assert_array_equal(drive.signals["speed"].values[::120], [0, np.nan, 20])
    np.testing.assert_array_equal(drive.signals["indicator"].values[::120], [0, np.nan, 1])
    assert drive.kss.values[::2].tolist() == [3, 4, 9] and "eda has no samples" in drive.notices
