import os
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

from drowsebench import bench
from drowsebench.bench.reports import write_reports
from drowsebench.bench.runs.execution import Execution
from drowsebench.bench.runs.spec import RunSpec
from drowsebench.bench.scoring.assessment import Driven, assess
from drowsebench.bench.scoring.results import Run, versions
from drowsebench.scenarios import load_scenario

NASTY = "=1+1 </script><img src=x onerror=alert(1)> [a](b) **c** `d` | [/red] ../e \x1b[2J {{ 7*7 }} $(f)"
SHOWN = NASTY.replace("\x1b", " ")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A failed comparison, whose scenario and detector have hostile names."""
    folder = tmp_path_factory.mktemp("reports")
    scenario = folder / "scenario.toml"
    scenario.write_text(
        'extends = "sudden-onset"\nsleepiness.shift = 0\nname = "' + NASTY.replace("\x1b", "\\u001b") + '"'
    )
    detector = folder / "<b>&_x_.py"
    detector.write_text(
        "from drowsebench.pipeline import Decision\n"
        "class Clock:\n"
        "    channels, step_s = ('steering', 'ppg'), 10\n"
        "    def __init__(self, at): self.at = at\n"
        "    def update(self, block): return Decision(block.time_s > self.at, block.time_s)\n"
    )
    options = {"drivers": 3, "jobs": 1}
    for name, more in (
        ("old", {"params": {"at": 1200}}),
        ("new", {"params": {"at": 2000}, "baseline": folder / "old"}),
    ):
        bench.run([scenario, "ring-alert"], f"{detector}:Clock", out=folder / name, **options, **more)
    return folder / "new"


@pytest.fixture(scope="module")
def browser(needs):
    needs("chromium", "chromedriver")
    paths = [shutil.which(name) for name in ("chromium", "chromedriver")]
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = paths[0]
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-sync"]
    flags += ["disable-component-update", "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(paths[1])) as browser:
        yield browser


@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_draws_offline_fits_its_window_and_keeps_names_as_text(out, browser, width):
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    )
    browser.get((out / "report.html").as_uri())
    assert browser.get_log("browser") == []
    text = browser.find_element("tag name", "body").text
    assert text.startswith("FAIL") and "<b>&_x_.py" in text and "{{ 7*7 }}" in text and "no type-approval" in text
    assert not browser.find_elements("css selector", "img, b, a, link, script[src]")
    assert browser.find_elements("css selector", "#latency rect") and browser.find_elements(
        "css selector", "#trade-off path"
    )
    assert len(browser.find_elements("css selector", ".timeline svg")) == 6
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_a_timeline_zooms_and_comes_back(out, browser):
    from selenium.webdriver import ActionChains

    browser.get((out / "report.html").as_uri())
    timeline = browser.find_element("class name", "timeline")
    browser.execute_script("arguments[0].scrollIntoView()", timeline)
    whole = timeline.text
    ActionChains(browser).click_and_hold(timeline).move_by_offset(60, 0).release().perform()
    assert timeline.text != whole
    browser.find_element("css selector", "article button").click()
    assert timeline.text == whole


def test_markdown_and_junit_keep_names_as_text(out):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse((out / "summary.md").read_text())
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert " ".join(SHOWN.split()) in [child.content for child in inline]
    assert [token.type for token in tokens].count("html_block") == 1  # the bench's own mark
    cases = ElementTree.parse(out / "junit.xml").findall(".//testcase")
    assert f"{SHOWN}, driver 0" in [case.get("name") for case in cases]
    assert any("--driver 0" in case.findtext("failure", "") for case in cases)


def test_the_terminal_and_generate_keep_names_as_text(out, cli):
    shown = cli("compare", out.with_name("old"), out).stdout
    assert "[/red]" in shown and "\x1b" not in shown
    scenario = load_scenario(out.with_name("scenario.toml"), ["duration=5"])
    (folder,) = bench.generate(scenario, "drives", jobs=1)
    assert folder.resolve().parent == Path("drives").resolve()


def test_the_page_stays_small_for_1000_drives(tmp_path):
    scenario = load_scenario("drowsy-start", ["duration=11min"])
    with Execution(RunSpec(targets=scenario, drivers=1, detector="steering"), jobs=1) as execution:
        outcome = execution.outcome(execution.plan.sources[0])
    blinking = replace(outcome, alarms=np.arange(40.0, 640, 20).reshape(-1, 2))
    driven = [Driven(scenario.name, driver, scenario.digest, blinking) for driver in range(1000)]
    write_reports(
        assess(driven, Run(detector="d", seed=0, scoring=execution.rules, versions=versions())), tmp_path, driven
    )
    assert (tmp_path / "report.html").stat().st_size < 1_000_000
    assert (tmp_path / "summary.md").stat().st_size < 65_536
