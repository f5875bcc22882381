"""Lane quality, yaw rate, indicator and assist as labs log them, and drives that stand, turn and lose their lane."""

from pathlib import Path

import asammdf
import numpy as np
import pandas as pd
import pytest

from drowsebench.bench import Reading, read_recording
from drowsebench.bench.drives.recordings.fingerprints import Fingerprint
from drowsebench.bench.drives.recordings.folders import write_folder
from drowsebench.bench.drives.unseen import generated_probes
from drowsebench.pipeline import Signal
from drowsebench.scenarios import InputError
from drowsebench.synth import Drive

pytestmark = pytest.mark.usefixtures("write")

SWAY = np.sin(np.arange(600) / 7)  # a minute at 10 Hz


def logged(columns, *mapped, rate_hz=10, **options):
    table = pd.DataFrame(columns)
    table.insert(0, "time_s", np.arange(len(table)) / rate_hz)
    table.to_csv("log.csv", index=False)
    return read_recording("log.csv", Reading(columns=mapped, **options))


def thirds(*cells):
    return np.repeat(np.array(cells, dtype=object), 10)


@pytest.mark.parametrize(
    ("heading", "cells", "mapped", "channel", "levels"),
    [
        ("indicator", (0, 1, -1), (), "indicator", (0, 1, -1)),
        ("Turn Signal", ("Off", "LEFT", " right"), (), "indicator", (0, 1, -1)),
        ("stalk", (0, 1, -1), ("indicator=stalk:-1",), "indicator", (0, -1, 1)),
        ("assist", (False, True, False), (), "assist", (0, 1, 0)),
        ("LaneCenteringActive", ("off", "on", None), (), "assist", (0, 1, np.nan)),
        ("assist", (0.00002, 0.99998, 0), (), "assist", (0, 1, 0)),
        ("lane_quality", (1, 0.25, 0.5), (), "lane_quality", (1, 0.25, 0.5)),
        ("Lane confidence [%]", (100, 25, 50), (), "lane_quality", (1, 0.25, 0.5)),
        ("lane_quality_pct", (100, 25, 50), (), "lane_quality", (1, 0.25, 0.5)),
        ("q", (100, 25, 50), ("lane_quality=q:%",), "lane_quality", (1, 0.25, 0.5)),
        ("q", (4, 1, 2), ("lane_quality=q:0.25",), "lane_quality", (1, 0.25, 0.5)),
    ],
)
def test_a_state_is_understood_and_held(heading, cells, mapped, channel, levels):
    values = logged({heading: thirds(*cells)}, *mapped).signals[channel].values
    np.testing.assert_array_equal(values, np.repeat(levels, 60))


@pytest.mark.parametrize(
    ("heading", "per_deg_s"),
    [("yaw_rate", 1), ("YawRate (°/s)", 1), ("yaw_rate_rad_s", np.pi / 180), ("Yaw velocity [rad/sec]", np.pi / 180)],
)
def test_yaw_rate_is_converted(heading, per_deg_s):
    np.testing.assert_allclose(logged({heading: 0.3 * SWAY * per_deg_s}).signals["yaw_rate"].values[::6], 0.3 * SWAY)


@pytest.mark.parametrize(
    ("heading", "cells", "cause"),
    [
        ("indicator", thirds(0, 1, 2), "holds 2, .* 1 or left, 0 or off, -1 or right. To leave it out"),
        ("indicator", thirds(0, 0.5, 1), "holds 0.5"),
        ("blinker", thirds("off", "hazard", "left"), "line 12: blinker: got 'hazard'; allowed: 1 or left"),
        ("indicator", thirds(False, True, False), "allowed: 1 or left"),
        ("indicator", thirds("Left", "None", "Right"), "line 12: .* a word for off"),
        ("assist", thirds(0, -1, 1), "holds -1"),
        ("lane_quality", thirds(0.5, 80, 100), 'reaches 100; .* "lane_quality=lane_quality:%"'),
        ("lane_quality", thirds(0.5, -1, 1), "reaches -1; .* an empty cell for no reading"),
        ("lane_quality (dB)", thirds(0.5, 1, 1), "got the unit db"),
        ("YawRate", SWAY, "names no unit"),
        ("yaw_rate (deg)", SWAY, "got the unit deg"),
        ("yaw_rate", np.radians(SWAY), "too steady for degrees a second.*likely rad/s"),
        ("yaw_rate (rad/s)", 3 * SWAY, "reaches 171.* degrees a second.*likely deg/s"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(heading, cells, cause):
    with pytest.raises(InputError, match=cause):
        logged({heading: cells})


def test_a_refused_column_can_be_left_out_or_given_its_unit():
    columns = {"yaw_rate": np.radians(SWAY), "indicator": 2}
    assert list(logged(columns, "indicator=", "yaw_rate=yaw_rate:deg/s").signals) == ["yaw_rate"]


def test_a_state_that_is_logged_only_when_it_changes_is_refused():
    with pytest.raises(InputError, match="logged only when it changes"):
        logged({"speed": 20.0, "indicator": pd.Series({0: 0, 200: 1, 250: 0, 500: -1}).reindex(range(600))})


def test_a_value_table_of_an_mdf_file_is_read_by_its_names():
    def read(*names):
        table = {
            f"{key}_{code}": each for code, name in enumerate(names) for key, each in (("val", code), ("text", name))
        }
        codes = asammdf.Signal(np.repeat([0, 1, 2], 10), np.arange(30) / 10, name="TurnSignal", conversion=table)
        with asammdf.MDF() as mdf:
            mdf.append([codes])
            mdf.save("log.mf4", overwrite=True)
        return read_recording("log.mf4").signals["indicator"].values

    np.testing.assert_array_equal(read(b"Off", b"Right", b"Left"), np.repeat([0, -1, 1], 60))
    with pytest.raises(InputError, match="TurnSignal: got the text 'both'; allowed: 1 or left"):
        read(b"Off", b"Both", b"Left")


def test_a_state_that_a_logger_repeats_does_not_hide_a_pause():
    steering = np.tile(SWAY, 5)
    steering[1000:2500] = np.nan
    drive = logged({"steering": steering, "indicator": 0}, kss=3)
    assert np.flatnonzero(np.isnan(drive.kss.values)).tolist() == list(range(100, 250))


def calm_wheel(seed):
    """Ten minutes of a wheel that stays within a few of its sensor's steps."""
    return np.repeat(np.random.default_rng(seed).normal(0, 0.3, 600).round(1) + 0.3, 60)


def test_a_calm_wheel_in_tenths_of_a_degree_is_not_taken_for_radians():
    steering = np.repeat(np.tile([0.2, 0.3], 30), 10)
    assert logged({"steering_deg": steering}).signals["steering"].values.max() == 0.3


@pytest.mark.parametrize("format", ["csv", "edf", "mdf"])
def test_a_drive_that_stands_and_turns_is_known_in_any_format_and_told_from_another(format):
    def drive(seed):
        steering = calm_wheel(seed)
        steering[:2400] = 0.3
        steering[31_000:31_600] = (620 * np.sin(np.arange(600) / 95)).round(1)
        return Drive("town", {"steering": Signal(steering, 60)})

    write_folder(drive(1), Path("d"), format)
    back = read_recording({"csv": "d/vehicle.csv", "edf": "d/drive.edf", "mdf": "d/drive.mf4"}[format], Reading(kss=3))
    assert not np.isnan(back.kss.values).any()
    learnt = [Fingerprint(probes=generated_probes(drive(seed))) for seed in range(1, 20)]
    assert [Fingerprint.of(back).matches(each) for each in learnt] == [True] + [False] * 18
