"""What labs' tables hold besides samples: codes, other people, other units, longer headers and other separators."""

import gzip
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import asammdf
import edfio
import numpy as np
import openpyxl
import pytest

from drowsebench.bench.drives.recordings import Reading, find_recordings, read_recording
from drowsebench.bench.drives.recordings.codes import measurements
from drowsebench.bench.drives.recordings.formats import read_part
from drowsebench.bench.drives.recordings.units import typed_unit
from drowsebench.scenarios import InputError, read_kss

TIME_S = np.arange(600) / 20
WAVE = np.sin(1.3 * TIME_S).round(4)
START = datetime(2024, 3, 1, 14, 5)


def rows(layout, *columns):
    return "".join(layout.format(*row) + "\n" for row in zip(TIME_S, *columns, strict=True))


@pytest.fixture
def part(write):
    return lambda text, *columns, **options: read_part(write("drive.csv", text), Reading(columns, **options))


@pytest.mark.parametrize("code", [-999, -9999, 9999, 65535, -32768, -999.9])
@pytest.mark.parametrize("lost", [slice(0, 3), slice(100, 101), slice(100, 400), slice(0, 600)])
@pytest.mark.parametrize(
    ("channel", "unit", "values"),
    [
        ("lane_offset", "m", WAVE),
        ("lane_offset", "mm", 300 * WAVE),
        ("steering", "deg", 40 * WAVE),
        ("speed", "km/h", 100 + WAVE),
        ("eda", "uS", 5 + WAVE),
        ("resp", "scaled", WAVE),
        ("ppg", "1", 2000 + 500 * WAVE),
        ("lane_quality", "%", 50 + 40 * WAVE),
        ("kss", "1", 5 + WAVE),
    ],
)
def test_a_code_is_a_gap_in_every_channel(channel, unit, values, lost, code):
    coded, gapped, conversion = values.copy(), values.copy(), typed_unit(channel, unit)
    coded[lost], gapped[lost] = code, np.nan
    read, (notice,) = measurements(channel, "x", coded, conversion)
    np.testing.assert_array_equal(read, conversion.convert(gapped))
    assert f"{code}" in notice


@pytest.mark.parametrize(
    ("channel", "unit", "values"),
    [
        ("lane_offset", "mm", np.arange(-1500.0, 1500)),
        ("lane_offset", "m", np.arange(-150.0, 150)),  # in truth cm, which is refused for its size
        ("steering", "deg", np.arange(-1050.0, 1050, 3)),
        ("steering", "deg", np.r_[np.zeros(2000), 333, 666, 999, 1040, 666, 333, 0]),
        ("speed", "km/h", np.repeat([0.0, 99, 50, 255], 20)),
        ("eda", "kohm", np.arange(900.0, 1100)),
        ("eda", "uS", np.linspace(-2, 2, 401)),
        ("ppg", "1", np.clip(60_000 + 9000 * WAVE, 0, 65535)),
        ("resp", "1", np.random.default_rng(0).integers(9990, 10_010, 500).astype(float)),
        ("indicator", "1", np.repeat([0.0, -1, 1], 20)),
        ("rr", "ms", np.array([800.0, 800, 800, 999, 800, 800])),
    ],
)
def test_a_true_value_of_a_codes_size_stays(channel, unit, values):
    conversion = typed_unit(channel, unit)
    read, notices = measurements(channel, "x", values, conversion)
    np.testing.assert_array_equal(read, conversion.convert(values))
    assert not notices


@pytest.mark.parametrize("code", [-999, 327.67, -99])
def test_codes_are_gaps_in_tables_and_in_edf(write, tmp_path, code):
    lost = (TIME_S >= 10) & (TIME_S < 11)
    offset_m = np.where(lost, code, WAVE)
    edfio.Edf([edfio.EdfSignal(offset_m, 20, label="lane_offset", physical_dimension="m")]).write(tmp_path / "a.edf")
    for path in (write("a.csv", "time_s,lane_offset\n" + rows("{},{}", offset_m)), tmp_path / "a.edf"):
        read = read_recording(path).signals["lane_offset"].values[::3]
        np.testing.assert_allclose(read, np.where(lost, np.nan, WAVE), atol=0.02)


def test_a_code_is_no_rating(write):
    log = write("log.csv", "time_s,kss\n0,3\n10,-999\n20,99\n30,9\n")
    assert [each.tolist() for each in read_kss(log)] == [[0, 30], [3, 9]]
    drive = read_recording(write("a.csv", "time_s,resp\n" + rows("{},{}", WAVE)), Reading(kss=log))
    assert drive.kss.values[10] == 5


@pytest.mark.parametrize("heading", ["Participant", "subject_id", "Driver", "ID"])
def test_several_people_in_one_file_are_refused(write, part, heading):
    log = write("log.csv", f"{heading},time_s,kss\nP1,0,3\nP2,0,8\nP1,20,3\nP2,20,9\n")
    with pytest.raises(InputError, match=f"line 3: {heading}: got 'P2'; allowed: only P1"):
        read_kss(log)
    with pytest.raises(InputError, match="got 2; allowed: only 1"):
        part(f"time_s,resp,{heading}\n" + rows("{0},{1},1\n{0},{1},2", WAVE))


def test_several_peoples_ratings_are_known_without_their_names(write, part):
    text = "wer,time_s,kss\nA,0,3\nB,0,3\nA,300,4\nB,300,8\nA,600,5\nB,600,9\n"
    for read in (part, lambda text: read_kss(write("log.csv", text))):
        with pytest.raises(InputError, match=r"line 5: kss: got 8; .* several people"):
            read(text)
    assert len(read_kss(write("log.csv", "time_s,kss\n0,3\n60,3\n60,8\n90,8\n90,4\n"))[0]) == 5


def test_one_persons_file_says_whose_it_is(write):
    path = write("a.csv", "time_s,resp,id,subject\n" + rows("{},{},{},P07", WAVE, TIME_S // 10))
    own = write("log.csv", "time_s,kss,participant\n0,3,7\n30,4,\n")
    assert read_recording(path, Reading(kss=own)).person == "P07"
    with pytest.raises(InputError, match=r"is of P08, and .* of P07"):
        read_recording(path, Reading(kss=write("log.csv", "time_s,kss,participant\n0,3,P08\n")))


@pytest.mark.parametrize(
    "heading",
    [
        *("Steering (%)", "Steering [-]", "Steering (‰)", "Lane offset (')", "Lane offset (″)", "Lane offset '"),
        *("Resp (/min)", "Resp [min-1]", "Resp (breaths per minute)", "Resp (Hz)", "PPG (b/min)", "EDA (mΩ)"),
    ],
)
def test_a_unit_that_is_not_ours_is_refused(part, heading):
    with pytest.raises(InputError, match="got the unit"):
        part(f"time_s,{heading}\n" + rows("{},{}", WAVE))
    name, _, unit = heading.replace("[", "(").rstrip(")]").partition(" (")
    if unit not in ("", "-"):
        with pytest.raises(InputError, match="got the unit"):
            part(f"time,{name}\ns,{unit}\n" + rows("{},{}", WAVE))


@pytest.mark.parametrize(("label", "unit"), [("Steering", "%"), ("Lane offset", "'"), ("Resp", "/min")])
def test_so_it_is_in_a_binary_file(tmp_path, label, unit):
    edfio.Edf([edfio.EdfSignal(WAVE, 20, label=label, physical_dimension=unit)]).write(tmp_path / "a.edf")
    with pytest.raises(InputError, match="got the unit"):
        read_part(tmp_path / "a.edf", Reading())


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("EDA (MΩ)", 0.2),
        ("EDA [M\N{OHM SIGN}]", 0.2),
        ("GSR_MOhm", 0.2),
        ("EDA (k\N{OHM SIGN})", 200),
        ("EDA (Ω)", 2e5),
    ],
)
def test_any_resistance_becomes_conductance(part, heading, value):
    np.testing.assert_allclose(part(f"time_s,{heading}\n" + rows(f"{{}},{value}")).traces["eda"].values, 5)


@pytest.mark.parametrize(
    ("headings", "channel", "taken"),
    [
        ("Resp abdomen,Resp chest", "resp", "Resp chest"),
        ("Resp chest,Resp", "resp", "Resp"),
        ("Resp (/min),Thoracic respiration", "resp", "Thoracic respiration"),
        ("Resp (/min),Resp (mV)", "resp", "Resp (mV)"),
        ("PPG Ear,PPG Finger", "ppg", "PPG Finger"),
        ("Resp rate,hand GSR (uS)", "eda", "hand GSR (uS)"),
        ("hand GSR (mV),PPG", "ppg", "PPG"),
    ],
)
def test_a_label_may_name_the_sensors_place(part, headings, channel, taken):
    traces = part(f"time_s,{headings}\n" + rows("{0},{1},{1}", WAVE)).traces
    assert {name: trace.label for name, trace in traces.items()} == {channel: taken}


def test_shimmers_header_of_four_rows(part):
    header = (
        "Shimmer\t" * 6 + "\nTimestamp\tTimestamp\tSystem Timestamp\tGSR\tGSR\tPPG_A13\n"
        "RAW\tCAL\tCAL\tRAW\tCAL\tCAL\nno units\tmSecs\tmSecs\tno units\tkOhms\tmVolts\n"
    )
    host_ms = 1.7e12 + 250 * (np.arange(600) // 5) + 100
    read = part(header + rows("7\t{1}\t{2}\t17000\t200\t{3}", 5000 + 1000 * TIME_S, host_ms, WAVE))
    assert (read.clock, read.zero_s, read.from_known_device) == ("utc", pytest.approx(1.7e9, abs=0.01), True)
    np.testing.assert_allclose(read.traces["eda"].values, 5)
    np.testing.assert_allclose(read.traces["ppg"].time_s, TIME_S, atol=1e-5)


def test_shimmers_formatted_time(part):
    stamps = [f"{START + timedelta(seconds=each):%Y/%m/%d %H:%M:%S.%f}"[:-3] for each in TIME_S]
    header = (
        '"sep=\t"\nP1_Timestamp_FormattedUnix_CAL\tP1_GSR_Skin_Resistance_CAL\t\nyyyy/mm/dd hh:mm:ss.000\tkOhms\t\n'
    )
    read = part(header + rows("{1}\t200\t", stamps))
    assert (read.clock, read.zero_s) == ("local", START.replace(tzinfo=UTC).timestamp())
    np.testing.assert_allclose(read.traces["eda"].time_s, TIME_S, atol=1e-5)


@pytest.mark.parametrize(
    ("header", "layout", "columns"),
    [
        ("time_s#Speed(MPH)#resp\n", "{}#56#{}", ()),
        ("Date-Time: 2024_03_01\nFormat = Time (ms): Position (x,y) : Belt\n", "{}:1.0:0.0:{}", ("time=1:s", "resp=4")),
        ("# time_s resp\n", "{} {}", ()),
        ("# time_s resp\n", "0 {} {}", ()),  # where the sign heads a column
        ("% time_s,resp\n# Units: none\n# made by hand\n", "{},{}", ()),
        ("# Simple Text Format\n# Labels:= Resp\n# Resolution:= 12\n", "{1}", ()),
        ("time_s,resp,note\n-0.05,0,ok\n", "{},{},yawns, then, nods", ()),
        ("time_s,resp\n-0.05,0\n", "{},{},a remark", ()),
    ],
)
def test_other_separators_and_comments(part, header, layout, columns):
    trace = part(header + rows(layout, WAVE), *columns, rate_hz=20).traces["resp"]
    np.testing.assert_array_equal(trace.values[-600:], WAVE)
    np.testing.assert_allclose(np.diff(trace.time_s), 0.05)


def test_a_sample_counter_shows_what_was_lost(part):
    kept = np.r_[0:250, 300:600]
    text = "sample,resp\n" + "".join(f"{at % 256},{WAVE[at]}\n" for at in kept)
    np.testing.assert_allclose(part(text, rate_hz=20).traces["resp"].time_s, TIME_S[kept])


def test_another_encoding_matters_only_where_it_is_needed(tmp_path):
    path = tmp_path / "log.csv"
    path.write_bytes("Prüfung\ntime_s,kss,Größe\n0,3,müde\n60,4".encode("cp1252"))
    assert read_kss(path)[1].tolist() == [3, 4]
    for text, encoding in (
        ("time_s,EDA (µS)\n0,3\n", "cp1252"),
        ("time_s,eda\n0,3\n", "utf-16"),
        ("时间,皮电\n", "utf-16"),
    ):
        path.write_bytes(text.encode(encoding))
        with pytest.raises(InputError, match="--encoding"):
            read_part(path, Reading())


@pytest.mark.parametrize(
    "content",
    [
        np.random.default_rng(0).bytes(3000),
        np.arange(3000, dtype="<i2").tobytes(),
        (200 + 30 * WAVE).astype("<i2").tobytes(),
        WAVE.tobytes(),
        b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + gzip.compress(WAVE.tobytes()),
        b"\x89HDF\r\n\x1a\n" + bytes(3000),
        b"%PDF-1.4\n%\xac\xdc \xab\xba\n1 0 obj\n<< /Type /Catalog >>\nendobj\n",
        b"gain \xb5V\n" * 300 + np.random.default_rng(0).bytes(3000),
    ],
    ids=range(8),
)
def test_a_binary_file_is_called_that(tmp_path, content):
    (tmp_path / "drive.bin").write_bytes(content)
    for read in (read_recording, read_kss):
        with pytest.raises(InputError, match="is a binary file") as refusal:
            read(tmp_path / "drive.bin")
        assert "encoding" not in str(refusal.value) and "damaged" not in str(refusal.value)


def test_a_workbooks_durations_and_notes(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Time", "KSS", "Note"], [timedelta(minutes=5), 3, '"'], [timedelta(hours=25), 4, "a\n5\t6"]]:
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    assert [each.tolist() for each in read_kss(tmp_path / "log.xlsx")] == [[300, 90_000], [3, 4]]


@pytest.mark.parametrize(
    ("heading", "cell", "channel"),
    [("Steering (%)", 3, "steering"), ("Resp", "off", "resp"), ("indicator", 2, "indicator"), ("speed", 120, "speed")],
)
def test_a_flawed_channel_refuses_only_those_who_need_it(write, heading, cell, channel):
    path = write("a.csv", f"time_s,eda,{heading}\n" + rows(f"{{}},5,{cell}"))
    (recording,) = find_recordings(path)
    drive = recording.load(["eda"])
    assert list(drive.signals) == ["eda"] and f"left out {channel}" in drive.notices[-1]
    (named,) = find_recordings(path, Reading((f"{channel}=3",)))
    for refused in (lambda: recording.load(["eda", channel]), lambda: named.load(["eda"])):
        with pytest.raises(InputError, match=re.escape(heading)):
            refused()


def test_scoring_needs_the_speed(write):
    (recording,) = find_recordings(write("a.csv", "time_s,eda,speed\n" + rows("{},5,120")), Reading(kss=3))
    with pytest.raises(InputError, match="likely km/h"):
        recording.load(["eda"])


@pytest.mark.parametrize("unit", ["Atemzüge/min", "br/m", "次/分", "rate, bpm"])
def test_a_rate_in_any_words_is_no_waveform(part, unit):
    with pytest.raises(InputError, match="got the unit"):
        part(f"time_s;Resp ({unit})\n" + rows("{};{}", WAVE))
    assert "resp" in part("time_s,Resp (L/min)\n" + rows("{},{}", WAVE)).traces


@pytest.mark.parametrize(("channel", "unit", "code"), [("lane_offset", "m", -9), ("steering", "deg", -99)])
def test_a_short_code_is_a_gap_only_if_the_signal_leaps_to_it(channel, unit, code):
    lost, conversion = (TIME_S >= 10) & (TIME_S < 11), typed_unit(channel, unit)
    read, _ = measurements(channel, "x", np.where(lost, code, WAVE), conversion)
    np.testing.assert_array_equal(read, np.where(lost, np.nan, WAVE))
    true = np.maximum(2 * code * WAVE, code)
    np.testing.assert_array_equal(measurements(channel, "x", true, conversion)[0], true)


def test_a_steady_signal_may_step_to_a_code():
    read, _ = measurements("eda", "x", np.repeat([998.0, 999, 1000], 200), typed_unit("eda", "nS"))
    np.testing.assert_allclose(read, np.repeat([0.998, 0.999, 1], 200))


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("PID", WAVE),
        ("person", WAVE > 0.9),
        ("driver", np.where(TIME_S < 9, "manual", "auto")),
        ("user", ["admin"] * 600),
    ],
)
def test_a_column_that_names_nobody_is_passed_over(part, heading, cells):
    read = part(f"time_s,resp,{heading}\n" + rows("{},{},{}", WAVE, cells))
    assert (list(read.traces), read.person) == (["resp"], None)


def test_ratings_of_sessions_may_follow_each_other_but_not_mix(write, part):
    assert read_kss(write("log.csv", "session,time_s,kss\n1,0,3\n1,60,4\n2,90,8\n"))[1].tolist() == [3, 4, 8]
    for text in ("session,time_s,kss\n1,0,3\n2,10,8\n1,60,4\n", "name,time_s,kss\nAnn,0,3\nAnn,10,4\nBob,60,8\n"):
        for read in (part, lambda text: read_kss(write("log.csv", text))):
            with pytest.raises(InputError, match="a file is one"):
                read(text)


def test_a_counter_of_three_digits_wraps_without_a_gap(part):
    text = "sample,resp\n" + "".join(f"{at % 1000},{at % 7}\n" for at in range(1200))
    np.testing.assert_allclose(part(text, rate_hz=20).traces["resp"].time_s, np.arange(1200) / 20)


def test_flawed_ratings_refuse_nothing_once_others_are_given(write):
    path = write("a.csv", "time_s,eda,kss\n" + rows("{},5,0"))
    assert read_recording(path, Reading(kss=write("log.csv", "time_s,kss\n0,4\n"))).kss.values[0] == 4
    for reading in (Reading(), Reading(kss=write("log.csv", "time_s,kss\n0,12\n"))):
        with pytest.raises(InputError, match="allowed: 1 to 9"):
            read_recording(path, reading)


def test_a_saved_index_shows_dropped_rows_unless_it_starts_again(part):
    for index, samples in ((np.r_[0:200, 300:700],) * 2, (np.r_[0:200, 0:400], np.arange(600))):
        trace = part("index,resp\n" + rows("{1},{2}", index, WAVE), rate_hz=20).traces["resp"]
        np.testing.assert_allclose(trace.time_s, samples / 20)


def test_unknown_words_in_unread_signals_refuse_nothing(write):
    write("a.csv", "time_s,eda,Left blinker,Right blinker\n" + rows("{},5,dark,dark"))
    with asammdf.MDF() as mdf:
        words = asammdf.Signal(np.full(600, b"left"), TIME_S, name="steering", encoding="utf-8")
        mdf.append([asammdf.Signal(5 + 0 * WAVE, TIME_S, name="eda"), words])
        mdf.save("a.mf4")
    for name in ("a.csv", "a.mf4"):
        (recording,) = find_recordings(Path(name))
        assert list(recording.load(["eda"]).signals) == ["eda"]
