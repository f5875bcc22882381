"""Parquet files as pandas writes them, and as it reads ours."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from drowsebench import bench
from drowsebench.bench import Reading, read_recording
from drowsebench.scenarios import InputError
from drowsebench.scenarios.tables import sheets

TIME_S = np.arange(1500) / 50
ELAPSED = pd.to_timedelta(TIME_S, unit="s")
DATED = pd.Timestamp("2024-03-01 14:05") + ELAPSED
SPEED = {"Speed (km/h)": 72 + 0.36 * TIME_S}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("frame", "rated_at"),
    [
        (pd.DataFrame({"time_s": TIME_S, "trace": [[1, 2]] * 1500} | SPEED), "00:00:10"),
        (pd.DataFrame({"timestamp": DATED.as_unit("ms")} | SPEED), "2024-03-01 14:05:10"),
        (pd.DataFrame({"logged": DATED.as_unit("ns").tz_localize("Europe/Berlin")} | SPEED), "2024-03-01T13:05:10Z"),
        (pd.DataFrame({"time": DATED.time} | SPEED), "14:05:10"),
        (pd.DataFrame(SPEED, index=DATED), "14:05:10"),
        (pd.DataFrame(SPEED, index=ELAPSED), "00:00:10"),
        (pd.DataFrame(SPEED, index=pd.RangeIndex(0, 30_000, 20, name="time_ms")), "00:00:10"),
    ],
)
def test_each_way_to_keep_time(frame, rated_at):
    frame.to_parquet("drive.parquet")
    Path("kss.csv").write_text(f"time,kss\n{rated_at},6\n")
    drive = read_recording("drive.parquet", Reading(kss="kss.csv"))
    np.testing.assert_allclose(drive.signals["speed"].values[:1799], 20 + np.arange(1799) / 600, atol=1e-6)
    assert drive.reports.tolist() == [[10, 6]]


def test_words_flags_nulls_units_and_the_participant_under_any_name():
    columns = {
        "time_s": TIME_S,
        "speed": pa.array(np.full(1500, 72), mask=(TIME_S >= 10) & (TIME_S < 20)),
        "indicator": pa.array(np.where(TIME_S < 15, "off", "left")).dictionary_encode(),
        "assist": TIME_S < 15,
        "participant": ["P07"] * 1500,
    }
    table = pa.table(columns)
    pq.write_table(table.cast(table.schema.set(1, table.field(1).with_metadata({"unit": "km/h"}))), "drive.bin")
    drive = read_recording("drive.bin")
    each_10_s = {name: signal.values[300::600].tolist() for name, signal in drive.signals.items()}
    np.testing.assert_equal(each_10_s, {"speed": [20, np.nan, 20], "indicator": [0, 1, 1], "assist": [1, 0, 0]})
    assert drive.person == "P07"


def test_damage_and_size_are_refused(monkeypatch):
    pd.DataFrame({"time_s": TIME_S} | SPEED).to_parquet("drive.parquet", compression="zstd")
    Path("cut.parquet").write_bytes(Path("drive.parquet").read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged, cut short or not a Parquet file"):
        read_recording("cut.parquet")
    monkeypatch.setattr(sheets, "MAX_FILE_BYTES", Path("drive.parquet").stat().st_size)
    with pytest.raises(InputError, match="more than the limit"):
        read_recording("drive.parquet")


def test_an_export_holds_what_the_csv_files_do():
    options = {"overrides": ["duration=1min"], "jobs": 1}
    (text,), (binary,) = (bench.generate("ring-alert", each, format=each, **options) for each in ("csv", "parquet"))
    for name in ("body", "vehicle", "kss"):
        expected = pd.read_csv(text / f"{name}.csv")
        pd.testing.assert_frame_equal(pd.read_parquet(binary / f"{name}.parquet"), expected)
    theirs, ours = read_recording(text), read_recording(binary)
    for name, signal in theirs.signals.items():
        np.testing.assert_array_equal(ours.signals[name].values, signal.values)
    np.testing.assert_array_equal(ours.kss.values, theirs.kss.values)


def test_features_equal_the_csv_and_replace_only_their_own():
    for out in ("f.csv", "f.parquet", "f.parquet"):
        bench.features("ring-alert", "steering", out, drivers=2, overrides=["duration=90s"], jobs=1)
    pd.testing.assert_frame_equal(pd.read_parquet("f.parquet"), pd.read_csv("f.csv"), check_dtype=False)
    pd.read_parquet("f.parquet").to_parquet("mine.parquet")
    with pytest.raises(InputError, match="the bench did not write it"):
        bench.features("ring-alert", "steering", "mine.parquet")
