"""The heart from an ECG or from a list of intervals. Each file is made from known beats."""

import re

import numpy as np
import pandas as pd
import pytest

from drowsebench.bench.drives.recordings import Reading, read_recording
from drowsebench.bench.drives.recordings.bare_lists import vary_as_a_heart
from drowsebench.bench.drives.recordings.folders import write_folder
from drowsebench.pipeline import extract
from drowsebench.pipeline.beats import BeatReader
from drowsebench.scenarios import InputError

START = pd.Timestamp("2024-03-31 14:05:00")
INTERVALS_MS = np.round(800 + 40 * np.sin(np.arange(300) * 1.3) + np.random.default_rng(0).normal(0, 15, 300))
BEATS_S = np.cumsum(INTERVALS_MS) / 1000


def beats_of(drive):
    """The times of a drive's beats, and their intervals in ms."""
    time_s, _, intervals_s = BeatReader().push(drive.signals["since_beat"].values)
    return time_s, 1000 * intervals_s


def known(values):
    return values[~np.isnan(values)]


def ecg_at(time_s):
    """A QRS complex at each of BEATS_S, with its P and T waves, on a wandering line."""
    waves = [(-0.16, 0.025, 0.15), (0, 0.01, 1), (0.03, 0.012, -0.4), (0.27, 0.05, 0.35)]
    after_s = time_s - BEATS_S[np.searchsorted(BEATS_S[1:], time_s + 0.3)]
    ecg = sum(height * np.exp(-0.5 * ((after_s - at_s) / width_s) ** 2) for at_s, width_s, height in waves)
    return ecg + 0.5 * np.sin(time_s) + np.random.default_rng(1).normal(0, 0.02, len(time_s))


def stamps(seconds, layout="%Y-%m-%dT%H:%M:%S.%f"):
    return (START + pd.to_timedelta(seconds, "s")).strftime(layout).str[:-3]


@pytest.fixture
def save(tmp_path):
    def save(columns, name="heart.csv", **options):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("heading", "rate_hz", "gain"),
    [("ecg", 130, 1), ("EKG (mV)", 100, -1), ("MLII", 360, 200), ("Shimmer_820D_ECG_LL-RA_24BIT_CAL", 1024, -1e-3)],
)
def test_an_ecg_gives_its_beats_at_any_rate_and_either_way_up(save, heading, rate_hz, gain):
    time_s = np.arange(45 * rate_hz) / rate_hz
    drive = read_recording(save({"time_s": time_s, "V1 (mV)": 0, heading: gain * ecg_at(time_s)}))
    assert list(drive.signals) == ["since_beat"]
    found_s, intervals_ms = beats_of(drive)
    assert found_s == pytest.approx(BEATS_S[BEATS_S < 44.7], abs=0.01)
    assert intervals_ms[1:] == pytest.approx(INTERVALS_MS[1 : len(found_s)], abs=4)


@pytest.mark.parametrize("spoilt", ["empty", "flat", "noise", "hum", "crackle"])
def test_a_lead_that_is_off_is_lost_time_and_moves_no_later_beat(save, spoilt):
    time_s, rng = np.arange(120 * 200) / 200, np.random.default_rng(2)
    off = {
        "empty": np.nan,
        "flat": 0.0,
        "noise": rng.normal(0, 0.5, len(time_s)),
        "hum": np.sin(2 * np.pi * 50 * time_s) + rng.normal(0, 0.01, len(time_s)),
        "crackle": rng.standard_t(2, len(time_s)) / 10,
    }[spoilt]
    drive = read_recording(save({"time_s": time_s, "ecg": np.where(abs(time_s - 60) < 20, off, ecg_at(time_s))}))
    found_s, _ = beats_of(drive)
    assert np.isnan(drive.signals["since_beat"].values[41 * 64 : 79 * 64]).all()
    assert found_s[found_s > 85] == pytest.approx(BEATS_S[(BEATS_S > 85) & (BEATS_S < 119.7)], abs=0.01)
    assert "counts as lost" in drive.notices[0]


def test_a_real_drives_beats_are_those_of_two_other_detectors(data):
    drive = read_recording(data / "physio/importer_samples/wfdb/drive17b.hea")
    theirs_s = pd.read_csv(data / "physio/beats/drivedb_drive17b_beats.csv").time_s.to_numpy()
    found_s, _ = beats_of(drive)
    matched = np.abs(found_s[:, None] - theirs_s).min(axis=1) < 0.05
    assert matched.mean() > 0.998 and matched.sum() > 0.98 * len(theirs_s)


def test_an_ecg_is_not_read_beside_a_ppg_and_its_flaw_refuses_no_other_channel(save):
    time_s = np.arange(640) / 64
    with_pulse = read_recording(save({"time_s": time_s, "ppg": np.sin(7 * time_s), "ecg": "lead off"}))
    assert (list(with_pulse.signals), with_pulse.notices) == (["ppg"], ("passed over the columns ecg",))
    path = save({"time_s": time_s, "resp": np.sin(time_s), "ecg": "lead off"})
    assert "took no heartbeats: line 2: ecg: got 'lead off'" in read_recording(path).notices[-1]
    with pytest.raises(InputError, match="lead off"):
        read_recording(path, Reading(columns=("ecg=ecg",)))


def test_polars_ecg_has_the_phones_clock_and_the_straps_steps(save):
    time_s = np.arange(30 * 130) / 130
    late_s = np.repeat(np.random.default_rng(3).uniform(0, 0.1, len(time_s)), 73)[: len(time_s)]
    columns = {"Phone timestamp": stamps(time_s + late_s - late_s[0])}
    columns |= {
        "sensor timestamp [ns]": 6 * 10**17 + (time_s * 1e9).astype(int),
        "timestamp [ms]": time_s * 1e3,
    }
    strap = save(columns | {"ecg [uV]": (1000 * ecg_at(time_s)).round()}, "ECG.txt", sep=";")
    belt = save({"time": stamps(10.004 + np.arange(300) / 10), "resp": np.sin(np.arange(300) / 6)})
    found_s, _ = beats_of(read_recording(f"{strap}+{belt}"))
    assert found_s[1:] + 10.004 == pytest.approx(BEATS_S[(BEATS_S > 10.004) & (BEATS_S < 29.7)], abs=0.01)


LISTS = {
    "Elite HRV": ({"1": INTERVALS_MS.astype(int)}, {"header": False}),
    "seconds": ({"1": INTERVALS_MS / 1000}, {"header": False}),
    "Kubios": ({"1": BEATS_S, "2": INTERVALS_MS / 1000}, {"header": False, "sep": "\t"}),
    "Movesense": ({"average": 75, "rrData": INTERVALS_MS}, {}),
    "a bare RR": ({"RR": INTERVALS_MS}, {}),
    "with times": ({"time_s": BEATS_S, "IBI (s)": INTERVALS_MS / 1000}, {}),
    "Zephyr": ({"Time": stamps(BEATS_S, "%d/%m/%Y %H:%M:%S.%f"), "RtoR": INTERVALS_MS}, {}),
    "Polar": ({"Phone timestamp": stamps(np.ceil(BEATS_S)), "RR-interval [ms]": INTERVALS_MS}, {"sep": ";"}),
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_keeps_every_interval_exactly(save, kind):
    columns, options = LISTS[kind]
    drive = read_recording(save(columns, **options))
    assert known(beats_of(drive)[1]) == pytest.approx(INTERVALS_MS, abs=1e-3)
    table = extract("physio", {"since_beat": drive.signals["since_beat"].values})
    last_minute = INTERVALS_MS[abs(BEATS_S - 170) < 29.6]
    assert table["heart_rate_mean"][99] == pytest.approx(60_000 / last_minute.mean(), abs=0.1)
    assert table["heart_rate_sd"][99] == pytest.approx(np.std(60_000 / last_minute), rel=0.02)
    assert table["vagal_ratio"][99] > 0.8  # the swing of 1.3 radians a beat is at 0.26 Hz
    assert np.isnan(table["pulse_amplitude_mean"]).all()


@pytest.mark.parametrize("kind", ["E4", "Polar"])
def test_beats_that_a_list_leaves_out_are_lost_and_move_no_later_one(save, kind):
    kept = np.setdiff1d(np.arange(300), [60, *range(150, 190)])
    if kind == "E4":
        drive = read_recording(save({"1644829925.000000": BEATS_S[kept], " IBI": INTERVALS_MS[kept] / 1000}, "IBI.csv"))
    else:
        columns = {"Phone timestamp": stamps(np.ceil(BEATS_S[kept])), "RR-interval [ms]": INTERVALS_MS[kept]}
        drive = read_recording(save(columns, sep=";"))
    found_s, intervals_ms = beats_of(drive)
    assert known(intervals_ms) == pytest.approx(INTERVALS_MS[kept], abs=1e-3)
    assert found_s[~np.isnan(intervals_ms)] == pytest.approx(BEATS_S[kept], abs=1e-6 if kind == "E4" else 1)


@pytest.mark.parametrize(("unit", "per_s"), [("s", 1), ("ms", 1000)])
def test_times_under_an_unknown_heading_are_not_passed_over(save, unit, per_s):
    kept = np.r_[:100, 200:300]
    path = save({"note": "awake", "beat": kept, "Onset": per_s * BEATS_S[kept], "RR": INTERVALS_MS[kept]})
    with pytest.raises(InputError, match=f'give --column "time=Onset:{unit}"'):
        read_recording(path)
    assert beats_of(read_recording(path, Reading(columns=(f"time=Onset:{unit}",))))[0][-1] == pytest.approx(BEATS_S[-1])
    assert read_recording(path, Reading(columns=("time=",))).duration_s == pytest.approx(160, abs=1)


def test_who_names_an_ecg_beside_a_ppg_is_told_which_gives_the_heart(save):
    time_s = np.arange(2000) / 200
    path = save({"time_s": time_s, "ppg": np.sin(7 * time_s), "ecg": ecg_at(time_s)})
    assert "give --column ppg=" in read_recording(path, Reading(columns=("ecg=ecg",))).notices[-1]
    assert list(read_recording(path, Reading(columns=("ppg=",))).signals) == ["since_beat"]


def test_an_interval_that_is_held_until_the_next_beat_counts_once(save):
    time_s = np.arange(1, 200, 1 / 18)
    last = np.searchsorted(BEATS_S, time_s) - 1
    drive = read_recording(save({"time_s": time_s, "RtoR": INTERVALS_MS[last] * (-1) ** last}))
    assert known(beats_of(drive)[1]) == pytest.approx(INTERVALS_MS[: last[-1] + 1], abs=1e-3)


@pytest.mark.parametrize(("repeats", "stretch"), [(2, 1), (1, 1.024)])
def test_rows_that_repeat_or_outrun_their_times_make_up_no_interval(save, repeats, stretch):
    listed_ms = stretch * INTERVALS_MS
    drive = read_recording(save({"time_s": BEATS_S.repeat(repeats), "rr": listed_ms.repeat(repeats)}))
    intervals_ms = known(beats_of(drive)[1])
    assert len(intervals_ms) > 280 and np.isin(intervals_ms.round(3), listed_ms.round(3)).all()
    assert drive.duration_s == pytest.approx(BEATS_S[-1], abs=1)


def test_real_drivers_and_sleepers_lists_are_known_by_their_numbers_and_no_real_waveform_is(data):
    files = [*data.glob("physio/beats/drivedb*.csv"), *data.glob("physio/sleep_onset/*_beats.csv.gz")]
    assert sum(vary_as_a_heart(np.round(1000 * np.diff(pd.read_csv(each).time_s))) for each in files) == 11
    for path in data.glob("physio/signals/*.csv.gz"):
        for name, column in pd.read_csv(path, nrows=8000).dropna(axis=1).iloc[:, 1:].items():
            assert not any(vary_as_a_heart(column.to_numpy(float)[::step]) for step in (1, 4, 16)), (path, name)


@pytest.mark.parametrize("with_times", [False, True])
def test_numbers_that_may_be_anything_are_a_list_only_if_their_name_or_an_option_says_so(save, with_times):
    steady_ms = np.round(np.random.default_rng(4).normal(700, 5, 200))
    times = {"1": np.cumsum(steady_ms) / 1000 + np.random.default_rng(5).uniform(0, 0.1, 200)} if with_times else {}
    path = save(times | {"2": steady_ms}, "p01.txt", header=False)
    with pytest.raises(InputError, match="needs a header, or --column") as refusal:
        read_recording(path)
    columns = re.findall(r"--column (\S+)", re.search("give (.*?);", str(refusal.value))[1])
    for drive in read_recording(path, Reading(columns=columns)), read_recording(path.rename(path.with_stem("p01_RR"))):
        assert known(beats_of(drive)[1]) == pytest.approx(steady_ms, abs=1e-3)


SECONDS = np.arange(200)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"time_s": SECONDS, "RR": 14 + SECONDS % 3}, {}, "no times between heartbeats"),
        ({"time_s": SECONDS, "HR": 70 + SECONDS % 3}, {}, "has no channel"),
        ({"time_s": SECONDS, "RR (ms)": INTERVALS_MS[:200] + 190}, {}, "readings by the clock"),
        ({"time_s": 1000 * BEATS_S, "rr": INTERVALS_MS}, {}, "check the unit of time"),
        ({"timestamp": 1000 * BEATS_S, "rr": INTERVALS_MS}, {}, "names no unit of time"),
        ({"time_s": SECONDS / 10, "ecg": np.sin(SECONDS)}, {}, "10 samples a second"),
        ({"1": 600 + 100 * np.sin(SECONDS / 8)}, {"header": False}, "needs a header"),
        ({"1": 512 + 200 * ecg_at(np.arange(2500) / 250)}, {"header": False}, "needs a header"),
        ({"1": 0, "2": INTERVALS_MS.astype(int)}, {"header": False}, "add a first line that says RR"),
        ({"reaction_ms": INTERVALS_MS}, {}, "needs a header"),
    ],
)
def test_what_is_no_list_of_beats_is_refused(save, columns, options, message):
    with pytest.raises(InputError, match=message):
        read_recording(save(columns, **options))


@pytest.mark.parametrize("format", ["csv", "edf", "mdf"])
def test_beats_survive_a_span_and_an_export(save, tmp_path, format):
    drive = read_recording(save({"rr_ms": INTERVALS_MS}), Reading(span="20:80"))
    write_folder(drive, tmp_path / "drive", format)
    found_s, _ = beats_of(read_recording(tmp_path / "drive"))
    assert found_s[1:] + 20 == pytest.approx(BEATS_S[(BEATS_S > 20) & (BEATS_S < 79.98)], abs=1e-4)
