"""The shipped `eyes`, and eyes added to `fusion`, as a user runs them."""

import numpy as np
import pandas as pd
import pytest

from drowsebench import bench
from drowsebench.pipeline import Signal, extract, load_detector
from drowsebench.pipeline.detector import STATES
from drowsebench.pipeline.stepping import respond
from drowsebench.scenarios import InputError, load_scenario
from drowsebench.synth import simulate

pytestmark = pytest.mark.usefixtures("in_this_process")
PLAIN_SIGNS = ["driver.effect=2"]


@pytest.mark.parametrize("overrides", [[], ["sensors.eyelid.rate_hz=25", "driver.glasses=1"]])
def test_eyes_passes_ncap(overrides):
    results = bench.run("ncap", "eyes", drivers=2, seed=len(overrides), overrides=overrides, jobs=1)
    assert results.verdict == "pass"
    assert [results.summary[f"{state}_detected_rate"] for state in STATES] == [1, 1, 1]


def test_eyes_fails_ncap_on_each_latency_when_made_half_a_second_slow(root):
    results = bench.run("ncap", f"{root}/tests/planted/slow_eyes.py:SlowEyes", drivers=1, jobs=1)
    assert results.verdict == "fail"
    assert {check.metric for check in results.checks if not check.passed} >= {f"{s}_latency_p90_s" for s in STATES}
    assert results.summary["microsleep_latency_median_s"] >= 0.5


def test_over_wires_it_says_what_it_says_directly_of_the_same_rounded_samples():
    (direct,), (wired,) = (
        bench.run("ncap-town", "eyes", drivers=1, jobs=1, **way).drives for way in ({"quantise": True}, {"via": "hil"})
    )
    assert direct.namings and direct.alarms
    assert (wired.namings, wired.alarms) == (direct.namings, direct.alarms)


def test_the_threshold_moves_the_alarm_and_no_state():
    signals = simulate(load_scenario("sudden-onset", PLAIN_SIGNS), channels=["eyelid", "eye_quality"]).signals
    usual, deaf = (respond(load_detector("eyes", {"threshold": each})(), signals) for each in (0, 0.99))
    assert usual.alarm.any() and not deaf.alarm.any()
    assert usual.depth.any() and np.array_equal(usual.depth, deaf.depth)


def test_the_firmware_refuses_eyes(tmp_path):
    with pytest.raises(InputError, match=r"eyes.*the firmware has"):
        bench.export_firmware("eyes", tmp_path / "model.h")


@pytest.mark.parametrize("heart", ["ppg", "since_beat"])
def test_the_features_of_fusion_eyes_are_those_of_both(heart):
    drive = simulate(load_scenario("ncap-highway"), channels=[heart, "steering", "eyelid", "eye_quality"])
    signals = {name: signal.values for name, signal in drive.signals.items()}
    both = extract("fusion-eyes", signals)
    assert np.isfinite([both[name][-1] for name in ("heart_rate_short_change", "perclos_1min_change")]).all()
    for part in (extract("eyes", signals), extract("fusion-2", signals)):
        assert all(np.array_equal(both[name], part[name], equal_nan=True) for name in part.names)


@pytest.mark.slow
def test_fusion_with_eyes_goes_by_the_wheel_while_the_camera_is_lost(write):
    pytest.importorskip("torch")
    scenario = load_scenario("sudden-onset", PLAIN_SIGNS)
    drives = [simulate(scenario, driver, channels=["steering", "eyelid", "eye_quality"]) for driver in range(4)]
    for number, drive in enumerate(drives[:3]):
        table = pd.DataFrame({name: signal.values[::2] for name, signal in drive.signals.items()})
        table["time_s"], table["kss"] = table.index / 30, drive.kss.values[table.index // 30]
        table.round(3).to_csv(f"p{number}.csv", index=False)
    model = bench.train("fusion-eyes", ["p0.csv", "p1.csv", "p2.csv"], "mine.json", jobs=1)
    assert [member.channels for member in model.members] == [("eyelid", "steering"), ("eyelid",), ("steering",)]

    signals, make = drives[3].signals, load_detector("mine.json")
    blind = signals | {"eye_quality": Signal(np.zeros(len(signals["eyelid"].values)), 60)}
    seeing, lost, absent = (respond(make(), each) for each in (signals, blind, {"steering": signals["steering"]}))
    assert seeing.depth.any() and lost.depth is None
    assert np.isfinite(lost.score[-600:]).all()
    assert np.array_equal(lost.score, absent.score, equal_nan=True)
    assert not np.allclose(lost.score, seeing.score, equal_nan=True)
