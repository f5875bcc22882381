"""Signals that are upside down, or in the inverse of their unit."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from drowsebench.bench.drives.recordings import Reading, find_recordings, read_recording
from drowsebench.bench.drives.recordings.orientation import is_upside_down
from drowsebench.pipeline import Signal
from drowsebench.scenarios import InputError, load_scenario
from drowsebench.synth import simulate


@pytest.fixture(scope="module")
def signals():
    return simulate(load_scenario("ring-alert", ["duration=3min"])).signals


@pytest.fixture
def table(tmp_path):
    def table(rate_hz, **columns):
        frame = pd.DataFrame(columns)
        frame.set_index(frame.index / rate_hz).to_csv(tmp_path / "drive.csv", index_label="time_s")
        return tmp_path / "drive.csv"

    return table


def advised_columns(path, *columns):
    with pytest.raises(InputError) as refusal:
        read_recording(path, Reading(columns))
    return [shlex.split(each)[0] for each in re.findall(r'--column ("[^"]+")', str(refusal.value))]


def values(path, channel, *columns):
    return read_recording(path, Reading(columns)).signals[channel].values


@pytest.mark.parametrize("heading", ["ppg", "Pleth (mV)"])
def test_a_pulse_that_is_upside_down_is_refused_and_either_advice_settles_it(table, signals, heading):
    ppg = signals["ppg"].values
    path = table(64, **{heading: -ppg})
    turn_over, keep = advised_columns(path)
    np.testing.assert_allclose(values(path, "ppg", turn_over), ppg)
    np.testing.assert_allclose(values(path, "ppg", keep), -ppg)
    np.testing.assert_allclose(values(path, "ppg", f"ppg={heading}:1"), -ppg)


def test_scaling_a_pulse_does_not_say_which_way_up_it_is(table, signals):
    path = table(64, ppg=-signals["ppg"].values)
    assert advised_columns(path, "ppg=ppg:scaled") == ["ppg=ppg:-scaled", "ppg=ppg:+scaled"]


def test_what_has_no_shape_is_not_upside_down():
    time_s, rng = np.arange(64 * 120) / 64, np.random.default_rng(0)
    for samples in (np.sin(7 * time_s), rng.standard_normal(len(time_s)), 0 * time_s, np.nan * time_s, time_s[:99]):
        assert not is_upside_down(Signal(samples, 64))


def test_every_real_finger_pulse_is_caught_when_turned_over_and_no_real_pulse_is_refused(data):
    frames = {path.name: pd.read_csv(path) for path in (data / "physio" / "signals").iterdir()}
    pulses = {name: frame["ppg"].to_numpy() for name, frame in frames.items() if "ppg" in frame}
    fingers = [ppg for name, ppg in pulses.items() if not name.startswith("stresspredict")]
    assert sum(is_upside_down(Signal(ppg, 64)) for ppg in pulses.values()) == 0 < len(pulses) == 52
    assert sum(is_upside_down(Signal(-ppg, 64)) for ppg in fingers) == len(fingers) == 36


def test_a_wheel_that_turns_against_the_yaw_rate_is_refused_and_each_advice_settles_it(table, signals):
    wheel, yaw = signals["steering"].values, signals["yaw_rate"].values
    path = table(60, axis=-wheel / 450, yaw_rate_deg_s=yaw)
    turn_wheel, turn_yaw, keep = advised_columns(path, "steering=axis:450deg")
    np.testing.assert_allclose(values(path, "steering", turn_wheel), wheel, atol=1e-9)
    np.testing.assert_allclose(values(path, "yaw_rate", turn_yaw, "steering=axis:450deg"), -yaw, atol=1e-9)
    np.testing.assert_allclose(values(path, "steering", keep), -wheel, atol=1e-9)


def test_turning_over_only_one_of_two_that_agree_is_refused(table, signals):
    yaw = signals["yaw_rate"].values
    path = table(60, wheel=-signals["steering"].values, yaw_rate=-yaw)
    turn_yaw, _ = advised_columns(path, "steering=wheel:-deg")
    np.testing.assert_allclose(values(path, "yaw_rate", "steering=wheel:-deg", turn_yaw), yaw, atol=1e-9)


def test_a_bare_eda_whose_level_is_likelier_a_resistance_is_refused(table):
    level = 80 + np.sin(np.arange(240) / 20)
    path = table(4, EDA=level)
    with pytest.raises(InputError, match="likelier in kΩ"):
        read_recording(path)
    assert values(path, "eda", "eda=EDA:kohm")[0] == pytest.approx(12.5)
    assert values(path, "eda", "eda=EDA:uS")[0] == pytest.approx(80)
    assert values(table(4, eda_us=level), "eda")[0] == pytest.approx(80)
    assert values(table(4, EDA=level / 4), "eda")[0] == pytest.approx(20)


def test_the_wrong_way_up_refuses_only_those_who_read_the_signal(table, signals):
    wheel, yaw = signals["steering"].values, signals["yaw_rate"].values
    columns = {"steering": -wheel, "yaw_rate": yaw, "ppg": -signals["ppg"].values[: len(wheel)], "eda": 5 + 0 * yaw}
    (recording,) = find_recordings(table(60, **columns))
    assert "left out ppg" in " ".join(recording.load(["eda"]).notices)
    for channel in ("ppg", "steering", "yaw_rate"):
        with pytest.raises(InputError, match="over"):
            recording.load([channel])
