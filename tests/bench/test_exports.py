import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyedflib
import pytest

from drowsebench.bench import read_recording, windows
from drowsebench.bench.drives.recordings import Reading, find_recordings
from drowsebench.bench.drives.recordings.folders import claim_folder, write_folder
from drowsebench.pipeline import Signal, extract
from drowsebench.pipeline.stepping import respond
from drowsebench.scenarios import InputError, load_scenario
from drowsebench.synth import simulate

SCENARIO = """
    duration = "8min"
    sleepiness.kss = [[0, 3], ["5min", 5], ["6min", 9]]
    events = [{ at = "90s", kind = "talking", duration = "12s" }]
    faults = [{ at = "2min", kind = "unplug", channel = "steering", duration = "20s" }]
"""
DETECTOR = """
    import numpy as np
    from drowsebench.pipeline import Decision

    class Busy:
        channels = ("steering", "eda")
        window_s = 10.0

        def update(self, block):
            score = float(np.nan_to_num(block["steering"].std() + block["eda"].std()))
            return Decision(alarm=score > 1 or score == 0, score=score)
"""


@pytest.fixture
def drive(write):
    return simulate(load_scenario(write("short.toml", SCENARIO)))


@pytest.fixture
def gappy(drive):
    values = drive.signals["ppg"].values.copy()
    values[1001:1300] = np.nan
    stalk = np.resize(np.repeat([0, 1, np.nan, -1], 100), 480 * 60)
    signals = drive.signals | {"ppg": Signal(values, 64), "indicator": Signal(stalk, 60)}
    truth = replace(drive.truth, departures_s=np.array([50.25, 150.5, 400]))
    return replace(drive, signals=signals, truth=truth, origin=replace(drive.origin, world="faint"))


@pytest.mark.usefixtures("in_this_process")
def test_a_run_on_the_exported_test_drives_equals_the_run_on_the_scenario(cli, write):
    write("short.toml", SCENARIO), write("busy.py", DETECTOR)
    common = ("--detector", "busy.py:Busy", "--scoring", "in_time=60s", "--jobs", 1)
    assert cli("generate", "short.toml", "--split", "test", "--drivers", 2, "--out", "d", "--jobs", 1).returncode == 0
    direct, replayed = cli("run", "short.toml", "--drivers", 2, *common).results, cli("run", "d", *common).results
    assert direct["summary"]["episodes"] == 2 and all(each["alarms"] for each in direct["drives"])
    assert (replayed["drives"], replayed["summary"]) == (direct["drives"], direct["summary"])


def test_csv_as_pandas_reads_it(gappy):
    write_folder(gappy, Path("d"))
    body, vehicle, kss = (pd.read_csv(f"d/{name}.csv") for name in ("body", "vehicle", "kss"))
    np.testing.assert_allclose(body["ppg"], gappy.signals["ppg"].values, atol=1e-12)
    np.testing.assert_allclose(vehicle["steering_deg"], gappy.signals["steering"].values, atol=1e-12)
    np.testing.assert_allclose(kss["kss"], gappy.kss.values)
    events = json.loads(Path("d/drive.json").read_text())["events"]
    assert ("talking", 90, 102) in [(each["kind"], each["start_s"], each["end_s"]) for each in events]


def test_the_released_files_keep_their_columns_and_the_rest_have_their_own(drive):
    write_folder(drive, Path("d"))
    assert {path.name: path.read_text().partition("\n")[0] for path in Path("d").glob("*.csv")} == {
        "body.csv": "time_s,eda_us,resp,ppg",
        "vehicle.csv": "time_s,steering_deg,lane_offset_m,speed_mps",
        "kss.csv": "time_s,kss",
        "adas.csv": "time_s,lane_quality,yaw_rate_deg_s,indicator,assist",
        "camera.csv": "time_s,eyelid,eye_quality",
        "route.csv": "time_s,distance_m,speed_mps,across_m,curvature_per_m,lane_width_m,lanes",
    }
    np.testing.assert_allclose(pd.read_csv("d/route.csv")["across_m"], drive.truth.route.across_m, atol=1e-12)


def test_edf_as_edflib_reads_it(drive):
    write_folder(drive, Path("d"), "edf")
    with pyedflib.EdfReader("d/drive.edf") as file:
        labels = [
            "eda",
            "resp",
            "ppg",
            "steering",
            "lane_offset",
            "speed",
            "kss",
            "lane_quality",
            "yaw_rate",
            "indicator",
            "assist",
            "eyelid",
            "eye_quality",
        ]
        assert file.getSignalLabels() == labels and file.getPhysicalDimension(0) == "uS"
        for index, signal in enumerate(map((drive.signals | {"kss": drive.kss}).get, labels)):
            assert file.getSampleFrequency(index) == signal.rate_hz
            np.testing.assert_allclose(file.readSignal(index), signal.values, atol=np.ptp(signal.values) / 20_000)
        starts_s, lengths_s, texts = file.readAnnotations()
    assert (starts_s[texts == "talking"].tolist(), lengths_s[texts == "talking"].tolist()) == ([90], [12])
    np.testing.assert_allclose(starts_s[texts == "beat"], drive.truth.beats_s, atol=1e-5)


def test_mdf_as_mdfreader_reads_it(drive):
    mdfreader = pytest.importorskip("mdfreader", reason="it has no wheel for Python 3.14")
    write_folder(drive, Path("d"), "mdf")
    file = mdfreader.Mdf("d/drive.mf4")

    def times_s(name):
        return file.get_channel_data(file.get_channel_master(name))

    for name, signal in (drive.signals | {"kss": drive.kss}).items():
        np.testing.assert_array_equal(file.get_channel_data(name), signal.values)
        np.testing.assert_array_equal(times_s(name), signal.time_s)
    assert file.get_channel_unit("steering") == "deg"
    np.testing.assert_array_equal(times_s("beat"), drive.truth.beats_s)
    events = zip(
        file.get_channel_data("event"), times_s("event"), file.get_channel_data("event_duration_s"), strict=True
    )
    assert ("talking", 90, 12) in [(kind.rstrip("\0"), *rest) for kind, *rest in events]


@pytest.mark.parametrize(("format", "file"), [("csv", "body.csv"), ("edf", "drive.edf"), ("mdf", "drive.mf4")])
def test_each_format_comes_back_with_its_gaps_unless_it_is_cut_short(gappy, format, file):
    write_folder(gappy, Path("d"), format)
    back, alone = read_recording("d"), read_recording(f"d/{file}")
    for read, name in [(alone, "ppg"), *((back, name) for name in gappy.signals)]:
        np.testing.assert_allclose(read.signals[name].values, gappy.signals[name].values, 0, 1e-2 * (format == "edf"))
    np.testing.assert_array_equal(np.floor(back.kss.values + 0.5), np.floor(gappy.kss.values + 0.5))
    assert (back.truth.events, back.faults, back.origin) == (gappy.truth.events, gappy.faults, gappy.origin)
    for name in ("indicator", "assist"):
        np.testing.assert_array_equal(back.signals[name].values, gappy.signals[name].values)
    np.testing.assert_equal(vars(back.truth.route), vars(gappy.truth.route))
    assert back.truth.departures_s.tolist() == gappy.truth.departures_s.tolist()
    content = Path("d", file).read_bytes()
    Path("d", file).write_bytes(content[: content.rindex(b"\n" if format == "csv" else b"\0", 0, len(content) // 2)])
    with pytest.raises(InputError, match="cut short"):
        read_recording("d")


def test_a_span_of_a_generated_drive_takes_its_truth_along(gappy):
    write_folder(drive := gappy, Path("d"), "mdf")
    part = read_recording("d", Reading(span="100:5min"))
    assert ("talking", 0, 2) in [(each.kind, each.start_s, each.end_s) for each in part.truth.events]
    assert part.faults[0].span_s == (20, 40) and part.kss.values[0] == drive.kss.values[100]
    assert part.truth.departures_s.tolist() == [50.5]
    np.testing.assert_array_equal(part.truth.route.across_m, drive.truth.route.across_m[400:1200])


def test_a_route_is_never_lost_or_edited_in_silence(drive):
    write_folder(drive, Path("d"), "mdf")
    claim_folder(Path("d"))
    lines = Path("d/route.csv").read_text().splitlines()
    Path("d/route.csv").write_text("\n".join(lines[:401]))
    with pytest.raises(InputError, match="holds 100 s of a drive of 480 s"):
        read_recording("d")
    with pytest.raises(InputError, match="was edited"):
        claim_folder(Path("d"))
    Path("d/route.csv").unlink()
    with pytest.raises(InputError, match=r"route\.csv: No such file"):
        read_recording("d")


@pytest.mark.parametrize("format", ["csv", "edf", "mdf"])
def test_a_released_folder_is_still_known_as_untouched(root, format):
    folder = root / f"tests/released/drives/{format}-000"
    claim_folder(folder)
    truth = read_recording(folder).truth
    assert truth.route is None and truth.departures_s is None


def test_only_an_untouched_export_passes_for_its_scenario(drive):
    def digest(**options):
        return find_recordings(Path("d"), Reading(**options))[0].digest

    write_folder(drive, Path("d"))
    assert digest() == drive.origin.scenario_hash != digest(span="60:")
    Path("d/kss.csv").write_text(Path("d/kss.csv").read_text().replace(",9.0", ",3.0"))
    assert digest() != drive.origin.scenario_hash
    write_folder(simulate(load_scenario("short.toml"), seed=1), Path("d"), "mdf")
    assert digest() != drive.origin.scenario_hash


def test_a_folder_of_the_user_is_never_replaced(cli, write):
    write("short.toml", SCENARIO), write("d/short-000/notes.txt", "mine")
    done = cli("generate", "short.toml", "--out", "d")
    assert done.returncode == 2 and "notes.txt" in done.stderr and Path("d/short-000/notes.txt").exists()


def test_windows_are_the_blocks_of_a_detector(drive):
    class Keeper:
        channels, window_s, step_s = ("steering", "ppg"), 5.0, 2.0

        def update(self, block):
            blocks.append(block)

    blocks, found = [], windows(replace(drive, faults=()), 5, 2)
    respond(Keeper(), drive.signals)
    assert found.time_s.tolist() == [block.time_s for block in blocks] and found.kss[found.time_s == 330] == 7
    for name in Keeper.channels:
        np.testing.assert_array_equal(found[name], [block[name] for block in blocks])
    unplugged = np.isnan(windows(drive, 5, 2)["steering"]).any(axis=1)
    assert found.time_s[unplugged].tolist() == list(range(122, 145, 2))


@pytest.mark.usefixtures("in_this_process")
def test_features_meet_the_faults_of_the_drive(cli, drive):
    assert cli("features", "short.toml", "--set", "steering", "--split", "test", "--out", "f.csv").returncode == 0
    table, clean = pd.read_csv("f.csv"), extract("steering", {"steering": drive.signals["steering"].values})
    assert table["angle_sd"][table["time_s"].between(122, 140)].isna().all()
    before = clean.time_s <= 120
    np.testing.assert_allclose(table[list(clean.names)][before], clean.values[before], atol=1e-9)


@pytest.mark.usefixtures("in_this_process")
def test_real_recordings_from_the_command_line(cli, write, data):
    exported = data / "steering" / "as_exported" / "train_round2_part3.txt"
    mapped = ("--column", "steering=angle:rad", "--column", "time=timestamp:ns")
    log = write("log.csv", "Time (min);KSS\n0;3\n1;7,5\n")
    done = cli("features", exported, *mapped, "--kss", log, "--span", ":1min", "--set", "steering", "--out", "f.csv")
    assert "passed over the columns index" in done.stderr
    assert pd.read_csv("f.csv").set_index("time_s")["kss"][30] == 5.25
    done = cli("features", data / "steering" / "human", "--set", "physio", "--out", "g.csv", "--jobs", 1)
    assert done.returncode == 2 and "it has steering" in done.stderr and not Path("g.csv").exists()


@pytest.mark.parametrize(
    ("folder", "feature_set", "count", "feature", "usual"),
    [
        ("physio/signals", "physio", 55, "heart_rate_mean", (50, 130)),
        ("steering/human", "steering", 6, "angle_sd", (0.1, 20)),
    ],
)
@pytest.mark.usefixtures("in_this_process")
def test_features_of_the_real_recordings_as_they_are(cli, data, folder, feature_set, count, feature, usual):
    assert cli("features", data / folder, "--set", feature_set, "--out", "f.csv", "--jobs", 1).returncode == 0
    medians = pd.read_csv("f.csv").groupby("scenario")[feature].median()
    assert len(medians) == count and medians.count() >= count - 4  # three have no PPG, and one wrist's is lost
    assert medians.filter(regex="bidmc|physiokit|udacity").notna().all()
    assert medians.dropna().between(*usual).all()


@pytest.mark.usefixtures("in_this_process")
def test_a_recording_replays_through_the_emulators_with_faults(cli, write, data):
    write("blind.py", "import numpy\nclass Blind:\n    channels = ('steering',)\n    def update(self, block):\n"
          "        return numpy.isnan(block['steering']).all()\n")  # fmt: skip
    write("faults.toml", 'faults = [{ at = "20s", kind = "unplug", duration = "10s" }]')
    recording = data / "steering" / "human" / "udacity_hmb4.csv.gz"
    for via in ("direct", "hil"):
        done = cli("run", recording, "--detector", "blind.py:Blind", "--faults", "faults.toml", "--via", via)
        np.testing.assert_allclose(done.results["drives"][0]["alarms"], [[21, 31]], atol=1.1, err_msg=via)
