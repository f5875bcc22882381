"""Ratings and alarms whose times are written as a clock or a stopwatch shows them."""

import pytest

from drowsebench import bench
from drowsebench.bench.drives.recordings import Reading, read_recording
from drowsebench.scenarios import InputError, read_kss


def log(times, heading="time"):
    return f"{heading},kss\n" + "".join(f"{time},{3 + row}\n" for row, time in enumerate(times.split(",")))


@pytest.mark.parametrize(
    ("heading", "times", "expected_s"),
    [
        ("time", "00:05:00,00:10:00", [300, 600]),
        ("time", "00:00,00:05,00:10", [0, 300, 600]),
        ("time", "05:00,10:00,15:00", [300, 600, 900]),
        ("time", "0:00,30:00", [0, 1800]),
        ("time", "55:00,1:00:00", [3300, 3600]),
        ("time", "0:00,0:05,0:10:30", [0, 300, 630]),
        ("Time (mm:ss)", "00:00,00:05", [0, 5]),
        ("Time (hh:mm)", "0:00,4:00", [0, 14_400]),
        ("Clock", "14:05,14:10", [0, 300]),
        ("time", "23:55,00:25", [0, 1800]),
        ("time", "11:55 AM,12:05 PM", [0, 600]),
        ("Timestamp", "01.03.2024 14:05,01.03.2024 14:10", [0, 300]),
    ],
)
def test_a_log_by_itself(write, heading, times, expected_s):
    assert read_kss(write("log.csv", log(times, heading)))[0].tolist() == expected_s


@pytest.mark.parametrize("times", ["00:00,00:30,01:00", "08:00,09:00,10:00", "0:00,2:00,4:00", "00:00,00:01"])
def test_times_that_could_be_either_are_refused(write, times):
    with pytest.raises(InputError, match=r"end the heading in \(hh:mm\) or \(mm:ss\)"):
        read_kss(write("log.csv", log(times)))


def skin(write, minutes, stamp=lambda second: second, heading="time_s"):
    return write("skin.csv", f"{heading},eda\n" + "".join(f"{stamp(at)},5\n" for at in range(60 * minutes + 1)))


@pytest.mark.parametrize(("minutes", "expected_s"), [(1, [0, 30, 60]), (60, [0, 1800, 3600])])
def test_the_recordings_length_settles_them(write, minutes, expected_s):
    drive = read_recording(skin(write, minutes), Reading(kss=write("log.csv", log("00:00,00:30,01:00"))))
    assert drive.reports[:, 0].tolist() == expected_s


def test_ratings_take_their_date_from_a_column_of_its_own(write):
    path = skin(write, 10, lambda at: f"2024-03-01 14:{at // 60:02}:{at % 60:02}", "time")

    def read(date):
        return read_recording(path, Reading(kss=write("log.csv", f"Date,Time,KSS\n{date},14:02,3\n,14:07,4\n")))

    for date in (
        "2024-03-01",
        "03/01/2024",
        "01/03/2024",
        "1 Mar 2024",
        "45352",
        "24-03-01",
        "blanked",
        "1-Mar",
        "9999-12-31",
    ):
        assert read(date).reports[:, 0].tolist() == [120, 420]
    for date in ("2024-06-15", "15-Jun-2024", "45458"):
        with pytest.raises(InputError, match="its ratings are from"):
            read(date)


def test_no_alarms_beside_times_of_day(write):
    (drive,) = bench.score(write("log.csv", log("14:05,14:10")), write("alarms.csv", "start,end\n")).drives
    assert (drive.duration_s, len(drive.alarms)) == (300, 0)


@pytest.mark.parametrize(
    ("times", "alarm"),
    [
        ("00:05:00,00:10:00,00:15:00", "420,480"),
        ("00:05:00,00:10:00,00:15:00", "00:07:00,00:08:00"),
        ("00:00:00,00:05:00,00:15:00", "07:00,08:00"),
        ("00:00,00:05,00:10,00:15", "00:07,00:08"),
        ("14:05,14:10,14:15,14:20", "14:12:00,14:13:00"),
        ("23:52:30,23:57:30,00:07:30", "23:59:30,00:00:30"),
        ("2024-03-01 14:05,2024-03-01 14:20", "14:12,14:13"),
        ("03/01/2024 14:05,03/01/2024 14:20", "2024-03-01 14:12,2024-03-01 14:13"),
    ],
)
def test_score_lines_alarms_up_with_ratings(write, times, alarm):
    (drive,) = bench.score(write("log.csv", log(times)), write("alarms.csv", f"start_s,end_s\n{alarm}\n")).drives
    assert (drive.duration_s, [tuple(each) for each in drive.alarms]) == (900, [(420, 480)])


@pytest.mark.parametrize(
    ("times", "alarms", "message"),
    [
        ("14:05:00,14:20:00", "start_s,end_s\n420,480", "cannot be lined up"),
        ("00:00:00,00:15:00", "start,end\n14:12:00,14:13:00", "allowed: times within the 900 s"),
        ("00:00:00,00:15:00", "start,end\n00:07,00:08", "hours and minutes, or minutes and seconds"),
        ("14:05:00,14:20:00", "start,end\n14:01:00,14:02:00\n14:12:00,14:13:00", "none before the first row"),
        ("2024-03-01 14:05,2024-03-01 14:20", "start,end\n2024-06-15 14:12,2024-06-15 14:13", "times within"),
        ("00:00:00,00:15:00", "start_s,end_s,subject\n1,2,A\n5,6,B", "got 'B'; allowed: only A"),
        ("00:00:00,00:15:00", "start_s,end_s,session\n1,2,A\n5,6,B", "a file is one drive"),
        ("2024-03-01 00:05,2024-03-01 00:20", "date,start,end\n2024-06-15,00:12,00:13", "of another date"),
    ],
)
def test_score_refuses_what_it_cannot_line_up(write, times, alarms, message):
    with pytest.raises(InputError, match=message):
        bench.score(write("log.csv", log(times)), write("alarms.csv", alarms + "\n"))
