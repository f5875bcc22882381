"""Tables in the layouts that labs have, against the samples that they were written from."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from drowsebench.bench.drives.recordings import Reading, find_recordings, read_recording
from drowsebench.hil.samples import quantise
from drowsebench.scenarios import InputError

TIME_S = np.arange(30 * 60) / 60
ANGLE = (4 * np.sin(2 * TIME_S)).round(4)
EVENING = datetime(2024, 3, 1, 23, 59, 50)


def table(header, row, time_s=TIME_S, values=ANGLE):
    return "\n".join([header, *(row(*pair) for pair in zip(time_s.tolist(), values.tolist(), strict=True))]) + "\n"


def at(time_s, layout):
    return (EVENING + timedelta(seconds=time_s)).strftime(layout)


CLEAN = table("time_s,steering_deg", "{},{}".format)
SKIN = table("time_s,eda", "{},{}".format, TIME_S[::15], 5 + TIME_S[::15] / 10)


def read(name, *columns, **options):
    return read_recording(name, Reading(columns, **options))


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        ("Steering study\n\nTime (s);Steering [°]", lambda t, v: f"{t:.3f};{v:.4f}".replace(".", ","), ()),
        ("TIME\tSteering angle\nms\trad", lambda t, v: f"{1000 * t + 5000}\t{np.radians(v)}", ()),
        ("time,steering", lambda t, v: f"{at(t, '%H:%M:%S.%f')},{v}", ()),
        ("time,steering", lambda t, v: f"{at(t, '%I:%M:%S.%f %p')},{v}", ()),
        ("Timestamp,steering", lambda t, v: f"{at(t, '%Y-%m-%dT%H:%M:%S.%f+01:00')},{v}", ()),
        ("Timestamp;steering", lambda t, v: f"{at(t, '%d.%m.%Y %H:%M:%S,%f')};{v}", ()),
        ("Timestamp,steering", lambda t, v: f"{at(t, '%m/%d/%Y %H:%M:%S.%f')},{v}", ()),
        ("time,steering", lambda t, v: f"{at(t, '%H:%M:%S')},{v}", ()),  # sixty rows to a stamp
        ("time_s,steering", lambda t, v: f"{t},{v}\n{t},{v}\n", ()),
        ("time_s,steering", lambda t, v: f"{t:.2f},{v}", ()),
        ("ts_micro,wheel", lambda t, v: f"{1.7e15 + 1e6 * t:.0f},{v}", ("steering=Wheel:deg", "time=ts_micro:us")),
        ("time_s,axis", lambda t, v: f"{t},{-v / 450}", ("steering=axis:-450deg",)),
        ("", lambda t, v: f"{v} {t}", ("steering=1:deg", "time=2:s")),
    ],
)
def test_every_layout_gives_the_clean_samples(write, header, row, columns):
    drive = read(write("drive.csv", table(header, row)), *columns)
    np.testing.assert_allclose(drive.signals["steering"].values, ANGLE, atol=1e-9)


def test_a_workbook_with_clock_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Time", "Steering (deg)"])
    for time_s, angle in zip(TIME_S, ANGLE, strict=True):
        book.active.append([EVENING + timedelta(seconds=time_s), angle])
    book.save(tmp_path / "drive.xlsx")
    np.testing.assert_allclose(read(tmp_path / "drive.xlsx").signals["steering"].values, ANGLE)


def test_an_export_in_gbk_needs_its_encoding(tmp_path):
    (path := tmp_path / "ergolab.csv").write_bytes(table("时间,方向盘", "{},{}".format).encode("gbk"))
    columns = ("time=时间:s", "steering=方向盘:deg")
    np.testing.assert_array_equal(read(path, *columns, encoding="gbk").signals["steering"].values, ANGLE)
    with pytest.raises(InputError, match="--encoding"):
        read(path, *columns)


def test_resistance_becomes_conductance(write):
    drive = read(write("skin.csv", table("time_s,GSR (kΩ)", lambda t, v: f"{t},200")))
    np.testing.assert_allclose(drive.signals["eda"].values, 5)


def test_raw_counts_can_be_scaled_to_fit_the_emulated_devices(write):
    counts = (2000 + 100 * ANGLE).round()
    path = write("pulse.csv", table("time_s,ppg", "{},{}".format, np.arange(len(counts)) / 64, counts))
    raw, scaled = (quantise(read(path, *columns).signals)["ppg"].values for columns in ((), ("ppg=ppg:scaled",)))
    assert np.ptp(raw) == 0 and np.corrcoef(scaled, counts)[0, 1] > 0.999999


def test_without_times_an_empty_row_is_a_lost_sample(write):
    path = write("drive.csv", table("steering", lambda t, v: "" if 10 <= t < 11 else str(v)))
    expected = np.where((TIME_S >= 10) & (TIME_S < 11), np.nan, ANGLE)
    np.testing.assert_array_equal(read(path, rate_hz=60).signals["steering"].values, expected)


@pytest.mark.parametrize("rate_hz", [20, 60, 83.3, 500])
@pytest.mark.parametrize("row", ["{},".format, lambda t: ""])
def test_gaps_stay_gaps_at_any_rate(write, rate_hz, row):
    time_s = np.arange(int(30 * rate_hz)) / rate_hz
    text = table("time_s,steering", lambda t, v: row(t) if 10 < t < 12 else f"{t},{v}", time_s, 4 * np.sin(2 * time_s))
    values = read(write("drive.csv", text)).signals["steering"].values[:1790]
    from_gap_s = np.abs(TIME_S[:1790] - 11) - 1
    assert np.isnan(values[from_gap_s < -0.06]).all()
    np.testing.assert_allclose(values[from_gap_s > 0.06], ANGLE[:1790][from_gap_s > 0.06], atol=0.01)


def test_uneven_stamps_are_believed(write):
    time_s = np.append(0, np.cumsum(np.random.default_rng(0).uniform(0.008, 0.016, 2600)))
    drive = read(write("drive.csv", table("time_s,steering", "{},{}".format, time_s, 4 * np.sin(2 * time_s))))
    np.testing.assert_allclose(drive.signals["steering"].values[:1800], ANGLE, atol=0.01)


def test_mains_hum_is_filtered_out_and_not_folded_down(write):
    time_s = np.arange(10_000) / 1000
    hummed = np.sin(2 * np.pi * time_s) + np.sin(2 * np.pi * 60 * time_s)  # it would fold to 4 Hz
    ppg = read(write("drive.csv", table("time_s,ppg", "{},{}".format, time_s, hummed))).signals["ppg"]
    np.testing.assert_allclose(ppg.values[32:-32], np.sin(2 * np.pi * ppg.time_s[32:-32]), atol=0.001)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", (), "the file is empty"),
        ("time_s,steering\n", (), "no samples"),
        (CLEAN[:-9], (), "line 1801: cut short"),
        (CLEAN + "3,0\n", (), "line 1802: time_s: got 3; allowed: times that never run backwards"),
        (CLEAN + "200000,0\n", (), "up to 48 hours"),
        (CLEAN.replace("steering_deg", "wheel"), (), "has no channel"),
        (CLEAN.replace("time_s", "time"), (), "names no unit of time"),
        (CLEAN.replace("time_s", "t"), (), "or give --rate"),
        (CLEAN.replace("steering_deg", "steering [counts]"), (), "got the unit counts"),
        (CLEAN.replace("steering_deg", "gsr"), (), "gsr: names no unit"),
        (table("time_s,steering", lambda t, v: f"{t},{np.radians(v)}"), (), "likely rad"),
        (table("time_s,steering", lambda t, v: f"{1000 * t},{v}"), (), "--column time=NAME:ms"),
        (table("time_s,speed", lambda t, v: f"{t},{100 + v}"), (), "likely km/h"),
        (table("time_s,lane_offset", lambda t, v: f"{t},{10 * v}"), (), "likely cm"),
        (table("time_s,eda", lambda t, v: f"{t},{2000 + v}"), (), "raw counts"),
        (table("time_s,eda", lambda t, v: f"{t},5e-6"), (), "likely S"),
        (table("time_s,steering,steering_deg", "{0},{1},{1}".format), (), "could be steering"),
        (CLEAN, ("--column", "steering=steering_deg:rad"), "likely deg"),
        (CLEAN, ("--column", "speed=v:mph"), "has no 'v'"),
        (CLEAN, ("--column", "steering=steering_deg:turns"), "allowed: deg, rad"),
        (CLEAN, ("--column", "stering=a"), "did you mean 'steering'"),
        (CLEAN, ("--rate", "60"), "has times of its own"),
        (CLEAN, ("--encoding", "hex"), "--encoding: got 'hex'"),
        (CLEAN, ("--span", "1min:"), "of the 30 s that it lasts"),
        (CLEAN, ("--span", "10"), "FROM:TO"),
    ],
    ids=lambda each: each[-30:] if isinstance(each, str) else "",
)
def test_bad_input_is_refused_in_a_line(write, text, options, message):
    names = {"--column": ("columns", lambda each: (each,)), "--rate": ("rate_hz", float)}
    with pytest.raises(InputError, match=message) as refusal:
        field, parse = names.get(options[0], (options[0][2:], str)) if options else ("span", str)
        read_recording(write("drive.csv", text), Reading(**({field: parse(options[1])} if options else {})))
    assert "\n" not in str(refusal.value)


def test_files_and_ratings_are_lined_up_by_their_clocks(write):
    write("wheel.csv", table("time,steering", lambda t, v: f"{at(t, '%Y-%m-%d %H:%M:%S.%f')},{v}"))
    write("body.csv", table("time,eda", lambda t, v: f"{at(t + 12, '%H:%M:%S.%f')},5"))  # from after midnight
    drive = read("body.csv+wheel.csv", kss=write("log.csv", "time,kss\n23:59:42,2\n00:00:42,8\n"))
    assert (drive.name, drive.duration_s) == ("body+wheel", 18)
    np.testing.assert_array_equal(drive.signals["steering"].values, ANGLE[12 * 60 :])
    np.testing.assert_allclose(drive.kss.values, 4 + np.arange(18) / 10)
    assert "uses the 18 s that all files cover" in drive.notices[-1]


def test_clocks_in_different_zones_are_not_lined_up(write):
    write("wheel.csv", table("time,steering", lambda t, v: f"{at(t, '%Y-%m-%d %H:%M:%S.%f')},{v}"))
    write("body.csv", table("time,eda", lambda t, v: f"{at(t, '%Y-%m-%d %H:%M:%S.%fZ')},5"))
    with pytest.raises(InputError, match=r"UTC times and wheel\.csv has local times"):
        read("wheel.csv+body.csv")


def test_ratings_for_a_recording_whose_seconds_start_late(write):
    write("drive.csv", table("time_s,steering", lambda t, v: f"{t + 1000},{v}"))
    for log in ("0,3\n30,6", "1000,3\n1030,6"):
        drive = read("drive.csv", kss=write("log.csv", f"time_s,kss\n{log}"))
        assert drive.kss.values[10] == 4 and drive.reports.tolist() == [[0, 3], [30, 6]]
    for log, message in (("0,3\n1030,6", "different zeros"), ("5000,3", "ratings are from 4000")):
        with pytest.raises(InputError, match=message):
            read("drive.csv", kss=write("log.csv", f"time_s,kss\n{log}"))


def test_columns_by_number_leave_the_log_alone(write):
    write("drive.txt", table("", "{1} {0}".format))
    drive = read("drive.txt", "steering=1:deg", "time=2:s", kss=write("log.csv", "time_s,kss\n0,3\n30,6"))
    assert drive.kss.values[10] == 4


def test_a_kss_in_every_row_is_truth_but_no_self_report(write):
    drive = read(write("drive.csv", table("time_s,steering,kss", lambda t, v: f"{t},{v},{3 if t < 10 else 8}")))
    assert drive.kss.values.tolist() == [3] * 10 + [8] * 20 and not len(drive.reports)


def test_a_span_moves_the_ratings_and_keeps_the_fingerprint(write):
    path, log = write("drive.csv", CLEAN), write("log.csv", "time_s,kss\n0,3\n30,6")
    whole, part = (find_recordings(path, Reading(kss=log, span=span))[0] for span in (None, "10:25s"))
    np.testing.assert_array_equal(part.load().signals["steering"].values, ANGLE[600:1500])
    assert part.load().kss.values[0] == 4
    (copy,) = find_recordings(write("copy.tsv", CLEAN.replace(",", "\t")))
    stretches = [each.stretches()[0] for each in (whole, part, copy)]
    assert [(each.start_s, each.end_s) for each in stretches] == [(0, 30), (10, 25), (0, 30)]
    assert stretches[0].hashes and len({each.hashes for each in stretches}) == 1


def test_the_digest_follows_every_file_and_option(write):
    def digest(**options):
        return find_recordings(Path("wheel.csv+body.csv"), Reading(kss=Path("log.csv"), **options))[0].digest

    texts = {"wheel.csv": CLEAN, "body.csv": SKIN, "log.csv": "time_s,kss\n0,3\n"}
    for name, text in texts.items():
        write(name, text)
    seen = [digest(), digest(span="5:"), digest(columns=("eda=",))]
    assert digest() == seen[0]
    for name, text in texts.items():
        write(name, text + "31,4\n")
        seen.append(digest())
    assert len(set(seen)) == 6


def test_one_log_is_not_laid_over_two_recordings(cli, write):
    write("wheel.csv", CLEAN), write("body.csv", SKIN), write("log.csv", "time_s,kss\n0,3\n")
    done = cli("run", "wheel.csv", "body.csv", "--kss", "log.csv", "--detector", "steering")
    assert done.returncode == 2 and "--kss rates one drive, and got 2" in done.stderr


def test_a_folder_gives_its_drives_and_one_log_cannot_rate_them_all(write):
    for name in ("c++/a.csv", "c++/b.CSV", "c++/notes.txt", "c++/.hidden.csv"):
        write(name, CLEAN)
    assert [each.name for each in find_recordings(Path("c++"))] == ["a", "b"]
    with pytest.raises(InputError, match="--kss rates one"):
        find_recordings(Path("c++"), Reading(kss=Path("log.csv")))
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        find_recordings(Path("c++/a.csv+gone.csv"))


def test_a_digest_stays_as_released_whatever_options_are_added(write):
    @dataclass(frozen=True)
    class Later(Reading):
        zone: str | None = None

    def digest(reading):
        return find_recordings(path, reading)[0].digest[:16]

    path, log = write("drive.csv", "time_s,eda\n0,5\n1,6\n"), write("log.csv", "time_s,kss\n0,3\n")
    options = {"columns": ("eda=eda:uS",), "rate_hz": 4.0, "kss": log, "encoding": "gbk", "span": "1:"}
    assert digest(Reading()) == digest(Later()) == "ea4666a020dbccd7"
    assert digest(Reading(**options)) == digest(Later(**options)) == "bba7c79efab66b2f"
    assert len({digest(each) for each in (Reading(), Later(zone="UTC"), Reading(kss=3), Reading(kss=4))}) == 4
