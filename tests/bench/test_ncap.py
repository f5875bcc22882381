"""The suite ncap, with a plain timer of the eyelid and copies of it that each have one flaw."""

from pathlib import Path

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.scenarios import load_suite
from drowsebench.synth import simulate

TIMER = """
    from drowsebench.pipeline import Decision

    class Timer:
        channels = ("eyelid", "eye_quality")
        step_s = window_s = 0.1

        def __init__(self, late_s=0.0, shut=0.2, quality=0.3):
            self.late_s, self.shut, self.quality, self.shut_s = late_s, shut, quality, 0.0

        def update(self, block):
            is_shut = block["eyelid"].max() < self.shut and block["eye_quality"].min() >= self.quality
            self.shut_s = self.shut_s + self.step_s if is_shut else 0.0
            limits_s = {"unresponsive": 6, "sleep": 3, "microsleep": 1}
            reached = [state for state, limit_s in limits_s.items() if self.shut_s > limit_s + self.late_s - 0.05]
            return Decision(False, state=reached[0] if reached else None)
    """


@pytest.fixture
def timer(write):
    return f"{write('timer.py', TIMER)}:Timer"


@pytest.mark.parametrize(
    ("params", "failed"),
    [
        ({}, None),
        ({"late_s": 0.5}, "sleep_latency_p90_s"),
        ({"late_s": -0.5}, "unresponsive_false_per_hour"),
        pytest.param(
            {"shut": 0.5}, "sleep_false_per_hour", marks=pytest.mark.slow
        ),  # takes a glance down for a closure
        pytest.param({"quality": 0}, "unresponsive_false_per_hour", marks=pytest.mark.slow),  # and a lost face
    ],
)
def test_each_flaw_fails_it(timer, params, failed):
    results = bench.run("ncap", detector=timer, params=params, drivers=1, jobs=1)
    failures = [check.metric for check in results.checks if not check.passed]
    assert failed in failures if failed else results.verdict == "pass"


PART_TIME = """
    from drowsebench.pipeline import Decision
    from timer import Timer

    class PartTime(Timer):
        channels = (*Timer.channels, "speed")

        def __init__(self, least_kmh=0.0, blind_s=0.0):
            super().__init__()
            self.least_kmh, self.blind_s, self.sees_from_s = least_kmh, blind_s, 0.0

        def update(self, block):
            if block["eye_quality"].min() < self.quality:
                self.sees_from_s = block.time_s + self.blind_s
            if block.time_s < self.sees_from_s:
                return Decision(False)
            decision = super().update(block)
            return decision if block["speed"].mean() * 3.6 >= self.least_kmh else Decision(False)
    """


@pytest.mark.parametrize(
    ("scenario", "params", "verdict"),
    [
        ("ncap-jam", {"least_kmh": 19}, "pass"),
        ("ncap-jam", {"least_kmh": 30}, "fail"),
        ("ncap-lost-camera", {"blind_s": 1}, "pass"),
        ("ncap-lost-camera", {"blind_s": 6}, "fail"),
    ],
)
def test_it_must_work_at_low_speed_and_soon_after_a_lost_face(timer, write, scenario, params, verdict):
    detector = f"{write('part_time.py', PART_TIME)}:PartTime"
    assert bench.run("ncap", detector=detector, params=params, only=scenario, drivers=5, jobs=1).verdict == verdict


def test_a_detector_without_eyes_is_scored_on_the_same_closures_and_fails(timer):
    with_eyes, without = (bench.run("ncap", detector=each, drivers=1, jobs=1) for each in (timer, "steering"))
    assert without.summary["sleep_closures"] == with_eyes.summary["sleep_closures"] > 15
    assert without.summary["sleep_detected_rate"] == 0 and without.verdict == "fail"


def test_the_closures_lie_on_both_sides_of_each_limit_at_times_that_differ_and_at_four_speeds():
    for scenario, speed_kmh in zip(load_suite("ncap").scenarios, (110, 80, 50, 35), strict=False):
        truths = [simulate(scenario, driver=driver).truth for driver in (0, 1)]
        assert np.median(truths[0].route.speed_mps) * 3.6 == pytest.approx(speed_kmh, abs=10)
        one, other = (each.closures_s for each in truths)
        assert {0.7, 1.3, 2.7, 3.3, 5.7, 6.3, 13} <= set(np.diff(one).ravel().round(6))
        assert np.ptp(one[:, 0] - other[:, 0]) > 2


@pytest.mark.slow
def test_the_page_leads_from_a_false_state_to_the_eyelid(timer, tmp_path, open_page):
    out = tmp_path / "out"
    bench.run("ncap", detector=timer, params={"quality": 0}, only="ncap-lost-camera", drivers=1, jobs=1, out=out)
    page = open_page(out / "report.html", width=390)
    page.one(".moment", "False sleep").click()
    assert page.all(".false-state") and page.width <= 390
    readout = page.texts("article .readout")[0]
    assert "False sleep" in readout and "eyelid 0" in readout and "face-lost" in readout


@pytest.mark.slow
def test_variants_stand_side_by_side_without_a_ranking(timer, cli):
    words = ["ncap", "--only", "ncap-lost-camera", "--drivers", 1, "--jobs", 1, "--require", "sleep_detected_rate>=1"]
    cli("run", *words, "--detector", timer, "--sweep", "late_s=0,0.6")
    summary = Path("out/summary.md").read_text()
    assert "| sleep: Timer_late_s=0 | 100% (2/2) |" in summary and "| sleep: Timer_late_s=0.6 | 50% (1/2) |" in summary
    assert "fails for Timer_late_s=0.6" in summary and "Merit" not in summary


@pytest.mark.slow
def test_a_resumed_run_keeps_the_states_of_its_finished_drives(cli, write):
    breaks_once = (
        "if block.time_s > 300 and __import__('os').path.exists('break'): raise OSError\n            is_shut ="
    )
    write("timer.py", TIMER.replace("is_shut =", breaks_once))
    words = ["run", "ncap-lost-camera", "ncap-town", "--drivers", 1, "--jobs", 1, "--detector", "timer.py:Timer"]
    words += ["--scoring", "warm_up=60"]
    unbroken = cli(*words).results
    Path("break").touch()
    assert [each["status"] for each in cli(*words).results["drives"]] == ["ok", "error"]
    Path("break").unlink()
    assert cli(*words, "--resume").results["drives"] == unbroken["drives"]
    assert unbroken["drives"][0]["metrics"]["sleep_detected"] == 2


@pytest.mark.parametrize("channels", [("eyelid", "eye_quality"), ("eyelid",)])
def test_a_camera_that_never_finds_the_face_passes_no_limit_on_false_events(write, channels):
    lost = 'extends = "ring-alert"\nduration = "8min"\nevents = [{ at = 0, kind = "face-lost", duration = "8min" }]'
    quiet = f"class Quiet:\n channels = {channels}\n step_s = window_s = 1\n def update(self, block): return False"
    limits = ["sleep_false_per_hour<=1", "false_alarms_per_hour<=1"]
    detector = f"{write('quiet.py', quiet)}:Quiet"
    results = bench.run(write("lost.toml", lost), detector=detector, drivers=1, jobs=1, require=limits)
    assert [check.passed for check in results.checks] == [False, False]
    assert results.summary["signal_lost_share"] > 0.9
