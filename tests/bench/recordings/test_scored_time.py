"""Only time with a truth and a signal is scored."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from drowsebench import bench
from drowsebench.bench import Reading, read_recording
from drowsebench.bench.drives.recordings import find_recordings
from drowsebench.bench.drives.recordings.folders import write_folder
from drowsebench.bench.scoring.spans import spans_of
from drowsebench.bench.studies.calibration.study import observe
from drowsebench.bench.studies.training.examples import load_example
from drowsebench.scenarios import InputError, Scoring

pytestmark = pytest.mark.usefixtures("in_this_process", "write")

PULSES = """
    import numpy as np

    class Pulses:
        channels, step_s = ("eda",), 10.0

        def update(self, block):
            return bool(block.time_s % 400 == 0 and np.isfinite(block["eda"]).all())
"""


def table(name, header, rows):
    pd.DataFrame(list(rows), columns=header.split(",")).to_csv(name, index=False)
    return Path(name)


def ratings(rows):
    return table("kss.csv", "time_s,kss", rows)


def every_five_minutes(first_s, last_s, kss=3):
    return [(at_s, kss) for at_s in range(first_s, last_s + 1, 300)]


def skin(name, time_s, filled=slice(0), filling=0.0):
    values = 5 + np.random.default_rng(list(name.encode())).random(len(time_s))
    values[filled] = filling
    return table(name, "time_s,eda", zip(time_s, values, strict=True))


def scored(kss, alarms, **options):
    return bench.score(kss, table("alarms.csv", "start_s,end_s", alarms), **options)


def unscored(drive):
    return spans_of(np.isnan(drive.kss.values)).tolist()


@pytest.mark.parametrize(
    ("rows", "duration_s", "alert_s", "false_alarms"),
    [
        (every_five_minutes(36000, 37800), None, 900 + 1800, 1),
        (every_five_minutes(0, 1800), 36000, 1500 + 900, 1),
        (every_five_minutes(0, 1800) + every_five_minutes(36000, 37800), None, 1500 + 900 + 900 + 1800, 2),
        ([(0, 3), (37800, 3)], None, 37500, 3),
        ([(0, 3), (7200, 3), (7201, 4), (7500, 4), (7501, 5), (9000, 5)], None, 8700, 1),
        ([(600, 3)], 37800, 37500, 3),
    ],
    ids=["late", "long duration", "hole", "two ends", "corners", "single"],
)
def test_score_counts_the_time_that_ratings_speak_for(rows, duration_s, alert_s, false_alarms):
    results = scored(ratings(rows), [(1000, 1005), (20000, 20005), (37000, 37005)], duration_s=duration_s)
    (drive,) = results.drives
    assert (drive.tally.alert_s, drive.tally.false_alarms) == (alert_s, false_alarms)
    assert any("no rating speaks for it" in each for each in drive.notices) == (alert_s < drive.duration_s - 300)


def test_score_refuses_a_drive_without_a_rated_second():
    with pytest.raises(InputError, match="its ratings start at 36000 s, and the drive ends at 1800 s"):
        scored(ratings(every_five_minutes(36000, 37800)), [(1, 2)], duration_s=1800)


def test_an_alarm_in_unrated_time_is_no_warning():
    rows = [*every_five_minutes(0, 900), (1200, 7), (1500, 8), (1800, 8)]
    (drive,) = scored(ratings(rows), [(5000, 5005)], duration_s=7200).drives
    assert ([each.latency_s for each in drive.tally.episodes], drive.ddaw) == ([None], "false_negative")
    (drive,) = scored(ratings(rows[:-2]), [(5000, 5005)], duration_s=7200).drives
    assert drive.ddaw == "no_event"


def test_a_rise_across_a_hole_is_no_event_of_the_eu_rule():
    rows = every_five_minutes(0, 1800, 7) + every_five_minutes(36000, 37800, 8)
    (drive,) = scored(ratings(rows), []).drives
    assert drive.ddaw == "unscorable"


@pytest.mark.parametrize(("alarm", "in_time"), [((200, 201), 0), ((200, 300), 0), ((200, 301), 1)])
def test_an_alarm_that_ends_within_the_warm_up_earns_nothing(alarm, in_time):
    summary = scored(ratings([(0, 8), (2400, 9)]), [alarm]).summary
    assert (summary["episodes"], summary["detected"], summary["in_time"]) == (1, in_time, in_time)


def test_a_pause_does_not_thin_out_false_alarms(write):
    write("pulses.py", PULSES)
    path = skin("drive.csv", np.r_[0:900, 15300:16200])
    results = bench.run(path, "pulses.py:Pulses", reading=Reading(kss=ratings([(0, 3)])))
    assert results.summary["false_alarms_per_hour"] == pytest.approx(9.6)
    assert results.drives[0].notices == [
        "time is not scored where the recording pauses: 240 of 270 min (900 to 15300 s)"
    ]


@pytest.mark.parametrize(
    ("filled", "filling", "expected"),
    [
        (slice(600, 719), np.nan, []),
        (slice(600, 720), np.nan, [[600, 720]]),
        (slice(600, 1400), 0.0, []),
        (slice(600, 1600), 0.0, [[601, 1599]]),  # the lines to and from the zeros are changes
        (slice(0, 2000), 5.0, []),
    ],
)
def test_a_short_loss_and_a_dead_sensor_are_no_pause(filled, filling, expected):
    assert unscored(read_recording(skin("drive.csv", np.r_[0:2000], filled, filling), Reading(kss=3))) == expected


def test_a_gap_in_one_channel_is_no_pause():
    skin("skin.csv", np.r_[0:100, 900:1000])
    table("lane.csv", "time_s,lane_offset", ((at_s, np.sin(at_s)) for at_s in range(1000)))
    assert unscored(read_recording("skin.csv+lane.csv", Reading(kss=3))) == []


@pytest.fixture
def patchy():
    """Rated from 1200 s to 1800 s of 3000 s, with a pause."""
    path = skin("drive.csv", np.r_[0:1300, 1500:3000])
    return find_recordings(path, Reading(kss=ratings([(1200, 3), (1500, 3), (1800, 9)])))[0]


PATCHES = [[0, 300], [1300, 1500], [2700, 3000]]


def test_a_span_keeps_what_is_unscored_and_needs_some_that_is_scored(patchy):
    assert unscored(patchy.load()) == PATCHES
    part = read_recording("drive.csv", Reading(kss="kss.csv", span="1450:2705"))
    assert unscored(part) == [[0, 50], [1250, 1255]]
    assert [each.split(":")[0] for each in part.notices] == [
        "time is not scored where the recording pauses",
        "time is not scored where no rating speaks for it",
    ]
    with pytest.raises(InputError, match="no time with both a rating and a signal"):
        read_recording("drive.csv", Reading(kss="kss.csv", span="2800:"))


@pytest.mark.parametrize(
    ("format", "loose"), [("csv", "d/body.csv+d/kss.csv"), ("edf", "d/drive.edf"), ("mdf", "d/drive.mf4")]
)
def test_an_export_reads_back_with_the_same_unscored_time(patchy, format, loose):
    write_folder(patchy.load(), Path("d"), format, whole=False)
    assert unscored(read_recording("d")) == unscored(read_recording(loose)) == PATCHES
    if format == "csv":
        assert scored("d/kss.csv", [], duration_s=3000).drives[0].tally.drowsy_s == 2700 - 1725


def test_windows_training_and_calibration_leave_unscored_time_out(patchy):
    def in_patches(time_s):
        return np.any([(start_s <= time_s) & (time_s < end_s) for start_s, end_s in PATCHES], axis=0)

    found = bench.windows(patchy.load(), 10, 10)
    np.testing.assert_array_equal(np.isnan(found.kss[:-1]), in_patches(found.time_s[:-1]))
    rows = load_example("physio", None, Scoring(warm_up=0), patchy)
    drowsy, alert = rows.labels()
    assert drowsy.any() and alert.any() and not (drowsy | alert)[in_patches(rows.time_s)].any()
    measured = np.isfinite(observe(None, "finger", patchy).windows["eda_us"])  # in windows of 120 s
    assert np.flatnonzero(measured).tolist() == [*range(3, 10), *range(13, 22)]


def test_a_constant_rating_gives_a_folder_a_rate_of_false_alarms(cli, write):
    write("pulses.py", PULSES)
    Path("study").mkdir()
    skin("study/a.csv", np.r_[0:2100])
    pd.read_csv(skin("study/b.csv", np.r_[0:2100])).assign(kss=9).to_csv("study/b.csv", index=False)
    results = cli("run", "study", "--kss", 3, "--detector", "pulses.py:Pulses").results
    assert (results["summary"]["alert_hours"], results["summary"]["false_alarms_per_hour"]) == (1, 10)
    assert [each["notices"] for each in results["drives"]] == [[], ["took --kss 3, not the recording's own ratings"]]
    assert cli("run", *results["run"]["replay"]).results["drives"] == results["drives"]


def test_score_takes_a_constant_rating_with_a_duration(cli):
    words = ("score", "--kss", 3, "--alarms", table("alarms.csv", "start_s,end_s", [(1000, 1005)]))
    assert "give --duration" in cli(*words).stderr
    assert cli(*words, "--duration", "35min").results["summary"]["false_alarms_per_hour"] == 2


def test_a_rating_is_told_from_a_file(write):
    assert Reading(kss=3) == Reading(kss="3") == Reading(kss=3.0)
    with pytest.raises(InputError, match="allowed: a rating from 1 to 9"):
        Reading(kss="0")
    path = write("3", "time_s,kss\n0,8\n")
    with pytest.raises(InputError, match=r"write \./3 for the file, or 3\.00 for the rating"):
        Reading(kss="3")
    assert (Reading(kss="./3").kss, Reading(kss=Path("3")).kss, Reading(kss="3.00").kss) == (path, path, 3)
