"""The page of a run, used in a browser as an engineer would use it."""

import itertools
import re
import shlex
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from drowsebench import bench
from drowsebench.bench.reports import write_reports
from drowsebench.bench.reports.faults import fault_in_words
from drowsebench.bench.runs.excerpts import excerpt_starts_s
from drowsebench.bench.scoring.assessment import Driven, assess
from drowsebench.bench.scoring.drive_results import DriveName
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.run_record import Budget, Run, versions
from drowsebench.bench.scoring.truth import ground_truth
from drowsebench.bench.workers import Broken
from drowsebench.scenarios import Scoring, load_scenario
from drowsebench.scenarios.faults import KINDS, Fault
from drowsebench.synth import simulate

SCENARIOS = {
    "drowsy": "duration = 1500\nsleepiness.kss = [[0, 3], [899, 3], [900, 8]]",
    "awake": "duration = 900\nsleepiness.kss = [[0, 3]]",
    "stuck": 'duration = 900\nsleepiness.kss = [[0, 3]]\n[[faults]]\nkind = "stuck-axis"\nat = 400\nduration = 90',
}
# It warns from `at` on, falsely for 20 s at 600 s if it is jumpy, and while the wheel does not move at all.
DETECTOR = """
import numpy as np
from drowsebench.pipeline import Decision
class Scripted:
    channels, step_s = ("steering", "eda"), 10
    def __init__(self, at, jumpy=False): self.at, self.jumpy = at, jumpy
    def update(self, block):
        is_stuck = np.ptp(block["steering"]) == 0 and 400 < block.time_s < 500
        on = block.time_s >= self.at or (self.jumpy and 600 <= block.time_s < 620) or is_stuck
        return Decision(bool(on), block.time_s / 1000)
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A run that is later than its baseline, and has a new false alarm in every drive."""
    folder = tmp_path_factory.mktemp("page")
    for name, text in SCENARIOS.items():
        (folder / f"{name}.toml").write_text(f'name = "{name}"\n{text}')
    (folder / "scripted.py").write_text(DETECTOR)
    run = [folder / f"{name}.toml" for name in SCENARIOS], f"{folder / 'scripted.py'}:Scripted"
    bench.run(*run, params={"at": 1000}, drivers=2, jobs=1, out=folder / "old")
    gates = {"baseline": folder / "old", "require": ["awake:false_alarms_per_hour<=0.5"]}
    bench.run(*run, params={"at": 1400, "jumpy": True}, drivers=2, jobs=1, out=folder / "new", **gates)
    return folder / "new"


@pytest.fixture
def page(out, open_page):
    return open_page(out / "report.html")


def drives(page):
    return page.texts("#drives tbody td:first-child")


@pytest.mark.slow
def test_reasons_are_sentences_with_units_before_and_after_in_every_report(out):
    # One false alarm in ten minutes of alert time is six an hour. The onset is at 900 s.
    expected = [
        "In awake, the rate of false alarms is 6 an hour. It must be at most 0.5 an hour.",
        "The share of episodes warned in time went from 100% in the baseline run to 0%, a change of -100 points.",
        "Warnings typically come 400 s later than in the baseline run: where both runs warn, "
        "the median latency went from 100 s to 500 s. The tolerance is 30 s.",
    ]
    for name in ("report.html", "summary.md", "junit.xml"):
        text = (out / name).read_text(encoding="utf-8")
        assert [each for each in expected if each not in text] == []


@pytest.mark.slow
def test_the_drives_of_a_failed_limit_come_first_and_each_reason_and_scenario_leads_to_its_own(page):
    assert drives(page)[:2] == page.texts("article h3")[:2] == ["awake, driver 0", "awake, driver 1"]
    assert len(drives(page)) == 6
    page.one("header li", "warned in time").find_element("tag name", "a").click()
    assert drives(page) == page.texts("article h3") == ["drowsy, driver 0", "drowsy, driver 1"]
    page.one("#section-1 a", "stuck").click()
    assert drives(page) == ["stuck, driver 0", "stuck, driver 1"]
    page.one("button", "Show every drive").click()
    assert len(drives(page)) == 6


@pytest.mark.slow
def test_a_timeline_has_the_alarms_of_both_runs_and_names_the_baseline(page):
    page.one("#drives a", "drowsy, driver 1").click()
    assert page.texts("article h3") == ["drowsy, driver 1"]
    assert "Scripted with at=1000" in page.one("article .legend").text
    now, before = (each.rect for each in page.all("article .alarm"))
    whole = page.one("article .ground").rect
    starts_s = [1500 * (each["x"] - whole["x"]) / whole["width"] for each in (now, before)]
    assert starts_s == pytest.approx([600, 1000], abs=3)
    assert len(page.all("article .false-alarm")) == 1


@pytest.mark.slow
def test_a_false_alarm_shows_the_signals_of_that_moment_and_any_other_its_command(out, page, cli):
    page.one("#drives a", "drowsy, driver 1").click()
    page.one(".moment", "False alarm at 0:10:00").click()
    readout = page.one("article .readout").text
    signals = simulate(load_scenario(out.with_name("drowsy.toml")), 1).signals
    for name, unit in (("steering", "deg"), ("eda", "uS")):
        true = signals[name].values[round(600 * signals[name].rate_hz)]
        assert float(re.search(rf"{name} (\S+) {unit}", readout)[1]) == pytest.approx(true, abs=0.006)
    assert "False alarm of this run, 0:10:00 to 0:10:20" in readout and len(page.all("article .signal")) == 2

    page.one("article .plot").send_keys("0", *["\ue012"] * 20)  # the left arrow, by a hundredth of the drive
    assert "No signals were kept here" in page.one("article .readout").text and not page.all("article .signal")
    view = shlex.split(page.one("article code", " view ").text)
    assert view[-6:] == ["--only", "drowsy", "--driver", "1", "--at", "300s"]
    assert cli(*view[1:], "--screenshot", "moment.png").returncode == 0


@pytest.mark.slow
def test_the_trade_off_gives_each_threshold_with_its_figures(out, page):
    point = bench.load_results(out).trade_off[0]
    page.one(".chart .plot").send_keys("\ue015", "\ue015")  # the down arrow goes to the next series
    said = re.search(r"threshold of (\S+) gives (\d+)% in time, and (\S+) false", page.one(".chart .readout").text)
    expected = [point.threshold, 100 * point.in_time_rate, point.false_alarms_per_hour]
    assert [float(each) for each in said.groups()] == pytest.approx(expected, abs=0.006)
    assert said[1] in page.one(".table", "What each threshold").text


@pytest.mark.slow
def test_a_fault_is_named_with_what_it_changed_and_when(page):
    row = page.one("tr", "holds the steering angle still")
    assert row.text.endswith("from 0:06:40 to 0:08:10 2/2 0:06:50")
    row.find_element("tag name", "a").click()
    assert {"fault: stuck-axis", "Alarm: without the faults"} <= set(page.texts("article .name"))
    assert "first differ from those without the faults at 0:06:50" in page.one("article").text


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_fault_has_its_words(kind):
    fault = Fault(kind=kind, channel="ppg" if kind == "dropout" else None)
    assert re.search("ppg|steering", fault_in_words(fault, ["ppg", "steering"]))
    assert fault_in_words(fault, []) == "reaches no channel that is read"


def test_signals_are_kept_for_the_worst_of_each_kind_and_no_more():
    levels = np.repeat(np.int8([3, 8, 3, 8]), [3000, 600, 1000, 600])
    alarms = np.array([[400, 405], [800, 900], [1200, 1210], [1600, 1620], [2000, 2001], [3500, 3550]], dtype=float)
    starts_s = excerpt_starts_s(ground_truth(levels, 5200, Scoring()), alarms, [], Scoring(), 5200)
    assert (starts_s + 30).tolist() == [4600, 800, 3000, 1600]  # missed, longest, late, second longest


def written(folder, driven, **run):
    record = Run(detector="d", seed=0, scoring=Scoring(), versions=versions(), replay=["s", "--detector", "d"], **run)
    write_reports(assess(driven, record), folder, driven)
    return folder / "report.html"


def quiet(duration_s=600):
    return Outcome(duration_s=duration_s, alarms=np.empty((0, 2)), levels=np.full(duration_s, 3, np.int8))


def test_a_drive_that_broke_has_its_error_and_replay_command(tmp_path, open_page):
    driven = [Driven("s", 0, "", quiet()), Driven("s", 1, "", Broken("<i>lost</i>", "Traceback: <i>here</i>"))]
    page = open_page(written(tmp_path, driven))
    page.one("header a", "See the drive").click()
    (article,) = page.all("article")
    replay = "drowsebench run s --detector d --only s --driver 1 --out out/replay"
    assert all(each in article.text for each in ("It broke: <i>lost</i>", "Traceback: <i>here</i>", replay))
    assert replay in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize("size", [1e-300, 1e-7, 1e307])
def test_scores_of_any_size_are_drawn(tmp_path, open_page, size):
    levels, scores = np.repeat(np.int8([3, 8]), 900), np.linspace(-size, size, 1800)
    page = open_page(written(tmp_path, [Driven("s", 0, "", replace(quiet(1800), levels=levels, scores=scores))]))
    assert "Score" in page.texts("article .name") and page.all("article .line.colour-0")


def test_every_report_says_what_a_budget_left_out(tmp_path):
    left_out = [DriveName(scenario=name, driver=driver) for name, driver in (("s", 1), ("night", 0), ("night", 1))]
    budget = Budget(allowed_s=36000, planned_s=600, at_once=1, left_out=left_out)
    written(tmp_path, [Driven("s", 0, "", quiet())], budget=budget)
    for name in ("report.html", "summary.md"):
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert all(each in text for each in ("10 h took 1 of 4 drives", "Not driven at all: night.", "s (1 of 2)"))
    skipped = ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase[skipped]")
    assert [case.get("name") for case in skipped] == ["s", "night"]


def test_event_names_never_overprint(tmp_path, open_page):
    marks = [(name, 100.0, 500.0) for name in ("talking", "crosswind", "a very long name of an event " * 9)]
    report = written(tmp_path, [Driven("s", 0, "", replace(quiet(), marks=marks))])
    for width in (1280, 390):
        boxes = sorted((each.rect for each in open_page(report, width).all("article .name")), key=lambda box: box["y"])
        assert len(boxes) == 5 and all(0 <= box["x"] <= width - box["width"] for box in boxes)
        assert all(upper["y"] + upper["height"] <= lower["y"] for upper, lower in itertools.pairwise(boxes))


@pytest.mark.slow
def test_the_page_of_1000_noisy_drives_of_two_hours_is_under_10_mb_and_works(tmp_path, open_page):
    """Noise does not compress, and each drive has more alarms and events than a real one would."""
    rng = np.random.default_rng(0)

    def noisy():
        scores = rng.normal(size=7200)
        scores[4321] = 50
        return Outcome(
            duration_s=7200,
            alarms=np.sort(rng.uniform(0, 7200, 400)).reshape(-1, 2),
            levels=np.repeat(np.int8([3, 8]), 3600),
            scores=scores,
            marks=[(f"event {number % 15}", at_s, at_s + 5) for number, at_s in enumerate(rng.uniform(0, 7000, 300))],
            excerpts_s=np.array([500.0, 1500, 2500, 3570]),
            excerpts=rng.normal(size=(4, 3, 640)).astype(np.float32),
            excerpt_channels=["eda", "ppg", "steering"],
        )

    report = written(tmp_path, [Driven(f"s{number % 10}", number // 10, "", noisy()) for number in range(1000)])
    print(f"{report.stat().st_size / 1e6:.1f} MB")
    assert report.stat().st_size < 10_000_000 and (tmp_path / "summary.md").stat().st_size < 65_536
    page = open_page(report)
    assert len(drives(page)) == 1000
    page.one("#drives input").send_keys("s7 driver 9")
    assert page.texts("article h3") == ["s7, driver 9"]
    assert "50" in page.texts("article .lane text")  # the one high score is still on its scale
