"""Files that began apart are lined up by their own clocks, or refused where that cannot be known."""

from datetime import UTC, datetime, time, timedelta, timezone
from pathlib import Path

import asammdf
import edfio
import numpy as np
import pytest
import wfdb

from drowsebench.bench import Reading, read_recording
from drowsebench.scenarios import InputError

START = datetime(2024, 3, 1, 14, 5)
BERLIN = timezone(timedelta(hours=1))


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ramp(channel, length_s, first_s=0):
    """Times, and a signal whose value tells how long after its first sample it was taken."""
    time_s = np.arange(length_s * 4) / 4
    return time_s + first_s, 5 + time_s / 1000, {"eda": "uS", "speed": "m/s"}[channel]


def mdf(channel, start, length_s=130, version="4.10", first_s=0):
    time_s, values, unit = ramp(channel, length_s, first_s)
    with asammdf.MDF(version=version) as file:
        if start:
            file.header.start_time = start
        file.append([asammdf.Signal(values, time_s, name=channel, unit=unit)])
        return file.save(f"{channel}.mf4").name


def mdf_3(channel, start):
    return mdf(channel, start.replace(tzinfo=BERLIN), version="3.30")


def edf(channel, start, length_s=130):
    _, values, unit = ramp(channel, length_s)
    recording = edfio.Recording(startdate=start.date() if isinstance(start, datetime) else None)
    signal = edfio.EdfSignal(values, 4, label=channel, physical_dimension=unit)
    starttime = start.time() if isinstance(start, datetime) else start
    edfio.Edf([signal], recording=recording, starttime=starttime, annotations=[]).write(f"{channel}.edf")
    return f"{channel}.edf"


def physionet(channel, start):
    _, values, unit = ramp(channel, 130)
    when = {"base_datetime": start} if isinstance(start, datetime) else {"base_time": start}
    wfdb.wrsamp(channel, 4, [unit], [channel], values[:, None], fmt=["32"], adc_gain=[1e6], baseline=[0], **when)
    return f"{channel}.hea"


def csv(channel, first_s=0):
    time_s, values, _ = ramp(channel, 130, first_s)
    np.savetxt(
        f"{channel}.csv", np.column_stack([time_s, values]), "%.6f", ",", header=f"time_s,{channel}", comments=""
    )
    return f"{channel}.csv"


def ratings(*stamps, heading="time"):
    Path("kss.csv").write_text(f"{heading},kss\n" + "".join(f"{each},{3 + n}\n" for n, each in enumerate(stamps)))
    return "kss.csv"


def joined(*files, **options):
    return read_recording("+".join(files), Reading(**options))


def lead_s(drive):
    """How long before the EDA the speed began."""
    return 1000 * (drive.signals["speed"].values[0] - drive.signals["eda"].values[0])


@pytest.mark.parametrize("first", [mdf, mdf_3, edf, physionet])
@pytest.mark.parametrize("second", [mdf, edf])
def test_each_header_counts_to_the_fraction_of_a_second(first, second):
    drive = joined(first("speed", START + timedelta(seconds=0.25)), second("eda", START + timedelta(seconds=40.75)))
    assert lead_s(drive) == pytest.approx(40.5, abs=0.01) and drive.duration_s == pytest.approx(89.5)


def test_utc_meets_local_time_only_where_the_zone_is_known():
    body = edf("eda", START + timedelta(seconds=40))
    assert lead_s(joined(mdf("speed", START.replace(tzinfo=BERLIN)), body)) == pytest.approx(40, abs=0.01)
    car = mdf("speed", START.replace(hour=19, tzinfo=UTC))
    with pytest.raises(InputError, match=r"UTC times and eda\.edf has local times.*--clocks"):
        joined(car, body)
    assert lead_s(joined(car, body, clocks="-05:00")) == pytest.approx(40, abs=0.01)
    assert lead_s(joined(car, body, clocks="together")) == pytest.approx(0, abs=0.01)
    with pytest.raises(InputError, match="--clocks: got 'CET'"):
        Reading(clocks="CET")


@pytest.mark.parametrize("write", [edf, physionet])
@pytest.mark.parametrize("start", [time(0, 0, 20), datetime(1985, 1, 1, 0, 0, 20), datetime(2000, 1, 1, 0, 0, 20)])
def test_without_a_true_date_the_time_of_day_holds(write, start):
    drive = joined(mdf("speed", datetime(2024, 3, 1, 23, 59, 40)), write("eda", start))
    assert lead_s(drive) == pytest.approx(40, abs=0.01)


def test_two_clocks_that_were_never_set_still_count():
    epoch = datetime.fromtimestamp(0, UTC)
    assert lead_s(joined(mdf("speed", epoch), mdf("eda", epoch + timedelta(seconds=40)))) == pytest.approx(40)


@pytest.mark.parametrize("clockless", [lambda: edf("eda", time(0)), lambda: mdf("eda", None), lambda: csv("eda")])
def test_a_file_without_a_start_begins_with_the_other(clockless):
    drive = joined(mdf("speed", START.replace(tzinfo=UTC)), clockless())
    assert lead_s(drive) == pytest.approx(0, abs=0.01) and "has no clock" in drive.notices[0]


def test_files_of_different_days_are_refused_with_their_dates():
    with pytest.raises(InputError, match=r"share no time.*2024-03-01 14:05:00.*2024-03-02 14:05:00"):
        joined(edf("speed", START), edf("eda", START + timedelta(days=1)))


def test_unix_times_in_the_samples_are_a_clock():
    unix_s = START.replace(tzinfo=UTC).timestamp()
    assert lead_s(joined(mdf("speed", None, first_s=unix_s), csv("eda", unix_s + 40))) == pytest.approx(40)


def test_seconds_beside_a_dated_file_are_that_files_own():
    car = mdf("speed", START, first_s=1000)
    assert lead_s(joined(car, csv("eda", 1040))) == pytest.approx(40)
    for stamps in ((1010, 1070), (10, 70)):
        assert joined(car, ratings(*stamps, heading="time_s")).reports.tolist() == [[10, 3], [70, 4]]
    with pytest.raises(InputError, match="files start 40 s apart"):
        joined(edf("speed", START), edf("eda", START + timedelta(seconds=40)), ratings(10, 70, heading="time_s"))


@pytest.mark.parametrize(
    ("start", "length_s", "stamps", "expected_s"),
    [
        (START.replace(hour=23, minute=52), 1200, ("00:00:00", "00:05:00", "00:10:00"), [480, 780, 1080]),
        (START.replace(minute=0), 1200, ("00:05:00", "00:10:00"), [300, 600]),
        (START.replace(tzinfo=UTC), 1200, ("00:05:00", "00:10:00"), [300, 600]),
        (None, 1200, ("00:05:00", "00:10:00"), [300, 600]),
        (START, 1200, ("14:10:00", "14:15:00"), [300, 600]),
        (START.replace(hour=23, minute=0), 7200, ("00:00:00", "01:00:00", "01:55:00"), [0, 3600, 6900]),
        (START, 1200, ("01.03.2024 14:10:00", "01.03.2024 14:15:00"), [300, 600]),
        (START, 1200, ("03/01/2024 14:10:00", "03/01/2024 14:15:00"), [300, 600]),
    ],
)
def test_ratings_are_times_of_day_where_those_fit_and_else_a_stopwatch(start, length_s, stamps, expected_s):
    assert joined(mdf("eda", start, length_s), ratings(*stamps)).reports[:, 0].tolist() == expected_s


@pytest.mark.parametrize(
    ("start", "stamps", "message"),
    [
        (START, ("2024-06-01 14:10:00", "2024-06-01 14:15:00"), "2024-06-01"),
        (START, ("15.06.2024 14:10:00", "15.06.2024 14:15:00"), "2024-06-15"),
        (START, ("01/06/2024 14:10:00", "01/06/2024 14:15:00"), "check the file and its times"),
        (START.replace(tzinfo=UTC), ("14:10:00", "14:15:00"), "cannot be lined up"),
        (START.replace(tzinfo=UTC), ("00:15:00", "01:15:00"), "cannot be lined up"),
        (None, ("14:10:00", "14:15:00"), "has no clock"),
        (START.replace(hour=0, minute=15), ("00:05:00", "00:20:00"), "times of day or those of a stopwatch"),
    ],
)
def test_ratings_that_cannot_be_placed_are_refused(start, stamps, message):
    with pytest.raises(InputError, match=message):
        joined(mdf("eda", start, 1200), ratings(*stamps))


def log(text):
    Path("kss.csv").write_text(text)
    return "kss.csv"


@pytest.mark.parametrize(
    ("start", "row"),
    [
        (START.replace(hour=23, minute=52), "date,time,kss\n{:%Y-%m-%d},00:00:00,3"),
        (START.replace(minute=0), "date,time,kss\n{:%d.%m.%Y},00:08:00,3"),
        (START, "date,time_s,kss\n{:%m/%d/%Y},480,3"),
        (START, "Session date,time,kss\n{:%Y%m%d},14:13:00,3"),
    ],
)
def test_a_column_of_dates_counts_beside_any_times(start, row):
    car = mdf("eda", start, 600)
    assert joined(car, log(row.format(START))).reports.tolist() == [[480, 3]]
    with pytest.raises(InputError, match="2024-06-15"):
        joined(car, log(row.format(datetime(2024, 6, 15))))


def test_each_rows_date_counts():
    car, rows = mdf("eda", START.replace(hour=23, minute=52), 600), "date,time,kss\n2024-03-01,23:55,3\n{},00:00,9"
    for date in ("2024-03-01", "2024-03-02", ""):
        assert joined(car, log(rows.format(date))).reports.tolist() == [[180, 3], [480, 9]]
    with pytest.raises(InputError, match="line 3: date: got '2024-03-08'"):
        joined(car, log(rows.format("2024-03-08")))


@pytest.mark.parametrize(
    "rows",
    [
        "time,kss\n2024-03-01 14:06:00 UTC,3",
        "time,kss\n2024/03/01 3:06:00 PM GMT+1,3",
        "time,kss\nFri Mar 01 2024 09:06:00 GMT-0500 (Eastern Standard Time),3",
        "Time (UTC),kss\n2024-03-01 14:06:00,3",
        "Time (UTC),kss\n14:06:00,3",
        "date,Time (UTC),kss\n2024-03-01,14:06:00,3",
    ],
)
def test_a_zone_that_is_named_counts(rows):
    assert joined(mdf("eda", START.replace(tzinfo=UTC)), log(rows)).reports.tolist() == [[60, 3]]
    assert joined(edf("eda", START.replace(hour=15)), "kss.csv", clocks="+01:00").reports.tolist() == [[60, 3]]


def test_local_times_just_after_midnight_are_no_stopwatch_beside_utc():
    body = mdf("eda", START.replace(hour=23, minute=10, tzinfo=UTC), 1200)
    Path("car.csv").write_text("time,speed\n" + "".join(f"00:11:{second:02},20\n" for second in range(60)))
    for other in (ratings("00:15:00", "00:28:00"), "car.csv"):
        with pytest.raises(InputError, match=r"--clocks \+01:00"):
            joined(body, other)
    assert joined(body, "kss.csv", clocks="+01:00").reports[:, 0].tolist() == [300, 1080]
