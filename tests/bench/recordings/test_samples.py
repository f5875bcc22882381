"""Real exports, against their own formats' readers or the plain numbers in them."""

import shutil

import bioread
import numpy as np
import pandas as pd
import pyedflib
import pytest
import wfdb
from scipy.ndimage import uniform_filter1d

from drowsebench.bench.drives.recordings import Reading, find_recordings, read_recording
from drowsebench.bench.drives.recordings.formats import read_part
from drowsebench.scenarios import InputError


@pytest.fixture
def samples(data):
    return data / "physio" / "importer_samples"


def assert_reads(path, channel, expected, rate_hz, /, *columns, time_s=None, **options):
    """The samples exactly as stored, and after resampling still the same signal."""
    reading = Reading(columns, **options)
    np.testing.assert_allclose(read_part(path, reading).traces[channel].values, expected, rtol=1e-9)
    signal = read_recording(path, reading).signals[channel]
    assert signal.duration_s == pytest.approx(len(expected) / rate_hz, abs=2)
    expected = uniform_filter1d(np.asarray(expected, float), int(rate_hz / 64) | 1)  # or noise would fold down
    theirs = np.interp(signal.time_s, np.arange(len(expected)) / rate_hz if time_s is None else time_s, expected)
    eighths = (signal.values - theirs)[: len(theirs) // 8 * 8].reshape(-1, 8).mean(axis=1)  # noise is filtered out
    assert np.nanmedian(np.abs(eighths)) < 0.05 * np.nanstd(theirs[:-64])


def test_empatica(samples):
    folder = samples / "empatica_e4_S05"
    assert_reads(folder, "ppg", np.loadtxt(folder / "BVP.csv")[2:], 64)
    assert_reads(folder, "eda", np.loadtxt(folder / "EDA.csv")[2:], 4)


def test_wfdb(samples):
    record = wfdb.rdrecord(str(samples / "wfdb" / "v102s"))
    assert_reads(samples / "wfdb" / "v102s.hea", "ppg", record.p_signal[:, 2], 250)
    frames = np.fromfile(samples / "wfdb" / "drive17b.dat", "<i2").reshape(-1, 41)  # as its header lays them out
    assert_reads(samples / "wfdb" / "drive17b.dat", "resp", frames[:, 39:].ravel() / 100, 31)
    assert_reads(samples / "wfdb" / "drive17b.hea", "eda", frames[:, 35:37].ravel() / 1000, 31, "eda=hand GSR:uS")


def test_biopac(samples):
    path = samples / "biopac_acq" / "physio-3.8.1-c.acq"
    channels = bioread.read(str(path)).named_channels
    assert_reads(path, "resp", channels["RESP - RSP100C"].data, 3.90625)
    assert_reads(path, "eda", channels["EDA - GSR100C"].data, 2000, "eda=EDA - GSR100C")
    assert "mostly negative" in read_recording(samples / "biopac_acq" / "r42_test.acq").notices[-1]


@pytest.mark.parametrize(
    ("name", "channel", "per_count", "rate_hz"),
    [
        ("bvp_sample", "ppg", 1, 1000),
        ("eda_hot_surface", "eda", 3.3 / 0.132 / 1024, 1000),
        ("eda_slow_signal", "eda", 3 / 0.12 / 65536, 100),
        ("signal_sample_single_hub_RESPIRATION_2018_7_5", "resp", 1, 1000),
    ],
)
def test_opensignals(samples, name, channel, per_count, rate_hz):
    path = samples / "opensignals" / f"{name}.txt"
    assert_reads(path, channel, np.loadtxt(path)[:, -1] * per_count, rate_hz)


def test_shimmer(samples):
    (path,) = (samples / "shimmer").iterdir()
    time_ms, eda_us, ppg = np.loadtxt(path, skiprows=3).T
    assert_reads(path, "eda", eda_us, 256, time_s=(time_ms - time_ms[0]) / 1000)
    np.testing.assert_array_equal(read_part(path, Reading()).traces["ppg"].values, ppg)


def test_physiokit_has_no_times_and_no_microsiemens(samples):
    (path,) = (samples / "physiokit").iterdir()
    assert_reads(path, "ppg", pd.read_csv(path)["PPG Ear"], 256, "ppg=PPG Ear", "eda=", rate_hz=256)
    with pytest.raises(InputError, match=r"EDA: reaches .* raw counts"):
        read_recording(path, Reading(rate_hz=256))


def test_edf_with_only_an_ecg(samples):
    path = samples / "edf" / "supine_1min.edf"
    assert list(read_recording(path).signals) == ["since_beat"]
    with pyedflib.EdfReader(str(path)) as file:
        np.testing.assert_allclose(read_part(path, Reading(("ppg=ECG",))).traces["ppg"].values, file.readSignal(0))


@pytest.mark.parametrize(
    ("exported", "reading", "converted"),
    [
        ("train_round2_part3.txt", Reading(("steering=angle:rad", "time=timestamp:ns")), "udacity_hmb4"),
        ("train_round2_part3.txt", Reading(("steering=angle:rad", "time=index")), "udacity_hmb4"),
        ("realwheeldata", Reading(("steering=1:deg",), 60), "undaq_simulator"),
    ],
)
def test_steering_as_exported_equals_its_converted_twin(data, exported, reading, converted):
    ours = read_recording(data / "steering" / "as_exported" / exported, reading).signals
    theirs = read_recording(data / "steering" / "human" / f"{converted}.csv.gz").signals
    for name, signal in theirs.items():
        np.testing.assert_allclose(ours[name].values, signal.values, atol=0.005)


def test_simulator_logs(data):
    folder, reading = data / "steering" / "as_exported", Reading(("steering=Steer:rad", "time=SimTime:s"))
    drive = read_recording(folder / "Experimenter_S1_Tutorial_11002233.dat", reading)
    assert drive.signals["steering"].values[60] == pytest.approx(np.degrees(0.003104))
    assert "too few" in drive.notices[-1]
    with pytest.raises(InputError, match="has nothing called 'Steer'"):
        read_recording(folder / "clvspectest_Sub_8_Drive_3.dat.gz", reading)


def test_every_converted_recording_opens_without_a_gap_of_our_making(data):
    found = [*find_recordings(data / "physio" / "signals"), *find_recordings(data / "steering" / "human")]
    assert len(found) > 50
    for recording in found:
        assert all(np.isnan(signal.values).mean() < 0.001 for signal in recording.load().signals.values()), recording


@pytest.mark.parametrize("share", [0, 0.6])
@pytest.mark.parametrize(
    ("damaged", "opened"),
    [
        ("physio/importer_samples/edf/supine_1min.edf", None),
        ("physio/importer_samples/wfdb/v102s.dat", "v102s.hea"),
        ("physio/importer_samples/biopac_acq/r42_test.acq", None),
        ("physio/importer_samples/biopac_acq/physio-3.8.1-c.acq", None),
        ("physio/importer_samples/empatica_e4_S05/EDA.csv", "."),
        ("physio/importer_samples/opensignals/eda_hot_surface.txt", None),
        ("steering/human/udacity_hmb1.csv.gz", None),
    ],
)
def test_a_truncated_or_empty_file_is_refused(data, tmp_path, damaged, opened, share):
    folder = shutil.copytree((data / damaged).parent, tmp_path / "copy", copy_function=shutil.copyfile)
    content = (file := folder / (data / damaged).name).read_bytes()
    file.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="cut short" if share else "empty"):
        read_recording(folder / opened if opened else file)
