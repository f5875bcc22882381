import gzip
import zipfile

import numpy as np
import openpyxl
import pytest

from drowsebench.scenarios import InputError, read_kss
from drowsebench.scenarios.tables import read_table, sheets

LOG = ([0, 90, 1200], [3, 4.5, 8])


@pytest.mark.parametrize(
    "text",
    [
        "time_s,kss\n0,3\n90,4.5\n1200,8\n",
        "\ufeffTIME_S;KSS\r\n0;3\r\n90;4,5\r\n1200;8",
        "sep=;\nKSS log of P07\n\nTime (s);KSS (1-9);Note\n\n0;3;fine\n;;\n90;4,5;\n1200;8;yawns, a lot\n",
        "Time\tKSS\ns\t1-9\n0\t3\n90\t4.5\n1 200\t8\n",
        "kss  time_s \n3  0 \n4.5  90 \n8  1200 \n",
        '"Time [min]", "kss"\r"0","3"\r"1.5","4.5"\r"20","8"\r',
        "time|kss\n00:00:00|3\n00:01:30|4.5\n00:20:00|8\n",
        'time_s,kss,\n0,3,\n60,n/a,\n90,"4,5",\n"1,200.0",8,\n',
        "time_s;kss\n0;3\n90;4,5\n1.200,0;8\n",
        '"Time\n(s)","KSS\n(1-9)","Free\ntext"\n0,3\n90,4.5\n1200,8\n',
        "Clock time,Elapsed (min),KSS score\n14:05,0,3\n14:06,1.5,4.5\n14:25,20,8\n",
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "log.csv").write_bytes(text.encode())
    np.testing.assert_array_equal(read_kss(tmp_path / "log.csv"), LOG)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("time_s,kss\n", "no KSS ratings"),
        ("time_s,mood\n0,3\n", "needs a header row with time_s and kss; its columns: time_s, mood"),
        ("time,kss\n0,3\n5,4\n", "time: names no unit"),
        ("time_s,kss\nmin,\n0,3\n", "got the unit min and s"),
        ("title\ntime_s,kss\n0,3\n\n60,12\n", "line 5: kss: got 12; allowed: 1 to 9"),
        ("time_s,kss\n0,3\n60,4\n30,5\n", "line 4: time_s: got 30; allowed: times that never run backwards"),
        ("time_s,kss\n0,3\n60,tired\n", "line 3: kss: got 'tired'"),
        ("time_s,kss\n0,3\n60,4,5\n", "decimal commas"),
        ('time_s,kss\n0,3\n"1,200",4\n', "line 3: time_s: got '1,200'; allowed: no thousands"),
        ("time_s;kss\n0;3\n1.200;4\n", "line 3: time_s: got '1.200'; allowed: no thousands"),
        ("time_s\tkss\n0\t3,5\n1.200\t4\n", "line 3: time_s: got '1.200'; allowed: no thousands"),
        ("time_s;kss\n1.200;3,5\n1.500;4\n", "line 2: time_s: got '1.200'; allowed: no thousands"),
        ("time,kss\n00:00,3\n00:30,4\n", "hours and minutes, or minutes and seconds"),
        ("time_s,kss,KSS\n0,3,4\n", "two columns give kss"),
        ("time_s,kss\n0,3\n6", "line 3: cut short"),
        ("time_s,kss\n0,3\n\0\0\0", "zero bytes"),
    ],
)
def test_a_doubtful_log_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError, match=rf"log\.csv: .*{message}"):
        read_kss(write("log.csv", text))


def test_no_alarms_is_a_table_too(write):
    assert read_table(write("alarms.csv", "start_s,end_s\n"), ("start_s", "end_s")).columns["end_s"].size == 0


def test_a_workbook_is_searched_for_its_one_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the study"])
    for row in [["P07"], [], [None, "Time (s)", "KSS"], *([None, *row] for row in zip(*LOG, strict=True))]:
        (book["log"] if "log" in book else book.create_sheet("log")).append(row)
    book.save(tmp_path / "log.xlsx")
    np.testing.assert_array_equal(read_kss(tmp_path / "log.xlsx"), LOG)
    book.copy_worksheet(book["log"])
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(InputError, match="both hold such a table"):
        read_kss(tmp_path / "log.xlsx")


def test_thousands_typed_as_text_in_a_workbook_are_not_read_as_decimals(tmp_path):
    book = openpyxl.Workbook()
    for row in [["time_s", "kss"], [0, "3,5"], ["1.200", 4]]:
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(InputError, match="no thousands separator"):
        read_kss(tmp_path / "log.xlsx")


def test_the_limit_holds_for_what_a_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr(sheets, "MAX_WORKBOOK_BYTES", 100_000)
    text = b"time_s,kss\n" + b"0,3\n" * 30_000
    (tmp_path / "log.csv.gz").write_bytes(gzip.compress(text))
    with zipfile.ZipFile(tmp_path / "log.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", text)
    for name in ("log.csv.gz", "log.xlsx"):
        assert (tmp_path / name).stat().st_size < 1000
        with pytest.raises(InputError, match=r"limit of 0\.1 MB"):
            read_kss(tmp_path / name)


def test_empty_rows_count_against_the_limit_on_values(write, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_VALUES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 values"):
        read_kss(write("log.csv", "time_s,kss\n0,3" + "\n" * 1000))
