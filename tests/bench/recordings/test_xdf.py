"""XDF files, written chunk by chunk as its specification lays them out."""

import gzip
import struct

import numpy as np
import pytest

from drowsebench.bench import Reading, read_recording
from drowsebench.bench.drives.recordings.formats import xdf
from drowsebench.scenarios import InputError

BOOT_S = 50_000  # on the recorder's clock, when it starts
TIME_S = np.arange(60 * 64) / 64
EDA = 5 + TIME_S / 10


def chunk(tag, content):
    return struct.pack("<BIH", 4, len(content) + 2, tag) + content


def stream(number, name, rate_hz, time_s, rows, channels=(), offset_s=0.0, kind="misc", closed=True):
    """Its stamps are on a clock that is `offset_s` behind the recorder's."""
    is_text = isinstance(rows[0], str)
    key = struct.pack("<I", number)
    described = "".join(f"<channel><label>{label}</label><unit>{unit}</unit></channel>" for label, unit in channels)
    header = (
        f"<info><name>{name}</name><type>{kind}</type><channel_count>{len(channels) or 1}</channel_count>"
        f"<nominal_srate>{rate_hz}</nominal_srate><channel_format>{'string' if is_text else 'double64'}"
        f"</channel_format><desc><channels>{described}</channels></desc></info>"
    )
    values = [bytes([1, len(row)]) + row.encode() if is_text else np.asarray(row, "<f8").tobytes() for row in rows]
    stamps = [struct.pack("<Bd", 8, BOOT_S + at_s - offset_s) for at_s in time_s]
    samples = struct.pack("<BI", 4, len(rows)) + b"".join(map(bytes.__add__, stamps, values))
    offsets = [chunk(4, key + struct.pack("<dd", BOOT_S + at_s - offset_s, offset_s)) for at_s in range(0, 60, 5)]
    footer = chunk(6, key + f"<info><sample_count>{len(rows)}</sample_count></info>".encode()) if closed else b""
    return chunk(2, key + header.encode()) + b"".join(offsets) + chunk(3, key + samples) + footer


def recorded(path, *streams):
    header = b"<info><version>1.0</version><datetime>2024-03-01T14:05:00+0100</datetime></info>"
    path.write_bytes(b"XDF:" + chunk(1, header) + b"".join(streams))
    return path


def skin(time_s=TIME_S, values=EDA, **options):
    return stream(1, "Amplifier", 64, time_s, values, [("EDA", "microsiemens")], **options)


def test_streams_meet_on_the_recorders_clock_in_the_benchs_units(tmp_path):
    car_s = 10 + np.arange(3000) / 60
    rows = np.column_stack([np.zeros(3000), 72 + 0.36 * car_s])
    car = stream(2, "Simulator", 60, car_s, rows, [("gear", ""), ("speed", "km/h")], offset_s=1234.5)
    markers = stream(3, "Events", 0, [1, 20, 30, 50], ["start", "KSS 3", "kss prompt", "kss=7"], offset_s=-77)
    drive = read_recording(recorded(tmp_path / "a.xdf", skin(), car, markers))
    np.testing.assert_allclose(drive.signals["eda"].values, EDA, atol=1e-4)
    assert np.isnan(drive.signals["speed"].values[:600]).all()
    np.testing.assert_allclose(drive.signals["speed"].values[600:], 20 + car_s / 10, atol=1e-4)
    np.testing.assert_allclose(drive.reports, [[20, 3], [50, 7]], atol=1e-3)


def test_jitter_goes_and_a_short_gap_stays(tmp_path):
    kept = (TIME_S < 30) | (TIME_S >= 32)
    late_s = np.repeat(np.random.default_rng(0).exponential(0.02, 480), 8)  # each packet is delayed on its own
    drive = read_recording(recorded(tmp_path / "a.xdf", skin((TIME_S + late_s)[kept], EDA[kept])))
    values = drive.signals["eda"].values
    lost_s = np.flatnonzero(np.isnan(values)) / 64
    assert lost_s[[0, -1]] == pytest.approx([30, 32], abs=0.1)
    assert np.nanmax(np.abs(values[:3800] - EDA[:3800])) < 0.005  # what it rises in 50 ms


def test_a_lone_channel_goes_by_its_streams_type_or_name(tmp_path):
    answers = stream(2, "KSS", 0, [10, 40], ["4", "8"])
    path = recorded(tmp_path / "a.xdf", stream(1, "Wristband", 64, TIME_S, EDA, kind="EDA"), answers)
    drive = read_recording(path)
    assert drive.signals["eda"].values[0] == 5 and drive.reports[:, 1].tolist() == [4, 8]
    assert read_recording(path, Reading(columns=("eda=Wristband:2uS",))).signals["eda"].values[0] == 10


def test_the_header_dates_the_stamps(tmp_path):
    (log := tmp_path / "kss.csv").write_text("time,kss\n2024-03-01 14:05:20,3\n2024-03-01 14:05:50,7\n")
    drive = read_recording(recorded(tmp_path / "a.xdf", skin()), Reading(kss=log))
    np.testing.assert_allclose(drive.reports, [[20, 3], [50, 7]], atol=1e-3)


def test_a_cut_is_refused_within_a_chunk_and_told_of_between_two(tmp_path):
    path = recorded(tmp_path / "a.xdf", skin(closed=False))
    assert "may end early" in read_recording(path).notices[0]
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(InputError, match="cut short"):
        read_recording(path)


def test_a_compressed_file_is_read_up_to_the_limit(tmp_path, monkeypatch):
    (path := tmp_path / "a.xdfz").write_bytes(gzip.compress(recorded(tmp_path / "a.xdf", skin()).read_bytes()))
    assert read_recording(path).duration_s == pytest.approx(60)
    monkeypatch.setitem(xdf.check_size.__globals__, "MAX_FILE_BYTES", 50_000)
    assert path.stat().st_size < 50_000
    with pytest.raises(InputError, match="more than the limit"):
        read_recording(path)


def test_a_label_that_says_something_else_outweighs_its_streams_type(tmp_path):
    belt = stream(2, "Belt", 64, TIME_S, EDA, [("BreathingRate", "")], kind="Respiration")
    finger = stream(3, "Finger", 64, TIME_S, np.sin(7 * TIME_S), [("Ch 1", "")], kind="PPG")
    assert list(read_recording(recorded(tmp_path / "a.xdf", skin(), belt, finger)).signals) == ["eda", "ppg"]


def test_stamps_outweigh_a_wrong_nominal_rate(tmp_path):
    drive = read_recording(recorded(tmp_path / "a.xdf", stream(1, "EDA", 128, TIME_S, EDA)))
    np.testing.assert_allclose(drive.signals["eda"].values, EDA, atol=1e-4)


def test_an_unused_stream_on_a_clock_of_its_own_moves_nothing(tmp_path, write):
    path = recorded(tmp_path / "a.xdf", skin(), stream(2, "Gaze", 64, TIME_S - 200, EDA))
    drive = read_recording(path, Reading(kss=write("log.csv", "time,kss\n14:05:10,3\n")))
    np.testing.assert_allclose(drive.reports, [[10, 3]], atol=1e-3)


def test_a_file_from_zero_is_not_on_the_clock_of_a_computer_that_was_just_switched_on(tmp_path, write):
    path = recorded(tmp_path / "a.xdf", skin(TIME_S - BOOT_S + 30))
    car = write("car.csv", "time_s,speed\n" + "".join(f"{second},{second / 10}\n" for second in range(60)))
    drive = read_recording(f"{car}+{path}", Reading(kss=write("log.csv", "time_s,kss\n0,3\n50,4\n")))
    assert drive.signals["speed"].values[600] == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(drive.reports, [[0, 3], [50, 4]], atol=1e-3)
