"""Lane departures, the activation speed and state channels, on cases worked by hand."""

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.reports import write_reports
from drowsebench.bench.scoring.assessment import Driven, assess
from drowsebench.bench.scoring.gates import GateOptions, Gates, compare
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.run_record import Run, versions
from drowsebench.scenarios import InputError, Scoring

KSS = np.repeat([3, 7, 8], [1800, 300, 1500]).astype(np.int8)  # the onset is at 2100 s
RATE = "warned_before_departure_rate"


def driven(alarms, departures_s=None, slow=None, driver=0):
    outcome = Outcome(
        duration_s=3600,
        alarms=np.reshape(alarms, (-1, 2)).astype(float),
        levels=KSS,
        slow=None if slow is None else np.reshape(slow, (-1, 2)).astype(float),
        departures_s=None if departures_s is None else np.array(departures_s, float),
    )
    return Driven("s", driver, "", outcome)


def judged(*drives, **rules):
    return assess(drives, Run(detector="d", seed=0, scoring=Scoring(**rules), versions=versions()))


@pytest.mark.parametrize(
    ("alarms", "departures_s", "expected"),
    [
        ([2200, 2210], [2300, 3150], (1, 1)),
        ([2200, 2210], [2150, 2300], (1, 0)),
        ([2200, 2210], [2200], (1, 0)),
        ([3000, 3010], [3100], (1, 1)),  # late, but before it
        ([600, 610], [2300], (1, 0)),
        ([2200, 2210], [500, 2000], (0, None)),
        ([2200, 2210], None, (None, None)),
    ],
)
def test_warned_before_the_first_departure_from_the_onset_on(alarms, departures_s, expected):
    found = judged(driven(alarms, departures_s)).summary
    assert (found["episodes_with_departure"], found[RATE]) == expected


def test_a_limit_on_departures_fails_where_they_are_unknown():
    gates = Gates.of(GateOptions(require=[f"{RATE}>=50%"]))
    assert gates.judge(judged(driven([2200, 2210], [2300]))).verdict == "pass"
    assert gates.judge(judged(driven([2200, 2210]))).verdict == "fail"


def test_stored_runs_are_compared_by_departures(tmp_path):
    for name, at_s in (("old", 2200), ("new", 2220)):
        drives = [driven([at_s, 2400], [2210], driver=each) for each in range(4)]
        write_reports(results := judged(*drives), tmp_path / name, drives)
    assert results.intervals[RATE] == pytest.approx((0, 1 - 0.025**0.25))
    assert "| 0% (0/4) |" in (tmp_path / "new/summary.md").read_text()
    assert compare(tmp_path / "old", tmp_path / "new").verdict == "pass"
    worse = compare(tmp_path / "old", tmp_path / "new", [f"{RATE}=10%"])
    assert worse.verdict == "fail"
    assert "no longer came before the lane departure" in worse.comparison.worse_drives[0].how


@pytest.mark.parametrize(
    ("slow", "alarms", "expected"),  # episodes, censored, latency, false alarms, alert seconds
    [
        ([600, 900], [700, 800], (1, 0, None, 0, 1200)),
        ([2000, 2600], [2700, 2710], (1, 0, 100, 0, 1500)),  # the onset waits for the speed
        ([2000, 2600], [2000, 2600], (1, 0, None, 0, 1500)),  # warning whenever slow earns nothing
        ([2200, 3000], [3100, 3110], (1, 0, 200, 0, 1500)),  # the clock stops
        ([2200, 2300, 2400, 2500, 2600, 2700], [], (1, 0, None, 0, 1500)),  # stop and go splits no episode
        ([2200, 3500], [], (0, 1, None, 0, 1500)),
        ([2000, 3600], [], (0, 1, None, 0, 1500)),
    ],
)
def test_time_under_the_activation_speed(slow, alarms, expected):
    results = judged(driven(alarms, slow=slow), activation_speed_kmh=65)
    found = [results.summary[name] for name in ("episodes", "censored", "latency_median_s", "false_alarms")]
    assert (*found, results.drives[0].tally.alert_s) == expected


def test_a_departure_under_the_activation_speed_is_left_out():
    assert judged(driven([2500, 2510], [2250, 2600], slow=[2200, 2300]), activation_speed_kmh=65).summary[RATE] == 1


@pytest.fixture
def quiet(tmp_path):
    code = "class Quiet:\n step_s, channels = 10.0, ('steering', 'indicator')\n def update(self, block): return False"
    (tmp_path / "quiet.py").write_text(code)
    return f"{tmp_path / 'quiet.py'}:Quiet"


def recording(path, **columns):
    time_s = np.arange(6000) / 10
    table = np.column_stack([time_s, *(each(time_s) for each in columns.values())])
    np.savetxt(path, table, fmt="%.3f", delimiter=",", header=",".join(["time_s", *columns]), comments="")
    return path


@pytest.mark.slow
def test_a_recording_gives_its_own_speed_or_is_refused(tmp_path, quiet):
    options = {"scoring": ["activation_speed_kmh=65"], "jobs": 1, "reading": bench.Reading(kss=3)}
    town = recording(
        tmp_path / "town.csv",
        speed_mps=lambda time_s: np.where(time_s < 500, 18, 19),
        steering_deg=np.sin,
        indicator=np.zeros_like,
    )
    assert bench.run(town, quiet, **options).drives[0].tally.alert_s == pytest.approx(100, abs=1)
    with pytest.raises(InputError, match="activation_speed_kmh is 65, but the drive has no speed"):
        bench.run(recording(tmp_path / "wheel.csv", steering_deg=np.sin, indicator=np.zeros_like), quiet, **options)
    (tmp_path / "alarms.csv").write_text("start_s,end_s\n1,2\n")
    with pytest.raises(InputError, match="has no speed"):
        bench.score(3, tmp_path / "alarms.csv", duration_s=600, scoring=options["scoring"])


def test_states_alone_are_no_signal(tmp_path, quiet):
    columns = dict.fromkeys(["steering_deg", "indicator", "assist"], np.zeros_like)
    path = recording(tmp_path / "flat.csv", **columns)
    found = bench.run(path, quiet, jobs=1, reading=bench.Reading(kss=3), out=tmp_path / "out").summary
    assert found["signal_lost_share"] > 0.94
    assert found["alert_hours"] < 0.01
