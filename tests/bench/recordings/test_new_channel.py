"""A channel that is added to the table is exported and read in every format, or refused by name."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from drowsebench.bench import Reading, read_recording
from drowsebench.bench.drives.recordings.folders import write_folder
from drowsebench.pipeline.signals import CHANNELS, Channel, Signal
from drowsebench.scenarios import InputError
from drowsebench.synth import Drive

pytestmark = pytest.mark.usefixtures("write")

TORQUE = Channel(name="torque", rate_hz=60, unit="N m", column="torque_nm", group="vehicle", aliases=("moment",))
GEAR = Channel(name="gear", rate_hz=60, unit="", column="gear", group="vehicle", is_state=True)
NOD = Channel(name="nod", rate_hz=25, unit="deg", column="nod_deg", group="head")
BELT = Channel(name="belt", rate_hz=10, unit="", column="belt", group="cabin", is_state=True)


@pytest.fixture
def drive_with(monkeypatch):
    """Adds a channel to the table, and returns 20 s of it, with a gap, beside steering and EDA."""

    def drive_with(channel):
        monkeypatch.setitem(CHANNELS, channel.name, channel)
        values = 2 * np.sin(np.arange(20 * channel.rate_hz) / channel.rate_hz) + 1
        values[2 * channel.rate_hz : 3 * channel.rate_hz] = np.nan
        signals = {"eda": Signal(np.linspace(5, 6, 20 * 64), 64), "steering": Signal(np.linspace(0, 20, 20 * 60), 60)}
        signals[channel.name] = Signal(values.round() if channel.is_state else values, channel.rate_hz)
        return Drive("drive", signals)

    return drive_with


@pytest.mark.parametrize("channel", [TORQUE, GEAR, NOD, BELT], ids=lambda channel: channel.name)
@pytest.mark.parametrize("format", ["csv", "edf", "mdf"])
def test_it_comes_back_from_the_folder_and_from_its_file(drive_with, channel, format):
    drive = drive_with(channel)
    write_folder(drive, Path("d"), format)
    file = {"csv": f"{channel.group}.csv", "edf": "drive.edf", "mdf": "drive.mf4"}[format]
    assert list(read_recording("d").signals) == list(drive.signals)
    for path in ("d", f"d/{file}"):
        back = read_recording(path).signals[channel.name]
        assert back.rate_hz == channel.rate_hz
        tolerance = 1e-4 if format == "edf" and not channel.is_state else 0
        np.testing.assert_allclose(back.values, drive.signals[channel.name].values, rtol=0, atol=tolerance)


@pytest.mark.parametrize("rate_hz", [2, 500])
def test_a_state_holds_at_any_rate(drive_with, rate_hz):
    drive_with(GEAR)
    time_s = np.arange(10 * rate_hz) / rate_hz
    pd.DataFrame({"time_s": time_s, "gear": np.where(time_s < 4.5, 2, 5)}).to_csv("log.csv", index=False)
    assert read_recording("log.csv").signals["gear"].values.tolist() == [2] * 270 + [5] * 330


def test_it_is_found_by_its_aliases_and_converted_by_its_unit(drive_with, write):
    drive_with(TORQUE), drive_with(NOD)
    path = write("log.csv", "time_s,Moment (N m),nod_rad,x\n0,3,0.5,4\n1,3,0.5,4\n")
    signals = read_recording(path).signals
    assert (signals["torque"].values[0], signals["nod"].values[0]) == (3, pytest.approx(np.degrees(0.5)))
    with pytest.raises(InputError, match="got the unit 'lbf'; allowed: N m"):
        read_recording(path, Reading(columns=("torque=x:lbf",)))


@pytest.mark.parametrize(
    ("channel", "format", "message"),
    [
        (replace(TORQUE, name="steering_column_torque"), "edf", "cannot hold steering_column_torque"),
        (replace(TORQUE, unit="N·m"), "edf", "cannot hold torque"),
        (replace(TORQUE, rate_hz=100), "csv", "one rate for all channels of the group vehicle"),
    ],
)
def test_what_cannot_be_written_is_refused(drive_with, channel, format, message):
    with pytest.raises(InputError, match=message):
        write_folder(drive_with(channel), Path("d"), format)
    assert not Path("d").exists()


def test_a_channel_is_never_dropped_in_silence(drive_with, monkeypatch):
    drive = drive_with(TORQUE)
    write_folder(drive, Path("d"))
    pd.read_csv("d/vehicle.csv").drop(columns="torque_nm").to_csv("d/vehicle.csv", index=False)
    with pytest.raises(InputError, match="has lost its channel torque"):
        read_recording("d")
    monkeypatch.delitem(CHANNELS, "torque")
    with pytest.raises(InputError, match="holds the channel torque, which this version does not know"):
        read_recording("d")
    with pytest.raises(InputError, match="cannot export the signal 'torque'"):
        write_folder(drive, Path("e"))
