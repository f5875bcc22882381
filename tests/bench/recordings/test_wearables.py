"""Files of the Empatica E4 and of OpenSignals, as they reach a lab's disk."""

import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench.drives.recordings import Reading, find_recordings, read_recording
from drowsebench.bench.drives.recordings.formats import read_part
from drowsebench.scenarios import InputError
from drowsebench.scenarios.tables import sheets

EDA_US = (0.5 + np.arange(40) / 100).round(2)
BVP = np.sin(np.arange(640) / 10).round(2)


def e4(values, rate_hz, start="1700000000.000000"):
    return f"{start}\n{rate_hz:.6f}\n" + "".join(f"{each}\n" for each in values)


def assert_is_the_session(path, *columns, channels=("eda", "ppg")):
    part = read_part(Path(path), Reading(columns))
    assert (part.clock, part.zero_s, part.duration_s, set(part.traces)) == ("utc", 1.7e9, 10, set(channels))
    np.testing.assert_array_equal(part.traces["eda"].values, EDA_US)


@pytest.mark.parametrize("start", ["1700000000.00", "2023-11-14 22:13:20", "2023-11-14T23:13:20+01:00"])
@pytest.mark.parametrize("name", ["{}.csv", "P01_{}.csv", "{} (1).CSV"])
def test_an_e4_session_under_any_name_and_start(write, start, name):
    files = {"EDA": e4(EDA_US, 4, start), "BVP": e4(BVP, 64, start), "TEMP": e4(30 + EDA_US, 4, start)}
    with zipfile.ZipFile(write("session.zip", ""), "w") as archive:
        for signal, text in files.items():
            archive.write(write(f"e4/{name.format(signal)}", text), f"e4/{name.format(signal)}")
            archive.writestr(f"__MACOSX/e4/._{name.format(signal)}", b"\0\5")
    assert_is_the_session("e4")
    assert_is_the_session("session.zip")
    assert_is_the_session(f"e4/{name.format('EDA')}", channels=["eda"])
    assert [each.name for each in find_recordings(Path())] == ["e4", "session"]


def test_an_e4_file_whose_name_says_nothing_is_mapped(write):
    with pytest.raises(InputError, match=r"it has skin\. Map one"):
        read_recording(write("skin.csv", e4(EDA_US, 4)))
    assert_is_the_session("skin.csv", "eda=1:uS", channels=["eda"])


def test_two_peoples_e4_files_are_two_recordings(write):
    write("study/P01_EDA.csv", e4(EDA_US, 4)), write("study/P02_BVP.csv", e4(BVP, 64))
    assert [each.name for each in find_recordings(Path("study"))] == ["P01_EDA", "P02_BVP"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"EDA.csv": e4([0.5] * 30_000, 4)}, r"limit of 0\.1 MB"),
        ({"a/EDA.csv": e4(EDA_US, 4), "b/EDA.csv": e4(EDA_US, 4)}, "with 2 Empatica E4 sessions"),
        ({"notes.txt": "none"}, "with no Empatica E4 sessions"),
        ({"../EDA.csv": e4(["x"], 4)}, r"^session\.zip/EDA\.csv: line 3"),
    ],
)
def test_a_zip_that_is_no_one_sound_session(write, monkeypatch, members, message):
    monkeypatch.setattr(sheets, "MAX_FILE_BYTES", 100_000)
    with zipfile.ZipFile(write("session.zip", ""), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    with pytest.raises(InputError, match=message):
        read_recording("session.zip")


def opensignals(counter, **changes):
    device = {"sensor": ["RESPIRATION"], "column": ["nSeq", "DI", "CH1"], "sampling rate": 100}
    device |= {"date": "2024-3-1", "time": "9:5:4.25"} | changes
    head = f"# OpenSignals Text File Format\n# {json.dumps({'00:07': device})}\n# EndOfHeader\n"
    return head + "".join(f"{count}\t0\t{500 + row % 7}\t\n" for row, count in enumerate(counter))


@pytest.mark.parametrize(
    ("samples", "turn"),
    [(np.r_[0:300, 500:900], 2**32), (np.r_[3:45, 52:90], 16), (np.r_[65_000:65_500, 65_600:66_000], 2**16)],
)
def test_opensignals_counter_shows_lost_samples(write, samples, turn):
    part = read_part(write("belt.txt", opensignals(samples % turn)), Reading())
    np.testing.assert_allclose(part.traces["resp"].time_s, (samples - samples[0]) / 100)


def test_a_counter_that_restarts_is_refused(write):
    with pytest.raises(InputError, match="line 304: nSeq: got 0; allowed: a counter that never runs backwards"):
        read_part(write("belt.txt", opensignals(np.r_[0:300, 0:200])), Reading())


@pytest.mark.parametrize(
    ("changes", "clock", "zero_s"),
    [
        ({}, "local", datetime(2024, 3, 1, 9, 5, 4, 250_000, UTC).timestamp()),
        ({"date": "xx"}, "local", 9 * 3600 + 304.25),
        ({"time": ""}, "elapsed", 0),
    ],
)
def test_opensignals_start(write, changes, clock, zero_s):
    part = read_part(write("belt.txt", opensignals(range(200), **changes)), Reading())
    assert (part.clock, part.zero_s) == (clock, zero_s)


def test_thousands_points_in_counts_are_refused(write):
    with pytest.raises(InputError, match=r"line 4: CH1: got 32\.5; allowed: whole counts"):
        read_part(write("belt.txt", opensignals(range(200)).replace("\t50", "\t32.50")), Reading())


@pytest.mark.parametrize(
    ("top", "clock", "zero_s"),
    [
        ("1.700000000000000000e+09\n4.000000000000000000e+00", "utc", 1.7e9),
        ("14.11.2023 22:13:20\n4", "utc", 1.7e9),
        ("0.000000\n4.000000", "elapsed", 0),
    ],
)
def test_an_e4_file_that_was_saved_again(write, top, clock, zero_s):
    part = read_part(write("EDA.csv", "\n".join([top, *map(str, EDA_US)])), Reading())
    assert (part.clock, part.zero_s, part.duration_s) == (clock, zero_s, 10)
    np.testing.assert_array_equal(part.traces["eda"].values, EDA_US)


@pytest.mark.parametrize("pulse", ["", e4(BVP, 64)], ids=["empty", "cut short"])
@pytest.mark.parametrize("target", ["e4", "session.zip"])
def test_a_flawed_pulse_refuses_only_those_who_need_it(write, pulse, target):
    with zipfile.ZipFile(write("session.zip", ""), "w") as archive:
        for name, text in {"EDA.csv": e4([0.5] * 400, 4), "BVP.csv": pulse, "EDA_peaks.csv": "at\n1"}.items():
            archive.write(write(f"e4/{name}", text), name)
    (recording,) = find_recordings(Path(target))
    np.testing.assert_allclose(recording.load(["eda"]).signals["eda"].values, np.full(6400, 0.5))
    with pytest.raises(InputError, match=r"BVP\.csv"):
        recording.load()
