"""A unit against its detector: the comparison on cases worked by hand, then as a user runs it."""

from pathlib import Path

import numpy as np
import pytest

from drowsebench.bench import load_results
from drowsebench.bench.reports.timelines import Played, timeline
from drowsebench.bench.scoring.drive_results import DriveResult
from drowsebench.bench.scoring.parity import compare_responses, parity_checks, percent
from drowsebench.pipeline.stepping import Response

TIME_S = np.arange(2.0, 3600, 2)
WAVE = np.sin(TIME_S / 100)


def said(alarms=(), scores=WAVE, late_s=0.0):
    on = np.searchsorted(np.ravel(alarms), TIME_S, side="right") % 2 == 1
    return Response(TIME_S + late_s, on, scores)


def compared(unit, detector, **options):
    parity = compare_responses(unit, detector, 3600, against="model", step_s=2, **options)
    return parity, [check.name for check in parity.checks() if not check.passed]


@pytest.mark.parametrize("late_s", [0, 0.01, 2])
def test_up_to_a_step_late_is_the_same_and_its_delay_is_told(late_s):
    parity, failed = compared(said([1000, 1200], late_s=late_s), said([1000, 1200]))
    assert not failed and parity.scores.agreement == 1
    assert [start.delay_s for start in parity.starts] == pytest.approx([late_s])
    assert parity.alarm_agreement == pytest.approx(1 - 2 * late_s / 3600)


@pytest.mark.parametrize(
    ("unit", "starts", "parting"),
    [
        ([1004, 1020], [(1000, 1004)], ("alarm only in the detector", 1000, 1004)),
        ([996, 1020], [(1000, 996)], ("alarm only in the unit", 996, 1000)),
        ([], [(1000, None)], ("alarm only in the detector", 1000, 1020)),
        ([500, 502, 1000, 1020], [(None, 500), (1000, 1000)], ("alarm only in the unit", 500, 502)),
        ([1000, 1010, 1012, 1020], [(1000, 1000), (None, 1012)], ("alarm only in the detector", 1010, 1012)),
    ],
)
def test_a_stray_alarm_fails_although_99_percent_agree(unit, starts, parting):
    parity, failed = compared(said(unit), said([1000, 1020]))
    assert failed == ["alarms start within one step"]
    assert [(start.detector_s, start.unit_s) for start in parity.starts] == starts
    assert [(each.what, each.start_s, each.end_s) for each in parity.partings] == [parting]


def test_a_pulse_between_two_seconds_is_seen():
    pulse = Response(np.array([10.2, 10.4]), np.array([True, False]), np.full(2, np.nan))
    assert compared(pulse, said(), with_scores=False)[1] == ["alarms start within one step"]


def test_an_alarm_that_never_ends_fails():
    parity, failed = compared(said([1000, 3600]), said([1000, 1200]))
    assert failed == ["the same alarms"] and parity.alarm_agreement == pytest.approx(1 / 3)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("error", [0.1, np.nan, np.inf])
def test_scores_that_part_are_found_at_any_scale(scale, error):
    wrong = WAVE + np.where((TIME_S >= 600) & (TIME_S < 700), error, 0)
    parity, failed = compared(said(scores=wrong * scale), said(scores=WAVE * scale))
    assert failed == ["the same scores"]
    assert [(each.what, each.start_s, each.end_s) for each in parity.partings] == [("scores differ", 600, 700)]


def test_coarse_scores_need_a_tolerance():
    assert compared(said(scores=WAVE.round(1)), said())[1] == ["the same scores"]
    assert not compared(said(scores=WAVE.round(1)), said(), tolerance=0.05)[1]


def test_equal_scores_are_no_parity_until_some_drive_has_an_alarm():
    def failed(*alarms):
        found = [compared(said(each), said(each))[0].as_diagnostics() for each in alarms]
        drives = [DriveResult.model_construct(scenario="s", driver=0, diagnostics=each) for each in found]
        return [check.name for check in parity_checks(drives) if not check.passed]

    assert failed([], []) == ["an alarm was compared"]
    assert failed([], [1000, 1200]) == []


def test_nearly_all_is_not_shown_as_all():
    assert [percent(share) for share in (1, 0.999999, 0.98999, 0.29)] == ["100%", "99.99%", "98.99%", "29%"]


@pytest.fixture
def run(cli, write, write_unit):
    """The unit warns from 20 s on, and the detector when it is told to."""
    write_unit()
    write(
        "timer.py",
        """
        class Timer:
            channels = ("eda",)

            def __init__(self, at):
                self.at = at

            def update(self, block):
                return block.time_s >= self.at
        """,
    )
    return lambda words: cli("run", "hil-smoke", "--unit", "unit.toml", "--jobs", 1, *words.split())


def test_every_report_says_where_they_part(run):
    done = run("--set duration=60 --against timer.py:Timer --param at=15")
    assert done.returncode == 1
    assert done.results["drives"][0]["diagnostics"]["parity"]["starts"] == [{"detector_s": 15, "unit_s": 20}]
    for text in (done.stdout, Path("out/summary.md").read_text(), Path("out/report.html").read_text()):
        for part in ("91.66%", "+5.00 / +5.00 s", "alarm only in the detector", "15.00 s", "only alarms were", "1,999"):
            assert part in text
    results = load_results("out")
    lanes = timeline([Played("unit", results.run, results.drives[0], outcome=None, folder=None)]).lanes
    partings = {lane.name: lane.spans.tolist() for lane in lanes if lane.kind == "parting"}
    assert partings == {"Alarm only in the detector": [[15, 20]]}


@pytest.mark.usefixtures("in_this_process")
def test_equal_alarms_pass_but_no_alarms_at_all_do_not(run):
    assert run("--set duration=30 --against timer.py:Timer --param at=20").returncode == 0
    done = run("--set duration=10 --against timer.py:Timer --param at=20")
    assert done.returncode == 1 and "no alarm was compared" in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--against steering", "steering needs steering, which no device of unit.toml sends"),
        ("--against nobody", "unknown detector"),
        ("--score-tolerance 0.1", "with --against"),
        ("--against physio --score-tolerance nan", "allowed: 0 or more"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(run, words, message):
    done = run(words)
    assert done.returncode == 2 and message in done.stderr


def test_a_state_that_the_unit_lacks_fails_it_and_the_notice_says_that_states_were_compared(run, write):
    write(
        "namer.py",
        """
        from drowsebench.pipeline import Decision

        class Namer:
            channels = ("eda",)

            def update(self, block):
                return Decision(block.time_s >= 20, state="sleep" if block.time_s == 5 else None)
        """,
    )
    done = run("--set duration=60 --against namer.py:Namer")
    assert done.returncode == 1
    assert "sleep was named 0 times by the unit" in done.stdout and "only alarms and states were" in done.stdout
